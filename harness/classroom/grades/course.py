"""What a class was set, and who is in it."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from harness.classroom.decisions.attempts import Attempt
from harness.classroom.decisions.kinds import Decision, Limits, Regrade, SetRules, Verdict, latest
from harness.classroom.store.folder import ClassFolder, stem_of
from harness.classroom.store.log import all_of
from harness.intake.downloads import FOLDER_NAME
from harness.model.kind import Kind
from harness.model.rubric import Rubric
from harness.support.confinement import OthersCode
from harness.support.text import one_line


class Course(NamedTuple):
    """The settings that are the same for every student."""

    folder: ClassFolder
    # With the baseline that is in force.
    rubric: Rubric
    # Named by --part, which leaves all others out.
    named_parts: tuple[str, ...] = ()
    # Those that everybody is expected to hand in.
    parts: tuple[str, ...] = ()
    demand: OthersCode = OthersCode()
    # The gradebook's column.
    assignment: str = ""

    @property
    def kinds(self) -> Sequence[Kind]:
        """The parts that are graded if they are handed in."""
        return self.rubric.parts_named(self.named_parts) if self.named_parts else self.rubric.kinds

    def part_named(self, typed: str) -> str:
        """The part's name as the rubric spells it, or "" for "". Raises InputError if there is no such part."""
        names = {kind.name.casefold(): kind.name for kind in self.rubric.kinds}
        return typed and self.rubric.kind(names.get(typed.casefold(), typed)).name

    @property
    def max_points(self) -> float:
        kinds = self.rubric.parts_named(self.parts)
        return self.rubric.capped(sum(kind.score(kind.unusable_part("")).max_points for kind in kinds))

    @property
    def decision_limits(self) -> Limits:
        return Limits(self.rubric, self.max_points)


def usual_parts(handed_in: Iterable[Collection[str]]) -> list[str]:
    """Given each student's parts, those that at least half of the students handed in, or if there are none, all."""
    some = [names for names in handed_in if names]
    counts = Counter(name for names in some for name in names)
    return sorted(name for name in counts if 2 * counts[name] >= len(some)) or sorted(counts)


class Identity(NamedTuple):
    """Enough of a student to list them and to find them in a roster."""

    id: str
    name: str
    layout: str
    section: str = ""
    aliases: tuple[str, ...] = ()
    # The key of their newest attempt. Empty if they handed in nothing.
    attempt: str = ""
    # Their id in the roster, if it is another. Decisions from before they handed in are under that.
    roster_id: str = ""
    # For somebody who seems absent: the work that may be theirs, as a list in words.
    may_be: str = ""

    @property
    def stem(self) -> str:
        return stem_of(self.id)

    @property
    def label(self) -> str:
        return one_line(self.id if self.name.endswith(self.id) else f"{self.name} ({self.id})".strip())

    @property
    def work(self) -> str:
        """A key of the submission, which the members of a group share."""
        return self.attempt if self.layout != FOLDER_NAME and self.attempt else f"of {self.id}"

    @property
    def ids(self) -> list[str]:
        return [self.id, self.roster_id] if self.roster_id else [self.id]


def identity_of(attempts: Sequence[Attempt]) -> Identity:
    """Who a student is, from their attempts, oldest first."""
    key, newest_first = attempts[0].student, attempts[::-1]
    # A folder that staff named for a student's id says nothing about who they are.
    layout = next((each.layout for each in newest_first if each.layout != FOLDER_NAME), FOLDER_NAME)
    name = next((each.name for each in newest_first if each.name not in ("", key)), key)
    section = next((each.section for each in newest_first if each.section), "")
    aliases = {alias for each in attempts for alias in each.aliases} - {key}
    return Identity(key, name, layout, section, tuple(sorted(aliases)), attempts[-1].key)


class Student(NamedTuple):
    """All that decides one student's grade, besides the course and the measurements."""

    who: Identity
    # Oldest first. An attempt that several downloads hold is here once for each.
    copies: Sequence[Attempt] = ()
    # Those in force, oldest first. Before them come the edits of the style items that this student is marked with.
    decisions: Sequence[Decision] = ()
    # The keys of the attempts that may be for another assignment.
    doubted: tuple[str, ...] = ()

    @property
    def attempts(self) -> list[Attempt]:
        """The distinct attempts, oldest first. A damaged one is left out if a whole one has the same files."""
        distinct: dict[str, Attempt] = {}
        for each in self.copies:
            distinct.setdefault(each.key, each)
        whole = [each for each in distinct.values() if not any(file.damage for file in each.files)]
        outlines = [each.outline for each in whole]
        return [each for each in distinct.values() if each in whole or each.outline not in outlines]

    @property
    def work_keys(self) -> tuple[str, ...]:
        """The keys of all attempts and regraded files. A new decision stores them, to recognise later work."""
        regraded = (each.digest for each in all_of(self.decisions, Regrade))
        return tuple(dict.fromkeys([*(each.key for each in self.copies), *regraded]))

    @property
    def verdict(self) -> Verdict | None:
        return latest(self.decisions, Verdict)

    def rubric_in(self, course: Course) -> Rubric:
        picked = latest(self.decisions, SetRules)
        return course.rubric._replace(rules=picked.rules) if picked else course.rubric
