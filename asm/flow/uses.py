"""The registers that each instruction reads and writes, with those of interrupts and system calls."""

from collections.abc import Mapping
from typing import NamedTuple

from asm.interrupts import Interrupt
from asm.program import Program


class Uses(NamedTuple):
    reads: tuple[int, ...]
    writes: tuple[int, ...]


def register_uses(program: Program, interrupts: Mapping[int, Interrupt]) -> list[Uses]:
    uses = []
    for each in program.instructions:
        if each.interrupt in interrupts:
            interrupt = interrupts[each.value]
            uses.append(Uses(tuple(operand.register for operand in interrupt.operands), interrupt.results))
        else:
            uses.append(Uses(each.reads, each.writes))
    if program.dialect.is_standard:
        from asm.standard.conventions import SystemCalls

        calls = SystemCalls(program)
        for index in calls.services:
            uses[index] = Uses(*calls.uses(index))
    return uses
