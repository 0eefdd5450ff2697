"""The stretch of the data that each label stands for: from its address to the next label's."""

from bisect import bisect_right
from typing import NamedTuple

from asm.program import Program


class Extent(NamedTuple):
    name: str
    start: int
    end: int


class DataLabels:
    """Of several labels on one address, the last names it."""

    def __init__(self, program: Program) -> None:
        names = {address: name for name, address in program.data_labels.items() if address < program.data_end}
        self._starts = sorted(names)
        ends = [*self._starts[1:], program.data_end]
        self.extents = [Extent(names[start], start, end) for start, end in zip(self._starts, ends, strict=False)]

    def over(self, address: int) -> Extent | None:
        index = bisect_right(self._starts, address) - 1
        return self.extents[index] if index >= 0 and address < self.extents[index].end else None

    def at(self, address: int) -> Extent | None:
        extent = self.over(address)
        return extent if extent and extent.start == address else None

    def name_of(self, address: int) -> str:
        """Such as `Table+8`, or `memory[99996]` where there is no label."""
        if not (extent := self.over(address)):
            return f"memory[{address}]"
        return f"{extent.name}+{address - extent.start}" if address > extent.start else extent.name
