"""What the pages show of an assembly program: its code, its costs, and traces of some trials step by step."""

from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import compress

from asm.dialect import HI, LO, Control
from asm.flow.uses import register_uses
from asm.interrupts import Interrupt
from asm.program import DataLabels, Program
from harness.languages.assembly.attempt import Attempt, interrupts_of
from harness.languages.assembly.costs import Costs, costs_of
from harness.languages.assembly.part import AssemblyPart
from harness.languages.assembly.run import Run
from harness.languages.assembly.stepper import Stepper
from harness.model.fields import Field
from harness.model.scores import Score
from harness.trials.failures import trials_to_replay
from harness.trials.played import Replay
from harness.trials.traces import (
    Code,
    Details,
    Effect,
    Instructions,
    LastMoves,
    Picture,
    Trace,
    Window,
    kept_ranges,
    move_of,
    moves_to_keep,
    placed_faults,
)

# A window shows about as many words that it does not use as it has steps, within these bounds.
_FEWEST_UNTOUCHED_WORDS, _MOST_UNTOUCHED_WORDS = 128, 2048
# Where interrupts define more words than this in the steps to be kept, fewer steps are kept.
_MOST_DEFINED_WORDS, _SMALLEST_BUDGET = 100_000, 16
# A window knows the calls that return within it, and this many of those around them.
_OUTER_CALLS = 20


def effects_of(program: Program, interrupts: Mapping[int, Interrupt]) -> list[Effect]:
    """The floating-point registers are left out."""
    effects, uses = [], register_uses(program, interrupts)
    for instruction, (read, written) in zip(program.instructions, uses, strict=True):
        operation = instruction.operation
        reads = (operation.moves,) if operation.moves else tuple(each for each in read if each <= LO)
        writes = (*(each for each in written if 0 < each < HI), *((HI, LO) if HI in written else ()))
        access = operation.group if operation.width else ""
        calls_or_returns = operation.control in (Control.CALL, Control.INDIRECT) or (
            operation.control is Control.BRANCH and program.dialect.link in written
        )
        effects.append(Effect(instruction.line, reads, writes, access, operation.is_of_a_byte, calls_or_returns))
    return effects


def trace_instructions(run: Run, field: Field, budget: int) -> Trace:
    """The run must keep whole trials, count executions and be rewindable."""
    stepper = Stepper(run, field)
    trial = stepper.trial
    assert trial.replay is not None
    recorder = _Recorder(stepper, trial.replay)
    windows = [recorder.window(start, end) for start, end in _ranges_to_keep(stepper, budget)]
    blocked = stepper.machine.index if stepper.next_instruction else None
    faults = placed_faults(trial, windows, trial.dynamic + (blocked is not None))
    moves = len(trial.replay.moves)
    return Trace(field, trial.dynamic, moves, windows, faults, blocked, stepper.next_byte(), traced_picture(stepper))


def _ranges_to_keep(stepper: Stepper, budget: int) -> list[tuple[int, int]]:
    definitions = stepper.machine.definitions
    while True:
        studied, glimpsed = (
            [stepper.move_steps[number - 1] for number in numbers] for numbers in moves_to_keep(stepper.trial, budget)
        )
        ranges = kept_ranges(stepper.last_step, studied, budget, glimpsed)
        steps = (step for start, end in ranges for step in range(start + 1, end + 1) if step in definitions)
        defined = sum(len(each.words) for step in steps for each in definitions[step])
        if defined <= _MOST_DEFINED_WORDS or len(definitions) <= _SMALLEST_BUDGET or budget <= _SMALLEST_BUDGET:
            return ranges
        budget = max(_SMALLEST_BUDGET, budget // 2)


def traced_picture(stepper: Stepper) -> Picture | None:
    grids, outlined = stepper.picture, stepper.outlined
    cells = {grid.address + 4 * cell for grid in grids if grid.address is not None for cell in range(len(grid.words))}
    first_steps: dict[int, int] = {}
    for address, step in outlined.items():
        if address & ~3 in cells:
            first_steps.setdefault(address & ~3, step)
    return Picture(grids, first_steps) if grids else None


class _Recorder:
    def __init__(self, stepper: Stepper, replay: Replay) -> None:
        self._stepper = stepper
        self._machine = stepper.machine
        self._replay = replay
        self._effects = effects_of(stepper.machine.program, stepper.machine.interrupts)
        self._lines = [effect.line for effect in self._effects]
        # In a long loop, hundreds of stretches run the same thousands of lines.
        self._lines_by_what_ran: dict[bytes, list[int]] = {}
        self._board = LastMoves(replay)
        self._defined: list[int] = []

    def _skip_to(self, step: int) -> list[int]:
        """Returns the lines that ran on the way."""
        if step == self._stepper.step:
            return []
        before = self._machine.counters()
        self._stepper.go_to(step)
        ran = self._machine.ran_since(before)
        if ran not in self._lines_by_what_ran:
            self._lines_by_what_ran[ran] = list(dict.fromkeys(compress(self._lines, ran)))
        return self._lines_by_what_ran[ran]

    def _words_at_start(self, steps: int, defined: int) -> dict[int, int | None]:
        machine = self._machine
        half = min(_MOST_UNTOUCHED_WORDS, max(_FEWEST_UNTOUCHED_WORDS, steps)) // 2
        # Listing a huge memory takes longer than a short window does, so that makes do with the last list.
        if defined <= max(_MOST_UNTOUCHED_WORDS, 32 * steps) or not self._defined:
            self._defined = machine.defined_addresses()
        declared = range(machine.program.dialect.data_start, machine.program.data_end, 4)
        return {each: machine.word(each) for each in (*declared[:half], *self._defined[:half], *self._defined[-half:])}

    def window(self, start: int, end: int) -> Window:
        lines_left_out = self._skip_to(start)
        steps = self._stepper.move_steps
        made, made_by_the_end = bisect_right(steps, start), bisect_right(steps, end)
        moves = [move_of(self._replay, index + 1, steps[index]) for index in range(made, made_by_the_end)]
        return Window(start, end, self._board.after(made), moves, lines_left_out, self._instructions(start, end))

    def _instructions(self, start: int, end: int) -> Instructions:
        stepper, machine = self._stepper, self._machine
        registers = [machine.register(number) for number in range(LO + 1)]
        defined = machine.count_defined()
        depth = shallowest = machine.depth
        calls = machine.calls(end - start + _OUTER_CALLS)
        # Both hold values at the start: of the words on show, and of all that interrupts go on to define.
        words = self._words_at_start(end - start, defined)
        replaced: dict[int, int | None] = {}

        def show(address: int) -> None:
            if address not in words:
                words[address] = replaced[address] if address in replaced else machine.word(address)

        indexes: list[int] = []
        values: list[int] = []
        given: list[tuple[int, int, int]] = []
        for step in range(start + 1, end + 1):
            indexes.append(machine.index)
            _, _, writes, access, _, calls_or_returns = self._effects[machine.index]
            if access:
                address = stepper.next_byte()
                assert address is not None
                values.append(address)
                show(address & ~3)
            filled = self._filled_at(step) if step in machine.definitions else []
            if access == "store" and machine.program.instructions[machine.index].operation.width == 8:
                filled = [values[-1] + 4]
            for address in filled:
                replaced.setdefault(address, machine.word(address))
            stepper.go_to(step)
            if filled:
                given += [(step, address, machine.word(address) or 0) for address in filled]
            if access == "store":
                values.append(machine.word(values[-1]) or 0)
            for number in writes:
                values.append(machine.register(number) or 0)
            if calls_or_returns:
                values.append(machine.depth)
                shallowest = min(shallowest, values[-1])
        if (address := stepper.next_address()) is not None:
            show(address)
        for address in list(replaced)[:_MOST_UNTOUCHED_WORDS]:
            show(address)
        left_out = defined - sum(value is not None for value in words.values())
        left_out += sum(value is None and address not in words for address, value in replaced.items())
        shown = [each for each in given if each[1] in words]
        calls, following = (
            calls[: depth - shallowest + _OUTER_CALLS],
            machine.index if stepper.next_instruction else None,
        )
        return Instructions(registers, sorted(words.items()), left_out, indexes, values, shown, depth, calls, following)

    def _filled_at(self, step: int) -> list[int]:
        return list(dict.fromkeys(address for each in self._machine.definitions[step] for address in each.addresses))


@dataclass
class AssemblyDetails(Details):
    program: Program
    # None if nothing was counted.
    costs: Costs | None


def details_of(part: AssemblyPart, score: Score, attempt: Attempt, steps: int) -> AssemblyDetails:
    program, traces = attempt.assembly().program, {}
    assert program is not None
    if numbers := trials_to_replay(part, score) if steps else []:
        run = Run(attempt, counting=True, rewindable=True, notes=False)
        traces = {each: trace_instructions(run, part.trials[each].field, steps // len(numbers)) for each in numbers}
    effects = effects_of(program, interrupts_of(attempt.puzzle.load()()))
    labels = [(each.start, each.name) for each in DataLabels(program).extents]
    code = Code(effects, labels, program.data_end, program.register_names()[:HI], program.dialect.text_start)
    costs = costs_of(program, part.profile) if part.profile and part.profile.trials else None
    return AssemblyDetails(traces, code, program, costs)
