import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from backend.position import HIDDEN
from solvers.exact.analysis import ImpossiblePosition, analyse
from solvers.exact.clues import Clues
from solvers.exact.counting import count
from solvers.exact.endgame import best_plan
from solvers.exact.engine import Engine
from tests.solvers.brute_force import layouts, positions, wins_by_square


@settings(max_examples=200)
@given(positions())
def test_chances_match_brute_force(position):
    possible = layouts(position)
    analysis = analyse(position)
    assert analysis.exact
    for square, chance in enumerate(analysis.chances):
        mined = sum(square in mines for mines in possible)
        if position.cells[square] != HIDDEN:
            assert chance is None
        elif mined in (0, len(possible)):
            assert chance == mined / len(possible)
        else:
            assert chance == pytest.approx(mined / len(possible), rel=1e-12)


@settings(max_examples=200)
@given(positions(most_hidden=9))
def test_the_endgame_wins_as_often_as_brute_force(position):
    wins = wins_by_square(position)
    assume(any(wins.values()) and len(wins) < len(position.cells))
    clues, engine = Clues.of(position), Engine(count, 10**9)
    plan = best_plan(clues, engine.tally(clues), engine)
    assert plan.layouts == len(layouts(position))
    assert plan.wins == wins[plan.square] == wins[analyse(position).best] == max(wins.values())


@settings(max_examples=150)
@given(positions(most_hidden=8), st.data())
def test_an_impossible_position_names_counts_that_conflict_and_no_spare_one(position, data):
    square = data.draw(st.integers(0, len(position.cells) - 1))
    position.cells[square] = data.draw(st.integers(0, 3))
    if layouts(position):
        assert analyse(position).exact
        return
    with pytest.raises(ImpossiblePosition) as raised:
        analyse(position)
    counts, any_total = raised.value.counts, not raised.value.needs_total
    assert not layouts(position, counts, any_total)
    for spare in counts:
        assert layouts(position, set(counts) - {spare}, any_total)
