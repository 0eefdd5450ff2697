"""Trials of an assembly program: the machine runs it, and the puzzle serves and judges it."""

import weakref
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import islice
from typing import TYPE_CHECKING

from asm.diagnostics import Remark
from asm.dialect import Control
from asm.flow.control import may_lose_return_address
from asm.interrupts import Refusal
from asm.machine.faults import Halt, out_of_steps
from asm.machine.machine import Machine
from asm.machine.monitors import StrayReturn, Watching
from asm.misasim.tips.lost_returns import stray_return_cause, stray_return_tip
from asm.program import Program
from backend.referee import HANDOUT
from harness.languages.assembly.attempt import Attempt, interrupts_of, puzzle_calls, unserved_calls
from harness.languages.assembly.puzzle import PUZZLE_ERRORS, NoSuchLabel, blaming, first_line_of, puzzle_failure
from harness.model.fields import Field
from harness.model.settings import Keep
from harness.support.output import Printed, head_and_tail
from harness.trials.faults import Fault, FaultKind
from harness.trials.played import Replay, Trial

if TYPE_CHECKING:
    from asm.standard.services import System
    from harness.trials.traces import DrawnGrid

_MOST_PRINTED_KEPT = 10_000


class Run:
    """A program that builds, ready to play one field after another. A Stepper needs one that is `rewindable`.

    A run that keeps whole trials is one that someone will read, so it is watched closely. Without `notes` it
    leaves out the watch on values, which takes as long to translate as the program itself.
    A `variant` runs unwatched in place of the attempt's program.
    """

    def __init__(
        self,
        attempt: Attempt,
        counting: bool = False,
        rewindable: bool = False,
        notes: bool = True,
        variant: Program | None = None,
    ) -> None:
        program = variant or attempt.assembly().program
        assert program is not None
        self._loader, self._settings = attempt.puzzle, attempt.settings
        self.puzzle = attempt.puzzle.load()()
        watching = Watching.RETURNS if not variant and may_lose_return_address(program) else Watching.NOTHING
        if attempt.settings.keep is Keep.WHOLE_TRIALS:
            watching = Watching.RETURNS | Watching.VALUES if notes else Watching.RETURNS
        if program.dialect.is_standard and not variant:
            watching = Watching.CONVENTIONS
        machine_type: Callable[..., Machine] = Machine
        if rewindable:
            from asm.machine.rewindable import RewindableMachine

            machine_type = RewindableMachine
        self.machine: Machine = machine_type(
            program, interrupts_of(self.puzzle), attempt.memory_bytes, counting, watching
        )
        # The machine holds the puzzle. With a strong reference back, its megabytes would wait for the cycle collector.
        self._attributes = {"_machine": weakref.proxy(self.machine), "_settings": attempt.settings, **vars(self.puzzle)}
        self._unserved = unserved_calls(program, self.machine.interrupts)
        self._ignores_the_puzzle = self.machine.interrupts and not puzzle_calls(program)
        self._last_own_line = attempt.source.count("\n") + 1 if attempt.puzzle.staging.staff_files else None
        # On the conventions, in the trial that was played last.
        self.notes: list[Remark] = []
        # In the last call of `solves`: the kind of fault that stopped the machine, and how many calls it made.
        self.stopped_by: str | None = None
        self.system_calls = 0
        self._stray_tips: dict[int, str] = {}
        self.system: System | None = None
        # By a number of moves, how many bytes had been printed before it was reached.
        self._print_starts = {0: 0}
        # Gives the console more input than the case's.
        self.more_input: Callable[[], bytes] | None = None

    def start(self, field: Field) -> None:
        self.machine.reset()
        # The machine calls the methods of this one object, so it is emptied for each trial instead of replaced.
        puzzle = self.puzzle
        puzzle.__dict__ = {**self._attributes, "_outlined": [], "_asked": set(), "_field_key": field}
        if self.machine.program.dialect.is_standard:
            self.system = puzzle._system = self._new_system()
            self.machine.system = self.system.serve
            if self._settings.keep is Keep.WHOLE_TRIALS:
                self._note_where_prints_start(self.system)
        puzzle.field = puzzle._content(field)
        puzzle.start()

    def _note_where_prints_start(self, system: "System") -> None:
        puzzle, starts = self.puzzle, {0: 0}

        def serve(machine: Machine) -> None:
            starts.setdefault(len(puzzle._moves), len(system.console.printed))
            system.serve(machine)

        self.machine.system, self._print_starts = serve, starts

    def _printed(self) -> list[Printed]:
        data, starts = self.system.console.printed if self.system else b"", self._print_starts
        spans = zip(starts.items(), [*starts.values(), len(data)][1:], strict=True)
        pieces = [Printed(moves, data[start:end].decode(errors="replace")) for (moves, start), end in spans]
        return head_and_tail([each for each in pieces if each.text], _MOST_PRINTED_KEPT)

    def _new_system(self) -> "System":
        from asm.standard.console import Console, HeldFiles
        from asm.standard.services import system_of

        staging, most_output = self._loader.staging, self._settings.limits.output_kib << 10
        console, files = Console(staging.stdin.encode(), self.more_input), HeldFiles(dict(staging.files))
        return system_of(self.machine.program.dialect)(console, files, most_output, marks=True)

    def play(self, field: Field) -> Trial:
        machine, settings = self.machine, self._settings
        limit = settings.limits.executed_instructions
        try:
            halt = self._refusal_at_start(field) or machine.advance(limit) or out_of_steps(machine, limit)
            broken = self._check_conventions()
            faults = self.puzzle._faults(self._stop(halt) if halt.kind else broken)
        except NoSuchLabel as lack:
            faults = [Fault(FaultKind.MISSING_LABEL, lack.message, lack.tip)]
        except PUZZLE_ERRORS as error:
            raise puzzle_failure(self._loader.name, error, self._line_of_last_method()) from error
        if faults and not halt.kind:
            faults = self._explained(faults)
        if faults and self._own_names:
            faults = list(map(self._with_own_names, faults))
        registers, memory, stack = machine.storage(count_stack_pointer=settings.rules == HANDOUT)
        replay = self._replay() if faults or settings.keep is Keep.WHOLE_TRIALS else None
        return Trial(field, tuple(faults), machine.executed, registers, memory, stack, replay)

    def solves(self, field: Field, registers: dict[int, int], patience: int | None) -> bool:
        """Whether it solves the field if these registers start with these values. It stops at the first fault.

        With `patience`, no fault is named, and after that many instructions a game of moves is given up as soon as
        a tenth of the limit passes without a move.
        """
        machine, puzzle, limit = self.machine, self.puzzle, self._settings.limits.executed_instructions
        machine.words_faults, self.stopped_by = patience is None, None
        with blaming(self._loader.name), suppress(NoSuchLabel):
            if self._refusal_at_start(field):
                return False
            puzzle._stops_at_a_fault = True
            if self.system:
                self._count_calls_of(self.system)
            for register, value in registers.items():
                machine.set_register(register, value)
            stride = limit if patience is None or puzzle._moves == () else 1 + limit // 10
            halt, moves = machine.advance(min(limit, stride + (patience or 0))), 0
            while not halt and machine.executed < limit and len(puzzle._moves) > moves:
                moves = len(puzzle._moves)
                halt = machine.advance(min(stride, limit - machine.executed))
            self.stopped_by = halt.kind if halt else FaultKind.STEP_LIMIT
            return not self.stopped_by and not puzzle._faults(None)
        return False

    def _count_calls_of(self, system: "System") -> None:
        run, self.system_calls = weakref.proxy(self), 0

        def serve(machine: Machine) -> None:
            run.system_calls += 1
            system.serve(machine)

        self.machine.system = serve

    def _check_conventions(self) -> Fault | None:
        """Takes the notes. Gives the first as a fault, if the rubric asks for that."""
        self.notes = []
        if not (breaches := self.machine.breaches()):
            return None
        from asm.standard.breaches import notes_on_breaches

        self.notes = notes_on_breaches(self.machine.program, breaches, self._last_own_line)
        if not self.notes or self._loader.staging.conventions != "fault":
            return None
        first = self.notes[0]
        message, tip = (f"{text[0].upper()}{text[1:]}." for text in (first.message, first.tip))
        return Fault(FaultKind.CONVENTION, message, tip, first.at.line)

    def _refusal_at_start(self, field: Field) -> Halt | None:
        """A puzzle may fill a label's words before the program starts, and find that it has too few."""
        try:
            self.start(field)
        except Refusal as refusal:
            line = self.machine.program.instructions[self.machine.index].line
            return Halt(refusal.kind, line, refusal.message, refusal.tip)
        return None

    @cached_property
    def _own_names(self) -> list[str]:
        """How the program writes each register. Empty if it numbers them all, as messages do."""
        program = self.machine.program
        names = program.register_names()
        return names if names != program.dialect.syntax.register_names(()) else []

    def _with_own_names(self, fault: Fault) -> Fault:
        names, with_names = self._own_names, self.machine.program.dialect.syntax.with_names
        return fault._replace(message=with_names(fault.message, names), tip=with_names(fault.tip, names))

    def picture(self) -> "list[DrawnGrid]":
        """The puzzle's picture of the trial that was just played."""
        from harness.languages.assembly.pictures import picture_of

        with blaming(self._loader.name), suppress(NoSuchLabel):
            return picture_of(self.puzzle)
        return []

    def _line_of_last_method(self) -> int | None:
        """The line of the puzzle's method that served the last instruction, to blame for what it returned."""
        last = self.machine.program.instructions[self.machine.index]
        interrupt = self.machine.interrupts.get(last.value) if last.control is Control.INTERRUPT else None
        return first_line_of(interrupt.serve) if interrupt else None

    def _stop(self, halt: Halt) -> Fault:
        if self.machine.program.dialect.is_standard:
            from asm.standard.lost_returns import with_lost_return

            halt = with_lost_return(self.machine.program, halt, self._last_own_line)
        fault = Fault(FaultKind(halt.kind), halt.message, halt.tip, halt.line)
        if fault.kind is FaultKind.BAD_INTERRUPT and halt.line in self._unserved:
            return fault._replace(tip=self._loader.tip_for(self._unserved[halt.line]) or halt.tip)
        if not (stray := self.machine.stray_return()):
            return fault
        # Where an endless run happened to be stopped says nothing.
        line = self.machine.program.instructions[stray.jr].line if fault.kind is FaultKind.STEP_LIMIT else halt.line
        return fault._replace(line=line, tip=self._explanation(stray))

    def _explained(self, faults: list[Fault]) -> list[Fault]:
        """Adds lines and likely causes to the faults of a program that returned."""
        last_line = self.machine.program.instructions[self.machine.index].line
        faults = [fault if fault.line else fault._replace(line=last_line) for fault in faults]
        if stray := self.machine.stray_return():
            # In a game of moves, the first swi lays the field and each later one is a move.
            later = (each for each in enumerate(faults) if not each[1].move or each[1].move >= stray.interrupts_before)
            for place, fault in islice(later, 1):
                faults[place] = fault.with_remark(self._explanation(stray))
        if self._ignores_the_puzzle:
            faults[0] = faults[0].with_remark(self._loader.tip_for(None))
        return faults

    def _explanation(self, stray: StrayReturn) -> str:
        program = self.machine.program
        if stray.jr not in self._stray_tips:
            self._stray_tips[stray.jr] = stray_return_tip(program, self.machine.interrupts, stray)
        return f"{stray_return_cause(program, stray)} {self._stray_tips[stray.jr]}"

    def _replay(self) -> Replay:
        machine, words = self.machine, None
        values = {number: machine.register(number) for number in range(len(machine.program.dialect.registers))}
        registers = {number: value for number, value in values.items() if value is not None}
        if self._settings.keep is Keep.WHOLE_TRIALS:
            words = {address: machine.word(address) or 0 for address in machine.defined_addresses()}
        return Replay(list(self.puzzle._moves), list(self.puzzle._move_lines), self._printed(), registers, words)


# A worker gets the same runner with each batch of fields, and should translate it once for each way of playing.
translated = lru_cache(maxsize=3)(Run)
