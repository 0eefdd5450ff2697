"""A class that was never graded, for the pages and tables that only show one."""

from pathlib import Path

from harness.classroom.copies.findings import Search
from harness.classroom.decisions.settings import Column, Parts
from harness.classroom.exports.overview import Overview
from harness.classroom.grades.roll import Roll
from harness.classroom.grades.state import ClassState
from harness.classroom.store.folder import ClassFolder
from harness.classroom.store.log import History


def overview_with(grades, cases=(), assignment=""):
    state = ClassState(
        ClassFolder(Path()), History().with_entry([Parts(names=("P1-2",)), Column(title=assignment)], "")
    )
    state.roll = Roll([grade.who for grade in grades])
    overview = Overview(state, grades, Search())
    overview.cases = list(cases)
    return overview
