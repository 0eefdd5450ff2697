"""What the gradebook to upload will contain, and who is left out of it."""

from harness.classroom.exports.outputs import gradebook
from harness.classroom.exports.overview import Overview
from harness.classroom.exports.tables import canvas_rows
from harness.classroom.grades.grade import EXCLUDED, EXCUSED, HELD, Grade
from harness.reports.wording import points
from harness.review.desk import Grader, Json
from harness.review.entries import title_of
from harness.review.names import handle_of
from harness.support.text import printable


def upload_json(overview: Overview, grader: Grader) -> Json:
    """The cells come from the code that writes the file."""
    upload, names, rows = gradebook(overview), grader.names(), overview.roll.rows
    filled, left_out = list[Json](), list[Json]()
    for grade in overview.grades:
        who = grade.who
        if upload.data:
            cell = next((upload.cells[each.line] for each in rows.get(who.id, ()) if each.line in upload.cells), "")
        else:
            cell = _canvas_cell(grade)
        row = {"handle": handle_of(who.id), "name": names.name(who.id, who.name), "id": names.id(who.id), "cell": cell}
        why = grade.why_zero if cell else _why_left_out(grade, overview)
        (filled if cell else left_out).append({**row, "why": why and grader.names([who.id]).text(printable(why))})
    if grader.hides_names:
        filled, left_out = (sorted(each, key=lambda row: row["handle"]) for each in (filled, left_out))
    hidden = ["Show names to read the warnings about this upload."] * bool(upload.warnings)
    return {"filled": filled, "left_out": left_out, "warnings": hidden if grader.hides_names else upload.warnings}


def _canvas_cell(grade: Grade) -> str:
    _, *rows = canvas_rows([grade], "")
    return "".join(points(row[-1]) if isinstance(row[-1], float) else str(row[-1]) for row in rows)


def _why_left_out(grade: Grade, overview: Overview) -> str:
    if grade.status == EXCLUDED:
        return "Excluded"
    if grade.who.id in overview.roll.unmatched:
        return "Not matched to a row of the roster"
    if grade.status == HELD:
        return "Held: " + "; ".join(dict.fromkeys(title_of(case.kind) for case in grade.cases if case.holds))
    if grade.status == EXCUSED:
        return "Excused, which this gradebook cannot import"
    if grade.total is None:
        return "Not graded"
    if overview.roll.roster:
        return "The gradebook has them as excused, or as not assigned this work"
    return "An anonymous id, which Canvas cannot match without a roster"
