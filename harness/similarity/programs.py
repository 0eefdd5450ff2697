"""What a caller hands in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple


class InterruptUse(NamedTuple):
    """The registers that one `swi` reads, and those that it writes."""

    reads: tuple[int, ...]
    writes: tuple[int, ...]


@dataclass(frozen=True)
class Program:
    # Programs with the same id have one author, and are never paired.
    id: str
    label: str
    part: str
    # "mips", "c" or "python". Any other language is compared as text.
    language: str
    file: str
    # With LF line ends.
    source: str
    # By instruction, in the program's order, on the fields that the whole class was given.
    executions: Sequence[int] = ()
    # Each failed trial's number or failed check's name, with the kind of its fault.
    failures: Sequence[tuple[int | str, str]] = ()
    # By the number after `swi`. One that is not listed is taken to read $1 to $4, and perhaps to write them.
    interrupts: Mapping[int, InterruptUse] = field(default_factory=dict)


class Starter(NamedTuple):
    """Text that every student was given."""

    part: str
    language: str
    source: str
