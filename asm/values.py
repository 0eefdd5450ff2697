"""What an instruction computes: here, on a 32-bit machine, and in MiSaSiM 2.31, whose numbers are unbounded."""

import operator
from collections.abc import Callable

from asm.dialect import WORD_MASK, signed

_UNBOUNDED: dict[str, Callable[[int, int], int]] = {
    "addu": operator.add,
    "subu": operator.sub,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "nor": lambda first, second: ~(first | second),
    "slt": lambda first, second: int(first < second),
    "sltu": lambda first, second: int(first < second),
    "sllv": lambda first, second: first << second % 32,
    "srlv": lambda first, second: (first & WORD_MASK) >> second % 32 if second % 32 else first,
    "srav": lambda first, second: first >> second % 32,
}


def computes(native: str) -> bool:
    """Whether this `Operation.native` gives one register a value from two operands."""
    return native in _UNBOUNDED


def results(native: str, first: int, second: int) -> tuple[int, int]:
    """Ours, and MiSaSiM's."""
    theirs = _UNBOUNDED[native](first, second)
    return int(first & WORD_MASK < second & WORD_MASK) if native == "sltu" else signed(theirs), theirs


def moved_results(reader: str, source: str, first: int, second: int) -> tuple[int, int]:
    """What mfhi or mflo gives after the `Operation.native` named `source`: ours, and MiSaSiM's."""
    left, right = (first & WORD_MASK, second & WORD_MASK) if source.endswith("u") else (first, second)
    if source.startswith("mul"):
        ours, theirs = (left * right, 0 if source == "mul" else left * right >> 32), (first * second, 0)
    else:
        ours, theirs = divmod(left, right), divmod(first, second)
    return signed(ours[reader == "mfhi"]), theirs[reader == "mfhi"]
