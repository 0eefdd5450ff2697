"""Narrows an impossible position down to the counts that contradict each other."""

from collections.abc import Callable

import numpy as np

from backend.field import Square
from solvers.exact.clues import Clues
from solvers.exact.counting import CLUES_CONFLICT, Ints
from solvers.exact.engine import Engine, Impossible, TooLarge
from solvers.exact.survey import after_single_counts


def find_conflict(clues: Clues, near: Ints, engine: Engine) -> tuple[list[Square], bool]:
    """The counts, and whether they conflict only given the total. None is spare, unless the budget ran out."""
    if not 0 <= clues.mines <= np.count_nonzero(clues.hidden):
        return [], True

    def conflicts(rows: Ints, with_total: bool) -> bool:
        try:
            engine.spend(len(rows) + len(clues.hidden) // 100)
            tally = engine.tally(after_single_counts(clues.only(rows)))
        except Impossible:
            return True
        except TooLarge:
            return False
        return not tally.possible if with_total else tally.status == CLUES_CONFLICT

    for rows in _ever_wider(clues, near):
        if conflicts(rows, with_total=False):
            return clues.counts[_fewest(rows, lambda some: conflicts(some, False), engine)].tolist(), False
    return clues.counts[_fewest(rows, lambda some: conflicts(some, True), engine)].tolist(), True


def _ever_wider(clues: Clues, near: Ints) -> list[Ints]:
    """The clues in ever larger rectangles around `near`. The last holds them all."""
    distance = np.zeros(len(clues.counts), np.int64)
    if len(near):
        for places, centre in zip(np.divmod(clues.counts, clues.width), np.divmod(near, clues.width), strict=True):
            distance = np.maximum.reduce([distance, centre.min() - places, places - centre.max()])
    reaches = [reach for reach in (0, 2, 8, 32) if reach < distance.max(initial=0)]
    return [*(np.flatnonzero(distance <= reach) for reach in reaches), np.arange(len(distance))]


def _fewest(rows: Ints, conflicts: Callable[[Ints], bool], engine: Engine) -> Ints:
    step = len(rows)
    while step and engine.budget > 0:
        start = 0
        while start < len(rows) and engine.budget > 0:
            others = np.delete(rows, slice(start, start + step))
            if conflicts(others):
                rows = others
            else:
                start += step
        step //= 2
    return rows
