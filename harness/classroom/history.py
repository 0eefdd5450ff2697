"""Every decision of staff, in a SQLite table that only grows. An undo is an entry too."""

import getpass
import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from datetime import datetime, timezone
from pathlib import Path
from typing import Any, NamedTuple

from harness.classroom.folder import Unwritable

UNDO = "undo"
_SECONDS_OF_PATIENCE = 60
_TABLE = (
    "CREATE TABLE IF NOT EXISTS history (number INTEGER PRIMARY KEY, step INTEGER NOT NULL, student TEXT NOT NULL, "
    "time TEXT NOT NULL, entry TEXT NOT NULL)",
    "CREATE INDEX IF NOT EXISTS by_student ON history (student)",
    "CREATE INDEX IF NOT EXISTS by_kind ON history (json_extract(entry, '$.kind'))",
)


class Decision(NamedTuple):
    student: str
    kind: str
    # Empty for the whole submission.
    part: str = ""
    # What the kind needs, as JSON can hold it. A new kind therefore needs no new format.
    values: Mapping[str, Any] = {}
    comment: str = ""
    # Whether it is a row of a sheet, which the next sheets replace.
    from_sheet: bool = False
    # The key of the student's newest attempt at the time. It settles no case about a later one.
    attempt: str = ""
    author: str = ""
    # The history fills in the rest. Entries that were made together share a step.
    number: int = 0
    step: int = 0
    time: str = ""

    @property
    def content(self) -> str:
        """Equal for two decisions that say the same."""
        return json.dumps([self.student, self.kind, self.part, self.values, self.comment], sort_keys=True)

    def undone(self, comment: str = "") -> "Decision":
        return Decision(self.student, UNDO, self.part, {"number": self.number}, comment)


_IN_THE_ENTRY = ("kind", "part", "values", "comment", "from_sheet", "attempt", "author")


def in_force(history: Sequence[Decision]) -> list[Decision]:
    undone = {entry.values["number"] for entry in history if entry.kind == UNDO}
    return [entry for entry in history if entry.kind != UNDO and entry.number not in undone]


def current_user() -> str:
    with suppress(KeyError, OSError, ImportError):
        return getpass.getuser()
    return "unknown"


def _as_key(student: str) -> str:
    """An id may come from a file's name that is no valid Unicode, which SQLite would refuse."""
    return json.dumps(student)


class History:
    """Each belongs to one thread. Get it from `reading` or `writing`."""

    def __init__(self, connection: sqlite3.Connection | None) -> None:
        self._connection = connection

    def entries(
        self, students: Iterable[str] | None = None, kinds: Iterable[str] | None = None, after: int = 0
    ) -> list[Decision]:
        """Oldest first."""
        if not self._connection:
            return []
        wanted = {} if students is None else {"student": list(map(_as_key, students))}
        if kinds is not None:
            wanted["json_extract(entry, '$.kind')"] = list(kinds)
        where = " AND ".join(f"{column} IN ({', '.join('?' * len(keys))})" for column, keys in wanted.items())
        query = (
            f"SELECT number, step, student, time, entry FROM history WHERE {where or 1} AND number > ? ORDER BY number"
        )
        keys = [key for each in wanted.values() for key in each]
        return [
            Decision(json.loads(student), **_known_keys(json.loads(entry)), number=number, step=step, time=time)
            for number, step, student, time, entry in self._connection.execute(query, [*keys, after])
        ]

    def last_number(self) -> int:
        query = "SELECT coalesce(max(number), 0) FROM history"
        return int(self._connection.execute(query).fetchone()[0]) if self._connection else 0

    def append(self, decisions: Iterable[Decision], author: str) -> list[Decision]:
        assert self._connection
        first = self.last_number() + 1
        time = datetime.now(timezone.utc).isoformat(timespec="seconds")
        added = [
            decision._replace(author=author, number=number, step=first, time=time)
            for number, decision in enumerate(decisions, first)
        ]
        rows = (
            (each.number, first, _as_key(each.student), time, json.dumps(_known_keys(each._asdict()))) for each in added
        )
        self._connection.executemany("INSERT INTO history VALUES (?, ?, ?, ?, ?)", rows)
        return added


def _known_keys(entry: Mapping[str, Any]) -> dict[str, Any]:
    return {key: entry[key] for key in _IN_THE_ENTRY if key in entry}


@contextmanager
def reading(path: Path) -> Iterator[History]:
    if not path.exists():
        yield History(None)
        return
    with _connected(path, "read") as connection:
        # A kill during the very first write leaves a file without the table.
        has_table = connection.execute("SELECT 1 FROM sqlite_master").fetchone()
        yield History(connection if has_table else None)


@contextmanager
def writing(path: Path) -> Iterator[History]:
    """Nobody else writes meanwhile. All that was appended is on the disk when it ends, or after an error none of it."""
    with _connected(path, "record the decision in") as connection:
        connection.execute("PRAGMA synchronous = EXTRA")
        connection.execute("BEGIN IMMEDIATE")
        for statement in _TABLE:
            connection.execute(statement)
        yield History(connection)
        connection.execute("COMMIT")


@contextmanager
def _connected(path: Path, purpose: str) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(path, timeout=_SECONDS_OF_PATIENCE, isolation_level=None)) as connection:
            yield connection
    except sqlite3.Error as error:
        raise Unwritable(f"cannot {purpose} {path}: {error}") from None
