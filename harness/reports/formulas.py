"""A part's score as a sum that a student can check: its rows, the subtotals and the total."""

from typing import NamedTuple

from harness.model.result import Deduction, Result
from harness.model.scores import Category, Score
from harness.reports import wording


class Row(NamedTuple):
    category: Category
    # It adds up rows above it, and earns nothing itself.
    is_sum: bool = False


def subtotals(score: Score) -> dict[str, Category]:
    """The subtotal of each group of rows, by the key of its last row."""
    groups: dict[str, list[Category]] = {}
    for row in score.categories:
        if row.group:
            groups.setdefault(row.group, []).append(row)
    return {rows[-1].key: _sum(name, rows) for name, rows in groups.items()}


def score_rows(score: Score) -> list[Row]:
    if score.points is None:
        return []
    sums, rows = subtotals(score), []
    for category in score.categories:
        rows.append(Row(category))
        if category.key in sums:
            rows.append(Row(sums[category.key], is_sum=True))
    return [*rows, Row(Category("total", "total", score.points, score.max_points), is_sum=True)]


def shown_deductions(result: Result) -> list[Deduction]:
    """To two decimals, such that they and the parts as shown add up to the total as shown."""
    shown = []
    exact, running = result.sum_of_parts or 0, sum(round(each.score.points or 0, 2) for each in result.parts)
    for each in result.deductions:
        exact = round(exact + each.points, 9)
        points = round(round(exact, 2) - running, 2) + 0.0 if each.points else 0.0
        shown.append(each._replace(points=points))
        running += points
    return shown


def deduction_lines(result: Result) -> list[str]:
    return [f"{each.title}: {wording.points(each.points)}. {each.sentence}" for each in shown_deductions(result)]


def _sum(name: str, rows: list[Category]) -> Category:
    formula = " + ".join(wording.points(row.points) for row in rows).replace("+ -", "- ")
    earned, most = sum(row.points for row in rows), sum(row.max_points for row in rows)
    return Category(name, f"{name} in all", earned, most, formula=formula)
