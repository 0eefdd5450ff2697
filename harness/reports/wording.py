"""The phrases that reports of every format share."""

import math
import os
import re
import shlex

from harness.model.result import Result
from harness.model.rubric import default_puzzle
from harness.model.scores import Category
from harness.support.text import one_line, plural
from harness.trials.failures import GRADED_TRIALS, Reliability
from harness.trials.played import PlayedPart

NO_SUSPECT = "No suspects: nothing stands out beyond what follows."

_LEAST_SHOWN = 1e-8


def as_argument(file: str) -> str:
    return as_word(f"./{file}" if file.startswith("-") else file)


def as_word(word: str) -> str:
    return _quoted_for_windows(word) if os.name == "nt" else shlex.quote(word)


def _quoted_for_windows(word: str) -> str:
    """Double quotes serve both cmd and PowerShell. A word that they would expand there gets PowerShell's quotes."""
    if re.fullmatch(r"[\w.:/-]+", word):
        return word
    if re.fullmatch(r"[\w.:/\\ ,()'+=~#@-]*", word):
        return f'"{word}"'
    return "'" + re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", word) + "'"


def figure(value: float | None) -> str:
    """A measurement: whole if it is, and otherwise to a tenth."""
    return "-" if value is None else f"{value:,.0f}" if value == int(value) else f"{value:,.1f}"


def points(value: float) -> str:
    return f"{round(value, 2) + 0.0:.2f}"


def signed(change: float, decimals: int) -> str:
    """A difference, with more decimals if it would else read as none."""
    if not round(change, 6):
        return "0"
    decimals = max(decimals, -math.floor(math.log10(abs(change))))
    return f"{change:+,.{decimals}f}".removesuffix(".0")


def out_of(value: float | None, maximum: float) -> str:
    return "not graded" if value is None else f"{points(value)} / {maximum:g}"


def measured(category: Category) -> tuple[str, str]:
    """The cells for what was measured and for its baseline."""
    if category.is_share:
        return f"{figure(category.value)} of {figure(category.baseline)}", ""
    if category.baseline is None:
        return "" if category.value is None else figure(category.value), ""
    return figure(category.value), figure(category.baseline)


def is_scored(category: Category) -> bool:
    """Whether the row can carry points, which a metric that is only reported cannot."""
    return bool(category.max_points or category.points or category.baseline) or category.value is None


def failure_counts(part: PlayedPart) -> str:
    """How many trials show each kind of fault, the commonest first."""
    counts = sorted(part.failures_by_kind().items(), key=lambda item: -len(item[1]))
    listed, failed = ", ".join(f"{len(numbers):,} {kind}" for kind, numbers in counts), part.trial_count - part.solved
    overlap = sum(len(numbers) for _, numbers in counts) > failed
    return f"{listed} (in {plural(failed, 'trial')}; one can have several)" if overlap else listed


def setting_sentences(result: Result) -> list[str]:
    """What a result depends on besides the files."""
    rubric, sentences = result.rubric, []
    if result.has_fields:
        is_named = rubric.puzzle.name != default_puzzle() and not rubric.has_own_parts
        sentences += [f"Puzzle: {one_line(rubric.puzzle.name)}."] if is_named else []
        sentences += [f"Rules: {rubric.rules}.", *([] if rubric.seed is None else [f"Seed: {rubric.seed}."])]
    compilers = dict.fromkeys(each.part.compiler for each in result.parts if each.part.compiler)
    sentences += [f"Compiler: {one_line(name)}." for name in compilers]
    return sentences + ([f"Rubric: {one_line(result.rubric_file)}."] if result.rubric_file else [])


def _percent(share: float) -> str:
    """A percentage with enough digits that a small chance never reads as none, nor a large one as certain."""
    nearest_end = min(share, 1 - share)
    if nearest_end <= 0:
        return f"{share:.0%}"
    if nearest_end < _LEAST_SHOWN:
        return f"under {_percent(_LEAST_SHOWN)}" if share < 0.5 else "almost 100%"
    decimals = max(1, math.ceil(-math.log10(nearest_end)) - 1)
    return f"{100 * share:.{decimals}f}".rstrip("0").rstrip(".") + "%"


def reliability_sentences(found: Reliability) -> list[str]:
    def with_interval(share: float, interval: tuple[float, float]) -> str:
        if interval[1] < _LEAST_SHOWN:
            return _percent(share)
        return f"{_percent(share)} (95% interval {_percent(interval[0])} to {_percent(interval[1])})"

    return [
        f"Failure rate: {with_interval(found.failure_rate, found.failure_interval)}.",
        f"Chance of passing {GRADED_TRIALS} trials: {with_interval(found.chance_of_passing, found.passing_interval)}.",
    ]
