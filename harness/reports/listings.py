"""`run --moves` and `run --trace`, in text and in JSON. Rows are formatted as they come, so none is kept."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from harness.reports.clue_lines import STEP_HEADING, step_json, step_row
from harness.reports.trials_view import TrialsView
from harness.support.terminal import Paint
from harness.support.text import printable, table_row
from harness.trials.faults import Executed
from harness.trials.played import Trial
from harness.trials.traces import Move

MOST_INSTRUCTIONS = 50_000
_ROWS_A_CHUNK = 200
_MOST_CALLERS = 3


class Listings(NamedTuple):
    """The lists of --moves and --trace, each None unless it was asked for."""

    moves: Iterable[tuple[Move, tuple[int, ...]]] | None = None
    instructions: Iterable[Executed] | None = None


def listings_text(view: TrialsView, listings: Listings, paint: Paint) -> Iterator[str]:
    if listings.moves is not None:
        yield from _chunks(_move_lines(view, listings.moves, paint), "\n")
        yield "\n\n"
    if listings.instructions is not None:
        yield from _chunks(_instruction_lines(view, iter(listings.instructions), paint), "\n")
        yield "\n\n"


def listings_json(view: TrialsView, listings: Listings) -> Iterator[str]:
    """Further keys of the document, each after a comma."""
    if listings.moves is not None:
        faults = _faults_by_move(view.part.trials[0])
        moves = (
            {**move._asdict(), "line": move.line or None, "callers": callers, "faults": faults[move.number]}
            for move, callers in listings.moves
        )
        yield ', "moves": ['
        yield from _chunks(map(json.dumps, moves), ", ")
        yield "]"
    if listings.instructions is not None:
        rest = iter(listings.instructions)
        yield ', "trace": ['
        yield from _chunks((json.dumps(step_json(each)) for each in islice(rest, MOST_INSTRUCTIONS)), ", ")
        yield f'], "trace_continues_at": {json.dumps(next((each.step for each in rest), None))}'


def _chunks(rows: Iterator[str], separator: str) -> Iterator[str]:
    lead = ""
    while batch := list(islice(rows, _ROWS_A_CHUNK)):
        yield lead + separator.join(batch)
        lead = separator


def _faults_by_move(trial: Trial) -> defaultdict[int | None, list[str]]:
    kinds = defaultdict(list)
    for fault in trial.faults:
        kinds[fault.move].append(str(fault.kind))
    return kinds


def _printed_by_move(trial: Trial) -> defaultdict[int, list[str]]:
    """By the number of moves that came before."""
    pieces = defaultdict(list)
    for printed in trial.replay.printed if trial.replay else ():
        pieces[min(printed.moves_before, len(trial.replay.moves) if trial.replay else 0)].append(printed.text)
    return pieces


def _printed_rows(pieces: list[str]) -> list[str]:
    text = printable("".join(pieces))
    return [f"{'':>5} | {line}".rstrip() for line in text.removesuffix("\n").split("\n")] if text else []


def _move_lines(view: TrialsView, moves: Iterable[tuple[Move, tuple[int, ...]]], paint: Paint) -> Iterator[str]:
    trial = view.part.trials[0]
    # Only where instructions are counted is a step anything but a move.
    has_steps, faults, is_empty = bool(trial.dynamic), _faults_by_move(trial), True
    widths = (5, 9, 5) if has_steps else (5, 5)
    printed, made, number = _printed_by_move(trial), len(trial.replay.moves) if trial.replay else 0, 0
    for move, callers in moves:
        if is_empty:
            yield paint(table_row(widths, "move", *["step"] * has_steps, "line", "action"), "dim")
        is_empty, number = False, move.number
        yield from _printed_rows(printed[number - 1])
        step = [f"{move.step:,}"] if has_steps else []
        row = table_row(widths, f"{move.number:,}", *step, move.line or "-", view.move_in_words(move))
        if callers:
            named = ", ".join(map(str, callers[:_MOST_CALLERS])) + ", ..." * (len(callers) > _MOST_CALLERS)
            row += paint(f"; called from line {named}", "dim")
        yield row + paint("".join(f"  <- {kind}" for kind in faults[move.number]), "red" * bool(faults[move.number]))
    if number == made:
        yield from _printed_rows(printed[made])
    if is_empty:
        yield f"No move was made{' in that range' * bool(trial.replay and trial.replay.moves)}."


def _instruction_lines(view: TrialsView, instructions: Iterator[Executed], paint: Paint) -> Iterator[str]:
    if not (first := next(instructions, None)):
        yield f"No instruction ran in that range. The run has {view.part.trials[0].dynamic:,}."
        return
    yield from (paint(STEP_HEADING, "dim"), step_row(first))
    yield from map(step_row, islice(instructions, MOST_INSTRUCTIONS - 1))
    if more := next(instructions, None):
        yield f"The list stops after {MOST_INSTRUCTIONS:,} instructions. To go on, give --steps {more.step}-"
