"""What led up to a fault of assembly, as data. Steps count the instructions that have run, from 1."""

from typing import NamedTuple


class Value(NamedTuple):
    # As the student would name it: `$t5`, `Hi`, `Board+8`, or `memory[99996]` outside the data.
    place: str
    value: int
    # None for a register.
    address: int | None = None


class Executed(NamedTuple):
    """One instruction as it ran."""

    step: int
    line: int
    address: int
    # Without its label and comment.
    text: str
    read: tuple[Value, ...] = ()
    wrote: tuple[Value, ...] = ()
    # How many words its interrupt defined.
    filled: int = 0


class Origin(NamedTuple):
    """Where the value of a register came from."""

    register: Value
    # Its last write. While that only moved the value, the write from which it was moved follows.
    writes: tuple[Executed, ...]


class Overrun(NamedTuple):
    """A store whose address was reckoned from one label, and that landed in another's data."""

    store: Executed
    label: str
    label_bytes: int
    # From the label to the address, so negative for a store before its start.
    offset: int
    landed_in: str


class Clues(NamedTuple):
    last_steps: tuple[Executed, ...] = ()
    origins: tuple[Origin, ...] = ()
    overruns: tuple[Overrun, ...] = ()
