from dataclasses import replace
from random import Random

import pytest

from backend.classic import PRESETS, FirstClick, Setup
from harness.ordinary.arena.contest import Contest, hold_contest
from harness.ordinary.arena.entrants import BundledEntrant, find_entrant
from harness.ordinary.arena.files import default_cpu_limit
from harness.sandbox.box import Sandbox
from harness.support.errors import InputError
from tests.support import FIXTURES, ROOT

CONTEST = Contest(Setup(9, 5, 5, FirstClick.SAFE), games=12, seed=987654321)
PLAYER, CS50 = FIXTURES / "arena" / "player.py", FIXTURES / "arena" / "minesweeper.py"


@pytest.fixture
def enter(tmp_path):
    def entrant(source, name="mine.py"):
        (tmp_path / name).write_text(source)
        return find_entrant(str(tmp_path / name))

    return entrant


def test_the_documented_player_wins_the_games_that_its_bundled_twin_wins():
    assert PLAYER.read_text() in (ROOT / "docs" / "ordinary-game.md").read_text()
    ours, theirs = (
        [(turn.won, turn.guesses, turn.forfeit) for turn in entrant.play(CONTEST, range(12))]
        for entrant in (BundledEntrant("one-square"), find_entrant(str(PLAYER)))
    )
    assert ours == theirs
    assert {won for won, _, _ in ours} == {True, False}


def test_a_cs50_ai_plays_the_same_however_much_it_prints_and_however_many_jobs_there_are(enter):
    (quiet,) = hold_contest(CONTEST, [find_entrant(str(CS50))])
    (loud,) = hold_contest(CONTEST, [enter(f"{CS50.read_text()}\nprint('x' * 3_000_000)\n")], jobs=2)
    assert (quiet.wins, quiet.guesses) == (loud.wins, loud.guesses)
    assert quiet.wins >= 6
    assert quiet.forfeits == loud.forfeits == 0


def test_a_cs50_ai_may_ask_for_a_cell_that_a_flood_revealed(enter):
    source = """
class MinesweeperAI:
    def __init__(self, width, height):
        assert (width, height) == (5, 1)
        self.cells = iter([[0, column] for column in range(width)])
    def add_knowledge(self, cell, count): pass
    def make_safe_move(self): pass
    def make_random_move(self): return next(self.cells)
"""
    (standing,) = hold_contest(Contest(Setup(5, 1, 1), 20, 1), [enter(source)])
    assert standing.forfeits == 0 < standing.wins < 20


def test_a_reply_may_be_larger_than_a_pipe(enter):
    source = "def play(position, rng):\n    yield -1, 0\n    raise KeyError(len(position.history))\n"
    contest = Contest(Setup(200, 200, 500, FirstClick.OPENING), 1, 1)
    game = contest.game(0)
    game.reveal(0)
    (turn,) = enter(source).play(contest, range(1))
    assert len(game.position.history) > 30_000
    assert turn.forfeit == f"raised KeyError: {len(game.position.history)}, at line 3"


PLAYER_FAULTS = {
    "return 0, 0": "returned (0, 0) from play, which must yield",
    "yield 'left'": "yielded 'left', but a move is",
    "yield 7, 0": "yielded (7, 0), but a move is",
    "yield 0, (1, 2)": "yielded (0, (1, 2)), but a move is",
    "yield 0, 10**30": "but the squares are 0 to 44",
    "yield from [(1, 3), (1, 3)]": "tried to flag row 0, column 3, which is already flagged",
    "yield from ((0, n) for n in range(45) if position.cells[n] == 10)": "safe, but it is a mine",
    "yield from ()": "stopped before the game was over",
    "yield 1 // 0": "raised ZeroDivisionError",
    "yield input()": "raised EOFError",
    "yield exit(4)": "called exit(4)",
    "yield __import__('pygame')": "may import the standard library and numpy",
    "yield __import__('os').write(3, b'noise')": "wrote garbage",
    "yield bytearray(1 << 30)": "more memory than the limit of 512 MiB",
    "yield sum(1 for _ in iter(int, 1))": "used up the limit of 0.2 s of CPU time (--timeout)",
}
CS50_FAULTS = {
    "None": "returned None from both",
    "'A1'": "returned 'A1' from make_random_move, but a move is (row, column) or None",
    "(5, 0)": "returned (5, 0) from make_random_move, off a board of 5 rows and 9 columns",
    "(0, -1)": "off a board",
    "(2, 2)": "a move that it had made already",
}


def fault_by_game(faults):
    """Source that sets `fault` to a different one in each game. A game's first random number tells which it is."""
    by_draw = {Random(f"player {number}").random(): fault for number, fault in enumerate(faults)}
    return f"import random\nfault = {by_draw!r}[random.random()]\n"


def test_each_fault_of_a_player_loses_one_game(enter):
    source = fault_by_game(PLAYER_FAULTS) + "exec(f'def play(position, rng): {fault}')\nplay\n"
    turns = enter(source).play(replace(CONTEST, cpu_limit=0.2), range(len(PLAYER_FAULTS)))
    for turn, message in zip(turns, PLAYER_FAULTS.values(), strict=True):
        assert message in turn.forfeit
        assert turn.passed_limit == ("limit" in message)


def test_each_fault_of_a_cs50_ai_loses_one_game(enter):
    source = fault_by_game(CS50_FAULTS) + CS50.read_text()
    source += "MinesweeperAI.make_safe_move = lambda _: None\nMinesweeperAI.make_random_move = lambda _: eval(fault)\n"
    turns = enter(source).play(CONTEST, range(len(CS50_FAULTS)))
    for turn, message in zip(turns, CS50_FAULTS.values(), strict=True):
        assert message in turn.forfeit


@pytest.mark.parametrize("ending", ["yield 1, 1", "yield 'left'", "1 // 0", "exit(2)", "return", "while True: pass"])
def test_a_files_forfeit_keeps_the_board_and_the_end_of_what_it_printed(enter, ending):
    lines = ["print('é' * 3_000_000)", "yield 1, 1", "print('last', end='', file=sys.stderr)", ending]
    source = "import sys\ndef play(position, rng):\n" + "".join(f"    {line}\n" for line in lines)
    (turn,) = enter(source).play(replace(CONTEST, cpu_limit=0.2), range(1))
    assert turn.scene.board == ("*F*******", *["*********"] * 4)
    assert turn.scene.printed.endswith("éé\nlast")
    assert len(turn.scene.printed.encode()) <= 1500


def test_a_file_that_always_hangs_stops_playing(enter):
    entrant = enter("def play(position, rng):\n    while True: pass\n")
    (standing,) = hold_contest(replace(CONTEST, games=10**6, cpu_limit=0.05), [entrant], jobs=2)
    assert (standing.forfeits, standing.unplayed, standing.wins) == (5, 10**6 - 5, 0)
    assert [default_cpu_limit(setup) for setup in PRESETS.values()] == [2, 6, 12]


def test_what_the_child_is_given_does_not_depend_on_the_seed(monkeypatch):
    entrant, start, tasks = find_entrant(str(PLAYER)), Sandbox.start, []
    monkeypatch.setattr(Sandbox, "start", lambda box, task, *rest: tasks.append(task) or start(box, task, *rest))
    for seed in (1, 2):
        hold_contest(replace(CONTEST, games=2, seed=seed), [entrant])
    assert tasks[:2] == tasks[2:] != []


@pytest.mark.parametrize(
    ("name", "source", "message"),
    [
        ("a.py", "def play(:\n", "a.py, line 1: "),
        ("a.py", "def move(): pass\n", "defines neither play"),
        ("a.py", "from minefield import guess\n", "plays only the course's game"),
        ("a.c", "int main() {}\n", "is not Python"),
        ("a.py", "\n", "is empty"),
    ],
)
def test_a_file_that_can_play_no_game_is_refused(enter, name, source, message):
    with pytest.raises(InputError, match=message):
        enter(source, name)
