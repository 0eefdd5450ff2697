"""A part's score as a sum that a student can check: each row with its formula, and the subtotals."""

from typing import NamedTuple

from harness.reports.wording import points
from harness.result import Category, Part, Score
from harness.rubric import Rubric

METRIC_KEYS = ("static", "dynamic", "storage")
_PERFORMANCE_KEYS = (*METRIC_KEYS, "floor", "failures")


class Row(NamedTuple):
    category: Category
    formula: str
    # It adds up rows above it, and earns nothing itself.
    is_sum: bool = False


def score_rows(part: Part, score: Score, rubric: Rubric) -> list[Row]:
    if score.points is None or not score.categories:
        return []
    performance = [each for each in score.categories if each.key in _PERFORMANCE_KEYS]
    rows = []
    for category in score.categories:
        rows.append(Row(category, _formula(category, part, score, rubric)))
        if performance and category is performance[-1]:
            rows.append(_sum("performance", "performance in all", performance))
    return [*rows, Row(Category("total", "total", score.points, score.max_points), "", is_sum=True)]


def _sum(key: str, title: str, categories: list[Category]) -> Row:
    earned = [each.points for each in categories]
    formula = " + ".join(map(points, earned)).replace("+ -", "- ")
    return Row(Category(key, title, sum(earned), sum(each.max_points for each in categories)), formula, is_sum=True)


def _number(value: float) -> str:
    return f"{value:,.3f}".rstrip("0").rstrip(".")


def _formula(category: Category, part: Part, score: Score, rubric: Rubric) -> str:
    key, _, _, most, value, baseline = category
    if key in METRIC_KEYS:
        if not part.solved or value is None or baseline is None:
            return "nothing until a trial is solved"
        return f"{_number(most)} * (2 - {_number(value)} / {_number(baseline)})"
    if value is not None and baseline:
        return f"{_number(most)} * {_number(value)} / {_number(baseline)}"
    if key == "failures":
        performance = sum(each.points for each in score.categories if each.key in METRIC_KEYS)
        failed = f"{part.trial_count - part.solved:,} / {part.trial_count:,}"
        return f"-{points(performance)} * min(1, {_number(rubric.p1_2.failure_penalty)} * {failed})"
    if key == "warnings":
        return f"-{points(score.categories[0].points)} * {_number(rubric.p1_1.warning_penalty)}"
    return ""
