"""What the source alone shows about the registers at each instruction, found in one pass."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from asm.dialect import HI_LO, signed
from asm.flow.blocks import (
    RegisterSet,
    register_copied,
    register_set,
    registers_read,
    registers_written,
    swi_may_write_memory,
)
from asm.interrupts import Interrupt
from asm.misasim.dialect import LINK, STACK_POINTER, STACK_TOP
from asm.program import Instruction, Program

# Stands for the whole stack where a register's number is expected.
_STACK = -1


class Known(NamedTuple):
    # A register here has this value, if it has any.
    constants: dict[int, int]
    # A register that is not here has no value.
    maybe_written: RegisterSet
    # The mult or div that filled Hi and Lo, by its index, with its operands.
    last_product: tuple[int, int, int] | None = None

    def operands(self, instruction: Instruction) -> tuple[int, int] | None:
        """The two values that it computes with, if both are constant."""
        found = [*map(self.constants.get, instruction.sources), instruction.value, 0]
        first, second = found[:2]
        return None if first is None or second is None else (first, second)

    def address(self, instruction: Instruction) -> int | None:
        base = self.constants.get(instruction.sources[-1])
        return None if base is None else signed(base + instruction.value)


def known_before_each(program: Program, interrupts: Mapping[int, Interrupt]) -> Iterator[Known]:
    """Where control can come from further down, only what holds throughout the program is known."""
    instructions = program.instructions
    at_start = {0: 0, STACK_POINTER: STACK_TOP, LINK: program.return_address}
    throughout = _known_throughout(program, interrupts, at_start)
    unforeseen = _unforeseen_entries(program, interrupts)
    stores = any(each.operation.group == "store" for each in instructions)
    data = {} if stores or swi_may_write_memory(program, interrupts) else program.data
    waiting = {0: Known(throughout.constants | at_start, register_set(at_start))}
    for index, instruction in enumerate(instructions):
        known = waiting.pop(index, throughout)
        known = throughout if index in unforeseen else known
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
        target = program.target_of(index)
        for following in (target, None if instruction.name in ("j", "jal", "jr") else index + 1):
            if following is not None and following > index:
                waiting[following] = _common(waiting[following], known) if following in waiting else known


def _common(first: Known, second: Known) -> Known:
    return Known(
        dict(first.constants.items() & second.constants.items()),
        first.maybe_written | second.maybe_written,
        first.last_product if first.last_product == second.last_product else None,
    )


def _result(program: Program, instruction: Instruction, known: Known, data: Mapping[int, int]) -> int | None:
    name = instruction.name
    if name == "lw" and (address := known.address(instruction)) is not None:
        return data.get(address)
    if name in ("mfhi", "mflo") and known.last_product:
        index, first, second = known.last_product
        source = program.instructions[index].operation
        return source.result(first, second, instruction.operation.moves) if second else None
    operands = known.operands(instruction) if instruction.operation.computes else None
    return instruction.operation.result(*operands) if operands else None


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


def _unforeseen_entries(program: Program, interrupts: Mapping[int, Interrupt]) -> range | set[int]:
    """The instructions that a jump back or a jr may lead to."""
    if _may_compute_jumps(program, interrupts):
        return range(len(program.instructions))
    entries = set()
    for index, instruction in enumerate(program.instructions):
        if instruction.name == "jal":
            entries.add(index + 1)
        target = program.target_of(index)
        if target is not None and target <= index:
            entries.add(target)
    return entries


def _may_compute_jumps(program: Program, interrupts: Mapping[int, Interrupt]) -> bool:
    """False if every jr uses an address that a jal linked, kept in a register or, from there, on the stack."""
    instructions = program.instructions
    # What is copied into each register, with None for anything computed.
    sources: defaultdict[int, set[int | None]] = defaultdict(set)
    if swi_may_write_memory(program, interrupts):
        sources[_STACK].add(None)
    for each in instructions:
        on_stack = "m" in each.operation.operands and each.sources[-1] == STACK_POINTER
        if each.operation.group == "store" and on_stack:
            sources[_STACK].add(each.sources[0] if each.name == "sw" else None)
        elif each.destination and each.name == "lw" and on_stack:
            sources[each.destination].add(_STACK)
        elif each.name == "swi":
            for number in registers_written(each, interrupts):
                sources[number].add(None)
        elif each.destination:
            sources[each.destination].add(register_copied(each))
    used: set[int | None] = {each.sources[0] for each in instructions if each.name == "jr"}
    while more := {source for number in used if number is not None for source in sources[number]} - used:
        used |= more
    return None in used
