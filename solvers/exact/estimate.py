"""Chances for a position that is too large to count. A square is called sure only when it is."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from solvers.exact.clues import Clues, Mask
from solvers.exact.counting import NONE, Floats, Ints
from solvers.exact.engine import Engine, Impossible, TooLarge

_ROUNDS = 40
_DOUBT = 1e-3
# A patch is the counts in a square of this side, and those in a margin around it.
_PATCH, _MARGIN = 10, 3
_WORK_A_PATCH = 100_000


def estimate(clues: Clues, engine: Engine) -> Floats:
    """Fits every square to its counts, then counts small patches of the board for as long as the budget lasts."""
    chances = _fitted(clues)
    for patch, core in _patches(clues):
        if engine.budget <= 0:
            break
        share = Engine(engine.kernel, min(engine.budget, _WORK_A_PATCH))
        engine.budget -= share.budget
        with suppress(TooLarge):
            tally = share.tally(patch)
            if not tally.possible:
                raise Impossible(patch.counts)
            squares = np.unique(patch.members[patch.members != NONE])
            found = tally.box_chances[tally.box_of[squares]]
            better = (np.isin(squares, core.members) | is_sure(found)) & ~is_sure(chances[squares])
            chances[squares[better]] = found[better]
        engine.budget += max(share.budget, 0)
    return chances


def is_sure(chances: Floats) -> Mask:
    sure: Mask = (chances == 0) | (chances == 1)
    return sure


def _fitted(clues: Clues) -> Floats:
    """Scales each square's odds, round after round, towards what its counts and the total ask for."""
    used = clues.members != NONE
    squares = clues.members[used]
    degree = np.bincount(squares, minlength=len(clues.hidden))
    sizes = used.sum(axis=1)
    chances = np.where(clues.hidden, 0.5, 0.0)
    odds = np.ones(len(chances))
    for _ in range(_ROUNDS):
        odds *= _correction(np.array([clues.mines]), chances.sum(keepdims=True), clues.hidden.sum(keepdims=True))
        chances = np.where(clues.hidden, odds / (1 + odds), 0.0)
        wanted = np.log(_correction(clues.needs, chances[clues.members].sum(axis=1), sizes))
        odds *= np.exp(np.bincount(squares, np.repeat(wanted, sizes), len(odds)) / np.maximum(degree, 1))
        odds = odds.clip(_DOUBT, 1 / _DOUBT)
        chances = np.where(clues.hidden, odds / (1 + odds), 0.0)
    return np.where(clues.hidden, chances, np.nan)


def _correction(wanted: Ints, found: Floats, sizes: Ints) -> Floats:
    ratio: Floats = (wanted + _DOUBT) / (found + _DOUBT) * (sizes - found + _DOUBT) / (sizes - wanted + _DOUBT)
    return ratio


def _patches(clues: Clues) -> Iterator[tuple[Clues, Clues]]:
    rows, columns = np.divmod(clues.counts, clues.width)
    for top in range(0, clues.height, _PATCH):
        for left in range(0, clues.width, _PATCH):
            outside = np.maximum.reduce(
                [top - rows, rows - top - _PATCH + 1, left - columns, columns - left - _PATCH + 1]
            )
            if (outside <= 0).any():
                yield clues.only(np.flatnonzero(outside <= _MARGIN)), clues.only(np.flatnonzero(outside <= 0))
