"""A position as its player sees it, marks included."""

from dataclasses import dataclass

from backend.field import MAX_SIDE, Square
from backend.position import FLAGGED, HIDDEN, MINE, Position
from harness.support.errors import InputError
from harness.support.text import plural

UNMARKED, FLAG, QUESTION, SHOWN_MINE = "H", "F", "?", "*"
COUNTS = "012345678"


@dataclass(frozen=True)
class Board:
    width: int
    total_mines: int
    # One for each square, as in a .mine file.
    symbols: str
    # Flags that the file states to be mines. No other flag is trusted.
    known_mines: frozenset[Square] = frozenset()
    starts_with_opening: bool = False
    # What the user should know about how the board was read.
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, position: Position) -> "Board":
        names = {HIDDEN: UNMARKED, FLAGGED: FLAG, MINE: SHOWN_MINE}
        symbols = "".join(names.get(cell) or str(cell) for cell in position.cells)
        return cls(position.width, position.total_mines, symbols, starts_with_opening=position.starts_with_opening)

    @property
    def height(self) -> int:
        return len(self.symbols) // self.width

    @property
    def rows(self) -> list[str]:
        return [self.symbols[start : start + self.width] for start in range(0, len(self.symbols), self.width)]

    def facts(self) -> Position:
        """The position without the player's marks."""
        cells = [
            int(symbol) if symbol in COUNTS else MINE if symbol == SHOWN_MINE else HIDDEN for symbol in self.symbols
        ]
        for square in self.known_mines:
            cells[square] = FLAGGED
        return Position(self.width, self.height, self.total_mines, cells, starts_with_opening=self.starts_with_opening)


def check_size(width: int, height: int) -> None:
    if not (1 <= width <= MAX_SIDE and 1 <= height <= MAX_SIDE):
        raise InputError(f"a board has 1 to {MAX_SIDE} columns and rows, and this one is {width}x{height}")


def joined_rows(rows: list[str], width: int, source_of_width: str) -> str:
    for number, row in enumerate(rows):
        if len(row) != width:
            raise InputError(f"row {number} has {plural(len(row), 'square')}, but {source_of_width} {width}")
    return "".join(rows)
