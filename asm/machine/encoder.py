"""Real MIPS32 machine code, with labels, and with every delay slot filled by a no-op."""

from array import array
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from asm.dialect import signed

ZERO = 0
# `rarely` overwrites this register, so other code may use it only between two traps.
TRAP_REGISTER = 6

# fmt: off
_FUNCTIONS = {
    "sllv": 0x04, "srlv": 0x06, "srav": 0x07, "jr": 0x08, "movz": 0x0A, "mfhi": 0x10, "mthi": 0x11, "mflo": 0x12,
    "mtlo": 0x13, "mult": 0x18, "multu": 0x19, "div": 0x1A, "divu": 0x1B, "addu": 0x21, "subu": 0x23, "and": 0x24,
    "or": 0x25, "xor": 0x26, "nor": 0x27, "slt": 0x2A, "sltu": 0x2B, "movn": 0x0B,
    "madd": 0x7000_0000, "maddu": 0x7000_0001, "msub": 0x7000_0004, "msubu": 0x7000_0005, "clz": 0x7000_0020,
    "clo": 0x7000_0021,
}
_FLOAT_FUNCTIONS = {
    "add": 0x00, "sub": 0x01, "mul": 0x02, "div": 0x03, "sqrt": 0x04, "abs": 0x05, "neg": 0x07, "round.w": 0x0C,
    "trunc.w": 0x0D, "ceil.w": 0x0E, "floor.w": 0x0F, "cvt.s": 0x20, "cvt.d": 0x21, "c.eq": 0x32, "c.lt": 0x34,
    "c.le": 0x36,
}
_FORMATS = {"s": 0x10, "d": 0x11, "w": 0x14}
_SHIFTS = {"sll": 0x00, "srl": 0x02, "sra": 0x03, "rotr": 1 << 21 | 0x02}
_OPCODES = {
    "addiu": 0x09, "slti": 0x0A, "sltiu": 0x0B, "andi": 0x0C, "ori": 0x0D, "xori": 0x0E, "lui": 0x0F,
    "lb": 0x20, "lw": 0x23, "lbu": 0x24, "sb": 0x28, "sw": 0x2B, "lh": 0x21, "lhu": 0x25, "sh": 0x29, "lwl": 0x22,
    "lwr": 0x26, "swl": 0x2A, "swr": 0x2E, "lwc1": 0x31, "ldc1": 0x35, "swc1": 0x39, "sdc1": 0x3D,
}
_BRANCHES = {
    "beq": 0x04 << 26, "bne": 0x05 << 26, "blez": 0x06 << 26, "bgtz": 0x07 << 26, "bltz": 0x01 << 26,
    "bgez": 0x01 << 26 | 1 << 16,
}
# fmt: on
OPPOSITE_BRANCH = {"beq": "bne", "bne": "beq", "blez": "bgtz", "bgtz": "blez", "bltz": "bgez", "bgez": "bltz"}
_TRAPS = {"tlt": 0x32, "teq": 0x34, "tne": 0x36}
_SIGN_EXTENDING = {"addu": "addiu", "slt": "slti", "sltu": "sltiu"}
_ZERO_EXTENDING = {"and": "andi", "or": "ori", "xor": "xori"}
_JUMP, _FROM_FLOAT, _TO_FLOAT, _WAIT = 0x08000000, 0x44000000, 0x44800000, 0x42000020
_TO_SYSTEM, _WRITE_TLB_ENTRY = 0x40800000, 0x42000002
_FLOAT_OPERATION, _FROM_FLOAT_STATUS, _MOVE_IF_FALSE = 0x44000000, 0x4440F800, 0x00000001
# A jump stays within its own 256 MiB.
_WITHIN_A_JUMP = 0x0FFF_FFFF

# Unicorn 2.1 crashes on about 375 instructions without a branch, so a run is cut by a branch to the next one.
_LONGEST_RUN = 128


class Landing(NamedTuple):
    """Where a trap leads. A trap whose `site` is given is to become a jump there, once it has fired."""

    address: int
    site: int | None


def jump_to(address: int) -> int:
    return _JUMP | (address & _WITHIN_A_JUMP) >> 2


class Code:
    def __init__(self, origin: int) -> None:
        self._origin = origin
        self._words = array("I")
        self._run_start = 0
        self._labels: dict[Hashable, int] = {}
        self._jumps: list[tuple[int, Hashable]] = []
        self._branches: list[tuple[int, Hashable]] = []
        self._rare: list[Callable[[], None]] = []
        # By the number of each trap that `shortcut` wrote, its address.
        self._shortcuts: dict[int, int] = {}

    def _straight(self, word: int) -> None:
        if len(self._words) - self._run_start >= _LONGEST_RUN:
            self._transfer(_BRANCHES["beq"] | 1)
        self._words.append(word)

    def _transfer(self, word: int) -> None:
        self._words.extend((word, 0))
        self._run_start = len(self._words)

    def label(self, name: Hashable) -> None:
        self._labels[name] = len(self._words)

    def address(self, name: Hashable) -> int:
        return self._origin + 4 * self._labels[name]

    def compute(self, name: str, result: int = ZERO, first: int = ZERO, second: int = ZERO) -> None:
        if name in ("sllv", "srlv", "srav"):
            first, second = second, first
        self._straight(first << 21 | second << 16 | result << 11 | _FUNCTIONS[name])

    def shift(self, name: str, result: int, source: int, amount: int) -> None:
        self._straight(source << 16 | result << 11 | amount << 6 | _SHIFTS[name])

    def immediate(self, name: str, result: int, source: int, value: int) -> None:
        self._straight(_OPCODES[name] << 26 | source << 21 | result << 16 | value & 0xFFFF)

    def constant(self, result: int, value: int) -> None:
        value = signed(value)
        if value == signed(value, 16):
            self.immediate("addiu", result, ZERO, value)
            return
        self.immediate("lui", result, ZERO, value >> 16)
        if value & 0xFFFF:
            self.immediate("ori", result, result, value)

    def compute_with(self, name: str, result: int, source: int, value: int, spare: int) -> None:
        """`compute` with any constant as the second operand; a wide one passes through `spare`."""
        if name in ("sllv", "srlv", "srav"):
            self.shift(name[:-1], result, source, value % 32)
        elif name in _SIGN_EXTENDING and signed(value) == signed(value, 16):
            self.immediate(_SIGN_EXTENDING[name], result, source, value)
        elif name in _ZERO_EXTENDING and 0 <= value <= 0xFFFF:
            self.immediate(_ZERO_EXTENDING[name], result, source, value)
        else:
            self.constant(spare, value)
            self.compute(name, result, source, spare)

    def access(self, name: str, register: int, address: int, offset: int, spare: int) -> None:
        """A load or store at `address` plus what the register `offset` holds."""
        self.immediate("lui", spare, ZERO, address + 0x8000 >> 16)
        if offset != ZERO:
            self.compute("addu", spare, spare, offset)
        self.immediate(name, register, spare, address)

    def from_float(self, result: int, number: int) -> None:
        self._straight(_FROM_FLOAT | result << 16 | number << 11)

    def to_float(self, number: int, source: int) -> None:
        self._straight(_TO_FLOAT | source << 16 | number << 11)

    def compute_float(self, name: str, source_format: str, first: int, second: int = 0) -> None:
        """The result replaces `first`, unless it is a comparison's, which `read_condition` gives."""
        operands = second << 16 | first << 11 | (0 if name.startswith("c.") else first << 6)
        self._straight(_FLOAT_OPERATION | _FORMATS[source_format] << 21 | operands | _FLOAT_FUNCTIONS[name])

    def read_condition(self, result: int) -> None:
        self.constant(result, 1)
        self._straight(_MOVE_IF_FALSE | result << 11)

    def read_float_status(self, result: int) -> None:
        self._straight(_FROM_FLOAT_STATUS | result << 16)

    def to_system(self, register: tuple[int, int], source: int) -> None:
        number, selector = register
        self._straight(_TO_SYSTEM | source << 16 | number << 11 | selector)

    def write_tlb_entry(self) -> None:
        self._straight(_WRITE_TLB_ENTRY)

    def branch(self, name: str, first: int, second: int, label: Hashable) -> None:
        self._branches.append((len(self._words), label))
        self._transfer(_BRANCHES[name] | first << 21 | second << 16)

    def jump(self, label: Hashable) -> None:
        self._jumps.append((len(self._words), label))
        self._transfer(_JUMP)

    def jump_to_register(self, register: int) -> None:
        self._transfer(register << 21 | _FUNCTIONS["jr"])

    def halt(self) -> None:
        self._straight(_WAIT)

    @contextmanager
    def unless(self, name: str, first: int, second: int = ZERO) -> Iterator[None]:
        """The code written in the `with` block runs only if this branch is not taken."""
        past = object()
        self.branch(name, first, second, past)
        yield
        self.label(past)

    def rarely(self, name: str, first: int, second: int, escape: Callable[[], None]) -> None:
        """A trap that leads to the code which `escape` writes later. It costs far less than a branch, unless taken."""
        # Unicorn loses the address of a trap.
        self.constant(TRAP_REGISTER, len(self._rare))
        self._straight(first << 21 | second << 16 | _TRAPS[name])
        self._rare.append(escape)

    def shortcut(self, name: str, first: int, second: int, long_way: Callable[[], None]) -> None:
        """Passes over the code that `long_way` writes, until this trap fires. From then on that code always runs."""
        past = object()

        def detour() -> None:
            long_way()
            self.jump(past)

        self.rarely(name, first, second, detour)
        self._shortcuts[len(self._rare) - 1] = self._origin + 4 * (len(self._words) - 1)
        # The trap will become a jump, and this its delay slot.
        self._words.append(0)
        self.label(past)

    def write_rare_escapes(self) -> list[Landing]:
        """Gives each trap's landing, by its number."""
        for number, escape in enumerate(self._rare):
            self.label(("rare", number))
            escape()
        # The escapes refer to the translator, which would then wait for the cycle collector.
        count, self._rare = len(self._rare), []
        return [Landing(self.address(("rare", each)), self._shortcuts.get(each)) for each in range(count)]

    def to_bytes(self) -> bytes:
        words = self._words[:]
        for index, label in self._jumps:
            words[index] = jump_to(self.address(label))
        for index, label in self._branches:
            distance = self._labels[label] - index - 1
            if distance != signed(distance, 16):
                raise OverflowError("a translated branch is out of reach")
            words[index] |= distance & 0xFFFF
        return words.tobytes()
