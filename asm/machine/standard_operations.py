"""The real code for an instruction of standard MIPS, where it is not what operations.py writes."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from asm.dialect import FLOATS, Control
from asm.interrupts import Interrupt
from asm.machine import layout
from asm.machine.encoder import ZERO, Code
from asm.machine.layout import WRITTEN_REGISTER, A, B, C, Folding, Registers
from asm.machine.memory import CLOSED
from asm.machine.monitors import Watch
from asm.machine.operations import Escape, Operations
from asm.program import Instruction, Program

if TYPE_CHECKING:
    from asm.machine.conventions import ConventionWatch

# Each copy, and the branch on its last operand that skips it.
_COPIES = {"mfc1": "", "mtc1": "", "mov": "", "movn": "beq", "movt": "beq", "movz": "bne", "movf": "bne"}
_WORD_ACCESS = {"lwc1": "lw", "swc1": "sw", "sc": "sw"}
# In the floating-point status: the last operation was invalid.
_INVALID_BIT = 16


class StandardOperations(Operations):
    def __init__(
        self,
        code: Code,
        registers: Registers,
        interrupts: Mapping[int, Interrupt],
        program: Program,
        watch: Watch,
        conventions: "ConventionWatch | None",
    ) -> None:
        super().__init__(code, registers, interrupts, layout.FOLDED_BYTES, (), watch)
        self._dialect, self._conventions = program.dialect, conventions
        self._folding = Folding(program.dialect)

    def write(self, index: int, instruction: Instruction, escape: Escape, careful: bool) -> None:
        operation, destination = instruction.operation, instruction.destination
        stem, _, formats = operation.native.partition(".")
        if instruction.calls_system:
            self._call_system(index, escape, careful)
        elif operation.control is Control.INTERRUPT:
            super().write(index, instruction, escape, careful)
        elif operation.width:
            self._load_or_store(index, instruction, escape, careful)
        elif operation.traps:
            self._test_trap(instruction, escape)
        elif destination is None or operation.also_writes:
            self._write_hi_and_lo(instruction)
        elif stem in _COPIES:
            self._copy(instruction, destination, _COPIES[stem])
        elif formats:
            self._compute_float(instruction, destination)
        elif operation.overflows:
            self._add_or_subtract(instruction, destination, escape)
        else:
            self._compute(instruction, destination)

    def _add_or_subtract(self, instruction: Instruction, destination: int, escape: Escape) -> None:
        code, native, sources = self._code, instruction.operation.native, instruction.sources
        change = sources[1] if sources[1:] else instruction.value
        if not change or (native == "addu" and not sources[0]):
            self._compute(instruction, destination)
            return
        first = self._registers.read(sources[0], A)
        # It wrapped if the result lies on the wrong side of the first operand.
        if sources[1:]:
            second = self._registers.read(sources[1], B)
            code.compute(native, C, first, second)
            code.compute("slt", A, C, first)
            code.compute("slt", B, *((second, ZERO) if native == "addu" else (ZERO, second)))
            code.compute("xor", A, A, B)
        else:
            code.compute_with(native, C, first, change, B)
            code.compute("slt", A, *((C, first) if change > 0 else (first, C)))
        with code.unless("beq", A):
            escape()
        self._registers.put(destination, C)

    def _write_hi_and_lo(self, instruction: Instruction) -> None:
        code, operation, done = self._code, instruction.operation, object()
        if not operation.also_writes:
            return
        first, second = map(self._registers.read, (*instruction.sources, 0), (A, B))
        if operation.divides:
            code.branch("beq", second, ZERO, done)
        code.compute(operation.native, ZERO, first, second)
        code.label(done)
        if instruction.destination:
            code.compute("mflo", A)
            self._registers.put(instruction.destination, A)

    def _test_trap(self, instruction: Instruction, escape: Escape) -> None:
        code, operation = self._code, instruction.operation
        if not operation.compute:
            escape()
            return
        name = "xor" if operation.native in ("teq", "tne") else "sltu" if operation.unsigned else "slt"
        first = self._registers.read(instruction.sources[0], A)
        if instruction.sources[1:]:
            code.compute(name, A, first, self._registers.read(instruction.sources[1], B))
        else:
            code.compute_with(name, A, first, instruction.value, B)
        # A is 0 for equal operands.
        with code.unless("bne" if operation.compute(0, 0) else "beq", A):
            escape()

    def _copy(self, instruction: Instruction, destination: int, skip: str) -> None:
        registers, done = self._registers, object()
        if skip:
            self._code.branch(skip, registers.read(instruction.sources[-1], A), ZERO, done)
        for half in range(len(instruction.writes)):
            registers.put(destination + half, registers.read(instruction.sources[0] + half, A))
        self._code.label(done)

    def _compute_float(self, instruction: Instruction, destination: int) -> None:
        code, letters = self._code, instruction.operation.operands
        reals = self._registers.spare_floats[: len(instruction.sources)]
        for real, source, letter in zip(reals, instruction.sources, letters[1:], strict=True):
            code.access("ldc1" if letter == "T" else "lwc1", real, layout.address_in_report(source), ZERO, C)
        name, _, source_format = instruction.operation.native.rpartition(".")
        code.compute_float("trunc.w" if name == "cvt.w" else name, source_format, *reals)
        if destination not in FLOATS:
            code.read_condition(A)
            self._registers.put(destination, A)
        elif name.endswith(".w") and name != "cvt.w":
            # A rounding that does not fit gives the largest word, as before release 6. A conversion gives the nearest.
            code.read_float_status(B)
            code.compute_with("and", B, B, 1 << _INVALID_BIT, C)
            code.from_float(A, reals[0])
            code.constant(C, (1 << 31) - 1)
            code.compute("movn", A, C, B)
            self._registers.put(destination, A)
        else:
            code.access("sdc1" if letters[0] == "E" else "swc1", reals[0], layout.address_in_report(destination), 0, C)

    def _load_or_store(self, index: int, instruction: Instruction, escape: Escape, careful: bool) -> None:
        code, registers, operation = self._code, self._registers, instruction.operation
        code.compute_with("addu", A, registers.read(instruction.sources[-1], A), instruction.value, B)
        self._folding.write(code)
        words, name = 1, _WORD_ACCESS.get(operation.native, operation.native)
        if operation.width == 8:
            words, name = 2, "sw" if operation.group == "store" else "lw"
            code.immediate("andi", B, A, self._dialect.double_alignment - 1)
            with code.unless("beq", B):
                escape()
            self._check_word(index, instruction, escape, careful)
            code.immediate("addiu", A, A, 4)
        self._check_word(index, instruction, escape, careful)
        for half in range(words):
            offset = layout.DATA + 4 * (half + 1 - words)
            if operation.group == "store":
                code.immediate(name, registers.read(instruction.sources[0] + half, B), A, offset)
            elif instruction.destination:
                real = registers.read(instruction.destination, B) if operation.merges else B
                code.immediate(name, real, A, offset)
                registers.put(instruction.destination + half, real)
        if operation.group == "store" and instruction.destination:
            code.constant(A, 1)
            registers.put(instruction.destination, A)

    def _check_word(self, index: int, instruction: Instruction, escape: Escape, careful: bool) -> None:
        """A holds the guest's address, and is kept. Only the careful copy gets past a word that was never written."""
        code, is_store = self._code, instruction.operation.group == "store"
        self._word_number(min(instruction.operation.width, 4))
        self._read_shadow()
        with code.unless("bgtz" if is_store else "bne", C):
            if not careful:
                escape()
                return
            self._test_bounds(escape)
            if is_store:
                code.to_float(self._registers.spare_floats[0], A)
                self._define_word(escape)
                code.from_float(A, self._registers.spare_floats[0])
                return
            code.access("lbu", C, layout.GUARD, B, C)
            code.immediate("andi", C, C, CLOSED)
            with code.unless("beq", C):
                escape()
            if self._conventions:
                self._conventions.at_unwritten_load(index)

    def _test_bounds(self, escape: Escape) -> None:
        """Escapes on a bad address, or on one between the end of the data and the floor of the stack."""
        code = self._code
        with code.unless("bne", B):
            escape()
        code.compute_with("sltu", C, A, layout.FOLDED_BYTES - self._dialect.stack_bytes, C)
        with code.unless("beq", C):
            code.access("lw", C, layout.REPORT + 4 * layout.DATA_LIMIT, ZERO, C)
            code.compute("sltu", C, A, C)
            with code.unless("bne", C):
                escape()

    def _call_system(self, index: int, escape: Escape, careful: bool) -> None:
        """The guest does not stop: it puts what a service may use in the report, traps, and takes that back."""
        code, registers, passed = self._code, self._registers, layout.system_registers(self._dialect)
        if careful:
            self._escape_if_raised(escape)
        code.constant(C, layout.REPORT)
        for register in passed:
            code.immediate("sw", registers.read(register, A), C, 4 * register)
        code.immediate("sw", WRITTEN_REGISTER, C, 4 * layout.WRITTEN)
        code.from_float(A, layout.LOG_SIZE_FLOAT)
        code.immediate("sw", A, C, 4 * layout.LOG_SIZE)
        code.access("lw", B, layout.SYSTEM_TRAP + 4 * index, ZERO, B)
        for register in passed:
            code.immediate("lw", registers.result(register), C, 4 * register)
            registers.keep(register)
        code.immediate("lw", WRITTEN_REGISTER, C, 4 * layout.WRITTEN)
        code.immediate("lw", A, C, 4 * layout.LOG_SIZE)
        code.to_float(layout.LOG_SIZE_FLOAT, A)
        with code.unless("beq", B):
            escape()
