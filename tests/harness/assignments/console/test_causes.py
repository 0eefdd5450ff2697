"""The cause that a report names for each usual mistake, and what a wrong seed costs."""

import subprocess

import pytest

from harness.assignments.console.checks import FUNCTIONS, PLAY, WITH_RIGHT_SEED
from harness.assignments.console.seeds import seeding_of
from harness.model.parts import Topic
from harness.reports.as_text import grade_text
from harness.support.languages import c_code_of
from tests.console_games import CASES, edited
from tests.harness.grading_support import graded as graded_file
from tests.support import ROOT

LIMITS = "[limits]\ncpu_seconds = 0.2\noutput_kib = 64"
STARTER = ROOT / "harness" / "assignments" / "console" / "apsc143project-shell.c.in"


def graded(*names):
    source = (CASES / names[0]).read_text() if names[0].endswith(".c") else edited(*names)
    return graded_file("apsc143project.c", source, LIMITS)


def misplays(result):
    return [check.text for check in result.parts[0].part.checks if check.group == PLAY and not check.passed]


@pytest.mark.parametrize(
    ("name", "cause", "false_lead"),
    [
        ("wrong-zero.c", "row 3, column 8 should show 2, but it shows 0. Its count is wrong", "Only a 0"),
        ("a missed 0", "row 5, column 1 should show 0, but it shows 1. Its count is wrong", "A 0 reveals"),
        ("no diagonals", "it touches the mine at (1, 8)", "Only a 0"),
        ("mine-as-last-cell.c", "the revealed mine was counted as the 90th cell", "doubled"),
        ("wins after a loss", "the revealed mine was counted as the 90th cell", "whenever the loop ends"),
        ("always congratulates", "only when checkWin returns 1", "says otherwise"),
        ("silent-exit.c", "exited at move 3 (f 9 3), before the game was over", "updated grid"),
        ("one move only", "exited after move 1 (c 0 7), before the game was over", "mirrored"),
        ("nine moves only", "exited after move 9 (c 1 9)", "hits a mine"),
        ("exits on a revealed cell", "exited between move 2 (c 0 7) and move 4", "updated grid"),
        ("wins silently", "which wins, with neither the grid nor the message", "before the game was over"),
        ("loses silently", "did not say that the game had ended", "before the game was over"),
        ("one grid only", "No new grid came after move 1", "declared a loss"),
        ("no grid after a flag", "print the updated grid after a flag too", "should show"),
        ("nine rows", "those of rand() % 9", "count is wrong"),
        ("counts from 1", "The input counts from 0", "count is wrong"),
    ],
)
def test_a_console_report_names_the_cause_and_no_false_lead(name, cause, false_lead):
    result = graded(name)
    assert cause in " ".join(grade_text(result).split())
    assert not [message for message in misplays(result) if false_lead in message]
    assert not result.parts[0].part.reruns


def test_warnings_of_a_console_game_are_shown_and_cost_nothing():
    assert ":25:1: warning: control reaches end of non-void function" in grade_text(graded("missing-return.c"))
    result = graded("unused variable")
    assert "warning: unused variable" in grade_text(result)
    assert (result.points, result.exit_status) == (100, 0)


@pytest.mark.parametrize(
    ("names", "line", "cause", "with_seed_2"),
    [
        (["clock-seed.c"], 33, "seeded from the clock", 100),
        (["clock in a variable", "flags a revealed cell"], 17, "seeded from the clock", 88.75),
        (["process id"], 17, "not those of seed 2", 100),
        (["seed 1", "a missed 0"], 17, "calls srand(1)", 32.5),
        (["unseeded"], None, "an unseeded rand()", 100),
        (["seeded late"], 63, "runs too late", 100),
    ],
)
def test_a_wrongly_seeded_game_is_also_measured_with_seed_2(names, line, cause, with_seed_2):
    result = graded(*names)
    (scored,) = result.parts
    part, score = scored.part, scored.score
    (note,) = [each for each in part.diagnostics if each.topic is Topic.WRONG_SEED]
    assert (score.points, score.reruns) == (10, ((WITH_RIGHT_SEED, with_seed_2),))
    assert (note.kind, note.line) == ("note", line)
    assert all(cause in message for message in [note.message, *misplays(result)])


def test_a_game_seeded_from_a_fast_clock_gets_the_same_report_each_time():
    source = edited("clock").replace("srand(time(NULL))", "struct timespec t; clock_gettime(0, &t); srand(t.tv_nsec)")
    first, second = (graded_file("apsc143project.c", source, LIMITS) for _ in range(2))
    assert first.parts[0].part.checks == second.parts[0].part.checks


@pytest.mark.parametrize(
    "names", [("timed", "no diagonals"), ("clock, then seed 2", "no diagonals"), ("clock", "crashes at once")]
)
def test_a_seed_that_changes_nothing_is_not_blamed(names):
    result = graded(*names)
    assert not result.parts[0].part.reruns
    assert misplays(result)
    assert "clock" not in grade_text(result)


@pytest.mark.parametrize(
    ("source", "seeds"),
    [
        ("#define SEED (2u) // as asked\nsrand( SEED );", [2]),
        ("const unsigned seed = 7; srand((unsigned int) seed);", [7]),
        ("int seed = 2; seed = time(0); srand(seed);", [None]),
        ('/* srand(1); */ puts("srand(3);"); srand(2); srand(time(0));', [2, None]),
    ],
)
def test_the_seeds_that_a_source_shows(source, seeds):
    assert [call.seed for call in seeding_of(c_code_of(source)).calls] == seeds


def test_the_console_starter_builds_cleanly_and_earns_only_its_functions():
    strict = ["gcc", "-Wall", "-Wextra", "-pedantic", "-Werror", "-fsyntax-only", "-x", "c", STARTER]
    assert subprocess.run(strict, capture_output=True, text=True).stderr == ""
    result = graded_file("apsc143project.c", STARTER.read_text(), LIMITS)
    part = result.parts[0].part
    assert part.diagnostics == []
    assert [check.group for check in part.checks if check.passed] == [FUNCTIONS] * 4
    assert "exited without printing a grid" in misplays(result)[0]
