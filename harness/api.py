"""The public Python API. It returns the documents that the commands print with `--format json`."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from asm.dialects import NAMES
from backend.referee import RULES
from harness.assignments.registry import read_rubric
from harness.entry import grade_files, play_file, read_fields
from harness.intake.solvers import find_solver
from harness.model.plan import FULL_EFFORT, make_plan
from harness.model.rubric import MAX_SEED, Rubric
from harness.model.settings import MAX_TRIALS
from harness.parts.played.asm_report import assemble_file, assembly_json
from harness.reports.as_json import result_json
from harness.support.errors import InputError

_Name = str | os.PathLike[str]


def _rubric(
    path: _Name | None, rules: str | None, puzzle: _Name | None, dialect: str | None, must_load: bool = False
) -> Rubric:
    if rules not in (None, *RULES):
        raise InputError(f"rules must be {' or '.join(map(repr, RULES))}, not {rules!r}")
    if dialect not in (None, *NAMES):
        raise InputError(f"dialect must be {' or '.join(map(repr, NAMES))}, not {dialect!r}")
    rubric = read_rubric(
        None if path is None else Path(path), os.fspath(puzzle or ""), must_load=must_load, dialect=dialect
    )
    return rubric._replace(rules=rules or rubric.rules)


def _check_range(name: str, value: int | None, low: int, high: int) -> None:
    if value is not None and not (type(value) is int and low <= value <= high):
        raise InputError(f"{name} must be a whole number from {low} to {high}, not {value!r}")


def _field(field: _Name) -> str:
    if not isinstance(field, str | os.PathLike):
        raise InputError(f"a field is a string, such as '0x78008508b8010212', not {type(field).__name__}")
    return os.fspath(field)


def assemble(
    file: _Name,
    *,
    rules: str | None = None,
    rubric: _Name | None = None,
    puzzle: _Name | None = None,
    dialect: str | None = None,
) -> dict[str, Any]:
    """Assembles a file, as `msweep asm` does."""
    return assembly_json(*assemble_file(os.fspath(file), _rubric(rubric, rules, puzzle, dialect, must_load=True)))


def play(
    solver: _Name,
    *,
    field: str | None = None,
    seed: int | None = None,
    rules: str | None = None,
    rubric: _Name | None = None,
    puzzle: _Name | None = None,
    dialect: str | None = None,
) -> dict[str, Any]:
    """Plays one game, as `msweep run` does."""
    _check_range("seed", seed, 0, MAX_SEED)
    in_force = _rubric(rubric, rules, puzzle, dialect)
    plan = make_plan(
        in_force, trials=1, seed=seed, fields=read_fields(in_force, [] if field is None else [_field(field)])
    )
    result = play_file(find_solver(os.fspath(solver), in_force), plan, os.fspath(rubric or ""))
    return result_json(result, in_full=True)


def grade(
    *solvers: _Name,
    trials: int | None = None,
    seed: int | None = None,
    fields: Iterable[str] | None = None,
    rules: str | None = None,
    rubric: _Name | None = None,
    puzzle: _Name | None = None,
    dialect: str | None = None,
    jobs: int = 1,
) -> dict[str, Any]:
    """Scores one student's files, folder or archive, as `msweep grade` does."""
    _check_range("trials", trials, 1, MAX_TRIALS)
    _check_range("seed", seed, 0, MAX_SEED)
    _check_range("jobs", jobs, 1, 256)
    if isinstance(fields, str | bytes | os.PathLike):
        raise InputError("fields must be a list of fields, not one string or path; for one field, write fields=[field]")
    for name in solvers:
        if not isinstance(name, str | os.PathLike):
            raise InputError(f"each solver is an argument of its own, a path or a name, not {type(name).__name__}")
    in_force = _rubric(rubric, rules, puzzle, dialect)
    given = read_fields(in_force, list(map(_field, fields or ())))
    if not solvers or (fields is not None and not given):
        raise InputError(f"there is nothing to grade: no {'field' if solvers else 'solver'} was given")
    plan = make_plan(in_force, trials=trials, seed=seed, fields=given)
    names = [os.fspath(name) for name in solvers]
    return result_json(grade_files(names, plan._replace(jobs=jobs, effort=FULL_EFFORT), os.fspath(rubric or "")))
