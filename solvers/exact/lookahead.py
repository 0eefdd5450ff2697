"""Scores a guess by what can follow it."""

from collections.abc import Iterator
from itertools import islice
from math import exp

import numpy as np

from backend.field import Square
from solvers.exact.clues import Clues, Mask
from solvers.exact.counting import NONE, Floats
from solvers.exact.engine import Engine, Tally
from solvers.exact.weights import Weights

# Differences below this are rounding.
NOTHING = 1e-9

_NEAR_ENOUGH = 0.9
_SMALL_INTERIOR = 30
_POCKET_SIZE = 8


class Lookahead:
    def __init__(self, clues: Clues, tally: Tally, engine: Engine) -> None:
        self._clues, self._tally, self._engine = clues, tally, engine
        self.safety: Floats = np.nan_to_num(1 - tally.chances(clues))
        self.living: Mask = clues.hidden.copy()

    def outcomes(self, square: Square) -> Iterator[tuple[float, Tally]]:
        """The chance that the square is safe and shows each count, the likely counts first, and what follows."""
        around = self._clues.hidden_around(square)
        expected = round(len(around) - float(self.safety[around].sum()), 6)
        left = self.safety[square]
        for mines in sorted(range(len(around) + 1), key=lambda mines: abs(mines - expected)):
            after = self._engine.tally(self._clues, ([square], 0), (around, mines))
            if after.possible:
                chance = exp(after.log_layouts - self._tally.log_layouts)
                yield chance, after
                left -= chance
                if left < NOTHING:
                    return

    def is_dead(self, square: Square) -> bool:
        """Whether it shows the same count whenever it is safe, and so tells nothing."""
        return all(chance > self.safety[square] - NOTHING for chance, _ in islice(self.outcomes(square), 1))

    def survival(self, square: Square, weights: Weights, floor: float) -> float:
        """The chance of surviving this guess and the next. Stops early, with a ceiling, if that is below `floor`."""
        others = np.flatnonzero(self.living)
        others = others[others != square]
        ceiling = float(self.safety[square])
        if ceiling <= floor:
            return ceiling
        after_freeing = weights.risk_after_none, weights.risk_after_one, weights.risk_after_two
        for chance, after in self.outcomes(square):
            risks = np.sort(after.box_chances[after.box_of[others]])[:4].tolist()
            freed = risks.count(0)
            if freed < len(after_freeing) and len(risks) >= freed + 2 and risks[freed] < 1:
                risk = (1 - weights.second_safest) * risks[freed] + weights.second_safest * risks[freed + 1]
                ceiling -= chance * (risk * after_freeing[freed] + weights.stuck * (not freed))
            if ceiling <= floor:
                break
        return ceiling

    def worth_of_place(self, square: Square, weights: Weights) -> float:
        """A factor for what lies beyond the next guess.

        A corner is hard to reach by inference, so it may need a guess anyway. A pocket leads nowhere.
        """
        clues = self._clues
        worth = 1 + {3: weights.corner, 5: weights.edge}.get(len(clues.neighbours[square]), 0)
        worth += weights.interior if self._tally.box_of[square] == NONE else 0
        for near in clues.hidden_around(square):
            worth += weights.an_interior_neighbour if self._tally.box_of[near] == NONE else weights.a_frontier_neighbour
        pocket = [square]
        for reached in pocket:
            pocket += [near for near in clues.hidden_around(reached) if near not in pocket]
            if len(pocket) >= _POCKET_SIZE:
                return worth
        return worth + weights.pocket

    def candidates(self) -> list[Square]:
        """The living squares that are nearly the safest, the safest first."""
        clues = self._clues
        near_enough = self.living & (self.safety >= _NEAR_ENOUGH * self.safety[self.living].max())
        interior = clues.hidden & (self._tally.box_of == NONE)
        frontier = clues.hidden & ~interior
        inner = np.flatnonzero(near_enough & interior)
        if len(inner) >= _SMALL_INTERIOR:
            # Squares out in the open are all alike, and worse than those in a nook or next to the frontier.
            around = clues.around(inner)
            room, touching = clues.hidden[around].sum(axis=1), frontier[around].sum(axis=1)
            keep = (room <= 3) | (touching >= 2)
            keep[room.argmin()] = True
            inner = inner[keep]
        squares = np.concatenate((np.flatnonzero(near_enough & frontier), inner))
        ordered: list[Square] = squares[np.argsort(-self.safety[squares].round(9), kind="stable")].tolist()
        return ordered
