"""The one stepping engine: a trial of an assembly program that can be walked in both directions.

"At step n" means that n instructions have run. Searches run at full speed: the guest pauses only where a mark says that
there may be a hit, and Python decides whether there is.
"""

import enum
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from asm.dialect import HI_LO, LO, WORD_MASK, Control
from asm.flow.uses import register_uses
from asm.machine.probes import DEEPEST_CALL
from asm.machine.rewindable import Mark, RewindableMachine
from asm.program import Instruction
from harness.languages.assembly.places import Breakpoint, Byte, Place, Register, Word
from harness.languages.assembly.run import Run
from harness.model.fields import Field
from harness.trials.faults import MOST_CALLERS, Fault, FaultKind

_FIRST_LOOK_BACK = 256


class Reason(enum.Enum):
    """Why the stepper stopped. Where several hold, it gives the first."""

    FAULT = enum.auto()
    WATCHPOINT = enum.auto()
    BREAKPOINT = enum.auto()
    END = enum.auto()
    START = enum.auto()
    STEP = enum.auto()


class Write(NamedTuple):
    step: int
    line: int


class _Search(NamedTuple):
    marks: Sequence[Mark]
    # Whether the step at which the machine stands is a hit. There must be a mark wherever this is true.
    is_hit: Callable[[], bool]


def _addresses_that_change(place: Word, store: Instruction) -> range:
    is_exact = isinstance(place, Byte) and store.operation.is_of_a_byte
    first = place.aligned - max(0, store.operation.width - 4)
    return range(place.address, place.address + 1) if is_exact else range(first, place.aligned + 4)


def _links(instruction: Instruction) -> bool:
    return instruction.control not in (Control.NEXT, Control.INTERRUPT) and bool(instruction.writes)


class Stepper:
    """Plays the trial once, and then stands at step 0. The run must be `rewindable`, and serves one stepper at a time.

    The puzzle stays as the trial left it. `machine` is for reading the registers and memory at the current step.
    """

    def __init__(self, run: Run, field: Field, with_picture: bool = True) -> None:
        assert isinstance(run.machine, RewindableMachine)
        self.machine = machine = run.machine
        self.run, self._field, self._with_picture = run, field, with_picture
        self._instructions = machine.program.instructions
        self.breakpoints: Sequence[Breakpoint] = ()
        self.watchpoints: Sequence[Place] = ()
        # Called at each pause of a search. It may raise to give the search up, which leaves the step anywhere.
        self.while_searching: Callable[[], None] = lambda: None
        self.play()

    def play(self) -> None:
        """Plays the trial afresh, which differs only if the program now has more input."""
        run, machine, field, with_picture = self.run, self.machine, self._field, self._with_picture
        # The step and the callers of each move, and the step from which each address is outlined.
        self.move_steps: list[int] = []
        self.move_callers: list[tuple[int, ...]] = []
        self.outlined: dict[int, int] = {}

        puzzle = run.puzzle
        callers_by_links: dict[bytes, tuple[int, ...]] = {}

        def note_progress(step: int) -> None:
            """Notes the step of each new move and outline. It must be quick, since it runs for every move."""
            while len(self.move_steps) < len(puzzle._move_lines):
                if (links := machine.links(MOST_CALLERS)) not in callers_by_links:
                    callers_by_links[links] = tuple(self.callers(MOST_CALLERS))
                self.move_steps.append(step)
                self.move_callers.append(callers_by_links[links])
            puzzle._asked.clear()
            if puzzle._outlined:
                self.outlined.update({each: step for each in puzzle._outlined if each not in self.outlined})
                puzzle._outlined.clear()

        machine.after_interrupt = note_progress
        try:
            self.trial = run.play(field)
        finally:
            machine.after_interrupt = None
        self.last_step = self.trial.dynamic
        # The registers that the puzzle's verdict read.
        self.judged_registers = sorted(run.puzzle._asked)
        note_progress(self.last_step)
        self._last_callers = tuple(self.callers(MOST_CALLERS))
        self._left_the_code = machine.has_left_the_code
        self.picture = run.picture() if with_picture else []
        self._faults: dict[int, list[Fault]] = {}
        for fault in self.trial.faults:
            self._faults.setdefault(self.step_of(fault), []).append(fault)
        machine.go_to(0)

    def forget_faults(self) -> None:
        """For a trial that stopped only for want of input."""
        self._faults = {}

    @cached_property
    def _writes(self) -> list[tuple[int, ...]]:
        return [each.writes for each in register_uses(self.machine.program, self.machine.interrupts)]

    def step_of(self, fault: Fault) -> int:
        is_placed = fault.move and fault.move <= len(self.move_steps)
        return self.move_steps[fault.move - 1] if fault.move and is_placed else self.last_step

    def callers_of(self, fault: Fault) -> tuple[int, ...]:
        if fault.kind is FaultKind.CONVENTION:
            return ()
        is_placed = fault.move and fault.move <= len(self.move_steps)
        return self.move_callers[fault.move - 1] if fault.move and is_placed else self._last_callers

    # Where it stands.

    @property
    def step(self) -> int:
        return self.machine.executed

    @property
    def next_instruction(self) -> Instruction | None:
        """The instruction that runs next, or that faulted. None once the program has left its code."""
        is_over = self._left_the_code and self.step == self.last_step
        return None if is_over else self._instructions[self.machine.index]

    @property
    def line(self) -> int:
        """The line of the next instruction, or of the last one if there is no next."""
        return self._instructions[self.machine.index].line

    @property
    def faults(self) -> list[Fault]:
        """The faults of the move that was just made, and at the last step those that end the trial."""
        return self._faults.get(self.step, [])

    def callers(self, most: int = DEEPEST_CALL) -> list[int]:
        """The lines of the open calls, innermost first. A call is open until a jr returns from it or an outer one."""
        return [self._instructions[index].line for index in self.machine.calls(most)]

    def next_address(self) -> int | None:
        """The address of the word that the next instruction loads or stores, if that is in memory."""
        address = self.next_byte()
        return None if address is None else address & ~3

    def next_byte(self) -> int | None:
        """As `next_address`, but not rounded down to a word."""
        instruction = self.next_instruction
        if not instruction or not instruction.operation.width:
            return None
        if (base := self.machine.register(instruction.sources[-1])) is None:
            return None
        address = base + instruction.value & WORD_MASK
        return address if self.machine.holds(address) else None

    def last_write(self, place: Place, passing_over: Collection[int] = ()) -> Write | None:
        """The latest write so far, ignoring the instructions with these indexes. The stepper does not move."""
        now = self.step
        marks = [mark for mark in self._marks_on_writes([place]) if mark.instruction not in passing_over]
        search = _Search(marks, lambda: self.machine.index not in passing_over and self._will_write([place]))
        found = self._last(search, 0, now)
        if found is not None:
            self.machine.go_to(found)
        write = None if found is None else Write(found + 1, self.line)
        self.machine.go_to(now)
        return write

    # Moving.

    def go_to(self, step: int) -> None:
        """A step outside the run is taken as its nearer end."""
        self.machine.go_to(max(0, min(step, self.last_step)))

    def step_in(self) -> Reason:
        return self._whole_statement(lambda: self._forward(self.step + 1))

    def step_back(self) -> Reason:
        return self._whole_statement(lambda: self._backward(self.step - 1))

    def _whole_statement(self, move: Callable[[], Reason]) -> Reason:
        """A pseudo-instruction is one step, however many instructions it stands for."""
        while (reason := move()) is Reason.STEP and self._instructions[self.machine.index].part:
            pass
        return reason

    def step_over(self) -> Reason:
        """One instruction, and if that opens a call, on until it returns."""
        depth, reason = self.machine.depth, self.step_in()
        return self.step_out() if reason is Reason.STEP and self.machine.depth > depth else reason

    def step_out(self) -> Reason:
        """On until the innermost call has returned. Outside any call it is `resume`."""
        return self._forward(self.last_step, below_depth=self.machine.depth)

    def resume(self) -> Reason:
        """On to a fault, a breakpoint, the step after a watched write, or the end."""
        return self._forward(self.last_step)

    def reverse(self) -> Reason:
        """Back to the latest earlier step at which `resume` would stop, or to the start."""
        return self._backward(0)

    def run_to_last(self, marks: Sequence[Mark], is_hit: Callable[[], bool], start: int) -> bool:
        """Whether a step from `start` on is a hit. If so, the stepper stands at the last."""
        if (found := self._last(_Search(marks, is_hit), start, self.last_step)) is not None:
            self.go_to(found)
        return found is not None

    def run_until(self, marks: Sequence[Mark], is_hit: Callable[[], bool], end: int) -> bool:
        """Whether a step from this one to just before `end` is a hit. If so, the stepper stands at the first."""
        return self._first(_Search(marks, is_hit), self.step, end) is not None

    def _forward(self, goal: int, below_depth: int = 0) -> Reason:
        now = self.step
        end = min([goal, self.last_step, *(step for step in self._faults if step > now)])
        marks = self._marks_on_stops()
        if below_depth:
            calls = (index for index, each in enumerate(self._instructions[:-1]) if _links(each))
            marks += [Mark(index + 1, high=below_depth - 1, depth=True) for index in calls]

        def has_arrived() -> bool:
            return self.step > now and (self.machine.depth < below_depth or self._is_at_breakpoint())

        found = self._first(_Search(marks, lambda: has_arrived() or self._will_write(self.watchpoints)), now, end)
        is_watched = found is not None and not has_arrived()
        self.machine.go_to(end if found is None else found + is_watched)
        return self._reason(is_watched)

    def _backward(self, goal: int) -> Reason:
        now = self.step
        start = max([goal, 0, *(step for step in self._faults if step < now)])

        def leads_to_watchpoint() -> bool:
            return self.step + 1 < now and self._will_write(self.watchpoints)

        def is_hit() -> bool:
            return leads_to_watchpoint() or (self.step >= start and self._is_at_breakpoint())

        found = self._last(_Search(self._marks_on_stops(), is_hit), max(0, start - 1), now)
        self.machine.go_to(start if found is None else found)
        if found is not None and leads_to_watchpoint():
            self.machine.go_to(found + 1)
            return self._reason(is_watched=True)
        if found and self.watchpoints:
            self.machine.go_to(found - 1)
            is_watched = leads_to_watchpoint()
            self.machine.go_to(found)
            return self._reason(is_watched)
        return self._reason(is_watched=False)

    def _reason(self, is_watched: bool) -> Reason:
        holds = {
            Reason.FAULT: bool(self.faults),
            Reason.WATCHPOINT: is_watched,
            Reason.BREAKPOINT: self._is_at_breakpoint(),
            Reason.END: self.step == self.last_step,
            Reason.START: self.step == 0,
        }
        return next((reason for reason, held in holds.items() if held), Reason.STEP)

    # What is looked for.

    def _is_at_breakpoint(self) -> bool:
        return any(map(self.is_at, self.breakpoints))

    def is_at(self, point: Breakpoint) -> bool:
        """Whether its line is about to start, and its condition holds."""
        is_there = point.line == self.line and self.machine.program.starts_line(self.machine.index)
        return bool(self.next_instruction) and is_there and point.holds(self.machine)

    def _will_write(self, places: Sequence[Place]) -> bool:
        """Whether the next instruction writes any of these places."""
        instruction, defined = self._instructions[self.machine.index], self.machine.definitions.get(self.step + 1, ())
        stored = self.next_byte() if instruction.operation.group == "store" else None
        return any(
            self._writes_register(self.machine.index, place)
            if isinstance(place, Register)
            else stored in _addresses_that_change(place, instruction)
            or any(place.aligned in each.addresses for each in defined)
            for place in places
        )

    def _writes_register(self, index: int, register: Register) -> bool:
        return (HI_LO if register.number == LO else register.number) in self._writes[index]

    def _marks_on_stops(self) -> list[Mark]:
        lines = {each.line for each in self.breakpoints}
        places = [(index, each.line) for index, each in enumerate(self._instructions) if each.line in lines]
        marks = [each.mark(index) for index, line in places for each in self.breakpoints if each.line == line]
        return marks + self._marks_on_writes(self.watchpoints)

    def _marks_on_writes(self, places: Iterable[Place]) -> list[Mark]:
        marks = []
        for place in places:
            for index, each in enumerate(self._instructions):
                if not isinstance(place, Word):
                    marks += [Mark(index)] * self._writes_register(index, place)
                elif each.operation.group == "store":
                    addresses = _addresses_that_change(place, each)
                    marks.append(Mark(index, each.sources[-1], addresses[0] - each.value, addresses[-1] - each.value))
                elif each.control is Control.INTERRUPT and self.machine.definitions:
                    marks.append(Mark(index))
        return marks

    # Searching, from `start` up to but without `end`.

    def _first(self, search: _Search, start: int, end: int) -> int | None:
        """The first step that is a hit, where the machine is left."""
        if not search.marks:
            return None
        self.machine.go_to(start)
        self.machine.mark(search.marks)
        while self.step < end:
            if search.is_hit():
                return self.step
            self.while_searching()
            self.machine.run_to_mark(end)
        return None

    def _last(self, search: _Search, start: int, end: int) -> int | None:
        """Looks ever further back for any hit, and then bisects, so that a million hits cost no more than one."""
        found, reach = None, _FIRST_LOOK_BACK
        while found is None and end > start:
            low = max(start, end - reach)
            if (found := self._first(search, low, end)) is None:
                end, reach = low, 4 * reach
        while found is not None and found + 1 < end:
            middle = (found + 1 + end) // 2
            if (later := self._first(search, middle, end)) is None:
                end = middle
            else:
                found = later
        return found
