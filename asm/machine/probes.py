"""Real code that a debugger needs: it pauses before marked instructions, and keeps a stack of the open calls.

A marked instruction has a list of tests in guest memory, so marks change with no new translation. Each test begins with
the address of the code that reads its value, and the list ends with the address at which the instruction goes on.
"""

from collections.abc import Callable
from typing import NamedTuple

from asm.dialect import HI, HI_LO, LO
from asm.machine import layout
from asm.machine.encoder import ZERO, Code
from asm.machine.layout import BUDGET_REGISTER, A, B, C, Registers
from asm.program import Program

# Deeper calls are not recorded.
DEEPEST_CALL = 1 << 18
# layout.MARKS has two words an instruction: the address of its first test, and whether the block from there has any.
FIRST_TEST, BLOCK_IS_MARKED = range(2)


class GuestTest(NamedTuple):
    """The guest pauses if the value, less `low`, is at most `span` as an unsigned word."""

    reader: int
    low: int
    span: int
    # What the report's WHERE is to hold.
    where: int
    # For the reader of words.
    address: int


class Readers(NamedTuple):
    """Real addresses of code."""

    registers: dict[int, int]
    word: int


def stack_offset(program: Program) -> int:
    """layout.CALLS holds four times the depth, a count of open calls by the index they return to, and the stack."""
    return 4 * (len(program.instructions) + 2)


class Probes:
    def __init__(self, code: Code, registers: Registers, program: Program) -> None:
        self._code = code
        self._program = program
        self._registers = registers
        self._depth, self._open, self._stack = layout.CALLS, layout.CALLS + 4, layout.CALLS + stack_offset(program)
        self._readable = (0, *registers.used, HI, LO)

    def before_block(self, start: int, escape: Callable[[], None]) -> None:
        self._code.access("lw", C, layout.MARKS + 4 * (2 * start + BLOCK_IS_MARKED), ZERO, C)
        with self._code.unless("beq", C):
            escape()

    def before_instruction(self, index: int) -> None:
        self._code.access("lw", C, layout.MARKS + 4 * (2 * index + FIRST_TEST), ZERO, C)
        with self._code.unless("beq", C):
            self._code.jump("test")
        self._code.label(("tested", index))

    def before_interrupt(self, refund: int) -> None:
        """Reports the budget, of which `refund` was charged for instructions that have not run yet."""
        self._code.immediate("addiu", A, BUDGET_REGISTER, refund)
        self._code.access("sw", A, layout.REPORT + 4 * layout.BUDGET, ZERO, C)

    def at_call(self, index: int, target: int | None) -> None:
        # A jal to the next instruction is a way to learn an address, not a call.
        if target == self._program.address_of(index + 1):
            return
        code, link = self._code, 4 * (index + 1)
        code.access("lw", A, self._depth, ZERO, C)
        code.compute_with("sltu", B, A, 4 * DEEPEST_CALL, B)
        with code.unless("beq", B):
            code.constant(B, link)
            code.access("sw", B, self._stack, A, C)
            code.immediate("addiu", A, A, 4)
            code.access("sw", A, self._depth, ZERO, C)
            code.access("lw", A, self._open + link, ZERO, C)
            code.immediate("addiu", A, A, 1)
            code.access("sw", A, self._open + link, ZERO, C)

    def at_return(self) -> None:
        """Writes code that ends a call and those within it. A holds 4 times the target's index, and is kept."""
        code, pop = self._code, object()
        code.access("lw", B, self._open, A, C)
        with code.unless("beq", B):
            code.label(pop)
            code.access("lw", B, self._depth, ZERO, C)
            code.immediate("addiu", B, B, -4)
            code.access("sw", B, self._depth, ZERO, C)
            code.access("lw", B, self._stack, B, C)
            code.compute_with("addu", C, B, self._open, C)
            code.immediate("lw", B, C, 0)
            code.immediate("addiu", B, B, -1)
            code.immediate("sw", B, C, 0)
            code.compute_with("addu", B, A, self._open, B)
            code.branch("bne", B, C, pop)

    def write_tests(self) -> Readers:
        """Writes the code that runs an instruction's list of tests. C points at the current test."""
        code = self._code

        def load(register: int, name: str) -> None:
            code.immediate("lw", register, C, 4 * GuestTest._fields.index(name))

        for number in self._readable:
            code.label(("read", number))
            if number < HI_LO:
                code.compute("addu", A, self._registers.read(number, A))
            else:
                code.compute("mfhi" if number == HI else "mflo", A)
            code.jump("compare")
        code.label("read a word")
        load(A, "address")
        code.immediate("lw", A, A, 0)
        code.label("compare")
        load(B, "low")
        code.compute("subu", A, A, B)
        load(B, "span")
        code.compute("sltu", B, B, A)
        with code.unless("bne", B):
            load(A, "where")
            code.jump("stop")
        code.immediate("addiu", C, C, 4 * len(GuestTest._fields))
        code.label("test")
        load(A, "reader")
        code.jump_to_register(A)
        return Readers({each: code.address(("read", each)) for each in self._readable}, code.address("read a word"))
