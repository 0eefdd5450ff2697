from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings

from backend.position import Position
from solvers.exact import coin_flips
from solvers.exact.analysis import analyse
from solvers.exact.clues import Clues
from solvers.exact.counting import count
from solvers.exact.engine import Engine
from solvers.exact.lookahead import Lookahead
from solvers.exact.regions import sealed_regions
from tests.pictures import position_of
from tests.solvers.brute_force import layouts, positions, wins_by_square


def counted(position):
    clues, engine = Clues.of(position), Engine(count, 10**9)
    return clues, engine.tally(clues), engine


def beside_open_ground(picture, mines):
    """The picture, a wall of flags, and too many layouts for the endgame."""
    rows = [row + "F" + "H" * 12 for row in picture.split()]
    return position_of(" ".join(rows), mines + len(rows) + 5)


@settings(max_examples=60)
@given(positions(most_hidden=9))
def test_outcomes_and_dead_squares_match_brute_force(position):
    clues, tally, engine = counted(position)
    ahead, possible = Lookahead(clues, tally, engine), layouts(position)
    for square in np.flatnonzero(clues.hidden):
        shown = Counter(
            len(mines.intersection(position.neighbours[square])) for mines in possible if square not in mines
        )
        chances = sorted(chance for chance, _ in ahead.outcomes(square))
        assert chances == pytest.approx([times / len(possible) for times in sorted(shown.values())])
        assert ahead.is_dead(square) == (len(shown) <= 1)


@settings(max_examples=300)
@given(positions(most_hidden=7))
def test_taking_an_unavoidable_coin_flip_first_loses_nothing(position):
    square = coin_flips.unavoidable(Clues.of(position))
    if square is not None:
        wins = wins_by_square(position)
        assert wins[square] == max(wins.values())


@pytest.mark.parametrize(
    ("picture", "flipped"),
    [
        ("1HH 3HH FFH", None),
        ("1HH 1HH", {1, 4}),
        ("1HH 3HH FFF", {1, 4}),
        ("F4FF FHH4 4HHF FF4F", {5, 6, 9, 10}),
    ],
)
def test_unavoidable_pairs_are_told_from_avoidable_ones(picture, flipped):
    assert coin_flips.unavoidable(Clues.of(position_of(picture, 5))) in (flipped or {None})


def test_a_coin_flip_is_taken_before_a_safer_square():
    analysis = analyse(beside_open_ground("1H 1H", 1))
    assert analysis.chances[analysis.best] == 0.5 > analysis.chances[5]


def test_a_looming_coin_flip_and_the_squares_that_avert_it():
    position = position_of("1HH 3HH FFH", 5)
    inside, averted = coin_flips.looming(*counted(position))
    # Squares 1 and 4 hold one mine, and only square 8 sees one without the other. Two of 2, 5 and 8 are mines.
    risk = 2 / 3 / 2
    assert inside[1] >= risk
    assert averted[8] == pytest.approx(risk)


def test_a_sealed_region_is_a_game_of_its_own():
    position = beside_open_ground("1H HH", 1)
    [(region, tally)] = sealed_regions(*counted(position))
    assert (np.flatnonzero(region.hidden).tolist(), region.mines) == ([1, 15, 16], 1)
    assert np.exp(tally.log_layouts) == pytest.approx(3)
    assert analyse(position).best in (1, 15, 16)


def test_a_region_whose_mines_may_vary_is_not_sealed():
    assert not list(sealed_regions(*counted(beside_open_ground("H1H1H", 1))))


def test_of_equally_safe_squares_a_corner_tells_the_most():
    position = Position.untouched(30, 16, 99)
    position.show(0, 2)
    assert analyse(position).best in (29, 450, 479)


@pytest.mark.parametrize(
    ("width", "height", "mines", "opening", "place"),
    [(30, 16, 99, False, (0, 0)), (30, 16, 99, True, (3, 3)), (9, 9, 10, True, (2, 2)), (9, 1, 1, True, (0, 2))],
)
def test_the_exact_player_chooses_its_first_click(width, height, mines, opening, place):
    position = Position.untouched(width, height, mines)
    position.starts_with_opening = opening
    assert divmod(analyse(position).best, width) == place


def test_there_is_no_best_square_among_mines():
    assert analyse(position_of("1H", 1)).best is None
