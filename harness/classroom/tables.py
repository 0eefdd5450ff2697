"""The class as CSV: the staff's own table, and the one that Canvas imports."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from harness.assignments.registry import KINDS, PART_NAMES
from harness.classroom.marking import Mark, PartMark
from harness.intake.roster import ANONYMOUS_ID, FOLDER_NAME
from harness.reports import wording
from harness.support.errors import InputError
from harness.support.text import one_line

DEFAULT_ASSIGNMENT = "Minesweeper"
_NO_ASSIGNMENT = re.compile(r"(Current|Final) (Score|Points|Grade)|^Override (Score|Grade)$|^\s*$")


def check_assignment(title: str) -> None:
    if _NO_ASSIGNMENT.search(title):
        raise InputError(f'Canvas would drop a column called {title!r}; give --assignment as "Title (id)"')


def grades_csv(marks: Sequence[Mark]) -> str:
    names = [name for name in PART_NAMES if any(name in mark.parts for mark in marks)]
    columns = {name: ("points", *kind.columns, "late", "file") for name, kind in zip(PART_NAMES, KINDS, strict=True)}
    heading = [f"{name} {column}" for name in names for column in columns[name]]
    rows = [["student", "id", "late", "status", "total", "out of", "adjustment", *heading, "attention"]]
    for mark in marks:
        row = [_text(mark.student), _text(mark.id), _yes_or_no(mark.late), mark.status, _number(mark.total)]
        row += [f"{mark.max_points:g}", _number(mark.adjustment)]
        for name in names:
            cells = _part_cells(mark.parts[name]) if name in mark.parts else {}
            row += [cells.get(column, "") for column in columns[name]]
        rows.append([*row, _text("; ".join(f"{note.kind}: {note.message}" for note in mark.notes))])
    return _csv(rows)


def canvas_csv(marks: Sequence[Mark], assignment: str) -> str:
    """Leaves out who is not graded, since a blank would erase a grade, and anonymous ids, which Canvas cannot match."""
    rows = [["Student", "ID", "SIS User ID", "SIS Login ID", "Section", _text(assignment or DEFAULT_ASSIGNMENT)]]
    for mark in marks:
        if mark.total is not None and mark.id_kind != ANONYMOUS_ID:
            # Canvas would take such a row for the assignment's maximum.
            name = "" if "Points Possible" in mark.student else _text(mark.student)
            login = _text(mark.id) if mark.id_kind == FOLDER_NAME else ""
            rows.append([name, mark.id if re.fullmatch("[0-9]+", mark.id) else "", "", login, "", _number(mark.total)])
    return _csv(rows)


def _part_cells(part: PartMark) -> dict[str, str]:
    figures = part.figures
    return {
        "points": _number(figures.points),
        **{name: str(value) if type(value) is int else _number(value) for name, value in figures.figures.items()},
        "late": _yes_or_no(part.late),
        "file": _text(part.file),
    }


def _text(text: str) -> str:
    """Keeps a spreadsheet from running it as a formula, even one that splits lines at semicolons."""
    return re.sub(r"(^|;)(?=[\s\"]*[-=+@])", r"\1'", one_line(text))


def _number(value: float | None) -> str:
    return "" if value is None else wording.points(value)


def _yes_or_no(value: bool | None) -> str:
    return "" if value is None else "yes" if value else "no"


def _csv(rows: Iterable[list[str]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()
