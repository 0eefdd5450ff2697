"""Chooses the square to guess when none is sure to be safe."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from math import log
from typing import NamedTuple

import numpy as np

from backend.field import Square
from backend.position import Position
from solvers.exact import coin_flips, endgame
from solvers.exact.clues import Clues
from solvers.exact.counting import ALMOST_ONE, Floats
from solvers.exact.engine import Engine, Kernel, Tally, TooLarge
from solvers.exact.lookahead import NOTHING, Lookahead
from solvers.exact.regions import enclosed_squares, sealed_regions
from solvers.exact.survey import Survey
from solvers.exact.weights import WEIGHTS, Weights


class Scores(NamedTuple):
    ahead: Lookahead
    # What `coin_flips.looming` gives.
    inside: dict[Square, float]
    averted: dict[Square, float]

    def of(self, square: Square, weights: Weights, floor: float = 0.0) -> float:
        """Just some ceiling on the score, if that is below `floor`. Raises TooLarge."""
        safety: float = self.ahead.safety[square]
        spared = min(self.inside.get(square, 0) + self.averted.get(square, 0), safety, 1 - safety)
        factor = (1 + weights.spared * spared / safety) * self.ahead.worth_of_place(square, weights)
        return factor * self.ahead.survival(square, weights, floor / factor)

    def best(self, weights: Weights, candidates: list[Square] | None = None) -> Square:
        candidates = candidates or self.ahead.candidates()
        best, best_score = candidates[0], 0.0
        with suppress(TooLarge):
            for square in candidates:
                score = self.of(square, weights, best_score)
                if score > best_score + NOTHING:
                    best, best_score = square, score
        return best


@dataclass(frozen=True)
class Tactics:
    """What a guess may cost, and switches that let a benchmark measure each technique."""

    kernel: Kernel
    budget: int
    search_budget: int
    endgame_layouts: int
    look_ahead: bool = True
    skip_dead: bool = True
    coin_flips: bool = True
    weights: Weights = WEIGHTS
    # The fit of the weights looks on through this.
    choose: Callable[[Scores, Weights], Square] = Scores.best


def best_guess(found: Survey, tactics: Tactics) -> Square:
    """There must be a square that may be safe."""
    if found.tally is None:
        return safest(found.clues, found.chances)
    mines = found.clues.hidden & (found.chances == 1)
    engine = Engine(tactics.kernel, tactics.budget)
    try:
        clues = found.clues.knowing(mines, mines) if mines.any() else found.clues
        tally = engine.tally(clues) if mines.any() else found.tally
        square = _searched(clues, tally, engine, tactics)
        if square is None and tactics.coin_flips:
            square = coin_flips.unavoidable(clues)
        return _scored(clues, tally, engine, tactics) if square is None else square
    except TooLarge:
        return safest(found.clues, found.chances)


def safest(clues: Clues, chances: Floats) -> Square:
    """Of equally safe squares, the one with the fewest hidden neighbours is the likeliest to settle them."""
    squares = np.flatnonzero(chances <= min(np.nanmin(chances) + NOTHING, ALMOST_ONE))
    return int(squares[clues.hidden[clues.around(squares)].sum(axis=1).argmin()])


def _searched(clues: Clues, tally: Tally, engine: Engine, tactics: Tactics) -> Square | None:
    search = Engine(tactics.kernel, tactics.search_budget)
    for part, its_tally in chain([(clues, tally)], sealed_regions(clues, tally, engine)):
        few = its_tally.log_layouts < log(tactics.endgame_layouts + 0.5)
        if few and np.count_nonzero(part.hidden) <= endgame.MOST_SQUARES:
            with suppress(TooLarge):
                return endgame.best_plan(part, its_tally, search).square
    return None


def _scored(clues: Clues, tally: Tally, engine: Engine, tactics: Tactics) -> Square:
    ahead = Lookahead(clues, tally, engine)
    if tactics.skip_dead:
        dead = [square for square in enclosed_squares(clues, tally) if ahead.is_dead(square)]
        if len(dead) < np.count_nonzero(clues.hidden):
            ahead.living[dead] = False
    if not tactics.look_ahead:
        return safest(clues, np.where(ahead.living, 1 - ahead.safety, np.nan))
    looming = coin_flips.looming(clues, tally, engine) if tactics.coin_flips else ({}, {})
    return tactics.choose(Scores(ahead, *looming), tactics.weights)


def first_click(position: Position) -> Square:
    """A corner is the likeliest zero. Where a zero is promised, a square a little way in opens the most."""
    if not position.starts_with_opening:
        return 0
    inset = 3 if position.total_mines > 0.18 * len(position.cells) else 2
    return min(inset, (position.height - 1) // 2) * position.width + min(inset, (position.width - 1) // 2)
