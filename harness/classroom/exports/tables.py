"""The class as tables: the staff's own, the list of cases, and the one that Canvas imports."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from harness.classroom.exports.overview import Overview
from harness.classroom.gradebooks import filling
from harness.classroom.gradebooks.columns import find_column
from harness.classroom.gradebooks.filling import Upload, fill_gradebook
from harness.classroom.gradebooks.reading import Person
from harness.classroom.grades.grade import EXCUSED, Grade, PartGrade
from harness.classroom.store import folder as names
from harness.intake.downloads import ANONYMOUS_ID, CANVAS_ID, FOLDER_NAME
from harness.model.kind import Kind
from harness.reports import wording
from harness.support.errors import InputError
from harness.support.text import one_line

_NO_ASSIGNMENT = re.compile(r"(Current|Final) (Score|Points|Grade)|^Override (Score|Grade)$|^\s*$")
_FORMULA = re.compile(r"(^|;)(?=[\s\"]*[-=+@])")

# A float is shown to hundredths, and an int as it is.
Cell = str | int | float | None


def check_assignment(title: str) -> None:
    if _NO_ASSIGNMENT.search(title):
        raise InputError(f'Canvas would drop a column called {title!r}; give --assignment as "Title (id)"')


def kinds_shown(overview: Overview) -> list[Kind]:
    return [kind for kind in overview.course.rubric.kinds if any(kind.name in each.parts for each in overview.grades)]


def has_style(overview: Overview) -> bool:
    return any(part.most_for_style for grade in overview.grades for part in grade.parts.values())


def grade_rows(overview: Overview) -> list[list[Cell]]:
    """The rows of grades.csv. Add new columns last, so that the others keep their places."""
    kinds, cases = kinds_shown(overview), overview.cases_by_student
    heading = [f"{kind.name} {column}" for kind in kinds for column in ("points", *kind.columns, "late", "file")]
    has_sections, with_style = any(grade.who.section for grade in overview.grades), has_style(overview)
    styled = [kind.name for kind in kinds if with_style]
    last = [*["section"] * has_sections, *["style"] * with_style, *(f"{name} style" for name in styled), "so far"]
    rows: list[list[Cell]] = [
        ["student", "id", "late", "status", "total", "out of", "adjustment", *heading, "attention", *last]
    ]
    for grade in overview.grades:
        most = grade.max_points
        row: list[Cell] = [grade.who.name, grade.who.id, _yes_or_no(grade.late), grade.status, _points(grade.total)]
        row += [int(most) if most == int(most) else most, _points(grade.adjustment)]
        row += [cell for kind in kinds for cell in _part_cells(grade.parts.get(kind.name), kind)]
        row.append("; ".join(f"{case.kind}: {case.message}" for case in cases[grade.who.id]))
        row += [grade.who.section] * has_sections
        row += [_points(grade.style)] * with_style
        row += [_points(part.style) if (part := grade.parts.get(name)) else None for name in styled]
        rows.append([*row, _points(grade.so_far)])
    return rows


def case_rows(overview: Overview) -> list[list[Cell]]:
    names = {key: who.name for key, who in overview.roll.students.items()}
    rows: list[list[Cell]] = [["student", "id", "kind", "part", "message", "other ids"]]
    return rows + [
        [names.get(each.student), each.student, each.kind, each.part, each.message, ", ".join(each.others)]
        for each in overview.cases
    ]


def canvas_rows(grades: Sequence[Grade], assignment: str, so_far: bool = False) -> list[list[Cell]]:
    """The rows of canvas.csv. It omits anonymous ids, and students without a total, since a blank erases a grade."""
    rows: list[list[Cell]] = [["Student", "ID", "SIS User ID", "SIS Login ID", "Section", assignment]]
    for grade in grades:
        who, total = grade.who, "EX" if grade.status == EXCUSED else _points(grade.so_far if so_far else grade.total)
        if total is not None and who.layout != ANONYMOUS_ID:
            # Canvas would take such a row for the assignment's maximum.
            name = "" if "Points Possible" in who.name else who.name
            # Another system's number may be the Canvas id of somebody else.
            is_canvas_id = who.layout in (CANVAS_ID, FOLDER_NAME) and re.fullmatch("[0-9]+", who.id)
            rows.append(
                [name, who.id if is_canvas_id else "", "", "" if who.layout == CANVAS_ID else who.id, "", total]
            )
    return rows


def _part_cells(part: PartGrade | None, kind: Kind) -> list[Cell]:
    if part is None:
        return [None] * (len(kind.columns) + 3)
    figures = [part.figures.get(column) for column in kind.columns]
    shown = (each if isinstance(each, int) else _points(each) for each in figures)
    return [_points(part.shown), *shown, _yes_or_no(part.late), part.file]


def _points(value: float | None) -> float | None:
    return None if value is None else round(value, 2) + 0.0


def _yes_or_no(value: bool | None) -> str:
    return "" if value is None else "yes" if value else "no"


def csv_text(rows: Iterable[Sequence[Cell]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(map(_in_csv, row) for row in rows)
    return text.getvalue()


def _in_csv(cell: Cell) -> str:
    if isinstance(cell, str):
        # Keeps a spreadsheet from running it as a formula, even one that splits lines at semicolons.
        return _FORMULA.sub(r"\1'", text) if _FORMULA.search(text := one_line(cell)) else text
    return "" if cell is None else wording.points(cell) if isinstance(cell, float) else str(cell)


def gradebook(overview: Overview, so_far: bool = False) -> Upload:
    roll = overview.roll
    if roll.roster is None:
        return Upload(b"", [])
    try:
        column = find_column(roll.roster, overview.course.assignment)
    except InputError as error:
        return Upload(b"", [f"There is no {names.GRADEBOOK}, because {error}"])
    cells: dict[Person, filling.Grade] = {
        person: filling.EXCUSED if grade.status == EXCUSED else grade.so_far if so_far else grade.total
        for grade in overview.grades
        for person in roll.rows.get(grade.who.id, ())
    }
    return fill_gradebook(roll.roster, column, cells, overview.course.max_points)
