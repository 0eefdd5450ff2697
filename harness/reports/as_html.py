"""The pages of `run` and `grade`, and a student's feedback. The same record always gives the same bytes."""

from collections.abc import Sequence
from typing import NamedTuple

from harness.reports import wording
from harness.reports.page import render_page
from harness.result import Result


class Adjustment(NamedTuple):
    # The name of a part, or empty for the total.
    part: str
    # What it added, so a penalty is negative.
    points: float
    comment: str = ""


class Feedback(NamedTuple):
    """What a class adds to a student's page."""

    title: str = ""
    # The names of the parts that came late.
    late: Sequence[str] = ()
    # The page's total is the result's points plus these.
    adjustments: Sequence[Adjustment] = ()
    # Sentences for the top of the page.
    notes: Sequence[str] = ()
    # The most failing fields that the whole page may give away. None shows one for each kind of fault.
    most_fields: int | None = None


def run_page(result: Result) -> str:
    return grade_page(result)


def grade_page(result: Result, extra: Feedback | None = None) -> str:
    return render_page("grade.html", result=result, extra=extra or Feedback(), wording=wording)
