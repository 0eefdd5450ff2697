"""The visible cases of a part in C are evidence for the search by small changes."""

import pytest

from harness.model.plan import FULL_EFFORT
from tests.harness.grading_support import part_of

RUBRIC = '[[part]]\nname = "sum"\nfile = "sum.c"\npoints = 10\ncase = [{}]\n'
CALLS = """
    { name = "three", call = "sum", arguments = [3], returns = 6 },
    { name = "five", call = "sum", arguments = [5], returns = 15, hidden = %s },
    { name = "zero", call = "sum", arguments = [0], returns = 0 },
"""
PRINTS = '{ name = "three", stdin = "3", stdout = "6" }, { name = "four", stdin = "4", stdout = "10" }'
FUNCTION = (
    "int sum(int n) {\n    int total = 0;\n    for (int i = 1; i < n; i++)\n        total += i;\n    return total;\n}\n"
)
MAIN = '#include <stdio.h>\nint main(void) {\n    int n;\n    scanf("%d", &n);\n    printf("%d\\n", sum(n));\n}\n'


def suspects_of(source, cases):
    return part_of("sum.c", source, RUBRIC.format(cases), effort=FULL_EFFORT).suspects


@pytest.mark.parametrize(("hidden", "runs"), [("false", 3), ("true", 2)])
def test_only_visible_cases_are_evidence(hidden, runs):
    first = suspects_of(FUNCTION, CALLS % hidden)[0]
    assert first == (3, f"With a small change here, {runs} of {runs} runs pass, up from 1.")


def test_a_program_that_reads_and_prints_is_searched():
    assert suspects_of(FUNCTION + MAIN, PRINTS)[0].line == 3


def test_a_sound_file_is_not_searched():
    assert suspects_of(FUNCTION.replace("<", "<="), CALLS % "false") is None
