"""Runs the counting loop, compiled or not, within a budget of work. The clock never changes a result."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from solvers.exact.clues import Clues, Supposition, padded
from solvers.exact.counting import BOX, CLUES_CONFLICT, COUNTED, EDGE, TOO_LARGE, Counted, Floats, Ints

Kernel = Callable[[Ints, Ints, int, int, int, int], Counted]

_WORK_A_CALL = 200


class TooLarge(Exception):
    """The budget has run out, or the numbers would overflow."""


class Impossible(Exception):
    """No layout fits. The trouble showed at the squares `near`, though its cause may reach further."""

    def __init__(self, near: Ints) -> None:
        self.near = near


class Tally(NamedTuple):
    """What `counting.Counted` describes."""

    status: int
    work: int
    log_layouts: float
    box_of: Ints
    box_chances: Floats
    edges: Ints

    @property
    def possible(self) -> bool:
        return self.status == COUNTED

    def where_it_failed(self, clues: Clues) -> Ints:
        """The box that could not be filled, or all the counts if no box is to blame."""
        if self.status != CLUES_CONFLICT or not len(self.edges):
            return clues.counts
        return np.flatnonzero(self.box_of == self.edges[BOX - EDGE] + 1)

    def chances(self, clues: Clues) -> Floats:
        """The chance of a mine on each hidden square, and NaN on the others."""
        return np.where(clues.hidden, self.box_chances[self.box_of], np.nan)


@dataclass
class Engine:
    kernel: Kernel
    budget: int

    def spend(self, work: int) -> None:
        self.budget -= work
        if self.budget < 0:
            raise TooLarge

    def tally(self, clues: Clues, *suppositions: Supposition) -> Tally:
        members, needs = clues.members, clues.needs
        if suppositions:
            members = np.concatenate((members, padded(squares for squares, _ in suppositions)))
            needs = np.concatenate((needs, [mines for _, mines in suppositions]))
        hidden = int(np.count_nonzero(clues.hidden))
        self.spend(_WORK_A_CALL)
        with np.errstate(over="ignore", invalid="ignore"):
            tally = Tally(*self.kernel(members, needs, len(clues.hidden), hidden, clues.mines, self.budget))
        self.budget -= int(tally.work)
        if tally.status == TOO_LARGE:
            raise TooLarge
        return tally
