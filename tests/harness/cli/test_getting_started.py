"""The manual, the doctor, and the first things that a student tries in a kit."""

import json
import os
import re
import shutil
import signal
import subprocess

import pytest

from harness.assignments.registry import read_rubric
from harness.bundles.kit import handed_out, kit_files
from harness.model.rubric import rubric_text
from harness.support.manual import TOPICS, page
from tests.harness.cli.test_debugging import MINE_IN_THE_CORNER, debugged
from tests.harness.cli.test_starter import shell
from tests.support import FIXTURES, ROOT, msweep

ENDLESS = '#include "minefield.h"\nvoid solver(int n) {\n    for (;;) n++;\n}\n'


def only_on_the_path(tools, folder, monkeypatch):
    for tool in tools:
        (folder / tool).symlink_to(shutil.which(tool) or shutil.which("true"))
    monkeypatch.setenv("PATH", str(folder))


def test_the_manual_lists_its_topics_and_turns_links_into_commands(call):
    assert re.findall(r"^  (\S+)", call("docs").out, re.MULTILINE) == list(TOPICS)
    assert "the rules (msweep docs rules)" in call("docs project").out
    assert not [topic for topic in TOPICS if re.search(r"]\([\w./-]*\.(md|png)", call(f"docs {topic}").out)]


@pytest.mark.parametrize("topic", ["tuned", "../README", "nothing"])
def test_another_topic_gets_the_list(call, topic):
    done = call(f"docs {topic}")
    assert (done.status, done.out) == (2, "") and "choose from setup, project" in done.err


def test_no_page_of_the_manual_quotes_a_solver():
    def runs(text):
        lines = [code for line in text.splitlines() if len(code := "".join(line.partition("#")[0].split())) > 3]
        return set(zip(lines, lines[1:], lines[2:], strict=False))

    solvers = [*ROOT.glob("solvers/*.asm"), *ROOT.glob("solvers/*.c"), *FIXTURES.glob("recordings/puzzles/*.asm")]
    quoted = runs("\n".join(map(page, TOPICS)))
    assert solvers and not [path for path in solvers if runs(path.read_text()) & quoted]


def test_the_doctor_names_what_is_missing_and_the_cure(tmp_path, monkeypatch):
    monkeypatch.delenv("CC", raising=False)
    only_on_the_path(["make", "apt-get"], tmp_path, monkeypatch)
    said = msweep("doctor").stdout
    assert re.findall(r"^  yes  (\w+ \w+)", said, re.MULTILINE) == ["grade assembly", "grade Python", "build a"]
    assert "sudo apt-get install build-essential gdb valgrind\n" in said


@pytest.mark.parametrize(
    ("name", "solver"), [("p1-1.c", "solvers/one-square.c"), ("p1-1.py", "fixtures/solvers/one_square.py")]
)
def test_a_kit_builds_a_name_in_small_letters_and_its_program_passes_commands_on(tmp_path, name, solver):
    msweep("init", tmp_path)
    shutil.copy(ROOT / solver, tmp_path / name)
    assert shell("make -s && ./msweep 0.50 5302 0", tmp_path).stdout == "0\n"
    graded = shell("./msweep grade --seed 1 --trials 2", tmp_path)
    assert "2 of 2" in graded.stdout
    assert graded.stdout == msweep("grade", "--seed", 1, "--trials", 2, cwd=tmp_path).stdout


def test_the_kits_program_says_what_to_do_about_an_endless_loop(tmp_path):
    msweep("init", tmp_path)
    (tmp_path / "P1-1.c").write_text(ENDLESS)
    assert shell("make", tmp_path).returncode == 0
    command = ["timeout", "60", "./msweep", "0.25", "1", "0"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True, start_new_session=True) as game:
        said = game.stderr.readline()
        os.killpg(game.pid, signal.SIGKILL)
    assert "press Ctrl-C, and find the loop with: msweep grade" in said


def test_the_kits_guides_install_the_wheel_as_the_manual_does():
    rubric = read_rubric()
    files = {name: data.decode() for name, data in kit_files(rubric, rubric.parts_named(())).items()}
    assert re.search(r"^curl .*", page("setup"), re.MULTILINE)[0] in files["README.md"]
    assert "Rename P1-1-shell.c" in files["README.md"] and "Rename P1-2-shell.asm" in files["README.md"]
    assert ".devcontainer/msweep-*.whl" in json.loads(files[".devcontainer/devcontainer.json"])["postCreateCommand"]


@pytest.mark.parametrize("path", sorted(ROOT.glob("examples/*/rubric.toml")), ids=lambda path: path.parent.name)
def test_the_kit_of_other_homework_means_the_same_without_a_word_of_minesweeper(tmp_path, path):
    rubric, _ = handed_out(read_rubric(path))
    msweep("init", tmp_path, "--rubric", path)
    for name in ("msweep.toml", "README.md"):
        assert not re.search(r"minefield|on a square|moves|[Gg]ame|handout", (tmp_path / name).read_text())
    assert rubric_text(read_rubric(tmp_path / "msweep.toml")) == rubric_text(rubric)


@pytest.fixture
def only_lldb(tmp_path, monkeypatch):
    if not shutil.which("lldb"):
        pytest.skip("needs lldb")
    monkeypatch.setenv("CC", f"{shutil.which('gcc')} -B{os.path.dirname(shutil.which('ld'))}")
    only_on_the_path(["lldb", "cp"], tmp_path, monkeypatch)


def test_without_gdb_a_case_opens_in_lldb(only_lldb):
    example = ROOT / "examples/1-globals"
    said = debugged(example / "starter/dry.c", "--rubric", example / "rubric.toml", typed=["quit"])
    assert "Starting lldb" in said and re.search(r"main.* at dry.c:\d+", said)


@pytest.mark.parametrize("body", ["open(0, 0);", "for (;;) n++;"])
def test_without_gdb_c_opens_in_lldb(tmp_path, only_lldb, body):
    (tmp_path / "P1-1.c").write_text(ENDLESS.replace("for (;;) n++;", body))
    said = debugged("P1-1.c", "--field", MINE_IN_THE_CORNER, typed=["quit"], cwd=tmp_path)
    assert "Starting lldb" in said and re.search(r"solver\(n=-?\d+\) at P1-1.c:3", said)
