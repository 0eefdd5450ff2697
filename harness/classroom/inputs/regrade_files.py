"""A file or an archive that staff give for one student, as the solvers in it."""

from pathlib import Path

from harness.classroom.grades.course import Course
from harness.classroom.grades.state import ClassState
from harness.intake import holds_files
from harness.intake.downloads import FOLDER_NAME
from harness.intake.named_files import gather
from harness.intake.names import kind_named_in
from harness.intake.solvers import solver_from_text, source_text, with_headers_beside
from harness.intake.submission import AMBIGUOUS
from harness.model.parts import Part, Solver
from harness.support.errors import InputError
from harness.support.languages import LANGUAGE_NAMES, language_of
from harness.support.text import read_bytes


def check_owner(path: Path, student_id: str, state: ClassState) -> None:
    """Refuses a file from another student's download, since the student gets it back with their feedback."""
    steps = path.resolve().parts
    owners = {
        each.who.id
        for each in state.students
        for attempt in each.copies
        for file in attempt.files
        # A student's own folder is not part of the path that is kept, and every system's names are.
        if steps[-len(kept := (each.who.id,) * (attempt.layout == FOLDER_NAME) + file.path) :] == kept
    }
    if owners and student_id not in owners:
        other = state.roll.students[min(owners)].label
        raise InputError(f"{path.name} is from the download of {other}. If it is meant for {student_id}, rename it")


def solvers_in(path: Path, part: str | None, course: Course) -> list[Solver]:
    if not path.exists():
        raise InputError(f"there is no file {path}")
    rubric = course.rubric
    if holds_files(str(path)):
        entries = _gathered(path, course)
    else:
        entries = [with_headers_beside(path, _solver(path, part, course), rubric)]
    # The student sees the file's name, but not the staff's folders.
    solvers = [each._replace(file=Path(each.file).name) for each in entries if isinstance(each, Solver)]
    wanted = [part] if part else course.named_parts
    found = [each for each in solvers if not wanted or each.part in wanted]
    if not found or (course.named_parts and part and part not in course.named_parts):
        named = " or ".join(course.named_parts or wanted)
        raise InputError(f"{path} is {' and '.join(each.part for each in solvers)}, and not {named}")
    for each in found:
        kind = rubric.kind(each.part)
        if each.language not in kind.allowed_languages:
            raise InputError(f"{each.file} is {LANGUAGE_NAMES[each.language]}, which {kind.name} cannot be written in")
    return found


def _gathered(path: Path, course: Course) -> list[Solver | Part]:
    """The files of a folder or archive, by part. It refuses to guess between several, as in a whole download."""
    entries, notes = gather([str(path)], course.rubric, (), False)
    if doubt := next((note for note in notes if note.kind == AMBIGUOUS), None):
        raise InputError(f"{path} holds several files for {doubt.part or 'a part'}. Name the one to grade")
    return entries


def _solver(path: Path, part: str | None, course: Course) -> Solver:
    """One file as a solver. If its name tells no part, it is for the class's only part in that language."""
    rubric = course.rubric
    source = source_text(read_bytes(path, rubric.limits.source_kib << 10), str(path))
    if part:
        return Solver(part, path.name, language_of(path.name) or rubric.kind(part).languages[0], source)
    solver = solver_from_text(path.name, source, rubric)
    fitting = [kind.name for kind in rubric.parts_named(course.parts) if solver.language in kind.languages]
    is_unclear = solver.part not in course.parts and not kind_named_in(path.name, rubric.kinds)
    return solver._replace(part=fitting[0]) if is_unclear and len(fitting) == 1 else solver
