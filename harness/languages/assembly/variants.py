"""Small changes to a program, and one program that holds many of them.

Translating a program takes as long as thirty games. So each line under test becomes a jump through a spare register,
its changes are put after the program's end, and the register's first value chooses among them.
"""

from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping
from typing import NamedTuple

from asm.dialect import HI, Control, signed
from asm.program import Instruction, Program

_NEAR = 4
_NUMBER_STEPS = (1, -1, 4, -4, 2, -2)
# An operation is mistaken only for another of its family.
_FAMILIES = (
    ("add", "sub", "slt", "and", "or", "xor"),
    ("addu", "subu", "sltu", "slt", "add"),
    ("addi", "slti", "andi", "ori", "xori"),
    ("addiu", "sltiu", "slti", "andi", "ori"),
    ("sll", "srl", "sra"),
    ("sllv", "srlv", "srav"),
    ("lw", "lb", "lbu"),
    ("sw", "sb"),
    ("beq", "bne"),
    ("bltz", "blez", "bgtz", "bgez"),
    ("mfhi", "mflo"),
    ("mult", "div"),
    ("j", "jal"),
)


class Change(NamedTuple):
    """What runs in place of one instruction, or of two."""

    instructions: tuple[Instruction, ...]
    replaces: int = 1


# A change's key is the same in each assembly of one source, wherever its data lies.
Changes = Iterator[tuple[Hashable, Change]]


def likely_changes(program: Program, index: int) -> Changes:
    """Another operation or number, a register that is used nearby, no instruction, or another order."""
    this, operations = program.instructions[index], program.dialect.operations
    names = (name for family in _FAMILIES if this.name in family for name in family if name != this.name)
    for name in dict.fromkeys(names):
        if name in operations and operations[name].operands == this.operation.operands:
            yield name, Change((this._replace(operation=operations[name]),))
    if this.control is Control.NEXT and {"i", "m"} & set(this.operation.operands):
        for key, value in _numbers(this):
            yield ("number", key), Change((this._replace(value=signed(value)),))
    yield "without", Change(())
    for after in program.instructions[index + 1 : index + 2]:
        yield "later", Change((after, this), replaces=2)
    if len(set(this.sources)) == 2 and (this.name in ("sub", "subu", "slt", "sltu", "div") or this.operation.width):
        yield "reversed", Change((this._replace(sources=this.sources[::-1]),))
    yield from _with_registers(this, _nearby(program, index))


def unlikely_changes(program: Program, index: int) -> Changes:
    """Any other register, or one more instruction that sets or counts."""
    this, near = program.instructions[index], _nearby(program, index)
    yield from _with_registers(this, sorted(_named(program.instructions) - set(near)))
    add = program.dialect.operations["addi"]
    for register in filter(None, _nearby(program, index, 1)):
        for source, value in ((0, 0), (0, -1), (register, 1), (register, -1)):
            extra = Instruction(add, this.line, register, (source,), value)
            yield ("after", register, source, value), Change((this, extra))


def _numbers(this: Instruction) -> Iterable[tuple[Hashable, int]]:
    value, width = this.value, this.operation.width
    found: dict[Hashable, int] = {step: value + step for step in _NUMBER_STEPS if step % (width or 1) == 0}
    if not width:
        found |= {"negated": -value, "none": 0, "doubled": 2 * value, "halved": value // 2}
    keys = {each: key for key, each in reversed(found.items()) if each != value}
    return [(key, each) for each, key in keys.items() if this.operation.group != "shift" or 0 <= each < 32]


def _named(instructions: Iterable[Instruction]) -> set[int]:
    return {number for each in instructions for number in (*each.reads, *each.writes) if number < HI}


def _nearby(program: Program, index: int, reach: int = _NEAR) -> list[int]:
    return sorted(_named(program.instructions[max(0, index - reach) : index + reach + 1]))


def _with_registers(this: Instruction, registers: Iterable[int]) -> Changes:
    if not set(this.operation.operands) <= set("dsiml"):
        return
    for register in registers:
        if register and this.destination not in (None, register):
            yield ("into", register), Change((this._replace(destination=register),))
        for place, source in enumerate(this.sources):
            if source != register:
                sources = (*this.sources[:place], register, *this.sources[place + 1 :])
                yield ("from", place, register), Change((this._replace(sources=sources),))


def spare_registers(program: Program, taken: Collection[int]) -> list[int]:
    dialect = program.dialect
    used = {*_named(program.instructions), *taken, *dict((*dialect.first_registers, *program.first_registers))}
    # System calls and results use the lowest without naming them.
    return [each for each in range(8, 32) if each not in used and each not in (dialect.stack_pointer, dialect.link)]


class Variants:
    """`program` behaves as the original does. A register's first value turns one change on."""

    def __init__(self, original: Program, changes: Mapping[int, Mapping[Hashable, Change]], spare: list[int]) -> None:
        operations, code = original.dialect.operations, list(original.instructions)
        self._registers = dict(zip(changes, spare, strict=False))
        self._addresses: dict[tuple[int, Hashable], int] = {}
        first = dict(original.first_registers)

        def jump(line: int, index: int) -> Instruction:
            return Instruction(operations["j"], line, None, (), original.address_of(index))

        # The original's last instruction must not run on into the changes.
        end = len(code) + 1 + sum(2 + sum(len(c.instructions) + 1 for c in each.values()) for each in changes.values())
        code = [jump(each.line, end) if each == jump(each.line, len(code)) else each for each in code]
        code.append(jump(code[-1].line, end))
        for index, register in self._registers.items():
            this = original.instructions[index]
            code[index] = Instruction(operations["jr"], this.line, None, (register,), 0)
            first[register] = original.address_of(len(code))
            code += this, jump(this.line, index + 1)
            for key, change in changes[index].items():
                self._addresses[index, key] = original.address_of(len(code))
                code += *change.instructions, jump(this.line, index + change.replaces)
        self.program = original._replace(instructions=tuple(code), first_registers=tuple(first.items()))

    def choosing(self, index: int, key: Hashable) -> tuple[int, int] | None:
        """The register and the first value that choose this change, if it is here."""
        address = self._addresses.get((index, key))
        return None if address is None else (self._registers[index], address)
