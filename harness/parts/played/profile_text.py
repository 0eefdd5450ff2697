"""`grade --profile` for a terminal: advice, the source with its executions, the labels, the mix and storage."""

import textwrap

from harness.languages.assembly.costs import Cost, Costs
from harness.reports.excerpts import WIDTH, clipped
from harness.support.terminal import Paint
from harness.support.text import table_row

# A line with this percentage of all executions stands out.
_BUSY = 2


def cost_sections(title: str, costs: Costs, paint: Paint) -> list[list[str]]:
    return [
        [paint(title, "bold"), *_source(costs, paint)],
        _table("By label", costs.labels, costs, paint),
        _table("Instruction mix", costs.mix, costs, paint),
        _storage(costs, paint),
    ]


def advice_sections(sentences: list[str], paint: Paint) -> list[list[str]]:
    return (
        [[paint("Advice", "bold"), *(line for each in sentences for line in _hanging("- ", each))]] if sentences else []
    )


def _hanging(start: str, text: str) -> list[str]:
    return textwrap.wrap(text, WIDTH, initial_indent=start, subsequent_indent=" " * len(start), break_on_hyphens=False)


def _counts(costs: Costs, executions: int | None = None) -> str:
    """Three columns, or without `executions` their headings."""
    cells = ("executions", "per trial", "share")
    if executions is not None:
        cells = (f"{executions:,}", costs.mean(executions), f"{costs.share(executions):.1f}%")
    widths = (max(10, len(f"{costs.executions:,}")), max(9, len(costs.mean(costs.executions))), 6)
    return table_row(widths, *cells)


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
        *(table_row((0, 6), _counts(costs, row.executions), f"{row.static:,}", clipped(row.name)) for row in rows),
    ]


def _storage(costs: Costs, paint: Paint) -> list[str]:
    uses = [*costs.registers, *costs.memory]
    lines = [paint("Storage, in words per trial", "bold")]
    for name, place, words in uses:
        lines += _hanging(f"{costs.mean(words):>10}  ", f"{clipped(name)}: {place}")
    return [*lines, paint(f"{costs.mean(sum(each.words for each in uses)):>10}  in all", "bold")]
