"""The people and the grade columns of an exported gradebook."""

from typing import NamedTuple


class Person(NamedTuple):
    # The row's line in the file.
    line: int
    name: str
    section: str


class Column(NamedTuple):
    heading: str
    maximum: float | None


class Gradebook(NamedTuple):
    # canvas, brightspace, moodle or blackboard
    system: str
    people: list[Person]


def read_gradebook(data: bytes, name: str) -> Gradebook:
    """`name` is for messages."""
    raise NotImplementedError


def find_column(book: Gradebook, assignment: str = "") -> Column:
    """By heading, title or id. With no `assignment`, the only column there is. A refusal lists the choices."""
    raise NotImplementedError
