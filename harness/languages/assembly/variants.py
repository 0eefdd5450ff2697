"""One program that holds many changes.

Translating a program takes as long as thirty games. So each line under test becomes a jump through a spare register,
its changes are put after the program's end, and the register's first value chooses among them.
"""

from collections.abc import Collection, Sequence

from asm.program import Instruction, Program
from harness.languages.assembly.changes import Change, named_registers


def spare_registers(program: Program, taken: Collection[int]) -> list[int]:
    dialect = program.dialect
    used = {*named_registers(program.instructions), *taken, *dict((*dialect.first_registers, *program.first_registers))}
    # System calls and results use the lowest without naming them.
    return [each for each in range(8, 32) if each not in used and each not in (dialect.stack_pointer, dialect.link)]


def places_of(change: Change) -> range:
    return range(change.place, change.place + change.replaces)


class Variants:
    """`program` behaves as `original` does, until the first values of some registers turn one change on.

    The changes were made for `model`, which is the same source with its data perhaps elsewhere.
    """

    def __init__(self, original: Program, model: Program, changes: Sequence[Change], spare: list[int]) -> None:
        operations, code = original.dialect.operations, list(original.instructions)
        registers = dict(zip(sorted({each for change in changes for each in places_of(change)}), spare, strict=False))
        pairs = zip(code, model.instructions, strict=False)
        moved = {(old.line, old.part): new.value - old.value for new, old in pairs if new.value != old.value}
        first = dict(original.first_registers)
        # For each change, the first values that choose it.
        self.choices: dict[Change, dict[int, int]] = {}

        def jump(index: int) -> Instruction:
            return Instruction(operations["j"], code[0].line, None, (), original.address_of(index))

        # The original's last instruction must not run on into the changes.
        past = len(code)
        code.append(jump(past))
        for index, register in registers.items():
            this = code[index]
            code[index] = Instruction(operations["jr"], this.line, None, (register,), 0)
            first[register] = original.address_of(len(code))
            code += this, jump(index + 1)
        for change in changes:
            # A label stays where it is, so a jump to the second of two places meets the second instruction.
            starts = enumerate(places_of(change), len(code))
            self.choices[change] = {registers[index]: original.address_of(start) for start, index in starts}
            for each in change.instructions:
                shift = moved.get((each.line, each.part))
                code.append(each._replace(value=each.value + shift) if shift else each)
            code.append(jump(change.place + change.replaces))
        code[past] = jump(len(code))
        self.program = original._replace(instructions=tuple(code), first_registers=tuple(first.items()))
