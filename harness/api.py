"""The public Python API. It returns the documents that the commands print with `--format json`."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from backend.referee import RULES
from harness import grading
from harness.errors import InputError
from harness.fields import read_field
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


def _result(solvers: Iterable[_Name], plan: grading.Plan, rubric: _Name | None) -> dict[str, Any]:
    found = [find_solver(os.fspath(name), plan.rubric.limits) for name in solvers]
    return result_json(grading.grade(found, plan, rubric_file=os.fspath(rubric or "")), with_moves=plan.replay_all)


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
    fields = () if field is None else (read_field(field),)
    plan = grading.make_plan(_rubric(rubric, rules), trials=1, seed=seed, fields=fields)
    return _result([solver], plan._replace(replay_all=True), rubric)


def grade(
    *solvers: _Name,
    trials: int | None = None,
    seed: int | None = None,
    fields: Iterable[str] | None = None,
    rules: str | None = None,
    rubric: _Name | None = None,
    jobs: int = 1,
) -> dict[str, Any]:
    """Scores one student's files, as `msweep grade` does."""
    _check_range("trials", trials, 1, MAX_TRIALS)
    _check_range("seed", seed, 0, MAX_SEED)
    _check_range("jobs", jobs, 1, 256)
    given = tuple(map(read_field, fields or ()))
    if not solvers or (fields is not None and not given):
        raise InputError(f"there is nothing to grade: no {'field' if solvers else 'solver'} was given")
    plan = grading.make_plan(_rubric(rubric, rules), trials=trials, seed=seed, fields=given)
    return _result(solvers, plan._replace(jobs=jobs), rubric)
