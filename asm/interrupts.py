"""How a caller supplies the library routines behind `swi`."""

from collections.abc import Callable
from typing import NamedTuple


class Operand(NamedTuple):
    register: int
    allowed: range
    # The kind of fault when the value is not allowed, and what the register should hold.
    fault: str
    meaning: str
    tip: str = ""

    @property
    def bits(self) -> int:
        return (len(self.allowed) - 1).bit_length()


class Interrupt(NamedTuple):
    """`serve` gets the source line of the `swi` and the operands' values, and returns the value for `result`."""

    operands: tuple[Operand, ...]
    result: int
    serve: Callable[..., int]


class Refusal(Exception):
    """Raised by `serve` to stop the program with a fault. It may be asked again, and must then refuse again."""

    def __init__(self, kind: str, message: str, tip: str = "") -> None:
        self.kind = kind
        self.message = message
        self.tip = tip
