"""The rubric's table for assembly, and the points that follow: for solved trials, and for three metrics."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated

from harness.languages.assembly.part import AssemblyPart
from harness.model.scores import Category, Score, exactly, share_of, summed
from harness.model.settings import MAX_TRIALS
from harness.model.tables import Points, number, one_of, whole
from harness.parts.played.puzzle_source import METRICS
from harness.trials.faults import SIMULATOR_FAULTS, FaultKind

ZERO_PART, FAIL_TRIAL = "zero-part", "fail-trial"
TITLES = {"static": "static size", "dynamic": "dynamic length", "storage": "storage"}

Baseline = Annotated[float | None, number(1, 1_000_000_000)]
Consequence = Annotated[str, one_of(ZERO_PART, FAIL_TRIAL)]


@dataclass(frozen=True, kw_only=True)
class AssemblyTable:
    correct_points: Points
    static_points: Points
    dynamic_points: Points
    storage_points: Points
    failure_penalty: Annotated[float, number(0, MAX_TRIALS)]
    simulator_fault: Consequence
    fastest: Annotated[int, whole(0, 1000)]
    style_points: Points
    static_baseline: Baseline = None
    dynamic_baseline: Baseline = None
    storage_baseline: Baseline = None

    def __post_init__(self) -> None:
        for metric in METRICS:
            if self.points(metric) and not self.baseline(metric):
                raise ValueError(f"{metric}_points needs a {metric}_baseline, and this puzzle has none of its own")

    def points(self, metric: str) -> float:
        points: float = getattr(self, f"{metric}_points")
        return points

    def baseline(self, metric: str) -> float | None:
        baseline: float | None = getattr(self, f"{metric}_baseline")
        return baseline

    @property
    def fatal_faults(self) -> frozenset[FaultKind]:
        return SIMULATOR_FAULTS if self.simulator_fault == ZERO_PART else frozenset()


PERFORMANCE = "performance"


def score_assembly(part: AssemblyPart, table: AssemblyTable) -> Score:
    solved = [trial for trial in part.trials if not trial.faults]
    figures = {
        "solved": len(solved) if part.trials else None,
        "static": part.static,
        "dynamic": sum(trial.dynamic for trial in solved) / len(solved) if solved else None,
        "storage": sum(trial.storage for trial in solved) / len(solved) if solved else None,
    }
    metrics = [_metric(name, figures[name], table, bool(solved)) for name in METRICS]
    categories, if_fixed = _categories(metrics, len(solved), part.trial_count, table), None
    fatal = table.fatal_faults
    zeroed_by = next((kind for kind in part.failures_by_kind() if kind in fatal), None)
    if zeroed_by:
        categories.append(Category("fatal", f"{zeroed_by} zeroes the part", -sum(row.points for row in categories), 0))
        if solved:
            fixed = part.trial_count - sum(
                any(each.kind not in fatal for each in trial.faults) for trial in part.trials
            )
            if_fixed = summed(_categories(metrics, fixed, part.trial_count, table)).points
    return summed(categories, table.style_points)._replace(figures=figures, zeroed_by=zeroed_by, if_fixed=if_fixed)


def points_at(share_solved: float, figures: Mapping[str, float | None], table: AssemblyTable) -> float:
    """The arithmetic of `score_assembly` without its rows and words, for a part that no fault zeroes."""
    performance = sum(
        _earned(table.points(name), value, baseline)
        for name in METRICS
        if (value := figures.get(name)) is not None and (baseline := table.baseline(name))
    )
    kept = 1 - share_lost(1 - share_solved, 1, table) if figures.get("dynamic") is not None else 0
    return table.correct_points * share_solved + max(0, performance) * kept


def _earned(most: float, value: float, baseline: float) -> float:
    return most * (2 - value / baseline)


def share_lost(failed: float, trials: int, table: AssemblyTable) -> float:
    """The share of the performance points that failed trials cost."""
    return min(1, table.failure_penalty * failed / trials)


def _metric(name: str, value: float | None, table: AssemblyTable, any_solved: bool) -> Category:
    most, baseline = table.points(name), table.baseline(name)
    row = Category(name, TITLES[name], 0, most, value, baseline)
    if baseline is None:
        return row
    if value is None or not any_solved:
        return row._replace(formula="nothing until a trial is solved", group=PERFORMANCE)
    formula = f"{exactly(most)} * (2 - {exactly(value)} / {exactly(baseline)})"
    return row._replace(points=_earned(most, value, baseline), formula=formula, group=PERFORMANCE)


def _categories(metrics: list[Category], solved: int, trials: int, table: AssemblyTable) -> list[Category]:
    categories = [share_of("correct", "trials solved", solved, trials, table.correct_points), *metrics]
    performance, failed = sum(metric.points for metric in metrics), trials - solved
    if performance < 0:
        categories.append(Category("floor", "performance stops at zero", -performance, 0, group=PERFORMANCE))
    elif performance and failed and table.failure_penalty:
        lost = share_lost(failed, trials, table)
        formula = f"-{performance:.2f} * min(1, {exactly(table.failure_penalty)} * {failed:,} / {trials:,})"
        title = f"failures cost {100 * lost:.3g}% of the three"
        categories.append(Category("failures", title, -performance * lost, 0, formula=formula, group=PERFORMANCE))
    return categories
