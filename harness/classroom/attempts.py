"""A student's files from a download, kept as attempts in their record and read from there again."""

import json
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from functools import partial
from itertools import groupby
from typing import Protocol

from harness.classroom.folder import ClassFolder, digest_of
from harness.classroom.records import Attempt, KeptFile, StudentRecord
from harness.intake.downloads import ANONYMOUS_ID, CANVAS_ID, FOLDER_NAME, Student
from harness.intake.entries import A_FOLDER, Entry, Unreadable
from harness.intake.members import Refused
from harness.intake.submission import File
from harness.model.rubric import Limits
from harness.support.errors import InputError
from harness.support.text import MIB


class Store(Protocol):
    def keep(self, chunks: Iterable[bytes]) -> str: ...

    def chunks(self, digest: str) -> Iterable[bytes]: ...


class TrialStore:
    """Holds new files in memory, so that a sheet can be checked against a download before anything is written."""

    def __init__(self, folder: ClassFolder) -> None:
        self._folder = folder
        self._files: dict[str, list[bytes]] = {}

    def keep(self, chunks: Iterable[bytes]) -> str:
        held = list(chunks)
        self._files[digest := digest_of(held)] = held
        return digest

    def chunks(self, digest: str) -> Iterable[bytes]:
        return self._files[digest] if digest in self._files else self._folder.chunks(digest)


def with_downloads(record: StudentRecord, found: Sequence[Student], store: Store, limits: Limits) -> StudentRecord:
    """`found` is the same student in each download that holds them. Their order does not matter."""
    new = [(attempt, student) for student in found for attempt in _attempts_of(student, store, limits)]
    for attempt, student in sorted(new, key=lambda each: (each[0].upload, _modified(each[0]), each[0].key)):
        attempts = _with_attempt(record.attempts, attempt)
        # A folder that staff named for a student's id says nothing new about who they are.
        is_news = attempts[-1].key == attempt.key and (student.layout != FOLDER_NAME or not record.attempts)
        record = record._replace(
            student=student.name if is_news and (student.name != student.id or not record.attempts) else record.student,
            id_kind=student.layout if is_news else record.id_kind,
            section=student.section or record.section,
            aliases=tuple(sorted({*record.aliases, *student.aliases, student.id} - {record.id})),
            late=max(attempt.files, key=lambda file: file.upload).late if is_news else record.late,
            attempts=attempts,
        )
    return record


def _attempts_of(student: Student, store: Store, limits: Limits) -> Iterator[Attempt]:
    # Canvas numbers each file, and a download holds one attempt. The other systems number the attempts.
    is_one = student.layout in (CANVAS_ID, ANONYMOUS_ID)
    in_order = sorted(student.files, key=lambda file: (file.upload, file.entry.path))
    for _, group in groupby(in_order, lambda file: is_one or file.upload):
        files = tuple(_kept(file, store, limits) for file in group)
        facts = [(file.path, file.digest or file.size, file.damage, file.upload) for file in files]
        yield Attempt(digest_of([json.dumps(facts).encode()])[:16], files[-1].upload, files)


def _kept(file: File, store: Store, limits: Limits) -> KeptFile:
    entry = file.entry
    kept = KeptFile(
        *(entry.path, file.name, entry.size, entry.modified),
        refusal=entry.refusal,
        archives_around=entry.archives_around,
        upload=file.upload,
        late=file.late,
        time=file.time.isoformat() if file.time else "",
    )
    most = limits.archive_mib * MIB if entry.is_archive else limits.source_kib << 10
    if entry.refusal or entry.size > most or entry.path[-1] == A_FOLDER:
        return kept
    try:
        return kept._replace(digest=store.keep(entry.content(most)))
    except Unreadable as error:
        cause = getattr(error.__context__, "strerror", None)
        return kept._replace(damage=cause or "the archive that holds it is damaged")
    except InputError as error:
        # Or else it is larger than it said.
        is_refused = isinstance(error.__context__, Refused)
        return kept._replace(refusal=str(error.__context__)) if is_refused else kept._replace(size=most + 1)


def _modified(attempt: Attempt) -> float:
    return max((file.modified for file in attempt.files), default=0)


def _with_attempt(attempts: tuple[Attempt, ...], new: Attempt) -> tuple[Attempt, ...]:
    """It goes last, but before those that the system says are newer. One that was read before changes nothing."""
    for known in attempts:
        # The same bytes with another time are a file that was put back as it once was.
        if known.key == new.key and (known is attempts[-1] or _modified(known) == _modified(new)):
            return attempts
    others = [each for each in attempts if each.key != new.key and not _is_a_damaged_copy(each, new)]
    place = len(others)
    while place and 0 < new.upload < others[place - 1].upload:
        place -= 1
    return (*others[:place], new, *others[place:])


def _is_a_damaged_copy(known: Attempt, new: Attempt) -> bool:
    is_damaged = any(file.damage for file in known.files)
    return is_damaged and [file.path for file in known.files] == [file.path for file in new.files]


def files_of(attempt: Attempt, store: Store) -> list[File]:
    """As they were in the download."""
    return [
        File(
            Entry(
                file.path, file.size, file.modified, partial(_chunks, file, store), file.refusal, file.archives_around
            ),
            *(file.name, file.upload, file.late),
            time=datetime.fromisoformat(file.time) if file.time else None,
        )
        for file in attempt.files
    ]


def _chunks(file: KeptFile, store: Store) -> Iterable[bytes]:
    if not file.digest:
        raise OSError(
            0, file.damage or "it was too large to keep under the limits of the time; give its download again"
        )
    return store.chunks(file.digest)
