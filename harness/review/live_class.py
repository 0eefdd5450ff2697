"""The whole class, held in memory and kept in step with the record, whoever writes to it."""

import threading
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from harness.classroom.copies.findings import last_search
from harness.classroom.exports.cache import still_valid
from harness.classroom.exports.overview import Overview
from harness.classroom.grades.cases import NOT_GRADED, Case
from harness.classroom.grades.grade import Grade
from harness.classroom.grades.state import ClassState
from harness.classroom.record import ClassRecord
from harness.classroom.store.folder import SUMMARY
from harness.review.dossier import CASES_OF_STYLE, Row, named_in, row_of
from harness.review.names import handle_of


@dataclass(frozen=True)
class Snapshot:
    # It grows with each change. The second is the version at which the students or their order last changed.
    version: int
    listed_at: int
    overview: Overview
    # By id: the key that each grade was worked out under, and each row with the version at which it last changed.
    keys: Mapping[str, str]
    rows: Mapping[str, tuple[int, Row]]
    # By handle.
    ids: Mapping[str, str]

    @property
    def state(self) -> ClassState:
        return self.overview.state

    @cached_property
    def queue(self) -> list[Case]:
        return [case for case in self.overview.cases if case.kind not in CASES_OF_STYLE]


class LiveClass:
    def __init__(self, record: ClassRecord) -> None:
        self._record = record
        self._turn = threading.Lock()
        self._updated = self._last_update()
        # It may be a moment old, and asking for it never waits.
        self.last = _looked_over(self.state(), None)

    def state(self) -> ClassState:
        """The class as it is now. A state with a doubt about a download is not cached: play can clear the doubt."""
        state = self._record.state()
        return ClassState(state.folder, state.history, state) if state.doubted_downloads else state

    def current(self) -> Snapshot:
        with self._turn:
            # Taken before anything is read, so that a change meanwhile is noticed the next time.
            updated, state, last = self._last_update(), self.state(), self.last
            if updated != self._updated:
                self.last, self._updated = _looked_over(state, last), updated
            elif len(state.history.changes) > len(last.state.history.changes):
                self.last = _with_entries(state, last)
            return self.last

    def _last_update(self) -> int:
        """Changes when files were played or copies searched for, since both end by writing the summary."""
        return time_of(self._record.folder.path / SUMMARY)


def time_of(path: Path) -> int:
    """When a file was last written, or 0 if it is absent."""
    with suppress(FileNotFoundError):
        return path.stat().st_mtime_ns
    return 0


def _with_entries(state: ClassState, last: Snapshot) -> Snapshot:
    new = list(state.history.subjects(state.history.changes[len(last.state.history.changes) :]))
    if state.roll is not last.state.roll or any(each.is_for_all for each in new):
        return _looked_over(state, last)
    named = named_in(new, state)
    keys = {**last.keys, **{each: state.key_of(state.student(each)) for each in named}}
    regraded = {each: state.graded(each).grade for each in named if keys[each] != last.keys[each]}
    grades = [regraded.get(grade.who.id, grade) for grade in last.overview.grades]
    overview, version = Overview(state, grades, last.overview.search), last.version + 1
    return Snapshot(version, last.listed_at, overview, keys, _rows(overview, regraded, last, version), last.ids)


def _looked_over(state: ClassState, last: Snapshot | None) -> Snapshot:
    """Anybody's grade may have changed, by the log or by what was played."""
    keys, reported = {each.who.id: state.key_of(each) for each in state.students}, still_valid(state)
    known = {key: last.overview.by_id[key] for key in keys if last.keys.get(key) == keys[key]} if last else {}

    def grade_of(key: str) -> Grade:
        if key in reported:
            return reported[key].grade
        return known[key] if key in known and not _lacks_a_score(known[key]) else state.graded(key).grade

    overview = Overview(state, list(map(grade_of, keys)), last_search(state.folder))
    changed = {key for key, grade in overview.by_id.items() if known.get(key) != grade}
    version = last.version + 1 if last else 1
    if last and list(keys) == list(last.keys):
        return Snapshot(version, last.listed_at, overview, keys, _rows(overview, changed, last, version), last.ids)
    ids = {handle_of(key): key for key in keys}
    return Snapshot(version, version, overview, keys, _rows(overview, keys, None, version), ids)


def _lacks_a_score(grade: Grade) -> bool:
    return any(part.earned is None for part in grade.parts.values()) or any(
        case.kind == NOT_GRADED for case in grade.cases
    )


def _rows(
    overview: Overview, changed: Collection[str], last: Snapshot | None, version: int
) -> dict[str, tuple[int, Row]]:
    rows, cases = dict(last.rows) if last else {}, overview.cases_by_student
    differing = set(overview.cases).symmetric_difference(last.overview.cases if last else ())
    touched = {*changed, *(key for case in differing for key in case.students)}
    for key in filter(touched.__contains__, overview.by_id):
        rows[key] = version, row_of(overview.by_id[key], overview.state.student(key).decisions, cases.get(key, ()))
    return rows
