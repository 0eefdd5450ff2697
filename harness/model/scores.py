"""A part's points, as rows that add up."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from harness.model.parts import CheckedPart, Word

STYLE = "style"


class Category(NamedTuple):
    """A row of a part's score. The points of all rows add up to the part's."""

    key: str
    title: str
    points: float
    max_points: float
    # What was measured and what it is compared with, where the row has them.
    value: float | None = None
    baseline: float | None = None
    # Whether the value is so many of the baseline, as in 98 of 100.
    is_share: bool = False
    # How the points come about, for a student to check.
    formula: str = ""
    # Rows of one group get a subtotal under this name.
    group: str = ""


class Rerun(NamedTuple):
    """A second measurement under other terms. It is reported, and changes no grade."""

    # Its key in JSON and in a results folder.
    name: str
    # Follows "it scores 20", as in "at -O0".
    terms: str
    # With {} for the points.
    sentence: str
    # For a single trial that the rerun solves.
    sentence_if_solved: str = ""
    matters_if_lower: bool = False


class Score(NamedTuple):
    # None if the part is not graded.
    points: float | None
    max_points: float
    categories: tuple[Category, ...] = ()
    # By the kind's columns.
    figures: Mapping[str, float | None] = {}
    # The kind of fault that zeroed the part, and the points that it would get without it.
    zeroed_by: Word | None = None
    if_fixed: float | None = None
    # The points of each rerun that is worth a mention.
    reruns: tuple[tuple[Rerun, float], ...] = ()


def exactly(value: float) -> str:
    """A number in a formula."""
    return f"{value:,.3f}".rstrip("0").rstrip(".")


def share_of(key: str, title: str, passed: int, tried: int, points: float) -> Category:
    formula = f"{exactly(points)} * {passed:,} / {tried:,}" if tried else ""
    return Category(key, title, points * passed / max(tried, 1), points, passed, tried, True, formula)


def share_of_checks(part: CheckedPart, group: str, title: str, points: float) -> Category:
    passes = [check.passed for check in part.checks if check.group == group]
    return share_of(group, title, sum(passes), len(passes), points)


def summed(categories: Iterable[Category], style_points: float = 0) -> Score:
    rows = (*categories, *([Category(STYLE, "style, left to a person", 0, style_points)] if style_points else []))
    # Rounding drops only the noise of floating point, so that rows which cancel give exactly zero.
    return Score(round(sum(row.points for row in rows), 9) + 0.0, sum(row.max_points for row in rows), rows)
