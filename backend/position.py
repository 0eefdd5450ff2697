"""What a player sees and does, in either game."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

from backend.field import Square, neighbour_table

# Commands and replies have the codes of SWI 568. A reply from 0 to 8 is a count.
GUESS, OPEN, FLAG = -1, 0, 1
MINE, FLAGGED, HIDDEN = -1, 9, 10

COMMAND_NAMES = {GUESS: "guess", OPEN: "open", FLAG: "flag"}


class Move(NamedTuple):
    command: int
    square: Square


@dataclass
class Position:
    """The visible side of a game. Each cell is a count, HIDDEN, FLAGGED or MINE (a revealed one)."""

    width: int
    height: int
    total_mines: int
    cells: list[int]
    # Every square that has changed, in order, so that a player can catch up without reading the whole board.
    history: list[Square] = field(default_factory=list)
    # Whether the first square revealed is sure to show a zero.
    starts_with_opening: bool = False

    @classmethod
    def untouched(cls, width: int, height: int, total_mines: int) -> "Position":
        return cls(width, height, total_mines, [HIDDEN] * (width * height))

    @property
    def neighbours(self) -> tuple[tuple[Square, ...], ...]:
        return neighbour_table(self.width, self.height)

    def show(self, square: Square, cell: int) -> None:
        self.cells[square] = cell
        self.history.append(square)


# A player yields one move at a time, always on a hidden square, and finds the position updated when it resumes.
# It uses OPEN and FLAG for what it has proved and GUESS for the rest. The course's referee fails a guess made
# while a single count settles a square, so a player flags and opens those first. The game stops asking when it ends.
Player = Callable[[Position, Random], Iterator[Move]]
