"""Why a run stopped, worked out from the machine's state and put in a student's words."""

from collections.abc import Mapping
from enum import Enum
from typing import NamedTuple, Protocol

from asm.dialect import HI, HI_LO, Control, Dialect, signed
from asm.flow.blocks import registers_read, registers_written
from asm.interrupts import Interrupt
from asm.machine.monitors import StrayReturn
from asm.program import DataLabels, Instruction, Program


class HaltKind(str, Enum):
    """The ways in which the machine itself ends a run. An interrupt may name others."""

    RETURNED = ""
    UNDEFINED_REGISTER = "undefined-register"
    UNDEFINED_MEMORY = "undefined-memory"
    UNALIGNED = "unaligned"
    BAD_ADDRESS = "bad-address"
    DIVIDE_BY_ZERO = "divide-by-zero"
    OVERFLOW = "overflow"
    TRAP = "trap"
    STACK_OVERFLOW = "stack-overflow"
    WRITE_TO_ZERO = "write-to-zero"
    BAD_JUMP = "bad-jump"
    STACK_NOT_RESTORED = "stack-not-restored"
    BAD_INTERRUPT = "bad-interrupt"
    STEP_LIMIT = "step-limit"

    def __str__(self) -> str:
        return self.value


class Halt(NamedTuple):
    """The end of a run. `kind` is a kind of fault, or empty if the program returned as it should."""

    kind: str
    line: int = 0
    # What happened, and apart from it what to do about it.
    message: str = ""
    tip: str = ""


RETURNED = Halt(HaltKind.RETURNED)


class State(Protocol):
    program: Program
    interrupts: Mapping[int, Interrupt]
    memory_bytes: int
    index: int

    def register(self, number: int) -> int | None: ...

    def word(self, address: int) -> int | None: ...

    def protecting_line(self, address: int) -> int | None: ...

    def stray_return(self) -> StrayReturn | None: ...


def after_leaving(state: State, target: int) -> Halt:
    """The current instruction ran, and led to `target`, where there is no instruction."""
    program, instruction = state.program, state.program.instructions[state.index]
    dialect, name, is_indirect = program.dialect, instruction.name, instruction.control is Control.INDIRECT
    if is_indirect and target == program.return_address:
        stack_pointer = state.register(dialect.stack_pointer)
        if stack_pointer == dialect.stack_top:
            return RETURNED
        message = f"The program returned with ${dialect.stack_pointer} = {stack_pointer}, not {dialect.stack_top}."
        tip = f"Undo every change to the stack pointer before the last {name}."
        return Halt(HaltKind.STACK_NOT_RESTORED, instruction.line, message, tip)
    end, last, link = program.address_of(len(program.instructions)), program.instructions[-1], f"${dialect.link}"
    if is_indirect and target == end and last.control is Control.CALL:
        message = f"{name} went back to just after the {last.name} on line {last.line}, which is the last instruction."
        tip = (
            f"That {last.name} overwrote {link}: save {link} before it, "
            f"and end the program with {name} to the saved address."
        )
    elif is_indirect:
        message = (
            f"{name} went to ${instruction.sources[0]} = {target}, which is neither an instruction "
            f"({dialect.text_start} to {end - 4}, in steps of 4) nor the return address ({program.return_address})."
        )
        tip = "Check what last wrote that register."
    elif target == end:
        message = "The program ran past its last instruction."
        tip = f"End it with {dialect.idioms['return']} to the address that {link} held at the start."
    else:
        message = f"{instruction.name} went to address {target}, where there is no instruction."
        tip = "Its target must be a label in the code."
    return Halt(HaltKind.BAD_JUMP, instruction.line, message, tip)


def before_running(state: State) -> Halt:
    """The current instruction cannot run."""
    instruction = state.program.instructions[state.index]
    kind, message, tip = _cause(state, instruction)
    return Halt(kind, instruction.line, message, tip)


def out_of_steps(state: State, limit: int) -> Halt:
    instruction = state.program.instructions[state.index]
    read = dict.fromkeys(number for number in registers_read(instruction, state.interrupts) if 0 < number < HI_LO)
    values = ", ".join(f"${number} = {value}" for number in read if (value := state.register(number)) is not None)
    here = f" (here {values})" if values and not state.stray_return() else ""
    message = f"The program was still running after the limit of {limit:,} instructions{here}."
    return Halt(
        HaltKind.STEP_LIMIT, instruction.line, message, "Look for a loop around this line whose exit is never met."
    )


def _cause(state: State, instruction: Instruction) -> tuple[str, str, str]:
    name = instruction.name
    for number in registers_read(instruction, state.interrupts):
        if state.register(number) is None:
            return HaltKind.UNDEFINED_REGISTER, *_undefined_register(state, instruction, number)
    if instruction.control is Control.INTERRUPT:
        return _bad_interrupt(state, name, instruction.value)
    if instruction.operation.width and (cause := _bad_access(state, instruction)):
        return cause
    if instruction.operation.divides:
        dividend, divisor = instruction.sources
        message = f"{name} divided ${dividend} = {state.register(dividend)} by ${divisor} = 0."
        return HaltKind.DIVIDE_BY_ZERO, message, "Test the divisor first."
    if instruction.destination == 0:
        return (
            HaltKind.WRITE_TO_ZERO,
            f"{name} wrote to $0, which is always zero.",
            "The first operand is the one written.",
        )
    raise AssertionError(f"line {instruction.line} stopped without a cause")


def _undefined_register(state: State, instruction: Instruction, number: int) -> tuple[str, str]:
    name, interrupts, dialect = instruction.name, state.interrupts, state.program.dialect
    if number == HI_LO:
        half = "Hi" if instruction.operation.moves == HI else "Lo"
        return f"{name} read {half} before any {dialect.idioms['write Hi and Lo']} had run.", "Put one before it."
    writers = [each for each in state.program.instructions if number in registers_written(each, interrupts)]
    setters = [each for each in writers if number not in registers_read(each, interrupts)]
    if setters:
        why = f"line {setters[0].line} writes it, but had not run yet"
    elif writers == [instruction]:
        why = "only this line writes it, and it reads the old value first"
    else:
        why = "every line that writes it reads the old value first" if writers else "no line writes it"
    return (
        f"{name} read ${number}, which has no value: {why}.",
        f"{_sentence(first_value_tip(dialect, instruction, number))}.",
    )


def _sentence(text: str) -> str:
    return text[0].upper() + text[1:]


def first_value_tip(dialect: Dialect, instruction: Instruction, number: int) -> str:
    """How to give a register its first value. It suggests zero, unless zero would be the next fault."""
    if instruction.control is Control.INDIRECT:
        copy = dialect.idioms["copy"].format(number, dialect.link)
        return f"to return through it, first save the return address with {copy}"
    is_base = "m" in instruction.operation.operands and instruction.sources[-1] == number and not instruction.value
    is_divisor = instruction.operation.divides and instruction.sources[1] == number
    how = "" if is_base or is_divisor else f", as with {dialect.idioms['clear'].format(number)}"
    return f"registers do not start at zero; set it first{how}"


def interrupts_tip(name: str, interrupts: Mapping[int, Interrupt]) -> str:
    if not interrupts:
        return f"this program is run without interrupts, so it cannot use {name}"
    return f"use {' or '.join(map(str, interrupts))}"


def _bad_interrupt(state: State, name: str, number: int) -> tuple[str, str, str]:
    if number not in state.interrupts:
        return (
            HaltKind.BAD_INTERRUPT,
            f"There is no {name} {number}.",
            f"{_sentence(interrupts_tip(name, state.interrupts))}.",
        )
    for operand in state.interrupts[number].operands:
        if not operand.allows(value := state.register(operand.register) or 0):
            message = f"{name} {number} got ${operand.register} = {value}, which must be {operand.requirement}."
            # An empty kind would pass for a proper return.
            return operand.fault or HaltKind.BAD_INTERRUPT, message, operand.tip
    raise AssertionError(f"{name} {number} stopped without a cause")


def _bad_access(state: State, instruction: Instruction) -> tuple[str, str, str] | None:
    name, base, program = instruction.name, instruction.sources[-1], state.program
    operation, idioms, base_value = instruction.operation, program.dialect.idioms, state.register(base) or 0
    address = signed(base_value + instruction.value)
    label = DataLabels(program).name_of(address)
    made_of = f"offset {instruction.value}, ${base} = {base_value}"
    did = f"{name} used address {address} ({f'{label}: {made_of}' if label else made_of})"
    if address % operation.width:
        tip = f"Multiply a word's index by 4, as with {idioms['shift left']} by 2."
        of_bytes = [each for each in program.instructions if each.operation.is_of_a_byte]
        if same := next((each for each in of_bytes if each.value == instruction.value != 0), None):
            tip = f"{name} moves a whole word, but line {same.line} uses this data a byte at a time."
        elif of_bytes:
            tip += f" If this data is bytes, {name} is too wide for it."
        return HaltKind.UNALIGNED, f"{did}, which is not a multiple of {operation.width}.", tip
    if not 0 <= address < state.memory_bytes:
        return (
            HaltKind.BAD_ADDRESS,
            f"{did}, outside the memory of 0 to {state.memory_bytes - 1}.",
            "Check the index's range.",
        )
    if operation.group == "store" and (line := state.protecting_line(address)) is not None:
        given = f"by the {idioms['interrupt']} on line {line}" if line else "at the start"
        message = f"{did}, but these words were given {given} and may only be read."
        return HaltKind.BAD_ADDRESS, message, "Check the address, and keep your own values in other words."
    is_closed = program.usable is not None and not any(address in each for each in program.usable)
    if is_closed and state.word(address) is None:
        message = f"{did}, but this assignment allows memory only for the input and the results."
        return HaltKind.BAD_ADDRESS, message, "Check the index's range, and keep your own values in registers."
    if (operation.group == "store" and operation.width == 4) or state.word(address) is not None:
        return None
    where, tip = _undefined_word(state, instruction, address)
    return HaltKind.UNDEFINED_MEMORY, f"{did}, {where}.", tip


def _undefined_word(state: State, instruction: Instruction, address: int) -> tuple[str, str]:
    """Where a word without a value lies, and the tip. The instruction is a load, or a store to part of the word."""
    dialect, labels, never = state.program.dialect, DataLabels(state.program), "whose word was never written"
    store, define, reserve = (dialect.idioms[each] for each in ("store word", "define", "reserve"))
    data = range(dialect.data_start, state.program.data_end)
    store_first = f"{instruction.name} reads the word that it changes, so define that word first, with {store}"
    is_store, is_indexed = instruction.operation.group == "store", instruction.value in data
    if address in data:
        if (meant := labels.over(instruction.value)) and labels.over(address) != meant:
            return f"which is outside {meant.name}, in a word that was never written", "Check the index's range."
        if is_store:
            return never, f"{store_first} or {define}."
        return never, f"{reserve} only reserves words: store to this one first, or declare it with {define}."
    stack = range(state.register(dialect.stack_pointer) or 0, dialect.stack_top)
    on_stack = not is_indexed and (instruction.sources[-1] == dialect.stack_pointer or address in stack)
    if is_store and (on_stack or not data):
        return never, f"{store_first}."
    if on_stack:
        return never, "Check that each load from the stack has the offset of its store."
    if not data:
        return never, "The program declares no data: check the address, or store to it first."
    outside = f"which is outside the data ({data[0]} to {data[-1]}), in a word that was never written"
    if is_indexed:
        return outside, "Check the index's range."
    return outside, f"Check the index's range. If the address is meant, store a whole word there first, with {store}."
