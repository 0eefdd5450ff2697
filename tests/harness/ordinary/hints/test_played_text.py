"""What `msweep play` prints, as people paste it."""

import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from backend import console
from backend.classic import Game, Setup
from backend.rand import glibc
from harness.ordinary.hints.advice import hint_in_words
from harness.ordinary.hints.board import Board
from harness.ordinary.hints.position_files import parse_position
from harness.support.errors import InputError

COLOURED = {cell: f"\x1b[31m\x1b[1m{symbol}\x1b[0m" for cell, symbol in console.SYMBOLS.items()}
PASTES = {
    "as printed": lambda text: text,
    "in a shell": lambda text: f"ann@lab:~$ msweep play --seed 2\n{text}^C\nann@lab:~$ ",
    "with the moves typed": lambda text: text.replace("col: \n", "col: F 1 1\n"),
    "with the moves below": lambda text: text.replace("col: \n", "col:\nc 1 1\n"),
    "with a row after the prompt": lambda text: text.replace("col: \n", "col: "),
    "from Windows": lambda text: text.replace("\n", "  \r\n"),
    "from a web page": lambda text: text.replace("  ", "\u00a0").replace("\n", "\n\n"),
    "in a chat": lambda text: f"What now?\n```text\n{text}```\nThanks!",
    "in a mail": lambda text: "".join(f"> {line}" for line in text.splitlines(True)),
    "without escapes": lambda text: text.replace("\x1b", ""),
    "with escapes spelled": lambda text: text.replace("\x1b", "^["),
}


def played(setup, seed, moves, symbols=console.SYMBOLS):
    game = Game.on_field(console.drawn_field(setup, glibc(seed)))
    return "".join(console.dialogue(game, moves, symbols, hint_in_words)), Board.of(game.position)


@settings(max_examples=40, deadline=None)
@given(st.integers(1, 10**6), st.integers(4, 12), st.integers(2, 12), st.sampled_from([console.SYMBOLS, COLOURED]))
def test_any_pasted_game_gives_its_last_position(seed, width, height, symbols):
    draw = random.Random(seed)
    moves = [f"{draw.choice('ccf')} {draw.randrange(height)} {draw.randrange(width)}" for _ in range(4)]
    text, board = played(Setup(width, height, 3), seed, [*moves[:2], "h", "oops", *moves[2:]], symbols)
    for name, paste in PASTES.items():
        read = parse_position(paste(text), 3)
        assert (read.rows, read.known_mines) == (board.rows, frozenset()), name


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("*  1\nF  M", ["H1", "F*"]),
        ("* *\n* *\n\n1 *\n* *\n\n1 F\n* *", ["1F", "HH"]),
        ("1 *\n* *\n\n* *\n* 1", ["1H", "HH", "HH", "H1"]),
        (f"* *\n{console.PROMPT}\n1 *\n* *", ["1H", "HH"]),
        (f"1\n*\n*\n{console.PROMPT}", ["1", "H", "H"]),
        ("1 *\nx x", ["1F", "HH"]),
        ("1*\n11", ["1F", "11"]),
    ],
)
def test_which_rows_of_a_paste_are_the_position(text, rows):
    assert parse_position(text, 1).rows == rows


def test_where_the_total_of_a_pasted_game_comes_from():
    text, _ = played(console.SETUP, 2, ["c 0 0"])
    assert parse_position(text, None).notes == (
        "The text holds 2 grids. This is the last.",
        "The total of 10 mines is the usual one in msweep play. For another, give --mines.",
    )
    told = f"$ msweep play --mines 12\n{text}"
    assert [parse_position(*each).total_mines for each in ((text, None), (told, None), (told, 9))] == [10, 12, 9]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("*  1\n*  *", "does not give the total of mines: add --mines N"),
        ("*  1  *\n*  *", "row 1 has 2 squares, but row 0 has 3"),
        ("*  1\n#  *", "'#' at (1, 0) is not one of the * F M and 0 to 8"),
        ("* * * * *\n* * 12 * *\n* * * * *", "row 1 has 6 squares"),
        (f"* *\n* *\n* *\n{console.PROMPT}\n1 *\n* *", "the last grid has 2 rows of 3"),
        (console.PROMPT, "no grid"),
        ("* " * 256, "1 to 255 columns and rows"),
    ],
)
def test_a_damaged_paste_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        parse_position(text, None)
