"""The folder's rubric, which holds the seed, the rules and the dynamic baseline still from run to run."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from harness.assignments.registry import parse_rubric, read_rubric
from harness.classroom.folder import RUBRIC, STATE, ClassFolder
from harness.classroom.records import ClassState
from harness.classroom.stored import stored_text
from harness.model.kind import Kind, Race
from harness.model.plan import make_plan
from harness.model.rubric import Rubric, rubric_text
from harness.support.errors import InputError
from harness.support.text import read_text

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib


class Overrides(NamedTuple):
    rubric_path: Path | None = None
    rules: str | None = None
    trials: int | None = None
    seed: int | None = None
    puzzle: str | None = None


def racing_kind(rubric: Rubric) -> Kind | None:
    return next((kind for kind in rubric.kinds if kind.race), None)


def race_of(rubric: Rubric) -> Race:
    kind = racing_kind(rubric)
    return kind.race if kind and kind.race else Race("", 0, 0)


def settle(folder: ClassFolder, state: ClassState | None, given: Overrides) -> tuple[Rubric, ClassState]:
    """Options come before a given rubric, and that before the folder's, whose seed, rules and trials it inherits."""
    pinned = (
        read_rubric(folder.path / RUBRIC, given.puzzle, must_load=False) if (folder.path / RUBRIC).exists() else None
    )
    rubric = pinned or read_rubric(None, given.puzzle, must_load=False)
    if given.rubric_path:
        text = read_text(given.rubric_path)
        rubric = parse_rubric(text, str(given.rubric_path), given.puzzle, given.rubric_path.parent, False)
        stated = tomllib.loads(text)
        if pinned:
            rubric = rubric._replace(
                **{key: getattr(pinned, key) for key in ("seed", "rules", "trials") if key not in stated}
            )
    if rubric.seed is None and given.seed is None and folder.stems():
        raise InputError(
            f"the seed of this class is gone from {folder.path / RUBRIC}. Put it back, or regrade everyone with --seed"
        )
    rubric = make_plan(rubric, given.rules, given.trials, given.seed).rubric
    baseline = race_of(rubric).baseline
    if state is None:
        return rubric, ClassState(baseline)
    return rubric, state if baseline in state.baselines_written else replace(state, least_baseline=baseline)


def mean_of_fastest(dynamics: Sequence[float], rubric: Rubric) -> float | None:
    """`dynamics` are those of the programs that solved every trial."""
    count = race_of(rubric).fastest
    return fmean(sorted(dynamics)[:count]) if 0 < count <= len(dynamics) else None


def baseline_of(rubric: Rubric, least: float, fastest_mean: float | None) -> float:
    return max(least, fastest_mean) if fastest_mean and race_of(rubric).fastest else least


def pin(folder: ClassFolder, rubric: Rubric, state: ClassState) -> Rubric:
    """Writes the state and the rubric in force, and returns that rubric. It may be cut short at any point."""
    baseline = baseline_of(rubric, state.least_baseline, state.fastest_mean)
    if kind := racing_kind(rubric):
        rubric = rubric.with_kind(kind.with_race_baseline(baseline))
    if rubric.puzzle.is_a_file and rubric.puzzle.text:
        folder.write(rubric.puzzle.file_name, rubric.puzzle.text)
    state.baselines_written = [*state.baselines_written, baseline]
    folder.write(STATE, stored_text(state))
    folder.write(RUBRIC, rubric_text(rubric.with_puzzle_beside()), is_secret=True)
    state.baselines_written = [baseline]
    folder.write(STATE, stored_text(state))
    return rubric
