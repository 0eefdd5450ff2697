"""The compiled solver. These are the only tests that wait for numba."""

import json
import subprocess
import sys
from dataclasses import replace
from random import Random

import pytest
from hypothesis import given

from backend.classic import PRESETS, FirstClick, Game, Setup
from backend.position import FLAG, GUESS
from solvers.exact import counting, play
from tests.pictures import fields
from tests.support import ROOT, msweep


def moves_made(game, moves):
    made = []
    for command, square in moves:
        game.move(command, square)
        made.append((command, square))
        assert command == GUESS or game.field is None or game.field.is_mine(square) == (command == FLAG)
        if game.over:
            return made
    raise AssertionError("the player stopped early")


def python(code, **options):
    return subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True, **options)


@given(fields())
def test_what_the_exact_player_calls_sure_is_true(field):
    game = Game.on_field(field)
    moves_made(game, play(game.position, Random(0)))


def test_compiling_changes_no_move():
    from solvers.exact.player import TACTICS, moves

    setup = Setup(12, 10, 26, FirstClick.SAFE)
    for seed in range(6):
        games = [Game.shuffled(setup, Random(seed)) for _ in range(2)]
        plain = moves(games[0].position, replace(TACTICS, kernel=counting.count))
        assert moves_made(games[0], plain) == moves_made(games[1], moves(games[1].position))


@pytest.mark.parametrize("budget", [0, 1500])
def test_the_exact_player_plays_on_when_its_budget_runs_out(budget):
    from solvers.exact.player import TACTICS, moves

    tactics = replace(TACTICS, budget=budget, search_budget=0)
    games = [Game.shuffled(replace(PRESETS["beginner"], first_click=FirstClick.SAFE), Random(n)) for n in range(20)]
    for game in games:
        moves_made(game, moves(game.position, tactics))
    assert sum(game.won for game in games) >= 12


@pytest.mark.parametrize(("width", "height", "mines"), [(255, 255, 12000), (1, 255, 30), (255, 2, 500)])
def test_the_exact_player_plays_the_largest_boards(width, height, mines):
    game = Game.shuffled(Setup(width, height, mines, FirstClick.OPENING), Random(1))
    game.play_out(play(game.position, Random(0)))
    assert game.over


def test_the_referee_passes_every_game_of_the_exact_player():
    graded = msweep("grade", "exact", "--trials", 30, "--seed", 1, "--jobs", 1, "--format", "json")
    assert (graded.returncode, json.loads(graded.stdout)["parts"][0]["solved"]) == (0, 30)


def test_an_analysis_does_not_import_numba():
    code = (
        "import sys; from backend.position import Position; from solvers.exact.analysis import analyse;"
        "print(analyse(Position(2, 2, 1, [1, 10, 10, 10])).exact, 'numba' in sys.modules)"
    )
    assert python(code).stdout == "True False\n"


def test_the_exact_player_loads_where_no_cache_can_be_written():
    code = (
        "import tempfile\n"
        "def refuse(*_, **__): raise PermissionError\n"
        "tempfile.TemporaryFile = refuse\n"
        "from solvers.exact.compiled import count; print(count.stats.cache_path)"
    )
    assert python(code).stdout == "None\n"
