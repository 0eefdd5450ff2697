"""A results folder: the names of its files, how they are written, and the lock that a writer holds."""

import errno
import hashlib
import os
import re
import sqlite3
import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

from harness.classroom.store import FolderError, writing_to
from harness.classroom.store.database import Database, transaction
from harness.classroom.store.kept_files import KeptFiles
from harness.support.errors import InputError
from harness.support.files import write_atomically

# The record.
DATABASE, RUBRIC, FILES = "record.db", "rubric.toml", "files"
# What is written from it.
GRADES, WORKBOOK, CANVAS, CASES = "grades.csv", "grades.xlsx", "canvas.csv", "cases.csv"
INDEX, SUMMARY, RESULTS, FEEDBACK, HELD = "index.html", "summary.txt", "results", "feedback", "held"
SIMILAR, UPLOAD = "similar", "upload"
GRADEBOOK, FEEDBACK_ZIP = f"{UPLOAD}/gradebook.csv", f"{UPLOAD}/feedback.zip"
UPLOADS = (GRADEBOOK, FEEDBACK_ZIP, CANVAS)
OUTPUTS = (GRADES, WORKBOOK, CANVAS, CASES, INDEX, SUMMARY, RESULTS, FEEDBACK, HELD, SIMILAR, UPLOAD)
OWN_NAMES = (DATABASE, RUBRIC, FILES, *OUTPUTS)

_LOCK = ".lock"
_LONGEST_STEM = 120
_AWKWARD = re.compile(r"[^\w .,'()+@-]|^\W")
_DEVICE_OF_WINDOWS = re.compile(r"(con|prn|aux|nul|(com|lpt)\d) *(\.|$)", re.IGNORECASE)
# SQLite does not hear Ctrl-C while it waits, so a long wait is made of short ones.
_SECONDS_A_TRY, _SILENT_TRIES = 0.1, 10


@cache
def stem_of(student_id: str) -> str:
    """The stem of a student's file names: their id, or a safe form of it with a hash."""
    stem = _AWKWARD.sub("_", student_id)
    if os.name == "nt" and _DEVICE_OF_WINDOWS.match(stem):
        stem = f"_{stem}"
    data = student_id.encode(errors="backslashreplace")
    if stem == student_id and 0 < len(data) <= _LONGEST_STEM:
        return stem
    return f"{stem[:30]}~{hashlib.sha256(data).hexdigest()[:12]}"


class ClassFolder(NamedTuple):
    path: Path
    # See KeptFiles.
    staging: Path | None = None

    @property
    def files(self) -> KeptFiles:
        return KeptFiles(self.path / FILES, self.staging)

    def reading(self) -> AbstractContextManager[Database]:
        return transaction(self.path / DATABASE)

    def writing(self) -> AbstractContextManager[Database]:
        return transaction(self.path / DATABASE, writes=True)

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Makes the folder, and holds the lock on its files. The database has its own lock, and does not need this."""
        try:
            self.path.mkdir(0o700, parents=True, exist_ok=True)
            # Mode 770 is how staff share a folder. Any other access is an accident of how it was made or copied.
            if os.name == "posix" and self.path.stat().st_mode & 0o077 not in (0, 0o070):
                self.path.chmod(0o700)
        except OSError as error:
            raise InputError(f"cannot write to {self.path}: {error.strerror}") from None
        require_locks(self.path)
        with _locked(self.path / _LOCK):
            for folder in ("", RESULTS, FEEDBACK, HELD, UPLOAD, SIMILAR):
                self.drop(*(f"./{folder}/{name}" for name in self.names_in(folder) if name.endswith(".partial")))
            yield

    def names_in(self, folder: str) -> list[str]:
        return os.listdir(self.path / folder) if (self.path / folder).is_dir() else []

    def write(self, name: str, content: str | bytes, is_secret: bool = False) -> None:
        path = self.path / name
        with writing_to(path):
            path.parent.mkdir(0o700, parents=True, exist_ok=True)
            write_atomically(path, content)
            if is_secret:
                path.chmod(0o600)

    def drop(self, *names: str) -> None:
        for name in names:
            with writing_to(self.path / name):
                (self.path / name).unlink(missing_ok=True)

    def check_distinct(self, ids: Iterable[str]) -> None:
        """Raises InputError if two ids would name one file, as they can where letter case is ignored."""
        if os.path.exists(self.path / _LOCK.upper()):
            seen: dict[str, str] = {}
            for each in ids:
                if (other := seen.setdefault(each.casefold(), each)) != each:
                    raise InputError(f"the students {other} and {each} would share their files here; rename one")


def require_locks(folder: Path) -> None:
    """Raises FolderError on a file system without locks, where SQLite would wait for ever."""
    if sys.platform != "win32":
        import fcntl

        try:
            with TemporaryFile(dir=folder) as file:
                fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            if error.errno in (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP):
                raise FolderError(f"the file system of {folder} has no locks. Keep the class on a local disk") from None


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    """Waits for a lock on `path`, an empty SQLite file. It binds threads and processes, and a kill releases it."""
    try:
        connection = sqlite3.connect(path, timeout=_SECONDS_A_TRY, isolation_level=None)
    except sqlite3.Error as error:
        raise FolderError(f"cannot write to {path.parent}: {error}") from None
    with closing(connection):
        tries = 0
        while not _take(connection, path):
            if (tries := tries + 1) == _SILENT_TRIES:
                print("Waiting for another msweep command that is writing this class...", file=sys.stderr, flush=True)
        yield


def _take(connection: sqlite3.Connection, path: Path) -> bool:
    try:
        connection.execute("PRAGMA journal_mode = OFF")
        connection.execute("BEGIN EXCLUSIVE")
    except sqlite3.Error as error:
        # Only a lock that is held elsewhere is worth waiting for. Python 3.10 gives no error codes.
        if "locked" not in str(error):
            raise FolderError(f"cannot lock {path}: {error}") from None
        return False
    return True
