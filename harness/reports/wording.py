"""The phrases that reports of every format share."""

import math
import shlex
from functools import lru_cache

from backend.field import Field
from harness.reliability import GRADED_TRIALS, Reliability
from harness.result import (
    FUNCTIONS,
    MISASIM_REFUSES,
    PLAY,
    TEXT,
    UNDER_ORIGINAL_RULES,
    UNOPTIMISED,
    WITH_RIGHT_SEED,
    Category,
    Check,
    Confinement,
    Part,
    Result,
    Score,
    Trial,
)
from harness.rubric import Rubric, load_rubric

LANGUAGE_NAMES = {"mips": "assembly", "c": "C", "python": "Python"}
RERUN_TERMS = {
    UNDER_ORIGINAL_RULES: "under the original rules",
    UNOPTIMISED: "at -O0",
    WITH_RIGHT_SEED: "with srand(2)",
}
_RERUN_SCORES = {
    UNDER_ORIGINAL_RULES: "Under --rules original, which allows some repeated moves, it scores {}.",
    UNOPTIMISED: "Built with -O0 it scores {}, a sign of undefined behaviour. The grade is from -O3.",
    WITH_RIGHT_SEED: "With srand(2) it would score {}.",
}
# These limits decide nothing in a single game.
_LIMITS_OF_MANY_GAMES = ("in_a_row", "archive_entries", "archive_mib")
_LEAST_SHOWN = 1e-8


def _as_argument(file: str) -> str:
    return shlex.quote(f"./{file}" if file.startswith("-") else file)


@lru_cache(maxsize=1)
def _replay_options(rubric: Rubric, rubric_file: str) -> str:
    """A rubric that the reader does not have, such as a class's or one from a pipe, is replaced by its limits."""
    if rubric_file and not rubric_file.startswith(("/dev/fd/", "/dev/stdin", "/proc/")):
        return f"--rules {rubric.rules} --rubric {_as_argument(rubric_file)}"
    defaults = load_rubric().limits._asdict()
    changed = (
        f" --limit {name}={value}"
        for name, value in rubric.limits._asdict().items()
        if value != defaults[name] and name not in _LIMITS_OF_MANY_GAMES
    )
    return f"--rules {rubric.rules}{''.join(changed)}"


def replay_command(part: Part, trial: Trial, result: Result) -> str:
    options = _replay_options(result.rubric, result.rubric_file)
    return f"msweep run {_as_argument(part.file)} --field {Field(trial.mines).hex()} {options}"


def script_command(part: Part, check: Check) -> str:
    """Plays the script of a console game's check again."""
    typed = "".join(f"{move}\\n" for move in check.moves)
    language = "" if part.file.endswith(".c") else "-x c "
    return f"gcc {language}{_as_argument(part.file)} -lm -o project && printf '{typed}' | ./project"


def check_title(check: Check) -> str:
    subject = f"Function {check.name}" if check.group == FUNCTIONS else f"Game '{check.name}'"
    return f"{subject}{', exact text' if check.group == TEXT else ''}, {check.kind}"


def failed_checks(part: Part) -> list[list[Check]]:
    """A console game's failures, those with one cause together. Text is left out where the play itself is wrong."""
    failed = [check for check in part.checks if not check.passed]
    misplayed = {check.name for check in failed if check.group == PLAY}
    causes: dict[tuple[str, str], list[Check]] = {}
    for check in failed:
        if check.group != TEXT or check.name not in misplayed:
            causes.setdefault((check.kind, check.name if check.group == FUNCTIONS else check.group), []).append(check)
    return list(causes.values())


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


def score_remarks(part: Part, score: Score) -> list[str]:
    """What stands beside a part's score."""
    sentences = []
    if score.if_fixed is not None:
        sentences.append(f"With that fault fixed, the part would earn about {points(score.if_fixed)}.")
    sentences += [_RERUN_SCORES[name].format(points(value)) for name, value in score.reruns]
    return sentences + refusal_remarks(part)


def refusal_remarks(part: Part) -> list[str]:
    lines = [each.line for each in part.diagnostics if each.topic == MISASIM_REFUSES and each.kind == "note"]
    if not lines:
        return []
    return [f"MiSaSiM would refuse this file (first at line {lines[0]}), and so would --rules original."]


def _percent(share: float) -> str:
    """With enough digits that a small chance never reads as none, nor a large one as certain."""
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


def sandbox_sentence(confinement: Confinement) -> str:
    missing = f" Missing here: {', '.join(confinement.missing)}." if confinement.missing else ""
    return f"Sandbox: {', '.join(confinement.active)}.{missing}"
