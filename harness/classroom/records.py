"""What a class's folder remembers. `stored` says how these may change."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from harness.intake.submission import Note
from harness.model.fields import FieldSource
from harness.model.parts import Part, PlayedPart


def with_seed(part: Part, seed: int | None) -> Part:
    """Trials that were not run are known by their seed. Only the rubric may hold it, so parts are stored without."""
    part = replace(part, reruns={name: with_seed(rerun, seed) for name, rerun in part.reruns.items()})
    if isinstance(part, PlayedPart) and part.not_run:
        part.not_run = part.not_run._replace(fields=FieldSource(seed))
    return part


class Measurement(NamedTuple):
    part: Part
    # Of all that the measurement depends on. Empty if nothing was played.
    digest: str = ""
    path: str = ""
    upload: int = 0
    # None where the download does not say.
    late: bool | None = None


class StudentRecord(NamedTuple):
    id: str
    student: str
    id_kind: str
    measurements: tuple[Measurement, ...] = ()
    notes: tuple[Note, ...] = ()
    listing: str = ""
    damage: str = ""
    late: bool | None = None


@dataclass
class ClassState:
    # The dynamic baseline before the rule of the fastest raises it.
    least_baseline: float
    is_pinned: bool = False
    # The mean of the fastest when the baseline was pinned. None if there were too few.
    fastest_mean: float | None = None
    # The baselines that msweep may have left in rubric.toml. Any other there was put by a person.
    baselines_written: list[float] = field(default_factory=list)
    parts: list[str] = field(default_factory=list)
    assignment: str = ""
    # As of the last run that finished. A total is None if it was not graded.
    totals: dict[str, float | None] = field(default_factory=dict)
    was_adjusted: bool = False
