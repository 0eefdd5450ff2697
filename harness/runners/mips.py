"""Assembly: the machine's two library routines, served by the referee."""

from collections.abc import Generator, Iterable
from functools import lru_cache
from typing import NamedTuple

from asm.assembler import Assembly, assemble
from asm.faults import Halt, out_of_steps
from asm.interrupts import Interrupt, Operand, Refusal
from asm.isa import LINK
from asm.machine import Machine
from backend.field import SQUARES, SquareSet
from backend.position import FLAG, GUESS
from backend.referee import HANDOUT, ORIGINAL, Referee
from harness.result import MISASIM_REFUSES, Diagnostic, Fault, Replay, Trial
from harness.runners.base import Build, RandState, Terms, rule_faults, stopping_fault

_BURY, _MOVE = 567, 568
_SQUARE = Operand(2, range(SQUARES), "out-of-bounds", "a square from 0 to 63. Check neighbours at the field's edges")
_COMMAND = Operand(3, range(GUESS, FLAG + 1), "bad-interrupt", "-1 to guess, 0 to open or 1 to flag")


def assemble_under(source: str, terms: Terms) -> Assembly:
    return assemble(source, terms.rules == ORIGINAL, terms.limits.source_instructions, terms.limits.data_kib << 10)


def diagnostics_of(assembly: Assembly) -> list[Diagnostic]:
    return [
        Diagnostic(
            each.kind,
            each.message,
            each.at.line,
            each.at.column,
            len(each.at.text),
            each.tip,
            MISASIM_REFUSES if each.misasim_refuses else "",
        )
        for each in assembly.remarks
    ]


def build(source: str, terms: Terms) -> Build:
    assembly = assemble_under(source, terms)
    if assembly.program is None:
        return Build(None, diagnostics_of(assembly))
    return Build(MipsRunner(source, terms), diagnostics_of(assembly), len(assembly.program.instructions))


class MipsGame:
    """A program that builds, ready to play one field after another. To trace it, `start` and step the machine."""

    def __init__(self, source: str, terms: Terms, counting: bool = False) -> None:
        program = assemble_under(source, terms).program
        assert program is not None
        self._terms = terms
        interrupts = {_BURY: Interrupt((), 1, self._bury), _MOVE: Interrupt((_SQUARE, _COMMAND), 4, self._move)}
        self.machine = Machine(program, interrupts, terms.limits.data_kib << 10, counting)
        self.start(0)

    def start(self, mines: SquareSet) -> None:
        self.referee = Referee(mines, self._terms.rules, runs_on=True)
        self.lines: list[int] = []
        self._buried_on_line = 0
        self._moves_allowed = 0
        self.machine.reset()

    def play(self, mines: SquareSet) -> Trial:
        self.start(mines)
        machine, terms = self.machine, self._terms
        limit = terms.limits.executed_instructions
        faults = self._faults(machine.advance(limit) or out_of_steps(machine, limit))
        registers, memory, stack = machine.storage(count_stack_pointer=terms.rules == HANDOUT)
        replay = self._replay() if faults or terms.replay_all else None
        return Trial(mines, faults, machine.executed, registers, memory, stack, replay)

    def _bury(self, line: int) -> int:
        if self._buried_on_line:
            message = f"swi {_BURY} ran again, after line {self._buried_on_line} had buried the mines. Call it once."
            raise Refusal("bad-interrupt", message)
        self._buried_on_line = line
        self._moves_allowed = self._terms.limits.moves
        return self.referee.mines.bit_count()

    def _move(self, line: int, square: int, command: int) -> int:
        if len(self.lines) >= self._moves_allowed:
            if not self._buried_on_line:
                raise Refusal("bad-interrupt", f"swi {_MOVE} ran before there was a field. Call swi {_BURY} first.")
            message = (
                f"The program went past the limit of {self._moves_allowed:,} moves. Look for an endless loop here."
            )
            raise Refusal("step-limit", message)
        self.lines.append(line)
        return self.referee.move(command, square)

    def _faults(self, halt: Halt) -> tuple[Fault, ...]:
        referee = self.referee
        if halt.kind:
            stop = stopping_fault(referee, halt.kind, halt.message, halt.line)
            return (*rule_faults(referee, self.lines, self._terms.brief), stop)
        referee.finish()
        if self._buried_on_line and not referee.violations:
            return ()
        last_line = self.machine.program.instructions[self.machine.index].line
        if not self._buried_on_line:
            message = f"The program returned without playing. It must start the game with swi {_BURY}."
            return (stopping_fault(referee, "unfinished", message, last_line),)
        faults = rule_faults(referee, self.lines, self._terms.brief)
        return tuple(fault if fault.line else fault._replace(line=last_line) for fault in faults)

    def _replay(self) -> Replay:
        values = {number: self.machine.register(number) for number in range(LINK + 1)}
        defined = {number: value for number, value in values.items() if value is not None}
        return Replay(self.referee.moves, self.lines, [], defined)


# A worker gets the same runner with each batch of fields, and should translate it once.
translated = lru_cache(maxsize=1)(MipsGame)


class MipsRunner(NamedTuple):
    source: str
    terms: Terms

    def play(self, fields: Iterable[SquareSet]) -> Generator[Trial, None, None]:
        yield from map(translated(self.source, self.terms).play, fields)

    def look_closer(self, trial: Trial, rand: RandState) -> Trial:
        return trial
