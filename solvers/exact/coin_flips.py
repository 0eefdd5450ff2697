"""50/50s: squares whose mines can lie in two ways that nothing will ever tell apart."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from math import exp

import numpy as np

from backend.field import Square
from solvers.exact.clues import Clues
from solvers.exact.counting import NONE
from solvers.exact.engine import Engine, Tally

_MOST_WITNESSES = 2
_LEAST_RISK = 0.025


def unavoidable(clues: Clues) -> Square | None:
    """A square in a chain of pairs, each with one mine, that looks the same from outside whichever way it lies."""
    partners: dict[Square, list[Square]] = defaultdict(list)
    is_pair = (clues.needs == 1) & ((clues.members != NONE).sum(axis=1) == 2)
    for one, other in np.sort(clues.members[is_pair])[:, -2:].tolist():
        partners[one].append(other)
        partners[other].append(one)
    seen: set[Square] = set()
    for first in partners:
        if first in seen:
            continue
        side, chain = {first: 1}, [first]
        for square in chain:
            for other in partners[square]:
                if other not in side:
                    side[other] = -side[square]
                    chain.append(other)
        seen.update(chain)
        if not sum(side.values()) and not _witnesses(clues, side):
            return first
    return None


def _witnesses(clues: Clues, side: dict[Square, int]) -> list[Square]:
    """The squares, other than known mines, whose count would change if the mines moved from one side to the other."""
    change: Counter[Square] = Counter()
    for square, sign in side.items():
        for near in clues.neighbours[square]:
            change[near] += sign
    return [near for near, by in change.items() if by and near not in side and not clues.mined[near]]


def looming(clues: Clues, tally: Tally, engine: Engine) -> tuple[dict[Square, float], dict[Square, float]]:
    """The chance of dying in each 50/50 that may yet form: by the squares in it, and by the witnesses that avert it."""
    inside: dict[Square, float] = defaultdict(float)
    averted: dict[Square, float] = defaultdict(float)
    for side in _shapes(clues, tally):
        witnesses = _witnesses(clues, side)
        if len(witnesses) > _MOST_WITNESSES or not all(clues.hidden[near] for near in witnesses):
            continue
        mines = [*witnesses, *(square for square, sign in side.items() if sign > 0)]
        formed = engine.tally(clues, (mines, len(mines)), ([square for square, sign in side.items() if sign < 0], 0))
        if formed.possible:
            risk = exp(formed.log_layouts - tally.log_layouts)
            for square in side:
                inside[square] += risk
            if risk > _LEAST_RISK:
                for square in witnesses:
                    averted[square] += risk
    return inside, averted


def _shapes(clues: Clues, tally: Tally) -> Iterator[dict[Square, int]]:
    """Pairs and 2x2 blocks of hidden squares with few enough squares around them that are not mines."""
    width = clues.width
    hidden = clues.hidden[:-1].reshape(-1, width)
    # Off the board is as good as a mine. A revealed witness is worse than any number of hidden ones.
    cost = np.zeros((clues.height + 2, width + 2), np.int8)
    cost[1:-1, 1:-1] = np.where(hidden, 1, 9 * ~clues.mined[:-1].reshape(-1, width))
    upright, level = cost[:-2] + cost[1:-1] + cost[2:], cost[:, :-2] + cost[:, 1:-1] + cost[:, 2:]
    across, down = hidden[:, :-1] & hidden[:, 1:], hidden[:-1] & hidden[1:]
    corners = cost[:-3, :-3] + cost[:-3, 3:] + cost[3:, :-3] + cost[3:, 3:]
    for fits, witnesses, signs in (
        (across, upright[:, :-3] + upright[:, 3:], {0: 1, 1: -1}),
        (down, level[:-3] + level[3:], {0: 1, width: -1}),
        (across[:-1] & across[1:], corners, {0: 1, 1: -1, width: -1, width + 1: 1}),
    ):
        for row, column in np.argwhere(fits & (witnesses <= _MOST_WITNESSES)).tolist():
            side = {row * width + column + offset: sign for offset, sign in signs.items()}
            if any(tally.box_of[square] != NONE for square in side):
                yield side
