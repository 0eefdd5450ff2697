"""The one form that every language is brought to: small steps, each naming the steps that can come next."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache

MOST_STEPS = 6_000
# The first two steps of every program.
START, END = 0, 1

# A constant, or the name of a variable or register.
Operand = int | str


class TooLarge(Exception):
    """Following this program would take too long, so it is compared as text."""


@dataclass(slots=True)
class Step:
    # "branch" goes to its first successor if its operand is not zero. "store" has the operands container, address
    # and value. An operation that starts with "array" makes a container.
    operation: str
    line: int
    target: str | None = None
    operands: tuple[Operand, ...] = ()
    successors: list[int] = field(default_factory=list)
    # Whether it matters even if nothing reads its target.
    has_effect: bool = False
    # Whether its target may keep the value that it had.
    may_keep: bool = False


def first_steps() -> list[Step]:
    return [Step("start", 0), Step("end", 0)]


def is_member(operand: Operand) -> bool:
    """One variable stands for a member of every object, so `a.size - b.size` must not be taken for zero."""
    return isinstance(operand, str) and operand.startswith(".")


@lru_cache(maxsize=4096)
def digest(text: str) -> int:
    """Unlike `hash`, the same in every process."""
    return zlib.crc32(text.encode(errors="replace"))


def array_of(values: Iterable[int]) -> str:
    """The operation that makes a table of constants. Their order is easy to change, so it does not count."""
    ordered = sorted(value & 0xFFFFFFFF for value in values)
    return f"array {digest(str(ordered))}" if any(ordered) else "array"
