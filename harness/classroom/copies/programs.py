"""The programs that take part in a search for copies: the students', and known solutions from elsewhere."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from harness.classroom.decisions.settings import KnownSolutions
from harness.classroom.grades.course import Identity
from harness.classroom.grades.grade import Grade, program_digest
from harness.classroom.grades.state import ClassState
from harness.classroom.store.log import last_of
from harness.classroom.store.stored import from_stored, stored_text
from harness.intake.downloads import ANONYMOUS_ID
from harness.intake.solvers import solver_from_text
from harness.model.parts import Solver
from harness.model.rubric import Rubric
from harness.support.errors import InputError
from harness.support.text import one_line, read_text
from solvers import catalog

# The layout of a file that is in nobody's folder.
LOOSE = "loose"

# In these layouts an id is given out afresh, so another term's is somebody else's.
_PASSING_IDS = (ANONYMOUS_ID, "moodle", LOOSE)


class Solution(NamedTuple):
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
    """Those that `class --against` gave."""
    if not (digest := known_in(state).digest):
        return ()
    return from_stored(state.folder.files.read(digest, "the solutions of --against"), _Kept).solutions


class Entrant(NamedTuple):
    # Entrants with one id are never paired. A team has that of its first member.
    id: str
    label: str
    part: str
    language: str
    file: str
    # Of the source and of what running it showed.
    digest: str
    # Either the source, or the key of the measurement that holds it.
    source: str = ""
    measurement: str = ""
    # The ids of the students whose work it is. A known solution has none.
    students: tuple[str, ...] = ()


def students_in_folder(grades: Sequence[Grade]) -> list[Entrant]:
    """Excluded students stay in, or excluding one would destroy the evidence."""
    teams = _teams(grade.who for grade in grades)
    found: dict[tuple[str, str, str], Entrant] = {}
    for grade in grades:
        team = teams[grade.who.id]
        for name, part in grade.parts.items():
            if part.program:
                entrant = _of_team(team, Solver(name, part.file, part.language), part.program)
                found.setdefault((entrant.id, name, part.program), entrant._replace(measurement=part.measurement))
    return sorted(found.values())


def students_in_download(solutions: Sequence[Solution]) -> list[Entrant]:
    teams = _teams(each.who for each in solutions)
    return sorted({_of_team(teams[who.id], solver, program_digest(solver.source)) for who, solver, _ in solutions})


def known_entrants(solutions: Iterable[Solution], students: Iterable[Identity], rubric: Rubric) -> list[Entrant]:
    """With the bundled solvers. What a student of this class handed in in an earlier term stays their own."""
    own = {(who.id, who.layout): team[0].id for team in _teams(students).values() for who in team}
    found = list(_bundled(rubric))
    for who, solver, origin in solutions:
        owner = None if who.layout in _PASSING_IDS else own.get((who.id, who.layout))
        is_the_file = who.id == origin
        key, label = (origin, origin) if is_the_file else (f"{origin}/{who.id}", f"{who.label} in {origin}")
        found.append(_entrant(owner or key, one_line(label), solver, program_digest(solver.source)))
    return found


def _bundled(rubric: Rubric) -> Iterator[Entrant]:
    for name, path in catalog.source_paths().items():
        # A puzzle other than Minesweeper has no part in C.
        with suppress(InputError):
            solver = solver_from_text(name, read_text(path), rubric)
            yield _entrant(f"bundled/{name}", f"the bundled {name}", solver, program_digest(solver.source))


def _teams(students: Iterable[Identity]) -> Mapping[str, list[Identity]]:
    """By the id of each member. Most have one."""
    by_work = defaultdict(list)
    for who in sorted(set(students)):
        by_work[who.work].append(who)
    return {who.id: team for team in by_work.values() for who in team}


def _of_team(team: Sequence[Identity], solver: Solver, digest: str) -> Entrant:
    entrant = _entrant(team[0].id, " & ".join(who.label for who in team), solver, digest)
    return entrant._replace(students=tuple(who.id for who in team))


def _entrant(key: str, label: str, solver: Solver, digest: str) -> Entrant:
    return Entrant(key, label, solver.part, solver.language, solver.file, digest, solver.source)
