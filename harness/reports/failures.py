"""Which failing fields a report shows."""

from collections.abc import Collection
from itertools import zip_longest
from typing import NamedTuple

from harness.reliability import reliability
from harness.result import Fault, Part, Result, Score, Trial


class Failure(NamedTuple):
    number: int
    # In the order in which they happened.
    faults: list[Fault]
    soonest: bool = False


def _telling_faults(trial: Trial, new_kinds: Collection[str]) -> list[Fault]:
    """The trial's first fault, the one that stopped it, and the first of each kind that no earlier trial showed."""
    first_of_kind = {fault.kind: fault for fault in reversed(trial.faults)}
    last = trial.faults[-1]
    kinds = {trial.faults[0].kind, *new_kinds, *([last.kind] if last.stopped_the_program else [])}
    return [fault for fault in trial.faults if fault.kind in kinds and first_of_kind[fault.kind] is fault]


def worth_showing(part: Part, score: Score) -> list[Failure]:
    """The first trial of each kind of fault, led by one that zeroed the part, and the trial that fails soonest."""
    new_kinds: dict[int, list[str]] = {}
    for kind, numbers in sorted(part.failures_by_kind().items(), key=lambda item: item[0] != score.zeroed_by):
        if kind != "not-run":
            new_kinds.setdefault(numbers[0], []).append(kind)
    rates = reliability(part)
    soonest = rates.soonest if rates else None
    if soonest is not None:
        new_kinds.setdefault(soonest, [])
    return [
        Failure(number, _telling_faults(part.trials[number], kinds), number == soonest)
        for number, kinds in new_kinds.items()
    ]


def failures_to_show(result: Result, most: int | None) -> list[list[Failure]]:
    """A list for each part. The parts take turns at the `most` places."""
    wanted = [worth_showing(part, score) for part, score in result.parts]
    turns = [(index, each) for turn in zip_longest(*wanted) for index, each in enumerate(turn) if each]
    return [[failure for owner, failure in turns[:most] if owner == index] for index in range(len(wanted))]
