import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.ordinary.hints.board import Board
from harness.ordinary.hints.position_files import parse_position
from harness.support.errors import InputError
from tests.harness.ordinary.hints.boards import random_board

BOARD = Board(3, 2, "1F?01H")


@pytest.mark.parametrize(
    "text", ["3x2x2\n1F?\n01H", "\n 3 X 2 x 2 \n\n1f? \n\t01h\n\n", "3\u00d72\u00d72\n1 F ?\n0 1 H\n"]
)
def test_a_position_is_read_from_a_mine_file(text):
    assert parse_position(text, None) == BOARD


def test_the_mines_option_overrides_a_files_header():
    assert parse_position("3x2x2\n1F?\n01H", 1).total_mines == 1


def test_other_symbols_are_hidden_and_pointed_out():
    board = parse_position("3x1x1\n1#\x1b", None)
    assert board.symbols == "1HH"
    assert board.notes == ("Read as hidden: 2 unknown symbols, starting with '#' at (0, 1).",)


@pytest.mark.parametrize("text", [".1*\n01x\n", ".1* 01x", ". 1 *\n0 1 X"])
def test_a_position_is_read_in_minesweeprs_format(text):
    assert parse_position(text, 1) == Board(3, 1, "01F01H", frozenset([2]))


def test_a_row_of_minesweepr_that_looks_like_a_header():
    assert parse_position("1x2x1\nxxxxx", 2).rows == ["1H2H1", "HHHHH"]
    assert parse_position("5x1x1\nxxxxx", 2).rows == ["5H1H1", "HHHHH"]
    assert parse_position("5x1x0\n00000", None).rows == ["00000"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("3x2x1\nHHH", "the header gives 2 rows (it is WIDTHxHEIGHTxMINES), not 1"),
        ("8x8x10", "the header gives 8 rows"),
        ("3x2x1\nHHH\nHH", "row 1 has 2 squares, but the header gives 3"),
        ("0x2x1\nHH", "1 to 255 columns and rows, and this one is 0x2"),
        ("99999x99999x1\nH", "1 to 255 columns and rows"),
        ("x" * 256, "1 to 255 columns and rows"),
        ("3x1x1\nHIO", "compressed"),
        ("HHH\nH1H", "the first line, 'HHH', is neither a .mine header"),
        ("3x2\nHHH\nH1H", "'H' at (1, 0) is not one of minesweepr's"),
        ("xx\nx9", "'9' at (1, 1)"),
        ("xx\nx", "row 1 has 1 square, but row 0 has 2"),
        ("xx\nx1", "add --mines N"),
    ],
)
def test_a_bad_position_file_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        parse_position(text, None)


@given(st.integers(), st.integers(1, 9), st.integers(1, 9))
def test_both_formats_give_back_what_was_written(seed, width, height):
    board = random_board(seed, width, height, width * height // 4, revealed=0.5)
    assert parse_position("\n".join([f"{width}x{height}x{board.total_mines}", *board.rows]), None) == board
    assert parse_position("\n".join(board.rows).replace("H", "x"), board.total_mines) == board


@given(st.text("0139xX.*HF?\u00df\u0663 \n", min_size=1).filter(str.strip), st.sampled_from([None, 1]))
def test_any_text_is_a_board_or_is_refused(text, mines):
    try:
        board = parse_position(text, mines)
    except InputError as error:
        assert "\n" not in str(error)
    else:
        assert len(board.facts().cells) == board.width * board.height > 0
