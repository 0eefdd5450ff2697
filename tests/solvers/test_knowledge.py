from random import Random

import pytest

from backend.position import FLAG, GUESS, OPEN
from solvers.catalog import load_player
from solvers.knowledge import KnowledgeBase, moves_from_total
from tests.pictures import position_of

A, B, C, D, E = range(5)


def conclusions(*sentences):
    base, found = KnowledgeBase(), {}
    for squares, mines in sentences:
        base.add(frozenset(squares), mines)
    while move := base.next_move():
        found[move.square] = move.command
        base.mark(move.square, move.command == FLAG)
    return found


def first_moves(name, picture, mines):
    return {next(load_player(name)(position_of(picture, mines), Random(seed))) for seed in range(60)}


@pytest.mark.parametrize(
    ("sentences", "expected"),
    [
        ([({A, B, C}, 1)], {}),
        ([({A, B, C}, 0)], {A: OPEN, B: OPEN, C: OPEN}),
        ([({A, B}, 2)], {A: FLAG, B: FLAG}),
        ([({A, B, C}, 2), ({A, B}, 1)], {C: FLAG}),
        ([({A, B}, 1), ({A, B, C}, 2)], {C: FLAG}),
    ],
)
def test_knowledge_infers_the_handouts_examples(sentences, expected):
    assert conclusions(*sentences) == expected


def test_a_derived_sentence_is_used_in_turn():
    assert conclusions(({A, B}, 1), ({A, B, C, D}, 2), ({C, D, E}, 1)) == {E: OPEN}


def test_when_stuck_any_hidden_square_may_be_guessed():
    assert first_moves("knowledge", "H1HH", 1) == {(GUESS, 0), (GUESS, 2), (GUESS, 3)}


@pytest.mark.parametrize("name", ["knowledge+total", "knowledge+probabilities+total"])
@pytest.mark.parametrize(("mines", "command"), [(2, OPEN), (3, FLAG)])
def test_the_total_settles_an_endgame(name, mines, command):
    assert first_moves(name, "H1HH1HH", mines) == {(command, 6)}


def test_the_total_looks_past_sentences_that_cover_everything():
    sentences = {frozenset({A, B, C, D, E}): 2, frozenset({A, B}): 1, frozenset({C, D}): 1}
    assert moves_from_total(sentences, [A, B, C, D, E], 2) == [(OPEN, E)]


@pytest.mark.parametrize(("mines", "squares"), [(2, {3, 4, 5}), (3, {0, 2, 3, 4, 5})])
def test_probabilities_choose_the_lowest_risk(mines, squares):
    assert first_moves("knowledge+probabilities", "H1HHHH", mines) == {(GUESS, square) for square in squares}


def test_with_the_total_the_risk_elsewhere_is_that_of_what_remains():
    assert first_moves("knowledge+probabilities", "FFFH1HHH", 5) == {(GUESS, 3), (GUESS, 5)}
    assert first_moves("knowledge+probabilities+total", "FFFFH1HHHH", 6) == {(GUESS, 7), (GUESS, 8), (GUESS, 9)}
