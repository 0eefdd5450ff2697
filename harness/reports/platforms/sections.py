"""What all platforms show of a part, in a bounded size."""

import json
from typing import NamedTuple

from harness.reports import wording
from harness.reports.as_text import part_lines
from harness.result import ASSEMBLY, CONSOLE, Part, Result, Score
from harness.text import one_line, printable

NOT_GRADED_MESSAGE = "Not graded: the grader failed, so this is not a zero. Submit again, or tell the course staff."
METRIC_TITLES = ("Static size", "Dynamic length", "Storage")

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
            part.name,
            one_line(part.file)[-_LONGEST_LINE:],
            rounded(score.points),
            score.max_points,
            part.passed,
            _verdict(part, score),
            _text(part, score, result),
        )
        for part, score in result.parts
    ]


def rounded(value: float | None) -> float | None:
    return None if value is None else round(value, 2) + 0.0


def headline(result: Result) -> str:
    if result.points is None:
        return NOT_GRADED_MESSAGE
    rules = f" Rules: {result.rubric.rules}." if any(part.name != CONSOLE for part, _ in result.parts) else ""
    return f"Total: {wording.out_of(result.points, result.max_points)}.{rules}"


def ranked_metrics(result: Result) -> list[float | None]:
    """Static size, dynamic length and storage, if the assembly program solved every trial. Otherwise empty."""
    for part, score in result.parts:
        if part.name == ASSEMBLY and part.passed:
            return [part.static, rounded(score.dynamic), rounded(score.storage)]
    return []


def _verdict(part: Part, score: Score) -> str:
    if score.points is None:
        return NOT_GRADED_MESSAGE
    if not part.source and not part.trials:
        cause = "; no usable file"
    elif part.has("error"):
        cause = "; does not build"
    elif part.checks:
        cause = f"; {sum(check.passed for check in part.checks)} of {len(part.checks)} checks passed"
    else:
        cause = f"; {part.solved:,} of {part.trial_count:,} solved"
    return f"{wording.out_of(score.points, score.max_points)}{cause}"


def _text(part: Part, score: Score, result: Result) -> str:
    kept, room = [], _LARGEST_TEXT
    for whole in printable("\n".join(part_lines(part, score, result, one_field=True))).split("\n"):
        line = whole if len(whole) <= _LONGEST_LINE else f"{whole[:_LONGEST_LINE]}..."
        if (room := room - len(json.dumps(line))) < 0:
            kept.append("... The rest is cut. Run msweep grade on your own machine to see it.")
            break
        kept.append(line)
    return "\n".join(kept)
