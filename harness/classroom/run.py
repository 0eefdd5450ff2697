"""One run of `msweep class`, from the downloads to the summary."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from harness.classroom import history, pins, summary, tables, updating
from harness.classroom.adjust_sheet import read_sheet
from harness.classroom.adjustments import decisions_of, replace_sheets
from harness.classroom.arrivals import Arrivals
from harness.classroom.course import Course, course_of, usual_parts
from harness.classroom.folder import HISTORY, ClassFolder, digest_of
from harness.classroom.gradebooks import Gradebook, find_column, read_gradebook
from harness.classroom.history import Decision, in_force
from harness.classroom.migration import COPY, migrate
from harness.classroom.outputs import write_outputs
from harness.classroom.overview import Overview, overview_of, racers
from harness.classroom.records import ClassState
from harness.classroom.roll import Roll, remembered_roster, roll_decisions, roll_of
from harness.classroom.searching import update_search
from harness.classroom.solutions import Found, kept_solutions, known_solutions, solutions_text
from harness.intake.sheets import LARGEST_SHEET
from harness.model.parts import NOT_GRADED
from harness.model.rubric import Rubric
from harness.sandbox.launching import forking_launchers
from harness.support.errors import InputError
from harness.support.text import one_line, plural, read_bytes


class Request(NamedTuple):
    downloads: Sequence[Path]
    out: Path
    overrides: pins.Overrides = pins.Overrides()
    # These three are remembered from the last run if they are empty.
    parts: tuple[str, ...] = ()
    assignment: str = ""
    roster: Path | None = None
    # None keeps the remembered sheets, and an empty list drops them.
    sheets: Sequence[Path] | None = None
    # Likewise for the solutions that the programs are compared with.
    against: Sequence[Path] | None = None
    layout: str = ""
    rebaseline: bool = False
    # Any of these three replaces the remembered one.
    require_sandbox: bool = False
    unconfined: bool = False
    confined: bool = False
    jobs: int = 1
    author: str = ""


class Outcome(NamedTuple):
    text: str
    all_graded: bool


def grade_class(request: Request) -> Outcome:
    """Whatever can be wrong with the request is found before the folder is touched."""
    folder = ClassFolder(request.out)
    stored = folder.state()
    if not (stored or request.downloads):
        raise InputError(f"{request.out} holds no class yet, so name a download to grade")
    rubric, state = pins.rubric_in_force(folder, stored, request.overrides)
    _take_options(request, rubric, state)
    roster = _roster(request, folder, state)
    known = _known(request, folder, rubric, state)
    with ExitStack() as stack:
        course = course_of(folder, rubric, state)
        arrivals = Arrivals(request.downloads, request.layout, course, stack)
        roll = roll_of(arrivals.everybody.values(), roster, roll_decisions(folder))
        rows = None if request.sheets is None else _read_sheets(request.sheets, roll, course, state, arrivals)

        stack.enter_context(folder.opened(for_class=True))
        folder.check_distinct(roll.students)
        if was_migrated := migrate(folder):
            state.usual_parts = (folder.state() or state).usual_parts
        state.totals = (folder.state() or state).totals
        state.layouts = sorted({*state.layouts, *arrivals.layouts})
        state.strays = {name: each for name, each in sorted((state.strays | arrivals.strays).items()) if each}
        if not stored:
            # The state marks the folder as a class's, so it comes first, and it must not name a file that is not there.
            pins.pin(folder, rubric, replace(state, roster_name="", roster_digest=""))
        if roster and request.roster:
            folder.keep([roster.data])
        if request.against is not None:
            state.known_digest = folder.keep([solutions_text(known.solutions).encode()]) if known.solutions else ""
            state.known_origins = sorted({each.origin for each in known.solutions})
        pins.pin(folder, rubric, state)
        failures = arrivals.keep()
        roll = roll_of(arrivals.everybody.values(), roster, roll_decisions(folder))
        if rows is not None:
            attempts = {key: who.attempt for who in roll.students.values() for key in who.ids}
            rows = [row._replace(attempt=attempts.get(row.student, "")) for row in rows]
            replace_sheets(folder, rows, request.author or history.current_user())
        overview, text, played = _grade(request, course_of(folder, rubric, state), state, roll, failures)
    news = [f"Played {plural(played, 'file')}; the seed and all results are in {one_line(str(request.out))}."]
    news += map(one_line, known.remarks)
    if state.unconfined and not request.unconfined:
        news.append("This class was graded with --unconfined, which holds until you give --confined.")
    if was_migrated:
        news.append(f"The folder has a new format now. A copy of what it held is in {COPY}/.")
    if state.totals:
        news += summary.moved_lines(overview.grades, state.totals)
    return Outcome("\n".join([text, *news]), all(grade.status != NOT_GRADED for grade in overview.grades))


def _take_options(request: Request, rubric: Rubric, state: ClassState) -> None:
    if request.parts:
        parts, before = [kind.name for kind in rubric.parts_named(request.parts)], state.parts or state.usual_parts
        if state.assignment and not request.assignment and before and set(parts) != set(before):
            raise InputError(
                f"the grades of {' and '.join(parts)} would go in the column {one_line(state.assignment)}, which was "
                f"named for {' and '.join(before)}. Give --assignment again"
            )
        state.parts = parts
    state.assignment = request.assignment or state.assignment
    if request.require_sandbox or request.unconfined or request.confined:
        state.require_sandbox, state.unconfined = request.require_sandbox, request.unconfined
    tables.check_assignment(state.assignment or tables.DEFAULT_ASSIGNMENT)


def _roster(request: Request, folder: ClassFolder, state: ClassState) -> Gradebook | None:
    if request.roster:
        data = read_bytes(request.roster, LARGEST_SHEET)
        state.roster_name, state.roster_digest = request.roster.name, digest_of([data])
    roster = read_gradebook(data, state.roster_name) if request.roster else remembered_roster(folder, state)
    if roster and state.assignment and (request.roster or request.assignment):
        find_column(roster, state.assignment)
    return roster


def _known(request: Request, folder: ClassFolder, rubric: Rubric, state: ClassState) -> Found:
    if request.against is None:
        return Found(list(kept_solutions(folder, state.known_digest)), [])
    return known_solutions(request.against, rubric, [*request.downloads, request.out])


def _read_sheets(
    paths: Sequence[Path], roll: Roll, course: Course, state: ClassState, arrivals: Arrivals
) -> list[Decision]:
    # A sheet that is named twice must not take its penalties twice.
    sheets = [read_sheet(path, roll.students) for path in {path.resolve(): path for path in paths}.values()]
    state.sheet_remarks = [remark for sheet in sheets for remark in sheet.remarks]
    return decisions_of((row for sheet in sheets for row in sheet.rows), roll, course, arrivals.trial_record)


def _grade(
    request: Request, course: Course, state: ClassState, roll: Roll, failures: Mapping[str, str]
) -> tuple[Overview, str, int]:
    """Also returns the summary, and how many files were played."""
    folder = course.folder
    with history.reading(folder.path / HISTORY) as entries:
        decisions = in_force(entries.entries())
    inputs = (*request.downloads, *(request.against or ()), request.roster, request.overrides.rubric_path)
    private = (*course.demand.private, *(str(path) for path in inputs if path))
    course = course._replace(demand=course.demand._replace(private=private))
    jobs = [job._replace(failure=failures.get(job.who.id, "")) for job in updating.jobs_for(course, roll, decisions)]
    with forking_launchers():
        jobs, measured = updating.measured(jobs, request.jobs, is_thorough=True)

    state.usual_parts = usual_parts([each.handed_in for each in measured]) or state.usual_parts
    if request.rebaseline or not state.is_pinned:
        grades, kind = [each.grade for each in measured if each.grade], pins.racing_kind(course.rubric)
        state.fastest_mean = pins.mean_of_fastest([each for each, _ in racers(grades, course.rubric)], course.rubric)
        state.is_pinned = any(kind and kind.name in each.parts and each.parts[kind.name].ran for each in grades)
    course = course_of(folder, pins.with_baseline(course.rubric, state), state)
    pins.pin(folder, course.rubric, state)

    jobs = [job._replace(course=course) for job in jobs]
    graded = updating.rewrite_all(folder, jobs, request.jobs)
    grades = [each.grade for each in graded]
    update_search(course, state, grades, request.jobs)
    overview = overview_of(course, state, roll, jobs, grades, decisions)
    return overview, write_outputs(overview, graded), sum(each.played for each in measured)
