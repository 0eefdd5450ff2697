"""Ordinary Minesweeper: any size, a mine ends the game, and a zero opens its neighbours."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum
from random import Random

from backend.field import MAX_SIDE, Field, FieldError, Square, neighbour_table, square_set, squares_in
from backend.position import COMMAND_NAMES, FLAG, FLAGGED, GUESS, HIDDEN, MINE, Position


class FirstClick(Enum):
    SAFE = "safe"
    OPENING = "opening"
    ANY = "any"


class Forfeit(Exception):
    """A player lost by breaking the interface. The message reads on from its name, as in "stopped too early"."""


def check_size(width: int, height: int) -> None:
    if not (1 <= width <= MAX_SIDE and 1 <= height <= MAX_SIDE):
        raise FieldError(f"a board's sides are 1 to {MAX_SIDE} squares long, not {width}x{height}")


@dataclass(frozen=True)
class Setup:
    """All that is known of a game before its mines are laid."""

    width: int
    height: int
    mines: int
    first_click: FirstClick = FirstClick.ANY

    def __post_init__(self) -> None:
        check_size(self.width, self.height)
        if self.mines < 0:
            raise FieldError(f"the number of mines cannot be {self.mines}")
        opening = self.first_click is FirstClick.OPENING
        room = self.width * self.height - (min(self.width, 3) * min(self.height, 3) if opening else 1)
        if self.mines > room:
            raise FieldError(
                f"too many mines: a {self.width}x{self.height} board holds at most {room:,} "
                f"beside {'an opening' if opening else 'one safe square'}, not {self.mines:,}"
            )


PRESETS = {"beginner": Setup(9, 9, 10), "intermediate": Setup(16, 16, 40), "expert": Setup(30, 16, 99)}


def protected_squares(setup: Setup, first: Square) -> set[Square]:
    if setup.first_click is FirstClick.OPENING:
        return {first, *neighbour_table(setup.width, setup.height)[first]}
    return {first} if setup.first_click is FirstClick.SAFE else set()


def shuffled_field(setup: Setup, rng: Random, first: Square) -> Field:
    """Mines on the first squares of a shuffle, less those that the first click protects.

    Every allowed field is equally likely, and players that start on different squares still share all other mines.
    Only `random()` is drawn on, since Python keeps no other method the same from version to version.
    """
    protected = protected_squares(setup, first)
    undrawn = list(range(setup.width * setup.height))
    mines: list[Square] = []
    while len(mines) < setup.mines:
        index = int(rng.random() * len(undrawn))
        square, undrawn[index] = undrawn[index], undrawn[-1]
        undrawn.pop()
        if square not in protected:
            mines.append(square)
    return Field(square_set(mines), setup.width, setup.height)


class Game:
    """One game. `lay_mines` is given the first square revealed, and returns the field."""

    def __init__(self, setup: Setup, lay_mines: Callable[[Square], Field]) -> None:
        self.setup = setup
        self.position = Position.untouched(setup.width, setup.height, setup.mines)
        self.position.starts_with_opening = setup.first_click is FirstClick.OPENING
        self.field: Field | None = None
        self.lost = False
        # A protected first click risks nothing, so it is not counted.
        self.guesses = 0
        self._lay_mines = lay_mines
        self._neighbours = self.position.neighbours
        self._underneath: list[int] = []
        self._safe_left = setup.width * setup.height - setup.mines

    @classmethod
    def on_field(cls, field: Field) -> "Game":
        return cls(Setup(field.width, field.height, field.total), lambda first: field)

    @classmethod
    def shuffled(cls, setup: Setup, rng: Random) -> "Game":
        return cls(setup, lambda first: shuffled_field(setup, rng, first))

    @property
    def won(self) -> bool:
        return not self._safe_left

    @property
    def over(self) -> bool:
        return self.lost or not self._safe_left

    def reveal(self, square: Square) -> None:
        """A flag is only a reminder: it stops neither a click nor a flood."""
        cells, history = self.position.cells, self.position.history
        if cells[square] not in (HIDDEN, FLAGGED):
            return
        underneath = self._underneath or self._start(square)
        self.position.show(square, underneath[square])
        if underneath[square] == MINE:
            self.lost = True
            return
        before = len(history) - 1
        zeros = [] if underneath[square] else [square]
        while zeros:
            for near in self._neighbours[zeros.pop()]:
                if cells[near] in (HIDDEN, FLAGGED):
                    cells[near] = underneath[near]
                    history.append(near)
                    if not underneath[near]:
                        zeros.append(near)
        self._safe_left -= len(history) - before

    def toggle_flag(self, square: Square) -> None:
        cell = self.position.cells[square]
        if cell in (HIDDEN, FLAGGED):
            self.position.show(square, FLAGGED if cell == HIDDEN else HIDDEN)

    def move(self, command: int, square: Square) -> None:
        """One move by a player. Each must be on a hidden square, so no game outlasts its squares."""
        cells = self.position.cells
        if command not in COMMAND_NAMES:
            raise Forfeit(f"gave the command {command}, which is none of guess (-1), open (0) and flag (1)")
        if not 0 <= square < len(cells):
            raise Forfeit(f"chose square {square}, but the squares are 0 to {len(cells) - 1}")
        if cells[square] != HIDDEN:
            state = "flagged" if cells[square] == FLAGGED else "revealed"
            raise Forfeit(f"tried to {COMMAND_NAMES[command]} {self._place(square)}, which is already {state}")
        if command == FLAG:
            self.position.show(square, FLAGGED)
            return
        if command == GUESS and (self._underneath or self.setup.first_click is FirstClick.ANY):
            self.guesses += 1
        self.reveal(square)
        if self.lost and command != GUESS:
            raise Forfeit(f"called {self._place(square)} safe, but it is a mine")

    def play_out(self, moves: Iterable[tuple[int, Square]]) -> None:
        """Takes a player's moves until the game is over. Raises Forfeit."""
        for command, square in moves:
            self.move(command, square)
            if self.lost or not self._safe_left:
                return
        raise Forfeit("stopped before the game was over")

    def _place(self, square: Square) -> str:
        return f"row {square // self.setup.width}, column {square % self.setup.width}"

    def _start(self, first: Square) -> list[int]:
        self.field = self._lay_mines(first)
        self._underneath = self.field.counts()
        for mine in squares_in(self.field.mines):
            self._underneath[mine] = MINE
        return self._underneath
