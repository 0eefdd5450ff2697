"""A trial as steps that a page can walk in both directions: instructions for assembly, and otherwise moves.

A run that is too long to keep is cut down to windows, and each says which lines ran in the stretch before it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from backend.field import Square
from harness.model.fields import Field
from harness.trials.faults import Executed, Fault
from harness.trials.played import Replay, Trial


class Effect(NamedTuple):
    """What an instruction does whenever it runs."""

    line: int
    reads: tuple[int, ...]
    writes: tuple[int, ...]
    # `load`, `store` or empty.
    access: str
    is_byte: bool
    # Whether it is a jal or a jr.
    calls_or_returns: bool


class Move(NamedTuple):
    # Both count from 1.
    step: int
    number: int
    command: int
    square: Square
    reply: int
    line: int


class Instructions(NamedTuple):
    # At the start of the window, with None for undefined. Hi and Lo follow the registers.
    registers: list[int | None]
    words: list[tuple[int, int | None]]
    words_left_out: int
    # The instruction of each step.
    indexes: list[int]
    # For each step in turn: the address of a load or store, the word after a store, each register written, and after
    # a jal or a jr the number of open calls.
    values: list[int]
    # The step, address and value of each word that an interrupt defined.
    given: list[tuple[int, int, int]]
    # How many calls are open at the start, and the instructions that made the innermost of them, innermost first.
    depth: int
    calls: list[int]
    # The instruction that follows the last step, if any does.
    following: int | None


class Window(NamedTuple):
    """Holds the steps after `start`, up to and with `end`."""

    start: int
    end: int
    # The last move on each square before the window, and the moves within it.
    earlier: list[Move]
    moves: list[Move]
    # The lines that ran between the window before and this one, rising.
    lines_left_out: list[int]
    instructions: Instructions | None = None


class DrawnGrid(NamedTuple):
    """A puzzle's Grid, checked."""

    title: str
    words: list[int]
    columns: int
    address: int | None
    colours: dict[int, str]


class Picture(NamedTuple):
    grids: list[DrawnGrid]
    # By a word's address, the step from which it is outlined.
    outlined: dict[int, int]


class Trace(NamedTuple):
    field: Field
    # The steps that ran. If the game was stopped at one that could not, that is step `steps + 1`.
    steps: int
    moves: int
    windows: list[Window]
    # Each with its step, or with None if that was left out.
    faults: list[tuple[Fault, int | None]]
    # The instruction that could not run, and the address that it would have used.
    blocked: int | None = None
    blocked_address: int | None = None
    picture: Picture | None = None


class Code(NamedTuple):
    """What a replay shows of an assembly program besides its source."""

    effects: list[Effect]
    # Of the data, as addresses and names.
    labels: list[tuple[int, str]]
    data_end: int
    # By number, as the program writes them.
    register_names: list[str]
    text_start: int


@dataclass
class Details:
    """What pages show of a played part, beyond its measurements."""

    # By the trial's number.
    traces: dict[int, Trace]
    code: Code | None


def move_of(replay: Replay, number: int, step: int) -> Move:
    line = replay.lines[number - 1] if number <= len(replay.lines) else 0
    return Move(step, number, *replay.moves[number - 1], line)


class LastMoves:
    """The last move on each square, as a game goes on."""

    def __init__(self, replay: Replay) -> None:
        self._replay = replay
        self._numbers: dict[Square, int] = {}
        self._made = 0

    def after(self, made: int) -> list[Move]:
        for number, (_, square, _) in enumerate(self._replay.moves[self._made : made], self._made + 1):
            self._numbers[square] = number
        self._made = made
        return [move_of(self._replay, number, 0) for number in sorted(self._numbers.values())]


def placed_faults(trial: Trial, windows: list[Window], last_step: int) -> list[tuple[Fault, int | None]]:
    assert trial.replay is not None
    steps = {move.number: move.step for window in windows for move in window.moves}
    made = len(trial.replay.moves)
    return [
        (fault, steps.get(fault.move) if fault.move and fault.move <= made else last_step) for fault in trial.faults
    ]


def trace_moves(trial: Trial, budget: int) -> Trace:
    replay = trial.replay
    assert replay is not None
    made = len(replay.moves)
    studied, glimpsed = moves_to_keep(trial, budget)
    board = LastMoves(replay)
    windows: list[Window] = []
    for start, end in kept_ranges(made, studied, budget, glimpsed):
        left_out = replay.lines[windows[-1].end if windows else 0 : start]
        moves = [move_of(replay, each, each) for each in range(start + 1, end + 1)]
        windows.append(Window(start, end, board.after(start), moves, sorted(set(left_out))))
    return Trace(trial.field, made, made, windows, placed_faults(trial, windows, made + 1))


_LONGEST_GLIMPSE = 400
# Every window carries a copy of the registers and memory, so a budget of steps pays for only so many.
_STEPS_PER_GLIMPSE = 500
# Enough for each move of a game that acts once on every square, whatever the budget.
_GLIMPSES_AT_LEAST = 100


class KeptMoves(NamedTuple):
    """Moves by their numbers, which count from 1."""

    # Those that first show a kind of fault.
    studied: list[int]
    glimpsed: list[int]


def moves_to_keep(trial: Trial, budget: int) -> KeptMoves:
    """The moves that a long trace keeps: those at fault, then the first on each square, then the earliest."""
    assert trial.replay is not None
    moves = trial.replay.moves
    most = min(budget // 2, max(_GLIMPSES_AT_LEAST, budget // _STEPS_PER_GLIMPSE))
    faulty = [(fault.kind, fault.move) for fault in trial.faults if fault.move and fault.move <= len(moves)]
    first_on_square: dict[int, int] = {}
    for number, (_, square, _) in enumerate(moves, 1):
        first_on_square.setdefault(square, number)
    wanted = [*(move for _, move in faulty), *first_on_square.values(), *range(1, min(most, len(moves)) + 1)]
    return KeptMoves(sorted(dict(reversed(faulty)).values()), sorted(list(dict.fromkeys(wanted))[:most]))


def kept_ranges(steps: int, studied: Sequence[int], budget: int, glimpsed: Sequence[int] = ()) -> list[tuple[int, int]]:
    """At most `budget` steps, as starts and ends.

    They are the first steps, the last ones, those up to each studied step, and a few around each glimpsed step.
    """
    if steps <= budget:
        return [(0, steps)]
    glimpse = min(_LONGEST_GLIMPSE, budget // 2 // max(1, len(glimpsed)))
    ends = {*studied, steps}
    share = (budget - glimpse * len(glimpsed)) // (len(ends) + 1)
    after = glimpse // 4
    wanted = [(end - share, end) for end in ends] + [(step + after - glimpse, step + after) for step in glimpsed]
    ranges = [(0, share)]
    for start, end in sorted(wanted):
        if start <= ranges[-1][1]:
            ranges[-1] = (ranges[-1][0], min(steps, max(end, ranges[-1][1])))
        else:
            ranges.append((start, min(steps, end)))
    return ranges


class Walk:
    """A step is a move, unless a subclass has finer ones."""

    def __init__(self, trial: Trial) -> None:
        self.trial = trial

    def moves(self, steps: range, lines: range) -> Iterator[tuple[Move, tuple[int, ...]]]:
        """The moves in these steps and lines, each with the lines of the calls that led to it. An unknown line is 0."""
        replay = self.trial.replay
        assert replay is not None
        for number in range(1, len(replay.moves) + 1):
            step, callers = self._place_of_move(number)
            move = move_of(replay, number, step)
            if step in steps and move.line in lines:
                yield move, callers

    def instructions(self, steps: range, lines: range) -> Iterator[Executed]:
        return iter(())

    def _place_of_move(self, number: int) -> tuple[int, tuple[int, ...]]:
        callers = self.trial.replay.callers if self.trial.replay else ()
        return number, callers[number - 1] if number <= len(callers) else ()
