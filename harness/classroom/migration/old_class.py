"""A whole class of format 1 or 2. Its files are checked against each other, since none of them lists the rest."""

import csv
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from harness.assignments.registry import parse_rubric
from harness.classroom.grades.baseline import race_of, racing_kinds
from harness.classroom.migration import format_1
from harness.classroom.migration.old_records import (
    HISTORY,
    MEASUREMENTS,
    STATE,
    OldDecision,
    OldState,
    OldStudent,
    copy_name,
    in_force,
    not_whole,
    read_history,
    read_json,
)
from harness.classroom.store import FolderError
from harness.classroom.store.folder import FILES, GRADES, RESULTS, RUBRIC, ClassFolder, stem_of
from harness.model.rubric import Rubric
from harness.support.errors import InputError
from harness.support.text import one_line, read_text

_LAST_FORMAT = 2
# How msweep began and ended the rubric that it wrote.
_FIRST_LINE, _LAST_LINE = "# The rubric of msweep.", re.compile(r"^\s*archive_mib\s*=.*\n", re.MULTILINE)


class OldClass(NamedTuple):
    folder: ClassFolder
    state: OldState
    # Before the fastest programs raise its baseline, and the text of its file.
    rubric: Rubric
    rubric_text: str
    students: list[OldStudent]
    history: list[OldDecision]
    # The rows of grades.csv by id, if it is still there.
    shown: dict[str, dict[str, str]]


class _Format(NamedTuple):
    format: int


class _Line(NamedTuple):
    kind: str = ""


class _Result(NamedTuple):
    adjustments: tuple[_Line, ...] = ()


def read_old_class(path: Path) -> OldClass:
    """Reads the folder without changing it. Raises FolderError if a file that a grade depends on is damaged."""
    if (found := read_json(path / STATE, _Format).format) > _LAST_FORMAT:
        raise InputError(f"{path / STATE} has format {found}, which needs a later version of msweep")
    state = read_json(path / STATE, OldState)
    students = [_student(each) for each in sorted((path / MEASUREMENTS).glob("*.json"))]
    if state.format == 1:
        history = format_1.last_sheet(path, state, students)
    else:
        history = read_history(path / HISTORY) if (path / HISTORY).exists() else []
        history = format_1.with_rows_mended(history, path / copy_name(1), students)
    old = OldClass(ClassFolder(path), state, *_rubric(path, state), students, history, _grades_shown(path))
    _check_students(old)
    if state.format > 1 and not history and any(_shows_a_decision(old, key) for key in state.totals):
        raise not_whole(path / HISTORY)
    _check_kept_files(old)
    return old


def _student(path: Path) -> OldStudent:
    student = read_json(path, OldStudent)
    if stem_of(student.id) != path.stem:
        raise InputError(f"{path} is a copy of the file of {one_line(student.id)}. Move it away")
    return student


def _rubric(folder: Path, state: OldState) -> tuple[Rubric, str]:
    path = folder / RUBRIC
    text = read_text(path) if path.is_file() and path.stat().st_size else ""
    if text.startswith(_FIRST_LINE) and not _LAST_LINE.search(text):
        raise not_whole(path, "seems cut short, as it has no whole line for archive_mib")
    rubric = parse_rubric(text, str(path), None, folder, must_load=False)
    if rubric.seed is None:
        raise not_whole(path, "is missing, or has lost the seed")
    if rubric.puzzle.is_a_file and not rubric.puzzle.text:
        raise not_whole(Path(rubric.puzzle.name))
    for kind in racing_kinds(rubric):
        if race_of(kind).baseline in state.baselines_written:
            rubric = rubric.with_kind(kind.with_race_baseline(state.least_baseline))
    return rubric, text


def _grades_shown(folder: Path) -> dict[str, dict[str, str]]:
    with (
        suppress(OSError, csv.Error),
        (folder / GRADES).open(encoding="utf-8-sig", errors="replace", newline="") as file,
    ):
        return {row.get("id", "").removeprefix("'"): row for row in csv.DictReader(file, restval="")}
    return {}


def _check_students(old: OldClass) -> None:
    """Raises FolderError if a student has a total but no file of their own, unless the roster lists them as absent."""
    standing = in_force(old.history)
    decided = {each.student for each in standing}
    for key in sorted(old.state.totals.keys() - {each.id for each in old.students}):
        has_a_file = any(cell for name, cell in old.shown.get(key, {}).items() if name and name.endswith(" file"))
        path = old.folder.path / MEASUREMENTS / f"{stem_of(key)}.json"
        if has_a_file or not old.state.roster_digest:
            raise not_whole(path)
        if old.state.totals[key] and key not in decided:
            raise not_whole(path if standing or key not in old.shown else old.folder.path / HISTORY)


def _shows_a_decision(old: OldClass, key: str) -> bool:
    """Whether the last outputs show that staff had decided anything."""
    with suppress(FolderError):
        lines = read_json(old.folder.path / RESULTS / f"{stem_of(key)}.json", _Result).adjustments
        if any(line.kind not in ("cap", "late") for line in lines):
            return True
    row = old.shown.get(key, {})
    is_adjusted = row.get("adjustment", "").strip("-0.") and not (old.rubric.cap or old.rubric.has_late_rule)
    return bool(is_adjusted or row.get("style") or row.get("status") in ("excused", "excluded"))


def _check_kept_files(old: OldClass) -> None:
    attempts = (attempt for each in old.students for attempt in each.attempts)
    digests: Sequence[str] = [
        *(old.state.roster_digest, old.state.known_digest),
        *(file.digest for attempt in attempts for file in attempt.files),
        *(each.values["digest"] for each in old.history if each.kind == "regrade"),
    ]
    for digest in sorted(set(digests) - {""}):
        if not old.folder.files.is_whole(digest):
            raise not_whole(old.folder.path / FILES / digest)
