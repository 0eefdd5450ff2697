"""Reading the staff's sheet of style points, late penalties and appeals. Nothing in it is passed over in silence."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

from harness.classroom.grades.roll import as_a_spreadsheet_keeps_it
from harness.intake.sheets import Row, Table, read_table
from harness.support.errors import InputError

_MOST_POINTS = 100_000
_COLUMNS = {
    "id": "id", "student id": "id", "part": "part", "points": "points", "points or percent": "points",
    "percent": "percent", "percentage": "percent", "%": "percent", "comment": "comment", "comments": "comment",
    "file": "file", "attempt": "attempt", "style": "style", "style points": "style",
}  # fmt: skip
_THE_TOTAL = {"": "", "total": "", "all": ""}
_EFFECTS = ("points", "percent", "comment", "file", "attempt", "style")
# Headings of columns that say who a row is about, and of those that seem meant to move a grade.
_OF_A_PERSON = re.compile(r"\b(student|name|id|login|user(name)?|e-?mail|section|group|team|grader|ta)\b")
_OF_A_GRADE = re.compile(r"point|pts|percent|%|penalt|bonus|score|deduct|adjust|style|credit")
_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d{1,2})?", re.ASCII | re.IGNORECASE)


class SheetRow(NamedTuple):
    # The file and line, for messages.
    place: str
    id: str
    # Empty for the total.
    part: str
    # These two are None if the cell is empty.
    points: float | None
    percent: float | None
    comment: str
    file: str
    # Counts from 1, the oldest. It is 0 if the row picks none.
    attempt: int = 0
    style: float | None = None


class AdjustSheet(NamedTuple):
    rows: list[SheetRow]
    # Sentences that name the columns which were not read.
    remarks: list[str]


def read_sheet(path: Path, ids: Iterable[str], parts: Sequence[str]) -> AdjustSheet:
    """Reads a sheet of adjustments. The class's `ids` tell a title above the heading from a student's row there."""
    table = read_table(path, _is_heading, "id,part,points,percent,comment,file")
    names = list(map(_column, table.heading.cells))
    _check_heading(path, table.heading.cells, names)
    known, id_column = set(map(as_a_spreadsheet_keeps_it, ids)), names.index("id")
    for title in table.titles:
        if sum(map(bool, title.cells)) > 1 and as_a_spreadsheet_keeps_it(title.cell(id_column)) in known:
            raise InputError(f"{path}, line {title.line}: this row is above the heading, which must come first")
    unread = dict(_unread_columns(path, table, names))
    rows = [_row(f"{path}, line {row.line}", names, row, unread, parts) for row in table.rows]
    remarks = [f"Not read from {path.name}: {', '.join(unread.values())}."] if unread else []
    return AdjustSheet(rows, remarks)


def _plain(heading: str) -> str:
    return " ".join(heading.lower().replace("_", " ").split())


def _plain_part(name: str) -> str:
    return re.sub("[\u2010-\u2015_ ]", "-", name.lower())


def _column(heading: str) -> str:
    return _COLUMNS.get(_plain(heading), "")


def _is_heading(cells: list[str]) -> bool:
    names = set(map(_column, cells))
    return "id" in names and (bool(names & {"part", *_EFFECTS}) or any(_OF_A_GRADE.search(_plain(c)) for c in cells))


def _check_heading(path: Path, cells: list[str], names: list[str]) -> None:
    present = set(names)
    for cell, name in zip(cells, names, strict=True):
        if name and names.count(name) > 1:
            raise InputError(f"{path} has two columns for {name}")
        close = [] if name else get_close_matches(cell.lower(), _COLUMNS, 1, 0.75)
        if close and _COLUMNS[close[0]] not in present:
            raise InputError(f"{path} has a column {cell!r}; did you mean {close[0]}?")


def _unread_columns(path: Path, table: Table, names: list[str]) -> Iterator[tuple[int, str]]:
    """The place and title of each other column that holds anything. One that may hold points is refused."""
    filled_rows = defaultdict(list)
    for row in table.rows:
        for index, cell in enumerate(row.cells):
            if cell and not names[index]:
                filled_rows[index].append(row)
    for index, filled in sorted(filled_rows.items()):
        cell = table.heading.cells[index]
        title = f"the column {cell[:40]!r}" if cell else f"column {index + 1}, which has no heading"
        # Scripts number their rows in a first column without a heading.
        is_label = _OF_A_PERSON.search(_plain(cell)) if cell else index == 0
        if _OF_A_GRADE.search(_plain(cell)):
            suspect = filled
        else:
            suspect = [] if is_label else [row for row in filled if _value(row.cells[index]) is not None]
        if suspect:
            raise InputError(
                f"{path}, line {suspect[0].line}: {suspect[0].cells[index][:40]!r} would be lost in {title}. "
                "Only the columns points, percent and style change a grade: move it there, or delete the column"
            )
        yield index, title


def _row(place: str, names: list[str], row: Row, unread: dict[int, str], parts: Sequence[str]) -> SheetRow:
    given = dict.fromkeys(_COLUMNS.values(), "") | dict(zip(names, row.cells, strict=False))
    part = (_THE_TOTAL | {_plain_part(name): name for name in parts}).get(_plain_part(given["part"]))
    if not given["id"]:
        raise InputError(f"{place}: the id is missing")
    if part is None:
        raise InputError(f"{place}: the part must be {', '.join(parts)} or empty, not {given['part'][:40]!r}")
    if given["file"] and not part:
        raise InputError(f"{place}: say which part {given['file'][:80]} is for")
    if not any(given[name] for name in _EFFECTS):
        ignored = "".join(f", and {title} is not read" for index, title in unread.items() if row.cell(index))
        raise InputError(
            f"{place}: the row of {given['id'][:40]} has no effect: it has no points, percent, style, comment, "
            f"file or attempt{ignored}. Write 0 points, or delete the row"
        )
    points, percent = (_number(place, given[name], name) if given[name] else None for name in ("points", "percent"))
    if points and percent:
        raise InputError(f"{place}: give points or a percent, not both")
    if "%" in given["points"]:
        points, percent = None, points or percent or 0
    if points:
        percent = None
    if "%" in given["style"]:
        raise InputError(f"{place}: style must be in points, not {given['style'][:40]!r}")
    style = _number(place, given["style"], "style") if given["style"] else None
    attempt = _value(given["attempt"]) if given["attempt"] else 0
    if attempt is None or (given["attempt"] and not (1 <= attempt <= _MOST_POINTS and attempt == int(attempt))):
        raise InputError(f"{place}: attempt must be 1 for the oldest, 2 for the next..., not {given['attempt'][:40]!r}")
    return SheetRow(place, given["id"], part, points, percent, given["comment"], given["file"], int(attempt), style)


def _value(cell: str) -> float | None:
    text = re.sub("[\u2010-\u2015\u2212]", "-", cell).replace(" ", "").removeprefix("'")
    if text.startswith("(") and text.endswith(")"):
        text = f"-{text[1:-1]}"
    text = text.removesuffix("%")
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def _number(place: str, cell: str, column: str) -> float:
    value = _value(cell)
    if value is None or abs(value) > _MOST_POINTS:
        raise InputError(f"{place}: {column} must be a number such as 2.5 or -10, not {cell[:40]!r}")
    return value
