"""From a fault of assembly to its cause: callers, last writes, last steps and overruns."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import harness
from harness.reports.as_text import run_text
from tests.harness.reports.pages.samples import BASELINE, HASTY, played
from tests.support import FIXTURES, msweep

CASES = FIXTURES / "cases/assembly"
NAMED = (CASES / "named-registers.asm").read_text(encoding="utf-8")
TWO_LABELS = ".data\nA: .alloc 4\nB: .alloc 4\nP: .word A\n.text\n"
FILL = "\nFill: sw $0, 0($4)\naddi $4, $4, 4\naddi $5, $5, -1\nbne $5, $0, Fill\njr $31"


def faults_of(source, puzzle="none"):
    result = played(source, field=1, puzzle=puzzle) if puzzle else played(source)
    return result.parts[0].part.trials[0].faults


def words(text):
    return " ".join(text.split())


def test_a_store_past_its_array_is_named_beside_the_load_that_failed():
    report = words(msweep("grade", CASES / "overrun.asm", "--seed", 1, "--trials", 3).stdout)
    assert "undefined-memory at line 38" in report
    assert "line 12 stored past the end of Board, into Off: at step 6 it wrote Board+80" in report
    assert "$7 = 130 was last written by line 37" in report
    assert "36 lb $7, Off($8) $8 = 3, Off+3 = 64 -> $7 = 64" in report


def test_a_wrong_move_points_past_its_swi_in_the_programs_own_names():
    result = played(NAMED.replace("beq $s6, $s4, act", "bne $s6, $s4, act"))
    report = words(run_text(result).partition("opened-mine")[2])
    assert "= called from line 72: jal move = called from line 31: act: jal nbrs" in report
    assert "was last written by line 61 (add $v0, $t5, $t6)" in report
    assert "$v1 = 0 was last written by line 71 (add $v1, $s7, $zero), from line 26" in report
    assert not re.search(r"\$\d", report)


@pytest.mark.parametrize(
    ("source", "puzzle", "named"),
    [
        (NAMED.replace("cols:   srl $t5, $s3, 3", "cols:   srl $t0, $s3, 3"), "", "read $t5, which has no value"),
        ("addi $sp, $sp, -4\njr $ra", "none", "returned with $sp = 99996"),
        ("addi $v0, $zero, 77777\nswi 567\naddi $3, $0, 0\nswi 568", "", "got $v0 = "),
    ],
    ids=["undefined", "stack", "operand"],
)
def test_a_message_uses_the_programs_own_register_names(source, puzzle, named):
    assert named in faults_of(source, puzzle)[0].text


def test_a_note_and_the_final_registers_use_the_programs_own_names():
    report = run_text(played("addi $t1, $zero, 1\ndiv $t1, $zero\njr $ra", field=1, puzzle="none"))
    assert "$t1: 1" in report
    [note] = [each for each in played("add $t1, $t5, $t5\njr $31").parts[0].part.diagnostics if "reads" in each.message]
    assert "$t5" in note.message


@pytest.mark.parametrize("jobs", [1, 2])
def test_every_fault_in_the_json_has_its_callers(in_tmp_path, jobs):
    (in_tmp_path / "P1-2.asm").write_text((CASES / "overrun.asm").read_text(encoding="utf-8"))
    trials = harness.grade("P1-2.asm", trials=30, seed=1, jobs=jobs)["parts"][0]["trials"]
    faults = [fault for trial in trials for fault in trial["faults"]]
    assert {(fault["line"], tuple(fault["callers"])) for fault in faults} == {(38, ()), (67, (26,)), (67, (57,))}
    assert trials[0]["faults"][0]["overruns"][0]["store"]["line"] == 12
    assert "last_steps" not in trials[-1]["faults"][0]


def test_a_runaway_recursion_has_a_short_list_of_callers():
    source = "Again: addi $29, $29, -4\nsw $31, 0($29)\njal Again"
    assert faults_of(source)[0].callers == (3,) * 50
    report = words(run_text(played(source, field=1, puzzle="none")))
    assert "= called from line 3 (50 times): jal Again = the outer calls are left out" in report


@pytest.mark.parametrize(
    ("file", "source"),
    [
        ("P1-1.c", '#include "minefield.h"\nvoid act(void) { flag(0, 1); }\nvoid solver(int n) {\n  act();\n}\n'),
        ("P1-1.py", "from minefield import flag\ndef act(): flag(0, 1)\ndef solver(n):\n    act()\n"),
    ],
    ids=["c", "python"],
)
def test_the_text_shows_the_callers_of_a_fault_in_c_and_python(file, source):
    assert "= called from line 4: act()" in run_text(played(source, file))


def test_a_value_is_followed_through_copies_and_the_byte_that_held_it():
    source = (
        ".data\nA: .word 0\n.text\naddi $5, $0, 3\nsb $5, A($0)\naddi $6, $0, 1\nsb $6, A($6)\n"
        "lb $7, A($0)\nadd $8, $0, $7\nlw $9, A($8)"
    )
    [origin] = faults_of(source)[0].clues.origins
    assert (origin.register[:2], [each.line for each in origin.writes]) == (("$8", 3), [9, 8, 5, 4])


@pytest.mark.parametrize(
    ("source", "puzzle", "origins"),
    [
        ("addi $29, $29, -4\naddi $5, $0, 1\njr $31", "none", [("$29", 1)]),
        ("addi $5, $0, 6\naddi $6, $0, 1\njr $5", "none", [("$5", 1)]),
        ("jr $5", "none", []),
        (".data\nN: .alloc 100\n.text\naddi $1, $0, N\nswi 542\naddi $2, $0, 5000\njr $31", "median", [("$2", 6)]),
    ],
    ids=["stack", "jump", "first-step", "answer"],
)
def test_each_kind_of_fault_names_the_registers_behind_it(source, puzzle, origins):
    found = faults_of(source, puzzle)[0].clues.origins
    assert [(each.register.place, each.writes[0].line) for each in found] == origins


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("addi $4, $0, -1\nsw $0, 5012($0)\nsb $0, B($4)", [("B", -1, "A")]),
        ("addi $6, $0, A\naddi $5, $0, 16\nadd $5, $5, $6\nsw $0, 0($5)", [("A", 16, "B")]),
        ("lw $4, P($0)\naddi $5, $0, 5\njal Fill", [("A", 16, "B")]),
        ("addi $4, $0, B\naddi $5, $0, 4\njal Fill\naddi $4, $0, A\naddi $5, $0, 5\njal Fill", [("A", 16, "B")]),
        ("addi $8, $0, B\naddi $4, $0, A\naddi $5, $0, 4\njal Fill\nadd $4, $8, $0\naddi $5, $0, 4\njal Fill", []),
        ("addi $4, $0, B\nsw $0, -4($4)", []),
        ("addi $4, $0, A\nsw $0, 20($4)", []),
        ("addi $4, $0, 400\nsw $0, B($4)", []),
    ],
    ids=["under", "sum", "loaded", "second-call", "each-in-turn", "from-the-end", "one-base", "no-label-there"],
)
def test_only_a_store_that_left_its_own_label_is_an_overrun(code, expected):
    overruns = faults_of(f"{TWO_LABELS}{code}\njr $20{FILL}")[0].clues.overruns
    assert [(each.label, each.offset, each.landed_in) for each in overruns] == expected


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.integers(1, 400), st.integers(-1, 2), st.sampled_from([("A", "0"), ("0", "A")]))
def test_a_loop_overruns_exactly_when_it_stores_more_than_was_reserved(size, extra, start_and_offset):
    start, offset = start_and_offset
    source = (
        f".data\nA: .alloc {size + 1}\nB: .alloc 4\n.text\naddi $4, $0, {start}\naddi $5, $0, {size + 1 + extra}\n"
        f"L: sw $5, {offset}($4)\naddi $4, $4, 4\naddi $5, $5, -1\nbne $5, $0, L\njr $20"
    )
    overruns = faults_of(source)[0].clues.overruns
    assert [(each.store.step, each.offset) for each in overruns] == [(4 * size + 7, 4 * size + 4)] * (extra > 0)


def test_a_solver_that_keeps_to_its_arrays_is_not_blamed_for_one():
    assert faults_of(HASTY, "")[0].clues.overruns == ()
    assert faults_of(BASELINE, "") == ()
