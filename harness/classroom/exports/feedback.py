"""One student's own outputs: their result for scripts, and their feedback as text and as a page."""

import json
from dataclasses import replace

from harness.classroom.gradebooks.returns import HandedIn, Returned, ToReturn, returned
from harness.classroom.grades.grade import EXCLUDED, EXCUSED, HELD, Grade, Graded, PartGrade
from harness.classroom.grades.totals import Line
from harness.classroom.store import folder as names
from harness.grading.results import STEPS_IN_FEEDBACK, examined
from harness.intake.downloads import FOLDER_NAME
from harness.intake.names import without_copy_mark
from harness.model.parts import GRADED
from harness.model.result import Result, ScoredPart
from harness.model.scores import STYLE
from harness.model.style import Mark
from harness.reports import wording
from harness.reports.as_html import Adjustment, Feedback, grade_page
from harness.reports.as_json import result_json
from harness.reports.as_text import grade_text
from harness.reports.marks import told
from harness.reports.view import without_layers
from harness.style.findings import with_findings
from harness.support.text import printable, table_row

_TITLES = {"cap": "Cap", "late": "Late"}


def page_of(grade: Grade) -> str:
    """The path of a student's feedback in the folder, if they have any."""
    if grade.status == EXCLUDED:
        return ""
    return f"{names.HELD if grade.status == HELD else names.FEEDBACK}/{grade.who.stem}.html"


def reports_on(graded: Graded) -> tuple[dict[str, str], Returned | None]:
    """A student's reports by path, and their share of the feedback zip."""
    grade, result = graded.grade, with_findings(graded.result)
    reports = {f"{names.RESULTS}/{grade.who.stem}.json": _result_text(grade, result)}
    if not (path := page_of(grade)):
        return reports, None
    shown, feedback = as_shown(grade, result)
    text, page = _feedback_text(shown, feedback), grade_page(examined(shown, STEPS_IN_FEEDBACK), feedback)
    reports |= {f"{path.removesuffix('html')}txt": text, path: page}
    has_work = grade.who.attempt or any(part.file for part in grade.parts.values())
    if not has_work or grade.status not in (GRADED, EXCUSED):
        return reports, None
    return reports, returned(ToReturn(grade.who.id, grade.who.layout, _sent(graded), text, page))


def _sent(graded: Graded) -> list[HandedIn]:
    """The files that feedback is attached to: the graded ones of the newest attempt, or else all of its files."""
    work = graded.work
    newest = [HandedIn("/".join(file.path), file.name) for each in work.handed_in.attempts[-1:] for file in each.files]
    counting = [each.file for each in work.counting.values() if each.file.path]
    return [
        HandedIn(file.path, file.part.file, file.part.source.encode())
        for file in counting
        if any(f"{file.path}/".startswith(f"{each.downloaded}/") for each in newest)
    ] or newest


def as_shown(grade: Grade, result: Result) -> tuple[Result, Feedback]:
    """What the student's reports are rendered from."""
    parts = [_shown_part(scored, grade.parts[scored.part.name], grade) for scored in result.parts]
    lines = [Adjustment(line.part, line.shown, line.comment, _title(line)) for line in grade.lines]
    total = EXCUSED if grade.status == EXCUSED else wording.out_of(grade.so_far, grade.max_points)
    total += " so far, and not final" * (grade.status == HELD)
    late = [name for name, part in grade.parts.items() if part.late]
    return without_layers(replace(result, parts=parts)), Feedback(grade.label, late, lines, total)


def _title(line: Line) -> str:
    return _TITLES.get(line.kind) or ("" if line.points else f"Note on {line.part}" if line.part else "Note")


def _shown_part(scored: ScoredPart, part: PartGrade, grade: Grade) -> ScoredPart:
    rows = tuple(
        row._replace(title="style", points=part.style) if row.key == STYLE and part.style is not None else row
        for row in scored.score.categories
    )
    # So that the replay commands work on the student's own file.
    file = scored.part.file if grade.who.layout == FOLDER_NAME else without_copy_mark(scored.part.file, scored.kind)
    score = scored.score._replace(points=part.shown_score, categories=rows)
    return scored._replace(part=replace(scored.part, file=file), score=score)


def _feedback_text(result: Result, feedback: Feedback) -> str:
    lines = [f"{feedback.title}: {feedback.total}"]
    if feedback.late:
        lines.append(f"Late: {', '.join(feedback.late)}")
    if feedback.adjustments:
        lines += ["", "Adjustments by the course staff, counted in the total above but not in the scores below:"]
    for part, points, comment, _ in feedback.adjustments:
        indented = printable(comment).replace("\n", "\n" + " " * 20)
        lines.append(
            "  " + table_row((-8, 8), part or "total", f"{points:+.2f}" if points else "", indented, gap="").rstrip()
        )
    is_the_total = feedback.total == wording.out_of(result.points, result.max_points)
    report = grade_text(result, every_finding=True, sum_name="Total" if is_the_total else "Before adjustments")
    return "\n".join([*lines, "", report])


def _mark_json(mark: Mark) -> dict[str, object]:
    lines = {"first_line": mark.first_line or None, "last_line": mark.last_line or None}
    return {"item": mark.item or None, "title": mark.title, "points": mark.points, "comment": mark.comment, **lines}


def _result_text(grade: Grade, result: Result) -> str:
    document, marks = result_json(result), {each.part.name: told(each) for each in result.parts}
    for entry in document["parts"]:
        part = grade.parts[entry["part"]]
        entry.update(score=part.points, score_before_adjustments=part.earned, style=part.style, late=part.late)
        entry["marks"] = [_mark_json(mark) for mark in marks[entry["part"]]]
        for row in entry["categories"]:
            row["score"] = (part.style or 0) if row["name"] == STYLE else row["score"]
    document.update(
        student=grade.who.name,
        id=grade.who.id,
        section=grade.who.section or None,
        late=grade.late,
        status=grade.status,
        score=grade.total,
        so_far=grade.so_far,
        max_score=grade.max_points,
        score_before_adjustments=result.points,
        adjustments=[
            {"kind": line.kind, "part": line.part or None, "points": line.points, "comment": line.comment}
            for line in grade.lines
        ],
        attention=[{"kind": case.kind, "part": case.part or None, "message": case.message} for case in grade.cases],
    )
    return json.dumps(document, check_circular=False) + "\n"
