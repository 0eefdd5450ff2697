"""A position as equations: so many mines lie on these hidden squares."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from backend.field import Square, neighbour_table
from backend.position import FLAGGED, HIDDEN, MINE, Position
from solvers.exact.counting import NONE, Ints

Mask = NDArray[np.bool_]
# So many mines lie on these squares, of which there are eight at most.
Supposition = tuple[Sequence[Square], int]


def padded(rows: Iterable[Sequence[Square]]) -> Ints:
    return np.array([[*row, *[NONE] * (8 - len(row))] for row in rows], dtype=np.int64).reshape(-1, 8)


@lru_cache(maxsize=8)
def _neighbour_array(width: int, height: int) -> Ints:
    return padded(neighbour_table(width, height))


@dataclass(frozen=True)
class Clues:
    """Masks and other arrays over squares have one spare entry at the end, where the padding NONE points."""

    width: int
    height: int
    # A row for each count that still says something: its square, its hidden neighbours and the mines among them.
    counts: Ints
    members: Ints
    needs: Ints
    hidden: Mask
    mined: Mask
    # How many mines are still hidden.
    mines: int

    @classmethod
    def of(cls, position: Position) -> "Clues":
        """Flags are taken for mines."""
        cells = np.array([*position.cells, 0], dtype=np.int8)
        hidden, mined = cells == HIDDEN, (cells == FLAGGED) | (cells == MINE)
        counts = np.flatnonzero(~(hidden | mined)[:-1])
        untouched = cls(
            position.width,
            position.height,
            counts,
            _neighbour_array(position.width, position.height)[counts],
            cells[counts].astype(np.int64),
            hidden,
            np.zeros_like(mined),
            position.total_mines,
        )
        return untouched.knowing(mined, ~hidden)

    def knowing(self, mines: Mask, settled: Mask) -> "Clues":
        """The clues that are left when the `settled` squares are known, and the `mines` among them."""
        hidden = self.hidden & ~settled
        needs = self.needs - mines[self.members].sum(axis=1)
        unknown = hidden[self.members]
        telling = unknown.any(axis=1) | (needs != 0)
        members = np.where(unknown[telling], self.members[telling], NONE)
        left = self.mines - int(np.count_nonzero(mines))
        return Clues(
            self.width, self.height, self.counts[telling], members, needs[telling], hidden, self.mined | mines, left
        )

    def only(self, rows: Ints) -> "Clues":
        """Fewer clues allow more layouts, so what is sure with these is sure with all."""
        return replace(self, counts=self.counts[rows], members=self.members[rows], needs=self.needs[rows])

    def within(self, region: Mask, mines: int) -> "Clues":
        """A game of its own: a region that shares no count with the rest, given the mines in it."""
        return replace(self.only(np.flatnonzero(region[self.members].any(axis=1))), hidden=region, mines=mines)

    @property
    def neighbours(self) -> tuple[tuple[Square, ...], ...]:
        return neighbour_table(self.width, self.height)

    def hidden_around(self, square: Square) -> list[Square]:
        return [near for near in self.neighbours[square] if self.hidden[near]]

    def around(self, squares: Ints) -> Ints:
        """A row of neighbours for each square, padded with NONE."""
        return _neighbour_array(self.width, self.height)[squares]
