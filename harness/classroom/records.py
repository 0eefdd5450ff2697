"""What a class's folder remembers, apart from the decisions. `stored` says how these may change."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from harness.intake.submission import Note
from harness.model.fields import FieldSource
from harness.model.parts import Part, PlayedPart

# The key of the attempt that stands for all that format 1 knew.
FIRST_FORMAT = "format 1"


def with_seed(part: Part, seed: int | None) -> Part:
    """A copy. Trials that were not run are known by their seed, which only the rubric may store."""
    reruns = {name: with_seed(rerun, seed) for name, rerun in part.reruns.items()}
    part = replace(part, reruns=reruns, diagnostics=list(part.diagnostics))
    if isinstance(part, PlayedPart) and part.not_run:
        part.not_run = part.not_run._replace(fields=FieldSource(seed))
    return part


class Measurement(NamedTuple):
    """The file that counts for a part."""

    part: Part
    # Of the source and of the rubric's terms that it was played under. Empty if nothing was played.
    digest: str = ""
    # These four tell of the file that was handed in. `late` is None, and `time` empty, if the download does not say.
    path: str = ""
    upload: int = 0
    late: bool | None = None
    time: str = ""
    # The versions of msweep and of the compiler that played it.
    tools: str = ""


class Selection(NamedTuple):
    """The files that count, and what a person should know about their choice."""

    measurements: tuple[Measurement, ...] = ()
    notes: tuple[Note, ...] = ()
    listing: str = ""
    # Why a file could not be read, through no fault of the student's.
    damage: str = ""


class KeptFile(NamedTuple):
    path: tuple[str, ...]
    name: str
    size: int = 0
    modified: float = 0
    # Its name among the folder's files. Empty if it was too large or could not be read.
    digest: str = ""
    # Why it was not read: by the student's doing, or by the download's or the machine's.
    refusal: str = ""
    damage: str = ""
    archives_around: int = 0
    upload: int = 0
    late: bool | None = None
    time: str = ""


class Attempt(NamedTuple):
    """The files that a student handed in together."""

    key: str
    # The larger, the newer. It is 0 if the download does not say.
    upload: int = 0
    files: tuple[KeptFile, ...] = ()
    # Format 1 kept only the files that it had chosen.
    chosen: Selection | None = None


class StudentRecord(NamedTuple):
    id: str
    student: str
    # The layout of their download, which says what the id is.
    id_kind: str
    # These four are the Selection that was last played.
    measurements: tuple[Measurement, ...] = ()
    notes: tuple[Note, ...] = ()
    listing: str = ""
    damage: str = ""
    late: bool | None = None
    section: str = ""
    # Other keys that a roster may know them by.
    aliases: tuple[str, ...] = ()
    # Oldest first.
    attempts: tuple[Attempt, ...] = ()

    @property
    def newest_attempt(self) -> str:
        return self.attempts[-1].key if self.attempts else ""


@dataclass
class ClassState:
    # The dynamic baseline before the rule of the fastest raises it.
    least_baseline: float
    is_pinned: bool = False
    # The mean of the fastest when the baseline was pinned. None if there were too few.
    fastest_mean: float | None = None
    # The baselines that msweep may have left in rubric.toml. Any other there was put by a person.
    baselines_written: list[float] = field(default_factory=list)
    # Named by --part. Without them the class was set the usual ones, which most of it handed in.
    parts: list[str] = field(default_factory=list)
    usual_parts: list[str] = field(default_factory=list)
    assignment: str = ""
    # As of the last time that the outputs were written. A total is None if the student has none.
    totals: dict[str, float | None] = field(default_factory=dict)
    # The roster's own name, and its name among the folder's files.
    roster_name: str = ""
    roster_digest: str = ""
    layouts: list[str] = field(default_factory=list)
    # The files that belong to nobody, by the name of their download.
    strays: dict[str, list[str]] = field(default_factory=dict)
    # What the summary says of the remembered sheets.
    sheet_remarks: list[str] = field(default_factory=list)
    require_sandbox: bool = False
    unconfined: bool = False
    # The solutions that --against gave: their name among the folder's files, and where they came from.
    known_digest: str = ""
    known_origins: list[str] = field(default_factory=list)
