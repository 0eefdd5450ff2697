"""Brings a results folder up to date with its log: plays new files, notes moved totals, and writes every output."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path
from time import monotonic
from typing import NamedTuple, TypeVar

from harness.classroom.copies.search import update_search
from harness.classroom.decisions.settings import PlayedAgain
from harness.classroom.exports import cache, tables
from harness.classroom.exports.cache import Reported
from harness.classroom.exports.feedback import reports_on
from harness.classroom.exports.index import index_page
from harness.classroom.exports.overview import Overview
from harness.classroom.exports.summary import remarks_on, summary_text
from harness.classroom.gradebooks.returns import Returned, feedback_zip
from harness.classroom.gradebooks.workbook import xlsx_bytes
from harness.classroom.grades.baseline import new_baselines
from harness.classroom.grades.course import Course, Student
from harness.classroom.grades.grade import Grade, graded, not_graded
from harness.classroom.grades.isolation import for_each_student
from harness.classroom.grades.measuring import NOT_PLAYED, Measurer, prepared
from harness.classroom.grades.state import ClassState
from harness.classroom.inputs.rubric_file import edit_in, write_rubric
from harness.classroom.moves import mark_moves_reported, note_all_moves
from harness.classroom.record import ClassRecord
from harness.classroom.store import folder as names
from harness.classroom.store.folder import FEEDBACK, HELD, RESULTS, ClassFolder, stem_of
from harness.classroom.store.kept_files import digest_of
from harness.sandbox.startup import forking_launchers
from harness.support.files import encoded
from harness.support.terminal import progress_bar

_AHEAD = 16
# Fewer students are done before workers, or a progress bar, have started.
_FEWEST_FOR_WORKERS = 4
# A kill costs at most this much work.
_SECONDS_A_BATCH = 1
_REPORT_FOLDERS = (RESULTS, FEEDBACK, HELD)

Done = TypeVar("Done")


class UpdateOptions(NamedTuple):
    author: str
    workers: int = 1
    # The entry that the command made, which a new baseline joins.
    entry: int = 0
    # Whether to check every file of the record, and play again all that failed or that other tools measured.
    is_thorough: bool = False
    searches: bool = False
    rebaseline: bool = False
    so_far: bool = False
    # Paths besides the folder that students' programs may not read.
    private: tuple[str, ...] = ()
    # Whether the command has taken the place of any edit of rubric.toml.
    replaces_rubric: bool = False


@dataclass
class Played:
    files: int = 0
    # By id: the cause where grading a student failed as a whole, and the tools that replaced a measurement.
    failures: dict[str, str] = field(default_factory=dict)
    again: dict[str, set[str]] = field(default_factory=dict)
    # The ids of those for whom anything was played.
    students: set[str] = field(default_factory=set)


class Updated(NamedTuple):
    overview: Overview
    # For the summary.
    remarks: list[str]
    files_played: int


class _Task(NamedTuple):
    course: Course
    student: Student
    is_thorough: bool = False
    failure: str = ""


class _Measured(NamedTuple):
    grade: Grade
    measurements: Mapping[str, str] = {}
    again: Iterable[str] = ()
    failure: str = ""


def record_rubric_edit(record: ClassRecord, options: UpdateOptions) -> list[str]:
    """Records any edit of rubric.toml as an entry, and returns remarks for staff. Hold the folder's lock."""
    changes, damaged = edit_in(state := record.state())
    remarks = [f"{name} was missing or cut short, and has been written again from the log." for name in damaged]
    if changes:
        entry = record.commit(changes, options.author)
        update(
            record,
            UpdateOptions(options.author, options.workers, entry.number, private=options.private, replaces_rubric=True),
        )
    elif damaged:
        write_rubric(state, is_read=True)
    return remarks


def update(record: ClassRecord, options: UpdateOptions) -> Updated:
    """Plays what the log calls for, notes the totals that moved, and writes the outputs. Hold the folder's lock."""
    folder, state, played = record.folder, record.state(), Played()
    write_rubric(state, options.replaces_rubric)
    valid = _with_their_reports(cache.still_valid(state), folder, options.is_thorough)
    stale = [each for each in state.students if options.is_thorough or each.who.id not in valid]
    grades = {key: each.grade for key, each in valid.items()} | _play(state, stale, options, played)

    # What was played can fix the baseline, and can clear a download of doubt.
    fixed = _fix_baseline(record, state, [grades[key] for key in state.roll.students], options)
    if fixed or state.doubted_downloads:
        state = fixed or ClassState(folder, state.history, state)
        valid = {key: each for key, each in cache.still_valid(state).items() if key in valid}
        write_rubric(state, is_read=False)
    valid = {key: each for key, each in valid.items() if key not in played.students and each.grade == grades[key]}
    final = _report(state, valid, played, options)
    totals = {each.who.id: each.shown_total for each in final}
    totals |= {key: f"{totals[key]} (not in the roster)" for key in state.roll.unmatched}
    with folder.writing() as opened:
        note_all_moves(opened, state, totals, played.again)
        shares: Iterable[Returned | None] = cache.shelf_of(opened, cache.SHARES).values()
    overview = Overview(state, final, update_search(state, final, options.workers, options.searches))
    remarks = _write_outputs(overview, filter(None, shares), options.so_far)
    with folder.writing() as opened:
        mark_moves_reported(opened)
    return Updated(overview, remarks, played.files)


def _with_their_reports(valid: Mapping[str, Reported], folder: ClassFolder, is_thorough: bool) -> dict[str, Reported]:
    there = _reports_in(folder)

    def is_whole(path: str, digest: str) -> bool:
        with suppress(OSError):
            return path in there and (not is_thorough or digest_of([(folder.path / path).read_bytes()]) == digest)
        return False

    return {key: each for key, each in valid.items() if all(is_whole(*report) for report in each.reports.items())}


def _reports_in(folder: ClassFolder) -> set[str]:
    return {f"{place}/{name}" for place in _REPORT_FOLDERS for name in folder.names_in(place)}


def _play(state: ClassState, students: Sequence[Student], options: UpdateOptions, played: Played) -> dict[str, Grade]:
    demand, grades = state.course.demand, {}
    course = state.course._replace(demand=demand._replace(private=(*demand.private, *options.private)))
    course = prepared(course) if students[1:] and _workers(len(students), options) > 1 else course
    tasks = [_Task(course, each, options.is_thorough) for each in students]
    with forking_launchers() if len(tasks) >= _FEWEST_FOR_WORKERS else nullcontext():
        for batch in _in_batches("Playing", _measure, _not_measured, tasks, options):
            for each in batch:
                key = each.grade.who.id
                grades[key] = each.grade
                played.files += len(each.measurements)
                played.students |= {key} if each.measurements or each.failure else set()
                played.failures |= {key: each.failure} if each.failure else {}
                played.again |= {key: set(each.again)} if each.again else {}
            if new := [each for each in batch if each.measurements]:
                with state.folder.writing() as opened:
                    opened.uncache(cache.GRADES, [each.grade.who.stem for each in new])
                    opened.put_measurements({key: text for each in new for key, text in each.measurements.items()})
    return grades


def _measure(task: _Task) -> _Measured:
    measurer = Measurer(task.course, task.student.who.id, is_thorough=task.is_thorough)
    return _Measured(graded(task.student, task.course, measurer).grade, measurer.played, measurer.played_again)


def _not_measured(task: _Task, cause: str) -> _Measured:
    return _Measured(not_graded(task.student, task.course, cause), failure=cause)


def _fix_baseline(
    record: ClassRecord, state: ClassState, grades: Sequence[Grade], options: UpdateOptions
) -> ClassState | None:
    """Records a new dynamic baseline if the class needs one, and returns the state with it."""
    new = list(new_baselines(grades, state.plain_rubric, state.settings, options.rebaseline))
    return record.commit(new, options.author, options.entry).state if new else None


def _report(state: ClassState, valid: dict[str, Reported], played: Played, options: UpdateOptions) -> list[Grade]:
    """Writes the reports of the students who are not in `valid`, and returns everybody's grade."""
    folder, stale = state.folder, [each for each in state.students if each.who.id not in valid]
    # If this is cut short and the change is then undone, the cache must not vouch for the new files.
    with folder.writing() as opened:
        for shelf in (cache.GRADES, cache.SHARES):
            opened.keep_only(shelf, [each.grade.who.stem for each in valid.values()])
    tasks = [_Task(state.course, each, failure=played.failures.get(each.who.id, "")) for each in stale]
    for batch in _in_batches("Writing", _write, _not_written, tasks, options):
        with folder.writing() as opened:
            for reported, share in batch:
                who = reported.grade.who
                valid[who.id] = reported = reported._replace(key=state.key_of(state.student(who.id)))
                opened.cache(cache.GRADES, {who.stem: cache.packed(reported)})
                opened.cache(cache.SHARES, {who.stem: cache.packed(share)})
    _drop_other_reports(state, valid)
    return [valid[key].grade for key in state.roll.students]


def _drop_other_reports(state: ClassState, valid: Mapping[str, Reported]) -> None:
    """Deletes reports that show a grade which no longer stands. A file that is named for no student stays."""
    if extra := _reports_in(state.folder) - {path for each in valid.values() for path in each.reports}:
        with state.folder.reading() as opened:
            ever = {*state.roll.students, *(each.student for each in opened.moves())}
        ever |= {each.student for each in state.history.changes}
        stems = set(map(stem_of, ever))
        state.folder.drop(
            *(path for path in extra if Path(path).stem in stems and Path(path).suffix in (".json", ".txt", ".html"))
        )


def _write(task: _Task) -> tuple[Reported, Returned | None]:
    course, student = task.course, task.student
    if task.failure:
        return _not_written(task, task.failure)
    found = graded(student, course, Measurer(course, student.who.id, NOT_PLAYED))
    reports, share = reports_on(found)
    for path, text in reports.items():
        course.folder.write(path, text)
    return Reported("", found.grade, {path: digest_of([encoded(text)]) for path, text in reports.items()}), share


def _not_written(task: _Task, cause: str) -> tuple[Reported, Returned | None]:
    return Reported("", not_graded(task.student, task.course, cause), {}), None


def _workers(students: int, options: UpdateOptions) -> int:
    """A run of `class` uses workers even for one student, so that a process that dies costs only that row."""
    return options.workers if students >= _FEWEST_FOR_WORKERS or options.is_thorough else 1


def _in_batches(
    label: str,
    work: Callable[[_Task], Done],
    instead: Callable[[_Task, str], Done],
    tasks: Sequence[_Task],
    options: UpdateOptions,
) -> Iterator[list[Done]]:
    """Does `work` on each task, and yields the results about once a second. A failed task gets `instead`."""
    is_long = len(tasks) >= _FEWEST_FOR_WORKERS
    outcomes = for_each_student(work, instead, tasks, _workers(len(tasks), options), _AHEAD)
    batch, since = [], monotonic()
    with closing(outcomes), progress_bar(label, len(tasks), shown=is_long) as advance:
        for outcome in outcomes:
            batch.append(outcome)
            advance(1)
            if monotonic() - since > _SECONDS_A_BATCH:
                yield batch
                batch, since = [], monotonic()
    if batch:
        yield batch


def _write_outputs(overview: Overview, shares: Iterable[Returned], so_far: bool = False) -> list[str]:
    """Writes the class's tables, page, summary and uploads, and returns the summary's remarks."""
    folder, rows = overview.course.folder, tables.grade_rows(overview)
    uploads = {names.GRADEBOOK: tables.gradebook(overview, so_far), names.FEEDBACK_ZIP: feedback_zip(shares)}
    remarks = [*remarks_on(overview), *(warning for upload in uploads.values() for warning in upload.warnings)]
    remarks += ["This upload has the totals of held students too, as --so-far asked."] * so_far
    folder.write(names.GRADES, tables.csv_text(rows))
    folder.write(names.WORKBOOK, xlsx_bytes(rows))
    folder.write(names.CASES, tables.csv_text(tables.case_rows(overview)))
    folder.write(names.INDEX, index_page(overview, remarks))
    folder.write(names.SUMMARY, summary_text(overview, remarks))
    column = overview.course.assignment or overview.course.rubric.assignment.name
    canvas = tables.csv_text(tables.canvas_rows(overview.grades, column, so_far))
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
