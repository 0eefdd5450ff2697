"""The real code for an instruction of standard MIPS, where it is not what operations.py writes."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from asm.dialect import FLOATS, Control
from asm.interrupts import Interrupt
from asm.machine import layout
from asm.machine.encoder import TRAP_REGISTER, ZERO, Code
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


class _Place(NamedTuple):
    base: int
    offset: int
    width: int


def _place(instruction: Instruction) -> _Place:
    return _Place(instruction.sources[-1], instruction.value, instruction.operation.width)


def _spoils(instruction: Instruction, base: int) -> bool:
    """Whether a check through this register may no longer hold after it."""
    return base in instruction.writes or instruction.control is Control.INTERRUPT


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
        self._is_confined = program.usable is not None
        # What is left of the fast block, and the places that it has checked and need not check again.
        self._ahead: Sequence[Instruction] = ()
        self._checked: set[_Place] = set()

    def begin_block(self, instructions: Sequence[Instruction]) -> None:
        self._ahead, self._checked = instructions, set()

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
        self._ahead = self._ahead[1:]
        self._checked = {place for place in self._checked if not _spoils(instruction, place.base)}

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
        code.rarely("tne", A, ZERO, escape)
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
        code.rarely("teq" if operation.compute(0, 0) else "tne", A, ZERO, escape)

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
        place = _place(instruction)
        if not careful and place not in self._checked:
            self._check_ahead(place, escape)
        self._fold(place)
        words, name = 1, _WORD_ACCESS.get(operation.native, operation.native)
        if operation.width == 8:
            words, name = 2, "sw" if operation.group == "store" else "lw"
            code.immediate("andi", B, A, self._dialect.double_alignment - 1)
            code.rarely("tne", B, ZERO, escape)
            self._check_word(index, instruction, escape, careful)
            code.immediate("addiu", A, A, 4)
        if careful or place not in self._checked:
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

    def _fold(self, place: _Place) -> None:
        """Puts the guest's address in A."""
        self._code.compute_with("addu", A, self._registers.read(place.base, A), place.offset, B)
        self._folding.write(self._code)

    def _needs_shadow(self, instruction: Instruction) -> bool:
        """Any word of the data may be read, and a load that is not through the stack pointer is likely to be of one."""
        is_store, base = instruction.operation.group == "store", instruction.sources[-1]
        return is_store or self._is_confined or base == self._dialect.stack_pointer

    def _check_ahead(self, first: _Place, escape: Escape) -> None:
        """A branch is as dear as a load, so one serves all that the block goes on to use through the same register."""
        code, is_stored = self._code, dict[_Place, bool]()
        for each in self._ahead:
            if 0 < each.operation.width <= 4 and each.sources[-1] == first.base and self._needs_shadow(each):
                is_stored[_place(each)] = is_stored.get(_place(each)) or each.operation.group == "store"
            if _spoils(each, first.base):
                break
        if first not in is_stored:
            return
        code.constant(TRAP_REGISTER, 1)
        for place, stored in is_stored.items():
            self._fold(place)
            self._word_number(place.width)
            self._read_shadow()
            code.compute("slt" if stored else "sltu", C, ZERO, C)
            code.compute("and", TRAP_REGISTER, TRAP_REGISTER, C)
        with code.unless("bne", TRAP_REGISTER):
            escape()
        self._checked.update(is_stored)

    def _check_word(self, index: int, instruction: Instruction, escape: Escape, careful: bool) -> None:
        """A holds the guest's address, and is kept. Only the careful copy gets past a word that was never written."""
        code, is_store = self._code, instruction.operation.group == "store"
        self._word_number(min(instruction.operation.width, 4))
        checked = object()
        if not self._needs_shadow(instruction):
            code.from_float(C, self._registers.data_limit_float)
            code.shift("srl", C, C, 2)
            code.compute("sltu", C, B, C)
            code.branch("bne", C, ZERO, checked)
        self._read_shadow()
        code.branch("bgtz" if is_store else "bne", C, ZERO, checked)
        if careful:
            self._test_bounds(escape)
            if is_store:
                self._store_first(escape)
            else:
                self._load_unwritten(index, escape)
        else:
            escape()
        code.label(checked)

    def _store_first(self, escape: Escape) -> None:
        self._code.to_float(self._registers.spare_floats[0], A)
        self._define_word(escape)
        self._code.from_float(A, self._registers.spare_floats[0])

    def _load_unwritten(self, index: int, escape: Escape) -> None:
        self._code.access("lbu", C, layout.GUARD, B, C)
        self._code.immediate("andi", C, C, CLOSED)
        self._code.rarely("tne", C, ZERO, escape)
        if self._conventions:
            self._conventions.at_unwritten_load(index)

    def _test_bounds(self, escape: Escape) -> None:
        """Escapes on a bad address, or on one between the end of the data and the floor of the stack."""
        code = self._code
        code.rarely("teq", B, ZERO, escape)
        code.compute_with("sltu", C, A, layout.FOLDED_BYTES - self._dialect.stack_bytes, C)
        with code.unless("beq", C):
            code.from_float(C, self._registers.data_limit_float)
            code.compute("sltu", C, A, C)
            code.rarely("teq", C, ZERO, escape)

    def _call_system(self, index: int, escape: Escape, careful: bool) -> None:
        """The guest does not stop: it puts what a service may use in the report, traps, and takes that back."""
        code, registers, passed = self._code, self._registers, layout.system_registers(self._dialect)
        if careful:
            self._escape_if_raised(escape)
        deferred = object()
        self._defer_call(deferred)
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
        code.immediate("lw", A, C, 4 * layout.DATA_LIMIT)
        code.to_float(registers.data_limit_float, A)
        with code.unless("beq", B):
            escape()
        code.label(deferred)

    def _defer_call(self, done: object) -> None:
        """Notes the system call and goes to `done`, if it can be served later and there is room."""
        code, registers, room = self._code, self._registers, layout.REPORT + 4 * layout.ROOM_TO_DEFER
        number, argument = layout.system_registers(self._dialect)[:2]
        code.constant(B, 0)
        for each in self._dialect.deferrable_calls:
            code.immediate("xori", C, registers.read(number, A), each)
            code.immediate("sltiu", C, C, 1)
            code.compute("subu", B, B, C)
        code.access("lw", A, room, ZERO, A)
        code.compute("and", B, B, A)
        with code.unless("beq", B):
            code.immediate("addiu", B, B, -8)
            code.access("sw", B, room, ZERO, C)
            code.access("sw", registers.read(number, A), layout.DEFERRED, B, C)
            code.access("sw", registers.read(argument, A), layout.DEFERRED + 4, B, C)
            code.jump(done)
