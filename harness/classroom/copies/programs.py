"""The programs that take part in a search for copies: the students', and known solutions from elsewhere."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from harness.classroom.decisions.settings import KnownSolutions
from harness.classroom.grades.course import Identity
from harness.classroom.grades.grade import Grade
from harness.classroom.grades.state import ClassState
from harness.classroom.store.kept_files import key_of
from harness.classroom.store.log import last_of
from harness.classroom.store.stored import from_stored, stored_text
from harness.intake.downloads import ANONYMOUS_ID
from harness.intake.downloads.layouts import SYSTEMS
from harness.intake.solvers import solver_from_text
from harness.model.parts import Solver
from harness.model.rubric import Rubric
from harness.similarity.programs import Program
from harness.support.errors import InputError
from harness.support.text import one_line, read_text
from solvers import catalog

# The layout of a file that is in nobody's folder.
LOOSE = "loose"

# In these layouts an id is given out afresh, so another term's is somebody else's.
_PASSING_IDS = (ANONYMOUS_ID, LOOSE, *(name for name, layout in SYSTEMS.items() if layout.reuses_ids))


class Solution(NamedTuple):
    """A source with its author, as it is read from a download. Known solutions are stored in this shape."""

    who: Identity
    solver: Solver
    # For a known one, the name of what --against gave.
    origin: str = ""


class _Kept(NamedTuple):
    solutions: tuple[Solution, ...] = ()


def solutions_text(solutions: Sequence[Solution]) -> str:
    return stored_text(_Kept(tuple(solutions)))


def known_in(state: ClassState) -> KnownSolutions:
    return last_of(state.settings, KnownSolutions) or KnownSolutions()


def kept_solutions(state: ClassState) -> tuple[Solution, ...]:
    """The known solutions that `class --against` stored."""
    if not (digest := known_in(state).digest):
        return ()
    return from_stored(state.folder.files.read(digest, "the solutions of --against"), _Kept).solutions


def students_in_folder(grades: Sequence[Grade]) -> list[Program]:
    """The program of each team and part. Excluded students count too, since their work is evidence."""
    teams = _teams(grade.who for grade in grades)
    found: dict[tuple[str, str, str], Program] = {}
    for grade in grades:
        team = teams[grade.who.id]
        for name, part in grade.parts.items():
            if part.program:
                program = _of_team(team, Solver(name, part.file, part.language), part.program)
                found.setdefault((program.id, name, part.program), replace(program, measurement=part.measurement))
    return sorted(found.values())


def students_in_download(solutions: Sequence[Solution]) -> list[Program]:
    teams = _teams(each.who for each in solutions)
    return sorted({_of_team(teams[who.id], solver, key_of(solver.source)) for who, solver, _ in solutions})


def known_programs(solutions: Iterable[Solution], students: Iterable[Identity], rubric: Rubric) -> list[Program]:
    """The solutions and the bundled solvers. A student's own work of an earlier term keeps their id."""
    own = {(who.id, who.layout): team[0].id for team in _teams(students).values() for who in team}
    found = list(_bundled(rubric))
    for who, solver, origin in solutions:
        owner = None if who.layout in _PASSING_IDS else own.get((who.id, who.layout))
        is_the_file = who.id == origin
        key, label = (origin, origin) if is_the_file else (f"{origin}/{who.id}", f"{who.label} in {origin}")
        found.append(_known(owner or key, one_line(label), solver))
    return found


def _bundled(rubric: Rubric) -> Iterator[Program]:
    if rubric.has_own_parts:
        return
    for name, path in catalog.source_paths().items():
        # A puzzle other than Minesweeper has no part in C.
        with suppress(InputError):
            solver = solver_from_text(name, read_text(path), rubric)
            yield _known(f"bundled/{name}", f"the bundled {name}", solver)


def _teams(students: Iterable[Identity]) -> Mapping[str, list[Identity]]:
    """Each student's team, by their id. A student who works alone is a team of one."""
    by_work = defaultdict(list)
    for who in sorted(set(students)):
        by_work[who.work].append(who)
    return {who.id: team for team in by_work.values() for who in team}


def _of_team(team: Sequence[Identity], solver: Solver, digest: str) -> Program:
    label, students = " & ".join(who.label for who in team), tuple(who.id for who in team)
    return Program(team[0].id, label, solver.part, solver.language, solver.file, solver.source, students, digest)


def _known(key: str, label: str, solver: Solver) -> Program:
    digest = key_of(solver.source)
    return Program(key, label, solver.part, solver.language, solver.file, solver.source, digest=digest)
