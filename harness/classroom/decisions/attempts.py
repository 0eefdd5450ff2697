"""What a student handed in, as it is kept and as it is read again."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from itertools import groupby
from typing import NamedTuple

from harness.classroom.store import FolderError
from harness.classroom.store.kept_files import KeptFiles, digest_of
from harness.classroom.store.log import Change
from harness.intake.downloads import ANONYMOUS_ID, CANVAS_ID, Student
from harness.intake.entries import A_FOLDER, Entry, Unreadable
from harness.intake.members import Refused
from harness.intake.names import without_copy_mark
from harness.intake.submission import File
from harness.model.rubric import Rubric
from harness.model.settings import Limits
from harness.support.errors import InputError
from harness.support.text import MIB


class KeptFile(NamedTuple):
    path: tuple[str, ...]
    name: str
    size: int = 0
    modified: float = 0
    # Its name among the kept files. Empty if it was too large or could not be read.
    digest: str = ""
    # Why it was not read: by the student's doing, or by the download's or the machine's.
    refusal: str = ""
    damage: str = ""
    archives_around: int = 0
    # These four are as in the download's File.
    upload: int = 0
    late: bool | None = None
    time: str = ""
    due: str = ""


@dataclass(frozen=True, kw_only=True)
class Attempt(Change, kind="attempt"):
    """The files that a student handed in together, as one download held them."""

    # The same in every download that holds these files, whatever their dates.
    key: str
    files: tuple[KeptFile, ...]
    # The parts that it had a file for when it arrived.
    parts: tuple[str, ...] = ()
    # The key of the Download.
    download: str = ""
    # The system's title or number for the assignment, if the download tells.
    assignment: str = ""
    # Who the download says they are.
    name: str = ""
    layout: str = ""
    section: str = ""
    aliases: tuple[str, ...] = ()

    @property
    def order(self) -> tuple[bool, int, float, str]:
        """A sort key, oldest first: by the system's own count, or without one by the dates of the files."""
        upload = max(file.upload for file in self.files)
        return not upload, upload, max(file.modified for file in self.files), self.key

    @property
    def paths(self) -> list[str]:
        return ["/".join(file.path) for file in self.files if file.path[-1] != A_FOLDER]

    @property
    def outline(self) -> list[tuple[tuple[str, ...], int, int]]:
        """What is known of its files even if they cannot be read."""
        return [(file.path, file.size, file.upload) for file in self.files]

    def opened(self, kept: KeptFiles) -> list[File]:
        """Its files as they were in the download. Raises FolderError if the copy of one is damaged."""
        for file in self.files:
            if file.digest:
                kept.check(file.digest, f"{file.name} in the download of {self.student}")
        return [
            File(
                Entry(
                    *(file.path, file.size, file.modified, partial(_chunks, file, kept)),
                    *(file.refusal, file.archives_around),
                ),
                *(file.name, file.upload, file.late),
                time=datetime.fromisoformat(file.time) if file.time else None,
                due=datetime.fromisoformat(file.due) if file.due else None,
            )
            for file in self.files
        ]


def attempts_of(student: Student, kept: KeptFiles, rubric: Rubric) -> Iterator[Attempt]:
    """Stores a student's files from a download, and groups them into attempts."""
    in_order = sorted(student.files, key=lambda file: (file.upload, file.entry.path))
    is_canvas = student.layout in (CANVAS_ID, ANONYMOUS_ID)
    by_number = (list(group) for _, group in groupby(in_order, lambda file: file.upload))
    for group in _canvas_attempts(in_order, rubric) if is_canvas else by_number:
        files = tuple(_kept(file, kept, rubric.limits) for file in group)
        facts = [(each.path, each.digest or each.size, each.damage, each.upload, *each.due.split()) for each in files]
        yield Attempt(
            student=student.id,
            key=digest_of([json.dumps(facts).encode()])[:16],
            files=files,
            assignment=student.assignments.get(files[0].upload, ""),
            name=student.name,
            layout=student.layout,
            section=student.section,
            aliases=student.aliases,
        )


def _canvas_attempts(files: Iterable[File], rubric: Rubric) -> list[list[File]]:
    """Splits a student's Canvas files into attempts, since staff may unpack several downloads into one folder. Canvas
    numbers files, not attempts, so a new attempt begins where a name repeats or the late mark changes."""
    attempts: list[list[File]] = []
    names: set[str] = set()
    for file in files:
        name = min((without_copy_mark(file.name, kind) for kind in rubric.kinds), key=len)
        if not attempts or name in names or file.late != attempts[-1][0].late:
            attempts.append([])
            names.clear()
        attempts[-1].append(file)
        names.add(name)
    return attempts


def _kept(file: File, kept: KeptFiles, limits: Limits) -> KeptFile:
    entry = file.entry
    found = KeptFile(
        *(entry.path, file.name, entry.size, entry.modified),
        refusal=entry.refusal,
        archives_around=entry.archives_around,
        upload=file.upload,
        late=file.late,
        time=file.time.isoformat() if file.time else "",
        due=file.due.isoformat() if file.due else "",
    )
    most = limits.archive_mib * MIB if entry.is_archive else limits.source_kib << 10
    if entry.refusal or entry.size > most or entry.path[-1] == A_FOLDER:
        return found
    try:
        return found._replace(digest=kept.keep(entry.content(most)))
    except Unreadable as error:
        cause = getattr(error.__context__, "strerror", None)
        return found._replace(damage=cause or "the archive that holds it is damaged")
    except InputError as error:
        # Or else it is larger than it said.
        is_refused = isinstance(error.__context__, Refused)
        return found._replace(refusal=str(error.__context__)) if is_refused else found._replace(size=most + 1)
    except FolderError:
        raise
    except Exception as error:
        return found._replace(damage=f"internal error: {error!r}"[:500])


def _chunks(file: KeptFile, kept: KeptFiles) -> Iterable[bytes]:
    if not file.digest:
        raise OSError(
            0, file.damage or "it was too large to keep under the limits of the time; give its download again"
        )
    return kept.chunks(file.digest)
