"""Which failing fields a page shows."""

from itertools import zip_longest
from typing import NamedTuple

from harness.reliability import reliability
from harness.result import Fault, Part, Result, Score


class Failure(NamedTuple):
    number: int
    # The first fault of each kind that this trial is the first to show.
    faults: list[Fault]
    soonest: bool = False


def _worth_showing(part: Part, score: Score) -> list[Failure]:
    """The first trial of each kind of fault, led by one that zeroed the part, and the trial that fails soonest."""
    faults: dict[int, list[Fault]] = {}
    for kind, (number, *_) in sorted(part.failures_by_kind().items(), key=lambda item: item[0] != score.zeroed_by):
        if kind != "not-run":
            faults.setdefault(number, []).append(next(each for each in part.trials[number].faults if each.kind == kind))
    rates = reliability(part)
    soonest = rates.soonest if rates else None
    if soonest is not None:
        faults.setdefault(soonest, [part.trials[soonest].faults[0]])
    return [Failure(number, found, number == soonest) for number, found in faults.items()]


def failures_to_show(result: Result, most: int | None) -> list[list[Failure]]:
    """A list for each part. The parts take turns at the `most` places."""
    wanted = [_worth_showing(part, score) for part, score in result.parts]
    turns = [(index, each) for turn in zip_longest(*wanted) for index, each in enumerate(turn) if each]
    return [[failure for owner, failure in turns[:most] if owner == index] for index in range(len(wanted))]
