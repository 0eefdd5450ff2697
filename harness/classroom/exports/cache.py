"""A cache of each student's grade, so that a decision regrades only the students whom it concerns."""

import io
import pickle
from contextlib import suppress
from typing import Any, NamedTuple

from harness.classroom.gradebooks.returns import Returned
from harness.classroom.grades.cases import Case
from harness.classroom.grades.course import Identity
from harness.classroom.grades.grade import Grade, PartGrade
from harness.classroom.grades.state import ClassState
from harness.classroom.grades.totals import Line
from harness.classroom.store.database import Database

GRADES, SHARES = "grades", "shares"


class Reported(NamedTuple):
    # From ClassState.key_of.
    key: str
    grade: Grade
    # The digests of the student's files in the folder, by path.
    reports: dict[str, str]


_RECORDS = {
    (each.__module__, each.__name__): each for each in (Reported, Returned, Grade, PartGrade, Line, Case, Identity)
}


class _Unpickler(pickle.Unpickler):
    """Loads only the cache's own records, since a results folder from somebody else must not run code."""

    def find_class(self, module: str, name: str) -> type:
        return _RECORDS[module, name]


def packed(record: Reported | Returned | None) -> bytes:
    return pickle.dumps(record, 5)


def shelf_of(opened: Database, shelf: str) -> dict[str, Any]:
    """One shelf of the cache, by the stem of each student's files. What cannot be read is left out."""
    found = {}
    for stem, data in opened.shelf(shelf).items():
        with suppress(Exception):
            found[stem] = _Unpickler(io.BytesIO(data)).load()
    return found


def still_valid(state: ClassState) -> dict[str, Reported]:
    """Loads the cached grades by student id, and drops stale ones."""
    with state.folder.reading() as opened:
        cached: dict[str, Reported] = shelf_of(opened, GRADES)
    found = ((student, cached.get(student.who.stem)) for student in state.students)
    return {student.who.id: each for student, each in found if each and each.key == state.key_of(student)}


def current_grades(state: ClassState) -> list[Grade]:
    """Everybody's grade, in the order of names. It writes nothing and plays nothing."""
    valid = still_valid(state)
    return [valid[key].grade if key in valid else state.graded(key).grade for key in state.roll.students]
