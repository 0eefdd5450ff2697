"""The last pass, for one student: from stored measurements to a score, a result file and feedback."""

import json
from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from harness.classroom.adjust_sheet import SheetRow
from harness.classroom.adjustments import applied
from harness.classroom.folder import FEEDBACK, RESULTS, ClassFolder
from harness.classroom.index import PartFigures
from harness.classroom.isolation import Failure, attempt, for_each_student
from harness.classroom.likeness import shape_of
from harness.classroom.records import Measurement, StudentRecord, with_seed
from harness.grading.measuring import STEPS_IN_FEEDBACK, examined
from harness.grading.scoring import score_parts
from harness.intake.names import without_copy_mark
from harness.intake.roster import FOLDER_NAME
from harness.intake.submission import MISSING, UNUSABLE, Note, add_notes, missing_part
from harness.model.faults import Topic
from harness.model.parts import GRADED, NOT_GRADED, Part
from harness.model.rubric import Rubric
from harness.model.scores import Result
from harness.reports import wording
from harness.reports.as_html import Adjustment, Feedback, grade_page
from harness.reports.as_json import result_json
from harness.reports.as_text import grade_text
from harness.support.text import one_line, printable

NOT_GRADED_NOTE, OTHER_SCORE = "not graded", "other score"
OWN_HEADER_NOTE, WRONG_SEED_NOTE = "own header", "wrong seed"
_AHEAD = 16


class Task(NamedTuple):
    folder: ClassFolder
    rubric: Rubric
    # Named by --part. Without them, `usual` are those that most of the class handed in.
    parts: tuple[str, ...]
    usual: tuple[str, ...]
    stem: str
    sheet_rows: Sequence[SheetRow]
    # The student without measurements, and the parts that they handed in: enough for a row if their record fails.
    student: StudentRecord
    handed_in: tuple[str, ...]
    # If set, an earlier pass failed, and the record is not to be trusted.
    failure: str = ""


class PartMark(NamedTuple):
    # With the adjustments in its points.
    figures: PartFigures
    file: str
    late: bool | None
    # Empty if there is no source.
    shape: str
    faults: tuple[str, ...]


class Mark(NamedTuple):
    """All that the class's tables and summary need of a student. It is small, since one is held for each."""

    id: str
    student: str
    id_kind: str
    stem: str
    late: bool | None
    # None if any part is not graded.
    total: float | None
    max_points: float
    adjustment: float
    parts: dict[str, PartMark]
    notes: list[Note]

    @property
    def status(self) -> str:
        return NOT_GRADED if self.total is None else GRADED

    @property
    def label(self) -> str:
        return one_line(self.id if self.student.endswith(self.id) else f"{self.student} ({self.id})".strip())


class _Marked(NamedTuple):
    mark: Mark
    result: Result
    feedback: Feedback


def mark_all(tasks: Iterable[Task], jobs: int) -> Generator[Mark, None, None]:
    return for_each_student(_mark_student, _mark_not_graded, tasks, jobs, _AHEAD)


def _mark_student(task: Task) -> Mark:
    if task.failure:
        return _mark_not_graded(task, task.failure)
    marked = _marked(task, task.folder.record(task.stem))
    _write_reports(task, marked)
    return marked.mark


def _mark_not_graded(task: Task, cause: str) -> Mark:
    names = task.parts or task.handed_in or task.usual
    parts = (replace(missing_part(task.rubric.kind(name), ""), grader_failure=cause, diagnostics=[]) for name in names)
    record = task.student._replace(measurements=tuple(Measurement(part, late=task.student.late) for part in parts))
    marked = _marked(task._replace(usual=names, sheet_rows=()), record)
    if isinstance(attempt(partial(_write_reports, task), marked), Failure):
        # Those of an earlier run would show a grade that no longer stands.
        task.folder.drop_reports([record.id])
    return marked.mark


def _marked(task: Task, record: StudentRecord) -> _Marked:
    parts = _parts(record, task)
    notes = [note for note in record.notes if not note.part or note.part in parts]
    add_notes(list(parts.values()), notes)
    result = score_parts(parts.values(), task.rubric._replace(seed=None))
    result.rubric = result.rubric.with_puzzle_beside()
    if record.damage and result.points is not None:
        notes.append(Note(UNUSABLE, record.damage))
    adjustments = applied(task.sheet_rows, result)
    late = {each.part.name: each.late for each in record.measurements if each.part.name in parts}
    mark = Mark(
        record.id,
        record.student,
        record.id_kind,
        task.stem,
        any(late.values()) if late and record.late is not None else record.late,
        _adjusted(result.points, adjustments),
        result.max_points,
        sum(each.points for each in adjustments),
        {
            part.name: PartMark(
                PartFigures(
                    _adjusted(score.points, [each for each in adjustments if each.part == part.name]),
                    score.figures,
                    part.passed,
                ),
                part.file if part.name in late else "",
                late.get(part.name),
                shape_of(part.source, part.language) if part.source else "",
                _faults(part),
            )
            for _, part, score, _ in result.parts
        },
        [*notes, *_missing(record, task), *_remarks(result)],
    )
    feedback = Feedback(mark.label, [name for name, is_late in late.items() if is_late], adjustments)
    return _Marked(mark, result, feedback)


def _write_reports(task: Task, marked: _Marked) -> None:
    mark, result, feedback = marked
    task.folder.write(f"{RESULTS}/{task.stem}.json", _result_text(result, mark, feedback.adjustments))
    if mark.id_kind != FOLDER_NAME:
        # So that the replay commands work on the student's own file.
        renamed = [
            each._replace(part=replace(each.part, file=without_copy_mark(each.part.file, each.kind)))
            for each in result.parts
        ]
        result = replace(result, parts=renamed)
    task.folder.write(f"{FEEDBACK}/{task.stem}.txt", _feedback_text(result, mark, feedback))
    task.folder.write(f"{FEEDBACK}/{task.stem}.html", grade_page(examined(result, STEPS_IN_FEEDBACK), feedback))


def _parts(record: StudentRecord, task: Task) -> dict[str, Part]:
    found = {each.part.name: with_seed(each.part, task.rubric.seed) for each in record.measurements}
    names = set(task.parts or found) | {row.part for row in task.sheet_rows}
    if not task.parts and (record.damage or not found):
        names |= set(task.usual)
    parts = {
        kind.name: found.get(kind.name) or missing_part(kind, record.listing) for kind in task.rubric.parts_named(names)
    }
    if record.damage:
        # The missing file may be the one that could not be read.
        failed = {name: part for name, part in parts.items() if not part.source}
        parts |= {name: replace(part, grader_failure=record.damage, diagnostics=[]) for name, part in failed.items()}
    return parts


def _adjusted(points: float | None, adjustments: Sequence[Adjustment]) -> float | None:
    if points is None or not adjustments:
        return points
    return max(0.0, round(points + sum(each.points for each in adjustments), 9))


def _faults(part: Part) -> tuple[str, ...]:
    kinds = part.kinds_of_fault()
    if part.source and part.has("error"):
        kinds.append("does not build")
    return (*kinds, "warning") if part.has("warning") else tuple(kinds)


def _missing(record: StudentRecord, task: Task) -> Iterator[Note]:
    present = {each.part.name for each in record.measurements}
    if absent := [name for name in task.parts or task.usual if name not in present]:
        yield Note(MISSING, f"no file for {' or '.join(absent)}; handed in: {record.listing or 'nothing'}")


def _remarks(result: Result) -> Iterator[Note]:
    for _, part, score, _ in result.parts:
        if score.points is None:
            yield Note(NOT_GRADED_NOTE, f"{part.name}: {part.grader_failure}", part.name)
            continue
        higher = [
            f"scores {wording.points(points)} {rerun.terms}, against {wording.points(score.points)}"
            for rerun, points in score.reruns
            if points > score.points
        ]
        if header := _first_on(Topic.OWN_HEADER, part):
            yield Note(OWN_HEADER_NOTE, f"{part.name}: {header}", part.name)
        if seed := _first_on(Topic.WRONG_SEED, part):
            earned = f". It {higher.pop()}" if higher else ""
            yield Note(WRONG_SEED_NOTE, f"{part.name}: {seed.rstrip('.')}{earned}", part.name)
        yield from (Note(OTHER_SCORE, f"{part.name} {words}", part.name) for words in higher)


def _first_on(topic: str, part: Part) -> str:
    return next((diagnostic.message for diagnostic in part.diagnostics if diagnostic.topic == topic), "")


def _result_text(result: Result, mark: Mark, adjustments: Sequence[Adjustment]) -> str:
    document = result_json(result)
    for part in document["parts"]:
        marked = mark.parts[part["part"]]
        part.update(score=marked.figures.points, score_before_adjustments=part["score"], late=marked.late)
    document.update(
        student=mark.student,
        id=mark.id,
        late=mark.late,
        status=mark.status,
        score=mark.total,
        score_before_adjustments=result.points,
        adjustments=[{"part": part or None, "points": points, "comment": text} for part, points, text in adjustments],
        attention=[{"kind": note.kind, "part": note.part or None, "message": note.message} for note in mark.notes],
    )
    return json.dumps(document, check_circular=False) + "\n"


def _feedback_text(result: Result, mark: Mark, feedback: Feedback) -> str:
    lines = [f"{feedback.title}: {wording.out_of(mark.total, mark.max_points)}"]
    if feedback.late:
        lines.append(f"Late: {', '.join(feedback.late)}")
    if feedback.adjustments:
        lines += ["", "Adjustments by the course staff, counted in the total above but not in the scores below:"]
    for part, points, comment in feedback.adjustments:
        indented = printable(comment).replace("\n", "\n" + " " * 20)
        lines.append(f"  {part or 'total':<8}{round(points, 2) + 0.0:>+8.2f}  {indented}".rstrip())
    return "\n".join([*lines, "", grade_text(result)])
