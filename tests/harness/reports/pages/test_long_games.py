from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.assignments.registry import read_rubric
from harness.grading.results import score_parts
from harness.languages.assembly.details import trace_instructions
from harness.reports.as_html import Feedback
from harness.trials.faults import Fault, FaultKind
from harness.trials.played import Replay, Trial
from harness.trials.traces import kept_ranges
from tests.harness.reports.pages.browsing import current_line, next_line, press, set_breakpoint, step
from tests.harness.reports.pages.samples import (
    FIELD,
    HASTY,
    LONG_WAIT,
    NOISY_WITH_MOVES,
    VERY_SLOW,
    c_part,
    games_in,
    grade_page,
    graded,
    played,
    run_of,
    run_page,
)
from tests.support import msweep


def kept_moves(game):
    return [move[1] for window in game["windows"] for move in window["moves"]]


@given(st.integers(1, 10**7), st.lists(st.floats(0, 1), max_size=6), st.lists(st.floats(0, 1)), st.integers(200, 10**5))
def test_kept_ranges_fit_the_budget_and_hold_every_wanted_step(steps, studied, glimpsed, budget):
    studied, glimpsed = ([max(1, int(share * steps)) for share in shares[:100]] for shares in (studied, glimpsed))
    ranges = kept_ranges(steps, studied, budget, glimpsed)
    assert sum(end - start for start, end in ranges) <= budget
    assert (ranges[0][0], ranges[-1][1]) == (0, steps)
    assert all(before[1] < after[0] for before, after in pairwise(ranges))
    for wanted, lead in ((studied, budget // 16), (glimpsed, 1)):
        for each in wanted:
            assert any(start <= max(0, each - lead) and each <= end for start, end in ranges)


@pytest.mark.parametrize("budget", [300, 2000, 9000])
def test_a_cut_trace_agrees_with_the_whole_one(budget):
    result = played(HASTY)
    game = run_of(result, counting=True, rewindable=True)
    whole, cut = (trace_instructions(game, FIELD, each) for each in (10**6, budget))
    [everything] = whole.windows
    lines = [game.machine.program.instructions[index].line for index in everything.instructions.indexes]
    assert [move for window in cut.windows for move in window.moves] == everything.moves
    assert cut.faults == whole.faults
    assert len(cut.windows) > 2
    for before, after in pairwise(cut.windows):
        assert after.lines_left_out == sorted(set(lines[before.end : after.start]))
        assert after.instructions.indexes == everything.instructions.indexes[after.start : after.end]


def test_the_move_and_the_breakpoint_after_a_long_wait_are_reached(show):
    page = show(run_page(played(LONG_WAIT)))
    set_breakpoint(page, 9)
    press(page, "Home", "b")
    assert (step(page), next_line(page)) == (131_076, 9)
    press(page, "Home", "m")
    assert (step(page), current_line(page)) == (131_077, 9)
    assert "Move 1 guessed square 9" in page.text_content(".status")
    press(page, "b")
    assert "There is no later breakpoint" in page.text_content(".status")


def test_a_breakpoint_that_was_met_only_in_a_stretch_left_out_says_so(show):
    source = "lui $5, 1\nA: addi $5, $5, -1\nbne $5, $0, A\nlui $5, 1\nB: addi $5, $5, -1\nbne $5, $0, B\njr $31"
    page = show(run_page(played(source)))
    set_breakpoint(page, 4)
    for keys in (("Home", "b"), ("End", "Shift+B")):
        press(page, *keys)
        assert "Steps 60,001 to 202,147 are left out. Line 4 ran in that stretch." in page.text_content(".status")
    press(page, "Home")
    page.click(".play")
    assert (step(page), page.text_content(".play")) == (202_147, "Play")


def test_the_replay_of_a_very_slow_solver_has_every_move(in_tmp_path):
    (in_tmp_path / "slow.asm").write_text(VERY_SLOW)
    msweep("run", "slow.asm", "--seed", 5, "--html", "run.html")
    html = (in_tmp_path / "run.html").read_text(encoding="utf-8")
    assert kept_moves(games_in(html)[0]) == list(range(1, 65))
    assert "Every move and fault is kept." in html


@pytest.mark.parametrize("extra", [None, Feedback()], ids=["grade", "feedback"])
def test_a_grade_page_keeps_every_move_and_fault_of_a_long_failed_game(extra):
    result = graded(VERY_SLOW.replace("bne   $11, $0, Sweep", "").replace("$0, 200", "$0, 900"), trials=1, seed=5)
    [game] = games_in(grade_page(result, extra))
    assert game["windows"][1:]
    assert kept_moves(game) == list(range(1, 65))
    assert {fault["step"] is None for fault in game["faults"]} == {False}


def test_moves_and_faults_too_many_to_keep_are_named_where_they_were_made(show):
    moves, lines = [(0, 1, 1)] * 30_000, [2 if number == 20_000 else 1 for number in range(1, 30_001)]
    faults = tuple(Fault(FaultKind.OVERWRITE, "Again.", "", 1, move - 1, move, 1) for move in (*range(2, 102), 15_000))
    part = c_part([Trial(1, faults, replay=Replay(moves, lines, []))], "a;\nb;\n")
    page = show(grade_page(score_parts([part], read_rubric()), Feedback()))
    assert "They hold 1 fault." in page.text_content(".left-out")
    set_breakpoint(page, 2)
    for key in ("Shift+F", "Shift+B"):
        press(page, "End", key)
        status = page.text_content(".status")
        assert "Line 2 ran in that stretch. Moves 2,001 to 28,000 were made in it. It holds 1 more fault." in status


def test_a_thousand_moves_among_noisy_stores_stay_under_5_mb():
    html = run_page(played(NOISY_WITH_MOVES))
    [game] = games_in(html)
    assert len(html.encode()) < 5_000_000
    assert {fault["step"] is None for fault in game["faults"]} == {False}
    assert f"They hold {game['moves'] - len(kept_moves(game))} moves." in html
