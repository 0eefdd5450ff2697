"""Scores a guess by what can follow it."""

from collections.abc import Iterator
from itertools import islice
from math import exp

import numpy as np

from backend.field import Square
from solvers.exact.clues import Clues, Mask
from solvers.exact.counting import NONE, Floats
from solvers.exact.engine import Engine, Tally

_NEAR_ENOUGH = 0.9
_PROGRESS = 0.001
_NOTHING = 1e-9


class Lookahead:
    def __init__(self, clues: Clues, tally: Tally, engine: Engine) -> None:
        self._clues, self._tally, self._engine = clues, tally, engine
        self.safety: Floats = np.nan_to_num(1 - tally.chances(clues))
        self.living: Mask = clues.hidden.copy()

    def outcomes(self, square: Square) -> Iterator[tuple[float, Tally]]:
        """The chance that the square is safe and shows each count, the likely counts first, and what follows."""
        around = self._clues.hidden_around(square)
        expected = len(around) - self.safety[around].sum()
        left = self.safety[square]
        for mines in sorted(range(len(around) + 1), key=lambda mines: abs(mines - expected + 0.01)):
            after = self._engine.tally(self._clues, ([square], 0), (around, mines))
            if after.possible:
                chance = exp(after.log_layouts - self._tally.log_layouts)
                yield chance, after
                left -= chance
                if left < _NOTHING:
                    return

    def is_dead(self, square: Square) -> bool:
        return all(chance > self.safety[square] - _NOTHING for chance, _ in islice(self.outcomes(square), 1))

    def score(self, square: Square, floor: float) -> float:
        """The chance of surviving this guess and the next. Stops early, with a ceiling, if that is below `floor`."""
        others = self.living.copy()
        others[square] = False
        squares = np.flatnonzero(others)
        ceiling = self.safety[square] * (1 + _PROGRESS)
        for chance, after in self.outcomes(square):
            risks = np.sort(after.box_chances[after.box_of[squares]])[:2].tolist()
            if len(risks) == 2 and risks[0]:
                ceiling -= chance * (_PROGRESS + (4 * risks[0] + risks[1]) / 5)
            if ceiling <= floor:
                break
        return float(ceiling)

    def candidates(self) -> list[Square]:
        """The living squares that are nearly the safest, the safest first."""
        clues = self._clues
        near_enough = self.living & (self.safety >= _NEAR_ENOUGH * self.safety[self.living].max())
        interior = clues.hidden & (self._tally.box_of == NONE)
        frontier = clues.hidden & ~interior
        inner = np.flatnonzero(near_enough & interior)
        if len(inner) >= 30:
            around = clues.around(inner)
            room, touching = clues.hidden[around].sum(axis=1), frontier[around].sum(axis=1)
            keep = (room <= 3) | (touching >= 2)
            keep[room.argmin()] = True
            inner = inner[keep]
        squares = np.concatenate((np.flatnonzero(near_enough & frontier), inner))
        ordered: list[Square] = squares[np.argsort(-self.safety[squares].round(9), kind="stable")].tolist()
        return ordered
