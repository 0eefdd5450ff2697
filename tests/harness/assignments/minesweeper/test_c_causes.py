"""A solver is told the line of its fault, the calls that led there, and the cause behind it."""

import pytest

from harness.assignments.minesweeper.c_replays import Replays
from harness.languages.c import sanitizer
from harness.model.parts import Topic
from harness.model.settings import Keep
from harness.reports.as_text import grade_text
from tests.classes import ONE_SQUARE, PYTHON_SOLVER
from tests.harness.grading_support import graded, part_of
from tests.support import FIXTURES

CASES = FIXTURES / "cases" / "c"
MINE_IN_THE_CORNER = (1,)


def test_a_repeated_prototype_leaves_the_fault_its_line():
    [fault] = part_of(CASES / "own-prototype.c").trials[0].faults
    assert (fault.kind, fault.line) == ("opened-mine", 7)


@pytest.mark.parametrize(
    ("opening", "call"),
    [
        ("int open(int, int), guess(int, int);", "open"),
        ('#include "minefield.h"\nstruct { int (*open)(int, int); } volatile moves = {open};', "moves.open"),
        ('#include "minefield.h"\n#undef open\n#define PEEK (open)\ninline int one(void) { return 1; }', "PEEK"),
    ],
    ids=["no header", "through a pointer", "through a macro"],
)
def test_each_move_has_its_line_however_it_is_called(opening, call):
    source = f"{opening}\nvoid solver(int n) {{\n    guess(0, 1);\n\n    {call}(0, 0);\n}}\n"
    [trial] = part_of("P1-1.c", source, fields=MINE_IN_THE_CORNER).trials
    first = opening.count("\n") + 3
    assert (trial.replay.lines, trial.faults[-1].line) == ([first, first + 2], first + 2)


def test_a_call_of_exit_is_not_blamed_on_what_the_sanitizers_find_before_it():
    source = "#include <stdlib.h>\nvoid solver(int n) { volatile int big = 2147483647; big += n; exit(3); }"
    [fault] = part_of("P1-1.c", source).trials[0].faults
    assert "called exit(3)" in fault.message
    assert "sanitizers" not in fault.text


@pytest.mark.parametrize("file", ["P1-1.c", "apsc143project.c"])
def test_a_header_of_the_students_own_is_to_be_pasted_in(file):
    source = (CASES / "own-header" / "P1-1.c").read_text()
    if file != "P1-1.c":
        source = '#include <stdio.h>\n#include "sizes.h"\nint main(void) { return SIDE; }\n'
    [error] = part_of(file, source).diagnostics
    assert (error.kind, error.line, error.topic) == ("error", 2, Topic.OWN_HEADER)
    assert "only this one file is built, as the handout says" in error.message
    assert "paste the text of sizes.h" in error.tip


@pytest.mark.parametrize(
    ("header", "tip"), [("<stdoi.h>", ""), ('"conio.h"', ""), ('"../Minefield.h"', 'write: #include "minefield.h"')]
)
def test_another_missing_header_is_not_taken_for_the_students_own(header, tip):
    [error] = part_of("P1-1.c", f"#include {header}\nvoid solver(int n) {{}}").diagnostics
    assert (error.kind, error.topic, error.tip) == ("error", None, tip)


@pytest.mark.parametrize(
    ("file", "finding"),
    [("off-by-one.c", "index 8 out of bounds for type 'int [8]'"), ("no-bounds.c", "index -1 out of bounds")],
)
def test_a_wrong_move_comes_with_the_bad_index_behind_it(file, finding):
    result = graded(CASES / file, fields=(0x20419203454206A5,))
    fault = result.parts[0].part.trials[0].faults[0]
    assert fault.move
    assert fault.line in (23, 24, 30)
    assert f"at line 16: {finding}" in fault.tip
    assert f"{file}:16:" in grade_text(result)
    assert "P1-1.c" not in grade_text(result)


NESTED_IN_C = """#include "minefield.h"
static void act(int *nowhere) {
    ACTION;
}
static void sweep(void) { act(NULL); }
void solver(int n) {
    sweep();
}
"""
NESTED_IN_PYTHON = """from minefield import *
def act():
    ACTION

def sweep(): return [act() for _ in range(1)]
def solver(n):
    sweep()
"""


@pytest.mark.parametrize(
    ("file", "action", "kind"),
    [
        ("P1-1.c", "open(0, 0)", "opened-mine"),
        ("P1-1.c", "*(volatile int *)nowhere = 1", "crash"),
        ("P1-1.c", "exit(0)", "unfinished"),
        ("P1-1.py", "open(0, 0)", "opened-mine"),
        ("P1-1.py", "1 / 0", "crash"),
        ("P1-1.py", "exit(0)", "unfinished"),
    ],
)
def test_a_fault_has_the_calls_that_led_to_it(file, action, kind):
    source = (NESTED_IN_C if file.endswith(".c") else NESTED_IN_PYTHON).replace("ACTION", action)
    result = graded(file, source, fields=MINE_IN_THE_CORNER, keep=Keep.WHOLE_TRIALS)
    [trial] = result.parts[0].part.trials
    [fault] = trial.faults
    assert (fault.kind, fault.line, fault.callers) == (kind, 3, (5, 7))
    assert trial.replay.callers == ((5, 7),) * len(trial.replay.moves)
    assert "called from line 5" in grade_text(result)


@pytest.mark.parametrize(
    ("file", "source"),
    [
        ("P1-1.c", ONE_SQUARE.replace("(void)total_mine_num;", 'fclose(fopen("log.txt", "w"));')),
        ("P1-1.py", f"{PYTHON_SOLVER}\nimport pathlib\npathlib.Path('log.txt').touch()"),
    ],
    ids=["c", "python"],
)
def test_a_file_that_a_solver_wrote_is_said_to_be_discarded(file, source):
    result = graded(file, source, trials=2)
    assert result.points == result.max_points
    assert grade_text(result).count("the solver wrote log.txt, which was discarded") == 1


def test_without_the_sanitizers_one_note_says_so_and_the_fault_keeps_its_line(monkeypatch):
    monkeypatch.setattr(sanitizer, "OPTIONS", ("-lno-such-library",))
    part = part_of(CASES / "own-prototype.c")
    assert ([note.topic for note in part.diagnostics], part.trials[0].faults[0].line) == ([Topic.NO_SANITIZERS], 7)


def test_only_the_failures_that_are_shown_are_played_again(monkeypatch):
    explained = []
    monkeypatch.setattr(Replays, "explained", lambda self, trial, rand: explained.append(trial.field) or trial)
    source = '#include "minefield.h"\nvoid solver(int n) { for (int s = 0; s < n; s++) open(0, s); open(0, 0); }'
    fields = [7 << 60, 3 << 60, *[7 << 61] * 50, 1 << 60, *[7 << 61] * 50]
    part = part_of("P1-1.c", source, trials=len(fields), fields=tuple(fields))
    assert part.reruns["original"].trials
    assert explained == [7 << 60, 1 << 60]
