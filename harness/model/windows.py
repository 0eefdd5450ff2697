"""Which steps of a long game are kept: long windows at its ends and its first faults, and short ones at its moves."""

from collections.abc import Sequence
from typing import NamedTuple

from harness.model.parts import Trial

_LONGEST_GLIMPSE = 400
# Every window carries a copy of the registers and memory, so a budget of steps pays for only so many.
_STEPS_PER_GLIMPSE = 500
# Enough for each move of a game that acts once on every square, whatever the budget.
_GLIMPSES_AT_LEAST = 100


class KeptMoves(NamedTuple):
    """Moves by their numbers, which count from 1."""

    # Those that first show a kind of fault.
    studied: list[int]
    glimpsed: list[int]


def moves_to_keep(trial: Trial, budget: int) -> KeptMoves:
    """If the moves are too many, those at fault come first, then the first on each square, and then the earliest."""
    assert trial.replay is not None
    moves = trial.replay.moves
    most = min(budget // 2, max(_GLIMPSES_AT_LEAST, budget // _STEPS_PER_GLIMPSE))
    faulty = [(fault.kind, fault.move) for fault in trial.faults if fault.move and fault.move <= len(moves)]
    first_on_square: dict[int, int] = {}
    for number, (_, square, _) in enumerate(moves, 1):
        first_on_square.setdefault(square, number)
    wanted = [*(move for _, move in faulty), *first_on_square.values(), *range(1, min(most, len(moves)) + 1)]
    return KeptMoves(sorted(dict(reversed(faulty)).values()), sorted(list(dict.fromkeys(wanted))[:most]))


def kept_ranges(steps: int, studied: Sequence[int], budget: int, glimpsed: Sequence[int] = ()) -> list[tuple[int, int]]:
    """At most `budget` steps, as starts and ends.

    They are the first steps, the last ones, those up to each studied step, and a few around each glimpsed step.
    """
    if steps <= budget:
        return [(0, steps)]
    glimpse = min(_LONGEST_GLIMPSE, budget // 2 // max(1, len(glimpsed)))
    ends = {*studied, steps}
    share = (budget - glimpse * len(glimpsed)) // (len(ends) + 1)
    after = glimpse // 4
    wanted = [(end - share, end) for end in ends] + [(step + after - glimpse, step + after) for step in glimpsed]
    ranges = [(0, share)]
    for start, end in sorted(wanted):
        if start <= ranges[-1][1]:
            ranges[-1] = (ranges[-1][0], min(steps, max(end, ranges[-1][1])))
        else:
            ranges.append((start, min(steps, end)))
    return ranges
