"""How a caller supplies the library routines behind `swi`."""

from collections.abc import Callable, Sequence
from numbers import Integral
from reprlib import repr as short_repr
from typing import NamedTuple

from asm.dialect import signed

# The trap has an address for each instruction and each choice of operands, and they must all fit in the guest.
_MOST_TRAPPED_BITS = 12


class Operand(NamedTuple):
    register: int
    # None allows any word. Values are signed.
    allowed: range | None = None
    # The kind of fault when the value is not allowed, and what the register should hold.
    fault: str = ""
    meaning: str = ""
    tip: str = ""

    def allows(self, value: int) -> bool:
        return self.allowed is None or value in self.allowed

    @property
    def values(self) -> range:
        return range(-(1 << 31), 1 << 31) if self.allowed is None else self.allowed

    @property
    def bits(self) -> int:
        return (len(self.values) - 1).bit_length()

    @property
    def requirement(self) -> str:
        return self.meaning or f"from {self.values.start} to {self.values.stop - 1}"


class Interrupt(NamedTuple):
    """`serve` gets the operands' values. It returns None for no result, an int for one, and a sequence for several.

    It may use the machine's `line`, `register`, `word`, `define` and `protect`, and should hold the machine through
    `weakref.proxy`. With `quick` it promises to use only `line`, `answer_ahead` and `catch_up`.

    One quick interrupt, with operands of at most 8 bits, may be `foreseen`: see `Machine.answer_ahead`.
    """

    operands: tuple[Operand, ...]
    results: tuple[int, ...]
    serve: Callable[..., int | Sequence[int] | None]
    quick: bool = False
    foreseen: bool = False

    @property
    def operand_bits(self) -> int:
        return sum(operand.bits for operand in self.operands)

    @property
    def is_trapped(self) -> bool:
        """Whether it is served while the guest runs. For any other the guest stops."""
        fits = self.operand_bits <= _MOST_TRAPPED_BITS and all(each.values.step == 1 for each in self.operands)
        return self.quick and len(self.results) == 1 and fits

    def words_of(self, number: int, returned: object) -> list[int]:
        """What `serve` returned, as a signed word for each result."""
        count = len(self.results)
        if count == 0 and returned is None:
            return []
        if count == 1 and isinstance(returned, (int, Integral)):
            return [signed(int(returned))]
        if count > 1 and isinstance(returned, (tuple, Sequence)) and len(returned) == count:
            words = [signed(int(each)) for each in returned if isinstance(each, (int, Integral))]
            if len(words) == count:
                return words
        wanted = {0: "no value", 1: "1 value"}.get(count, f"{count} values")
        raise TypeError(f"swi {number} must give {wanted}, not {short_repr(returned)}")


class Refusal(Exception):
    """Raised by `serve` to stop the program with a fault."""

    def __init__(self, kind: str, message: str, tip: str = "") -> None:
        self.kind = kind
        self.message = message
        self.tip = tip


class Exit(Exception):
    """Raised by a system call to end the program as it should."""

    def __init__(self, status: int = 0) -> None:
        self.status = status


class Waiting(Exception):
    """Raised by a system call that has done nothing because its input has not come yet. It will be made again."""
