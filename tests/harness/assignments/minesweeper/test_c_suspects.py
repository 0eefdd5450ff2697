"""One mistake in a sound C solver is named with its line."""

import pytest

from backend.position import FLAG, GUESS, OPEN
from harness.assignments.minesweeper.c_suspects import first_unjustified
from harness.model.plan import FULL_EFFORT
from harness.reports.as_text import grade_text
from tests.harness.grading_support import QUICK_LIMITS, graded, part_of
from tests.support import FIXTURES, msweep

CASES = FIXTURES / "cases" / "student"


@pytest.mark.parametrize(
    ("file", "line", "reason", "said"),
    [
        ("uninitialised-array.c", 13, "read board before that has a value", "endless loop"),
        ("swapped-row-column.c", 32, "first move of a failed game that no single count justified", "holds no mine"),
        ("guess-twice.c", 46, "was guessed before", "which move 1 had already guessed"),
        ("loop-changes-nothing.c", 19, "still in this loop", "check what its exit tests"),
    ],
)
def test_the_first_suspect_is_the_mistake(file, line, reason, said):
    result = graded(CASES / file, rubric=QUICK_LIMITS, trials=20, effort=FULL_EFFORT)
    first, text = result.parts[0].part.suspects[0], " ".join(grade_text(result).split())
    assert first.line == line
    assert reason in first.reason
    assert said in text
    assert "changes nothing" not in text


@pytest.mark.parametrize(
    ("file", "line", "said"),
    [("array-assumed-zero.c", 17, "done is read here before it has a value"), ("silent-bad-index.c", 29, "index -1")],
)
def test_a_silent_fault_is_noted_and_costs_nothing(file, line, said):
    result = graded(CASES / file, trials=20, effort=FULL_EFFORT)
    [note] = result.parts[0].part.diagnostics
    assert (note.kind, note.line) == ("note", line)
    assert said in note.message
    assert result.points == result.max_points


def test_a_sound_solver_gets_no_note_and_no_suspect():
    part = part_of(CASES / "correct.c", trials=5, effort=FULL_EFFORT)
    assert part.passed
    assert (part.diagnostics, part.suspects) == ([], None)


def test_a_lucky_move_is_named_before_the_fault_that_follows():
    source = '#include "minefield.h"\nvoid solver(int n) {\n    open(7, 7);\n    open(0, 0);\n}\n'
    part = part_of("P1-1.c", source, fields=(1,))
    [fault] = part.trials[0].faults
    assert (fault.line, part.suspects[0].line) == (4, 3)
    assert "Move 1, at line 3, was the first that no single count justified." in fault.tip


@pytest.mark.parametrize(
    ("later", "number"),
    [([(OPEN, 1), (OPEN, 8), (OPEN, 9)], None), ([(OPEN, 1), (OPEN, 63)], 3), ([(FLAG, 1)], 2), ([(GUESS, 63)], None)],
)
def test_a_move_is_justified_only_by_a_count_beside_it(later, number):
    assert first_unjustified(1 << 40, [(command, square, 0) for command, square in [(GUESS, 0), *later]]) == number


def test_the_prints_of_assembly_stand_among_its_moves(tmp_path):
    show = "li $a0, {}\nli $v0, 1\nsyscall\n".format
    (file := tmp_path / "prints.s").write_text(
        f"main: swi 567\n{show(41)}li $2, 0\nli $3, -1\nswi 568\n{show(42)}jr $ra"
    )
    text = msweep("run", file, "--dialect", "mars", "--puzzle", "minesweeper", "--seed", 1, "--moves").stdout
    before, move, after = (line.strip() for line in text.splitlines()[1:4])
    assert (before, after) == ("| 41", "| 42")
    assert "guess square  0" in move


def test_prints_and_moves_are_one_list():
    text = msweep("run", CASES / "printf-order.c", "--seed", 1, "--moves").stdout
    assert [" ".join(line.split()) for line in text.splitlines()[1:5]] == [
        "1 46 guess square 0 (row 0, column 0): shows 0",
        "| opening 0 1 because of 0 0",
        "2 32 open square 8 (row 1, column 0): shows 0",
        "| opening 1 0 because of 0 0",
    ]
    assert "the solver printed" not in text
