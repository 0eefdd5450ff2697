"""One run of `msweep class`, from the downloads to the summary."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from harness.classroom.checks import admitted
from harness.classroom.copies.programs import solutions_text
from harness.classroom.decisions.attempts import Attempt
from harness.classroom.decisions.kinds import Refer, Regrade
from harness.classroom.decisions.rubric_keys import files_in
from harness.classroom.decisions.settings import Column, KnownSolutions, Parts, Roster, Sandbox
from harness.classroom.exports.log_lines import entry_words, moved_lines
from harness.classroom.exports.summary import summary_text
from harness.classroom.exports.tables import check_assignment
from harness.classroom.gradebooks.columns import find_column
from harness.classroom.gradebooks.reading import read_gradebook
from harness.classroom.grades.state import ClassState
from harness.classroom.inputs.downloads import download_changes
from harness.classroom.inputs.programs import known_solutions
from harness.classroom.inputs.rubric_copies import check_room
from harness.classroom.inputs.rubric_file import Overrides, check_omissions, edit_in, rubric_changes, rubric_given
from harness.classroom.inputs.sheets import sheet_changes
from harness.classroom.moves import count_of_reported_moves
from harness.classroom.record import ClassRecord, holds_a_class, scratch_copy
from harness.classroom.store import database
from harness.classroom.store.folder import DATABASE, RUBRIC, ClassFolder
from harness.classroom.store.log import Change, History, last_of
from harness.classroom.update import UpdateOptions, record_rubric_edit, update
from harness.intake.sheets import LARGEST_SHEET
from harness.model.parts import NOT_GRADED
from harness.model.rubric import Rubric
from harness.support.errors import GraderError, InputError
from harness.support.files import is_same
from harness.support.text import one_line, plural, read_bytes


class Request(NamedTuple):
    downloads: Sequence[Path]
    out: Path
    author: str
    overrides: Overrides = Overrides()
    # What is empty or None here stays as it is.
    parts: tuple[str, ...] = ()
    assignment: str = ""
    drops_assignment: bool = False
    roster: Path | None = None
    sheets: Sequence[Path] = ()
    drops_sheets: bool = False
    against: Sequence[Path] | None = None
    sandbox: Sandbox | None = None
    layout: str = ""
    rebaseline: bool = False
    so_far: bool = False
    is_dry_run: bool = False
    jobs: int = 1


class Outcome(NamedTuple):
    text: str
    all_graded: bool


def grade_class(request: Request) -> Outcome:
    if not request.is_dry_run:
        return _run(request, request.out)
    with scratch_copy(request.out) as copy:
        try:
            return _run(request, copy)
        except (InputError, GraderError) as error:
            raise type(error)(str(error).replace(str(copy), str(request.out))) from None


def _run(request: Request, path: Path) -> Outcome:
    """Does the whole command in the folder `path`. A new folder is made only once the request has been checked."""
    inputs = (request.out, *request.downloads, *(request.against or ()), request.roster, request.overrides.rubric_path)
    options = UpdateOptions(request.author, request.jobs, private=tuple(str(each) for each in inputs if each))
    if request.overrides.rubric_path and is_same(request.overrides.rubric_path, request.out / RUBRIC):
        request = request._replace(overrides=request.overrides._replace(rubric_path=None))
    with ExitStack() as stack:
        folder, news = ClassFolder(path, Path(stack.enter_context(TemporaryDirectory(prefix="msweep-")))), list[str]()
        is_new = not holds_a_class(path)
        if is_new:
            given = _given(request, folder, None, news)
            state = ClassState(folder, History().with_entry(given, ""))
            admitted(sheet_changes(request.sheets, False, state), state)
        record = None if is_new else ClassRecord(path, folder.staging)
        stack.enter_context(folder.lock())
        if not (path / DATABASE).exists():
            database.create(path / DATABASE)
        record = record or ClassRecord(path, folder.staging)
        with folder.reading() as opened:
            moves_before, is_empty = count_of_reported_moves(opened), not opened.history(History()).changes
        if is_empty:
            given = given if is_new else _given(request, folder, None, news)
        else:
            if request.roster:
                # It mends a damaged copy, without which the class cannot be read.
                folder.files.keep([read_bytes(request.roster, LARGEST_SHEET)])
            last_entry = record.state().history.last_entry
            news += [*record.remarks, *_edit_taken(record, request, options)]
            if record.state().history.last_entry > last_entry:
                stack.enter_context(_telling_of_the_edit(record.state().history.last_entry, request.out))
            given = _given(request, folder, record.state(), news)

        def proposal(state: ClassState) -> list[Change]:
            after = state.after(given)
            _check_files(after)
            folder.check_distinct(after.roll.students)
            return [*given, *sheet_changes(request.sheets, request.drops_sheets, after)]

        entry = record.commit(proposal, request.author)
        if given_path := request.overrides.rubric_path:
            originals = (str(given_path.parent / name) for name in entry.state.plain_rubric.files)
            options = options._replace(private=(*options.private, *originals))
        options = options._replace(entry=entry.number, is_thorough=True, searches=True, rebaseline=request.rebaseline)
        options = options._replace(so_far=request.so_far, replaces_rubric=bool(request.overrides.rubric_path))
        overview, remarks, played = update(record, options)
        with folder.reading() as opened:
            moves, state = opened.moves(moves_before), record.state_in(opened)
    if request.is_dry_run:
        done = ["This was a dry run, and nothing was written."]
    elif overview.course.rubric.has_only_cases:
        done = [f"Ran {plural(played, 'file')}; all results are in {one_line(str(request.out))}."]
    else:
        done = [f"Played {plural(played, 'file')}; the seed and all results are in {one_line(str(request.out))}."]
    if entry.number:
        verb = "It would be" if request.is_dry_run else "Recorded as"
        done.append(f"{verb} entry {entry.number}: {entry_words(state.history.entries[entry.number], state)}.")
    if overview.course.demand.unconfined and not request.sandbox:
        news.append("This class was graded with --unconfined, which holds until you give --confined.")
    lines = [summary_text(overview, remarks, str(request.out)), *done, *map(one_line, news)]
    lines += [] if is_empty else moved_lines(moves, state)
    return Outcome("\n".join(lines), all(grade.status != NOT_GRADED for grade in overview.grades))


@contextmanager
def _telling_of_the_edit(entry: int, out: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(
            f"{error}. The edit of {RUBRIC} is in force all the same, as entry {entry}: "
            f"msweep log {out} shows what it moved"
        ) from None


def _edit_taken(record: ClassRecord, request: Request, options: UpdateOptions) -> list[str]:
    try:
        edit_in(record.state())
    except InputError:
        if request.overrides.rubric_path:
            # The rubric that is given mends one that cannot be read.
            return []
        raise
    return record_rubric_edit(record, options)


def _given(request: Request, folder: ClassFolder, state: ClassState | None, news: list[str]) -> list[Change]:
    """The changes that the request asks for, but for its sheets, which are read against the class that these leave."""
    if not (state or request.downloads):
        raise InputError(f"{request.out} holds no class yet, so name a download to grade")
    rubric, stated = rubric_given(request.overrides, state)
    standing = state.history.standing if state else []
    settings = [
        each
        for each in _settings(request, rubric, folder, state, news)
        if each != (last_of(standing, type(each)) or _none_of(each))
    ]
    changes = download_changes(request.downloads, request.layout, rubric, folder.files, standing, request.out)
    check_room(folder, rubric, files_in(state.history, standing) if state else ())
    changes += [*settings, *rubric_changes(rubric, state)]
    after = ClassState(folder, (state.history if state else History()).with_entry(changes, ""))
    if after.roll.roster and after.course.assignment and (request.roster or request.assignment):
        find_column(after.roll.roster, after.course.assignment)
    if state:
        _check_column(request, state, after)
        if request.overrides.rubric_path:
            check_omissions(request.overrides.rubric_path, stated, changes, state)
    return changes


def _none_of(change: Change) -> Change | None:
    """The default for this kind of change, which holds while the log has none. None if it has no default."""
    return type(change)() if isinstance(change, Column | Sandbox | KnownSolutions) else None


def _settings(
    request: Request, rubric: Rubric, folder: ClassFolder, state: ClassState | None, news: list[str]
) -> Iterator[Change]:
    if request.roster:
        data = read_bytes(request.roster, LARGEST_SHEET)
        read_gradebook(data, request.roster.name)
        yield Roster(name=request.roster.name, digest=folder.files.keep([data]))
    if request.assignment:
        check_assignment(request.assignment)
    if request.assignment or request.drops_assignment:
        yield Column(title=request.assignment)
    if request.parts:
        yield Parts(names=tuple(kind.name for kind in rubric.parts_named(request.parts)))
    if request.sandbox:
        yield request.sandbox
    if request.against is not None:
        solutions, remarks = known_solutions(request.against, rubric, [*request.downloads, request.out])
        news += remarks
        digest = folder.files.keep([solutions_text(solutions).encode()]) if solutions else ""
        yield KnownSolutions(digest=digest, origins=tuple(sorted({each.origin for each in solutions})))


def _check_column(request: Request, before: ClassState, after: ClassState) -> None:
    """Refuses a request that would put a second assignment's grades in this folder."""
    old, new = before.course.assignment, after.course.assignment
    if not old or request.drops_assignment:
        return
    if new != old and not _is_one_column(old, new, before, after):
        raise InputError(
            f"{request.out} holds the grades of {one_line(old)}. Grade {one_line(new)} into a folder of its own; "
            "or if the column was wrong, give --no-assignment too"
        )
    if request.parts and not request.assignment and set(after.course.parts) != set(before.course.parts):
        raise InputError(
            f"the grades of {' and '.join(after.course.parts)} would go in the column {one_line(old)}, which was "
            f"named for {' and '.join(before.course.parts)}. Give --assignment again"
        )


def _is_one_column(old: str, new: str, before: ClassState, after: ClassState) -> bool:
    """Whether two names mean the same column of the gradebook, which may have been renamed between two exports."""
    if not after.roll.roster:
        return old.casefold() in (new.casefold(), new.casefold().rpartition(" (")[0])
    column = find_column(after.roll.roster, new)
    for roster in filter(None, (after.roll.roster, before.roll.roster)):
        with suppress(InputError):
            was = find_column(roster, old)
            return (was.id or was.heading) == (column.id or column.heading)
    return False


def _check_files(state: ClassState) -> None:
    """Raises FolderError if any kept file is damaged, even one of an undone entry, since that can come back."""
    names: dict[str, str] = {}
    for each in state.history.changes:
        if isinstance(each, Attempt):
            names |= {file.digest: f"{file.name} in the download of {each.student}" for file in each.files}
        elif isinstance(each, Regrade):
            names[each.digest] = f"{each.file}, which was regraded for {each.student}"
        elif isinstance(each, Roster | KnownSolutions):
            names[each.digest] = each.words()
        elif isinstance(each, Refer):
            names |= {digest: f"the referred page {one.page}" for one in each.evidence for digest in one[1:]}
    for digest, name in names.items():
        if digest:
            state.folder.files.check(digest, name)
