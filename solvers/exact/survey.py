"""The chance of a mine on every hidden square: counted if that can be afforded, and else estimated."""

from typing import NamedTuple

import numpy as np

from solvers.exact.clues import Clues
from solvers.exact.counting import NONE, Floats
from solvers.exact.engine import Engine, Impossible, Kernel, Tally, TooLarge
from solvers.exact.estimate import estimate

_SETTLING_ROUNDS = 50


class Survey(NamedTuple):
    # The clues that are left once single counts have settled what they can, and their tally, if they could be counted.
    clues: Clues
    tally: Tally | None
    # Exactly 0 or 1 only where that is proved, and NaN on squares that are not hidden.
    chances: Floats


def survey(given: Clues, kernel: Kernel, budget: int) -> Survey:
    """Raises Impossible."""
    clues = after_single_counts(given)
    if not 0 <= clues.mines <= np.count_nonzero(clues.hidden):
        raise Impossible(given.counts)
    tally: Tally | None
    try:
        tally = counted = Engine(kernel, budget).tally(clues)
    except TooLarge:
        tally, chances = None, estimate(clues, Engine(kernel, budget))
    else:
        if not counted.possible:
            raise Impossible(counted.where_it_failed(clues))
        chances = counted.chances(clues)
    return Survey(clues, tally, np.where(given.hidden & ~clues.hidden, clues.mined, chances))


def after_single_counts(clues: Clues) -> Clues:
    for _ in range(_SETTLING_ROUNDS):
        sizes = (clues.members != NONE).sum(axis=1)
        wrong = (clues.needs < 0) | (clues.needs > sizes)
        if wrong.any():
            raise Impossible(clues.counts[wrong][:1])
        mines, safe = np.zeros_like(clues.hidden), np.zeros_like(clues.hidden)
        mines[clues.members[clues.needs == sizes]] = True
        safe[clues.members[clues.needs == 0]] = True
        mines[NONE] = safe[NONE] = False
        if not (mines | safe).any():
            break
        clues = clues.knowing(mines, mines | safe)
    return clues
