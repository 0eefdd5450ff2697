"""A C solver is told the line of its fault, and why a header of its own is missing."""

import pytest

from harness.model.faults import Topic
from tests.harness.grading_support import part_of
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
