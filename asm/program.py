"""An assembled program, and the labels of its addresses."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from asm.diagnostics import Remark
from asm.dialect import Control, Dialect, Operation


class Instruction(NamedTuple):
    operation: Operation
    line: int
    destination: int | None
    # In the order written, so the base of a load or store is the last.
    sources: tuple[int, ...]
    # The immediate, offset or target address, as a signed word.
    value: int
    # The mnemonic on the line, if this is part of what a pseudo-instruction stands for, and which part, from 0.
    pseudo: str = ""
    part: int = 0

    @property
    def name(self) -> str:
        return self.operation.name

    @property
    def control(self) -> Control:
        return self.operation.control

    @property
    def calls_system(self) -> bool:
        return self.operation.control is Control.INTERRUPT and not self.operation.operands

    @property
    def reads(self) -> tuple[int, ...]:
        """Every register whose value it uses, with both of a pair."""
        letters = [letter for letter in self.operation.operands if letter in "smSTF"]
        seconds = [source + 1 for source, letter in zip(self.sources, letters, strict=False) if letter == "T"]
        also = self.operation.also_reads
        return (*self.sources, *seconds, *(() if also is None else (also,)))

    @property
    def writes(self) -> tuple[int, ...]:
        """Every register that it may change, with both of a pair."""
        second = self.destination + 1 if self.destination and "E" in self.operation.operands else None
        return tuple(each for each in (self.destination, second, self.operation.also_writes) if each is not None)

    @property
    def interrupt(self) -> int | None:
        """The number of the library routine that it calls, if it calls one."""
        return self.value if self.operation.control is Control.INTERRUPT else None


class File(NamedTuple):
    """One of a program's files. Their lines are numbered straight through, so the first file's keep their numbers."""

    name: str
    first_line: int


def place_of(line: int, files: Sequence[File]) -> tuple[str, int]:
    """The name of the file that holds a line, and its number there."""
    name, first_line = next((file for file in reversed(files) if file.first_line <= line), File("", 1))
    return name, line - first_line + 1


class Program(NamedTuple):
    instructions: tuple[Instruction, ...]
    # The words that the source gives a value, by address.
    data: dict[int, int]
    code_labels: dict[str, int]
    data_labels: dict[str, int]
    # The address after the last word that the source defines or reserves.
    data_end: int
    lines: tuple[str, ...]
    dialect: Dialect
    # The index of the instruction at which a run starts, and the registers that a caller has set by then.
    entry: int = 0
    first_registers: tuple[tuple[int, int], ...] = ()
    # If memory is confined: the only addresses that it may use, besides the words that a puzzle defines.
    usable: tuple[range, ...] | None = None
    files: tuple[File, ...] = ()
    # If others' files are built with the first: how many lines that one has.
    own_lines: int | None = None

    @property
    def return_address(self) -> int:
        """A jump to this address ends the program."""
        return max(self.dialect.return_address, self.address_of(len(self.instructions)))

    def target_of(self, index: int) -> int | None:
        """The index of the instruction that this one's label names."""
        instruction = self.instructions[index]
        return self.index_at(instruction.value) if "l" in instruction.operation.operands else None

    def index_at(self, address: int) -> int | None:
        index, misaligned = divmod(address - self.dialect.text_start, 4)
        return index if not misaligned and 0 <= index < len(self.instructions) else None

    def starts_line(self, index: int) -> bool:
        return index == 0 or self.instructions[index - 1].line != self.instructions[index].line

    def ends_statement(self, index: int) -> bool:
        """Whether it is the last or only instruction that a statement stands for."""
        return index + 1 == len(self.instructions) or not self.instructions[index + 1].part

    def has(self, control: Control) -> bool:
        return any(each.control is control for each in self.instructions)

    def address_of(self, index: int) -> int:
        return self.dialect.address_of(index)

    def labels_of_code(self) -> dict[int, str]:
        """The label of each address in the code that has one. Of several, it is the first."""
        return {address: label for label, address in reversed(self.code_labels.items())}

    def register_names(self) -> list[str]:
        """How the source writes each register, by its number."""
        return self.dialect.syntax.register_names(self.lines)


class _Outcome(NamedTuple):
    program: Program | None
    remarks: list[Remark]


class Assembly(_Outcome):
    """`program` is None if any remark is an error."""

    # Where there can be several files, these place the remarks even if there is no program.
    lines: tuple[str, ...] = ()
    files: tuple[File, ...] = ()


class Extent(NamedTuple):
    """The data that a label stands for: from its address to the next label's."""

    name: str
    start: int
    end: int


class DataLabels:
    """Finds the label of an address in the data. Of several labels on one address, it is the last."""

    def __init__(self, program: Program, bytes_beyond: int = 0) -> None:
        """The `bytes_beyond` the end of the data are one more extent, without a name."""
        names = {address: name for name, address in program.data_labels.items() if address < program.data_end}
        names |= {program.data_end: ""} if bytes_beyond else {}
        self._starts = sorted(names)
        ends = [*self._starts[1:], program.data_end + bytes_beyond]
        self.extents = [Extent(names[start], start, end) for start, end in zip(self._starts, ends, strict=False)]

    def over(self, address: int) -> Extent | None:
        index = bisect_right(self._starts, address) - 1
        return self.extents[index] if index >= 0 and address < self.extents[index].end else None

    def at(self, address: int) -> Extent | None:
        extent = self.over(address)
        return extent if extent and extent.start == address else None

    def name_of(self, address: int) -> str | None:
        """Such as `Table+8`."""
        if not (extent := self.over(address)):
            return None
        return f"{extent.name}+{address - extent.start}" if address > extent.start else extent.name
