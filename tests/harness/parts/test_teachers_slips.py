"""A teacher's slips that would give wrong grades or hand out the solution."""

from pathlib import Path

import pytest

from harness.support.errors import InputError
from tests.classes import call, grades, write_tree

RUBRIC = """[[part]]
name = "third"
file = "third.py"
points = 10
reference = "staff.py"
tolerance = 0.01

[[part.case]]
stdin = "1"

[[part.case]]
stdin = "2"
hidden = true
"""
EXACT, ROUNDED = "print(int(input()) / 3)\n", "print(round(int(input()) / 3, 2))\n"


@pytest.fixture(autouse=True)
def homework(in_tmp_path):
    students = {"class/ann/third.py": ROUNDED, "class/bob/third.py": "print(0.33)\n"}
    write_tree(in_tmp_path, {"rubric.toml": RUBRIC, "staff.py": EXACT, "fix/third.py": EXACT, **students})


@pytest.mark.parametrize("command", [("class", "class", "--out", "out"), ("bundle", "gradescope", "--out", "b.zip")])
def test_neither_the_students_rubric_nor_none_grades_a_class(command):
    call("init", "kit", "--rubric", "rubric.toml")
    with pytest.raises(InputError, match="the students' copy"):
        call(*command, "--rubric", "kit/msweep.toml")
    with pytest.raises(InputError, match="add --rubric rubric"):
        call(*command)


def test_a_tolerance_applies_to_output_and_a_fix_may_have_the_parts_name():
    call("class", "class", "--out", "out", "--rubric", "rubric.toml")
    assert [row["total"] for row in grades(Path("out")).values()] == ["10.00", "5.00"]
    assert "5.00 -> 10.00" in call("regrade", "out", "bob", "fix/third.py")
    with pytest.raises(InputError, match="from the download of ann"):
        call("regrade", "out", "bob", "class/ann/third.py")


def test_a_reference_is_not_handed_out_as_the_starter():
    write_tree(Path(), {"rubric.toml": RUBRIC.replace("points", 'starter = "staff.py"\npoints')})
    with pytest.raises(InputError, match="is its reference"):
        call("init", "kit", "--rubric", "rubric.toml")
    assert not Path("kit/third.py").exists()
