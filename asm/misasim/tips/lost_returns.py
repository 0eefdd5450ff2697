"""What to say when a jr has gone astray because a jal overwrote its return address."""

from collections import defaultdict
from collections.abc import Mapping

from asm.flow.blocks import register_copied, registers_read, registers_written
from asm.flow.control import callees, reached, successors
from asm.interrupts import Interrupt
from asm.machine.monitors import StrayReturn
from asm.misasim.dialect import LINK, STACK_POINTER
from asm.program import Program

_ON_THE_STACK = (
    "Keep $31 on the stack around each jal of this routine: put addi $29, $29, -4 and sw $31, 0($29) before it, "
    "and lw $31, 0($29) and addi $29, $29, 4 after it. Then return with jr $31."
)


def stray_return_cause(program: Program, stray: StrayReturn) -> str:
    jr, jal, landing = (program.instructions[index] for index in (stray.jr, stray.jal, stray.jal + 1))
    return (
        f"A return address was lost: the jal on line {jal.line} overwrote $31, so the jr on line {jr.line} "
        f"went back to line {landing.line}, though that call was already over."
    )


def stray_return_tip(program: Program, interrupts: Mapping[int, Interrupt], stray: StrayReturn) -> str:
    """Where to keep $31: in a register if the routine has one way in and never calls itself, else on the stack."""
    instructions = program.instructions
    everything = range(len(instructions))
    before: defaultdict[int, list[int]] = defaultdict(list)
    for index in everything:
        for following in successors(program, index, over_calls=True):
            before[following].append(index)
    entries = reached([stray.jr], before.__getitem__) & {0, *callees(program, everything)}
    if len(entries) != 1:
        return _ON_THE_STACK
    (entry,) = entries
    inside = reached([entry], lambda index: [*successors(program, index, over_calls=True), *callees(program, [index])])
    if before[entry] or entry in callees(program, inside):
        return _ON_THE_STACK

    written = [number for each in instructions for number in registers_written(each, interrupts)]
    for instruction in instructions[entry:]:
        if "l" in instruction.operation.operands or instruction.name == "jr" or instruction.destination == LINK:
            break
        saved = instruction.destination
        if saved and register_copied(instruction) == LINK and written.count(saved) == 1:
            return f"Line {instruction.line} saved the address in ${saved}, so return with jr ${saved}."
    taken = {*written, STACK_POINTER, *(number for each in instructions for number in registers_read(each, interrupts))}
    for row in interrupts.values():
        taken |= {*row.results, *(operand.register for operand in row.operands)}
    free = next((number for number in reversed(range(1, LINK)) if number not in taken), None)
    if free is None:
        return _ON_THE_STACK
    return (
        f"Make add ${free}, $31, $0 the first instruction of the routine that starts on line "
        f"{instructions[entry].line}, and return from it with jr ${free}."
    )
