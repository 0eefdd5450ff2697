"""`grade --profile` for a terminal: the source with its executions, the labels, the mix, storage and advice."""

import textwrap

from harness.reports.costs import Cost, Costs
from harness.reports.profiles import Profiled, game_of, profiled, ran_as_assembly
from harness.reports.replay_data import clipped
from harness.result import Result
from harness.terminal import Paint, plain
from harness.text import one_line

_WIDTH = 80
# A line with this percentage of all executions stands out.
_BUSY = 2


def profile_text(result: Result, paint: Paint = plain) -> str:
    sections = []
    for part, score in result.parts:
        if ran_as_assembly(part):
            sections += _sections(part.file, profiled(part, score, result.rubric, game_of(part, result.rubric)), paint)
    sections = sections or [["No profile: only assembly that builds and runs has one."]]
    return "".join("\n" + "\n".join(lines) + "\n" for lines in sections)


def _sections(file: str, profile: Profiled, paint: Paint) -> list[list[str]]:
    advice = [line for each in profile.advice for line in _hanging("- ", each)]
    sections = [[paint("Advice", "bold"), *advice]]
    if not (costs := profile.costs):
        return [[f"No profile of {one_line(file)}: no instruction ran."], *sections]
    return [
        [paint(f"Profile of {one_line(file)}, over {profile.basis}", "bold"), *_source(costs, paint)],
        _table("By label", costs.labels, costs, paint),
        _table("Instruction mix", costs.mix, costs, paint),
        _storage(costs, paint),
        *sections,
    ]


def _hanging(start: str, text: str) -> list[str]:
    return textwrap.wrap(text, _WIDTH, initial_indent=start, subsequent_indent=" " * len(start), break_on_hyphens=False)


def _counts(costs: Costs, executions: int | None = None) -> str:
    """Three columns, or without `executions` their headings."""
    cells = ("executions", "per trial", "share")
    if executions is not None:
        cells = (f"{executions:,}", costs.mean(executions), f"{costs.share(executions):.1f}%")
    widths = (max(10, len(f"{costs.executions:,}")), max(9, len(costs.mean(costs.executions))), 6)
    return " ".join(cell.rjust(width) for cell, width in zip(cells, widths, strict=True))


def _source(costs: Costs, paint: Paint) -> list[str]:
    heading = _counts(costs)
    lines = [paint(f"{heading}  line", "dim")]
    for number, text, executions in costs.lines:
        if not text.partition("#")[0].strip():
            continue
        counts = " " * len(heading)
        if executions is not None:
            style = "yellow" if not executions else "red" if costs.share(executions) >= _BUSY else ""
            counts = paint(_counts(costs, executions), style)
        lines.append(f"{counts} {number:>5} | {clipped(text)}".rstrip())
    return [*lines, paint(f"{_counts(costs, costs.executions)} in all", "bold")]


def _table(title: str, rows: list[Cost], costs: Costs, paint: Paint) -> list[str]:
    return [
        paint(title, "bold"),
        paint(f"{_counts(costs)} static", "dim"),
        *(f"{_counts(costs, row.executions)} {row.static:>6,}  {clipped(row.name)}" for row in rows),
    ]


def _storage(costs: Costs, paint: Paint) -> list[str]:
    holdings = [*costs.registers, *costs.memory]
    lines = [paint("Storage, in words per trial", "bold")]
    for name, place, words in holdings:
        lines += _hanging(f"{costs.mean(words):>10}  ", f"{clipped(name)}: {place}")
    return [*lines, paint(f"{costs.mean(sum(each.words for each in holdings)):>10}  in all", "bold")]
