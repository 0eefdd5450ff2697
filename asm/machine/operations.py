"""The real code for one instruction that does not change the flow of control, with its checks."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial

from asm.dialect import Control
from asm.interrupts import Interrupt
from asm.machine import layout
from asm.machine.encoder import ZERO, Code
from asm.machine.layout import A, B, C, Registers
from asm.machine.memory import runs_of_words
from asm.machine.monitors import Watch
from asm.program import Instruction

# Writes the code that runs when a check fails, before the instruction has had any effect. That code never returns.
Escape = Callable[[], None]

_LARGEST_IMMEDIATE = 0x7FFF


class Operations:
    def __init__(
        self,
        code: Code,
        registers: Registers,
        interrupts: Mapping[int, Interrupt],
        memory_bytes: int,
        declared: Collection[int],
        watch: Watch,
    ) -> None:
        self._code = code
        self._registers = registers
        self._interrupts = interrupts
        self._watch = watch
        self._memory_words = memory_bytes // 4
        # By each word that `.word` defines, the unbroken run of such words that holds it.
        self._always_defined = {word: run for run in runs_of_words(declared) for word in run}
        self.operand_bits = max((row.operand_bits for row in interrupts.values() if row.is_trapped), default=0)

    def begin_block(self, instructions: Sequence[Instruction]) -> None:
        """What `write` gets next is this block of the fast copy, in order."""

    def write(self, index: int, instruction: Instruction, escape: Escape, careful: bool) -> None:
        """Writes an instruction's code, which escapes on a fault. Unless `careful`, a word's first store does too."""
        operation, destination = instruction.operation, instruction.destination
        if destination == 0 or (operation.control is Control.INTERRUPT and instruction.value not in self._interrupts):
            escape()
        elif operation.control is Control.INTERRUPT:
            interrupt = self._interrupts[instruction.value]
            (self._trap if interrupt.is_trapped else self._stop_to_be_served)(index, interrupt, escape, careful)
        elif operation.width:
            self._access(instruction, escape, careful)
        elif destination is None:
            self._watch.before(index, instruction)
            self._multiply_or_divide(instruction, escape)
        else:
            self._watch.before(index, instruction)
            self._compute(instruction, destination)

    def compute_if(self, instruction: Instruction, condition: int) -> None:
        """For arithmetic that cannot fault. The destination keeps its value if the real register `condition` is 0."""
        assert instruction.destination
        self._compute_in(C, instruction)
        self._code.compute("movn", self._registers.read(instruction.destination, A), C, condition)
        self._registers.keep(instruction.destination)

    def _compute(self, instruction: Instruction, destination: int) -> None:
        self._compute_in(self._registers.result(destination), instruction)
        self._registers.keep(destination)

    def _compute_in(self, result: int, instruction: Instruction) -> None:
        code, native = self._code, instruction.operation.native
        sources = [
            self._registers.read(source, spare) for source, spare in zip(instruction.sources, (A, B), strict=False)
        ]
        if native == "lui":
            code.constant(result, instruction.value << 16)
        elif "i" in instruction.operation.operands:
            code.compute_with(native, result, sources[0], instruction.value, B)
        else:
            code.compute(native, result, *sources)

    def _multiply_or_divide(self, instruction: Instruction, escape: Escape) -> None:
        code, native = self._code, instruction.operation.native
        first, second = map(self._registers.read, instruction.sources, (A, B))
        if instruction.operation.divides:
            code.rarely("teq", second, ZERO, escape)
        code.compute("mult" if native == "mul" else native, ZERO, first, second)
        if native == "mul":
            code.compute("mthi", first=ZERO)
        elif native == "div":
            # Round down instead of toward zero: A is -1 if a remainder is left and its sign is not the divisor's.
            code.compute("mfhi", C)
            code.compute("xor", A, C, second)
            code.shift("sra", A, A, 31)
            code.compute("movz", A, ZERO, C)
            code.compute("and", B, second, A)
            code.compute("addu", C, C, B)
            code.compute("mthi", first=C)
            code.compute("mflo", C)
            code.compute("addu", C, C, A)
            code.compute("mtlo", first=C)

    def _access(self, instruction: Instruction, escape: Escape, careful: bool) -> None:
        code, registers, name = self._code, self._registers, instruction.operation.native
        code.compute_with("addu", A, registers.read(instruction.sources[-1], A), instruction.value, B)
        self._word_number(instruction.operation.width)
        check = partial(self._check_shadow, instruction, escape, careful)
        if not careful and instruction.destination and (run := self._always_defined.get(instruction.value // 4)):
            # A load from a table mostly stays inside it, and then needs no look at the shadow.
            code.compute_with("addu", C, B, -run.start, C)
            code.immediate("sltiu", C, C, min(len(run), _LARGEST_IMMEDIATE))
            code.shortcut("teq", C, ZERO, check)
        else:
            check()
        if instruction.destination is None:
            code.immediate(name, registers.read(instruction.sources[0], B), A, layout.DATA)
        else:
            code.immediate(name, registers.result(instruction.destination), A, layout.DATA)
            registers.keep(instruction.destination)

    def _check_shadow(self, instruction: Instruction, escape: Escape, careful: bool) -> None:
        code = self._code
        self._read_shadow()
        if instruction.operation.native == "sw":
            # The first store to a word is too common for a trap.
            with code.unless("bgtz", C):
                if careful:
                    self._define_word(escape)
                else:
                    escape()
            return
        if instruction.destination is None:
            code.compute("slt", C, ZERO, C)
        code.rarely("teq", C, ZERO, escape)

    def _word_number(self, width: int) -> None:
        """Puts in B a quarter of the address in A."""
        # Rotating makes an unaligned address huge, so one branch covers alignment, range and definedness.
        if low_bits := width.bit_length() - 1:
            self._code.shift("rotr", B, A, low_bits)
        if low_bits < 2:
            self._code.shift("srl", B, B if low_bits else A, 2 - low_bits)

    def _read_shadow(self) -> None:
        """Turns the word's number in B into its slot, and puts its shadow byte in C."""
        code = self._code
        code.compute_with("sltu", C, B, self._memory_words, C)
        code.immediate("addiu", B, B, 1)
        code.compute("movz", B, ZERO, C)
        code.access("lb", C, layout.SHADOW, B, C)

    def _define_word(self, escape: Escape) -> None:
        """Writes code that marks a word as defined, and logs it. B holds its shadow slot, and A its address."""
        code = self._code
        with code.unless("bne", B):
            escape()
        code.access("lbu", C, layout.GUARD, B, C)
        with code.unless("beq", C):
            escape()
        code.constant(A, 1)
        code.access("sb", A, layout.SHADOW, B, C)
        code.from_float(A, layout.LOG_SIZE_FLOAT)
        code.access("sw", B, layout.LOG, A, C)
        code.immediate("addiu", A, A, 4)
        code.to_float(layout.LOG_SIZE_FLOAT, A)
        code.immediate("addiu", A, B, -1)
        code.shift("sll", A, A, 2)

    def _stop_to_be_served(self, index: int, interrupt: Interrupt, escape: Escape, careful: bool) -> None:
        """The machine serves it, puts the results in the report, and resumes at the label."""
        escape()
        if careful:
            self._code.label(("served", index))
            for register in interrupt.results:
                self._code.access("lw", self._registers.result(register), layout.REPORT + 4 * register, ZERO, C)
                self._registers.keep(register)
            self._watch.after_interrupt()

    def _escape_if_raised(self, escape: Escape) -> None:
        self._code.access("lw", C, layout.REPORT + 4 * layout.RAISED, ZERO, C)
        with self._code.unless("beq", C):
            escape()

    def _answer_ahead(self, index: int, answered: object) -> None:
        """While there is room to note the call, replaces the packed operands in B with their reply."""
        code, room = self._code, layout.REPORT + 4 * layout.ROOM_AHEAD
        code.access("lw", A, room, ZERO, C)
        with code.unless("beq", A):
            code.immediate("addiu", A, A, -4)
            code.access("sw", A, room, ZERO, C)
            code.compute_with("or", B, B, index << self.operand_bits, C)
            code.access("sw", B, layout.ANSWERED, A, C)
            code.immediate("andi", B, B, (1 << self.operand_bits) - 1)
            code.access("lb", B, layout.REPLIES, B, C)
            code.jump(answered)

    def _trap(self, index: int, interrupt: Interrupt, escape: Escape, careful: bool) -> None:
        code, (result,) = self._code, interrupt.results
        if careful:
            # The fast copy hands over when `serve` has raised, and it must not be asked again.
            self._escape_if_raised(escape)
        code.constant(B, 0)
        for operand in interrupt.operands:
            code.compute_with("addu", A, self._registers.read(operand.register, A), -operand.values.start, C)
            code.compute_with("sltu", C, A, len(operand.values), C)
            code.rarely("teq", C, ZERO, escape)
            code.shift("sll", B, B, operand.bits)
            code.compute("or", B, B, A)
        answered = object()
        if interrupt.foreseen:
            self._answer_ahead(index, answered)
        code.shift("sll", B, B, 2)
        code.access("lw", B, layout.TRAP + (index << self.operand_bits + 2), B, C)
        code.constant(C, layout.MAYBE_RAISED)
        with code.unless("bne", B, C):
            self._escape_if_raised(escape)
        code.label(answered)
        code.compute("addu", self._registers.result(result), B)
        self._registers.keep(result)
        self._watch.after_interrupt()
