"""Locks that hold between threads and between processes, and end with a process that is killed."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from harness.support.errors import InputError

# SQLite does not hear Ctrl-C while it waits, so a long wait is made of short ones.
_SECONDS_A_TRY = 0.1


@contextmanager
def locked(path: Path, refusal: str = "") -> Iterator[None]:
    """Waits for its turn, or with a `refusal` raises that instead. The file is an empty SQLite database."""
    try:
        connection = sqlite3.connect(path, timeout=_SECONDS_A_TRY, isolation_level=None)
    except sqlite3.Error as error:
        raise InputError(f"cannot write to {path.parent}: {error}") from None
    with closing(connection):
        while not _take(connection, path):
            if refusal:
                raise InputError(refusal)
        yield


def _take(connection: sqlite3.Connection, path: Path) -> bool:
    try:
        connection.execute("PRAGMA journal_mode = OFF")
        connection.execute("BEGIN EXCLUSIVE")
    except sqlite3.Error as error:
        # Python 3.10 gives no error codes. Only a lock that is held elsewhere is worth waiting for.
        if "locked" not in str(error):
            raise InputError(f"cannot lock {path}: {error}") from None
        return False
    return True
