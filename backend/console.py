"""The console game of APSC 143: how it lays its mines, and every word that it prints."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from backend.classic import Game, Setup, protected_squares
from backend.field import Field, FieldError, Square, square_set
from backend.position import FLAGGED, HIDDEN, MINE, Position

SETUP = Setup(10, 10, 10)
SEED = 2

INSTRUCTION = "Enter 'c' for check cell, 'f' for flag cell."
QUESTION = "Enter command & cell row col: "
PROMPT = f"{INSTRUCTION}\n{QUESTION}"
LOSS = "You hit a mine, game over."
WIN = "Congratulations! You win!"

SYMBOLS = {HIDDEN: "*", FLAGGED: "F", MINE: "M"} | {count: str(count) for count in range(9)}

# Far more repeats in a row than chance explains, even for the last free square of the largest board.
_REPEATS_PER_SQUARE = 50


class CommandError(ValueError):
    """A line that is no move. The message says what to type."""


class Command(NamedTuple):
    letter: str
    row: int
    column: int

    def __str__(self) -> str:
        return f"{self.letter} {self.row} {self.column}"


def drawn_field(setup: Setup, draws: Iterator[int], first: Square = 0) -> Field:
    """Each mine takes `row = rand() % height`, then `col = rand() % width`, and again if that square is taken."""
    protected = protected_squares(setup, first)
    mines: set[Square] = set()
    repeats = 0
    while len(mines) < setup.mines:
        square = next(draws) % setup.height * setup.width + next(draws) % setup.width
        if square not in mines and square not in protected:
            mines.add(square)
            repeats = 0
        elif (repeats := repeats + 1) > _REPEATS_PER_SQUARE * setup.width * setup.height:
            raise FieldError(f"this rand() keeps drawing the same {len(mines):,} squares; try another seed")
    return Field(square_set(mines), setup.width, setup.height)


def grid_text(position: Position, symbols: dict[int, str] = SYMBOLS) -> str:
    cells, width = position.cells, position.width
    rows = (cells[start : start + width] for start in range(0, len(cells), width))
    return "".join("  ".join(symbols[cell] for cell in row) + "\n" for row in rows)


def parse_command(line: str, position: Position) -> Command:
    found = re.fullmatch(r"\s*([cfCF])\s*([-+]?\d{1,9})(?:\s*,\s*|\s+)([-+]?\d{1,9})\s*", line)
    if not found:
        raise CommandError("Type c or f, then a row and a column, as in: c 0 0. Or type h for a hint.")
    row, column = int(found[2]), int(found[3])
    if not (0 <= row < position.height and 0 <= column < position.width):
        raise CommandError(
            f"That cell is off the grid: rows are 0 to {position.height - 1}, columns 0 to {position.width - 1}."
        )
    return Command(found[1].lower(), row, column)


def apply_command(game: Game, command: Command) -> None:
    square = command.row * game.setup.width + command.column
    if command.letter == "c":
        game.reveal(square)
    else:
        game.toggle_flag(square)


def dialogue(
    game: Game,
    lines: Iterable[str],
    symbols: dict[int, str] = SYMBOLS,
    hint: Callable[[Position], str] | None = None,
) -> Iterator[str]:
    """The output of a game, piece by piece. A line is taken only once its prompt has been yielded."""
    unread = iter(lines)
    yield grid_text(game.position, symbols)
    while not game.over:
        yield PROMPT
        line = next(unread, None)
        yield "\n"
        if line is None:
            return
        if hint and line.strip().lower() in ("h", "hint"):
            yield hint(game.position).rstrip("\n") + "\n"
            continue
        try:
            command = parse_command(line, game.position)
        except CommandError as error:
            yield f"{error}\n"
            continue
        apply_command(game, command)
        yield grid_text(game.position, symbols)
    yield f"{WIN if game.won else LOSS}\n"


def transcript(field: Field, commands: Iterable[Command]) -> str:
    """All that a correct program prints for a script."""
    return "".join(dialogue(Game.on_field(field), map(str, commands)))
