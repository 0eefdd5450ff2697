"""What the readers share. A reader takes the entries of one folder, and says whose each is."""

from calendar import timegm
from collections.abc import Sequence
from datetime import datetime
from enum import IntEnum
from typing import NamedTuple

from harness.intake.entries import A_FOLDER, Entry
from harness.intake.submission import File
from harness.model.rubric import Rubric
from harness.support.errors import InputError

# What a student's id is: Canvas's user id, its stand-in under anonymous grading, or the name of a folder or archive.
CANVAS_ID, ANONYMOUS_ID, FOLDER_NAME = "canvas", "anonymous", "folder"
FOLDERS = "folders"


class Context(NamedTuple):
    rubric: Rubric
    # What staff asked for, if anything.
    layout: str
    # The ids that are already in the class.
    known: frozenset[str]


class Evidence(IntEnum):
    """How surely a name is a system's. It decides between two readers that take the same files."""

    STRAINED = 0
    PLAUSIBLE = 1
    LIKELY = 2
    # The name holds words that only this system writes.
    MARKED = 3


class Claim(NamedTuple):
    """That a file is a student's."""

    id: str
    name: str
    layout: str
    file: File
    evidence: Evidence = Evidence.MARKED
    aliases: tuple[str, ...] = ()
    section: str = ""
    # The download, or the folder or archive in it, that held the file.
    source: str = ""
    # The system's title or number for the assignment, if its names tell.
    assignment: str = ""


class Found(NamedTuple):
    claims: list[Claim]
    # The top-level names of the system's own pages and metadata.
    paperwork: Sequence[str] = ()
    # The top-level names that are the system's but have no owner, each with the reason.
    ownerless: Sequence[tuple[str, str]] = ()


def file_of(entry: Entry, flat_name: str | None, upload: int = 0, time: datetime | None = None) -> File:
    """`flat_name` is the student's name for the file, where the system has put its own words before it."""
    name = entry.path[-1] if len(entry.path) > 1 or not flat_name else flat_name
    return File(entry, name, upload or (timegm(time.utctimetuple()) if time else 0), None, False, time, entry.path[0])


def empty_folder(name: str) -> Entry:
    """Stands for an attempt without files, so that its student is still in the class."""
    return Entry((name, A_FOLDER), 0, 0, list)


def have_same_bytes(one: Entry, other: Entry, context: Context) -> bool:
    """Files too large to be sources are compared by size and time, since they may be slow to unpack."""
    most = context.rubric.limits.source_kib << 10
    if one.size != other.size or one.size > most:
        return (one.size, one.modified) == (other.size, other.modified)
    try:
        return one.read(most) == other.read(most)
    except InputError:
        return False
