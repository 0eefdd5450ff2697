"""What a page's script reads: a part's source and its traces, as deflated JSON in base64.

That makes a trace a tenth of the size, and leaves no character in it that HTML could take for markup.
"""

import base64
import json
import zlib
from itertools import pairwise

from asm.misasim.dialect import MISASIM
from harness.reports.clue_lines import leads
from harness.reports.excerpts import clipped
from harness.reports.trials_view import TrialsView
from harness.reports.view import Json
from harness.support.output import head_and_tail
from harness.support.syntax import Token, coloured_lines
from harness.support.text import plural, printable
from harness.trials.faults import Fault
from harness.trials.played import Trial
from harness.trials.traces import Effect, Trace, Window

_MOST_PRINTED = 100_000
_MOST_NAMED_STRETCHES = 3


def packed(view: TrialsView) -> str:
    part, details = view.part, view.details
    games = [_game(view, part.trials[number], trace) for number, trace in details.traces.items()]
    data: Json = {"file": part.file, "source": _coloured(view.replayed_source, part.language), "games": games}
    if code := details.code:
        data["program"] = {
            "effects": list(map(_effect, code.effects)),
            "registerNames": MISASIM.registers,
            "ownNames": code.register_names,
            "textStart": code.text_start,
            "labels": code.labels,
            "dataEnd": code.data_end,
        }
    text = json.dumps(data, separators=(",", ":"), check_circular=False)
    return base64.b64encode(zlib.compress(text.encode(), 5)).decode()


def _coloured(source: str, language: str) -> list[list[Token]]:
    if not source:
        return []
    lines = source.removesuffix("\n").split("\n")
    whole = [printable(line.expandtabs()).rstrip() for line in lines]
    coloured = zip(map(clipped, lines), whole, coloured_lines("\n".join(whole), language), strict=True)
    return [tokens if shown == text else [("", shown)] for shown, text, tokens in coloured]


def _effect(effect: Effect) -> Json:
    line, reads, writes, access, is_byte, calls_or_returns = effect
    flags = {name: True for name, is_set in (("isByte", is_byte), ("callsOrReturns", calls_or_returns)) if is_set}
    return {"line": line, "reads": reads, "writes": writes, "access": access, **flags}


def _game(view: TrialsView, trial: Trial, trace: Trace) -> Json:
    printed = head_and_tail(trial.replay.printed, _MOST_PRINTED) if trial.replay else []
    # A trace's own faults come from playing again, without the closer look that gave them callers and clues.
    explained = {(fault.kind, fault.move): fault for fault in trial.faults if fault.message}
    return {
        "drawing": view.drawing(trace),
        "field": view.field_json(trace),
        "steps": trace.steps,
        "moves": trace.moves,
        "blocked": trace.blocked,
        "blockedAddress": trace.blocked_address,
        "windows": list(map(_window, trace.windows, [None, *trace.windows])),
        "faults": [_fault(explained.get((fault.kind, fault.move), fault), step) for fault, step in trace.faults],
        "printed": [each._replace(text=printable(each.text)) for each in printed],
        # The kind of fault at which the replay first stands.
        "opensAt": trial.faults[0].kind if trial.faults else "",
    }


def left_out(trace: Trace, unit: str) -> str:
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


def _window(window: Window, previous: Window | None) -> Json:
    lines = window.lines_left_out
    is_repeat = previous is not None and lines == previous.lines_left_out
    found = {
        "start": window.start,
        "end": window.end,
        "earlier": window.earlier,
        "moves": window.moves,
        # Each as its distance from the one before, which deflates to almost nothing. None repeats the last list.
        "linesLeftOut": None if is_repeat else [line - before for before, line in pairwise([0, *lines])],
    }
    if window.instructions is None:
        return found
    state = window.instructions._asdict()
    return {**found, "wordsLeftOut": state.pop("words_left_out"), **state}


def _fault(fault: Fault, step: int | None) -> Json:
    names = ("kind", "move", "square", "line", "witness", "settled", "callers")
    shown = {name: getattr(fault, name) for name in names}
    clues = [(printable(sentence), executed.step) for sentence, executed in leads(fault.clues)]
    return {**shown, "message": printable(fault.text), "step": step, "clues": clues}
