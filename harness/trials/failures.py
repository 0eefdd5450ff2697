"""What the failed trials of a part say: how often it fails, and which failures a report shows."""

from collections.abc import Collection
from typing import NamedTuple

from harness.model.scores import Score
from harness.support.statistics import wilson_interval
from harness.trials.faults import Fault, FaultKind
from harness.trials.played import PlayedPart, Trial

GRADED_TRIALS = 100


class Reliability(NamedTuple):
    failed: int
    failure_rate: float
    # Both intervals are 95%.
    failure_interval: tuple[float, float]
    # Of solving every one of GRADED_TRIALS fresh fields.
    chance_of_passing: float
    passing_interval: tuple[float, float]
    # The number of the trial that fails after the fewest moves.
    soonest: int | None


def reliability(part: PlayedPart) -> Reliability | None:
    """How often the part fails, or None unless more trials ran than a grading usually has."""
    ran = part.trials
    if len(ran) <= GRADED_TRIALS:
        return None
    failures = [number for number, trial in enumerate(ran) if trial.faults]
    rate = len(failures) / len(ran)
    low, high = wilson_interval(len(failures), len(ran))
    chance, least, most = ((1 - each) ** GRADED_TRIALS for each in (rate, high, low))
    soonest = min(failures, key=lambda number: ran[number].time_of_failure, default=None)
    return Reliability(len(failures), rate, (low, high), chance, (least, most), soonest)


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


def worth_showing(part: PlayedPart, score: Score) -> list[Failure]:
    """The first trial of each kind of fault, led by one that zeroed the part, and the trial that fails soonest."""
    new_kinds: dict[int, list[str]] = {}
    for kind, numbers in sorted(part.failures_by_kind().items(), key=lambda item: item[0] != score.zeroed_by):
        if kind is not FaultKind.NOT_RUN:
            new_kinds.setdefault(numbers[0], []).append(kind)
    rates = reliability(part)
    soonest = rates.soonest if rates else None
    if soonest is not None:
        new_kinds.setdefault(soonest, [])
    return [
        Failure(number, _telling_faults(part.trials[number], kinds), number == soonest)
        for number, kinds in new_kinds.items()
    ]


def trials_to_replay(part: PlayedPart, score: Score) -> list[int]:
    """The failures that are shown, or else the solved trials that were kept whole."""
    shown = [failure.number for failure in worth_showing(part, score)]
    return shown or [number for number, trial in enumerate(part.trials) if trial.replay]
