"""Lost return addresses: which programs may have one, and what to say when a jr has gone astray."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from asm.flow.blocks import reached, register_copied, registers_read, registers_written
from asm.interrupts import Interrupt
from asm.machine.monitors import StrayReturn
from asm.misasim.dialect import LINK, STACK_POINTER
from asm.program import Program

_ON_THE_STACK = (
    "Keep $31 on the stack around each jal of this routine: put addi $29, $29, -4 and sw $31, 0($29) before it, "
    "and lw $31, 0($29) and addi $29, $29, 4 after it. Then return with jr $31."
)


def next_in_routine(program: Program, index: int) -> list[int]:
    """Steps over a call, and ends at a return."""
    instruction = program.instructions[index]
    following = [index + 1] if instruction.name not in ("j", "jr") and index + 1 < len(program.instructions) else []
    target = program.index_at(instruction.value) if instruction.name in ("j", "beq", "bne") else None
    return following if target is None else [*following, target]


def callees(program: Program, indexes: Iterable[int]) -> set[int]:
    calls = (program.instructions[index] for index in indexes if program.instructions[index].name == "jal")
    return {target for call in calls if (target := program.index_at(call.value)) is not None}


def may_lose_return_address(program: Program) -> bool:
    """Whether some path leads from a jal, once its call is over, to jr $31 without restoring $31."""
    instructions = program.instructions
    after_calls = reached(
        (index for index, each in enumerate(instructions) if each.name == "jal"),
        lambda index: () if instructions[index].destination == LINK else next_in_routine(program, index),
    )
    return any(instructions[index].name == "jr" and instructions[index].sources == (LINK,) for index in after_calls)


def stray_return_cause(program: Program, stray: StrayReturn) -> str:
    jr, jal, landing = (program.instructions[index] for index in (stray.jr, stray.jal, stray.jal + 1))
    return (
        f"A return address was lost: the jal on line {jal.line} overwrote $31, so the jr on line {jr.line} "
        f"went back to line {landing.line}, though that call was already over."
    )


def stray_return_tip(program: Program, interrupts: Mapping[int, Interrupt], stray: StrayReturn) -> str:
    """A register will do where the routine has one way in and never calls itself. The stack always does."""
    instructions = program.instructions
    everything = range(len(instructions))
    before: defaultdict[int, list[int]] = defaultdict(list)
    for index in everything:
        for following in next_in_routine(program, index):
            before[following].append(index)
    entries = reached([stray.jr], before.__getitem__) & {0, *callees(program, everything)}
    if len(entries) != 1:
        return _ON_THE_STACK
    (entry,) = entries
    inside = reached([entry], lambda index: [*next_in_routine(program, index), *callees(program, [index])])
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
