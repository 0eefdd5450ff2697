"""A game as steps that a page can walk in both directions: instructions for assembly, and otherwise moves.

Assembly is played again, an instruction at a time, by the same translation that was graded. A run that is too long
to keep is cut down to windows: its start, and what led up to each fault.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from asm.flow import register_written, registers_read
from asm.isa import DATA_START, HI_LO, WORD_MASK
from asm.machine import Machine
from backend.field import Square, SquareSet
from harness.result import Fault, Replay, Trial
from harness.runners.mips import MipsGame

_HI, _LO = HI_LO, HI_LO + 1
# How closely a move is placed before its window is chosen.
_STRIDE = 256
_MOST_UNTOUCHED_WORDS = 2048


class Effect(NamedTuple):
    """What an instruction does whenever it runs."""

    line: int
    reads: tuple[int, ...]
    writes: tuple[int, ...]
    # `load`, `store` or empty.
    access: str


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
    # For each step in turn: the address of a load or store, the word after a store, and each register written.
    values: list[int]


class Window(NamedTuple):
    """Holds the steps after `start`, up to and with `end`."""

    start: int
    end: int
    # The last move on each square before the window, and the moves within it.
    earlier: list[Move]
    moves: list[Move]
    instructions: Instructions | None = None


class Trace(NamedTuple):
    mines: SquareSet
    # The steps that ran. If the game was stopped at one that could not, that is step `steps + 1`.
    steps: int
    moves: int
    windows: list[Window]
    # Each with its step, or with None if that was left out.
    faults: list[tuple[Fault, int | None]]
    # The instruction that could not run, and the word that it would have used.
    blocked: int | None = None
    blocked_address: int | None = None


def kept_ranges(steps: int, sights: Sequence[int], budget: int) -> list[tuple[int, int]]:
    """At most `budget` steps, as starts and ends: the first ones, the last ones, and those up to each sight."""
    if steps <= budget:
        return [(0, steps)]
    ends = sorted({*sights, steps})
    share = budget // (len(ends) + 1)
    ranges = [(0, share)]
    for end in ends:
        if end - share <= ranges[-1][1]:
            ranges[-1] = (ranges[-1][0], max(end, ranges[-1][1]))
        else:
            ranges.append((end - share, end))
    return ranges


def _first_faulty_moves(trial: Trial) -> list[int]:
    first = {fault.kind: fault.move for fault in reversed(trial.faults)}
    return sorted(move for move in first.values() if move)


def _move(replay: Replay, number: int, step: int) -> Move:
    line = replay.lines[number - 1] if number <= len(replay.lines) else 0
    return Move(step, number, *replay.moves[number - 1], line)


def _last_moves(replay: Replay, count: int) -> list[Move]:
    numbers = {square: number for number, (_, square, _) in enumerate(replay.moves[:count], 1)}
    return [_move(replay, number, 0) for number in sorted(numbers.values())]


def _placed(trial: Trial, windows: list[Window], last_step: int) -> list[tuple[Fault, int | None]]:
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
    sights = [min(move, made) for move in _first_faulty_moves(trial)]
    windows = [
        Window(
            start, end, _last_moves(replay, start), [_move(replay, each, each) for each in range(start + 1, end + 1)]
        )
        for start, end in kept_ranges(made, sights, budget)
    ]
    return Trace(trial.mines, made, made, windows, _placed(trial, windows, made + 1))


def effects_of(machine: Machine) -> list[Effect]:
    effects = []
    for instruction in machine.program.instructions:
        written, group = register_written(instruction, machine.interrupts), instruction.operation.group
        reads = (_LO,) if instruction.name == "mflo" else registers_read(instruction, machine.interrupts)
        writes = (_HI, _LO) if written == HI_LO else (written,) if written else ()
        effects.append(Effect(instruction.line, reads, writes, group if group in ("load", "store") else ""))
    return effects


def trace_instructions(game: MipsGame, mines: SquareSet, budget: int) -> Trace:
    """The game's terms must keep every replay."""
    trial = game.play(mines)
    assert trial.replay is not None
    ranges = kept_ranges(trial.dynamic, list(_steps_past_faults(game, trial)), budget)
    recorder = _Recorder(game, trial.replay)
    game.start(mines)
    windows = [recorder.window(start, end) for start, end in ranges]
    blocked = None if recorder.left_the_code else game.machine.index
    faults = _placed(trial, windows, trial.dynamic + (blocked is not None))
    address = None if blocked is None else _address_of_word(game.machine)
    return Trace(mines, trial.dynamic, len(trial.replay.moves), windows, faults, blocked, address)


def _steps_past_faults(game: MipsGame, trial: Trial) -> Iterator[int]:
    machine = game.machine
    game.start(trial.mines)
    for move in _first_faulty_moves(trial):
        while len(game.lines) < move and machine.executed < trial.dynamic:
            machine.advance(min(_STRIDE, trial.dynamic - machine.executed))
        yield machine.executed


def _address_of_word(machine: Machine) -> int | None:
    """Of the word that the next instruction loads or stores, if that is in memory."""
    instruction = machine.program.instructions[machine.index]
    base = machine.register(instruction.sources[-1]) if "m" in instruction.operation.operands else None
    if base is None:
        return None
    address = base + instruction.value & WORD_MASK & ~3
    return address if address < machine.memory_bytes else None


class _Recorder:
    def __init__(self, game: MipsGame, replay: Replay) -> None:
        self._game = game
        self._replay = replay
        self._effects = effects_of(game.machine)
        self.left_the_code = False

    def window(self, start: int, end: int) -> Window:
        machine, lines = self._game.machine, self._game.lines
        if start:
            machine.advance(start - machine.executed)
        made = len(lines)
        earlier, moves = _last_moves(self._replay, made), []
        registers = [machine.register(number) for number in range(_LO + 1)]
        defined = machine.defined_addresses()
        half = _MOST_UNTOUCHED_WORDS // 2
        declared = range(DATA_START, machine.program.data_end, 4)
        words = {each: machine.word(each) for each in (*declared[:half], *defined[:half], *defined[-half:])}
        indexes: list[int] = []
        values: list[int] = []
        for step in range(start + 1, end + 1):
            indexes.append(machine.index)
            _, _, writes, access = self._effects[machine.index]
            if access:
                address = _address_of_word(machine)
                assert address is not None
                values.append(address)
                if address not in words:
                    words[address] = machine.word(address)
            self.left_the_code = machine.advance(1) is not None
            if access == "store":
                values.append(machine.word(values[-1]) or 0)
            for number in writes:
                values.append(machine.register(number) or 0)
            if len(lines) > made:
                made += 1
                moves.append(_move(self._replay, made, step))
        if (address := _address_of_word(machine)) is not None:
            words.setdefault(address, machine.word(address))
        left_out = sum(address not in words for address in defined)
        return Window(
            start, end, earlier, moves, Instructions(registers, sorted(words.items()), left_out, indexes, values)
        )
