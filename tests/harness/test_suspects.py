"""The lines that a failing assembly program's report opens with."""

import json

import pytest

import harness
from tests.support import FIXTURES, msweep

SOLVER = (FIXTURES / "cases" / "student" / "correct.asm").read_text()
BYTE_LOAD = SOLVER.replace("lw    $17", "lbu   $17")
FLAG_AS_9 = SOLVER.replace("        addi  $4, $0, -1\n", "")
CASES = """
[[part]]
name = "twice"
file = "twice.asm"
points = 10
case = [
    { name = "three", call = "Twice", arguments = [3], returns = 6 },
    { name = "five", call = "Twice", arguments = [5], returns = 10, hidden = %s },
    { name = "zero", call = "Twice", arguments = [0], returns = 0 },
]
"""


def suspects_of(source, folder):
    (folder / "P1-2.asm").write_text(source)
    part = harness.grade(folder / "P1-2.asm", trials=4, seed=1)["parts"][0]
    return {each["line"]: each["reason"] for each in part["suspects"]}


def test_a_byte_load_is_named_with_the_branch_and_the_value_but_not_the_fix(tmp_path):
    found = suspects_of(BYTE_LOAD, tmp_path)
    assert next(iter(found)) == 70
    assert found[70] == "With a small change here, 4 of 4 runs pass, up from 0."
    assert "never jumped" in found[71] and "254" in found[71]


def test_a_flag_stored_as_9_shows_the_branch_that_met_the_9(tmp_path):
    reason = suspects_of(FLAG_AS_9, tmp_path)[73]
    assert "always jumped" in reason and "9; $7 held -1" in reason


def test_a_passing_program_has_none(tmp_path):
    assert suspects_of(SOLVER, tmp_path) == {}


def test_the_report_says_when_nothing_stands_out(tmp_path):
    (tmp_path / "P1-2.asm").write_text("swi 567\njr $31\n")
    assert "nothing stands out" in msweep("grade", "P1-2.asm", "--seed", "1", "--trials", "2", cwd=tmp_path).stdout


@pytest.mark.parametrize(("hidden", "runs"), [("false", 3), ("true", 2)])
def test_only_visible_cases_are_evidence(tmp_path, hidden, runs):
    (tmp_path / "rubric.toml").write_text(CASES % hidden)
    (tmp_path / "twice.asm").write_text("Twice: sll $2, $4, 2\njr $31\n")
    done = msweep("grade", "twice.asm", "--rubric", "rubric.toml", "--format", "json", cwd=tmp_path)
    reason = f"With a small change here, {runs} of {runs} runs pass, up from 1."
    assert json.loads(done.stdout)["parts"][0]["suspects"] == [{"line": 1, "reason": reason}]
