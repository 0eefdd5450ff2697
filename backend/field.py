"""Where the mines are. Squares are numbered row by row, and a set of squares is one int with bit i for square i."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

Square = int
SquareSet = int

SIDE = 8
SQUARES = SIDE * SIDE
ALL_SQUARES = (1 << SQUARES) - 1
MAX_SIDE = 255

_TO_TEXT = str.maketrans("01", ".*")
_TO_BITS = str.maketrans(".*", "01")


class FieldError(ValueError):
    """Text or numbers that describe no field. The message names the cause."""


@lru_cache(maxsize=8)
def neighbour_table(width: int, height: int) -> tuple[tuple[Square, ...], ...]:
    return tuple(
        tuple(
            near_row * width + near_column
            for near_row in range(max(row - 1, 0), min(row + 2, height))
            for near_column in range(max(column - 1, 0), min(column + 2, width))
            if (near_row, near_column) != (row, column)
        )
        for row in range(height)
        for column in range(width)
    )


def square_set(squares: Iterable[Square]) -> SquareSet:
    bits = 0
    for square in squares:
        bits |= 1 << square
    return bits


def squares_in(bits: SquareSet) -> Iterator[Square]:
    while bits:
        lowest = bits & -bits
        yield lowest.bit_length() - 1
        bits ^= lowest


# The neighbours of each square of the course's 8x8 field.
AROUND = tuple(square_set(near) for near in neighbour_table(SIDE, SIDE))


class Field(NamedTuple):
    mines: SquareSet
    width: int = SIDE
    height: int = SIDE

    @property
    def total(self) -> int:
        return self.mines.bit_count()

    def is_mine(self, square: Square) -> bool:
        return bool(self.mines >> square & 1)

    def counts(self) -> list[int]:
        """The number of mines around each square."""
        counts = [0] * (self.width * self.height)
        neighbours = neighbour_table(self.width, self.height)
        for mine in squares_in(self.mines):
            for near in neighbours[mine]:
                counts[near] += 1
        return counts

    def text(self) -> str:
        return f"{self.mines:0{self.width * self.height}b}"[::-1].translate(_TO_TEXT)

    def hex(self) -> str:
        return f"0x{self.mines:016x}"


def mines_from_text(text: str) -> SquareSet:
    """The mines in a run of `.` and `*`."""
    if stray := re.search(r"[^.*]", text):
        raise FieldError(f"a field holds only '.' and '*', not {stray[0]!r}")
    return int(text.translate(_TO_BITS)[::-1] or "0", 2)


def parse_field(text: str) -> Field:
    """An 8x8 field from 64 of `.` and `*`, or from `0x` and 16 hex digits."""
    packed = "".join(text.split())
    if packed[:2] in ("0x", "0X"):
        if not re.fullmatch(r"[0-9a-fA-F]{16}", packed[2:]):
            raise FieldError("a field in hex is 0x and exactly 16 hex digits")
        return Field(int(packed, 16))
    mines = mines_from_text(packed)
    if len(packed) != SQUARES:
        raise FieldError(f"a field has {SQUARES} squares, not {len(packed)}")
    return Field(mines)
