"""A game as steps that a page can walk in both directions: instructions for assembly, and otherwise moves.

Assembly is played again, an instruction at a time, by the same translator that graded it. A run that is too long
to keep is cut down to windows, and each says which lines ran in the stretch that is left out before it.
"""

from bisect import bisect_left
from typing import NamedTuple

from asm.flow import register_written, registers_read
from asm.isa import DATA_START, HI_LO, WORD_MASK
from asm.machine import Machine
from backend.field import Square, SquareSet
from harness.reports.windows import kept_ranges, moves_to_keep
from harness.result import Fault, Replay, Trial
from harness.runners.mips import MipsGame

_HI, _LO = HI_LO, HI_LO + 1
# Each pass over a game cuts the span in which a move may lie into this many.
_CUTS = 16
# A window shows about as many words that it does not use as it has steps, within these bounds.
_FEWEST_UNTOUCHED_WORDS, _MOST_UNTOUCHED_WORDS = 128, 2048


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
    # The lines that ran between the window before and this one, rising.
    lines_left_out: list[int]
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


def _move(replay: Replay, number: int, step: int) -> Move:
    line = replay.lines[number - 1] if number <= len(replay.lines) else 0
    return Move(step, number, *replay.moves[number - 1], line)


class _Board:
    """The last move on each square, as a game goes on."""

    def __init__(self, replay: Replay) -> None:
        self._replay = replay
        self._numbers: dict[Square, int] = {}
        self._made = 0

    def after(self, made: int) -> list[Move]:
        for number, (_, square, _) in enumerate(self._replay.moves[self._made : made], self._made + 1):
            self._numbers[square] = number
        self._made = made
        return [_move(self._replay, number, 0) for number in sorted(self._numbers.values())]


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
    studied, glimpsed = moves_to_keep(trial, budget)
    board = _Board(replay)
    windows: list[Window] = []
    for start, end in kept_ranges(made, studied, budget, glimpsed):
        left_out = replay.lines[windows[-1].end if windows else 0 : start]
        moves = [_move(replay, each, each) for each in range(start + 1, end + 1)]
        windows.append(Window(start, end, board.after(start), moves, sorted(set(left_out))))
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
    """The game's terms must keep every replay, and its machine must count executions."""
    trial = game.play(mines)
    assert trial.replay is not None
    studied, glimpsed = moves_to_keep(trial, budget) if trial.dynamic > budget else ([], [])
    steps = _steps_of_moves(game, trial, {*studied, *glimpsed})
    ranges = kept_ranges(trial.dynamic, [steps[each] for each in studied], budget, [steps[each] for each in glimpsed])
    recorder = _Recorder(game, trial.replay)
    game.start(mines)
    windows = [recorder.window(start, end) for start, end in ranges]
    blocked = None if recorder.left_the_code else game.machine.index
    faults = _placed(trial, windows, trial.dynamic + (blocked is not None))
    address = None if blocked is None else _address_of_word(game.machine)
    return Trace(mines, trial.dynamic, len(trial.replay.moves), windows, faults, blocked, address)


def _steps_of_moves(game: MipsGame, trial: Trial, numbers: set[int]) -> dict[int, int]:
    """Stepping through a whole game is slow, so a few passes at full speed close in on all the moves at once."""
    spans = dict.fromkeys(numbers, (0, trial.dynamic))
    while wide := {number: (low, high) for number, (low, high) in spans.items() if high - low > 1}:
        stops = sorted({low + (high - low) * cut // _CUTS for low, high in wide.values() for cut in range(_CUTS + 1)})
        game.start(trial.mines)
        made = []
        for stop in stops[:-1]:
            if stop:
                game.machine.advance(stop - game.machine.executed)
            made.append(len(game.lines))
        for number in wide:
            past = bisect_left(made, number)
            spans[number] = stops[past - 1], stops[past]
    return {number: high for number, (_, high) in spans.items()}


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
        self._board = _Board(replay)
        self._defined: list[int] = []
        self.left_the_code = False

    def _skip_to(self, step: int) -> list[int]:
        """Returns the lines that ran on the way."""
        machine = self._game.machine
        if step == machine.executed:
            return []
        before = machine.executions()
        machine.advance(step - machine.executed)
        counts = zip(self._effects, before, machine.executions(), strict=True)
        return sorted({effect.line for effect, then, now in counts if now > then})

    def _words_at_start(self, steps: int, defined: int) -> dict[int, int | None]:
        machine = self._game.machine
        half = min(_MOST_UNTOUCHED_WORDS, max(_FEWEST_UNTOUCHED_WORDS, steps)) // 2
        # Listing a huge memory takes longer than a short window does, so that makes do with the last list.
        if defined <= max(_MOST_UNTOUCHED_WORDS, 32 * steps) or not self._defined:
            self._defined = machine.defined_addresses()
        declared = range(DATA_START, machine.program.data_end, 4)
        return {each: machine.word(each) for each in (*declared[:half], *self._defined[:half], *self._defined[-half:])}

    def window(self, start: int, end: int) -> Window:
        machine, lines = self._game.machine, self._game.lines
        lines_left_out = self._skip_to(start)
        made = len(lines)
        earlier, moves = self._board.after(made), []
        registers = [machine.register(number) for number in range(_LO + 1)]
        defined = sum(machine.storage(count_stack_pointer=False)[1:])
        words = self._words_at_start(end - start, defined)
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
        left_out = defined - sum(value is not None for value in words.values())
        instructions = Instructions(registers, sorted(words.items()), left_out, indexes, values)
        return Window(start, end, earlier, moves, lines_left_out, instructions)
