"""From measurements and a rubric to points. Pure arithmetic, so a change of points needs no replay."""

from collections.abc import Iterable

from harness.result import (
    ASSEMBLY,
    CONSOLE,
    FUNCTIONS,
    PLAY,
    SIMULATOR_FAULTS,
    TEXT,
    UNOPTIMISED,
    Category,
    Part,
    Result,
    Score,
    ScoredPart,
)
from harness.rubric import ZERO_PART, AssemblyRubric, ConsoleRubric, HighLevelRubric, Rubric


def score_parts(parts: Iterable[Part], rubric: Rubric, rubric_file: str = "") -> Result:
    return Result(rubric, [ScoredPart(part, score_part(part, rubric)) for part in parts], rubric_file)


def score_part(part: Part, rubric: Rubric) -> Score:
    if part.name == CONSOLE:
        score = _console(part, rubric.console)
    else:
        score = _assembly(part, rubric.p1_2) if part.name == ASSEMBLY else _high_level(part, rubric.p1_1)
    if part.grader_failure or score.points is None:
        return Score(None, score.max_points)
    reruns = []
    for name, rerun in part.reruns.items():
        points = score_part(rerun, rubric).points
        if points is not None and (points != score.points if name == UNOPTIMISED else points > score.points):
            reruns.append((name, points))
    return score._replace(reruns=tuple(reruns))


def _total(categories: list[Category], style_points: float) -> Score:
    if style_points:
        categories.append(Category("style", "style, left to a person", 0, style_points))
    # Rounding drops only the noise of floating point, so that rows which cancel give exactly zero.
    points = round(sum(category.points for category in categories), 9) + 0.0
    return Score(points, sum(category.max_points for category in categories), tuple(categories))


def _share_solved(title: str, solved: int, trials: int, points: float) -> Category:
    return Category("correct", title, points * solved / max(trials, 1), points, solved, trials)


def _high_level(part: Part, rubric: HighLevelRubric) -> Score:
    categories = [_share_solved("games solved", part.solved, part.trial_count, rubric.points)]
    if part.has("warning") and part.trials and rubric.warning_penalty:
        title = f"warnings cost {100 * rubric.warning_penalty:g}%"
        categories.append(Category("warnings", title, -categories[0].points * rubric.warning_penalty, 0))
    return _total(categories, rubric.style_points)


def _console(part: Part, rubric: ConsoleRubric) -> Score:
    categories = []
    for group, title, points in (
        (PLAY, "grids and outcome", rubric.play_points),
        (TEXT, "exact text", rubric.text_points),
        (FUNCTIONS, "required functions", rubric.function_points),
    ):
        passes = [check.passed for check in part.checks if check.group == group]
        categories.append(_share_solved(title, sum(passes), len(passes), points)._replace(key=group))
    return _total(categories, rubric.style_points)


def _assembly(part: Part, rubric: AssemblyRubric) -> Score:
    solved = [trial for trial in part.trials if not trial.faults]
    dynamic = sum(trial.dynamic for trial in solved) / len(solved) if solved else None
    storage = sum(trial.storage for trial in solved) / len(solved) if solved else None

    def categories_with(solved_count: int) -> list[Category]:
        metrics = [
            Category(
                key,
                title,
                points * (2 - value / baseline) if solved and value is not None else 0,
                points,
                value,
                baseline,
            )
            for key, title, value, points, baseline in (
                ("static", "static size", part.static, rubric.static_points, rubric.static_baseline),
                ("dynamic", "dynamic length", dynamic, rubric.dynamic_points, rubric.dynamic_baseline),
                ("storage", "storage", storage, rubric.storage_points, rubric.storage_baseline),
            )
        ]
        categories = [_share_solved("trials solved", solved_count, part.trial_count, rubric.correct_points), *metrics]
        performance = sum(metric.points for metric in metrics)
        failed = part.trial_count - solved_count
        if performance < 0:
            categories.append(Category("floor", "performance stops at zero", -performance, 0))
        elif performance and failed and rubric.failure_penalty:
            lost = min(1, rubric.failure_penalty * failed / part.trial_count)
            categories.append(
                Category("failures", f"failures cost {100 * lost:.3g}% of the three", -performance * lost, 0)
            )
        return categories

    fatal = set(SIMULATOR_FAULTS if rubric.simulator_fault == ZERO_PART else ())
    fatal |= {"overwrite"} if rubric.overwrite == ZERO_PART else set()
    categories, if_fixed = categories_with(len(solved)), None
    if seen := [kind for kind in part.failures_by_kind() if kind in fatal]:
        categories.append(Category("fatal", f"{seen[0]} zeroes the part", -sum(row.points for row in categories), 0))
        if solved:
            fixed = part.trial_count - sum(
                any(each.kind not in fatal for each in trial.faults) for trial in part.trials
            )
            if_fixed = _total(categories_with(fixed), 0).points
    score = _total(categories, rubric.style_points)
    return score._replace(dynamic=dynamic, storage=storage, zeroed_by=seen[0] if seen else "", if_fixed=if_fixed)
