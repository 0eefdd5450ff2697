"""The terms on which one part is measured: the limits, the rules, the fields, and how much of each trial to keep."""

from enum import IntEnum
from typing import Annotated, NamedTuple

from harness.model.fields import FieldSource
from harness.model.tables import number, whole
from harness.support.confinement import Demand

MAX_TRIALS = 10_000_000
Seconds = Annotated[float, number(0.01, 3600)]


class Limits(NamedTuple):
    source_kib: Annotated[int, whole(1, 65_536)]
    source_instructions: Annotated[int, whole(1, 50_000)]
    executed_instructions: Annotated[int, whole(1, 2_000_000_000)]
    data_kib: Annotated[int, whole(128, 65_536)]
    moves: Annotated[int, whole(1, 10_000_000)]
    cpu_seconds: Seconds
    clock_seconds: Seconds
    memory_mib: Annotated[int, whole(32, 65_536)]
    output_kib: Annotated[int, whole(1, 65_536)]
    in_a_row: Annotated[int, whole(1, MAX_TRIALS)]
    compiler_seconds: Seconds
    compiler_mib: Annotated[int, whole(128, 65_536)]
    archive_entries: Annotated[int, whole(1, 10_000_000)]
    archive_mib: Annotated[int, whole(1, 1_048_576)]


class Keep(IntEnum):
    # Messages only for the failures that a report shows, so that a long run stays small.
    SHOWN_FAULTS = 1
    ALL_FAULTS = 2
    # The replay of every trial too, solved or not.
    WHOLE_TRIALS = 3


class Settings(NamedTuple):
    """What a runner needs to play a trial."""

    rules: str
    limits: Limits
    keep: Keep = Keep.ALL_FAULTS
    require_sandbox: Demand = False


class PartPlan(NamedTuple):
    """How to measure one part. `Plan.for_a_part` makes one, and explains the last four fields."""

    settings: Settings
    fields: FieldSource
    trials: int
    jobs: int | None
    show_progress: bool
    explains: bool
    effort: int = 0

    def for_a_rerun(self, rules: str = "") -> "PartPlan":
        """The plan of a second measurement, perhaps under other rules, of which only the score is shown."""
        settings = self.settings._replace(rules=rules or self.settings.rules, keep=Keep.SHOWN_FAULTS)
        return self._replace(settings=settings, explains=False)
