"""Basic blocks, and the registers that are sure to be defined when each begins."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import TypeVar

from asm.dialect import HI_LO
from asm.interrupts import Interrupt
from asm.misasim.dialect import LINK, STACK_POINTER
from asm.program import Instruction, Program

# A set of registers has bit r for $r. $0 needs no bit, so Hi and Lo take bit 0.
RegisterSet = int
_DEFINED_FROM_THE_START = (0, STACK_POINTER, LINK)
LONGEST_BLOCK = 64

Node = TypeVar("Node")


def reached(starts: Iterable[Node], onward: Callable[[Node], Iterable[Node]]) -> set[Node]:
    found = set(starts)
    waiting = list(found)
    while waiting:
        for node in onward(waiting.pop()):
            if node not in found:
                found.add(node)
                waiting.append(node)
    return found


def register_set(registers: Iterable[int]) -> RegisterSet:
    return sum({1 << register % HI_LO for register in registers if register})


def registers_read(instruction: Instruction, interrupts: Mapping[int, Interrupt]) -> tuple[int, ...]:
    if instruction.name == "swi" and instruction.value in interrupts:
        return tuple(operand.register for operand in interrupts[instruction.value].operands)
    also = instruction.operation.also_reads
    return instruction.sources if also is None else (*instruction.sources, also)


def registers_written(instruction: Instruction, interrupts: Mapping[int, Interrupt]) -> tuple[int, ...]:
    if instruction.name == "swi" and instruction.value in interrupts:
        return interrupts[instruction.value].results
    written = instruction.operation.also_writes or instruction.destination
    return () if written is None else (written,)


def swi_may_write_memory(program: Program, interrupts: Mapping[int, Interrupt]) -> bool:
    """Only a quick interrupt is known not to."""
    quick = {number for number, interrupt in interrupts.items() if interrupt.quick}
    return any(each.name == "swi" and each.value not in quick for each in program.instructions)


def register_copied(instruction: Instruction) -> int | None:
    """The register whose value it copies unchanged, as add $5, $31, $0 does."""
    read = [number for number in instruction.sources if number]
    adds_nothing = instruction.operation.native in ("addu", "or") and not instruction.value
    return read[0] if adds_nothing and len(read) == 1 else None


def is_defined(register: int, written: RegisterSet) -> bool:
    return register in _DEFINED_FROM_THE_START or bool(written >> register % HI_LO & 1)


def ends_block(instruction: Instruction) -> bool:
    return "l" in instruction.operation.operands or instruction.name == "jr"


@dataclass
class Block:
    start: int
    end: int
    # Read before the block itself writes them.
    needs: RegisterSet = 0
    writes: RegisterSet = 0
    # Taken as written when the block begins. A way in that does not prove it must test it.
    assumes: RegisterSet = 0
    is_loop_head: bool = False

    @property
    def known_at_end(self) -> RegisterSet:
        return self.assumes | self.needs | self.writes


class Flow:
    def __init__(self, program: Program, interrupts: Mapping[int, Interrupt]) -> None:
        self._program = program
        self.target = program.target_of
        self.needs: list[RegisterSet] = []
        self.writes: list[RegisterSet] = []
        for instruction in program.instructions:
            read = registers_read(instruction, interrupts)
            self.needs.append(register_set(each for each in read if each not in _DEFINED_FROM_THE_START))
            self.writes.append(register_set(registers_written(instruction, interrupts)))
        self.blocks = self._split()
        self._propagate()

    def _split(self) -> dict[int, Block]:
        count = len(self._program.instructions)
        starts = {0, *map(self._program.index_at, self._program.code_labels.values())}
        for index, instruction in enumerate(self._program.instructions):
            if ends_block(instruction):
                starts |= {index + 1, self.target(index)}
        blocks: dict[int, Block] = {}
        block = Block(0, 0)
        for index in range(count):
            if index in starts or index - block.start == LONGEST_BLOCK:
                block = blocks[index] = Block(index, index)
            block.end += 1
            block.needs |= self.needs[index] & ~block.writes
            block.writes |= self.writes[index]
        for index in range(count):
            if (target := self.target(index)) is not None and target <= index:
                blocks[target].is_loop_head = True
        return blocks

    def _propagate(self) -> None:
        """The usual must-analysis, which expects `jr` to return to the instruction after a `jal`."""
        known = {0: 0}
        waiting = [0]
        while waiting:
            block = self.blocks[waiting.pop()]
            block.assumes = known[block.start]
            last = self._program.instructions[block.end - 1]
            goes_on = last.name not in ("j", "jr") and block.end in self.blocks
            for start in (self.target(block.end - 1), block.end if goes_on else None):
                if start is not None and (start not in known or known[start] & ~block.known_at_end):
                    known[start] = known.get(start, -1) & block.known_at_end
                    waiting.append(start)
