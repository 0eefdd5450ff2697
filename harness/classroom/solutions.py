"""The files that are searched for copies without being graded: a download's, an earlier term's, or loose ones."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

from harness.classroom.attempts import TrialStore, with_downloads
from harness.classroom.choosing import newest_files
from harness.classroom.course import Course, Identity, identity_of
from harness.classroom.folder import FILES, ClassFolder
from harness.classroom.records import StudentRecord
from harness.classroom.stored import load_stored, stored_text
from harness.intake import holds_files
from harness.intake.downloads import FOLDER_NAME, read_downloads
from harness.intake.entries import Entry, folder_entries, open_archive
from harness.intake.solvers import solver_from_text, source_text
from harness.intake.submission import AMBIGUOUS, listed
from harness.model.parts import Solver
from harness.model.rubric import Rubric
from harness.support.errors import InputError
from harness.support.files import is_results_folder, is_same
from harness.support.languages import language_of
from harness.support.text import read_bytes

# The layout of a file that is in nobody's folder.
LOOSE = "loose"
# A download is read into memory here, and has no results folder.
_NOWHERE = ClassFolder(Path(os.devnull))


class Solution(NamedTuple):
    who: Identity
    solver: Solver
    # For a known one, the name of what --against gave.
    origin: str = ""


class _Kept(NamedTuple):
    solutions: tuple[Solution, ...] = ()


class Found(NamedTuple):
    solutions: list[Solution]
    # Sentences on what was passed over.
    remarks: list[str]


def handed_in(paths: Sequence[Path], rubric: Rubric, layout: str = "", parts: tuple[str, ...] = ()) -> Found:
    """The files that `class` would grade. In a folder of no layout, each source file stands for an author."""
    found = Found([], [])
    with ExitStack() as stack:
        downloads = []
        for path in paths:
            if path.is_file() and language_of(path.name):
                found.solutions.append(Solution(_author_of(str(path)), _read_file(path, rubric)))
            elif layout or not _is_flat(path, rubric, stack):
                downloads.append(path)
            else:
                prefix = f"{_name_of(path)}/" if paths[1:] else ""
                for entry, solver in _sources(path, rubric, stack, found.remarks):
                    found.solutions.append(Solution(_author_of(prefix + entry.shown), solver))
        if downloads:
            found.solutions.extend(_chosen(downloads, rubric, stack, found.remarks, layout, parts))
    if not found.solutions:
        raise InputError(f"{' and '.join(map(str, paths))} holds no assembly, C or Python to compare")
    return found._replace(solutions=[each for each in found.solutions if not parts or each.solver.part in parts])


def known_solutions(paths: Iterable[Path], rubric: Rubric, own: Iterable[Path] = ()) -> Found:
    """From results folders, downloads, source files, and folders or archives of any shape. `own` are the class's."""
    found, own = Found([], []), list(own)
    for path in {path.resolve(): path for path in paths}.values():
        if any(is_same(path, each) for each in own):
            raise InputError(f"--against names {path}, which is the class itself")
        if not (solutions := _known_in(path, rubric, found.remarks)):
            raise InputError(f"--against names {path}, which holds no assembly, C or Python to compare")
        distinct = {(each.who.id, each.solver.source): each for each in reversed(solutions)}
        found.solutions.extend(each._replace(origin=_name_of(path)) for each in distinct.values())
    return found._replace(solutions=sorted(found.solutions))


def _known_in(path: Path, rubric: Rubric, remarks: list[str]) -> list[Solution]:
    if not path.exists():
        raise InputError(f"--against names {path}, which does not exist")
    if is_results_folder(path):
        folder = ClassFolder(path)
        return [each for stem in folder.stems() for each in _of_record(folder.record(stem))]
    if not holds_files(str(path)):
        return [Solution(_author_of(path.name), _read_file(path, rubric))]
    with ExitStack() as stack:
        solutions = []
        with suppress(InputError):
            solutions = list(_chosen([path], rubric, stack, []))
        if any(each.who.layout != FOLDER_NAME for each in solutions):
            return solutions
        # A repository that was found in public may hold several versions, under any names.
        owners = {each.who.id: each.who for each in solutions}
        for entry, solver in _sources(path, rubric, stack, remarks):
            owner = next((owners[step] for step in entry.path if step in owners), None)
            solutions.append(Solution(owner or _author_of(entry.shown), solver))
        return solutions


def _name_of(path: Path) -> str:
    return path.resolve().name


def _author_of(file: str) -> Identity:
    return Identity(file, file, LOOSE)


def _read_file(path: Path, rubric: Rubric) -> Solver:
    return solver_from_text(path.name, source_text(read_bytes(path, rubric.limits.source_kib << 10), path.name), rubric)


def _entries(path: Path, rubric: Rubric, stack: ExitStack) -> list[Entry]:
    limits = rubric.limits
    return folder_entries(path, limits.archive_entries) if path.is_dir() else open_archive(path, limits, stack)


def _is_flat(path: Path, rubric: Rubric, stack: ExitStack) -> bool:
    """Whether it has source files at its top, and no students."""
    with suppress(InputError):
        read_downloads([path], rubric, stack, _NOWHERE.path)
        return False
    with suppress(InputError):
        return any(len(each.path) == 1 and language_of(each.path[0]) for each in _entries(path, rubric, stack))
    return False


def _sources(path: Path, rubric: Rubric, stack: ExitStack, remarks: list[str]) -> Iterator[tuple[Entry, Solver]]:
    for entry in _entries(path, rubric, stack):
        if language_of(name := entry.path[-1]):
            try:
                text = source_text(entry.read(rubric.limits.source_kib << 10), entry.shown)
                yield entry, solver_from_text(name, text, rubric)
            except InputError as error:
                remarks.append(f"Not compared: {error}.")


def _chosen(
    paths: Sequence[Path],
    rubric: Rubric,
    stack: ExitStack,
    remarks: list[str],
    layout: str = "",
    parts: tuple[str, ...] = (),
) -> Iterator[Solution]:
    course = Course(_NOWHERE, rubric, parts, parts)
    download = read_downloads(paths, rubric, stack, _NOWHERE.path, layout)
    if download.strays:
        remarks.append(f"Not compared, since they belong to no student: {listed(download.strays)}.")
    without, with_several = [], []
    for student in download.students:
        store = TrialStore(_NOWHERE)
        record = with_downloads(
            StudentRecord(student.id, student.name, student.layout), [student], store, rubric.limits
        )
        files = newest_files(record, course, store)
        solutions = list(_of_record(record._replace(measurements=files.measurements)))
        without += [] if solutions else [student.id]
        with_several += [student.id] if any(note.kind == AMBIGUOUS for note in files.notes) else []
        yield from solutions
    if with_several:
        remarks.append(f"These students have several files for a part, and one was compared: {listed(with_several)}.")
    if without:
        remarks.append(f"Not compared, since no file of theirs can be read as a part: {listed(without)}.")


def _of_record(record: StudentRecord) -> Iterator[Solution]:
    return (Solution(identity_of(record), each.part.solver) for each in record.measurements if each.part.source)


def solutions_text(solutions: Sequence[Solution]) -> str:
    return stored_text(_Kept(tuple(solutions)))


def kept_solutions(folder: ClassFolder, digest: str) -> tuple[Solution, ...]:
    """Those that `class --against` remembered."""
    try:
        return load_stored(folder.path / FILES / digest, _Kept).solutions if digest else ()
    except (FileNotFoundError, InputError):
        raise InputError("the remembered solutions are lost; give class --against or --no-against again") from None
