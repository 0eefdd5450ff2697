"""The record of a class, for whatever reads it or decides in it: `regrade`, `decide` and the review app.

    record = ClassRecord(Path("p1"))
    record.overview().cases
    student = record.student("1234")
    [made] = record.decide([Decision("1234", EXTEND, values={"days": 2})], "ann", seen=student.last_entry)
    record.undo([made], "ann")
    record.refresh()

One ClassRecord may serve many threads, beside other processes. Reading and deciding never wait for a run of `class`.
A decision is safe once its call returns, and shows in what is read at once. It reaches the outputs with `refresh`.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from harness.classroom import history, pins, updating
from harness.classroom.course import Course, Identity, Job, course_of
from harness.classroom.decisions import DISMISS, ITEM, MATCH, REGRADE, check_decision
from harness.classroom.folder import HISTORY, MEASUREMENTS, STATE, ClassFolder
from harness.classroom.grades import Grade, grade_of
from harness.classroom.history import Decision, in_force
from harness.classroom.migration import is_outdated, migrate
from harness.classroom.outputs import write_outputs
from harness.classroom.overview import Overview, overview_of
from harness.classroom.records import ClassState, StudentRecord
from harness.classroom.roll import Finder, Roll, check_match, remembered_roster, roll_decisions, roll_of
from harness.classroom.searching import update_search
from harness.classroom.style_items import with_their_items
from harness.model.parts import Solver
from harness.model.scores import Result
from harness.support.errors import InputError


class Conflict(InputError):
    """Somebody else decided about this student meanwhile."""


class Student(NamedTuple):
    grade: Grade
    # Before style and adjustments. `feedback.as_shown` gives what the student sees.
    result: Result
    # With their attempts, and the source of each file that counts.
    record: StudentRecord
    # Oldest first, with the undos and what they undid.
    history: list[Decision]
    # Their decisions in force, with the changes to their style items.
    job: Job

    @property
    def last_entry(self) -> int:
        return self.history[-1].number if self.history else 0


class _KnownRoll(NamedTuple):
    sign: object
    roll: Roll
    finder: Finder


def _undos(entries: history.History, decisions: Sequence[Decision], comment: str = "") -> list[Decision]:
    standing = {each.number for each in in_force(entries.entries({each.student for each in decisions}))}
    if any(each.number not in standing for each in decisions):
        raise Conflict("that decision has been undone already")
    return [each.undone(comment) for each in decisions]


class ClassRecord:
    def __init__(self, path: Path) -> None:
        self.folder = ClassFolder(path)
        self._history = path / HISTORY
        self._known: _KnownRoll | None = None
        self._state: tuple[bytes, ClassState] | None = None
        if not path.is_dir() or self.folder.state() is None:
            raise InputError(f"{path} holds no class. Make one with: msweep class DOWNLOAD --out {path}")

    def course(self) -> Course:
        return self._terms()[0]

    def find(self, student_id: str) -> Identity:
        """Raises InputError for an unknown id."""
        return self._roll(self.state()).finder.find(student_id)

    def history(self, student_id: str | None = None) -> list[Decision]:
        """Of one student, of the files without an owner if the id is empty, or with None of everybody."""
        ids = self.find(student_id).ids if student_id else None if student_id is None else [""]
        with history.reading(self._history) as entries:
            return entries.entries(ids)

    def student(self, student_id: str) -> Student:
        who = self.find(student_id)
        self._migrate()
        entries = self.history(who.id)
        job = Job(self.course(), who, with_their_items(in_force(entries), in_force(self.history(""))))
        record = updating.unplayed_record(job)
        return Student(*grade_of(record, job), record, entries, job)

    def overview(self) -> Overview:
        """Everybody's grade, and the open cases."""
        self._migrate()
        course, state = self._terms()
        roll, decisions = self._roll(state).roll, in_force(self.history())
        jobs = updating.jobs_for(course, roll, decisions)
        grades = updating.current_grades(jobs, updating.load_cache(self.folder))
        return overview_of(course, state, roll, jobs, grades, decisions)

    def decide(
        self, decisions: Sequence[Decision], author: str, seen: int | None = None, undoing: Sequence[Decision] = ()
    ) -> list[Decision]:
        """Records all of them or none, and undoes `undoing` in the same step.

        With `seen`, raises Conflict if their students have any later entry.
        """
        course, completed, ids = self.course(), [], []
        for each in decisions:
            check_decision(each, course.rubric, course.max_points)
            who = Identity("", "", "") if each.kind in (DISMISS, ITEM) and not each.student else self.find(each.student)
            if each.kind == MATCH:
                check_match(self._roll(self.state()).roll, who, each.values["key"])
            completed.append(each._replace(student=who.id, attempt=who.attempt))
            ids += who.ids
        self._migrate()
        with history.writing(self._history) as entries:
            if seen is not None and (later := [each for each in entries.entries(set(ids)) if each.number > seen]):
                what = "this student" if later[-1].student else "this"
                raise Conflict(f"{later[-1].author} has changed {what} meanwhile")
            # A sheet's row that is restored takes the place of its old entry, so that the next sheets replace it.
            old_rows = [each.undone()._replace(from_sheet=True) for each in decisions if each.from_sheet]
            return entries.append([*_undos(entries, undoing), *old_rows, *completed], author)

    def undo(self, decisions: Sequence[Decision], author: str, comment: str = "") -> list[Decision]:
        """Raises Conflict if one of them is no longer in force."""
        with history.writing(self._history) as entries:
            return entries.append(_undos(entries, decisions, comment), author)

    def regrade(
        self, student_id: str, solvers: Sequence[Solver], author: str, comment: str = "", seen: int | None = None
    ) -> list[Decision]:
        """Keeps these files, and decides that they count from now on."""
        who, decisions = self.find(student_id), []
        for solver in solvers:
            digest = self.folder.keep([solver.source.encode()], for_a_decision=True)
            values = {"file": solver.file, "language": solver.language, "digest": digest}
            decisions.append(Decision(who.id, REGRADE, solver.part, values, comment))
        return self.decide(decisions, author, seen)

    def refresh(self, workers: int = 1) -> Overview:
        """Plays what the decisions call for, and rewrites the outputs that they change. It waits for other writers."""
        with self.folder.opened():
            migrate(self.folder)
            course, state = self._terms()
            cache = updating.load_cache(self.folder)
            recorded, decisions = updating.recorded_students(self.folder, cache), in_force(self.history())
            roll = roll_of(recorded, remembered_roster(self.folder, state), decisions)
            jobs = updating.jobs_for(course, roll, decisions)
            graded = updating.update(self.folder, jobs, cache, workers)
            grades = [each.grade for each in graded]
            update_search(course, state, grades, workers)
            overview = overview_of(course, state, roll, jobs, grades, decisions)
            write_outputs(overview, graded)
            return overview

    def _migrate(self) -> None:
        if is_outdated(self.folder):
            with self.folder.opened():
                migrate(self.folder)

    def state(self) -> ClassState:
        """It is read again only if its file has changed, since that takes a large class most of a save's time."""
        known, text = self._state, (self.folder.path / STATE).read_bytes()
        if known is None or known[0] != text:
            state = self.folder.state()
            assert state
            known = self._state = text, state
        return known[1]

    def _terms(self) -> tuple[Course, ClassState]:
        rubric, state = pins.rubric_in_force(self.folder, self.state(), pins.Overrides())
        return course_of(self.folder, rubric, state), state

    def _roll(self, state: ClassState) -> _KnownRoll:
        """Records are replaced and never edited, so the time of their folder tells whether any has changed."""
        records = self.folder.path / MEASUREMENTS
        decisions = roll_decisions(self.folder) if state.roster_digest else []
        sign = state.roster_digest, decisions, list(state.totals), records.exists() and records.stat().st_mtime_ns
        known = self._known
        if known is None or known.sign != sign:
            recorded = updating.recorded_students(self.folder, updating.load_cache(self.folder))
            roll = roll_of(recorded, remembered_roster(self.folder, state), decisions)
            known = self._known = _KnownRoll(sign, roll, Finder(roll))
        return known
