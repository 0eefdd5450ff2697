"""What each instruction of a standard program means for the calling convention, and where it might be broken."""

from collections.abc import Iterable, Iterator, Mapping
from operator import or_

from asm.dialect import HI_LO, Control
from asm.flow.blocks import RegisterSet, register_copied, register_set
from asm.flow.control import reached, solve, successors
from asm.flow.uses import register_uses
from asm.interrupts import Interrupt
from asm.program import Instruction, Program
from asm.standard.conventions import FRAME_POINTER, TEMPORARIES, SystemCalls

# Once this many instructions of routines have been read, any other routine is taken to write all that the program does.
_MOST_VISITS = 50_000
_TEMPORARIES = register_set(TEMPORARIES)


class Conventions:
    """It covers the general registers. A read is doubtful unless every path proves that the register has a value."""

    def __init__(self, program: Program, interrupts: Mapping[int, Interrupt]) -> None:
        self._program, dialect = program, program.dialect
        self._system_calls = SystemCalls(program)
        self._routines: dict[int, RegisterSet] = {}
        self._visits_left = _MOST_VISITS
        # Of the routines that `must_restore` has seen, the starts of those that call none.
        self.leaves: set[int] = set()
        reads, self.writes = [], []
        for each, (read, written) in zip(program.instructions, register_uses(program, interrupts), strict=True):
            reads.append(_general(read if each.control is Control.INTERRUPT else self._values_used(each)))
            self.writes.append(_general(written))
        given = (dialect.stack_pointer, dialect.link, *dict(dialect.first_registers), *dict(program.first_registers))
        self.unwritten_at_start = _general(tuple(range(HI_LO))) & ~_general(given)
        self._written_anywhere = self._written_by(range(len(reads)))
        doubtful = solve({program.entry: self.unwritten_at_start}, self._onward, or_)
        # What is reached only through a register may find anything.
        everything = self.unwritten_at_start | _TEMPORARIES
        self.doubtful_reads = [read & doubtful.get(index, everything) for index, read in enumerate(reads)]

    def is_call(self, index: int) -> bool:
        """A `jal` to the next instruction is a way to learn an address."""
        each = self._program.instructions[index]
        is_jump = each.control in (Control.CALL, Control.INDIRECT, Control.BRANCH)
        links = is_jump and self._program.dialect.link in each.writes
        return links and self._program.target_of(index) != index + 1

    def must_restore(self, call: int) -> RegisterSet:
        """The registers that a call must leave as they were, of those that its routine writes itself."""
        program, start = self._program, self._program.target_of(call)
        if start is not None and start not in self._routines and self._visits_left > 0:
            body = reached([start], self._within_routine)
            self._visits_left -= len(body)
            has_computed_jump = any(self._is_computed_jump(program.instructions[index]) for index in body)
            self._routines[start] = self._written_anywhere if has_computed_jump else self._written_by(body)
            if not has_computed_jump and not any(map(self.is_call, body)):
                self.leaves.add(start)
        written = self._written_anywhere if start is None else self._routines.get(start, self._written_anywhere)
        return written & _general((*program.dialect.saved_registers, FRAME_POINTER, program.dialect.stack_pointer))

    def _is_computed_jump(self, each: Instruction) -> bool:
        is_jump = each.control is Control.INDIRECT and not each.destination
        return is_jump and each.sources != (self._program.dialect.link,)

    def _written_by(self, indexes: Iterable[int]) -> RegisterSet:
        written = 0
        for index in indexes:
            written |= self.writes[index]
        return written

    def _within_routine(self, index: int) -> list[int]:
        if self.is_call(index):
            return [index + 1] * (index + 1 < len(self.writes))
        return [] if self._system_calls.exits(index) else successors(self._program, index)

    def _onward(self, index: int, doubtful: RegisterSet) -> Iterator[tuple[int, RegisterSet]]:
        doubtful &= ~self.writes[index]
        is_call = self.is_call(index)
        if is_call and (start := self._program.target_of(index)) is not None:
            yield start, doubtful
        for following in self._within_routine(index):
            yield following, doubtful | _TEMPORARIES if is_call else doubtful

    def _values_used(self, each: Instruction) -> tuple[int, ...]:
        """To put a register aside is no use of its value, and neither is to clear it."""
        dialect = self._program.dialect
        saved = (*dialect.saved_registers, FRAME_POINTER)
        if each.operation.group == "store":
            is_put_aside = each.sources[0] in saved or each.sources[-1] in (dialect.stack_pointer, FRAME_POINTER)
            return each.sources[1:] if is_put_aside else each.sources
        if register_copied(each) in saved and each.destination not in dialect.argument_registers:
            return ()
        return () if ignores_its_register(each) else each.sources


def _general(registers: tuple[int, ...]) -> RegisterSet:
    return register_set(each for each in registers if each < HI_LO)


def ignores_its_register(each: Instruction) -> bool:
    """As `xor $t0, $t0, $t0` and `and $t0, $t0, $zero` do."""
    row, sources = each.operation, each.sources
    if not row.compute or row.traps or row.also_writes or len(set(sources) - {0}) != 1:
        return False
    if len(sources) == 1 and (each.value or "i" not in row.operands):
        return False

    def result(value: int) -> int:
        first, second, *_ = (*(value if source else 0 for source in sources), 0)
        return row.result(first, second)

    return len(set(map(result, (0, 1, -1, (1 << 31) - 1, -(1 << 31))))) == 1
