"""The staff's sheet of style points, late penalties and appeals."""

import csv
import io
import re
from collections.abc import Collection, Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

from harness.errors import InputError
from harness.reports.as_html import Adjustment
from harness.result import USUAL_FILES, Result
from harness.text import MIB, one_line, read_text

_LARGEST_SHEET = 16 * MIB
_MOST_POINTS = 100_000
_MOST_TITLE_ROWS = 20
_COLUMNS = {
    "id": "id", "student id": "id", "part": "part", "points": "points", "points or percent": "points",
    "percent": "percent", "percentage": "percent", "%": "percent", "comment": "comment", "comments": "comment",
    "file": "file",
}  # fmt: skip
_PARTS = {"": "", "total": "", "all": ""} | {name.lower(): name for name in USUAL_FILES}
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d{1,2})?", re.ASCII | re.IGNORECASE)


class SheetRow(NamedTuple):
    # The file and line, for messages.
    place: str
    id: str
    # Empty for the total.
    part: str
    points: float
    percent: float
    comment: str
    file: str


def read_sheet(path: Path) -> list[SheetRow]:
    text = read_text(path, _LARGEST_SHEET)
    for delimiter in ",;\t|":
        lines = _lines(path, text, delimiter)
        for _, (_, cells) in zip(range(_MOST_TITLE_ROWS), lines, strict=False):
            names = [_COLUMNS.get(" ".join(cell.lower().replace("_", " ").split()), "") for cell in cells]
            if "id" in names and {"points", "percent", "file", "comment"} & set(names):
                _check_heading(path, cells, names)
                return [_row(f"{path}, line {line}", names, cells) for line, cells in lines if any(cells)]
    raise InputError(f"{path} needs a heading row such as: id,part,points,percent,comment,file")


def _lines(path: Path, text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    source = io.StringIO(f"{text}\n\ufffe\n")
    reader = csv.reader(source, delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if cells == ["\ufffe"]:
                return
            # The last line ends up inside a cell only if that cell swallowed all the rows after it.
            if cells and cells[-1].endswith("\ufffe\n"):
                raise InputError(f"{path}, line {line}: a quotation mark is never closed")
            yield line, [cell.strip() for cell in cells]
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}, line {line}: {error}") from None


def _check_heading(path: Path, cells: list[str], names: list[str]) -> None:
    for cell, name in zip(cells, names, strict=True):
        if name and names.count(name) > 1:
            raise InputError(f"{path} has two columns for {name}")
        close = [] if name else get_close_matches(cell.lower(), _COLUMNS, 1, 0.75)
        if close and _COLUMNS[close[0]] not in names:
            raise InputError(f"{path} has a column {cell!r}; did you mean {close[0]}?")
    unknown = [cell for cell, name in zip(cells, names, strict=True) if cell and not name]
    unknown = [cell for cell in unknown if cell.lower() not in ("student", "name")]
    if unknown and not {"points", "percent"} & set(names):
        raise InputError(f"{path} has no column for points or percent, and {unknown[0][:40]} would be ignored")


def _row(place: str, names: list[str], cells: list[str]) -> SheetRow:
    if any(cells[len(names) :]):
        raise InputError(f"{place}: there are more cells than headings. Put quotation marks around a comma")
    given = dict.fromkeys(_COLUMNS.values(), "") | dict(zip(names, cells, strict=False))
    part = _PARTS.get(re.sub("[\u2010-\u2015_ ]", "-", given["part"].lower()))
    if not given["id"]:
        raise InputError(f"{place}: the id is missing")
    if part is None:
        raise InputError(f"{place}: the part must be {', '.join(USUAL_FILES)} or empty, not {given['part'][:40]!r}")
    if given["file"] and not part:
        raise InputError(f"{place}: say which part {given['file'][:80]} is for")
    points, percent = (_number(place, given[name], name) for name in ("points", "percent"))
    if points and percent:
        raise InputError(f"{place}: give points or a percent, not both")
    if "%" in given["points"]:
        points, percent = 0, points or percent
    return SheetRow(place, given["id"], part, points, percent, given["comment"], given["file"])


def _number(place: str, cell: str, column: str) -> float:
    text = re.sub("[\u2010-\u2015\u2212]", "-", cell).replace(" ", "").removeprefix("'")
    if text.startswith("(") and text.endswith(")"):
        text = f"-{text[1:-1]}"
    text = text.removesuffix("%")
    if not cell:
        return 0
    if _NUMBER.fullmatch(text) and abs(value := float(text.replace(",", "."))) <= _MOST_POINTS:
        return value
    raise InputError(f"{place}: {column} must be a number such as 2.5 or -10, not {cell[:40]!r}")


def _as_a_spreadsheet_keeps_it(student_id: str) -> str:
    text = one_line(student_id).removeprefix("'").strip().casefold()
    return found[1] if (found := re.fullmatch(r"0*(\d+)(\.0+)?", text)) else text


def by_student(rows: Sequence[SheetRow], ids: Collection[str], parts: Collection[str]) -> dict[str, list[SheetRow]]:
    """Refuses a row that would have no effect, since a penalty must not vanish with a slip of the finger."""
    alike: dict[str, list[str]] = {}
    for each in ids:
        alike.setdefault(_as_a_spreadsheet_keeps_it(each), []).append(each)
    found: dict[str, list[SheetRow]] = {}
    for row in rows:
        matches = [row.id] if row.id in ids else alike.get(_as_a_spreadsheet_keeps_it(row.id), [])
        if len(matches) != 1:
            raise InputError(f"{row.place}: {'several students have' if matches else 'no student has'} the id {row.id}")
        if row.part and parts and row.part not in parts:
            raise InputError(f"{row.place}: {row.part} is not among the parts named by --part")
        earlier = found.setdefault(matches[0], [])
        if row.file and any(other.part == row.part and other.file not in ("", row.file) for other in earlier):
            raise InputError(f"{row.place}: an earlier row chose another file for {row.part} of {row.id}")
        earlier.append(row)
    return found


def applied(rows: Sequence[SheetRow], result: Result) -> list[Adjustment]:
    """Each part and then the total: first the points, then every percent of that sum. Nothing goes below zero."""
    adjustments: list[Adjustment] = []
    for part, score in result.parts:
        if score.points is not None:
            adjustments += _applied_to(score.points, [row for row in rows if row.part == part.name])
    if result.points is not None:
        total = result.points + sum(each.points for each in adjustments)
        adjustments += _applied_to(total, [row for row in rows if not row.part])
    return adjustments


def _applied_to(points: float, rows: list[SheetRow]) -> Iterator[Adjustment]:
    base = max(0.0, points + sum(row.points for row in rows))
    changes = [(row, row.points + base * row.percent / 100) for row in rows]
    # A penalty takes only what is there.
    excess = max(0.0, -points - sum(change for _, change in changes))
    for row, change in changes:
        spared = min(excess, max(0.0, -change))
        excess -= spared
        remarks = [row.comment, row.percent and f"({row.percent:+g}%)", row.file and f"({row.file} was graded)"]
        if row.points or any(remarks):
            yield Adjustment(row.part, change + spared, " ".join(str(remark) for remark in remarks if remark))
