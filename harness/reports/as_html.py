"""The pages of `run` and `grade`, and a student's feedback, each from a result that has been examined.

The same record always gives the same bytes.
"""

from collections.abc import Sequence
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from harness.model.result import Result
from harness.reports import marks, replay_data, wording
from harness.reports.excerpts import clipped, quoted_line
from harness.reports.formulas import score_rows, shown_deductions
from harness.reports.trials_view import TrialsView
from harness.reports.view import TEMPLATES, View, views_of
from harness.support.pages import render_page
from harness.support.text import one_line, plural
from harness.trials.faults import FaultKind

_MOST_DIAGNOSTICS = 100
_MOST_FAILED_TRIALS = 1000
_MOST_COMMAND_CHARACTERS = 200_000


class Adjustment(NamedTuple):
    # The name of a part, or empty for the total.
    part: str
    # What it added, so a penalty is negative.
    points: float
    comment: str = ""
    # In place of "Adjustment".
    title: str = ""


class Feedback(NamedTuple):
    """What a class adds to a student's page."""

    title: str = ""
    # The names of the parts that came late.
    late: Sequence[str] = ()
    adjustments: Sequence[Adjustment] = ()
    # As the class's record gives it, such as "70.00 / 75" or "excused". Without it, the page shows the result's.
    total: str = ""


class _FailedTrial(NamedTuple):
    number: int
    kinds: list[FaultKind]
    # Empty if the page may not give the field away.
    command: str


def run_page(result: Result) -> str:
    view = views_of(result)[0]
    if not view.part.ran:
        return grade_page(result)
    return _render("run.html", result, [view], view=view, trial=view.part.trials[0])


def grade_page(result: Result, feedback: Feedback | None = None) -> str:
    extra = feedback or Feedback()
    total = extra.total or wording.out_of(result.points, result.max_points)
    # A class may be graded again on the same fields, so its pages give away only those that they replay.
    failed_trials = partial(_failed_trials, every_command=feedback is None)
    values = {"extra": extra, "total": total, "deductions": shown_deductions(result), "failed_trials": failed_trials}
    return _render("grade.html", result, views_of(result), **values)


def _failed_trials(view: TrialsView, every_command: bool) -> list[_FailedTrial]:
    """The first ones."""
    failed = ((number, trial) for number, trial in enumerate(view.part.trials) if trial.faults)
    replayed = {each.number for each in view.failures}
    rows, room = [], _MOST_COMMAND_CHARACTERS
    for number, trial in islice(failed, _MOST_FAILED_TRIALS):
        command = one_line(view.replay_command(trial)) if every_command or number in replayed else ""
        if (room := room - len(command)) < 0:
            break
        rows.append(_FailedTrial(number, list(dict.fromkeys(fault.kind for fault in trial.faults)), command))
    return rows


def _drawings(views: Sequence[View]) -> list[str]:
    traced = [view for view in views if isinstance(view, TrialsView) and view.details]
    return sorted({view.drawing(trace) for view in traced for trace in view.details.traces.values()} - {""})


def _render(template: str, result: Result, views: Sequence[View], **values: Any) -> str:
    helpers = (clipped, one_line, plural, quoted_line, score_rows)
    return render_page(
        TEMPLATES / template,
        [folder for view in views for folder in view.template_folders],
        result=result,
        views=views,
        has_replays=any(view.details and view.details.traces for view in views),
        has_marks=any(each.marks for each in result.parts),
        marks=marks,
        drawings=_drawings(views),
        wording=wording,
        replay_data=replay_data,
        most_diagnostics=_MOST_DIAGNOSTICS,
        **{helper.__name__: helper for helper in helpers},
        **values,
    )
