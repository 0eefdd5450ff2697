"""Which rubric and puzzle a file in an editor is meant for. Opening a folder runs none of its code."""

import os
import re
from pathlib import Path

from asm.dialects import dialect_named
from harness.assignments.registry import read_rubric
from harness.intake.solvers import solver_from_text
from harness.languages.assembly.puzzle import calls_of
from harness.model.rubric import FILE_NAME, Rubric
from harness.parts.played.puzzle_source import BUNDLED, PuzzleSource

_CALL = re.compile(r"^[^#\n]*?\bswi[ \t]+(\d{1,10})\b", re.IGNORECASE | re.MULTILINE)


def rubric_file_for(program: Path | None) -> Path | None:
    """The nearest msweep.toml, in the program's folder or above it. A file that was never saved has none."""
    folders = Path(os.path.abspath(program)).parents if program else ()
    return next((folder / FILE_NAME for folder in folders if os.path.isfile(folder / FILE_NAME)), None)


def rubric_for(
    program: Path | None,
    source: str = "",
    puzzle: str | None = None,
    named: Path | None = None,
    dialect: str | None = None,
) -> Rubric:
    """`puzzle` and the rubric `named` are the user's own choice, so they may name code. A found rubric may not.

    With neither and no rubric, the interrupts in `source` choose the puzzle. Raises InputError and GraderError.
    """
    file = named or rubric_file_for(program)
    rubric = read_rubric(
        file, puzzle or (None if file else _puzzle_called_by(source)), is_trusted=named is not None, dialect=dialect
    )
    if not rubric.has_own_parts:
        return rubric
    # Of a teacher's own parts, only this file's is of use.
    solver = solver_from_text(program.name if program else "new.asm", source, rubric)
    return rubric.with_kinds([rubric.kind(solver.part)])


def is_plain(rubric: Rubric, source: str) -> bool:
    """Whether it is standard MIPS with nothing to grade it: no part of a teacher's own, and no call of a puzzle."""
    is_standard = dialect_named(rubric.kind_in("mips").dialect).is_standard
    return is_standard and not (rubric.has_own_parts or _CALL.search(source))


def fixed_seed(rubric: Rubric) -> int:
    """Of the live score's fields. The first of them is the one to debug, unless another is asked for."""
    return 1 if rubric.seed is None else rubric.seed


def _puzzle_called_by(source: str) -> str | None:
    numbers = set(map(int, _CALL.findall(source)))
    for name in BUNDLED:
        if any(call.number in numbers for call in calls_of(PuzzleSource(name).load()).values()):
            return name
    return None
