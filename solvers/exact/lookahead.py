"""Scores a guess by what can follow it.

The weights are a least-squares fit to expert games that were each played out from two rival guesses.
"""

from collections.abc import Iterator
from itertools import islice
from math import exp

import numpy as np

from backend.field import Square
from solvers.exact.clues import Clues, Mask
from solvers.exact.counting import NONE, Floats
from solvers.exact.engine import Engine, Tally

# Differences below this are rounding.
NOTHING = 1e-9

_NEAR_ENOUGH = 0.9
_SMALL_INTERIOR = 30
# How much the next guess's risk counts if this one frees no square, or just one. With more, it is too far off.
_RISK_AFTER_FREEING = (1.0, 0.25)
_SECOND_SAFEST = 0.15
_CORNER, _POCKET, _A_FRONTIER_NEIGHBOUR, _AN_INTERIOR_NEIGHBOUR = 0.02, -0.04, -0.004, -0.001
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

    def survival(self, square: Square, floor: float) -> float:
        """The chance of surviving this guess and the next. Stops early, with a ceiling, if that is below `floor`."""
        others = np.flatnonzero(self.living)
        others = others[others != square]
        ceiling = float(self.safety[square])
        if ceiling <= floor:
            return ceiling
        for chance, after in self.outcomes(square):
            risks = np.sort(after.box_chances[after.box_of[others]])[:3].tolist()
            freed = risks.count(0)
            if freed < len(_RISK_AFTER_FREEING) and len(risks) >= freed + 2 and risks[freed] < 1:
                risk = (1 - _SECOND_SAFEST) * risks[freed] + _SECOND_SAFEST * risks[freed + 1]
                ceiling -= chance * risk * _RISK_AFTER_FREEING[freed]
            if ceiling <= floor:
                break
        return ceiling

    def worth_of_place(self, square: Square) -> float:
        """A factor for what lies beyond the next guess.

        A corner is hard to reach by inference, so it may need a guess anyway. A pocket leads nowhere.
        """
        clues = self._clues
        worth = 1 + _CORNER * (len(clues.neighbours[square]) == 3)
        for near in clues.hidden_around(square):
            worth += _AN_INTERIOR_NEIGHBOUR if self._tally.box_of[near] == NONE else _A_FRONTIER_NEIGHBOUR
        pocket = [square]
        for reached in pocket:
            pocket += [near for near in clues.hidden_around(reached) if near not in pocket]
            if len(pocket) >= _POCKET_SIZE:
                return worth
        return worth + _POCKET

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
