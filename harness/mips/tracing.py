"""The trace of an assembly trial, which is played again by the same translator that graded it."""

from bisect import bisect_left

from asm.flow import registers_read, registers_written
from asm.isa import DATA_START, HI_LO, WORD_MASK
from asm.machine import Machine
from harness.mips.run import Run
from harness.model.fields import Field
from harness.model.parts import Replay, Trial
from harness.model.traces import Effect, Instructions, LastMoves, Trace, Window, move_of, placed_faults
from harness.model.windows import kept_ranges, moves_to_keep

_HI, _LO = HI_LO, HI_LO + 1
# Each pass over a game cuts the span in which a move may lie into this many.
_CUTS = 16
# A window shows about as many words that it does not use as it has steps, within these bounds.
_FEWEST_UNTOUCHED_WORDS, _MOST_UNTOUCHED_WORDS = 128, 2048


def effects_of(machine: Machine) -> list[Effect]:
    effects = []
    for instruction in machine.program.instructions:
        written, group = registers_written(instruction, machine.interrupts), instruction.operation.group
        reads = (_LO,) if instruction.name == "mflo" else registers_read(instruction, machine.interrupts)
        writes = (_HI, _LO) if HI_LO in written else tuple(filter(None, written))
        effects.append(Effect(instruction.line, reads, writes, group if group in ("load", "store") else ""))
    return effects


def trace_instructions(run: Run, field: Field, budget: int) -> Trace:
    """The run must keep whole trials, and its machine must count executions."""
    trial = run.play(field)
    assert trial.replay is not None
    studied, glimpsed = moves_to_keep(trial, budget) if trial.dynamic > budget else ([], [])
    steps = _steps_of_moves(run, trial, {*studied, *glimpsed})
    ranges = kept_ranges(trial.dynamic, [steps[each] for each in studied], budget, [steps[each] for each in glimpsed])
    recorder = _Recorder(run, trial.replay)
    run.start(field)
    windows = [recorder.window(start, end) for start, end in ranges]
    blocked = None if recorder.left_the_code else run.machine.index
    faults = placed_faults(trial, windows, trial.dynamic + (blocked is not None))
    address = None if blocked is None else _address_of_word(run.machine)
    return Trace(field, trial.dynamic, len(trial.replay.moves), windows, faults, blocked, address)


def _steps_of_moves(run: Run, trial: Trial, numbers: set[int]) -> dict[int, int]:
    """Stepping through a whole game is slow, so a few passes at full speed close in on all the moves at once."""
    spans = dict.fromkeys(numbers, (0, trial.dynamic))
    while wide := {number: (low, high) for number, (low, high) in spans.items() if high - low > 1}:
        stops = sorted({low + (high - low) * cut // _CUTS for low, high in wide.values() for cut in range(_CUTS + 1)})
        run.start(trial.field)
        made = []
        for stop in stops[:-1]:
            if stop:
                run.machine.advance(stop - run.machine.executed)
            made.append(len(run.puzzle._move_lines))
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
    def __init__(self, run: Run, replay: Replay) -> None:
        self._run = run
        self._replay = replay
        self._effects = effects_of(run.machine)
        self._board = LastMoves(replay)
        self._defined: list[int] = []
        self.left_the_code = False

    def _skip_to(self, step: int) -> list[int]:
        """Returns the lines that ran on the way."""
        machine = self._run.machine
        if step == machine.executed:
            return []
        before = machine.executions()
        machine.advance(step - machine.executed)
        counts = zip(self._effects, before, machine.executions(), strict=True)
        return sorted({effect.line for effect, then, now in counts if now > then})

    def _words_at_start(self, steps: int, defined: int) -> dict[int, int | None]:
        machine = self._run.machine
        half = min(_MOST_UNTOUCHED_WORDS, max(_FEWEST_UNTOUCHED_WORDS, steps)) // 2
        # Listing a huge memory takes longer than a short window does, so that makes do with the last list.
        if defined <= max(_MOST_UNTOUCHED_WORDS, 32 * steps) or not self._defined:
            self._defined = machine.defined_addresses()
        declared = range(DATA_START, machine.program.data_end, 4)
        return {each: machine.word(each) for each in (*declared[:half], *self._defined[:half], *self._defined[-half:])}

    def window(self, start: int, end: int) -> Window:
        machine, lines = self._run.machine, self._run.puzzle._move_lines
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
                moves.append(move_of(self._replay, made, step))
        if (address := _address_of_word(machine)) is not None:
            words.setdefault(address, machine.word(address))
        left_out = defined - sum(value is not None for value in words.values())
        instructions = Instructions(registers, sorted(words.items()), left_out, indexes, values)
        return Window(start, end, earlier, moves, lines_left_out, instructions)
