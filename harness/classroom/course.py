"""What a class was set, and who is in it."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from harness.classroom.folder import ClassFolder, stem_of
from harness.classroom.history import Decision
from harness.classroom.records import FIRST_FORMAT, ClassState, StudentRecord
from harness.intake.downloads import FOLDER_NAME
from harness.model.rubric import Rubric
from harness.support.confinement import OthersCode
from harness.support.text import one_line


class Course(NamedTuple):
    """The terms that are the same for every student."""

    folder: ClassFolder
    rubric: Rubric
    # Named by --part, which leaves all others out.
    named_parts: tuple[str, ...]
    # Those that everybody is expected to hand in.
    parts: tuple[str, ...]
    demand: OthersCode = OthersCode()

    @property
    def max_points(self) -> float:
        kinds = self.rubric.parts_named(self.parts)
        return self.rubric.capped(sum(kind.score(kind.unusable_part("")).max_points for kind in kinds))


def course_of(folder: ClassFolder, rubric: Rubric, state: ClassState) -> Course:
    usual = [kind.name for kind in rubric.kinds if kind.name in state.usual_parts]
    parts = tuple(kind.name for kind in rubric.parts_named(state.parts or usual))
    demand = OthersCode(state.unconfined, (str(folder.path),), state.require_sandbox)
    return Course(folder, rubric, parts if state.parts else (), parts, demand)


def usual_parts(handed_in: Sequence[Collection[str]]) -> list[str]:
    """From each student's parts: those of at least half who handed in any, or else all."""
    counts, students = Counter(name for names in handed_in for name in names), sum(map(bool, handed_in))
    return sorted(name for name in counts if 2 * counts[name] >= students) or sorted(counts)


class Identity(NamedTuple):
    """Enough of a student's record to list them and to find them in a roster."""

    id: str
    name: str
    layout: str
    section: str = ""
    aliases: tuple[str, ...] = ()
    # The key of their newest attempt. Empty if they handed in nothing.
    attempt: str = ""
    # Their id in the roster, if it is another. Decisions from before they handed in are under that.
    roster_id: str = ""
    # For somebody who seems absent: the ids, as a list in words, of the work that may be theirs.
    may_be: str = ""

    @property
    def stem(self) -> str:
        return stem_of(self.id)

    @property
    def label(self) -> str:
        return one_line(self.id if self.name.endswith(self.id) else f"{self.name} ({self.id})".strip())

    @property
    def work(self) -> str:
        """The same for the members of a group."""
        is_shared = self.layout != FOLDER_NAME and self.attempt not in ("", FIRST_FORMAT)
        return self.attempt if is_shared else f"of {self.id}"

    @property
    def ids(self) -> list[str]:
        return [self.id, self.roster_id] if self.roster_id else [self.id]

    @property
    def bare_record(self) -> StudentRecord:
        return StudentRecord(self.id, self.name, self.layout)


def identity_of(record: StudentRecord) -> Identity:
    return Identity(record.id, record.student, record.id_kind, record.section, record.aliases, record.newest_attempt)


class Job(NamedTuple):
    """All that decides one student's grade, besides their own record."""

    course: Course
    who: Identity
    # Those in force, oldest first.
    decisions: Sequence[Decision] = ()
    # If set, an earlier step failed for this student, and their record is not to be trusted.
    failure: str = ""

    def record(self) -> StudentRecord:
        folder = self.course.folder
        is_stored = self.who.attempt or folder.record_path(self.who.stem).exists()
        return folder.record(self.who.stem) if is_stored else self.who.bare_record
