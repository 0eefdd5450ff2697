"""Why a run stopped, worked out from the machine's state and put in a student's words."""

from collections.abc import Mapping
from typing import NamedTuple, Protocol

from asm.flow import register_written, registers_read
from asm.interrupts import Interrupt
from asm.isa import HI_LO, LINK, STACK_POINTER, STACK_TOP, TEXT_START, Instruction, Program, address_of, signed


class Halt(NamedTuple):
    """The end of a run. `kind` is a kind of fault, or empty if the program returned as it should."""

    kind: str
    line: int = 0
    message: str = ""


RETURNED = Halt("")


class State(Protocol):
    program: Program
    interrupts: Mapping[int, Interrupt]
    memory_bytes: int
    index: int

    def register(self, number: int) -> int | None: ...

    def word(self, address: int) -> int | None: ...


def after_leaving(state: State, target: int) -> Halt:
    """The current instruction ran, and led to `target`, where there is no instruction."""
    program, instruction = state.program, state.program.instructions[state.index]
    if instruction.name == "jr" and target == program.return_address:
        stack_pointer = state.register(STACK_POINTER)
        if stack_pointer == STACK_TOP:
            return RETURNED
        message = (
            f"The program returned with $29 = {stack_pointer}, not {STACK_TOP}. "
            "Undo every change to the stack pointer before the last jr."
        )
        return Halt("stack-not-restored", instruction.line, message)
    end = address_of(len(program.instructions))
    if instruction.name == "jr":
        message = (
            f"jr went to ${instruction.sources[0]} = {target}, which is neither an instruction ({TEXT_START} to "
            f"{end - 4}, in steps of 4) nor the return address ({program.return_address}). "
            "Check what last wrote that register."
        )
    elif target == end:
        message = "The program ran past its last instruction. End it with jr to the address that $31 held at the start."
    else:
        message = (
            f"{instruction.name} went to address {target}, where there is no instruction. "
            "Its target must be a label in the code."
        )
    return Halt("bad-jump", instruction.line, message)


def before_running(state: State) -> Halt:
    """The current instruction cannot run."""
    instruction = state.program.instructions[state.index]
    kind, message = _cause(state, instruction)
    return Halt(kind, instruction.line, message)


def out_of_steps(state: State, limit: int) -> Halt:
    program, instruction = state.program, state.program.instructions[state.index]
    read = dict.fromkeys(number for number in registers_read(instruction, state.interrupts) if 0 < number < HI_LO)
    values = ", ".join(f"${number} = {value}" for number in read if (value := state.register(number)) is not None)
    message = (
        f"The program was still running after the limit of {limit:,} instructions{values and f' (here {values})'}. "
        "Look for a loop around this line whose exit is never met."
    )
    calls = any(each.name == "jal" for each in program.instructions)
    if calls and not any(LINK in each.sources for each in program.instructions if each.name != "jr"):
        message += " Note that jal overwrites $31, and the program never saves it."
    return Halt("step-limit", instruction.line, message)


def _cause(state: State, instruction: Instruction) -> tuple[str, str]:
    name = instruction.name
    for number in registers_read(instruction, state.interrupts):
        if state.register(number) is None:
            return "undefined-register", _undefined_register(state, name, number)
    if name == "swi":
        return _bad_interrupt(state, instruction.value)
    if "m" in instruction.operation.operands and (cause := _bad_access(state, instruction)):
        return cause
    if name in ("div", "divu"):
        dividend, divisor = instruction.sources
        return "divide-by-zero", (
            f"{name} divided ${dividend} = {state.register(dividend)} by ${divisor} = 0. Test the divisor first."
        )
    if instruction.destination == 0:
        return "write-to-zero", f"{name} wrote to $0, which is always zero. The first operand is the one written."
    raise AssertionError(f"line {instruction.line} stopped without a cause")


def _undefined_register(state: State, name: str, number: int) -> str:
    if number == HI_LO:
        return f"{name} read {name[2:].title()} before any mult or div had run. Put one before it."
    lines = [each.line for each in state.program.instructions if register_written(each, state.interrupts) == number]
    writers = f"line {lines[0]} writes it, but had not run yet" if lines else "no line writes it"
    return (
        f"{name} read ${number}, which has no value: {writers}. "
        f"Registers do not start at zero; set it first, as with addi ${number}, $0, 0."
    )


def _bad_interrupt(state: State, number: int) -> tuple[str, str]:
    if number not in state.interrupts:
        return "bad-interrupt", f"There is no swi {number}. Use {' or '.join(map(str, state.interrupts)) or 'none'}."
    for operand in state.interrupts[number].operands:
        if (value := state.register(operand.register)) not in operand.allowed:
            return operand.fault, f"swi {number} got ${operand.register} = {value}, which must be {operand.meaning}."
    raise AssertionError(f"swi {number} stopped without a cause")


def _bad_access(state: State, instruction: Instruction) -> tuple[str, str] | None:
    name, base = instruction.name, instruction.sources[-1]
    base_value = state.register(base) or 0
    address = signed(base_value + instruction.value)
    label = state.program.name_of_data(address)
    made_of = f"offset {instruction.value}, ${base} = {base_value}"
    did = f"{name} used address {address} ({f'{label}: {made_of}' if label else made_of})"
    if name in ("lw", "sw") and address % 4:
        return "unaligned", f"{did}, which is not a multiple of 4. Multiply a word's index by 4, as with sll by 2."
    if not 0 <= address < state.memory_bytes:
        return "bad-address", f"{did}, outside the memory of 0 to {state.memory_bytes - 1}. Check the index's range."
    if name == "sw" or state.word(address) is not None:
        return None
    if name == "sb":
        advice = "sb reads the word that it changes, so define that word first, with sw or .word."
    elif label:
        advice = ".alloc only reserves words: store to this one first, or declare it with .word."
    else:
        advice = "It lies outside the declared data: check the index's range, or store to it first."
    return "undefined-memory", f"{did}, whose word was never written. {advice}"
