"""What a long run says about rare failures."""

from typing import NamedTuple

from harness.model.parts import PlayedPart
from harness.support.statistics import wilson_interval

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
    """None unless more trials ran than a grading usually has."""
    ran = part.trials
    if len(ran) <= GRADED_TRIALS:
        return None
    failures = [number for number, trial in enumerate(ran) if trial.faults]
    rate = len(failures) / len(ran)
    low, high = wilson_interval(len(failures), len(ran))
    chance, least, most = ((1 - each) ** GRADED_TRIALS for each in (rate, high, low))
    soonest = min(failures, key=lambda number: ran[number].time_of_failure, default=None)
    return Reliability(len(failures), rate, (low, high), chance, (least, most), soonest)
