"""The files to hand back, and what the upload will contain. Nothing else in the folder is served."""

import io
from pathlib import Path
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile

from harness.classroom.exports.overview import Overview
from harness.classroom.exports.tables import canvas_rows, gradebook
from harness.classroom.grades.grade import EXCLUDED, EXCUSED, HELD, Grade
from harness.classroom.store import folder as names
from harness.reports.wording import points
from harness.review.app_state import Grader, Json, Unknown
from harness.review.entries import title_of
from harness.review.names import handle_of
from harness.support.text import printable


class Export(NamedTuple):
    # A folder is sent as a zip.
    path: str
    words: str

    @property
    def name(self) -> str:
        return f"{self.path}.zip" if self.path == names.FEEDBACK else Path(self.path).name


# By key. Of each, the first that the folder has is offered.
_EXPORTS = {
    "gradebook": (
        Export(names.GRADEBOOK, "The roster, filled in. Import it where it came from."),
        Export(names.CANVAS, "The totals as Canvas imports them. With a --roster, this is the roster filled in."),
    ),
    "feedback": (
        Export(names.FEEDBACK_ZIP, "Everybody's feedback, to upload where the download came from."),
        Export(names.FEEDBACK, "Everybody's feedback, as a page and as text, named by id."),
    ),
    "grades": (Export(names.GRADES, "Every score, for staff."),),
    "workbook": (Export(names.WORKBOOK, "The same as a workbook."),),
    "cases": (Export(names.CASES, "What is still open."),),
}


def _is_within(path: Path, folder: Path) -> bool:
    """A link may lead out of it."""
    return path.exists() and path.resolve().is_relative_to(folder.resolve())


def _offered(folder: Path) -> dict[str, Export]:
    return {
        key: each for key, some in _EXPORTS.items() for each in reversed(some) if _is_within(folder / each.path, folder)
    }


def exports_json(grader: Grader) -> Json:
    """It waits until the outputs hold every decision."""
    folder = grader.desk.record.folder.path
    with grader.desk.outputs.up_to_date():
        offered, shows_summary = _offered(folder), not grader.hides_names and _is_within(folder / names.SUMMARY, folder)
        summary = (folder / names.SUMMARY).read_text(encoding="utf-8", errors="replace") if shows_summary else ""
    files = [{"key": key, "name": each.name, "words": each.words} for key, each in offered.items()]
    return {"files": files, "summary": summary}


def exported(key: str, grader: Grader) -> tuple[str, bytes]:
    """Its name and its content, with every decision so far."""
    folder = grader.desk.record.folder.path
    if key in _EXPORTS:
        with grader.desk.outputs.up_to_date():
            if export := _offered(folder).get(key):
                return export.name, _content(folder / export.path, folder)
    raise Unknown("there is no such file")


def _content(path: Path, folder: Path) -> bytes:
    if path.is_file():
        return path.read_bytes()
    data = io.BytesIO()
    with ZipFile(data, "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
        for each in sorted(path.iterdir()):
            if each.suffix in (".html", ".txt") and _is_within(each, folder):
                archive.write(each, each.name)
    return data.getvalue()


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
