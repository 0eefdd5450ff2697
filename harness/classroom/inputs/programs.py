"""The files that are searched for copies without being graded: a download's, an earlier term's, or loose ones."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from harness.classroom.copies.programs import LOOSE, Solution
from harness.classroom.decisions.attempts import attempts_of
from harness.classroom.grades.course import Course, Identity, Student, identity_of
from harness.classroom.grades.file_selection import HandedIn, newest
from harness.classroom.grades.state import ClassState
from harness.classroom.record import read_only_state
from harness.classroom.store.folder import ClassFolder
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

# Downloads are read here without a results folder to pass over.
_NOWHERE = Path(os.devnull)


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
                found.solutions.append(Solution(_author_of(str(path)), read_file(path, rubric)))
            elif layout or not _is_flat(path, rubric, stack):
                downloads.append(path)
            else:
                prefix = f"{_name_of(path)}/" if paths[1:] else ""
                for entry, solver in _sources(path, rubric, stack, found.remarks):
                    found.solutions.append(Solution(_author_of(prefix + entry.shown), solver))
        if downloads:
            found.solutions.extend(_chosen(downloads, rubric, stack, found.remarks, layout, parts))
    if not found.solutions:
        wanted = parts or [kind.name for kind in rubric.kinds if kind.is_usual]
        raise InputError(
            f"{' and '.join(map(str, paths))} holds no assembly, C or Python to compare for {listed(wanted)}. "
            "For another part, give --part"
        )
    return found._replace(solutions=[each for each in found.solutions if not parts or each.solver.part in parts])


def known_solutions(paths: Iterable[Path], rubric: Rubric, own: Iterable[Path] = ()) -> Found:
    """Reads earlier or public solutions from results folders, downloads and files, skipping the paths `own`."""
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
        with read_only_state(path) as state:
            return list(_graded_in(state))
    if not holds_files(str(path)):
        return [Solution(_author_of(path.name), read_file(path, rubric))]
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


def read_file(path: Path, rubric: Rubric) -> Solver:
    return solver_from_text(path.name, source_text(read_bytes(path, rubric.limits.source_kib << 10), path.name), rubric)


def _entries(path: Path, rubric: Rubric, stack: ExitStack) -> list[Entry]:
    limits = rubric.limits
    return folder_entries(path, limits.archive_entries) if path.is_dir() else open_archive(path, limits, stack)


def _is_flat(path: Path, rubric: Rubric, stack: ExitStack) -> bool:
    """Whether it has source files at its top, and no students."""
    with suppress(InputError):
        read_downloads([path], rubric, stack, _NOWHERE)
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
    scratch = ClassFolder(Path(stack.enter_context(TemporaryDirectory(prefix="msweep-"))))
    course = Course(scratch._replace(staging=scratch.path), rubric, parts, parts)
    download = read_downloads(paths, rubric, stack, _NOWHERE, layout)
    if download.strays:
        remarks.append(f"Not compared, since they belong to no student: {listed(download.strays)}.")
    without, with_several = [], []
    for student in download.students:
        attempts = sorted(attempts_of(student, course.folder.files, rubric), key=lambda each: each.order)
        candidates = HandedIn(Student(identity_of(attempts), attempts), course).candidates if attempts else {}
        files = [file for each in candidates.values() if (file := newest(each)[0]).part.source]
        without += [] if files else [student.id]
        with_several += [student.id] if any(note.kind == AMBIGUOUS for file in files for note in file.notes) else []
        yield from (Solution(identity_of(attempts), file.part.solver) for file in files)
    if with_several:
        remarks.append(f"These students have several files for a part, and one was compared: {listed(with_several)}.")
    if without:
        remarks.append(f"Not compared, since no file of theirs can be read as a part: {listed(without)}.")


def _graded_in(state: ClassState) -> Iterator[Solution]:
    for key, who in state.roll.students.items():
        yield from (Solution(who, each.part.solver) for each in state.graded(key).result.parts if each.part.source)
