"""What the players open is safe and what they flag is a mine, in both games."""

import json
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from backend.classic import Game
from backend.position import FLAG, FLAGGED, GUESS, HIDDEN, MINE, Position
from solvers.catalog import load_player, player_names
from solvers.one_square import sure_moves
from tests.pictures import fields
from tests.support import msweep

PLAYERS = player_names()


@pytest.mark.parametrize("name", PLAYERS)
@given(fields(), st.integers())
def test_players_are_sound_in_the_ordinary_game(name, field, seed):
    game = Game.on_field(field)
    for command, square in load_player(name)(game.position, Random(seed)):
        assert command == GUESS or field.is_mine(square) == (command == FLAG)
        game.move(command, square)
        if game.over:
            break
    assert game.over


@pytest.mark.parametrize("name", PLAYERS)
@given(fields(longest_side=8), st.integers())
def test_when_play_goes_on_past_a_mine_and_zeros_do_not_flood(name, field, seed):
    position, counts = Position.untouched(field.width, field.height, field.total), field.counts()
    for command, square in load_player(name)(position, Random(seed)):
        assert position.cells[square] == HIDDEN
        if command == GUESS:
            assert next(sure_moves(position), None) is None
        else:
            assert field.is_mine(square) == (command == FLAG)
        position.show(square, FLAGGED if command == FLAG else MINE if field.is_mine(square) else counts[square])
    assert HIDDEN not in position.cells


@pytest.mark.parametrize(
    ("name", "trials"), [("knowledge", 1000), ("heuristic", 1000), ("knowledge+probabilities+total", 100)]
)
def test_the_referee_passes_every_game(name, trials):
    graded = msweep("grade", name, "--trials", trials, "--seed", 1, "--format", "json")
    assert (graded.returncode, json.loads(graded.stdout)["parts"][0]["solved"]) == (0, trials)
