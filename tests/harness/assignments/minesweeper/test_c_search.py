"""The search by small changes names the line of a slip in a C solver."""

import pytest

from harness.assignments.minesweeper import c_search
from harness.assignments.minesweeper.fields import MineFields
from harness.assignments.registry import parse_rubric
from harness.model.plan import FULL_EFFORT, make_plan
from tests.harness.grading_support import QUICK_LIMITS, graded, part_of

SOLVER = """#include "minefield.h"
#define SIDE 8
#define EACH(k) for (int k = 0; k < 8; k++)
enum { HIDDEN = -2, MINE = -1 };
typedef struct { int r, c; } Place;
static const int dr[8] = {-1, -1, -1, 0, 0, 1, 1, 1};
static int board[8][8], started;
static int near(Place at, int what, Place *found) {
    static const int dc[8] = {-1, 0, 1, -1, 1, -1, 0, 1};
    int count = 0;
    EACH(k) {
        Place p = {at.r + dr[k], at.c + dc[k]};
        if (p.r >= 0 && p.r < SIDE && p.c >= 0 && p.c < SIDE && board[p.r][p.c] == what)
            found[count++] = p;
    }
    return count;
}
void solver(int total) {
    Place *list = malloc(8 * sizeof *list);
    if (started++) exit(1);
    for (int s = 0; s < 64; s++) board[s / 8][s % 8] = HIDDEN;
    for (int s = 0; s < 64; s++) {
        int again;
        if (board[s / 8][s % 8] != HIDDEN) continue;
        board[s / 8][s % 8] = guess(s / 8, s % 8);
        do {
            again = 0;
            EACH(r) EACH(c) {
                if (board[r][c] < 0) continue;
                int left = board[r][c] - near((Place){r, c}, MINE, list);
                int hidden = near((Place){r, c}, HIDDEN, list);
                if (left && left != hidden) continue;
                while (hidden--) {
                    Place p = list[hidden];
                    if (left) flag(p.r, p.c);
                    board[p.r][p.c] = left ? MINE : open(p.r, p.c);
                    again = 1;
                }
            }
        } while (again);
    }
}
"""


def suspects_of(source, effort=FULL_EFFORT):
    settings = make_plan(parse_rubric(""), None, 1, 1, ()).settings
    return c_search.suspects_of_games(source, settings, MineFields(densities=(0.25,)), effort)


@pytest.mark.parametrize(
    ("right", "wrong", "lines"),
    [
        ("p.r >= 0", "p.r > 0", {13}),
        ("SIDE 8", "SIDE 7", {2}),
        ("0, 0, 1, 1, 1}", "0, 0, 1, 0, 1}", {6}),
        ("{-1, 0, 1, -1, 1,", "{-1, 0, 1, -1, 0,", {9}),
        ("flag(p.r, p.c)", "flag(p.c, p.r)", {35}),
        ("list[hidden]", "list[left]", {34}),
        ("again = 0;", "", {26, 28}),
    ],
)
def test_the_first_suspect_is_the_slip(right, wrong, lines):
    first = suspects_of(SOLVER.replace(right, wrong))[0]
    assert first.line in lines
    assert first.reason.startswith("With a small change here" if wrong else "A line may be missing")


@pytest.mark.parametrize(
    "source",
    [
        SOLVER,
        SOLVER.replace("p.r >= 0", "p.r > 0").replace("flag(p.r, p.c)", "flag(p.c, p.r)"),
        "#define BEGIN {\nvoid solver(int n) BEGIN }\n",
        "void solver(int n) { int a[2]; for (int i = 0;; i++) a[i] = 7; }",
        "void solver(int n) { solver(n + 1); }",
    ],
    ids=["sound", "two slips", "unmatched brace", "overrun", "recursion"],
)
def test_no_line_is_named_without_a_change_that_helps(source):
    assert suspects_of(source) == []


def test_the_referee_has_the_last_word(monkeypatch):
    """A process that claims to have won with a change, and made no moves."""
    monkeypatch.setattr(c_search, "_all_that_is_told", lambda _: b"0 0: 1:\n1 0: 1:\n")
    assert suspects_of(SOLVER.replace("p.r >= 0", "p.r > 0"), effort=FULL_EFFORT // 20) == []


def test_the_search_changes_no_score_and_never_sees_the_graded_fields(monkeypatch):
    searched, played = [], c_search._Search._played
    monkeypatch.setattr(c_search._Search, "_played", lambda *given: searched.append(given[0]._fields) or played(*given))
    source = SOLVER.replace("p.r >= 0", "p.r > 0")
    plain, one, other = (
        graded("P1-1.c", source, QUICK_LIMITS, trials=4, seed=seed, effort=effort)
        for seed, effort in ((1, 0), (1, FULL_EFFORT), (2, FULL_EFFORT))
    )
    assert plain.points == one.points
    assert one.parts[0].part.suspects[0].line == other.parts[0].part.suspects[0].line == 13
    assert searched[0] == searched[1]
    assert not {trial.field for trial in one.parts[0].part.trials} & set(searched[0])


def test_a_solver_that_only_stops_early_has_no_suspect():
    assert part_of("P1-1.c", "void solver(int n) {}\n", effort=FULL_EFFORT).suspects == []
