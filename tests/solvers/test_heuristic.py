from fractions import Fraction
from itertools import combinations
from random import Random

from hypothesis import given
from hypothesis import strategies as st

from backend.position import FLAG, GUESS, OPEN
from solvers import heuristic
from solvers.sentences import heaviest_disjoint, sentence_at
from tests.pictures import position_of

GROUPS = st.lists(st.frozensets(st.integers(0, 8), min_size=1, max_size=4), max_size=7)


def counts_of(position):
    return [sentence_at(position, square) for square, cell in enumerate(position.cells) if 0 <= cell <= 8]


def guesses(picture, mines):
    position = position_of(picture, mines)
    return heuristic.best_guesses(position, counts_of(position))


def subsets(items):
    return (chosen for size in range(len(items) + 1) for chosen in combinations(items, size))


def test_contradiction_solves_one_two_one():
    position = position_of("HHH 121", 2)
    assert set(heuristic.moves_by_contradiction(dict(counts_of(position)))) == {(FLAG, 0), (OPEN, 1), (FLAG, 2)}
    assert next(heuristic.play(position, Random(0))).command != GUESS


def test_contradiction_follows_a_chain_that_no_subset_shows():
    sentences = {frozenset({0, 1}): 1, frozenset({1, 2}): 1, frozenset({0, 2, 3}): 1}
    assert set(heuristic.moves_by_contradiction(sentences)) == {(OPEN, 0), (FLAG, 1), (OPEN, 2)}


def test_a_nearby_risk_is_the_average_of_its_shares():
    risks = heuristic.nearby_risks([(frozenset({0, 1}), 1), (frozenset({1, 2, 3}), 1)])
    assert risks == {0: Fraction(1, 2), 1: Fraction(5, 12), 2: Fraction(1, 3), 3: Fraction(1, 3)}


def test_a_nearby_square_is_chosen_only_if_strictly_safer():
    # The nearby squares have a risk of 1/3, and the 12 others share all but one of the mines.
    corner = "1HHH HHHH HHHH HHHH"
    assert guesses(corner, 6) == [1, 4, 5]
    assert guesses(corner, 5) == guesses(corner, 4) == [6, 9, 10]


def test_walls_are_taken_when_nothing_else_is_left():
    assert guesses("HHH HHH HHH", 1) == [4]
    assert guesses("1HH HHH", 1) == [2, 5]


@given(GROUPS, st.frozensets(st.integers(0, 8)))
def test_the_fewest_mines_match_brute_force(groups, mines):
    sentences = {squares: len(squares & mines) for squares in groups}
    fitting = (
        len(layout)
        for layout in subsets(range(9))
        if all(len(squares.intersection(layout)) == count for squares, count in sentences.items())
    )
    assert heuristic.fewest_mines(sentences) == next(fitting)


def test_a_frontier_too_tangled_to_search_gives_a_lower_bound():
    rows = [frozenset(range(12 * row, 12 * row + 12)) for row in range(12)]
    columns = [frozenset(range(column, 144, 12)) for column in range(12)]
    assert 0 < heuristic.fewest_mines(dict.fromkeys(rows + columns, 6)) <= 72


@given(GROUPS, st.data())
def test_the_heaviest_disjoint_sentences_match_brute_force(groups, data):
    weights = {squares: data.draw(st.integers(1, 4)) for squares in groups}
    disjoint = [chosen for chosen in subsets(weights) if sum(map(len, chosen)) == len(set().union(*chosen))]
    taken = heaviest_disjoint(weights)
    assert set(taken) in map(set, disjoint)
    assert sum(map(weights.get, taken)) == max(sum(map(weights.get, chosen)) for chosen in disjoint)
