import os
import pty
import subprocess

import pytest

from backend import console
from tests.support import FIXTURES, MSWEEP, msweep

SMALL = FIXTURES / "boards" / "small.mbf"


def grid_size(output):
    rows = output.split(console.INSTRUCTION)[0].splitlines()
    return len(rows[0].split()), len(rows)


def test_play_prints_the_handouts_sample_game():
    # The handout shows the typed move, and says in words that cells are two spaces apart.
    lines = (FIXTURES / "boards" / "handout-sample.txt").read_text().replace("c 4 3", "").splitlines()
    spaced = [line.replace("col:", "col: ") if line.startswith("Enter") else line.replace(" ", "  ") for line in lines]
    played = msweep("play", "--seed", 2, "--rand", "msvc", stdin="c 4 3\n")
    assert (played.stdout, played.stderr, played.returncode) == ("\n".join(spaced) + "\n", "", 0)


def test_slips_ask_again_and_the_game_goes_on():
    script = "\ufefff 0 0\r\n\n" + "x" * 5000 + "\nc 9 9\nc 0 4\nc 2 0\nc 2 4"
    played = msweep("play", "--field", SMALL, stdin=script)
    assert played.stdout.count(console.PROMPT) == 6
    assert played.stdout.count("Type c or f") == played.stdout.count("off the grid") == 1
    assert played.stdout.endswith(f"F  1  0  0  0\n1  1  1  1  1\n0  0  1  *  1\n{console.WIN}\n")


@pytest.mark.parametrize(
    ("options", "size"),
    [("", (10, 10)), ("--preset expert", (30, 16)), ("--size 255x2", (255, 2)), ("--size 4 --mines 15", (4, 4))],
)
def test_play_takes_its_board_from_the_options(options, size):
    assert grid_size(msweep("play", *options.split()).stdout) == size


def test_each_game_has_a_fresh_seed_and_the_first_click_can_be_protected():
    one, two = (msweep("play", "--size", 40, "--first-click", "opening", stdin="c 9 9\nc 30 30\n") for _ in range(2))
    assert one.stdout != two.stdout
    full = msweep("play", "--mines", 99, "--first-click", "safe", "--seed", 1, stdin="c 5 5\n")
    assert full.stdout.endswith(f"{console.WIN}\n")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--mines", 100], "a 10x10 board holds at most 99"),
        (["--mines", -1], "cannot be -1"),
        (["--size", "256x3"], "1 to 255"),
        (["--size", "big"], "columns by rows"),
        (["--field", "missing.mbf"], "cannot read missing.mbf"),
        (["--field", SMALL, "--mines", 3], "--mines cannot go with it"),
    ],
)
def test_play_names_the_cause_of_a_bad_call(options, message):
    played = msweep("play", *options)
    assert (played.returncode, played.stdout) == (2, "")
    assert message in played.stderr


@pytest.mark.parametrize(("no_colour", "coloured"), [("", True), ("1", False)])
def test_play_uses_colour_on_a_terminal(no_colour, coloured):
    reader, terminal = pty.openpty()
    env = os.environ | {"TERM": "xterm", "NO_COLOR": no_colour}
    subprocess.run([*MSWEEP, "play", "--field", SMALL], input=b"c 0 1\n", stdout=terminal, env=env, check=True)
    shown = os.read(reader, 4096)
    os.close(reader)
    os.close(terminal)
    assert (b"\x1b[" in shown) == coloured


def test_a_hint_names_a_sure_move_and_asks_again():
    played = msweep("play", "--field", SMALL, stdin="c 0 4\nh\n")
    hint, end = played.stdout.split(console.PROMPT)[2:]
    assert "Open (2, " in hint
    assert end == "\n"
