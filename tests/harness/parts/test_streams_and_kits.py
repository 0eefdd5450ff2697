"""A program's streams by name, a function that does not return, and secrets beside a kit."""

import shutil
from pathlib import Path

import pytest

from harness.support.errors import InputError
from tests.classes import call, grades, read_tree, write_tree

pytestmark = pytest.mark.usefixtures("in_tmp_path")


def part(file, keys):
    return f'[[part]]\nname = "{file}"\nfile = "{file}"\npoints = 5\n{keys}\n'


PYTHON = """\
for name in ("/dev/null", "/dev/stderr", "/dev/fd/2"):
    open(name, "w").write("x")
open("/dev/fd/0").close()
open("/dev/stdout", "w").write(open("/dev/stdin").read() + open("/dev/null").read())
"""
C = """\
#include <stdio.h>
int main(void) {
    FILE *in = fopen("/dev/stdin", "r"), *out = fopen("/dev/stdout", "w");
    if (!fopen("/dev/fd/0", "r") || !fopen("/dev/stderr", "a") || !fopen("/dev/null", "w")) return 1;
    fputc(fgetc(in), out);
}
"""


@pytest.mark.parametrize("off", ["", "user", "landlock", "landlock,user"])
def test_the_standard_streams_open_by_name(off, monkeypatch):
    monkeypatch.setenv("MSWEEP_SANDBOX_OFF", off)
    case = 'case = [{ stdin = "7", stdout = "7", exit = 0 }]'
    write_tree(Path(), {"r.toml": part("a.py", case) + part("b.c", case), "in/ada/a.py": PYTHON, "in/ada/b.c": C})
    call("class", "in", "--out", "out", "--rubric", "r.toml")
    assert grades(Path("out"))["ada"]["total"] == "10.00"


DRIVERS = {
    "mars": ".text\nmain: jal f\nmove $a0, $v0\nli $v0, 1\nsyscall\n",
    "misasim": "Main: addi $16, $31, 0\njal f\njr $16\n",
}
BODY = ".text\n.globl f\nf: addi $2, $0, 7\n"


def assembly(dialect, case, source):
    keys = f'dialect = "{dialect}"\nwith = ["d.asm"]\ncase = [{{ name = "c", {case} }}]'
    source = source if dialect == "mars" else source.replace(".globl f", "")
    write_tree(Path(), {"r.toml": part("f.asm", keys), "d.asm": DRIVERS[dialect], "f.asm": source})
    command = ("run", "f.asm", "--case", "c", "--rubric", "r.toml")
    return call(*command), call(*command, "--trace")


@pytest.mark.parametrize("end", ["", "beq $0, $0, done\ndone:\n"])
@pytest.mark.parametrize(
    ("dialect", "case"),
    [("mars", 'stdout = "7"'), ("mars", 'call = "f", returns = 7'), ("misasim", 'call = "f", returns = 7')],
)
def test_code_does_not_run_on_into_the_driver(dialect, case, end):
    for said in assembly(dialect, case, BODY + end):
        assert "ran past its last instruction" in said and f"{4 if end else 3} | " in said
    assert not any("ran past" in said for said in assembly(dialect, case, BODY + end + "jr $31\n"))


@pytest.mark.parametrize("printing", ["", "li $a0, 7\nli $v0, 1\nsyscall\n"])
def test_an_early_end_leads_in_a_report_and_in_a_replay(printing):
    for said in assembly("mars", 'stdout = "7"', f"{BODY}{printing}li $v0, 10\nsyscall\n"):
        assert "ended the run, instead of returning" in said


@pytest.fixture
def homework():
    keys = 'starter = "first.py"\nreference = "staff/a.py"\ncase = [{}, { hidden = true }]'
    write_tree(Path(), {"r.toml": part("a.py", keys), "first.py": "pass\n", "staff/a.py": "print(7)\n"})
    call("init", "kit", "--rubric", "r.toml")


@pytest.mark.parametrize("platform", ["gradescope", "autolab", "prairielearn"])
def test_a_kit_and_a_secret_bundle_never_share_a_folder(platform, homework):
    before = read_tree(Path("kit"))
    for out in ("kit", "kit/deeper/b.zip"):
        with pytest.raises(InputError, match="is a kit for students"):
            call("bundle", platform, "--out", out, "--rubric", "r.toml")
    assert read_tree(Path("kit")) == before
    call("bundle", platform, "--out", "made", "--rubric", "r.toml")
    with pytest.raises(InputError, match="is an autograder"):
        call("init", "made", "--rubric", "r.toml")
    shutil.move("made", "kit")
    with pytest.raises(InputError, match="is an autograder"):
        call("bundle", "student", "--out", "kit")


@pytest.mark.parametrize("folder", ["staff", ".", "copy"])
def test_no_kit_is_made_around_the_reference(folder, homework):
    shutil.copytree("staff", "copy")
    with pytest.raises(InputError, match="students must not get"):
        call("init", folder, "--rubric", "r.toml")
    assert not Path(folder, "msweep.toml").exists()


def test_a_kit_takes_what_is_public_and_its_starter_causes_no_note(homework, monkeypatch):
    call("bundle", "github", "--out", "kit", "--rubric", "r.toml")
    call("bundle", "student", "--out", "kit")
    call("init", "kit", "--rubric", "r.toml")
    monkeypatch.chdir("kit")
    Path("a.py").write_text("print(3 + 4)\n")
    assert "starter" not in (said := call("grade")) and "5.00 / 5" in said
