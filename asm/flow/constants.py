"""What the source alone shows about the registers at each instruction, found in one pass."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from asm.dialect import HI_LO, Control, signed
from asm.flow.blocks import (
    RegisterSet,
    register_set,
    registers_read,
    registers_written,
    swi_may_write_memory,
)
from asm.flow.control import successors
from asm.flow.graph import Graph, Surroundings, computed_jump
from asm.interrupts import Interrupt
from asm.program import Instruction, Program


class Known(NamedTuple):
    """What holds before one instruction in every run."""

    # A register here has this value, if it has any.
    constants: dict[int, int]
    # A register that is not here has no value.
    maybe_written: RegisterSet
    # The instruction that filled Hi and Lo, by its index, with its operands.
    last_product: tuple[int, int, int] | None = None

    def operands(self, instruction: Instruction) -> tuple[int, int] | None:
        """The two values that it computes with, if both are constant."""
        found = [*map(self.constants.get, instruction.sources), instruction.value, 0]
        first, second = found[:2]
        return None if first is None or second is None else (first, second)

    def address(self, instruction: Instruction) -> int | None:
        base = self.constants.get(instruction.sources[-1])
        return None if base is None else signed(base + instruction.value)


def known_before_each(program: Program, interrupts: Mapping[int, Interrupt], hopeful: bool = False) -> Iterator[Known]:
    """One `Known` for each instruction. At a loop's head or a return, it is only what holds throughout the program.

    With `hopeful`, every jump through a register is taken for a return. That is quicker, and may claim too much.
    """
    instructions, dialect = program.instructions, program.dialect
    at_start = {0: 0, dialect.stack_pointer: dialect.stack_top, dialect.link: program.return_address}
    throughout = _known_throughout(program, interrupts, at_start)
    unforeseen = {
        at for index in range(len(instructions)) if (at := program.target_of(index)) is not None and at <= index
    }
    if not hopeful:
        graph = Graph(program, Surroundings(interrupts, watched=()))
        unforeseen.update(range(len(instructions)) if computed_jump(graph) else graph.successors[graph.after_indirect])
    stores = any(each.operation.group == "store" for each in instructions)
    data = {} if stores or swi_may_write_memory(program, interrupts) else program.data
    waiting = {0: Known(throughout.constants | at_start, register_set(at_start))}
    follows_call = False
    for index, instruction in enumerate(instructions):
        known = waiting.pop(index, throughout)
        known = throughout if index in unforeseen or follows_call else known
        follows_call = instruction.control is Control.CALL
        yield known
        for written in filter(None, registers_written(instruction, interrupts)):
            constants = {number: value for number, value in known.constants.items() if number != written}
            if (value := _result(program, instruction, known, data)) is not None:
                constants[written] = value
            product = known.last_product
            if written == HI_LO:
                operands = known.operands(instruction)
                product = (index, *operands) if operands else None
            known = Known(constants, known.maybe_written | register_set([written]), product)
        for following in successors(program, index):
            if following > index:
                waiting[following] = _common(waiting[following], known) if following in waiting else known


def _common(first: Known, second: Known) -> Known:
    return Known(
        dict(first.constants.items() & second.constants.items()),
        first.maybe_written | second.maybe_written,
        first.last_product if first.last_product == second.last_product else None,
    )


def _result(program: Program, instruction: Instruction, known: Known, data: Mapping[int, int]) -> int | None:
    row = instruction.operation
    if row.group == "load" and row.width == 4 and (address := known.address(instruction)) is not None:
        return data.get(address)
    if row.moves and known.last_product:
        index, first, second = known.last_product
        source = program.instructions[index].operation
        return source.result(first, second, row.moves) if second else None
    operands = known.operands(instruction) if row.computes else None
    return row.result(*operands) if operands else None


def _known_throughout(program: Program, interrupts: Mapping[int, Interrupt], at_start: dict[int, int]) -> Known:
    only_zero = Known({0: 0}, 0)
    held: defaultdict[int, set[int | None]] = defaultdict(set, {number: {value} for number, value in at_start.items()})
    given = set(at_start)
    for instruction in program.instructions:
        for written in filter(None, registers_written(instruction, interrupts)):
            held[written].add(_result(program, instruction, only_zero, {}))
            # A line that reads a register cannot give it its first value.
            if written not in registers_read(instruction, interrupts):
                given.add(written)
    single = {number: each.pop() for number, each in held.items() if len(each) == 1}
    return Known({number: value for number, value in single.items() if value is not None}, register_set(given))
