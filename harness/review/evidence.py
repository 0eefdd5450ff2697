"""What a person reads before deciding: the report with its replay, the other files, and similar pairs."""

import threading
from dataclasses import replace

from harness.classroom import decisions as kinds
from harness.classroom.attempts import files_of
from harness.classroom.cases import Case
from harness.classroom.choosing import picked_files
from harness.classroom.feedback import as_shown
from harness.classroom.history import Decision
from harness.classroom.record import Student
from harness.classroom.similar import Side, evidence_of, flagged_groups
from harness.grading.measuring import STEPS_IN_FEEDBACK, examined
from harness.intake.submission import paths_within
from harness.model.parts import Part
from harness.reports.as_html import grade_page
from harness.review.desk import Grader, Json, Unknown
from harness.review.names import Names, alias_of, handle_of
from harness.review.student_screen import lines_of
from harness.style.findings import with_findings
from harness.support.errors import InputError
from harness.support.languages import language_of
from harness.support.text import one_line

_MOST_FILES = 300
# An emulator holds megabytes, and the graders' keys come first.
_ONE_REPLAY_AT_A_TIME = threading.Lock()


def report_page(student: Student, grader: Grader) -> str:
    """The student's feedback as it stands, without waiting for the outputs."""
    who, names = student.grade.who, grader.names([student.grade.who.id])
    shown, feedback = as_shown(student.grade, with_findings(student.result))
    if grader.hides_names:
        shown.parts = [each._replace(part=_without_names(each.part, names)) for each in shown.parts]
        lines = [each._replace(comment=names.text(each.comment)) for each in feedback.adjustments]
        feedback = feedback._replace(title=alias_of(who.id), adjustments=lines)
    with _ONE_REPLAY_AT_A_TIME:
        return grade_page(examined(shown, STEPS_IN_FEEDBACK), feedback)


def _without_names(part: Part, names: Names) -> Part:
    diagnostics = [each._replace(message=names.text(each.message)) for each in part.diagnostics]
    return replace(
        part, file=names.text(part.file), source=names.source(part.source, part.language), diagnostics=diagnostics
    )


def _paths(student: Student, number: int) -> list[str]:
    attempts, course = student.record.attempts, student.job.course
    if not 1 <= number <= len(attempts):
        raise InputError(f"there is no attempt {number}")
    attempt = attempts[number - 1]
    if attempt.chosen:
        return [each.path or each.part.file for each in attempt.chosen.measurements]
    found = paths_within(files_of(attempt, course.folder), course.rubric)
    return sorted(found, key=lambda path: not language_of(path))[:_MOST_FILES]


def files_json(student: Student, grader: Grader) -> Json:
    """The newest attempt's first."""
    names, graded = grader.names([student.grade.who.id]), {each.path: each for each in student.record.measurements}
    files = []
    for number in range(len(student.record.attempts), 0, -1):
        for place, path in enumerate(_paths(student, number)):
            counts = graded.pop(path, None)
            files.append(
                {
                    **{"attempt": number, "place": place, "name": names.text(one_line(path))},
                    **{"is_source": bool(language_of(path)), "graded_as": counts.part.name if counts else ""},
                }
            )
    return {"files": files}


def pick_of(student: Student, part: str, number: int, place: int) -> tuple[Decision, Part]:
    """The decision to grade that file of `files_json`, and the file as it would be read."""
    paths, course = _paths(student, number), student.job.course
    if not 0 <= place < len(paths):
        raise InputError(f"attempt {number} has no such file")
    values = {"file": paths[place], "attempt": student.record.attempts[number - 1].key, "number": number}
    pick = Decision(student.grade.who.id, kinds.PICK, course.rubric.kind(part).name, values)
    found = picked_files(pick, student.record, course, course.folder)
    chosen = next(each.part for each in found.measurements if each.part.name == pick.part)
    if not chosen.source:
        raise InputError(chosen.diagnostics[0].message)
    if chosen.language not in course.rubric.kind(part).languages:
        raise InputError(f"{chosen.file} is not in a language of {pick.part}")
    return pick, chosen


def pairs_json(case: Case, grader: Grader) -> Json:
    folder = grader.desk.record.folder
    group = next((each for each in flagged_groups(folder) if each.page == case.evidence), None)
    if group is None:
        raise Unknown("that group of similar programs has changed meanwhile")
    names, students = grader.names(group.students), grader.desk.live.last.by_any_id

    def label(side: Side) -> str:
        return alias_of(side.id) if grader.hides_names and not side.is_known else one_line(side.label)

    def side_json(side: Side) -> Json:
        return {
            "name": label(side),
            "handle": handle_of(side.id) if side.id in students and not side.is_known else "",
            "file": names.text(one_line(side.file)),
            "lines": lines_of(names.source(side.source, side.language), side.language),
            "regions": side.regions,
            "discounted": [line for line, _ in side.discounted],
        }

    def reason(text: str, *sides: Side) -> str:
        for side in sorted(sides, key=lambda each: -len(each.label)):
            text = text.replace(side.label, label(side))
        return names.text(one_line(text))

    return {
        "page": names.text(group.page),
        "pairs": [
            {
                "score": f"{pair.score:.2f}",
                "reasons": [reason(each, pair.a, pair.b) for each in pair.reasons],
                "sides": [side_json(pair.a), side_json(pair.b)],
            }
            for pair in evidence_of(folder, group)
        ],
    }
