"""Notes on a program that assembles: instructions that must fault, and results that differ from real MIPS."""

from collections import Counter
from collections.abc import Iterable, Mapping

from asm.diagnostics import Remark, Token
from asm.dialect import HI_LO
from asm.flow.blocks import register_set, registers_read, swi_may_write_memory
from asm.flow.constants import Known, known_before_each
from asm.interrupts import Interrupt
from asm.machine.faults import first_value_tip, interrupts_tip
from asm.machine.monitors import Sighting
from asm.misasim.departures import Departure, departure_at, departure_in_source
from asm.misasim.dialect import address_of
from asm.misasim.syntax import parse, register_names, with_names
from asm.program import DataLabels, Instruction, Program

_MOST_CERTAIN_FAULTS = 100
# A program that packs bits may wrap on most of its lines, and a few of them make the point.
_MOST_DEPARTURES_OF_A_KIND = 5

# Why, and a tip.
_Reason = tuple[str, str]


def notes_on_source(program: Program, interrupts: Mapping[int, Interrupt], memory_bytes: int) -> list[Remark]:
    certain_faults = CertainFaults(program, interrupts, memory_bytes)
    notes: list[Remark] = []
    departures = []
    for index, known in enumerate(known_before_each(program, interrupts)):
        if len(notes) < _MOST_CERTAIN_FAULTS and (fault := certain_faults.at(index, known)):
            notes.append(_note(program, index, *fault))
        if departure := departure_in_source(program, index, known):
            departures.append((index, departure))
    return _with_own_names(program, notes + _few_of_each_kind(program, departures))


def notes_on_run(program: Program, sightings: Iterable[Sighting]) -> list[Remark]:
    """Where the source shows a departure too, the note is the same."""
    found = ((each.reader, departure_at(program, each)) for each in sightings)
    departures = [(index, departure) for index, departure in found if departure]
    return _with_own_names(program, _few_of_each_kind(program, departures))


def _with_own_names(program: Program, notes: list[Remark]) -> list[Remark]:
    names = register_names(program.lines) if notes else []
    return [each._replace(message=with_names(each.message, names), tip=with_names(each.tip, names)) for each in notes]


def _few_of_each_kind(program: Program, departures: Iterable[tuple[int, Departure]]) -> list[Remark]:
    notes = []
    seen: Counter[str] = Counter()
    for index, (kind, message, tip) in departures:
        seen[kind] += 1
        if seen[kind] <= _MOST_DEPARTURES_OF_A_KIND:
            notes.append(_note(program, index, message, tip))
    return notes


def _note(program: Program, index: int, message: str, tip: str) -> Remark:
    line = program.instructions[index].line
    opcode = next(parse([program.lines[line - 1]])).opcode
    assert opcode is not None
    return Remark("note", Token(opcode.text, line, opcode.column), message, tip)


class CertainFaults:
    def __init__(self, program: Program, interrupts: Mapping[int, Interrupt], memory_bytes: int) -> None:
        self._program = program
        self._interrupts = interrupts
        self._memory_bytes = memory_bytes
        # An unknown swi gets its own note. What it was meant to write should not cause more.
        self._has_unknown_swi = any(
            each.name == "swi" and each.value not in interrupts for each in program.instructions
        )
        has_sw = any(each.name == "sw" for each in program.instructions)
        self._stores_words = has_sw or swi_may_write_memory(program, interrupts)

    def at(self, index: int, known: Known) -> tuple[str, str] | None:
        """A message and a tip, if this instruction is one."""
        instruction = self._program.instructions[index]
        if reason := self._cannot_run(instruction, known) or self._leads_nowhere(index, known):
            return f"this faults whenever it runs: {reason[0]}", reason[1]
        if instruction.operation.group == "branch" and (reason := self._bad_target(instruction.value)):
            return f"this faults whenever it branches: {reason[0]}", reason[1]
        return None

    def _cannot_run(self, instruction: Instruction, known: Known) -> _Reason | None:
        name = instruction.name
        if instruction.destination == 0:
            return "it writes to $0, which is always zero", "the first operand is the one written"
        for number in registers_read(instruction, self._interrupts):
            if register_set([number]) & ~known.maybe_written and not self._has_unknown_swi:
                if number == HI_LO:
                    return "no mult or div can have run before it", "put one before it"
                return f"it reads ${number} before any line has given it a value", first_value_tip(
                    self._program.dialect, instruction, number
                )
        if name == "swi":
            return self._bad_interrupt(name, instruction.value, known)
        if name in ("div", "divu") and known.constants.get(instruction.sources[1]) == 0:
            return f"it divides by ${instruction.sources[1]}, which is 0", "the second operand is the divisor"
        return self._bad_access(instruction, known) if "m" in instruction.operation.operands else None

    def _bad_interrupt(self, name: str, number: int, known: Known) -> _Reason | None:
        if number not in self._interrupts:
            return f"there is no swi {number}", interrupts_tip(name, self._interrupts)
        for operand in self._interrupts[number].operands:
            value = known.constants.get(operand.register)
            if value is not None and not operand.allows(value):
                return f"${operand.register} is {value}, and must be {operand.requirement}", ""
        return None

    def _bad_access(self, instruction: Instruction, known: Known) -> _Reason | None:
        name, address, data = instruction.name, known.address(instruction), self._program.data
        if address is not None and name in ("lw", "sw") and address % 4:
            return f"address {address} is not a multiple of 4", "an offset counts bytes, and a word has 4"
        if address is not None and not 0 <= address < self._memory_bytes:
            return f"address {address} is outside the memory of 0 to {self._memory_bytes - 1}", ""
        if self._stores_words or (data if address is None else address & ~3 in data):
            return None
        if address is not None and self._program.data_labels and not DataLabels(self._program).name_of(address):
            return (
                f"address {address} is outside the data, and no sw defines its word",
                "check the offset and the index",
            )
        reads = "sb reads the word that it changes" if name == "sb" else "it reads a word"
        return f"{reads}, and no sw or .word defines that word", "store the whole word first, or declare it with .word"

    def _leads_nowhere(self, index: int, known: Known) -> _Reason | None:
        program, instruction = self._program, self._program.instructions[index]
        if instruction.name in ("j", "jal"):
            return self._bad_target(instruction.value)
        if instruction.name == "jr":
            target = known.constants.get(instruction.sources[0])
            if target is None or target == program.return_address or program.index_at(target) is not None:
                return None
            return f"${instruction.sources[0]} is {target}, where there is no instruction", ""
        if index + 1 == len(program.instructions) and instruction.operation.group != "branch":
            return "the program runs past its last instruction", "end it with jr to the address that $31 held at first"
        return None

    def _bad_target(self, address: int) -> _Reason | None:
        program = self._program
        if program.index_at(address) is not None:
            return None
        if address == address_of(len(program.instructions)):
            return "its target is past the last instruction", "put an instruction there, such as the jr that returns"
        if address in program.data_labels.values():
            return "its target is a label of data", "jump to a label in the code"
        return f"there is no instruction at address {address}", "the target must be a label in the code"
