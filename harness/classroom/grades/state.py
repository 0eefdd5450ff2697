"""A class as its log has it at one moment: its settings, its roll, and each student's attempts and decisions."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from typing import NamedTuple

from harness.classroom.decisions import kinds
from harness.classroom.decisions.attempts import Attempt
from harness.classroom.decisions.kinds import Decision, Dismiss, Exclude, Item, Match, Verdict
from harness.classroom.decisions.rubric_keys import rubric_in
from harness.classroom.decisions.settings import ClassChange, Column, Download, Parts, Roster, Sandbox, Sheet
from harness.classroom.gradebooks.reading import read_gradebook
from harness.classroom.grades.baseline import raised
from harness.classroom.grades.cases import STRAY, Case
from harness.classroom.grades.course import Course, Student, identity_of, usual_parts
from harness.classroom.grades.file_selection import HandedIn, described_afresh
from harness.classroom.grades.grade import Graded, graded
from harness.classroom.grades.isolation import guarded
from harness.classroom.grades.measuring import NOT_PLAYED, Measurer
from harness.classroom.grades.roll import Roll
from harness.classroom.store.folder import ClassFolder
from harness.classroom.store.kept_files import key_of
from harness.classroom.store.log import Change, History, all_of, last_of
from harness.grading.results import score_part
from harness.intake import ARCHIVE_ENDING
from harness.model.rubric import Rubric
from harness.support.confinement import OthersCode
from harness.support.languages import language_of
from harness.support.version import VERSION


class _Derived(NamedTuple):
    """The part of a state that is slow to work out, and that most decisions leave unchanged."""

    # The numbers of the changes that it was worked out from. It is reused while these stay the same.
    numbers: list[int]
    # As staff gave it, before the fastest programs raise its baseline.
    rubric: Rubric
    course: Course
    roll: Roll
    # By id, oldest first.
    attempts: dict[str, list[Attempt]]
    # The keys of the downloads in which no file is named for a part.
    strange: set[str]


class ClassState:
    def __init__(self, folder: ClassFolder, history: History, earlier: "ClassState | None" = None) -> None:
        """Works out the class from its log. An `earlier` state of the same folder only makes that quicker."""
        self.folder, self.history = folder, history
        self.settings = all_of(history.standing, ClassChange)
        # By name in lower case: the last version of each.
        self.sheets = {each.name.casefold(): each for each in all_of(self.settings, Sheet)}
        # The decisions in force, oldest first.
        self.decisions = [each for each in all_of(history.standing, Decision) if self.is_current(each)]
        self.decisions.sort(key=lambda each: each.origin or each.number)
        numbers = [each.number for each in history.standing if isinstance(each, (ClassChange, Attempt))]
        numbers += (each.number for each in self.decisions if isinstance(each, Match) or not each.student)
        numbers += (each.number for each in self._exclusions)
        self._derived: _Derived = (
            earlier._derived if earlier and earlier._derived.numbers == numbers else self._derive(numbers)
        )
        _, self.plain_rubric, self.course, self.roll, *_ = self._derived

    def after(self, changes: Sequence[Change]) -> "ClassState":
        """The class as it would be with these changes as one more entry."""
        return ClassState(self.folder, self.history.with_entry(changes, ""), self) if changes else self

    def is_current(self, decision: Decision) -> bool:
        """Whether the decision still applies. Only a row of a sheet that has been replaced does not."""
        sheet = self.sheets.get(decision.sheet.casefold()) if decision.sheet else decision
        return sheet is not None and sheet.entry == decision.entry

    @property
    def _exclusions(self) -> list[Exclude]:
        return all_of({each.student: each for each in all_of(self.decisions, Verdict)}.values(), Exclude)

    @cached_property
    def downloads(self) -> list[Download]:
        return all_of(self.settings, Download)

    @cached_property
    def stray_cases(self) -> list[Case]:
        """The open cases about files that belong to no student."""
        names = {name for each in {each.name: each for each in self.downloads}.values() for name in each.strays}
        closed = {key for each in all_of(self.decisions, Dismiss) if not each.student for key in each.cases}
        return [case for name in sorted(names) if (case := Case("", STRAY, name)).key not in closed]

    @cached_property
    def items(self) -> list[Item]:
        return all_of(self.decisions, Item)

    @cached_property
    def _decisions_by_id(self) -> dict[str, list[Decision]]:
        found, owners = defaultdict(list), self.roll.by_any_id
        for each in self.decisions:
            found[owners[each.student].id if each.student in owners else each.student].append(each)
        return dict(found)

    @property
    def lost_ids(self) -> list[str]:
        """The ids that have decisions in force but belong to no student now, as after a change of roster."""
        return sorted(self._decisions_by_id.keys() - {"", *self.roll.students})

    def student(self, student_id: str) -> Student:
        own, attempts = self._decisions_by_id.get(student_id, []), self._derived.attempts.get(student_id, [])
        if self.items:
            used = {(each.part, each.item) for each in all_of(own, kinds.Mark)}
            own = [*(each for each in self.items if (each.part, each.key) in used), *own]
        doubted: tuple[str, ...] = ()
        if self.doubted_downloads:
            trusted = {each.key for each in attempts if each.download not in self.doubted_downloads}
            doubted = tuple(each.key for each in attempts if each.key not in trusted)
        doubted += tuple(each.key for each in attempts if each.key in self._under_another_title)
        return Student(self.roll.students[student_id], attempts, own, doubted)

    @cached_property
    def students(self) -> list[Student]:
        """Every student, in the order of names."""
        return list(map(self.student, self.roll.students))

    def graded(self, student_id: str) -> Graded:
        """The student's grade from the stored measurements. It plays nothing."""
        return graded(self.student(student_id), self.course, Measurer(self.course, student_id, NOT_PLAYED))

    def key_of(self, student: Student) -> str:
        """A cache key that changes whenever the log could change this student's grade."""
        numbers = [each.number for each in (*student.copies, *student.decisions)]
        return key_of(self._course_key, *student.who, numbers, student.doubted)

    @cached_property
    def _course_key(self) -> str:
        course = self.course
        numbers = [each.number for each in self.settings if not isinstance(each, Download | Sheet | Roster | Column)]
        return key_of(VERSION, numbers, course.parts, course.rubric.puzzle.text)

    @cached_property
    def doubted_downloads(self) -> set[str]:
        """The keys of downloads that may be for another assignment: no file is named for a part, and none scores."""
        scores = partial(guarded, self._scores)
        return {key for key in self._derived.strange if True not in map(scores, self._attempts_in(key))}

    @cached_property
    def _under_another_title(self) -> set[str]:
        """The keys of attempts that were handed in under another assignment than the first files for their part."""
        titled = sorted(
            (one for own in self._derived.attempts.values() for one in own if one.assignment),
            key=lambda one: one.number,
        )
        first: dict[tuple[str, str], str] = {}
        return {
            each.key
            for each in titled
            for part in each.parts
            if first.setdefault((each.layout, part), each.assignment) != each.assignment
        }

    def _attempts_in(self, download: str) -> Iterable[Attempt]:
        return (each for some in self._derived.attempts.values() for each in some if each.download == download)

    def _scores(self, attempt: Attempt) -> bool:
        course, measurer = self.course, Measurer(self.course, attempt.student, NOT_PLAYED)
        files = HandedIn(Student(identity_of([attempt]), [attempt]), course).candidates.values()
        parts = (measurer.measured(each.part, course.rubric) for some in files for each in some)
        return any(score_part(part, course.rubric).score.points for part in parts)

    def _derive(self, numbers: list[int]) -> _Derived:
        rubric, attempts = rubric_in(self.history, self.settings, self.folder.path), defaultdict(list)
        standing = described_afresh(self.history.standing, rubric, self.folder.files)
        for each in all_of(standing, Attempt):
            attempts[each.student].append(each)
        for own in attempts.values():
            if own[1:]:
                own.sort(key=lambda each: each.order)
        course = self._course(
            rubric, usual_parts({name for each in own for name in each.parts} for own in attempts.values())
        )
        strange = {each.key for each in all_of(standing, Download) if each.has_strange_names}
        roll = self._roll(attempts.values(), course.assignment)
        return _Derived(numbers, rubric, course, roll, dict(attempts), strange)

    def _course(self, rubric: Rubric, usual: Sequence[str]) -> Course:
        named, column, sandbox = (
            last_of(self.settings, Parts),
            last_of(self.settings, Column) or Column(),
            last_of(self.settings, Sandbox) or Sandbox(),
        )
        # A teacher lists only the parts that they set.
        expected = [kind.name for kind in rubric.kinds if rubric.has_own_parts or kind.name in usual]
        wanted = named.names if named else expected
        parts = tuple(kind.name for kind in rubric.parts_named(wanted))
        demand = OthersCode(sandbox.unconfined, (str(self.folder.path),), sandbox.every_layer)
        rubric = raised(rubric, self.settings)
        return Course(self.folder, rubric, parts if named else (), parts, demand, column.title)

    def _roll(self, attempts: Iterable[Sequence[Attempt]], assignment: str) -> Roll:
        submitters = map(identity_of, attempts)
        if not (given := last_of(self.settings, Roster)):
            return Roll(submitters)
        roster = read_gradebook(self.folder.files.read(given.digest, f"the roster {given.name}"), given.name)
        row_keys = {each.student: each.key for each in all_of(self.decisions, Match)}
        excluded = {each.student for each in self._exclusions}
        return Roll(
            submitters,
            roster,
            row_keys,
            excluded,
            [each.message for each in self.stray_cases if _is_work(each)],
            assignment,
        )


def _is_work(stray: Case) -> bool:
    """Whether an ownerless file may be a submission. Its name may be followed by a reason in brackets."""
    names = (stray.message, stray.message.rpartition(" (")[0])
    return any(language_of(name) or ARCHIVE_ENDING.search(name) or name.startswith("submission_") for name in names)
