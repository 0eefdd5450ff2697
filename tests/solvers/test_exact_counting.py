from itertools import product
from math import comb, log
from random import Random

import numpy as np
import pytest

from backend.field import Field, square_set
from backend.position import HIDDEN, Position
from solvers.exact.analysis import ImpossiblePosition, analyse
from solvers.exact.clues import Clues, padded
from solvers.exact.counting import COUNTED, count
from solvers.exact.engine import Engine, TooLarge
from solvers.exact.survey import survey
from tests.pictures import position_of


def scattered(side, share, seed=1):
    """A field, and a position that shows a share of its safe squares at random."""
    rng, squares = Random(seed), range(side * side)
    field = Field(square_set(square for square in squares if rng.random() < 0.3), side, side)
    counts = field.counts()
    cells = [counts[square] if rng.random() < share and not field.is_mine(square) else HIDDEN for square in squares]
    return field, Position(side, side, field.total, cells)


@pytest.mark.parametrize("seed", range(3))
def test_more_unfinished_clues_than_fit_in_one_word(seed):
    rng = Random(seed)
    rows = [[row % 6, 6 + row // 6, 10 + (row + row // 6) % 4] for row in range(24)]
    mines = [rng.randrange(2) for _ in range(15)]
    needs = np.array([sum(mines[square] for square in row) for row in rows])
    every = np.array(list(product((0, 1), repeat=15)))
    fitting = every[(every[:, rows].sum(axis=2) == needs).all(axis=1) & (every.sum(axis=1) == sum(mines))]
    status, _, log_layouts, box_of, chances, _ = count(padded(rows), needs, 15, 15, sum(mines), 10**6)
    assert (status, log_layouts) == (COUNTED, pytest.approx(log(len(fitting))))
    assert chances[box_of] == pytest.approx(fitting.mean(axis=0))


def test_the_largest_board_does_not_overflow():
    position = Position.untouched(255, 255, 13000)
    position.show(0, 1)
    clues = Clues.of(position)
    tally = Engine(count, 10**6).tally(clues)
    assert tally.log_layouts == pytest.approx(log(3 * comb(65021, 12999)))
    assert tally.chances(clues)[[1, 2]] == pytest.approx([1 / 3, 12999 / 65021])


def test_a_chance_too_near_to_one_for_a_float_is_not_called_sure():
    # Either square 0 is a mine, or ten of the board's eleven mines lie right here.
    rows = [[0, *range(1 + 2 * link, 3 + 2 * link)] for link in range(10)]
    status, _, _, box_of, chances, _ = count(padded(rows), np.ones(10, np.int64), 60000, 60000, 11, 10**6)
    assert status == COUNTED
    assert 1 - 1e-15 < chances[box_of[0]] < 1
    assert 0 < chances[box_of[1]] < 1e-15


def test_numbers_too_large_for_a_float_are_refused():
    rows = padded(range(8 * clue, 8 * clue + 8) for clue in range(200))
    hidden = np.arange(1601) < 1600
    clues = Clues(40, 40, np.arange(200), rows, np.full(200, 4), hidden, np.zeros_like(hidden), 800)
    with pytest.raises(TooLarge):
        Engine(count, 10**9).tally(clues)


def test_estimates_are_near_the_truth_and_sure_only_when_right():
    _, position = scattered(16, 0.25)
    clues = Clues.of(position)
    exact = survey(clues, count, 10**7)
    for budget, tolerance in ((0, 0.08), (exact.tally.work - 1, 0.05)):
        rough = survey(clues, count, budget)
        assert rough.tally is None
        assert np.nanmean(abs(rough.chances - exact.chances)) < tolerance
        sure = (rough.chances == 0) | (rough.chances == 1)
        assert sure.any() and (rough.chances[sure] == exact.chances[sure]).all()


def test_a_position_past_the_limit_says_so_and_still_advises():
    field, position = scattered(40, 0.3)
    analysis = analyse(position)
    assert not analysis.exact
    assert analysis.best in analysis.safe
    assert not any(map(field.is_mine, analysis.safe)) and all(map(field.is_mine, analysis.mines))
    assert sum(filter(None, analysis.chances)) == pytest.approx(field.total, rel=0.03)


def test_a_conflict_is_found_in_a_position_too_large_to_count():
    _, position = scattered(60, 0.3)
    for row in range(5):
        position.cells[60 * row : 60 * row + 8] = [HIDDEN] * 8
    position.cells[61], position.cells[62] = 1, 6
    with pytest.raises(ImpossiblePosition) as raised:
        analyse(position)
    assert (raised.value.counts, raised.value.needs_total) == ([61, 62], False)


@pytest.mark.parametrize(
    ("picture", "mines", "counts", "needs_total"),
    [("HHH H13", 3, [5], False), ("1H HH", 2, [0], True), ("HH", 3, [], True), ("FH", 0, [], True)],
)
def test_what_an_impossible_position_blames(picture, mines, counts, needs_total):
    with pytest.raises(ImpossiblePosition) as raised:
        analyse(position_of(picture, mines))
    assert (raised.value.counts, raised.value.needs_total) == (counts, needs_total)
