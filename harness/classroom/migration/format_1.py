"""What format 1 did not keep, as far as it can be worked out: the students' files, and the rows of its last sheet."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime, timezone
from math import isclose
from pathlib import Path
from typing import NamedTuple

from harness.classroom.decisions.attempts import KeptFile
from harness.classroom.migration.old_records import (
    FIRST_FORMAT,
    STATE,
    Chosen,
    OldAttempt,
    OldDecision,
    OldMeasurement,
    OldState,
    OldStudent,
    read_json,
)
from harness.classroom.store import FolderError
from harness.classroom.store.folder import RESULTS, stem_of
from harness.classroom.store.kept_files import KeptFiles
from harness.intake.downloads import FOLDER_NAME
from harness.intake.submission import answers_to

_AUTHOR = "the last sheet of format 1"
# Only these words at the end of a comment tell that its row picked a file, or before them that it gave a percent.
_PICK = re.compile(r"(?P<comment>.*?) ?\((?P<file>(?:[^()]|\([^()]*\))+) was graded\)", re.DOTALL)
_PERCENT = re.compile(r"(?P<comment>.*?) ?\((?P<percent>[-+]\d+(\.\d+)?(e-\d+)?)%\)", re.DOTALL)
# A percent was shown with six digits.
_SLACK = 1e-3


class _Row(NamedTuple):
    # None for the total.
    part: str | None
    # What it added, which for a penalty is no more than was there.
    points: float
    comment: str


class _Score(NamedTuple):
    part: str
    score: float | None


class _Result(NamedTuple):
    # These two are with the adjustments.
    score: float | None
    parts: tuple[_Score, ...]
    adjustments: tuple[_Row, ...]


def old_attempts(student: OldStudent) -> Sequence[OldAttempt]:
    if student.attempts or student.format > 1:
        return student.attempts
    return [OldAttempt(FIRST_FORMAT, chosen=Chosen(student.measurements, student.listing, student.damage))]


def files_of(chosen: Chosen, layout: str, kept: KeptFiles) -> tuple[KeptFile, ...]:
    """Stores a student's sources as the files of one attempt, dated before any that a download brings again."""
    files = {each.path: _file(each, chosen.damage, kept) for each in chosen.measurements}
    upload = int(layout != FOLDER_NAME)
    if chosen.damage and not any(each.damage for each in files.values()):
        return (*files.values(), KeptFile(("unread.zip",), "unread.zip", damage=chosen.damage, upload=upload))
    name = chosen.listing.replace("/", " ") or "the submission"
    return tuple(files.values()) or (KeptFile((name,), name, refusal="held no file for any part", upload=upload),)


def _file(old: OldMeasurement, damage: str, kept: KeptFiles) -> KeptFile:
    part = old.part
    file = KeptFile(tuple((old.path or part.file).split("/")), part.file, upload=old.upload, late=old.late)
    if data := part.source.encode(errors="backslashreplace"):
        return file._replace(size=len(data), digest=kept.keep([data]))
    why = "; ".join(each.message for each in part.diagnostics)
    return file._replace(damage=damage) if damage else file._replace(refusal=f"could not be used ({why})")


def last_sheet(folder: Path, state: OldState, students: Sequence[OldStudent]) -> list[OldDecision]:
    """The rows of the folder's last sheet, as one step of a format 2 history."""
    time = datetime.fromtimestamp((folder / STATE).stat().st_mtime, timezone.utc).isoformat(timespec="seconds")
    found: list[OldDecision] = []
    for student in students:
        try:
            found += (each for _, decisions in _rows(folder, student) for each in decisions)
        except FolderError:
            if state.was_adjusted and student.id in state.totals:
                raise
    return [each._replace(number=number, step=1, time=time) for number, each in enumerate(found, 1)]


def with_rows_mended(history: Sequence[OldDecision], copy: Path, students: Sequence[OldStudent]) -> list[OldDecision]:
    """Corrects rows that msweep 0.2 converted from format 1 as bare points, using its `copy` of that folder."""
    meant: dict[tuple[object, ...], OldDecision] = {}
    affected = {each.student for each in history if each.author == _AUTHOR}
    for student in (each for each in students if each.id in affected):
        with suppress(FolderError):
            for row, decisions in _rows(copy, student):
                meant[student.id, row.part or "", row.points, row.comment] = decisions[-1]

    def mended(old: OldDecision) -> OldDecision:
        new = meant.get((old.student, old.part, old.values.get("points", 0), old.comment))
        if old.author == _AUTHOR and old.kind in ("adjust", "comment") and new and new.kind == "adjust":
            return old._replace(kind=new.kind, values=new.values, comment=new.comment)
        return old

    return list(map(mended, history))


def _rows(folder: Path, student: OldStudent) -> Iterator[tuple[_Row, list[OldDecision]]]:
    """Each row, without the words on its file, and what it must have decided."""
    result = read_json(folder / RESULTS / f"{stem_of(student.id)}.json", _Result)
    ends = {"": result.score, **dict(result.parts)}
    chosen = [each for attempt in old_attempts(student) if attempt.chosen for each in attempt.chosen.measurements]
    rows = [_without_its_file(row, chosen) for row in result.adjustments]
    for row, file in rows:
        plain = OldDecision(student.id, "comment", row.part or "", {}, row.comment, True, FIRST_FORMAT, _AUTHOR)
        beside = [each for each, _ in rows if each.part == row.part]
        adjust = _adjustment(plain, row, beside, ends.get(plain.part) or 0)
        pick = plain._replace(kind="pick", values={"file": file}, comment="" if adjust else row.comment)
        yield row, [each for each in (pick if file else None, adjust) if each] or [plain]


def _without_its_file(row: _Row, chosen: Sequence[OldMeasurement]) -> tuple[_Row, str]:
    pick, files = _PICK.fullmatch(row.comment), [each for each in chosen if each.part.name == row.part]
    if pick and any(answers_to(pick["file"], each.part.file, each.path) for each in files):
        return row._replace(comment=pick["comment"]), pick["file"]
    return row, ""


def _adjustment(plain: OldDecision, row: _Row, beside: Sequence[_Row], end: float) -> OldDecision | None:
    """Infers what one row decided. `beside` are all rows of its part or total, and `end` is the score they left."""
    if said := _PERCENT.fullmatch(row.comment):
        # A person may have written the same words beside points.
        base = end - sum(each.points for each in beside if _PERCENT.fullmatch(each.comment))
        percent = float(said["percent"])
        wanted = base * percent / 100
        if isclose(row.points, wanted, abs_tol=_SLACK) or (end < _SLACK and wanted < row.points <= 0):
            return plain._replace(kind="adjust", values={"percent": percent}, comment=said["comment"])
    # On a score that ends at zero, even a row that took nothing may be a penalty.
    is_cut_short = end < _SLACK and row.points <= 0
    if row.points or is_cut_short:
        return plain._replace(kind="adjust", values={"points": row.points, "is_cut_short": is_cut_short})
    return None
