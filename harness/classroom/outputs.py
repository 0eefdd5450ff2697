"""Writing what tells of the whole class: its tables, its page, its summary and its uploads."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from harness.classroom import folder as names
from harness.classroom import gradebooks, tables
from harness.classroom.folder import ClassFolder
from harness.classroom.grades import EXCLUDED, EXCUSED
from harness.classroom.index import index_page
from harness.classroom.overview import Overview
from harness.classroom.stored import stored_text
from harness.classroom.summary import remarks_on, summary_text
from harness.classroom.updating import Graded
from harness.intake.downloads import CANVAS_ID
from harness.model.parts import NOT_GRADED
from harness.support.errors import InputError

GRADEBOOK, FEEDBACK_ZIP = f"{names.UPLOAD}/gradebook.csv", f"{names.UPLOAD}/feedback.zip"
# The layouts whose sites take feedback back, and the form in which they do.
_RETURNED_AS = {CANVAS_ID: "txt", "moodle": "html"}


def write_outputs(overview: Overview, graded: Sequence[Graded]) -> str:
    """Returns the summary. Call it with the folder opened."""
    folder, state, rows = overview.course.folder, overview.state, tables.grade_rows(overview)
    uploads = {GRADEBOOK: _gradebook(overview), FEEDBACK_ZIP: gradebooks.feedback_zip(_feedback(folder, graded))}
    remarks = [*remarks_on(overview), *(warning for upload in uploads.values() for warning in upload.warnings)]
    text = summary_text(overview, remarks)
    folder.write(names.GRADES, tables.csv_text(rows))
    folder.write(names.CANVAS, tables.csv_text(tables.canvas_rows(overview.grades, state.assignment)))
    for name, upload in uploads.items():
        if upload.data:
            folder.write(name, upload.data)
        else:
            folder.drop(name)
    folder.write(names.WORKBOOK, gradebooks.xlsx_bytes(rows))
    folder.write(names.CASES, tables.csv_text(tables.case_rows(overview)))
    folder.write(names.INDEX, index_page(overview, remarks))
    folder.write(names.SUMMARY, text)
    totals = {grade.who.id: grade.total for grade in overview.grades}
    folder.drop_reports(state.totals.keys() - totals.keys())
    # Only `pin` may store a baseline that was edited, since it also notes that rubric.toml holds it.
    folder.write(names.STATE, stored_text(replace(folder.state() or state, totals=totals)))
    return text


def _gradebook(overview: Overview) -> gradebooks.Upload:
    roll = overview.roll
    if roll.roster is None:
        return gradebooks.Upload(b"", [])
    try:
        column = gradebooks.find_column(roll.roster, overview.state.assignment)
    except InputError as error:
        return gradebooks.Upload(b"", [f"There is no {GRADEBOOK}, because {error}"])
    cells: dict[gradebooks.Person, gradebooks.Grade] = {
        roll.in_the_roster[grade.who.id]: gradebooks.EXCUSED if grade.status == EXCUSED else grade.total
        for grade in overview.grades
        if grade.who.id in roll.in_the_roster
    }
    return gradebooks.fill_gradebook(roll.roster, column, cells, overview.course.max_points)


def _feedback(folder: ClassFolder, graded: Sequence[Graded]) -> Iterator[gradebooks.Feedback]:
    for each in graded:
        who, form = each.grade.who, _RETURNED_AS.get(each.grade.who.layout)
        if form and each.files and each.grade.status not in (EXCLUDED, NOT_GRADED):
            text = (folder.path / names.FEEDBACK / f"{who.stem}.{form}").read_text(encoding="utf-8")
            files = [
                gradebooks.HandedIn(path, name, b"".join(folder.chunks(digest)) if digest else b"")
                for path, name, digest in each.files
            ]
            yield gradebooks.Feedback(who.id, who.layout, files, *((text, "") if form == "txt" else ("", text)))
