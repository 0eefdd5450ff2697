"""Instructions with their values, a fault's callers and its clues, in text and in JSON."""

from collections.abc import Sequence
from itertools import groupby

from harness.model.parts import Part
from harness.reports.excerpts import quoted_line, wrapped
from harness.reports.view import Json
from harness.support.terminal import Paint, plain
from harness.support.text import one_line, plural, table_row
from harness.trials.faults import MOST_CALLERS, Clues, Executed, Origin, Overrun, Value

_MOST_CALLER_LINES = 5
_STEP_WIDTHS = (9, 5, -23, 0)
STEP_HEADING = table_row(_STEP_WIDTHS, "step", "line", " instruction", "read -> written")


def caller_lines(part: Part, callers: Sequence[int]) -> list[str]:
    """Innermost first. A line that calls itself is shown once."""
    runs = [(line, len(list(repeats))) for line, repeats in groupby(callers)]
    lines = []
    for line, count in runs[:_MOST_CALLER_LINES]:
        text = one_line(" ".join(part.source_line(line).split())[:50])
        lines.append(f"{'':>6} = called from line {line}{f' ({count} times)' * (count > 1)}{f': {text}' * bool(text)}")
    is_cut = runs[_MOST_CALLER_LINES:] or len(callers) >= MOST_CALLERS
    return [*lines, f"{'':>6} = the outer calls are left out"] if is_cut else lines


def _listed(values: Sequence[Value]) -> list[str]:
    return [f"{each.place} = {each.value}" for each in values]


def step_row(executed: Executed) -> str:
    read = ", ".join(_listed(executed.read))
    wrote = ", ".join([*_listed(executed.wrote), *([plural(executed.filled, "word")] if executed.filled else [])])
    values = f"{read} -> {wrote}".lstrip() if wrote else read
    return one_line(table_row(_STEP_WIDTHS, f"{executed.step:,}", executed.line, f" {executed.text}", values)).rstrip()


def overrun_sentence(overrun: Overrun) -> str:
    store, label, size, offset, landed_in = overrun
    where = "before the start" if offset < 0 else "past the end"
    cure = "Check the index's range" + ("." if offset < 0 else f", or give {label} more room.")
    return (
        f"Earlier, line {store.line} stored {where} of {label}, into {landed_in}: at step {store.step:,} it wrote "
        f"{label}{offset:+}, and {label} has {plural(size, 'byte')}. {cure}"
    )


def origin_sentence(origin: Origin) -> str:
    # A line in a loop may copy its own result, and is named once.
    writes = ", from ".join(place for place, _ in groupby(f"line {each.line} ({each.text})" for each in origin.writes))
    return f"{origin.register.place} = {origin.register.value} was last written by {writes}."


def leads(clues: Clues | None) -> list[tuple[str, Executed]]:
    """Each clue as a sentence, with the instruction that it speaks of."""
    clues = clues or Clues()
    overruns = [(overrun_sentence(each), each.store) for each in clues.overruns]
    return overruns + [(origin_sentence(each), each.writes[0]) for each in clues.origins]


def clue_lines(part: Part, clues: Clues, paint: Paint = plain) -> list[str]:
    lines = []
    for overrun in clues.overruns:
        lines += [*wrapped(overrun_sentence(overrun)), *quoted_line(part, overrun.store.line)]
    lines += wrapped(*map(origin_sentence, clues.origins))
    if clues.last_steps:
        lines += [paint(STEP_HEADING, "dim"), *map(step_row, clues.last_steps)]
    return lines


def step_json(executed: Executed) -> Json:
    values = {name: [each._asdict() for each in getattr(executed, name)] for name in ("read", "wrote")}
    return {**executed._asdict(), **values}


def clues_json(clues: Clues) -> Json:
    return {
        "last_steps": list(map(step_json, clues.last_steps)),
        "origins": [
            {"register": register.place, "value": register.value, "writes": list(map(step_json, writes))}
            for register, writes in clues.origins
        ],
        "overruns": [{**each._asdict(), "store": step_json(each.store)} for each in clues.overruns],
    }
