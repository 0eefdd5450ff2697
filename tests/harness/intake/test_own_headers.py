"""The headers beside a C file come with it, wherever it is read from."""

import os
from pathlib import Path

import pytest

from harness.assignments.registry import read_rubric
from harness.rehearsal.findings import rehearse
from tests import platform_contracts as contracts
from tests.classes import call, grades, read_tree, write_tree
from tests.harness.bundles.test_secrets import submit

pytestmark = pytest.mark.usefixtures("in_tmp_path")

RUBRIC = """\
[[part]]
name = "C"
file = "box.c"
points = 10
starter = "starter/box.c"
reference = "key/box.c"
with = ["driver.c"]
case = [{ stdin = "1" }, { stdin = "2" }]
"""
DRIVER = '#include <stdio.h>\n#include "box.h"\nint main(void) { Box b = {getchar()}; printf("%d", twice(b)); }\n'
HEADER = "typedef struct { int n; } Box;\nint twice(Box);\n"
RIGHT = '#include "box.h"\nint twice(Box b) { return 2 * b.n; }\n'
WRONG = RIGHT.replace("2", "3")
BY_RUBRIC = ("--rubric", "staff/r.toml")


@pytest.fixture(autouse=True)
def staff(in_tmp_path):
    files = {"r.toml": RUBRIC, "driver.c": DRIVER, "key/box.c": RIGHT, "key/box.h": f"{HEADER}// SECRET\n"}
    write_tree(Path("staff"), files | {"starter/box.c": RIGHT.replace("2", "0"), "starter/box.h": HEADER})


def report(files):
    write_tree(Path("ada"), files)
    return call("grade", "ada", *BY_RUBRIC)


def total_after(*attempts):
    for day, files in enumerate(attempts, 1):
        write_tree(Path(f"day{day}/ada"), files)
        for name in files:
            os.utime(f"day{day}/ada/{name}", (1e9 + day * 86400,) * 2)
        call("class", f"day{day}", "--out", "results", *BY_RUBRIC)
    return grades(Path("results"))["ada"]["total"]


def test_a_regrade_takes_its_header_and_no_folder_is_listed_as_a_file():
    assert float(total_after({"box.c": WRONG, "box.h": HEADER})) == 0
    write_tree(Path("fix"), {"box.c": RIGHT, "box.h": HEADER})
    call("regrade", "results", "ada", "fix/box.c")
    assert float(grades(Path("results"))["ada"]["total"]) == 10
    assert "Attempt 1: box.c, box.h\n" in call("decide", "results", "ada")


@pytest.mark.parametrize(
    "attempts",
    [
        ({"box.c": RIGHT}, {"box.h": HEADER}),
        ({"box.h": HEADER}, {"box.c": RIGHT}),
        ({"box.c": WRONG, "box.h": HEADER}, {"box.c": RIGHT}),
    ],
)
def test_attempts_complete_each_other(attempts):
    assert float(total_after(*attempts)) == 10 and not list(Path("results").glob("held/*"))


def test_a_student_is_held_if_several_headers_may_be_meant():
    total_after({"box.c": WRONG, "box.h": HEADER}, {"box.c": WRONG, "box.h": "int x = ;"}, {"box.c": RIGHT})
    assert "2 different files called box.h" in call("decide", "results", "ada")
    assert Path("results/held/ada.txt").exists()


@pytest.mark.parametrize(
    ("header", "words"),
    [
        ({}, "there is no header box.h"),
        ({"box.h": "int other;\n"}, "(in driver.c)"),
        ({"box.h": f'{HEADER}#define printf(...) puts("98")\n'}, "defines printf"),
        ({"box.h": f"{HEADER}int msweep_x;\n"}, "msweep_x is not allowed"),
    ],
)
def test_a_bad_header_of_a_driver_is_the_students_error(header, words):
    text = report({"box.c": "int twice(int n) { return 2 * n; }\n", **header})
    assert words in text and "0.00 / 10" in text


def test_a_bundle_has_the_references_header():
    job = submit("gradescope", Path("job").resolve(), {"box.c": RIGHT, "box.h": HEADER}, *BY_RUBRIC)
    assert contracts.gradescope(job) == 10


def test_a_kit_has_the_starters_header_and_never_the_references():
    call("init", "kit", *BY_RUBRIC)
    assert Path("kit/box.h").read_text() == Path("kit/starter/box.h").read_text() == HEADER
    Path("staff/r.toml").write_text(RUBRIC.replace("starter/box.c", "key/start.c"))
    Path("staff/starter/box.c").rename("staff/key/start.c")
    call("init", "other", *BY_RUBRIC)
    assert "SECRET" not in str([read_tree(Path("kit")), read_tree(Path("other"))])


def test_check_fails_a_starter_without_its_header():
    Path("staff/starter/box.h").unlink()
    rubric = read_rubric(Path("staff/r.toml"))
    text, is_problem, *_ = rehearse(rubric.kinds[0], rubric).findings[-1]
    assert is_problem and "there is no header box.h" in text


@pytest.mark.parametrize("extra", ["", "int mine;\n"])
def test_the_report_says_when_staffs_header_replaced_another(extra):
    Path("staff/r.toml").write_text(RUBRIC.replace('"driver.c"', '"driver.c", "starter/box.h"'))
    text = report({"box.c": RIGHT, "box.h": HEADER + extra})
    assert "10.00 / 10" in text and ("box.h differs from the staff's" in text) == bool(extra)
