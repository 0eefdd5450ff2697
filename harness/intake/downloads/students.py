"""From the claims of every download to one list of students. Nothing here depends on the order of the downloads."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from harness.intake.downloads.claims import FOLDER_NAME, Claim, Context, have_same_bytes
from harness.intake.downloads.layouts import WITH_OWN_IDS
from harness.intake.entries import A_FOLDER
from harness.intake.submission import File
from harness.support.errors import InputError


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
    if len(systems) > 1 and systems & WITH_OWN_IDS:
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
