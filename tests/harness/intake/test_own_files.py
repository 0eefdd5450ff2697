"""Which of a student's files are graded for a teacher's own parts, in `grade`, `class` and a bundle alike."""

import json
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest

from harness.bundles.wheel import WHEEL_NAME
from harness.support.errors import InputError
from tests import platform_contracts as contracts
from tests.classes import call, grades, read_tree, write_tree, zipped
from tests.harness.bundles.test_secrets import submit
from tests.support import ROOT

pytestmark = pytest.mark.usefixtures("in_tmp_path")

RUBRIC = """\
[[part]]
name = "C"
file = "sum.c"
points = 10
starter = "starter/sum.c"
with = ["given.h"]
ban = ["abs"]
case = [{ stdout = "6" }]

[[part]]
name = "Py"
file = "twice.py"
points = 5
case = [{ stdout = "2" }]
"""
STARTER = "int main(void) { return 0; }\n"
RIGHT = '#include <stdio.h>\nint main(void) { puts("6"); }\n'
WRONG = RIGHT.replace("6", "7")
USES_HEADERS = '#include <stdio.h>\n#include "own.h"\nint main(void) { printf("%d", six()); }\n'
HEADERS = {
    "own.h": '#pragma once\n#include "two.h"\n#include "given.h"\nstatic int six(void) { return TWO * THREE; }\n',
    "two.h": '#include "own.h"\n#define TWO 2\n',
}


def prepared(files, rubric=RUBRIC):
    write_tree(Path("staff"), {"r.toml": rubric, "starter/sum.c": STARTER, "given.h": "#define THREE 3\n"})
    write_tree(Path("class/ada"), files)


def report(*names):
    return call("grade", *(names or ["class/ada"]), "--rubric", "staff/r.toml")


def points_everywhere(files):
    """From a folder, a zip, a class and a platform."""
    Path("ada.zip").write_bytes(zipped(files))
    call("class", "class", "--out", "results", "--rubric", "staff/r.toml")
    return {
        *(json.loads(report(name, "--format", "json"))["score"] for name in ("class/ada", "ada.zip")),
        float(grades(Path("results"))["ada"]["total"]),
        contracts.gradescope(submit("gradescope", Path("job").resolve(), files, "--rubric", "staff/r.toml")),
    }


def test_an_absent_part_is_named_and_counts_in_the_total_of_a_folder():
    prepared({"sum.c": RIGHT})
    assert "no file was submitted for Py" in report() and "Total: 10.00 / 15" in report()
    assert "Py" not in report("class/ada/sum.c")


def test_a_file_of_no_part_is_named_even_beside_errors():
    prepared({"sum.c": "int main(void) { return x; }", "notes.md": "hello"})
    assert "\nNote: notes.md belongs to no part, and was not graded\n" in report()


def test_an_unchanged_starter_gives_way_and_the_report_says_so():
    prepared(files := {"sum.c": STARTER, "other.c": RIGHT})
    assert points_everywhere(files) == {10}
    assert "Note: other.c was graded for C, because sum.c is the starter, unchanged" in report()
    named = report("class/ada/sum.c", "class/ada/other.c")
    assert "10.00 / 10" in named and "other.c was graded for C, because class/ada/sum.c is the starter" in named


def test_an_unchanged_starter_gives_way_to_work_in_a_folder():
    prepared(files := {"sum.c": STARTER, "work/sum.c": RIGHT})
    assert points_everywhere(files) == {10}
    assert "work/sum.c was graded for C, because sum.c is the starter" in report()


def test_the_file_at_the_top_wins_and_other_projects_are_left_alone():
    prepared({"sum.c": WRONG, "backup/sum.c": RIGHT, "hw0/main.c": RIGHT, "hw0/tool.py": "print(2)"})
    text = report()
    assert "Total: 0.00 / 15" in text and "sum.c was taken, and not backup/sum.c" in text
    assert "hw0/main.c, hw0/tool.py belong to no part" in text


def test_a_students_own_headers_are_built_and_staffs_wins():
    prepared(files := {"sum.c": USES_HEADERS, **HEADERS, "given.h": "#define THREE 4\n"})
    assert points_everywhere(files) == {10} and "no part" not in report()
    named = report("class/ada/sum.c", "class/ada/own.h")
    assert "10.00 / 10" in named and "no part" not in named


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"sum.c": USES_HEADERS + "int f(void) { return y; }\n"}, "sum.c:4:22: error:"),
        ({"two.h": "\n#define TWO abs(2)\n"}, "abs is not allowed in this part (in two.h:2)"),
        ({"two.h": "#define TWO 2\n#define J(x) a##x\nint f(void) { return J(bs)(2); }\n"}, "abs is not allowed"),
        ({"two.h": "#define TWO 2\nint x = ;\n"}, "(in two.h)"),
        ({"two.h": "#define TWO 2\n#pragma GCC system_header\nint f(void) { int idle; return 0; }\n"}, "idle"),
        ({"sum.c": '#include "gone.h"\n'}, "sum.c:1: error: there is no header gone.h"),
    ],
)
def test_a_fault_beside_a_header_is_found_where_it_is(files, words):
    prepared({"sum.c": USES_HEADERS, **HEADERS} | files)
    assert words in report()


def test_a_students_header_never_stands_in_for_the_systems():
    source = '#include "stdio.h"\nint six(void) { return SEVEN; }\n'
    prepared({"sum.c": source, "stdio.h": '#define SEVEN 7\nint puts(const char *);\n#define printf(...) puts("6")\n'})
    driver = '#include <stdio.h>\nint six(void);\nint main(void) { printf("%d", six()); }\n'
    write_tree(Path("staff"), {"r.toml": RUBRIC.replace("given.h", "main.c"), "main.c": driver})
    assert "printed:  7" in report()


def test_a_kit_with_a_checker_works_with_plain_grade(monkeypatch):
    judge = "def check(case, expected, printed):\n    return printed.strip() == expected or f'Not {case.name}.'\n"
    prepared({}, RUBRIC + 'compare = "judge.py"\nstarter = "starter/twice.py"\n')
    write_tree(Path("staff"), {"judge.py": judge, "starter/twice.py": "print(0)\n"})
    call("init", "kit", "--rubric", "staff/r.toml")
    monkeypatch.chdir("kit")
    assert "only the starter shells" in call("grade")
    Path("twice.py").write_text("print(3)")
    assert "Not case 1." in call("grade") and "Not case 1." in call("run", "twice.py", "--case", "case 1")
    Path("twice.py").write_text("print(2)")
    assert "Total: 5.00 / 15" in call("grade")
    with pytest.raises(InputError, match="would run as the grader"):
        call("bundle", "github", "--out", "out")


def test_a_kits_wheel_vouches_for_its_puzzle_and_for_no_other_code():
    example = ROOT / "examples/4-project"
    call("init", "kit", "--rubric", example / "rubric.toml")
    call("bundle", "student", "--out", "kit")
    zipfile.ZipFile(f"kit/{WHEEL_NAME}").extractall("lib")
    write_tree(Path("kit"), read_tree(example / "staff"))
    paths = [str(Path("lib").resolve()), sysconfig.get_path("purelib")]
    start = f"import sys; sys.path += {paths}; from harness.cli import main; main()"
    command = [sys.executable, "-I", "-S", "-c", start, "grade", "--trials", "2"]
    assert "Total:" in subprocess.run(command, cwd="kit", capture_output=True, text=True).stdout
    (puzzle,) = Path("kit").glob("*.py")
    puzzle.write_text(f"open('ran', 'w').close()\n{puzzle.read_text()}")
    done = subprocess.run(command, cwd="kit", capture_output=True, text=True)
    assert "would run as the grader" in done.stderr and not Path("kit/ran").exists()
