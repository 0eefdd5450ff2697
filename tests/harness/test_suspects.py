"""The lines that a failing assembly program's report opens with."""

import json
import re

import pytest

import harness
from tests.classes import zipped
from tests.support import FIXTURES, ROOT, msweep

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
    assert "always jumped before move" in reason and "or 9 and $7 was -1" in reason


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
    assert json.loads(done.stdout)["parts"][0]["suspects"][0] == {"line": 1, "reason": reason}


def test_a_forgotten_line_is_named_by_its_neighbour(tmp_path):
    line, reason = next(iter(suspects_of(SOLVER.replace("        addi  $12, $12, 1\n", ""), tmp_path).items()))
    assert line in (73, 74)
    assert reason.startswith("A line may be missing") and "4 of 4 runs pass" in reason and "$12" not in reason


def test_a_value_that_nobody_reads_is_named_when_no_change_helps(tmp_path):
    found = suspects_of("swi 567\naddi $8, $0, 1\njr $31\n", tmp_path)
    assert found == {2: "No line reads the value that this one puts in $8."}


def test_a_word_load_of_bytes_is_not_told_to_scale_its_index(tmp_path):
    (tmp_path / "P1-2.asm").write_text(".data\nB: .word 0\n.text\naddi $8, $0, 1\nsb $8, B($8)\nlw $9, B($8)\njr $31\n")
    report = " ".join(msweep("run", "P1-2.asm", "--seed", "1", cwd=tmp_path).stdout.split())
    assert "line 5 uses this data a byte at a time" in report and "Multiply" not in report


def test_grade_run_the_replay_and_a_class_name_the_same_suspects(tmp_path):
    (tmp_path / "P1-2.asm").write_text(BYTE_LOAD)
    (tmp_path / "all.zip").write_bytes(zipped({"student1_1_2_P1-2.asm": BYTE_LOAD}))
    graded = json.loads(msweep("grade", "P1-2.asm", "--seed", "1", "--format", "json", cwd=tmp_path).stdout)
    run = msweep("run", "P1-2.asm", "--seed", "1", "--html", "replay.html", cwd=tmp_path).stdout
    msweep("class", "all.zip", "--out", "out", "--seed", "1", cwd=tmp_path)
    [feedback] = (tmp_path / "out" / "feedback").rglob("*.html")
    suspects = graded["parts"][0]["suspects"]
    assert suspects[0]["line"] == 70
    assert re.findall(r"Suspect line (\d+)", run) == [str(each["line"]) for each in suspects]
    for page in (tmp_path / "replay.html", feedback):
        assert "Suspect line 70:" in page.read_text() and suspects[0]["reason"] in page.read_text()


@pytest.mark.parametrize("command", [["grade"], ["run"], ["run", "--html", "replay.html"]])
def test_standard_mips_has_suspects(tmp_path, command):
    example = ROOT / "examples" / "7-mars"
    source = (example / "staff" / "digits.asm").read_text()
    (tmp_path / "digits.asm").write_text(source.replace("$t0, 10", "$t0, 9"))
    line = source[: source.index("$t0, 10")].count("\n") + 1
    done = msweep(*command, "digits.asm", "--rubric", str(example / "rubric.toml"), cwd=tmp_path)
    shown = (tmp_path / "replay.html").read_text() if "--html" in command else done.stdout
    assert re.findall(r"Suspect line (\d+)", shown)[0] == str(line)
    assert "2 of 2 runs pass" in shown


def test_the_api_names_suspects_in_a_rubric_of_cases(tmp_path):
    (tmp_path / "rubric.toml").write_text(CASES % "false")
    (tmp_path / "twice.asm").write_text("Twice: sub $2, $4, $4\njr $31\n")
    part = harness.grade(tmp_path / "twice.asm", rubric=tmp_path / "rubric.toml")["parts"][0]
    assert part["suspects"][0] == {"line": 1, "reason": "With a small change here, 3 of 3 runs pass, up from 1."}


def test_a_failure_that_the_search_cannot_see_is_mended_by_no_change(tmp_path):
    rubric = CASES.replace("points = 10", 'points = 10\ndialect = "mars"\nconventions = "fault"') % "false"
    (tmp_path / "rubric.toml").write_text(rubric)
    (tmp_path / "twice.asm").write_text("Twice: move $s0, $a0\nadd $v0, $s0, $s0\njr $ra\n")
    part = harness.grade(tmp_path / "twice.asm", rubric=tmp_path / "rubric.toml")["parts"][0]
    assert part["score"] < 10 and part["suspects"] == []
