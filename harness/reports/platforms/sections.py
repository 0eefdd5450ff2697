"""What all platforms show of a part, in a bounded size."""

import json
from typing import NamedTuple

from harness.model.scores import Result
from harness.reports import wording
from harness.reports.as_text import part_lines
from harness.reports.view import View, views_of
from harness.support.text import one_line, printable

NOT_GRADED_MESSAGE = "Not graded: the grader failed, so this is not a zero. Submit again, or tell the course staff."

# In bytes once escaped for JSON. GitHub is the tightest: all parts, in base64, must fit a variable of 128 KiB.
_LARGEST_TEXT = 16_000
_LONGEST_LINE = 400


class Section(NamedTuple):
    name: str
    file: str
    # None if the part is not graded.
    points: float | None
    max_points: float
    passed: bool
    verdict: str
    # Shows one failing field at most.
    text: str


def sections(result: Result) -> list[Section]:
    return [
        Section(
            view.part.name,
            one_line(view.part.file)[-_LONGEST_LINE:],
            rounded(view.score.points),
            view.score.max_points,
            view.part.passed,
            _verdict(view),
            _text(view),
        )
        for view in views_of(result)
    ]


def rounded(value: float | None) -> float | None:
    return None if value is None else round(value, 2) + 0.0


def headline(result: Result) -> str:
    if result.points is None:
        return NOT_GRADED_MESSAGE
    rules = f" Rules: {result.rubric.rules}." if result.has_fields else ""
    return f"Total: {wording.out_of(result.points, result.max_points)}.{rules}"


def ranked_metrics(result: Result) -> dict[str, float | None]:
    """By their titles, the figures that have a baseline, of each part that passed."""
    return {
        row.title.capitalize(): row.value if isinstance(row.value, int) else rounded(row.value)
        for each in result.parts
        for row in each.score.categories
        if each.part.passed and row.key in each.kind.baselines
    }


def _verdict(view: View) -> str:
    part, score = view.part, view.score
    if score.points is None:
        return NOT_GRADED_MESSAGE
    cause = "no usable file" if not part.has_program else "does not build" if part.has("error") else view.tally()
    return f"{wording.out_of(score.points, score.max_points)}; {cause}"


def _text(view: View) -> str:
    kept, room = [], _LARGEST_TEXT
    for whole in printable("\n".join(part_lines(view, one_field=True))).split("\n"):
        line = whole if len(whole) <= _LONGEST_LINE else f"{whole[:_LONGEST_LINE]}..."
        if (room := room - len(json.dumps(line))) < 0:
            kept.append("... The rest is cut. Run msweep grade on your own machine to see it.")
            break
        kept.append(line)
    return "\n".join(kept)
