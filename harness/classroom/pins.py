"""The folder's rubric, which holds the seed, the rules and the dynamic baseline still from run to run."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from harness.assignments.puzzles.loading import PuzzleSource
from harness.assignments.registry import parse_rubric, read_rubric
from harness.classroom.folder import RUBRIC, STATE, ClassFolder
from harness.classroom.records import ClassState
from harness.classroom.stored import stored_text
from harness.model.kind import Kind, Race
from harness.model.plan import make_plan
from harness.model.rubric import Rubric, default_puzzle, rubric_text
from harness.model.tables import parse_toml
from harness.support.errors import GraderError, InputError
from harness.support.text import read_text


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


def rubric_in_force(folder: ClassFolder, state: ClassState | None, given: Overrides) -> tuple[Rubric, ClassState]:
    """Options come before a given rubric, and that before the folder's, from which it inherits what is played."""
    own = folder.path / RUBRIC
    pinned = read_rubric(own, given.puzzle, must_load=False) if own.exists() else None
    rubric = pinned or read_rubric(None, given.puzzle, must_load=False)
    if path := given.rubric_path:
        text = read_text(path)
        rubric = parse_rubric(text, str(path), given.puzzle, path.parent, must_load=False)
        stated = parse_toml(text)
        if pinned and "puzzle" not in stated and pinned.puzzle.name != default_puzzle():
            rubric = parse_rubric(text, str(path), pinned.puzzle.name, path.parent, must_load=False)
        if pinned:
            inherited = {key: getattr(pinned, key) for key in ("seed", "rules", "trials") if key not in stated}
            rubric = rubric._replace(**inherited)
    if rubric.seed is None and given.seed is None and folder.stems():
        raise InputError(f"the seed of this class is gone from {own}. Put it back, or regrade everyone with --seed")
    rubric = make_plan(rubric, given.rules, given.trials, given.seed).rubric
    rubric = rubric._replace(puzzle=rubric.puzzle._replace(overrides_the_file=False))
    baseline = race_of(rubric).baseline
    if state is None or baseline not in state.baselines_written:
        state = replace(state or ClassState(0), least_baseline=baseline)
    return with_baseline(rubric, state), state


def mean_of_fastest(figures: Sequence[float], rubric: Rubric) -> float | None:
    """`figures` are those of the programs that are in the race."""
    count = race_of(rubric).fastest
    return fmean(sorted(figures)[:count]) if 0 < count <= len(figures) else None


def baseline_of(rubric: Rubric, least: float, fastest_mean: float | None) -> float:
    return max(least, fastest_mean) if fastest_mean and race_of(rubric).fastest else least


def with_baseline(rubric: Rubric, state: ClassState) -> Rubric:
    kind, baseline = racing_kind(rubric), baseline_of(rubric, state.least_baseline, state.fastest_mean)
    return rubric.with_kind(kind.with_race_baseline(baseline)) if kind else rubric


def pin(folder: ClassFolder, rubric: Rubric, state: ClassState) -> None:
    """Writes the state and the rubric. It may be cut short at any point."""
    baseline = race_of(rubric).baseline
    state.baselines_written = list(dict.fromkeys([*state.baselines_written, baseline]))
    folder.write(STATE, stored_text(state))
    if rubric.puzzle.is_a_file and rubric.puzzle.text:
        folder.write(rubric.puzzle.file_name, rubric.puzzle.text)
    folder.write(RUBRIC, _text_of(rubric), is_secret=True)
    state.baselines_written = [baseline]
    folder.write(STATE, stored_text(state))


def _text_of(rubric: Rubric) -> str:
    text = rubric_text(rubric.with_puzzle_beside())
    if rubric.puzzle.is_a_file and not _loads(rubric):
        # Its figures earn nothing only because their baselines are unknown. That must not outlast its mending.
        for key in {key for kind in rubric.kinds for key, value in kind.defaults().items() if value == 0}:
            text = re.sub(rf"^({key} =) 0(\.0)?$", r"# \1", text, flags=re.MULTILINE)
    return text


def _loads(rubric: Rubric) -> bool:
    try:
        return bool(rubric.puzzle.text and PuzzleSource(rubric.puzzle.name, rubric.puzzle.text).load())
    except GraderError:
        return False
