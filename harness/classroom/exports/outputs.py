"""Writing what tells of the whole class: its tables, its page, its summary and its uploads."""

from collections.abc import Iterable

from harness.classroom import gradebooks
from harness.classroom.decisions.settings import PlayedAgain
from harness.classroom.exports import tables
from harness.classroom.exports.index import index_page
from harness.classroom.exports.overview import Overview
from harness.classroom.exports.summary import remarks_on, summary_text
from harness.classroom.grades.grade import EXCUSED
from harness.classroom.store import folder as names
from harness.support.errors import InputError


def write_outputs(overview: Overview, shares: Iterable[gradebooks.Returned], so_far: bool = False) -> list[str]:
    """Returns the summary's remarks. Call it in turn. With `so_far`, held totals are uploaded too."""
    folder, rows = overview.course.folder, tables.grade_rows(overview)
    uploads = {names.GRADEBOOK: gradebook(overview, so_far), names.FEEDBACK_ZIP: gradebooks.feedback_zip(shares)}
    remarks = [*remarks_on(overview), *(warning for upload in uploads.values() for warning in upload.warnings)]
    remarks += ["This upload has the totals of held students too, as --so-far asked."] * so_far
    folder.write(names.GRADES, tables.csv_text(rows))
    folder.write(names.WORKBOOK, gradebooks.xlsx_bytes(rows))
    folder.write(names.CASES, tables.csv_text(tables.case_rows(overview)))
    folder.write(names.INDEX, index_page(overview, remarks))
    folder.write(names.SUMMARY, summary_text(overview, remarks))
    canvas = tables.csv_text(tables.canvas_rows(overview.grades, overview.course.assignment, so_far))
    # Nobody can decide meanwhile, so an upload is never older than the log.
    with folder.writing() as opened:
        known = overview.state.history
        if not all(isinstance(each, PlayedAgain) for each in opened.history(known).changes[len(known.changes) :]):
            return remarks
        folder.write(names.CANVAS, canvas)
        for name, upload in uploads.items():
            if upload.data:
                folder.write(name, upload.data)
            else:
                folder.drop(name)
    return remarks


def gradebook(overview: Overview, so_far: bool = False) -> gradebooks.Upload:
    roll = overview.roll
    if roll.roster is None:
        return gradebooks.Upload(b"", [])
    try:
        column = gradebooks.find_column(roll.roster, overview.course.assignment)
    except InputError as error:
        return gradebooks.Upload(b"", [f"There is no {names.GRADEBOOK}, because {error}"])
    cells: dict[gradebooks.Person, gradebooks.Grade] = {
        person: gradebooks.EXCUSED if grade.status == EXCUSED else grade.so_far if so_far else grade.total
        for grade in overview.grades
        for person in roll.rows.get(grade.who.id, ())
    }
    return gradebooks.fill_gradebook(roll.roster, column, cells, overview.course.max_points)
