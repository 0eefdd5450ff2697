"""Real code that notices, as a program runs, what is no fault in itself but explains one.

It records a `jr` that returns from a call a second time, and the operands with which an instruction first gives
another value than MiSaSiM 2.31 would. It changes nothing that the program can see.
"""

import enum
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from asm.dialect import HI
from asm.machine import layout
from asm.machine.encoder import ZERO, Code
from asm.machine.layout import A, B, C, Registers
from asm.program import Instruction, Program

# The words of the record. A place is an instruction's index plus one, so that 0 means none.
_INTERRUPTS, _STRAY_PLACE, _STRAY_TARGET, _STRAY_INTERRUPTS = range(4)
# The last multiplication or division, and a bit each for whether its Lo and its Hi may differ.
_LAST_PLACE, _LAST_FIRST, _LAST_SECOND, _LAST_DIFFERS = range(4, 8)
_LO_BIT, _HI_BIT = 1, 2
_HEAD = 8
# Then four words an instruction. _CALLS is 0 until a jal links it, and then 1 + twice the calls not yet returned from.
_CALLS, _PLACE, _FIRST, _SECOND = range(4)
_EACH = 4


class Watching(enum.Flag):
    NOTHING = 0
    RETURNS = enum.auto()
    VALUES = enum.auto()
    # Only for standard MIPS: see conventions.py.
    CONVENTIONS = enum.auto()


class StrayReturn(NamedTuple):
    """The `jr` went to the address that the `jal` had linked, though that call was over. Both are indexes."""

    jr: int
    jal: int
    interrupts_before: int


class Sighting(NamedTuple):
    """Instruction `reader` gave a value that `source` computed: itself, or the mult or div before an mfhi or mflo."""

    reader: int
    source: int
    first: int
    second: int


def record_bytes(program: Program) -> int:
    # A jal that comes last links one more.
    return 4 * _word(len(program.instructions) + 1, 0)


def stray_return_in(record: Sequence[int]) -> StrayReturn | None:
    if not record[_STRAY_PLACE]:
        return None
    return StrayReturn(record[_STRAY_PLACE] - 1, record[_STRAY_TARGET] // 4 - 1, record[_STRAY_INTERRUPTS])


def sightings_in(record: Sequence[int]) -> list[Sighting]:
    columns = (record[_HEAD + word :: _EACH] for word in (_PLACE, _FIRST, _SECOND))
    rows = enumerate(zip(*columns, strict=False))
    return [Sighting(index, place - 1, first, second) for index, (place, first, second) in rows if place]


class Watch:
    def __init__(self, code: Code, registers: Registers, program: Program, watching: Watching) -> None:
        self._code = code
        self._program = program
        self._registers = registers
        self._returns = Watching.RETURNS in watching
        self._values = Watching.VALUES in watching
        # A program that names an address may jump to it as often as it likes.
        self._named = {*program.data.values()}
        self._named.update(each.value for each in program.instructions if "i" in each.operation.operands)

    def after_interrupt(self) -> None:
        if self._returns:
            self._load(A, _INTERRUPTS)
            self._code.immediate("addiu", A, A, 1)
            self._store(A, _INTERRUPTS)

    def at_call(self, index: int, target: int | None) -> None:
        link = self._program.address_of(index + 1)
        # A jal to the next instruction is a way to learn an address, not a call.
        if self._returns and link != target and link not in self._named:
            with self._until_set(_STRAY_PLACE):
                self._load(A, _word(index + 1, _CALLS))
                self._code.immediate("ori", A, A, 1)
                self._code.immediate("addiu", A, A, 2)
                self._store(A, _word(index + 1, _CALLS))

    def at_return(self, index: int) -> None:
        """Writes code that notices a second return from one call. A holds 4 times the target's index, and is kept."""
        if not self._returns:
            return
        code, calls = self._code, layout.WATCH + 4 * _word(0, _CALLS)
        with self._until_set(_STRAY_PLACE):
            code.shift("sll", B, A, 2)
            code.access("lw", B, calls, B, C)
            with code.unless("beq", B):
                code.immediate("addiu", B, B, -2)
                with code.unless("bgez", B):
                    self._store(A, _STRAY_TARGET)
                    self._copy(_INTERRUPTS, _STRAY_INTERRUPTS)
                    code.constant(B, index + 1)
                    self._store(B, _STRAY_PLACE)
                code.shift("sll", A, A, 2)
                code.access("sw", B, calls, A, C)
                code.shift("srl", A, A, 2)

    def before(self, index: int, instruction: Instruction) -> None:
        """Comes after the test that the instruction's registers are defined."""
        if not self._values:
            return
        operation = instruction.operation
        if operation.compute_hi:
            self._test_hi_and_lo(instruction)
            # A store is slow, and needless while nothing differs.
            self._load(B, _LAST_DIFFERS)
            self._code.compute("or", B, B, A)
            with self._code.unless("beq", B):
                self._store(A, _LAST_DIFFERS)
                self._remember_operands(index, instruction, _LAST_PLACE)
        elif operation.moves:
            self._load(C, _LAST_DIFFERS)
            self._code.immediate("andi", C, C, _HI_BIT if operation.moves == HI else _LO_BIT)
            with self._code.unless("beq", C), self._until_set(_word(index, _PLACE)):
                for offset in range(3):
                    self._copy(_LAST_PLACE + offset, _word(index, _PLACE) + offset)
        elif self._test_result(instruction):
            with self._code.unless("beq", C), self._until_set(_word(index, _PLACE)):
                self._remember_operands(index, instruction, _word(index, _PLACE))

    def _test_result(self, instruction: Instruction) -> bool:
        """Leaves C nonzero if the result differs. False if it never can, and no code was written."""
        code, native = self._code, instruction.operation.native
        if native not in ("addu", "subu", "sllv", "sltu") or (native == "addu" and 0 in instruction.sources):
            return False
        first, second = self._operands(instruction)
        if native == "sltu":
            code.compute("xor", C, first, second)
            code.shift("srl", C, C, 31)
        elif native == "sllv":
            code.compute("sllv", C, first, second)
            code.compute("srav", C, C, second)
            code.compute("xor", C, C, first)
        else:
            # It wrapped if the result lies on the wrong side of the first operand.
            code.compute(native, C, first, second)
            code.compute("slt", C, C, first)
            code.compute("slt", B, *((second, ZERO) if native == "addu" else (ZERO, second)))
            code.compute("xor", C, C, B)
        return True

    def _test_hi_and_lo(self, instruction: Instruction) -> None:
        """Leaves the bits in A."""
        code, name = self._code, instruction.operation.native
        first, second = self._operands(instruction)
        if name == "divu":
            code.compute("or", A, first, second)
            code.shift("sra", A, A, 31)
        elif name == "div":
            # Only the lowest word divided by -1 has a quotient that does not fit.
            code.compute_with("xor", A, first, -(1 << 31), C)
            code.compute("nor", B, second)
            code.compute("or", A, A, B)
            code.immediate("sltiu", A, A, 1)
        else:
            # Hi and Lo are free to use, since the instruction itself writes them next.
            if name == "mul":
                code.constant(C, 0)
            else:
                code.compute(name, ZERO, first, second)
                code.compute("mfhi", C)
            code.compute("mult", ZERO, first, second)
            code.compute("mflo", A)
            code.shift("sra", A, A, 31)
            code.compute("mfhi", B)
            code.compute("xor", A, A, B)
            code.compute("sltu", A, ZERO, A)
            code.compute("sltu", C, ZERO, C)
            code.shift("sll", C, C, 1)
            code.compute("or", A, A, C)

    def _operands(self, instruction: Instruction) -> tuple[int, int]:
        first = self._registers.read(instruction.sources[0], A)
        if instruction.sources[1:]:
            return first, self._registers.read(instruction.sources[1], B)
        self._code.constant(B, instruction.value)
        return first, B

    def _remember_operands(self, index: int, instruction: Instruction, word: int) -> None:
        for offset, register in enumerate(self._operands(instruction), 1):
            self._store(register, word + offset)
        self._code.constant(A, index + 1)
        self._store(A, word)

    @contextmanager
    def _until_set(self, word: int) -> Iterator[None]:
        self._load(C, word)
        with self._code.unless("bne", C):
            yield

    def _load(self, register: int, word: int) -> None:
        self._code.access("lw", register, layout.WATCH + 4 * word, ZERO, C)

    def _store(self, register: int, word: int) -> None:
        self._code.access("sw", register, layout.WATCH + 4 * word, ZERO, C)

    def _copy(self, source: int, destination: int) -> None:
        self._load(B, source)
        self._store(B, destination)


def _word(index: int, word: int) -> int:
    return _HEAD + _EACH * index + word
