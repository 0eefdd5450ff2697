"""The scripts, and the judging of what a program printed."""

import re
from itertools import islice

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from backend.classic import Game
from backend.console import LOSS, PROMPT, SEED, SETUP, WIN, apply_command, drawn_field, transcript
from backend.field import Field, square_set, squares_in
from backend.position import FLAGGED
from backend.rand import glibc, msvc
from harness.assignments.console import exact_text, play
from harness.assignments.console.causes import common_cause
from harness.assignments.console.course import course_of
from harness.assignments.console.output import read_output
from harness.assignments.console.scripts import scripts_for

FIELD = drawn_field(SETUP, glibc(SEED))
SCRIPTS = scripts_for(FIELD)
RAND = tuple(islice(glibc(SEED), 400))
GRID = r"(?:(?:\S  ){9}\S\n){10}"


def kinds(script, text, field=FIELD):
    found = (
        play.first_difference(course_of(field, script.commands), read_output(text)),
        exact_text.first_difference(script, transcript(field, script.commands), text),
    )
    return tuple(each.kind if each else "" for each in found)


@settings(max_examples=25)
@given(st.integers(1, 2**31))
def test_on_any_field_a_script_ends_with_its_last_move_and_leaves_flags_alone(seed):
    field = drawn_field(SETUP, glibc(seed))
    for script in scripts_for(field):
        game = Game.on_field(field)
        for command in script.commands:
            assert not game.over
            flags = [square for square, cell in enumerate(game.position.cells) if cell == FLAGGED]
            apply_command(game, command)
            assert all(game.position.cells[square] == FLAGGED for square in flags)
        assert (game.over, game.won) == (True, script.name.startswith("win"))
        assert kinds(script, transcript(field, script.commands), field) == ("", "")


def numbered(grid):
    rows = [f"{number} | {row} |" for number, row in enumerate(grid[0].splitlines())]
    return "\n".join(["    0  1  2  3  4  5  6  7  8  9", "  +-------+", *rows, ""])


# What is replaced, by what, and the faults of play and of text that some game then shows.
CHANGES = [
    ("\n", "  \r\n\n", "", ""),
    ("'(.)'", "\u2018\\1\u2019", "", ""),
    ("col: \n", "col:", "", ""),
    (r"\n\Z", "", "", ""),
    (f"{GRID}(?={LOSS})", "", "", ""),
    (f"({GRID})({LOSS}\n|{WIN}\n)", r"\2\1", "", ""),
    (f"({GRID})({LOSS}\n)", r"\1\2\1", "", ""),
    ("M", "-1", "", ""),
    ("  ", " ", "", "spacing"),
    ("  ", "", "", "spacing"),
    ("  ", "\t", "", "spacing"),
    (GRID, lambda grid: grid[0].replace("\n", "  "), "", "wrong-text"),
    (GRID, numbered, "", "wrong-text"),
    (GRID, lambda grid: grid[0] * 2, "", "wrong-text"),
    ("F", "\x1b[31mF\x1b[0m", "", "wrong-text"),
    (r"\A", "If you hit a mine, you lose. Clear the rest and you win!\n**********\n", "", "wrong-text"),
    (rf"\A{GRID}", "", "", "wrong-text"),
    (f"{GRID}(?={WIN})", "", "", "wrong-text"),
    (f"{PROMPT}\n", "Your move (c/f) > ", "", "wrong-text"),
    (f"{PROMPT}\n", "", "", "wrong-text"),
    (LOSS, "GAME OVER", "", "wrong-text"),
    (WIN, "Game over.\nYou won", "", "wrong-text"),
    (r"\Z", "Press enter to exit", "", "wrong-text"),
    (PROMPT, f"{PROMPT}\n{PROMPT}", "", "doubled-prompt"),
    ("F", "f", "wrong-grid", "wrong-text"),
    (r"\*", "#", "wrong-grid", "wrong-text"),
    ("2", "1", "wrong-grid", "wrong-text"),
    (GRID, lambda grid: grid[0].partition("\n")[2], "wrong-grid", "wrong-text"),
    (r"(?s).+", "", "missing-grid", "wrong-text"),
    (r"\A", "1  1  1  1  1  1  1  1  1  M\n" * 10, "mines-shown", "wrong-text"),
    (WIN, LOSS, "wrong-outcome", "wrong-text"),
    (LOSS, f"{LOSS}\n{WIN}", "wrong-outcome", "wrong-text"),
    (f"{PROMPT}\n{GRID}(?={WIN})", "", "wrong-outcome", "wrong-text"),
    (f"{PROMPT}\n{GRID}(?={LOSS})", "", "wrong-outcome", "wrong-text"),
    (LOSS, "", "no-outcome", "wrong-text"),
    (LOSS, f"{LOSS}\n{PROMPT}", "does-not-stop", "wrong-text"),
]


@pytest.mark.parametrize(("old", "new", "of_play", "of_text"), CHANGES, ids=range(len(CHANGES)))
def test_what_a_change_to_the_output_costs(old, new, of_play, of_text):
    texts = {script: transcript(FIELD, script.commands) for script in SCRIPTS}
    changed = {script: other for script, text in texts.items() if (other := re.sub(old, new, text)) != text}
    assert {kinds(script, text) for script, text in changed.items()} == {(of_play, of_text)}


@given(st.sampled_from(SCRIPTS), st.data())
def test_any_wrong_cell_before_the_last_grid_fails_both_checks(script, data):
    text = transcript(FIELD, script.commands)
    places = [found.start() for found in re.finditer(r"[*\dF]", text[: text.rindex(PROMPT)])]
    place = data.draw(st.sampled_from(places))
    assert all(kinds(script, f"{text[:place]}8{text[place + 1 :]}"))


@given(st.lists(st.sampled_from([*transcript(FIELD, SCRIPTS[2].commands).splitlines(True), WIN, "\x00", "*" * 10])))
def test_any_jumble_of_console_output_fails_both_checks(pieces):
    assert all(kinds(SCRIPTS[1], "".join(pieces)))


MIRRORED = Field(square_set(mine % 10 * 10 + mine // 10 for mine in squares_in(FIELD.mines)), 10, 10)
ONE_DRAW = Field(square_set(list(dict.fromkeys(draw % 100 for draw in RAND))[:10]), 10, 10)


@pytest.mark.parametrize(
    ("field", "swaps", "words"),
    [
        (FIELD, False, None),
        (FIELD, True, "read the row, then the column"),
        (MIRRORED, False, "column was drawn first"),
        (ONE_DRAW, False, "rand() % 100"),
        (drawn_field(SETUP, msvc(SEED)), False, "Windows"),
        (drawn_field(SETUP, glibc(7)), False, None),
    ],
)
def test_a_console_game_on_the_wrong_field_is_told_why(field, swaps, words):
    def output(script):
        commands = [each._replace(row=each.column, column=each.row) if swaps else each for each in script.commands]
        return read_output(transcript(field, commands))

    cause = common_cause(FIELD, RAND, [(script, output(script)) for script in SCRIPTS])
    assert words in cause.text if words else cause is None
