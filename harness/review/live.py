"""The whole class, held in memory and kept in step with the record, whoever writes to it."""

import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from harness.classroom import history, updating
from harness.classroom.cases import Case
from harness.classroom.course import Identity, Job
from harness.classroom.folder import HISTORY, MEASUREMENTS, RUBRIC
from harness.classroom.grades import Grade
from harness.classroom.history import Decision, in_force
from harness.classroom.overview import Overview, overview_of
from harness.classroom.record import ClassRecord
from harness.classroom.roll import roll_decisions
from harness.classroom.similar import FINDINGS
from harness.classroom.summary import shown_total
from harness.review.names import handle_of
from harness.review.progress import CASES_OF_STYLE, Row, row_of


@dataclass(frozen=True)
class Snapshot:
    # It grows with each change. The second is the version at which the whole class was last read.
    version: int
    read_at: int
    overview: Overview
    entries: Sequence[Decision]
    jobs: Sequence[Job]
    # By id, each with the version at which it last changed.
    rows: Mapping[str, tuple[int, Row]]
    # By handle.
    students: Mapping[str, Identity]

    @property
    def last_entry(self) -> int:
        return self.entries[-1].number if self.entries else 0

    @cached_property
    def queue(self) -> list[Case]:
        return [case for case in self.overview.cases if case.kind not in CASES_OF_STYLE]

    @cached_property
    def standing(self) -> list[Decision]:
        return in_force(self.entries)

    @cached_property
    def by_any_id(self) -> dict[str, Identity]:
        return {key: who for who in self.students.values() for key in who.ids}


class LiveClass:
    def __init__(self, record: ClassRecord) -> None:
        self._record = record
        self._turn = threading.Lock()
        self._sign = self._sign_of_files()
        # It may be a moment old, and asking for it never waits.
        self.last = self._read_all(1)

    def stamp(self) -> object:
        """Changes whenever the record does."""
        with history.reading(self._record.folder.path / HISTORY) as entries:
            return entries.last_number(), self._sign_of_files()

    def current(self) -> Snapshot:
        with self._turn:
            # Taken before anything is read, so that a change meanwhile is noticed the next time.
            sign, last = self._sign_of_files(), self.last
            if sign != self._sign:
                self.last, self._sign = self._read_all(last.version + 1), sign
            elif new := self._entries_after(last.last_entry):
                is_same_roll = not last.overview.roll.roster or roll_decisions(self._record.folder) == self._of_the_roll
                self.last = self._with_entries(last, new) if is_same_roll else self._read_all(last.version + 1)
            return self.last

    def _entries_after(self, number: int) -> list[Decision]:
        with history.reading(self._record.folder.path / HISTORY) as entries:
            return entries.entries(after=number)

    def _sign_of_files(self) -> object:
        """Of all but the decisions. Writing the outputs alone does not change it."""
        folder, state = self._record.folder.path, self._record.state()
        return (
            replace(state, totals={}),
            _time_of(folder / MEASUREMENTS),
            _time_of(folder / RUBRIC),
            _content_of(folder / FINDINGS),
        )

    def _read_all(self, version: int) -> Snapshot:
        self._of_the_roll = roll_decisions(self._record.folder)
        entries, overview = self._entries_after(0), self._record.overview()
        jobs = updating.jobs_for(overview.course, overview.roll, in_force(entries))
        students = {handle_of(who.id): who for who in overview.roll.students.values()}
        found = Snapshot(version, version, overview, entries, jobs, _rows(overview, jobs, None, version), students)
        # Those that came meanwhile may or may not be in the overview, so their students are graded again.
        late = self._entries_after(found.last_entry)
        return self._with_entries(found, late) if late else found

    def _with_entries(self, last: Snapshot, new: Sequence[Decision]) -> Snapshot:
        before, entries, version = last.overview, [*last.entries, *new], last.version + 1
        decisions, named = in_force(entries), {each.student for each in new}
        jobs = updating.jobs_for(before.course, before.roll, decisions)
        grades: list[Grade] = [
            grade if job.decisions == old.decisions and named.isdisjoint(job.who.ids) else _grade(job)
            for job, old, grade in zip(jobs, last.jobs, before.grades, strict=True)
        ]
        overview = overview_of(before.course, before.state, before.roll, jobs, grades, decisions)
        rows = _rows(overview, jobs, last, version)
        return Snapshot(version, last.read_at, overview, entries, jobs, rows, last.students)


def _grade(job: Job) -> Grade:
    return updating.current_grades([job], {})[0]


def _rows(overview: Overview, jobs: Sequence[Job], last: Snapshot | None, version: int) -> dict[str, tuple[int, Row]]:
    rows, cases = dict(last.rows) if last else {}, overview.cases_by_student
    old_cases = last.overview.cases_by_student if last else {}
    for place, (job, grade) in enumerate(zip(jobs, overview.grades, strict=True)):
        key = job.who.id
        if not last or grade is not last.overview.grades[place] or cases.get(key) != old_cases.get(key):
            rows[key] = version, row_of(grade, job.decisions, cases.get(key, ()), shown_total(grade))
    return rows


def _time_of(path: Path) -> int:
    with suppress(FileNotFoundError):
        return path.stat().st_mtime_ns
    return 0


def _content_of(path: Path) -> bytes:
    with suppress(FileNotFoundError):
        return path.read_bytes()
    return b""
