"""The real code for one instruction that does not change the flow of control, with its checks."""

from collections.abc import Callable, Mapping

from asm import layout
from asm.encoder import ZERO, Code
from asm.interrupts import Interrupt
from asm.isa import Instruction
from asm.layout import A, B, C, Registers
from asm.watch import Watch

# Writes the code that runs when a check fails, before the instruction has had any effect. That code never returns.
Escape = Callable[[], None]


class Operations:
    def __init__(
        self, code: Code, registers: Registers, interrupts: Mapping[int, Interrupt], memory_bytes: int, watch: Watch
    ) -> None:
        self._code = code
        self._registers = registers
        self._interrupts = interrupts
        self._watch = watch
        self._memory_words = memory_bytes // 4
        self.operand_bits = max((sum(each.bits for each in row.operands) for row in interrupts.values()), default=0)

    def write(self, index: int, instruction: Instruction, escape: Escape, may_define: bool) -> None:
        """Without `may_define`, the first store to a word escapes too."""
        operation, destination = instruction.operation, instruction.destination
        if destination == 0 or (operation.name == "swi" and instruction.value not in self._interrupts):
            escape()
        elif operation.name == "swi":
            self._interrupt(index, self._interrupts[instruction.value], escape)
        elif "m" in operation.operands:
            self._access(instruction, escape, may_define)
        elif destination is None:
            self._watch.before(index, instruction)
            self._multiply_or_divide(instruction, escape)
        else:
            self._watch.before(index, instruction)
            self._compute(instruction, destination)

    def _compute(self, instruction: Instruction, destination: int) -> None:
        code, native = self._code, instruction.operation.native
        sources = [
            self._registers.read(source, spare) for source, spare in zip(instruction.sources, (A, B), strict=False)
        ]
        result = self._registers.result(destination)
        if instruction.name == "lui":
            code.constant(result, instruction.value << 16)
        elif "i" in instruction.operation.operands:
            code.compute_with(native, result, sources[0], instruction.value, B)
        else:
            code.compute(native, result, *sources)
        self._registers.keep(destination)

    def _multiply_or_divide(self, instruction: Instruction, escape: Escape) -> None:
        code = self._code
        first, second = map(self._registers.read, instruction.sources, (A, B))
        if instruction.name in ("div", "divu"):
            with code.unless("bne", second):
                escape()
        code.compute(instruction.operation.native, ZERO, first, second)
        if instruction.name == "div":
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

    def _access(self, instruction: Instruction, escape: Escape, may_define: bool) -> None:
        code, registers, name = self._code, self._registers, instruction.name
        code.compute_with("addu", A, registers.read(instruction.sources[-1], A), instruction.value, B)
        # Rotating makes an unaligned address huge, so one branch covers alignment, range and definedness.
        code.shift("rotr" if name in ("lw", "sw") else "srl", B, A, 2)
        code.compute_with("sltu", C, B, self._memory_words, C)
        code.immediate("addiu", B, B, 1)
        code.compute("movz", B, ZERO, C)
        code.access("lbu", C, layout.SHADOW, B, C)
        with code.unless("bne", C):
            if name == "sw" and may_define:
                self._define_word(escape)
            else:
                escape()
        if instruction.destination is None:
            code.immediate(name, registers.read(instruction.sources[0], B), A, layout.DATA)
        else:
            code.immediate(name, registers.result(instruction.destination), A, layout.DATA)
            registers.keep(instruction.destination)

    def _define_word(self, escape: Escape) -> None:
        """B is the shadow slot and A the address, which is rebuilt from B to free a register."""
        code = self._code
        with code.unless("bne", B):
            escape()
        code.constant(A, 1)
        code.access("sb", A, layout.SHADOW, B, C)
        code.from_float(A, layout.LOG_SIZE_FLOAT)
        code.access("sw", B, layout.LOG, A, C)
        code.immediate("addiu", A, A, 4)
        code.to_float(layout.LOG_SIZE_FLOAT, A)
        code.immediate("addiu", A, B, -1)
        code.shift("sll", A, A, 2)

    def _interrupt(self, index: int, interrupt: Interrupt, escape: Escape) -> None:
        code = self._code
        code.constant(B, 0)
        for operand in interrupt.operands:
            code.compute_with("addu", A, self._registers.read(operand.register, A), -operand.allowed.start, C)
            code.compute_with("sltu", C, A, len(operand.allowed), C)
            with code.unless("bne", C):
                escape()
            code.shift("sll", B, B, operand.bits)
            code.compute("or", B, B, A)
        code.shift("sll", B, B, 2)
        code.access("lw", B, layout.TRAP + (index << self.operand_bits + 2), B, C)
        code.constant(C, layout.REFUSED)
        with code.unless("bne", B, C):
            escape()
        code.compute("addu", self._registers.result(interrupt.result), B)
        self._registers.keep(interrupt.result)
        self._watch.after_interrupt()
