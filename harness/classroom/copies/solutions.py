"""A program that is searched for copies without being graded, and how a class remembers such programs."""

from collections.abc import Sequence
from typing import NamedTuple

from harness.classroom.decisions.settings import KnownSolutions
from harness.classroom.grades.course import Identity
from harness.classroom.grades.state import ClassState
from harness.classroom.store.log import last_of
from harness.classroom.store.stored import from_stored, stored_text
from harness.model.parts import Solver

# The layout of a file that is in nobody's folder.
LOOSE = "loose"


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
