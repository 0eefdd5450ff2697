"""The phrases that reports of every format share."""

import shlex

from backend.field import Field
from harness.reliability import GRADED_TRIALS, Reliability
from harness.result import UNOPTIMISED, Category, Confinement, Part, Score, Trial

LANGUAGE_NAMES = {"mips": "assembly", "c": "C", "python": "Python"}


def replay_command(part: Part, trial: Trial, rules: str) -> str:
    file = f"./{part.file}" if part.file.startswith("-") else part.file
    return f"msweep run {shlex.quote(file)} --field {Field(trial.mines).hex()} --rules {rules}"


def figure(value: float | None) -> str:
    """A measurement: whole if it is, and otherwise to a tenth."""
    return "-" if value is None else f"{value:,.0f}" if value == int(value) else f"{value:,.1f}"


def points(value: float) -> str:
    return f"{round(value, 2) + 0.0:.2f}"


def out_of(value: float | None, maximum: float) -> str:
    return "not graded" if value is None else f"{points(value)} / {maximum:g}"


def measured(category: Category) -> tuple[str, str]:
    """The cells for what was measured and for its baseline."""
    if category.baseline is None:
        return "", ""
    if category.key in ("static", "dynamic", "storage"):
        return figure(category.value), figure(category.baseline)
    return f"{figure(category.value)} of {figure(category.baseline)}", ""


def other_scores(score: Score) -> list[str]:
    sentences = []
    if score.if_fixed is not None:
        sentences.append(f"With that fault fixed, the part would earn about {points(score.if_fixed)}.")
    for name, value in score.reruns:
        if name == UNOPTIMISED:
            sentences.append(
                f"Built with -O0 it scores {points(value)}, a sign of undefined behaviour. The grade is from -O3."
            )
        else:
            sentences.append(f"Under --rules original, which allows some repeated moves, it scores {points(value)}.")
    return sentences


def _percent(share: float) -> str:
    return f"{100 * share:.3g}%" if share > 1e-6 else "0%"


def reliability_sentences(found: Reliability) -> list[str]:
    def with_interval(share: float, interval: tuple[float, float]) -> str:
        return f"{_percent(share)} (95% interval {_percent(interval[0])} to {_percent(interval[1])})"

    return [
        f"Failure rate: {with_interval(found.failure_rate, found.failure_interval)}.",
        f"Chance of passing {GRADED_TRIALS} trials: {with_interval(found.chance_of_passing, found.passing_interval)}.",
    ]


def sandbox_sentence(confinement: Confinement) -> str:
    missing = f" Missing here: {', '.join(confinement.missing)}." if confinement.missing else ""
    return f"Sandbox: {', '.join(confinement.active)}.{missing}"
