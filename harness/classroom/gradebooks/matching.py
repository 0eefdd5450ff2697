"""Which person of a gradebook each student of a download is."""

from collections.abc import Sequence
from typing import NamedTuple

from harness.classroom.gradebooks.reading import Gradebook, Person


class Submitter(NamedTuple):
    id: str
    name: str
    # As --layout names it.
    layout: str
    # Other ids, addresses and names that the downloads gave.
    aliases: Sequence[str] = ()


class Matching(NamedTuple):
    # By the submitter's id.
    people: dict[str, Person]
    # Who handed in nothing, by the id that they should get. It is no submitter's id. Somebody who may be one of the
    # unmatched submitters is not here, and so keeps their cell.
    absent: dict[str, Person]
    # By the submitter's id, why they are not in `people`.
    problems: dict[str, str]


def match_students(book: Gradebook, students: Sequence[Submitter]) -> Matching:
    """Give it everybody who handed in, the excluded too. Their order does not matter."""
    raise NotImplementedError
