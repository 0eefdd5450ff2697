"""`msweep play`."""

import secrets
import sys
from collections.abc import Iterator
from pathlib import Path

import click
from click.core import ParameterSource

from backend import console
from backend.classic import FirstClick, Game
from backend.field import FieldError
from backend.position import FLAGGED, HIDDEN, MINE, Position
from backend.rand import GENERATORS
from harness.cli.board_options import board_options, chosen_setup
from harness.ordinary.boards import read_board
from harness.support.errors import InputError
from harness.support.terminal import wants_colour

_COLOURS = {1: "bright_blue", 2: "green", 3: "red", 4: "magenta", 5: "yellow", 6: "cyan"}
_LONGEST_LINE = 1000


@click.command("play")
@board_options(FirstClick.ANY)
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), metavar="N", help="For srand(). Fresh if left out.")
@click.option(
    "--rand",
    type=click.Choice(list(GENERATORS)),
    default="glibc",
    show_default=True,
    help="Whose rand() lays the mines.",
)
@click.option(
    "--field",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Mines placed beforehand: rows of . and *, or an MBF file.",
)
def command(
    preset: str | None,
    size: str | None,
    mines: int | None,
    first_click: str,
    seed: int | None,
    rand: str,
    field: Path | None,
) -> int:
    """Play ordinary Minesweeper in the console.

    The board is 10x10 with 10 mines unless the options say otherwise. Rows and columns count from 0.

    \b
    c ROW COL   check a cell
    f ROW COL   flag a cell, or take its flag away
    h           ask for a hint
    """
    try:
        if field:
            _refuse_other_board_options()
            game = Game.on_field(read_board(field))
        else:
            setup = chosen_setup(console.SETUP, preset, size, mines, first_click)
            draws = GENERATORS[rand](secrets.randbits(32) if seed is None else seed)
            game = Game(setup, lambda first: console.drawn_field(setup, draws, first))
        symbols = _coloured_symbols() if wants_colour() else console.SYMBOLS
        for text in console.dialogue(game, _typed_lines(), symbols, _hint):
            click.echo(text, nl=False)
    except FieldError as error:
        raise InputError(f"{field}: {error}" if field else str(error)) from None
    return 0


def _refuse_other_board_options() -> None:
    context = click.get_current_context()
    for name in ("preset", "size", "mines", "first_click", "seed", "rand"):
        if context.get_parameter_source(name) is ParameterSource.COMMANDLINE:
            raise InputError(f"--field places every mine, so --{name.replace('_', '-')} cannot go with it")


def _typed_lines() -> Iterator[str]:
    """Blank lines of a script are skipped, as by scanf. An overlong line is cut."""
    while sys.stdin and (line := sys.stdin.buffer.readline(_LONGEST_LINE)):
        rest = line
        while len(rest) == _LONGEST_LINE and not rest.endswith(b"\n"):
            rest = sys.stdin.buffer.readline(_LONGEST_LINE)
        text = line.decode("utf-8-sig", "replace")
        if text.strip() or sys.stdin.isatty():
            yield text


def _hint(position: Position) -> str:
    try:
        from harness.ordinary.hints.advice import hint_in_words
    except ModuleNotFoundError as error:
        if not (error.name or "").startswith(("solvers", "harness.ordinary.hints")):
            raise
        return "This copy of msweep has no solver to give hints."
    return hint_in_words(position)


def _coloured_symbols() -> dict[int, str]:
    plain = console.SYMBOLS
    return {cell: click.style(symbol, fg=_COLOURS.get(cell), bold=cell > 0) for cell, symbol in plain.items()} | {
        0: click.style(plain[0], dim=True),
        HIDDEN: plain[HIDDEN],
        FLAGGED: click.style(plain[FLAGGED], fg="yellow", reverse=True),
        MINE: click.style(plain[MINE], fg="red", reverse=True),
    }
