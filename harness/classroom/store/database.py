"""The SQLite file of a class: its log, what was measured, the totals that each entry moved, and a cache."""

import os
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from harness.classroom.store import FolderError, writing_to
from harness.classroom.store.log import KINDS, Change, History
from harness.classroom.store.stored import from_stored, stored_text
from harness.model.parts import Part
from harness.support.errors import InputError

FORMAT = 3
_SECONDS_OF_PATIENCE = 60
_TABLES = f"""
    CREATE TABLE changes (number INTEGER PRIMARY KEY, entry INTEGER, time TEXT, author TEXT, kind TEXT, body TEXT);
    CREATE TABLE measurements (key TEXT PRIMARY KEY, body TEXT);
    CREATE TABLE moves (number INTEGER PRIMARY KEY, entry INTEGER, student BLOB, before TEXT, after TEXT);
    CREATE INDEX moves_by_student ON moves (student);
    CREATE TABLE notes (name TEXT PRIMARY KEY, value TEXT);
    CREATE TABLE cache (shelf TEXT, name TEXT, value BLOB, PRIMARY KEY (shelf, name));
    PRAGMA user_version = {FORMAT};
"""
# An id may come from a file's name that is no valid Unicode, which SQLite would refuse as text.
_ID_ENCODING = ("utf-8", "surrogatepass")


class Measurement(NamedTuple):
    part: Part
    # The versions of msweep and of the compiler that played it.
    tools: str = ""


class Move(NamedTuple):
    """A change of one student's total, as it is shown. A side is empty while they are not in the class."""

    entry: int
    student: str
    before: str
    after: str


class Database:
    """One transaction. Get it from `transaction`."""

    def __init__(self, connection: sqlite3.Connection, path: Path) -> None:
        self._run, self._run_many, self._path = connection.execute, connection.executemany, path

    def history(self, known: History) -> History:
        """The whole log. Only the changes that `known` lacks are read."""
        rows = self._run("SELECT * FROM changes WHERE number > ? ORDER BY number", [len(known.changes)]).fetchall()
        if unknown := {row[4] for row in rows} - KINDS.keys():
            raise InputError(f"{self._path} holds a {min(unknown)!r}, which needs a later version of msweep")
        try:
            new = [
                from_stored(body, KINDS[kind], number=number, entry=entry, time=time, author=author)
                for number, entry, time, author, kind, body in rows
            ]
        except ValueError:
            raise damaged(self._path) from None
        return History([*known.changes, *new]) if new else known

    def append(self, changes: Iterable[Change]) -> None:
        def row(each: Change) -> tuple[object, ...]:
            body = stored_text(replace(each, number=0, entry=0, time="", author=""))
            return each.number, each.entry, each.time, each.author, each.kind, body

        self._run_many("INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?)", map(row, changes))

    def measurement(self, key: str) -> Measurement | None:
        row = self._run("SELECT body FROM measurements WHERE key = ?", [key]).fetchone()
        try:
            return from_stored(row[0], Measurement) if row else None
        except ValueError:
            raise damaged(self._path) from None

    def put_measurements(self, texts: Mapping[str, str]) -> None:
        self._run_many("REPLACE INTO measurements VALUES (?, ?)", texts.items())

    def moves(self, after: int = 0) -> list[Move]:
        rows = self._run("SELECT entry, student, before, after FROM moves WHERE number > ? ORDER BY number", [after])
        return [Move(entry, student.decode(*_ID_ENCODING), before, after) for entry, student, before, after in rows]

    def count_of_moves(self) -> int:
        return int(self._run("SELECT coalesce(max(number), 0) FROM moves").fetchone()[0])

    def totals(self, of: Collection[str] | None = None) -> dict[str, str]:
        """The last recorded total of each of these students, or of everybody."""
        query = "SELECT student, after, max(number) FROM moves {} GROUP BY student"
        if of is None:
            rows = self._run(query.format("")).fetchall()
        else:
            rows = [
                row for each in of for row in self._run(query.format("WHERE student = ?"), [each.encode(*_ID_ENCODING)])
            ]
        return {student.decode(*_ID_ENCODING): after for student, after, _ in rows if after}

    def add_moves(self, moves: Iterable[Move]) -> None:
        rows = ((entry, student.encode(*_ID_ENCODING), before, after) for entry, student, before, after in moves)
        self._run_many("INSERT INTO moves VALUES (NULL, ?, ?, ?, ?)", rows)

    def note(self, name: str) -> str:
        row = self._run("SELECT value FROM notes WHERE name = ?", [name]).fetchone()
        return str(row[0]) if row else ""

    def put_note(self, name: str, value: str) -> None:
        self._run("REPLACE INTO notes VALUES (?, ?)", [name, value])

    def shelf(self, shelf: str) -> dict[str, bytes]:
        """One part of the cache, by name. All that is cached can be worked out again."""
        return dict(self._run("SELECT name, value FROM cache WHERE shelf = ?", [shelf]))

    def cached(self, shelf: str, name: str) -> bytes:
        row = self._run("SELECT value FROM cache WHERE shelf = ? AND name = ?", [shelf, name]).fetchone()
        return bytes(row[0]) if row else b""

    def cache(self, shelf: str, values: Mapping[str, bytes]) -> None:
        self._run_many("REPLACE INTO cache VALUES (?, ?, ?)", ((shelf, *each) for each in values.items()))

    def uncache(self, shelf: str, names: Iterable[str]) -> None:
        self._run_many("DELETE FROM cache WHERE shelf = ? AND name = ?", ((shelf, each) for each in names))

    def keep_only(self, shelf: str, names: Sequence[str]) -> None:
        self.uncache(shelf, {row[0] for row in self._run("SELECT name FROM cache WHERE shelf = ?", [shelf])} - {*names})

    def check_whole(self) -> None:
        """Raises FolderError if the file was cut short, which SQLite itself would not notice."""
        version, pages, size = (
            self._run(f"PRAGMA {name}").fetchone()[0] for name in ("user_version", "page_count", "page_size")
        )
        if version > FORMAT:
            raise InputError(f"{self._path} has format {version}, which needs a later version of msweep")
        if version != FORMAT or self._path.stat().st_size < pages * size:
            raise damaged(self._path)


def damaged(path: Path) -> FolderError:
    return FolderError(f"{path} is missing or damaged, and holds every decision. Restore it from a backup")


def create(path: Path) -> None:
    """Makes an empty database, which appears whole or not at all. Hold the folder's lock."""
    unfinished = path.with_name(f".{path.name}.partial")
    with writing_to(path):
        unfinished.unlink(missing_ok=True)
        try:
            with closing(sqlite3.connect(unfinished)) as connection:
                connection.executescript(f"BEGIN; {_TABLES} COMMIT;")
        except sqlite3.Error as error:
            raise OSError(str(error)) from None
        os.replace(unfinished, path)


@contextmanager
def transaction(path: Path, writes: bool = False) -> Iterator[Database]:
    """Opens the database for one transaction, which is saved whole or not at all. A writer waits for other writers."""
    if not path.is_file():
        raise damaged(path)
    try:
        with closing(sqlite3.connect(path, timeout=_SECONDS_OF_PATIENCE, isolation_level=None)) as connection:
            connection.execute("PRAGMA synchronous = EXTRA")
            connection.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
            database = Database(connection, path)
            database.check_whole()
            yield database
            connection.execute("COMMIT")
    except sqlite3.OperationalError as error:
        raise FolderError(f"cannot {'write' if writes else 'read'} {path}: {error}") from None
    except sqlite3.DatabaseError:
        raise damaged(path) from None
