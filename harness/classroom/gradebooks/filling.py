"""The exported gradebook with one column filled in."""

from collections.abc import Iterator, Mapping
from typing import Final, Literal, NamedTuple

from harness.classroom.gradebooks.columns import Column, number_in
from harness.classroom.gradebooks.reading import Gradebook, Person
from harness.classroom.gradebooks.rewriting import with_cells
from harness.classroom.gradebooks.systems import MOODLE
from harness.intake.submission import listed
from harness.reports.wording import points
from harness.support.text import one_line, text_and_encoding

EXCUSED: Final = "excused"
Grade = float | Literal["excused"] | None

_LAST_CHANGE = "Last modified (grade)"
_NO_GRADE_YET = ("needs grading", "in progress", "n/a")


class Upload(NamedTuple):
    # Empty if there is nothing to upload.
    data: bytes
    # Whole sentences for the summary.
    warnings: list[str]


def fill_gradebook(
    book: Gradebook, column: Column, grades: Mapping[Person, Grade], out_of: float | None = None
) -> Upload:
    """Who has None or no entry, as the excluded and the not graded should, keeps their cell."""
    system, site = book.description, book.system.capitalize()
    rows = {row.line: row for row in book.table.rows}
    cells = {}
    by_hand, kept, replaced, too_high = [], [], [], []
    for person in book.people:
        grade, before = grades.get(person), rows[person.line].cell(column.place)
        who = one_line(person.name or person.id or person.login or person.number)
        if grade is None:
            continue
        if isinstance(grade, str):
            if system.excused:
                cells[person.line] = system.excused
            else:
                by_hand.append(who)
        elif not grade and system.excused and before.upper() == system.excused:
            kept.append(who)
        else:
            cells[person.line] = points(grade)
            if before.strip("-") and before.lower() not in _NO_GRADE_YET and number_in(before) != round(grade, 2):
                replaced.append(f"{who} ({one_line(before[:20])})")
            if system.above_maximum and column.maximum is not None and round(grade, 2) > column.maximum:
                too_high.append(who)
    cases = {
        f"{site}'s import cannot excuse anybody, so excuse these there": by_hand,
        f"Excused in {site} already, and so not given a zero": kept,
        f"The upload replaces grades that {site} has already": replaced,
        f"Some grades are above the column's maximum. {system.above_maximum}": too_high,
    }
    warnings = [f"{case}: {listed(names)}." for case, names in cases.items() if names]
    warnings += _about_the_file(book, column, out_of)
    return Upload(with_cells(book.data, book.file, book.table, column.place, cells), warnings)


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
    if table.separator and table.heading.line > 1:
        yield f"{file} has lines above its heading. Delete them from the filled gradebook before you upload it."
    if book.system == MOODLE:
        if table.separator and (table.separator != "," or text_and_encoding(book.data, file)[1] != "utf_8"):
            yield f"Moodle expects UTF-8 with commas, which {file} no longer is. Download the worksheet again."
        # Other languages' words for it are not known, but it always comes after the grade.
        is_english = table.heading.cell(0) == "Identifier"
        if not table.heading.cells[column.place + 1 :] or (is_english and _LAST_CHANGE not in table.heading.cells):
            yield f"Moodle needs the column {_LAST_CHANGE!r}, which {file} lacks. Download the worksheet again."
