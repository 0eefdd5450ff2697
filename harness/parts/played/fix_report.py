"""`msweep asm --fix` on a file, and its report."""

import os
from pathlib import Path
from typing import NamedTuple

from harness.intake.solvers import find_solver, source_text
from harness.model.rubric import Rubric
from harness.parts.played.asm_report import assembly_kind
from harness.parts.played.fix import TRIALS, Outcome, Priced, fix_and_price
from harness.parts.played.saved_source import replace_keeping_original, saved_like
from harness.reports.as_json import FORMAT
from harness.reports.view import Json
from harness.support.errors import InputError
from harness.support.source_signs import wrong_language
from harness.support.terminal import Paint
from harness.support.text import one_line, plural, printable, read_bytes

_MOST_LINES_LISTED = 8
_MOST_LEFT_LISTED = 100


class FixReport(NamedTuple):
    file: str
    outcome: Outcome
    # Where the old file is. None if the file was not changed.
    original: Path | None


def fix_file(name: str, rubric: Rubric) -> FixReport:
    if os.path.exists(name) and not os.path.isfile(name):
        raise InputError(f"{name} is not a plain file, so --fix cannot rewrite it")
    solver = find_solver(name, rubric)
    if not os.path.isfile(name):
        raise InputError(f"{name} is a bundled solver, and --fix rewrites only a file of your own")
    kind = assembly_kind(solver, rubric)
    data = read_bytes(Path(name), rubric.limits.source_kib << 10)
    outcome = fix_and_price(solver._replace(source=source_text(data, name)), kind, rubric)
    if not outcome.fixed.builds and (cause := wrong_language(solver.source, "mips")):
        raise InputError(f"{name}: {cause}")
    if not outcome.changes:
        return FixReport(name, outcome, None)
    new = saved_like(data, name, outcome.fixed.rows)
    if len(new) > rubric.limits.source_kib << 10:
        raise InputError(f"{name} is left as it is: fixed, it would pass the limit of {rubric.limits.source_kib:,} KiB")
    return FixReport(name, outcome, replace_keeping_original(Path(name), data, new))


def fix_json(report: FixReport) -> Json:
    fixed, changes, solved, is_judged = report.outcome
    return {
        "format": FORMAT,
        "file": report.file,
        "builds": fixed.builds,
        "original": report.original and str(report.original),
        "trials": TRIALS if is_judged else 0,
        "solved": solved if is_judged else None,
        "points": sum(each.points for each in changes),
        "changes": [
            {
                "line": change.line or None,
                "message": change.what,
                "caution": change.caution,
                "static": change.instructions,
                "dynamic": dynamic,
                "storage": storage,
                "points": points,
            }
            for change, dynamic, storage, points in changes
        ],
        "left": [{"line": each.line, "message": each.message, "tip": each.reason} for each in fixed.left],
    }


def _where(lines: list[int]) -> str:
    if lines == [0]:
        return "at the top"
    more = f" and {len(lines) - _MOST_LINES_LISTED:,} more" if lines[_MOST_LINES_LISTED:] else ""
    return f"line{'s' * (len(lines) > 1)} {', '.join(map(str, lines[:_MOST_LINES_LISTED]))}{more}"


def _worth(points: float) -> str:
    return f"{'saves' if points > 0 else 'costs'} {f'{abs(points):.2f}' if points else 'no'} points"


def _cost(priced: Priced) -> str:
    change, dynamic, storage, points = priced
    figures = [f"static {change.instructions:+,}"] if change.instructions else []
    figures += [f"dynamic {dynamic:+,.1f}"] if dynamic else []
    figures += [f"storage {'up to ' * bool(change.new_words)}{storage:+g}"] if storage else []
    return f"{_worth(points)} ({', '.join(figures)})" if figures else "free"


def fix_text(report: FixReport, paint: Paint) -> str:
    (fixed, changes, solved, is_judged), file = report.outcome, one_line(report.file)
    groups: dict[tuple[str, str, str], list[int]] = {}
    for each in changes:
        groups.setdefault((each.change.what, _cost(each), each.change.caution), []).append(each.change.line)
    lines = []
    for (what, cost, caution), numbers in groups.items():
        each_one = ", each" if numbers[1:] and cost != "free" else ""
        lines.append(f"{_where(numbers)}: {what}: {cost}{each_one}")
        lines += [paint(f"    check: {printable(caution)}", "yellow")] if caution else []
    for line, message, reason in fixed.left[:_MOST_LEFT_LISTED]:
        lines.append(f"{file}:{line}: {paint('left', 'red')}: {printable(message)}")
        lines += [f"    {printable(reason)}"] if reason else []
    if unlisted := fixed.left[_MOST_LEFT_LISTED:]:
        lines.append(f"... and {len(unlisted):,} more")
    left = f"{plural(len(fixed.left), 'thing')} left for you"
    if not fixed.builds:
        summary = f"{file} is unchanged, since it cannot all be rewritten: {left}."
    elif not report.original:
        summary = f"{file} is unchanged: {left if fixed.left else 'there is nothing to fix'}."
    else:
        basis = "" if solved else ", so dynamic length is not priced"
        if is_judged:
            lines += ["", f"The new program solves {solved} of {TRIALS} trials{basis}."]
        else:
            ending = "returns without a fault" if solved else "ends in a fault"
            lines += ["", f"The new program {ending}{basis}. There is no puzzle, so its results were not checked."]
        lines += ["msweep grade explains the failures."] if solved != TRIALS else []
        lines.append(f"Line numbers are those of the old file, which is kept as {one_line(str(report.original))}.")
        total = _worth(sum(each.points for each in changes))
        summary = f"{file} is rewritten, which {total}{f', with {left}' if fixed.left else ''}."
    return "\n".join([*lines, paint(summary, "bold")])
