import platform
import subprocess
from itertools import repeat

import pytest

from backend import console
from backend.board_file import parse_board
from backend.classic import Game
from backend.console import Command, CommandError
from backend.field import FieldError
from backend.position import Position
from backend.rand import glibc

PROMPT = "Enter 'c' for check cell, 'f' for flag cell.\nEnter command & cell row col: \n"

LAYS_MINES = """
#include <stdio.h>
#include <stdlib.h>
int main(void) {
    char grid[100] = {0};
    srand(2);
    for (int laid = 0; laid < 10;) {
        int row = rand() % 10;
        int col = rand() % 10;
        laid += !grid[10 * row + col];
        grid[10 * row + col] = 1;
    }
    for (int i = 0; i < 100; i++) putchar(grid[i] ? '*' : '.');
}
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="compares with the host's glibc")
def test_the_field_is_the_one_that_a_c_program_lays(tmp_path):
    subprocess.run(["gcc", "-x", "c", "-", "-o", tmp_path / "lay"], input=LAYS_MINES, text=True, check=True)
    laid = subprocess.check_output([tmp_path / "lay"], text=True)
    assert console.drawn_field(console.SETUP, glibc(console.SEED)).text() == laid


def test_a_generator_that_is_stuck_does_not_hang_the_game():
    with pytest.raises(FieldError, match="try another seed"):
        console.drawn_field(console.SETUP, repeat(0))


def test_a_win_needs_no_flags_and_later_moves_are_not_read():
    script = [Command("c", 0, 0), Command("c", 0, 0), Command("c", 0, 3), Command("c", 0, 2)]
    assert console.transcript(parse_board("..*."), script) == (
        f"*  *  *  *\n{PROMPT}0  1  *  *\n{PROMPT}0  1  *  *\n{PROMPT}0  1  *  1\nCongratulations! You win!\n"
    )


def test_a_loss_shows_the_mine():
    script = [Command("f", 1, 0), Command("c", 0, 1)]
    assert console.transcript(parse_board(".*\n*."), script) == (
        f"*  *\n*  *\n{PROMPT}*  *\nF  *\n{PROMPT}*  M\nF  *\nYou hit a mine, game over.\n"
    )


def test_a_hint_and_a_slip_each_ask_again():
    pieces = console.dialogue(Game.on_field(parse_board(".*")), ["h\n", "c 1 0"], hint=lambda position: "Left.")
    assert "".join(pieces) == (
        f"*  *\n{PROMPT}Left.\n{PROMPT}That cell is off the grid: rows are 0 to 0, columns 0 to 1.\n{PROMPT}"
    )


@pytest.mark.parametrize("line", ["c 2 4", " C\t2   4 \r\n", "c2 4", "c 2, 4", "c 02 +4"])
def test_a_console_move_is_read_in_any_spelling(line):
    assert console.parse_command(line, Position.untouched(5, 3, 1)) == ("c", 2, 4)


@pytest.mark.parametrize("line", ["", "c", "c 24", "x 1 1", "c 1 1 1", "c 1.0 1", "c -1 0", "c 3 0", "f 0 5", "c 1 ²"])
def test_a_line_that_is_no_console_move_is_refused(line):
    with pytest.raises(CommandError):
        console.parse_command(line, Position.untouched(5, 3, 1))
