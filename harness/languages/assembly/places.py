"""What a stepper can be told to stop at: lines, conditions, registers and words."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from asm.machine.machine import Machine
from asm.machine.rewindable import Mark

_LOWEST, _HIGHEST = -(1 << 31), (1 << 31) - 1


@dataclass(frozen=True)
class Register:
    # 32 is Hi and 33 is Lo.
    number: int

    def value(self, machine: Machine) -> int | None:
        return machine.register(self.number)


@dataclass(frozen=True)
class Word:
    # Of any of its bytes.
    address: int

    @property
    def aligned(self) -> int:
        return self.address & ~3

    def value(self, machine: Machine) -> int | None:
        return machine.word(self.address)


@dataclass(frozen=True)
class Byte(Word):
    def value(self, machine: Machine) -> int | None:
        """The byte, from 0 to 255."""
        word = machine.word(self.address)
        return None if word is None else word >> 8 * (self.address & 3) & 0xFF


Place = Register | Word


class Comparison(NamedTuple):
    """Compares the signed value of a register or word with a number. It is false while that is undefined."""

    place: Place
    operator: Literal["==", "!=", "<", "<=", ">", ">="]
    number: int

    def __call__(self, machine: Machine) -> bool:
        value, (low, high) = self.place.value(machine), self._bounds()
        return value is not None and (low <= value <= high) != (self.operator == "!=")

    def _bounds(self) -> tuple[int, int]:
        number = self.number
        low = {"<": _LOWEST, "<=": _LOWEST, ">": number + 1}.get(self.operator, number)
        high = {">": _HIGHEST, ">=": _HIGHEST, "<": number - 1}.get(self.operator, number)
        return max(low, _LOWEST), min(high, _HIGHEST)

    def mark(self, index: int) -> Mark:
        low, high = self._bounds()
        if isinstance(self.place, Byte):
            # The guest compares only whole words.
            return Mark(index)
        if low > high:
            # No word is within the bounds, so it holds always or never. $0 is never 1.
            return Mark(index) if self.operator == "!=" else Mark(index, 0, 1, 1)
        if self.operator == "!=":
            low, high = high + 1, low - 1
        if isinstance(self.place, Word):
            return Mark(index, low=low, high=high, address=self.place.address)
        return Mark(index, self.place.number, low, high)


class Breakpoint(NamedTuple):
    """Stops before the line runs. The guest tests a Comparison itself. Any other condition costs a pause each time."""

    line: int
    condition: Callable[[Machine], bool] | None = None

    def holds(self, machine: Machine) -> bool:
        return self.condition is None or self.condition(machine)

    def mark(self, index: int) -> Mark:
        return self.condition.mark(index) if isinstance(self.condition, Comparison) else Mark(index)
