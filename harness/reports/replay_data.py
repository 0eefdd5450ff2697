"""What a page's script reads: a part's source and its traces, as deflated JSON in base64.

That makes a trace a tenth of the size, and leaves no character in it that HTML could take for markup.
"""

import base64
import json
import zlib
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from asm.isa import REGISTER_NAMES
from asm.machine import Machine
from backend.field import Field
from harness.reports.tracing import Trace, Window, effects_of
from harness.result import Fault, Part, Printed
from harness.text import plural, printable

Json = dict[str, Any]

_WIDEST_LINE = 300
_MOST_PRINTED = 100_000
_MOST_NAMED_STRETCHES = 3


def clipped(line: str) -> str:
    return printable(line[:_WIDEST_LINE].expandtabs()).rstrip() + ("…" if line[_WIDEST_LINE:] else "")


def packed(part: Part, machine: Machine | None, games: Sequence[Json]) -> str:
    lines = part.source.removesuffix("\n").split("\n") if part.source else []
    data: Json = {"source": list(map(clipped, lines)), "games": games}
    if machine:
        program = machine.program
        data["program"] = {
            "effects": [effect._asdict() for effect in effects_of(machine)],
            "registerNames": REGISTER_NAMES,
            "labels": sorted((address, label) for label, address in program.data_labels.items()),
            "dataEnd": program.data_end,
        }
    text = json.dumps(data, separators=(",", ":"), check_circular=False)
    return base64.b64encode(zlib.compress(text.encode(), 5)).decode()


def game_json(trace: Trace, printed: Sequence[Printed], opens_at: str) -> Json:
    """`opens_at` is the kind of fault at which the replay first stands."""
    return {
        "field": Field(trace.mines).text(),
        "steps": trace.steps,
        "moves": trace.moves,
        "blocked": trace.blocked,
        "blockedAddress": trace.blocked_address,
        "windows": list(map(_window, trace.windows)),
        "faults": [_fault(fault, step) for fault, step in trace.faults],
        "printed": [each._replace(text=printable(each.text)) for each in _head_and_tail(printed)],
        "opensAt": opens_at,
    }


def left_out(trace: Trace, unit: str) -> str:
    if not trace.windows[1:]:
        return ""
    gaps = [(before.end + 1, after.start) for before, after in pairwise(trace.windows)]
    if gaps[_MOST_NAMED_STRETCHES:]:
        cut = f"{sum(last - first + 1 for first, last in gaps):,} of them, in {len(gaps):,} stretches,"
    else:
        cut = f"{unit}s " + " and ".join(f"{first:,} to {last:,}" for first, last in gaps)
    sentences = [f"The run has {plural(trace.steps, unit)}. To keep the page small, {cut} are left out."]
    moves = trace.moves - sum(len(window.moves) for window in trace.windows)
    faults = sum(step is None for _, step in trace.faults)
    lost = [plural(count, name) for count, name in ((moves, "move"), (faults, "fault")) if count and name != unit]
    if lost:
        sentences.append(f"They hold {' and '.join(lost)}.")
    else:
        sentences.append("Every fault is kept." if moves else "Every move and fault is kept.")
    return " ".join(sentences)


def _window(window: Window) -> Json:
    found = {
        "start": window.start,
        "end": window.end,
        "earlier": window.earlier,
        "moves": window.moves,
        # Each as its distance from the one before, which deflates to almost nothing.
        "linesLeftOut": [line - before for before, line in pairwise([0, *window.lines_left_out])],
    }
    if window.instructions is None:
        return found
    registers, words, words_left_out, indexes, values = window.instructions
    state = {"registers": registers, "words": words, "wordsLeftOut": words_left_out}
    return {**found, **state, "indexes": indexes, "values": values}


def _fault(fault: Fault, step: int | None) -> Json:
    shown = {name: getattr(fault, name) for name in ("kind", "move", "square", "line", "witness", "settled")}
    return {**shown, "message": printable(fault.message), "step": step}


def _head_and_tail(printed: Sequence[Printed]) -> Iterator[Printed]:
    total = sum(len(each.text) for each in printed)
    if total <= _MOST_PRINTED:
        yield from printed
        return
    cut_from, cut_to, start = _MOST_PRINTED // 2, total - _MOST_PRINTED // 2, 0
    for each in printed:
        end = start + len(each.text)
        note = f"\n[{plural(cut_to - cut_from, 'character')} left out]\n" if start <= cut_from < end else ""
        if text := each.text[: max(0, cut_from - start)] + note + each.text[max(0, cut_to - start) :]:
            yield each._replace(text=text)
        start = end
