"""The gradebook to upload: the exported columns that say who is who, byte for byte, and ours filled in."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Final, Literal, NamedTuple

from harness.classroom.gradebooks.columns import Column, not_assigned, number_in
from harness.classroom.gradebooks.reading import Gradebook, Person
from harness.classroom.gradebooks.systems import LAST_CHANGE, MOODLE, MOODLES_NO
from harness.intake.sheets import Table
from harness.intake.submission import listed
from harness.reports.wording import points
from harness.support.text import one_line, text_and_encoding

EXCUSED: Final = "excused"
Grade = float | Literal["excused"] | None

_CUT = "Moodle takes none above it, so the upload gives these the maximum"
_NO_GRADE_YET = ("needs grading", "in progress", "n/a")
# The line ends that support.text.tidy counts as one.
_LINE_END = re.compile(r"\r{0,3}\n|\r")
# The spaces and invisible characters that reading passes over before a quotation mark.
_PADDING = "[ \u00a0\u00ad\u2000-\u200b\u200e\u200f\u202f\u205f\u2060\u3000\ufeff]*"


class Upload(NamedTuple):
    # Empty if there is nothing to upload.
    data: bytes
    # Whole sentences for the summary.
    warnings: list[str]
    # Of a gradebook: those that were filled in, by the line of their row.
    cells: Mapping[int, str] = {}


def fill_gradebook(
    book: Gradebook, column: Column, grades: Mapping[Person, Grade], out_of: float | None = None
) -> Upload:
    """The gradebook with our column filled in. A person with None or no entry keeps their cell."""
    system, site = book.description, book.system.capitalize()
    rows = {row.line: row for row in book.table.rows}
    cells = {}
    by_hand, kept, replaced, unassigned, locked, too_high = [], [], [], [], [], []
    not_set = not_assigned(book, column)
    # Moodle passes over a grade above the maximum. A bonus is cut to that, but a grade out of more points is not.
    cuts = book.system == MOODLE and (out_of or 0) <= (column.maximum or 0)
    for person in book.people:
        if (grade := grades.get(person)) is None:
            continue
        row, who = rows[person.line], person.name or person.id or person.login or person.number
        before = row.cell(column.place)
        if person in not_set:
            if isinstance(grade, str) or not grade:
                continue
            unassigned.append(who)
        if isinstance(grade, str):
            if system.excused:
                cells[person.line] = system.excused
            else:
                by_hand.append(who)
        elif not grade and system.excused and before.upper() == system.excused:
            kept.append(who)
        else:
            if system.above_maximum and column.maximum is not None and round(grade, 2) > column.maximum:
                too_high.append(who)
                grade = column.maximum if cuts else grade
            cells[person.line] = points(grade)
            if number_in(before) == round(grade, 2):
                continue
            # "Grade can be changed" follows the maximum and, if there is one, the state of marking.
            if book.system == MOODLE and any(row.cell(column.place + step).lower() in MOODLES_NO for step in (2, 3)):
                locked.append(who)
            elif before.strip("-") and before.lower() not in _NO_GRADE_YET:
                replaced.append(f"{who} ({before[:20]})")
    cases = {
        f"{site}'s import cannot excuse anybody, so excuse these there": by_hand,
        f"Excused in {site} already, and so not given a zero": kept,
        f"The upload replaces grades that {site} has already": replaced,
        f"Some grades are above the column's maximum. {_CUT if cuts else system.above_maximum}": too_high,
        "Moodle passes over a locked grade, so unlock these before the import": locked,
        f"{site} takes no grade for work that is not assigned, so assign it to these before the import": unassigned,
    }
    warnings = [f"{case}: {one_line(listed(names))}." for case, names in cases.items() if names]
    warnings += _about_the_file(book, column, out_of)
    data = with_cells(book.data, book.file, book.table, _kept(book, column), column.place, cells)
    return Upload(data, warnings, cells)


def _kept(book: Gradebook, column: Column) -> list[int]:
    """The columns to upload. Others are left out, since an import would undo what changed in them after the export."""
    headings = [cell.lower() for cell in book.table.heading.cells]
    needed = [place for place, heading in enumerate(headings) if heading in book.description.also_read]
    if book.system == MOODLE and not needed:
        # In another language, the time of the last change is known only to come after the grade.
        needed = list(range(column.place, len(headings)))
    return sorted({*book.places.values(), *needed, column.place})


def _about_the_file(book: Gradebook, column: Column, out_of: float | None) -> Iterator[str]:
    site, file, table = book.system.capitalize(), one_line(book.file), book.table
    if None not in (out_of, column.maximum) and out_of != column.maximum:
        yield f"{column.heading!r} is out of {column.maximum:g} in {site}, but these grades are out of {out_of:g}."
    if column.is_new:
        yield f"The heading {column.heading!r} has no id, so {site} may make a new column of it."
    if column.is_retyped:
        yield (
            f"The heading {column.heading!r} has full-width characters, so {site} may not know it. "
            "Retype them in the filled gradebook before you upload it."
        )
    if book.system == MOODLE:
        if table.separator and (table.separator != "," or text_and_encoding(book.data, file)[1] != "utf_8"):
            yield f"Moodle expects UTF-8 with commas, which {file} no longer is. Download the worksheet again."
        # Other languages' words for it are not known, but it always comes after the grade.
        is_english = table.heading.cell(0) == "Identifier"
        if not table.heading.cells[column.place + 1 :] or (is_english and LAST_CHANGE not in table.heading.cells):
            yield f"Moodle needs the column {LAST_CHANGE!r}, which {file} lacks. Download the worksheet again."


def with_cells(
    data: bytes, name: str, table: Table, kept: Sequence[int], place: int, cells: Mapping[int, str]
) -> bytes:
    """The saved table with only the `kept` columns, and new `cells` in the column `place`. `cells` are by their row's
    line, and must need no quoting. Other cells stay byte for byte. Title rows and empty rows are left out, and a
    workbook becomes CSV, since no system imports one."""
    if not table.separator:
        return _as_csv(table, kept, place, cells)
    text, encoding = text_and_encoding(data, name)
    byte_order_mark = data[: len(data) - len(text.encode(encoding))]
    starts = [0, *(found.end() for found in _LINE_END.finditer(text))]
    pattern, ours, lines = _row_pattern(table.separator, kept), kept.index(place), []
    for row in (table.heading, *table.rows):
        found = pattern.match(text, starts[row.line - 1])
        assert found
        *saved, end = found.groups("")
        if value := cells.get(row.line):
            saved[ours] = f'"{value}"' if saved[ours].endswith('"') else value
        lines.append(table.separator.join(saved) + end)
    return byte_order_mark + "".join(lines).encode(encoding)


def _row_pattern(separator: str, kept: Sequence[int]) -> re.Pattern[str]:
    """A pattern for one row, whose groups are the kept cells and the line end. A row may stop short."""
    mark = re.escape(separator)
    cell = rf'(?:{_PADDING}"[^"]*(?:""[^"]*)*")?[^{mark}\r\n\x00\x1a]*'
    pattern, last = f"({cell})" if 0 in kept else cell, 0
    for column in filter(None, kept):
        pattern += f"(?:{mark}{cell}){{0,{column - last - 1}}}" * (column > last + 1) + f"(?:{mark}({cell}))?"
        last = column
    return re.compile(f"{pattern}(?:{mark}{cell})*({_LINE_END.pattern})?")


def _as_csv(table: Table, kept: Sequence[int], place: int, cells: Mapping[int, str]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(
        [cells[row.line] if column == place and row.line in cells else row.cell(column) for column in kept]
        for row in [table.heading, *table.rows]
    )
    return text.getvalue().encode(errors="backslashreplace")
