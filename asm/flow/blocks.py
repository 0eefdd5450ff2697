"""The registers that each instruction uses, and basic blocks with those that are sure to be defined at their start."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from operator import add, and_, or_

from asm.dialect import HI_LO, Control, Dialect
from asm.flow.control import solve, successors
from asm.interrupts import Interrupt
from asm.program import Instruction, Program

# A set of registers has bit r for $r. $0 needs no bit, so Hi and Lo take bit 0.
RegisterSet = int
LONGEST_BLOCK = 64
_LONGEST_SKIP = 4


def register_set(registers: Iterable[int]) -> RegisterSet:
    return sum({1 << register % HI_LO for register in registers if 0 < register <= HI_LO})


def registers_read(instruction: Instruction, interrupts: Mapping[int, Interrupt]) -> tuple[int, ...]:
    if instruction.control is Control.INTERRUPT and instruction.value in interrupts:
        return tuple(operand.register for operand in interrupts[instruction.value].operands)
    return instruction.reads


def registers_written(instruction: Instruction, interrupts: Mapping[int, Interrupt]) -> tuple[int, ...]:
    if instruction.control is Control.INTERRUPT and instruction.value in interrupts:
        return interrupts[instruction.value].results
    return instruction.writes


def swi_may_write_memory(program: Program, interrupts: Mapping[int, Interrupt]) -> bool:
    """Whether it calls an interrupt that is not quick. Only the quick ones are known to leave memory alone."""
    quick = {number for number, interrupt in interrupts.items() if interrupt.quick}
    return any(each.control is Control.INTERRUPT and each.value not in quick for each in program.instructions)


def register_copied(instruction: Instruction) -> int | None:
    """The register whose value it copies unchanged, by adding zero or the like."""
    read = [number for number in instruction.sources if number]
    adds_nothing = instruction.operation.compute in (add, or_) and not instruction.value
    return read[0] if adds_nothing and len(read) == 1 else None


def is_defined(register: int, written: RegisterSet, dialect: Dialect) -> bool:
    return register in (0, dialect.stack_pointer, dialect.link) or bool(written >> register % HI_LO & 1)


def ends_block(instruction: Instruction) -> bool:
    return instruction.control not in (Control.NEXT, Control.INTERRUPT)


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
    """A program cut into basic blocks, for the translator."""

    def __init__(self, program: Program, interrupts: Mapping[int, Interrupt]) -> None:
        self._program = program
        self.target = program.target_of
        self.needs: list[RegisterSet] = []
        self.writes: list[RegisterSet] = []
        for instruction in program.instructions:
            read = registers_read(instruction, interrupts)
            needed = register_set(each for each in read if not is_defined(each, 0, program.dialect))
            self.needs.append(0 if program.dialect.is_standard else needed)
            self.writes.append(register_set(registers_written(instruction, interrupts)))
        self.blocks = self._split()
        if not program.dialect.is_standard:
            for start, known in solve({0: 0}, self._onward, and_).items():
                self.blocks[start].assumes = known

    def take_out_skips(self) -> dict[int, Block]:
        """Removes the short blocks that a beq or bne skips, if they cannot fault and define no register anew.

        Gives them by the index of that branch. A block that some label operand leads to is left in.
        """
        instructions, skips = self._program.instructions, {}
        targets = set(map(self.target, range(len(instructions))))
        for before, block in pairwise(list(self.blocks.values())):
            branch, skipped = before.end - 1, instructions[block.start : block.end]
            if (
                instructions[branch].operation.native in ("beq", "bne")
                and self.target(branch) == block.end
                and block.start not in targets
                and len(skipped) <= _LONGEST_SKIP
                and all(each.operation.computes and each.destination for each in skipped)
                and not (block.needs | block.writes) & ~before.known_at_end
            ):
                skips[branch] = self.blocks.pop(block.start)
        return skips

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

    def _onward(self, start: int, known: RegisterSet) -> list[tuple[int, RegisterSet]]:
        """A call is expected to return to the instruction after it."""
        block = self.blocks[start]
        following = {*successors(self._program, block.end - 1), *successors(self._program, block.end - 1, True)}
        return [(each, known | block.needs | block.writes) for each in following]
