"""Why a run of standard MIPS stopped, in terms of the line as the student wrote it."""

from typing import Protocol

from asm.dialect import HI_LO, WORD_MASK, Control, signed
from asm.machine import faults
from asm.machine.faults import RETURNED, Halt, HaltKind
from asm.program import DataLabels, Instruction

# An address at most this far below the stack pointer is taken to be meant for the stack.
_LARGEST_FRAME = 1 << 16


class State(faults.State, Protocol):
    def regions(self) -> list[range]: ...


def after_leaving(state: State, target: int) -> Halt:
    """The current instruction ran, and led to `target`, where there is no instruction."""
    program, instruction = state.program, state.program.instructions[state.index]
    dialect, end = program.dialect, program.address_of(len(program.instructions))
    if target == program.return_address or (target == end and dialect.may_run_off):
        return RETURNED
    if target == end or instruction.control is not Control.INDIRECT:
        tip = f"End it with {dialect.idioms['exit']}."
        return Halt(HaltKind.BAD_JUMP, instruction.line, "The program ran past its last instruction.", tip)
    register = program.register_names()[instruction.sources[0]]
    message = f"{_name(instruction)} went to {register} = {_hex(target)}, where there is no instruction."
    tip = "Check what last wrote that register."
    if instruction.sources[0] == dialect.link:
        tip = f"Check that {register} is loaded from the same word of the stack that it was saved in."
    return Halt(HaltKind.BAD_JUMP, instruction.line, message, tip)


def before_running(state: State) -> Halt:
    """The current instruction cannot run."""
    instruction = state.program.instructions[state.index]
    operation = instruction.operation
    if operation.control is Control.INTERRUPT:
        return faults.before_running(state)
    cause = _bad_access if operation.width else _trap if operation.traps else _overflow
    kind, message, tip = cause(state, instruction)
    return Halt(kind, instruction.line, message, tip)


def _name(instruction: Instruction) -> str:
    return instruction.pseudo or instruction.name


def _hex(address: int) -> str:
    return f"{address & WORD_MASK:#010x}"


def _operands(state: State, instruction: Instruction) -> str:
    """The registers that the line names and has read but not changed, with their values, in brackets."""
    program, read = state.program, dict[int, None]()
    for part in program.instructions[state.index - instruction.part : state.index + 1]:
        read |= dict.fromkeys(part.sources[-1:] if part.operation.width else part.sources)
    for part in program.instructions[state.index - instruction.part : state.index]:
        read.pop(part.destination or 0, None)
    names, show = program.register_names(), _hex if instruction.operation.width else str
    values = [f"{names[each]} = {show(state.register(each) or 0)}" for each in read if 0 < each < HI_LO]
    return f" ({', '.join(values)})" if values else ""


def _overflow(state: State, instruction: Instruction) -> tuple[str, str, str]:
    first, second, *_ = (*(state.register(each) or 0 for each in instruction.sources), instruction.value)
    operation = instruction.operation
    assert operation.compute is not None
    total = f"{first} {'+' if operation.native == 'addu' else '-'} {second if second >= 0 else f'({second})'}"
    message = (
        f"{_name(instruction)} overflowed{_operands(state, instruction)}: "
        f"{total} is {operation.compute(first, second)}, which does not fit in a signed word."
    )
    tip = f"Check the operands. If the result should wrap around, use {operation.native}."
    if instruction.pseudo and instruction.pseudo != instruction.name:
        tip = f"This {instruction.pseudo} stands for code that has {instruction.name}. {tip}"
    return HaltKind.OVERFLOW, message, tip


def _trap(state: State, instruction: Instruction) -> tuple[str, str, str]:
    program, stopped = state.program, f"{_name(instruction)} stopped the program{_operands(state, instruction)}"
    why = program.dialect.idioms.get(f"{instruction.name} in {instruction.pseudo}")
    if not why:
        return HaltKind.TRAP, f"{stopped}.", "It is there to report an error: check how the program came to it."
    rest = (each for each in program.instructions[state.index :] if each.line == instruction.line)
    if any(each.operation.divides for each in rest):
        return HaltKind.DIVIDE_BY_ZERO, f"{stopped}: {why}.", "Test the divisor first."
    return HaltKind.OVERFLOW, f"{stopped}: {why}.", "Check the operands."


def _bad_access(state: State, instruction: Instruction) -> tuple[str, str, str]:
    program, operation = state.program, instruction.operation
    dialect, (data, stack) = program.dialect, state.regions()
    address = signed((state.register(instruction.sources[-1]) or 0) + instruction.value)
    label = DataLabels(program).name_of(address)
    did = f"{_name(instruction)}{_operands(state, instruction)} used address {_hex(address)}"
    did += f", or {label}" if label else ""
    if address & WORD_MASK in dialect.devices:
        message = f"{did}, but memory-mapped devices are not supported."
        return HaltKind.BAD_ADDRESS, message, "Use system calls to read and print."
    stack_pointer = state.register(dialect.stack_pointer) or 0
    if max(data.stop + _LARGEST_FRAME, stack_pointer - _LARGEST_FRAME) <= address < stack.start:
        message = f"The stack overflowed its {len(stack) >> 10:,} KiB: {did}."
        name = program.register_names()[dialect.stack_pointer]
        tip = (
            f"Look for a recursion that never reaches its base case, or a loop that lowers {name} and never raises it."
        )
        return HaltKind.STACK_OVERFLOW, message, tip
    if not any(address in each and address + operation.width - 1 in each for each in (data, stack)):
        if address in data or address in stack:
            return HaltKind.BAD_ADDRESS, f"{did}, and ran past the end of the memory.", "Check the index's range."
        if program.index_at(address & ~3) is not None:
            return HaltKind.BAD_ADDRESS, f"{did}, which is in the code.", "Put the label's data after .data."
        message = f"{did}, outside the data ({_span(data)}) and the stack ({_span(stack)})."
        tip = f"Check that the register holds an address, as from {dialect.idioms['load address']}, and not a value."
        is_near = any(0 <= address - each.stop < _LARGEST_FRAME for each in (data, stack))
        return HaltKind.BAD_ADDRESS, message, "Check the index's range." if is_near else tip
    alignment = dialect.double_alignment if operation.width == 8 else operation.width
    if address % alignment:
        tip = f"Multiply an index by {operation.width}, and align what {dialect.idioms['reserve']} reserves."
        return HaltKind.UNALIGNED, f"{did}, which is not a multiple of {alignment}.", tip
    lines = (state.protecting_line(each) for each in (address, address + operation.width - 1))
    if operation.group == "store" and (line := next((each for each in lines if each is not None), None)) is not None:
        given = f"by the {dialect.idioms['interrupt']} on line {line}" if line else "at the start"
        message = f"{did}, but these words were given {given} and may only be read."
        return HaltKind.BAD_ADDRESS, message, "Check the address, and keep your own values in other words."
    message = f"{did}, but this assignment allows memory only for the input and the results."
    return HaltKind.BAD_ADDRESS, message, "Check the index's range, and keep your own values in registers."


def _span(addresses: range) -> str:
    return f"{_hex(addresses[0])} to {_hex(addresses[-1])}"
