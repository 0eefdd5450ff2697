"""One run of `msweep class`, from the download to the summary."""

from collections import Counter
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from harness.assignments.registry import PART_NAMES
from harness.classroom import marking, measuring, pins, summary, tables
from harness.classroom.adjust_sheet import AdjustSheet, SheetRow, read_sheet
from harness.classroom.adjustments import by_student, waiting_lines
from harness.classroom.folder import CANVAS, FEEDBACK, GRADES, INDEX, MEASUREMENTS, STATE, SUMMARY, ClassFolder, stem_of
from harness.classroom.index import Row, index_page
from harness.classroom.isolation import Failure, attempt
from harness.classroom.marking import Mark
from harness.classroom.measuring import Handed, Measured
from harness.classroom.records import ClassState, StudentRecord
from harness.classroom.stored import Damaged, stored_text
from harness.intake.roster import ANONYMOUS_ID, Student, read_roster
from harness.intake.submission import Note, Submission, answers_to, choose_files, listed
from harness.model.plan import Plan
from harness.model.rubric import Rubric
from harness.reports import wording
from harness.support.errors import InputError
from harness.support.terminal import progress_bar
from harness.support.text import one_line, plural

Sheet = Mapping[str, Sequence[SheetRow]]
Done = TypeVar("Done")


class Request(NamedTuple):
    download: Path
    out: Path
    overrides: pins.Overrides = pins.Overrides()
    # These two are remembered from the last run if they are empty.
    parts: tuple[str, ...] = ()
    assignment: str = ""
    adjust: Path | None = None
    rebaseline: bool = False
    require_sandbox: bool = False
    jobs: int = 1


class Outcome(NamedTuple):
    text: str
    all_graded: bool


def grade_class(request: Request) -> Outcome:
    """Whatever can be wrong with the request is found before the folder is touched."""
    folder = ClassFolder(request.out)
    rubric, state = pins.settle(folder, folder.state(), request.overrides)
    state.parts = [kind.name for kind in rubric.parts_named(request.parts)] if request.parts else state.parts
    state.assignment = request.assignment or state.assignment
    tables.check_assignment(state.assignment or tables.DEFAULT_ASSIGNMENT)
    with ExitStack() as stack:
        students, strays = read_roster(request.download, rubric, stack, request.out, folder.stems())
        present = {stem_of(student.id): student for student in students}
        kept = {stem: _kept_student(folder, stem) for stem in folder.stems() if stem not in present}
        everyone = {stem: _bare_record(student) for stem, student in present.items()} | kept
        ids = {stem: record.id for stem, record in everyone.items()}
        given = read_sheet(request.adjust, ids.values()) if request.adjust else AdjustSheet([], [])
        sheet = by_student(given.rows, set(ids.values()), state.parts)
        for stem, student_id in ids.items():
            for row in sheet.get(student_id, ()):
                if row.file:
                    _check_pick(row, present.get(stem) or folder.record(stem), rubric)

        stack.enter_context(folder.opened())
        folder.check_distinct(ids.values())
        rubric = pins.pin(folder, rubric, state)
        plan = Plan(rubric, require_sandbox=request.require_sandbox)
        tasks = (
            measuring.Task(folder, plan, tuple(state.parts), stem, _handed(present.get(stem), sheet, rubric, state))
            for stem in ids
        )
        measured = _with_progress("Playing", len(ids), measuring.measure_all(tasks, request.jobs))

        dynamics = [each.dynamic for each in measured if each.dynamic is not None]
        mean_now = pins.mean_of_fastest(dynamics, rubric)
        if request.rebaseline or not state.is_pinned:
            state.fastest_mean, state.is_pinned = mean_now, any(each.has_assembly_trials for each in measured)
            rubric = pins.pin(folder, rubric, state)

        handed_in = Counter(name for each in measured for name in each.parts)
        usual = _usual_parts(handed_in, measured) or tuple(kind.name for kind in rubric.parts_named(()))
        tasks_to_mark = (
            marking.Task(
                *(folder, rubric, tuple(state.parts), usual, each.stem, sheet.get(ids[each.stem], ())),
                *(everyone[each.stem], each.parts, each.failure),
            )
            for each in measured
        )
        marks = _with_progress("Writing", len(ids), marking.mark_all(tasks_to_mark, request.jobs))
        marks.sort(key=lambda mark: (mark.student.casefold(), mark.id))
        summary.note_copies(marks)
        for mark in marks:
            if mark.stem in kept:
                mark.notes.append(Note(summary.KEPT, f"to drop them, delete {MEASUREMENTS}/{mark.stem}.json"))
        remarks = list(_remarks(marks, rubric, state, mean_now, handed_in, usual))
        remarks += [*given.remarks, *waiting_lines(sheet, {mark.id for mark in marks if mark.total is None})]
        text = _publish(folder, marks, rubric, state, remarks, strays)

        news = _news(request, marks, measured, state)
        folder.drop_reports(state.totals.keys() - set(ids.values()))
        state.totals, state.was_adjusted = {mark.id: mark.total for mark in marks}, bool(given.rows)
        folder.write(STATE, stored_text(state))
    return Outcome("\n".join([text, *news]), all(mark.total is not None for mark in marks))


def _bare_record(student: Student) -> StudentRecord:
    newest = max(student.files, key=lambda file: file.upload)
    return StudentRecord(student.id, student.name, student.id_kind, late=newest.late)


def _kept_student(folder: ClassFolder, stem: str) -> StudentRecord:
    try:
        record = folder.record(stem)
    except Damaged as error:
        raise InputError(f"{error}. Delete it, or add that student's files to the download") from None
    if stem_of(record.id) != stem:
        raise InputError(f"{folder.path / MEASUREMENTS / stem}.json is a copy of the file of {record.id}. Move it away")
    return StudentRecord(record.id, record.student, record.id_kind, late=record.late)


def _check_pick(row: SheetRow, student: Student | StudentRecord, rubric: Rubric) -> None:
    if isinstance(student, StudentRecord):
        stored = [each for each in student.measurements if each.part.name == row.part]
        if not any(answers_to(row.file, each.part.file, each.path) for each in stored):
            raise InputError(f"{row.place}: to pick {row.file}, give the download that holds the files of {row.id}")
        return
    try:
        choose_files(student.files, rubric, [row.part], {row.part: row.file})
    except InputError as error:
        raise InputError(f"{row.place}: {error}") from None
    except Exception:
        # It is no fault of the sheet's. The files are chosen again for playing, where it costs this student alone.
        return


def _handed(student: Student | None, sheet: Sheet, rubric: Rubric, state: ClassState) -> Handed | None:
    if student is None:
        return None
    picked = {row.part: row.file for row in sheet.get(student.id, ()) if row.file}
    found = attempt(partial(choose_files, student.files, rubric, state.parts), picked)
    failure = found.cause if isinstance(found, Failure) else ""
    submission = Submission(damage=failure) if isinstance(found, Failure) else found
    uploads = frozenset(file.upload for file in student.files)
    return Handed(_bare_record(student), submission, uploads, frozenset(picked), failure)


def _with_progress(label: str, total: int, outcomes: Generator[Done, None, None]) -> list[Done]:
    done = []
    with closing(outcomes), progress_bar(label, total) as advance:
        for outcome in outcomes:
            done.append(outcome)
            advance(1)
    return done


def _usual_parts(handed_in: Counter[str], measured: Sequence[Measured]) -> tuple[str, ...]:
    with_files = sum(bool(each.parts) for each in measured)
    usual = tuple(name for name in PART_NAMES if handed_in[name] and 2 * handed_in[name] >= with_files)
    return usual or tuple(name for name in PART_NAMES if handed_in[name])


def _remarks(
    marks: Sequence[Mark],
    rubric: Rubric,
    state: ClassState,
    mean_now: float | None,
    handed_in: Counter[str],
    usual: Sequence[str],
) -> Iterator[str]:
    if any(handed_in[kind.name] and kind.field_type for kind in rubric.kinds):
        yield f"Rules: {rubric.rules}. Trials: {rubric.trials:,}."
    if any(handed_in[kind.name] and kind.race for kind in rubric.kinds):
        baseline = pins.race_of(rubric).baseline
        origin = "the rubric's" if baseline == state.least_baseline else "the mean of the fastest"
        yield f"Dynamic baseline: {wording.figure(baseline)}, {origin}."
        if (afresh := pins.baseline_of(rubric, state.least_baseline, mean_now)) != baseline:
            yield f"That is pinned: --rebaseline would make it {wording.figure(afresh)}."
    for name, count in handed_in.items():
        if name not in usual and not state.parts:
            rare = listed([mark.label for mark in marks if name in mark.parts])
            yield f"Only {count:,} handed in {name}, which adds to their totals unless --part leaves it out: {rare}."
    if anonymous := sum(mark.id_kind == ANONYMOUS_ID for mark in marks):
        yield f"{CANVAS} leaves out {plural(anonymous, 'anonymous student')}, whose ids Canvas cannot import."
    if not state.assignment:
        yield f'{CANVAS} would make a new assignment in Canvas. Name yours with --assignment "Title (id)".'


def _publish(
    folder: ClassFolder,
    marks: Sequence[Mark],
    rubric: Rubric,
    state: ClassState,
    remarks: Sequence[str],
    strays: Sequence[str],
) -> str:
    rows = [
        Row(
            *(mark.student, mark.id, mark.status, mark.total),
            parts={name: part.figures for name, part in mark.parts.items()},
            feedback=f"{FEEDBACK}/{mark.stem}.html",
            late=", ".join(name for name, part in mark.parts.items() if part.late) or ("yes" if mark.late else ""),
            attention=[note.message for note in mark.notes],
        )
        for mark in marks
    ]
    text = summary.summary_text(marks, rubric, remarks, strays)
    folder.write(GRADES, tables.grades_csv(marks))
    folder.write(CANVAS, tables.canvas_csv(marks, state.assignment))
    folder.write(INDEX, index_page(rows, rubric._replace(seed=None), max(mark.max_points for mark in marks), remarks))
    folder.write(SUMMARY, text)
    return text


def _news(request: Request, marks: Sequence[Mark], measured: Sequence[Measured], state: ClassState) -> list[str]:
    """What depends on the runs before this one, and so stays out of the folder."""
    played = sum(each.played for each in measured)
    lines = [f"Played {plural(played, 'file')}; the seed and all results are in {one_line(str(request.out))}."]
    if state.totals:
        lines += summary.moved_lines(marks, state.totals)
    if state.was_adjusted and not request.adjust:
        lines.append("The last run had adjustments and this one has none. Give --adjust again to keep them.")
    return lines
