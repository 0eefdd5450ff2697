"""Claims that a file is a student's, which each layout's reader makes, and the students that they add up to."""

from calendar import timegm
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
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

# Their ids are numbers of their own, so the same number in another system is somebody else.
_NUMBERING = {"canvas", "brightspace", "moodle"}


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


@dataclass(slots=True)
class Student:
    id: str
    # That of the newest attempt, or the id if the download gives none.
    name: str
    # Says what the id is: "canvas", "anonymous", "folder", or the name of another system in LAYOUTS.
    layout: str
    # Of every attempt, oldest first. It is never empty: an attempt without files has an entry for its folder.
    files: list[File] = field(default_factory=list)
    # The folder or archive of their section, if the download has sections.
    section: str = ""
    # Other keys that a roster may know them by: a login, an email, a student number.
    aliases: tuple[str, ...] = ()
    # By a file's `upload`: the system's title or number for the assignment, if its names tell.
    assignments: dict[int, str] = field(default_factory=dict)


def students_of(claims: list[Claim], context: Context) -> list[Student]:
    # Gradescope knows a student by their email until their id is entered.
    ids_with = defaultdict(set)
    for claim in claims:
        for alias in claim.aliases:
            if "@" in alias and alias != claim.id:
                ids_with[alias].add(claim.id)
    by_id = defaultdict(list)
    for claim in claims:
        others = ids_with.get(claim.id, set())
        by_id[min(others) if len(others) == 1 else claim.id].append(claim)
    return [_student(user, by_id[user], context) for user in sorted(by_id)]


def _student(user: str, claims: list[Claim], context: Context) -> Student:
    systems = {claim.layout for claim in claims} - {FOLDER_NAME}
    if len(systems) > 1 and systems & _NUMBERING:
        raise InputError(
            f"the id {user} is in downloads of {' and '.join(sorted(systems))}, and may be two people. "
            "Grade each system's download into a results folder of its own"
        )
    claims.sort(key=lambda claim: (claim.file.upload, claim.file.entry.modified, claim.source, claim.file.entry.path))
    newest_first = claims[::-1]
    name = next((claim.name for claim in newest_first if claim.name not in ("", user)), user)
    section = next((claim.section for claim in newest_first if claim.section), "")
    aliases = tuple(sorted({alias for claim in claims for alias in claim.aliases} - {"", user}))
    files, assignments = _files(newest_first, context)[::-1], {each.file.upload: each.assignment for each in claims}
    return Student(user, name, min(systems, default=FOLDER_NAME), files, section, aliases, assignments)


def _files(claims: list[Claim], context: Context) -> list[File]:
    """A file that two downloads hold is kept once. Two different files with one path are told apart by their source."""
    first_at: dict[tuple[str, ...], File] = {}
    kept = []
    for claim in claims:
        first = first_at.setdefault(claim.file.entry.path, claim.file)
        if first is claim.file or not have_same_bytes(first.entry, claim.file.entry, context):
            kept.append(claim)
    counts = Counter(claim.file.entry.path for claim in kept)
    files = []
    for claim in kept:
        entry = claim.file.entry
        if counts[entry.path] > 1 and entry.path[-1] != A_FOLDER:
            entry = entry._replace(path=(claim.source, *entry.path))
        files.append(claim.file._replace(entry=entry))
    return files
