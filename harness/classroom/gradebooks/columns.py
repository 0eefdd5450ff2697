"""Which column of a gradebook takes our grades."""

import re
from typing import NamedTuple
from unicodedata import normalize

from harness.classroom.gradebooks.reading import Gradebook, Person
from harness.classroom.gradebooks.systems import MOODLE
from harness.support.errors import InputError

_MOST_CHOICES = 30
_NUMBER = re.compile(r"-?[0-9]+([.,][0-9]+)?")
_THOUSANDS_MARK = re.compile(r"[., ](?=[0-9]{3}[.,])")


class Column(NamedTuple):
    place: int
    heading: str
    title: str
    id: str = ""
    maximum: float | None = None
    # Added by hand, so that the system does not know it.
    is_new: bool = False
    # Its heading has the system's form only once full-width brackets or digits are read as plain ones.
    is_retyped: bool = False


def find_column(book: Gradebook, assignment: str = "") -> Column:
    """The column with this heading, title or id, or with none the only column. InputError lists the choices."""
    wanted = _plain(assignment)
    if book.system == MOODLE:
        return _in_worksheet(book, wanted)
    columns = _grade_columns(book)
    known = [column for column in columns if not column.is_new]
    fitting = known or columns
    if wanted:
        # The id decides, as it does for the system, even if the assignment has been given another title.
        as_heading = book.description.column.fullmatch(normalize("NFKC", assignment).strip())
        wanted_id = (as_heading and as_heading.groupdict().get("id")) or wanted
        fitting = (
            [column for column in columns if wanted == _plain(column.heading)]
            or [column for column in columns if wanted in (_plain(column.title), _plain(column.heading.split("<")[0]))]
            or [column for column in columns if wanted_id == column.id]
        )
    if len(fitting) == 1 and (wanted or known):
        return fitting[0]
    if not (choices := fitting or known or columns):
        raise InputError(f"{book.file} has no column for grades. Make the assignment, and export the gradebook again")
    if wanted:
        cause = f"has {'several columns' if fitting else 'no column'} for {assignment[:80]!r}"
    else:
        cause = "does not say which column is ours"
    raise InputError(f"{book.file} {cause}. Give --assignment one of: {_choices(choices)}")


def not_assigned(book: Gradebook, column: Column) -> set[Person]:
    """The people who were not set this work, and so get no zero for it."""
    mark = book.description.not_assigned
    lines = {row.line for row in book.table.rows if mark and row.cell(column.place).upper() == mark}
    return {person for person in book.people if person.line in lines}


def number_in(cell: str) -> float | None:
    text = _THOUSANDS_MARK.sub("", cell)
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def _plain(text: str) -> str:
    return " ".join(normalize("NFKC", text).casefold().split())


def _choices(columns: list[Column]) -> str:
    more = f" and {len(columns) - _MOST_CHOICES} more" if len(columns) > _MOST_CHOICES else ""
    return ", ".join(repr(column.heading[:120]) for column in columns[:_MOST_CHOICES]) + more


def _grade_columns(book: Gradebook) -> list[Column]:
    system, columns = book.description, []
    possible = next((row for row in book.table.rows if "points possible" in map(str.lower, row.cells)), None)
    for place, heading in enumerate(book.table.heading.cells):
        narrow = normalize("NFKC", heading[:1000])[:1000]
        if not heading or place in book.places.values() or system.computed.search(narrow):
            continue
        as_exported = system.column.fullmatch(heading[:1000])
        if found := as_exported or system.column.fullmatch(narrow):
            facts = found.groupdict("")
            maximum = number_in(possible.cell(place) if possible else facts.get("maximum", ""))
            columns.append(
                Column(place, heading, facts["title"], facts.get("id", ""), maximum, is_retyped=not as_exported)
            )
        elif system.takes_new_columns:
            columns.append(Column(place, heading, heading, is_new=True))
    return columns


def _in_worksheet(book: Gradebook, wanted: str) -> Column:
    """The grade column of a Moodle worksheet. Its heading may be in any language, but the maximum follows it."""
    lines = {person.line for person in book.people}
    rows = [row for row in book.table.rows if row.line in lines]
    columns, before_a_maximum = [], []
    for place, heading in enumerate(book.table.heading.cells):
        following = set(map(number_in, {row.cell(place + 1) for row in rows}))
        column = Column(place, heading, heading, maximum=following.pop() if len(following) == 1 else None)
        if heading and place not in book.places.values():
            is_numeric = all(number_in(row.cell(place).strip("-") or "0") is not None for row in rows)
            if book.description.column.fullmatch(heading):
                # A scale stands where the maximum would, with a line for each of its steps.
                if book.table.heading.cell(place + 1).lower() == "scale" or "\n" in rows[0].cell(place + 1):
                    raise InputError(
                        f"{book.file} is graded on a scale, where Moodle imports no numbers. "
                        "Set the assignment to take points, and download the worksheet again"
                    )
                return column
            if is_numeric:
                columns.append(column)
                before_a_maximum += [column] * (column.maximum is not None)
    # Grades that are all the same look like a maximum themselves, so the last such column is the one.
    fitting = before_a_maximum[-1:] or [column for column in columns if _plain(column.heading) == wanted]
    if not fitting:
        advice = f"Give --assignment one of: {_choices(columns)}" if columns else "Set the assignment to take points"
        raise InputError(f"{book.file} has no column that is plainly the grade. {advice}")
    return fitting[0]
