"""Notes on a program that assembles: instructions that must fault, and results that differ from real MIPS."""

from collections import Counter
from collections.abc import Iterable, Mapping

from asm.diagnostics import Remark, Token
from asm.dialect import HI_LO, Control
from asm.flow.blocks import register_set, registers_read, swi_may_write_memory
from asm.flow.constants import Known, known_before_each
from asm.interrupts import Interrupt
from asm.machine.faults import first_value_tip, interrupts_tip
from asm.machine.monitors import Sighting
from asm.misasim.departures import Departure, departure_at, departure_in_source
from asm.program import DataLabels, Instruction, Program

_MOST_CERTAIN_FAULTS = 100
# A program that packs bits may wrap on most of its lines, and a few of them make the point.
_MOST_DEPARTURES_OF_A_KIND = 5

# Why, and a tip.
_Reason = tuple[str, str]


def notes_on_source(program: Program, interrupts: Mapping[int, Interrupt], memory_bytes: int) -> list[Remark]:
    # These notes are on MiSaSiM's faults and values. Standard MIPS gets its own as it runs.
    if program.dialect.is_standard:
        return []
    certain_faults = CertainFaults(program, interrupts, memory_bytes)
    # Most programs have no note even on hopeful terms, and so need no graph.
    if not _notes_from(program, certain_faults, known_before_each(program, interrupts, hopeful=True)):
        return []
    return _notes_from(program, certain_faults, known_before_each(program, interrupts))


def _notes_from(program: Program, certain_faults: "CertainFaults", facts: Iterable[Known]) -> list[Remark]:
    notes: list[Remark] = []
    departures = []
    for index, known in enumerate(facts):
        if len(notes) < _MOST_CERTAIN_FAULTS and (fault := certain_faults.at(index, known)):
            notes.append(_note(program, index, *fault))
        if departure := departure_in_source(program, index, known):
            departures.append((index, departure))
    return _with_own_names(program, notes + _few_of_each_kind(program, departures))


def notes_on_run(program: Program, sightings: Iterable[Sighting]) -> list[Remark]:
    """Notes on the values of one run that MiSaSiM would compute otherwise, worded as in `notes_on_source`."""
    found = ((each.reader, departure_at(program, each)) for each in sightings)
    departures = [(index, departure) for index, departure in found if departure]
    return _with_own_names(program, _few_of_each_kind(program, departures))


def _with_own_names(program: Program, notes: list[Remark]) -> list[Remark]:
    names, with_names = program.register_names() if notes else [], program.dialect.syntax.with_names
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
    opcode = next(program.dialect.syntax.parse([program.lines[line - 1]])).opcode
    assert opcode is not None
    return Remark("note", Token(opcode.text, line, opcode.column), message, tip)


class CertainFaults:
    """Finds the instructions that must fault whenever they run."""

    def __init__(self, program: Program, interrupts: Mapping[int, Interrupt], memory_bytes: int) -> None:
        self._program = program
        self._idioms = program.dialect.idioms
        self._data_labels = DataLabels(program)
        self._interrupts = interrupts
        self._memory_bytes = memory_bytes
        # An unknown interrupt gets its own note. What it was meant to write should not cause more.
        self._has_unknown_interrupt = any(
            each.control is Control.INTERRUPT and each.value not in interrupts for each in program.instructions
        )
        stores_word = any(
            each.operation.group == "store" and each.operation.width == 4 for each in program.instructions
        )
        self._stores_words = stores_word or swi_may_write_memory(program, interrupts)

    def at(self, index: int, known: Known) -> tuple[str, str] | None:
        """A message and a tip, if this instruction must fault."""
        instruction = self._program.instructions[index]
        if reason := self._cannot_run(instruction, known) or self._leads_nowhere(index, known):
            return f"this faults whenever it runs: {reason[0]}", reason[1]
        if instruction.operation.group == "branch" and (reason := self._bad_target(instruction.value)):
            return f"this faults whenever it branches: {reason[0]}", reason[1]
        return None

    def _cannot_run(self, instruction: Instruction, known: Known) -> _Reason | None:
        if instruction.destination == 0:
            return "it writes to $0, which is always zero", "the first operand is the one written"
        for number in registers_read(instruction, self._interrupts):
            if register_set([number]) & ~known.maybe_written and not self._has_unknown_interrupt:
                if number == HI_LO:
                    return f"no {self._idioms['write Hi and Lo']} can have run before it", "put one before it"
                return f"it reads ${number} before any line has given it a value", first_value_tip(
                    self._program.dialect, instruction, number
                )
        if instruction.control is Control.INTERRUPT:
            return self._bad_interrupt(instruction.name, instruction.value, known)
        if instruction.operation.divides and known.constants.get(instruction.sources[1]) == 0:
            return f"it divides by ${instruction.sources[1]}, which is 0", "the second operand is the divisor"
        return self._bad_access(instruction, known) if "m" in instruction.operation.operands else None

    def _bad_interrupt(self, name: str, number: int, known: Known) -> _Reason | None:
        if number not in self._interrupts:
            return f"there is no {name} {number}", interrupts_tip(name, self._interrupts)
        for operand in self._interrupts[number].operands:
            value = known.constants.get(operand.register)
            if value is not None and not operand.allows(value):
                return f"${operand.register} is {value}, and must be {operand.requirement}", ""
        return None

    def _bad_access(self, instruction: Instruction, known: Known) -> _Reason | None:
        row, address, data = instruction.operation, known.address(instruction), self._program.data
        if address is not None and address % row.width:
            return f"address {address} is not a multiple of {row.width}", "an offset counts bytes, and a word has 4"
        if address is not None and not 0 <= address < self._memory_bytes:
            return f"address {address} is outside the memory of 0 to {self._memory_bytes - 1}", ""
        if self._stores_words or (data if address is None else address & ~3 in data):
            return None
        store, define = self._idioms["store word"], self._idioms["define"]
        if address is not None and self._program.data_labels and not self._data_labels.over(address):
            return (
                f"address {address} is outside the data, and no {store} defines its word",
                "check the offset and the index",
            )
        reads = f"{row.name} reads the word that it changes" if row.group == "store" else "it reads a word"
        return (
            f"{reads}, and no {store} or {define} defines that word",
            f"store the whole word first, or declare it with {define}",
        )

    def _leads_nowhere(self, index: int, known: Known) -> _Reason | None:
        program, instruction = self._program, self._program.instructions[index]
        if instruction.control in (Control.JUMP, Control.CALL):
            return self._bad_target(instruction.value)
        if instruction.control is Control.INDIRECT:
            target = known.constants.get(instruction.sources[0])
            if target is None or target == program.return_address or program.index_at(target) is not None:
                return None
            return f"${instruction.sources[0]} is {target}, where there is no instruction", ""
        if index + 1 == len(program.instructions) and instruction.operation.group != "branch":
            tip = f"end it with {self._idioms['return']} to the address that ${program.dialect.link} held at first"
            return "the program runs past its last instruction", tip
        return None

    def _bad_target(self, address: int) -> _Reason | None:
        program = self._program
        if program.index_at(address) is not None:
            return None
        if address == program.address_of(len(program.instructions)):
            tip = f"put an instruction there, such as the {self._idioms['return']} that returns"
            return "its target is past the last instruction", tip
        if address in program.data_labels.values():
            return "its target is a label of data", "jump to a label in the code"
        return f"there is no instruction at address {address}", "the target must be a label in the code"
