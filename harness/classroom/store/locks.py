"""A lock that holds between threads and between processes, and ends with a process that is killed."""

import errno
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryFile

from harness.classroom.store.errors import FolderError

# SQLite does not hear Ctrl-C while it waits, so a long wait is made of short ones.
_SECONDS_A_TRY, _SILENT_TRIES = 0.1, 10


def require_locks(folder: Path) -> None:
    """SQLite takes a file system without locks for a database that is always busy."""
    if sys.platform != "win32":
        import fcntl

        try:
            with TemporaryFile(dir=folder) as file:
                fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            if error.errno in (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP):
                raise FolderError(f"the file system of {folder} has no locks. Keep the class on a local disk") from None


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Waits for its turn. The file is an empty SQLite database."""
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
