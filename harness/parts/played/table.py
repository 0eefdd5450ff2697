"""The rubric's table for assembly, and the score that follows from it."""

from dataclasses import dataclass
from typing import Annotated

from harness.model.faults import SIMULATOR_FAULTS, FaultKind
from harness.model.rubric import MAX_TRIALS
from harness.model.tables import Points, number, one_of, whole
from harness.parts.played.loading import METRICS

ZERO_PART, FAIL_TRIAL = "zero-part", "fail-trial"
TITLES = {"static": "static size", "dynamic": "dynamic length", "storage": "storage"}

Baseline = Annotated[float | None, number(1, 1_000_000_000)]
Consequence = Annotated[str, one_of(ZERO_PART, FAIL_TRIAL)]


@dataclass(frozen=True, kw_only=True)
class AssemblyTable:
    correct_points: Points
    static_points: Points
    dynamic_points: Points
    storage_points: Points
    failure_penalty: Annotated[float, number(0, MAX_TRIALS)]
    simulator_fault: Consequence
    fastest: Annotated[int, whole(0, 1000)]
    style_points: Points
    static_baseline: Baseline = None
    dynamic_baseline: Baseline = None
    storage_baseline: Baseline = None

    def __post_init__(self) -> None:
        for metric in METRICS:
            if self.points(metric) and not self.baseline(metric):
                raise ValueError(f"{metric}_points needs a {metric}_baseline, and this puzzle has none of its own")

    def points(self, metric: str) -> float:
        points: float = getattr(self, f"{metric}_points")
        return points

    def baseline(self, metric: str) -> float | None:
        baseline: float | None = getattr(self, f"{metric}_baseline")
        return baseline

    @property
    def fatal_faults(self) -> frozenset[FaultKind]:
        return SIMULATOR_FAULTS if self.simulator_fault == ZERO_PART else frozenset()
