"""A class that was never graded, for the pages and tables that only show one."""

from pathlib import Path

from harness.assignments.registry import read_rubric
from harness.classroom.course import Course
from harness.classroom.folder import ClassFolder
from harness.classroom.overview import Overview
from harness.classroom.records import ClassState
from harness.classroom.roll import roll_of


def overview_with(grades, cases=(), assignment=""):
    course = Course(ClassFolder(Path()), read_rubric(), (), ("P1-2",))
    roll = roll_of([grade.who for grade in grades], None)
    return Overview(course, ClassState(0, assignment=assignment), roll, grades, cases)
