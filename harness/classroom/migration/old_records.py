"""The files of formats 1 and 2, as msweep 0.1 and 0.2 wrote them. A reader raises FolderError for a damaged one."""

import json
import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from harness.classroom.decisions.attempts import KeptFile
from harness.classroom.store import FolderError
from harness.classroom.store.stored import from_stored
from harness.model.parts import Part

Record = TypeVar("Record")

# The key of the attempt that stands for all that format 1 knew.
FIRST_FORMAT = "format 1"
UNDO = "undo"
STATE, HISTORY, MEASUREMENTS, SEARCH = "class.json", "decisions.db", "measurements", ".similar"


@dataclass
class OldState:
    format: int
    # The dynamic baseline before the fastest programs raised it to their mean.
    least_baseline: float
    fastest_mean: float | None = None
    # Those that msweep may have left in rubric.toml. Any other there was put by a person.
    baselines_written: list[float] = field(default_factory=list)
    parts: list[str] = field(default_factory=list)
    assignment: str = ""
    # By id, as the outputs last showed them.
    totals: dict[str, float | None] = field(default_factory=dict)
    # Format 1: whether its last run had a sheet.
    was_adjusted: bool = False
    roster_name: str = ""
    roster_digest: str = ""
    layouts: list[str] = field(default_factory=list)
    # By the name of their download.
    strays: dict[str, list[str]] = field(default_factory=dict)
    sheet_remarks: list[str] = field(default_factory=list)
    require_sandbox: bool = False
    unconfined: bool = False
    known_digest: str = ""
    known_origins: list[str] = field(default_factory=list)


class OldMeasurement(NamedTuple):
    """The file that counted for a part."""

    part: Part
    # Of the source and the terms that it was played under.
    digest: str = ""
    path: str = ""
    upload: int = 0
    late: bool | None = None
    tools: str = ""


class Chosen(NamedTuple):
    """The files that counted in a results folder of format 1, which kept no other files of a student."""

    measurements: tuple[OldMeasurement, ...] = ()
    listing: str = ""
    damage: str = ""


class OldAttempt(NamedTuple):
    key: str
    files: tuple[KeptFile, ...] = ()
    chosen: Chosen | None = None


class OldStudent(NamedTuple):
    format: int
    id: str
    student: str
    id_kind: str
    measurements: tuple[OldMeasurement, ...] = ()
    listing: str = ""
    damage: str = ""
    section: str = ""
    aliases: tuple[str, ...] = ()
    # Oldest first. Format 1 has none.
    attempts: tuple[OldAttempt, ...] = ()


class OldDecision(NamedTuple):
    student: str
    kind: str
    part: str = ""
    values: Mapping[str, Any] = {}
    comment: str = ""
    # Whether it is a row of a sheet, or the undo of one by the next sheets.
    from_sheet: bool = False
    # The key of the student's newest attempt at the time.
    attempt: str = ""
    author: str = ""
    # Decisions that were made together share a step.
    number: int = 0
    step: int = 0
    time: str = ""

    @property
    def content(self) -> tuple[object, ...]:
        return self.student, self.kind, self.part, self.values, self.comment


def not_whole(path: Path, why: str = "is missing or damaged") -> FolderError:
    return FolderError(
        f"{path} {why}, so this class cannot be converted to the new format. "
        "Restore the file from a backup, or grade the class again in a new folder"
    )


def read_json(path: Path, kind: type[Record]) -> Record:
    try:
        return from_stored(path.read_bytes(), kind)
    except (OSError, ValueError):
        raise not_whole(path) from None


def read_history(path: Path) -> list[OldDecision]:
    """The steps of a format 2 history, oldest first."""
    try:
        with closing(sqlite3.connect(path)) as connection:
            rows = connection.execute("SELECT number, step, student, time, entry FROM history ORDER BY 1").fetchall()
            pages, size = (connection.execute(f"PRAGMA {each}").fetchone()[0] for each in ("page_count", "page_size"))
        history = [
            from_stored(entry, OldDecision, student=json.loads(student), number=number, step=step, time=time)
            for number, step, student, time, entry in rows
        ]
    except (sqlite3.Error, ValueError, TypeError):
        raise not_whole(path) from None
    # SQLite reads a last page that was cut as zeros.
    if path.stat().st_size < pages * size or any(each.number != number for number, each in enumerate(history, 1)):
        raise not_whole(path)
    return history


def in_force(history: Sequence[OldDecision]) -> list[OldDecision]:
    undone = {each.values["number"] for each in history if each.kind == UNDO}
    return [each for each in history if each.kind != UNDO and each.number not in undone]


def copy_name(old_format: int) -> str:
    return f"format-{old_format}"
