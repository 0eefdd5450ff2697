"""The public Python API. It returns the documents that the commands print with `--format json`."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from backend.field import SquareSet
from backend.referee import RULES
from harness import grading
from harness.errors import InputError
from harness.fields import read_field
from harness.intake.single import grade_arguments
from harness.reports.as_json import result_json
from harness.reports.assembly import assemble_file, assembly_json
from harness.rubric import MAX_SEED, MAX_TRIALS, Rubric, load_rubric
from harness.solver import find_solver

_Name = str | os.PathLike[str]


def _rubric(path: _Name | None, rules: str | None) -> Rubric:
    if rules not in (None, *RULES):
        raise InputError(f"rules must be {' or '.join(map(repr, RULES))}, not {rules!r}")
    rubric = load_rubric(None if path is None else Path(path))
    return rubric._replace(rules=rules or rubric.rules)


def _check_range(name: str, value: int | None, low: int, high: int) -> None:
    if value is not None and not (type(value) is int and low <= value <= high):
        raise InputError(f"{name} must be a whole number from {low} to {high}, not {value!r}")


def _field(field: _Name) -> SquareSet:
    if not isinstance(field, str | os.PathLike):
        raise InputError(f"a field is a string, such as '0x78008508b8010212', not {type(field).__name__}")
    return read_field(os.fspath(field))


def assemble(file: _Name, *, rules: str | None = None, rubric: _Name | None = None) -> dict[str, Any]:
    """Assembles a file, as `msweep asm` does."""
    return assembly_json(*assemble_file(os.fspath(file), _rubric(rubric, rules)))


def play(
    solver: _Name,
    *,
    field: str | None = None,
    seed: int | None = None,
    rules: str | None = None,
    rubric: _Name | None = None,
) -> dict[str, Any]:
    """Plays one game, as `msweep run` does."""
    _check_range("seed", seed, 0, MAX_SEED)
    fields = () if field is None else (_field(field),)
    plan = grading.make_plan(_rubric(rubric, rules), trials=1, seed=seed, fields=fields)
    found = find_solver(os.fspath(solver), plan.rubric.limits)
    result = grading.grade([found], plan._replace(replay_all=True), rubric_file=os.fspath(rubric or ""))
    return result_json(result, with_moves=True)


def grade(
    *solvers: _Name,
    trials: int | None = None,
    seed: int | None = None,
    fields: Iterable[str] | None = None,
    rules: str | None = None,
    rubric: _Name | None = None,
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
    given = tuple(map(_field, fields or ()))
    if not solvers or (fields is not None and not given):
        raise InputError(f"there is nothing to grade: no {'field' if solvers else 'solver'} was given")
    plan = grading.make_plan(_rubric(rubric, rules), trials=trials, seed=seed, fields=given)
    names = [os.fspath(name) for name in solvers]
    return result_json(grade_arguments(names, plan._replace(jobs=jobs), rubric_file=os.fspath(rubric or "")))
