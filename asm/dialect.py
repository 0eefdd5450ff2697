"""What a dialect of assembly supplies: its registers, syntax, instructions and memory layout."""

import enum
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from asm.diagnostics import Token

WORD_MASK = 0xFFFFFFFF
MEMORY_BYTES = 1 << 20
# Hi and Lo are numbered after the other registers. They are written together, so in sets they count as one.
HI, LO = 32, 33
HI_LO = HI
# Then come the floating-point registers and the condition flags, in a dialect that has them.
FLOATS, FLAGS = range(34, 66), range(66, 74)

GROUPS = ("arithmetic", "logic", "shift", "branch", "jump", "load", "store", "transfer")


def signed(value: int, bits: int = 32) -> int:
    half = 1 << bits - 1
    return (value + half) % (2 * half) - half


class Control(enum.Enum):
    """Where control goes after an instruction."""

    NEXT = "to the next instruction"
    BRANCH = "to its label, or else to the next instruction"
    JUMP = "to its label"
    CALL = "to its label, with the next instruction's address in the link register"
    INDIRECT = "to the address in its register"
    INTERRUPT = "to a library routine, and then to the next instruction"


class Operation(NamedTuple):
    """A row of an instruction set. It is pickled with its program, so its functions cannot be lambdas."""

    name: str
    # A letter an operand: d is written, s is read, i is an immediate, m is offset($base), l is where to go.
    # D and S are a floating-point register that is written or read, E and T a pair of them, and C and F a flag.
    operands: str
    group: str
    # The MIPS32 instruction that does the same with registers, without trapping on overflow.
    native: str = ""
    # From two unbounded numbers: the destination's value, Lo if it writes Hi and Lo, or whether a branch is taken.
    compute: Callable[[int, int], int] | None = None
    compute_hi: Callable[[int, int], int] | None = None
    # Whether those two get their operands as unsigned.
    unsigned: bool = False
    # Whether a second operand of 0 is a fault.
    divides: bool = False
    # HI or LO, if it copies that to its destination.
    moves: int | None = None
    also_writes: int | None = None
    # The bytes that it loads or stores.
    width: int = 0
    control: Control = Control.NEXT
    # Whether it is our addition, which the dialect's own simulator refuses.
    is_extension: bool = False
    # What it does, in the names of `form`.
    help: str = ""
    # Whether a result that does not fit in a signed word is a fault.
    overflows: bool = False
    # Whether it may keep all or part of what it writes: the destination, or else Hi and Lo.
    merges: bool = False
    # Whether it is a fault when `compute` is true, or always if it has none.
    traps: bool = False

    @property
    def form(self) -> str:
        """How it is written, such as `lw $d, N($s)`."""
        names = {"d": "$d", "s": "{}", "i": "N", "m": "N({})", "l": "Label", "C": "Flag", "F": "Flag"}
        names |= {"D": "$fd", "E": "$fd", "S": "{}", "T": "{}"}
        kinds = ["$f" if letter in "ST" else "$" for letter in self.operands if letter in "smST"]
        sources = [kind + name for kind, name in zip(kinds, "st", strict=False)]
        return f"{self.name} {', '.join(names[letter] for letter in self.operands)}".format(*sources).rstrip()

    @property
    def also_reads(self) -> int | None:
        return HI_LO if self.moves or (self.merges and self.also_writes == HI_LO) else None

    @property
    def is_of_a_byte(self) -> bool:
        """Whether it loads or stores just one byte. Others that need no alignment move part of a word."""
        return self.native in ("lb", "lbu", "sb")

    @property
    def computes(self) -> bool:
        """Whether `result` gives the value of its destination."""
        return self.compute is not None and "d" in self.operands

    @property
    def falls_through(self) -> bool:
        """Whether the next instruction can run directly after it."""
        return self.control in (Control.NEXT, Control.BRANCH, Control.INTERRUPT)

    def result(self, first: int, second: int, half: int | None = None) -> int:
        """The word that it computes from its registers and then its immediate. `half` chooses HI or LO."""
        compute = self.compute_hi if half == HI else self.compute
        assert compute is not None
        return signed(compute(first & WORD_MASK, second & WORD_MASK) if self.unsigned else compute(first, second))


class Statement(NamedTuple):
    """A line of source, in tokens."""

    labels: list[Token]
    opcode: Token | None
    operands: list[Token]


class Syntax(NamedTuple):
    """How a dialect's source is read."""

    parse: Callable[[Iterable[str]], Iterator[Statement]]
    without_comment: Callable[[str], str]
    # The value of a token, or None if it is not a number, or not a register.
    number: Callable[[str], int | None]
    register: Callable[[str], int | None]
    # How these lines of source write each register, by its number.
    register_names: Callable[[Iterable[str]], list[str]]
    # Puts those names in a message that is written with numbered registers.
    with_names: Callable[[str, Sequence[str]], str]


class Dialect(NamedTuple):
    name: str
    syntax: Syntax
    operations: Mapping[str, Operation]
    # The form and the help of each.
    directives: Mapping[str, tuple[str, str]]
    # The conventional name of each register, without its $.
    registers: tuple[str, ...]
    stack_pointer: int
    link: int
    # A program starts at its first instruction, which has this address.
    text_start: int
    data_start: int
    stack_top: int
    # A program ends by jumping here, unless its code reaches further: see `Program.return_address`.
    return_address: int
    # The registers that advice may give a new use, the most suitable first.
    spare_registers: tuple[int, ...]
    # The calling convention. A function must leave the saved registers as it found them.
    argument_registers: tuple[int, ...]
    result_register: int
    saved_registers: tuple[int, ...]
    # Mnemonics and snippets of code that tips offer, by what they are for.
    idioms: Mapping[str, str]
    # The form and the help of each mnemonic that stands for other instructions.
    pseudo_instructions: Mapping[str, tuple[str, str]] = {}
    # The register that those use for themselves.
    assembler_register: int | None = None
    # Whether it is standard MIPS: all starts as zero, register 0 may be written, and a division by 0 does nothing.
    is_standard: bool = False
    # The lowest address of the data, the first of the heap, the most bytes of each, and registers that start set.
    data_bottom: int = 0
    heap_start: int = 0
    data_bytes: int = 0
    stack_bytes: int = 0
    first_registers: tuple[tuple[int, int], ...] = ()
    # Where its own tools map devices, which are refused.
    devices: range = range(0)
    # Whether to run past the last instruction is a clean end.
    may_run_off: bool = False
    # The system calls that use only their first argument and give nothing, so that they can be served later.
    deferrable_calls: tuple[int, ...] = ()
    # Whether the memory ends where the heap does, and what the address of a double must be a multiple of.
    guards_heap: bool = False
    double_alignment: int = 8

    def address_of(self, index: int) -> int:
        return self.text_start + 4 * index
