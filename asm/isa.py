"""The instruction set, a row an instruction, and what an assembled program is."""

from typing import NamedTuple

TEXT_START = 1000
DATA_START = 5000
STACK_TOP = 100_000
_USUAL_RETURN_ADDRESS = 3000

STACK_POINTER, LINK = 29, 31
# Hi and Lo are always written together, so they count as one more register.
HI_LO = 32

WORD_MASK = 0xFFFFFFFF

# fmt: off
REGISTER_NAMES = (
    "zero", "at", "v0", "v1", "a0", "a1", "a2", "a3", "t0", "t1", "t2", "t3", "t4", "t5", "t6", "t7",
    "s0", "s1", "s2", "s3", "s4", "s5", "s6", "s7", "t8", "t9", "k0", "k1", "gp", "sp", "fp", "ra",
)
# fmt: on

GROUPS = ("arithmetic", "logic", "shift", "branch", "jump", "load", "store", "transfer")


class Operation(NamedTuple):
    name: str
    # A letter an operand: d is written, s is read, i is an immediate, m is offset($base), l is where to go.
    operands: str
    group: str
    # The MIPS32 instruction that computes it from registers, without trapping on overflow.
    native: str = ""
    also_reads: int | None = None
    also_writes: int | None = None
    in_misasim: bool = True

    def immediate(self, written: int) -> tuple[int, str]:
        """What a decimal immediate acts as, and the reason to give if that is not what was written."""
        if self.name in ("addi", "slti"):
            return signed(written, 16), f"{self.name} sign-extends 16 bits"
        if self.group == "shift":
            return written % 32, "a shift amount is taken modulo 32"
        if self.name == "lui" and not -0x8000 <= written <= 0xFFFF:
            return written & 0xFFFF, "lui keeps 16 bits"
        return written, ""


# fmt: off
OPERATIONS = {row.name: row for row in (
    Operation("add",   "dss", "arithmetic", "addu"),
    Operation("addu",  "dss", "arithmetic", "addu"),
    Operation("sub",   "dss", "arithmetic", "subu"),
    Operation("subu",  "dss", "arithmetic", "subu"),
    Operation("slt",   "dss", "arithmetic", "slt"),
    Operation("sltu",  "dss", "arithmetic", "sltu"),
    Operation("addi",  "dsi", "arithmetic", "addu"),
    Operation("addiu", "dsi", "arithmetic", "addu"),
    Operation("slti",  "dsi", "arithmetic", "slt"),
    Operation("sltiu", "dsi", "arithmetic", "sltu",  in_misasim=False),
    Operation("mult",  "ss",  "arithmetic", "mult",  also_writes=HI_LO),
    Operation("multu", "ss",  "arithmetic", "multu", also_writes=HI_LO),
    Operation("div",   "ss",  "arithmetic", "div",   also_writes=HI_LO),
    Operation("divu",  "ss",  "arithmetic", "divu",  also_writes=HI_LO),
    Operation("and",   "dss", "logic",      "and"),
    Operation("or",    "dss", "logic",      "or"),
    Operation("nor",   "dss", "logic",      "nor"),
    Operation("xor",   "dss", "logic",      "xor"),
    Operation("andi",  "dsi", "logic",      "and"),
    Operation("ori",   "dsi", "logic",      "or"),
    Operation("xori",  "dsi", "logic",      "xor"),
    Operation("sllv",  "dss", "shift",      "sllv"),
    Operation("srlv",  "dss", "shift",      "srlv"),
    Operation("srav",  "dss", "shift",      "srav"),
    Operation("sll",   "dsi", "shift",      "sllv"),
    Operation("srl",   "dsi", "shift",      "srlv"),
    Operation("sra",   "dsi", "shift",      "srav"),
    Operation("mfhi",  "d",   "transfer",   "mfhi",  also_reads=HI_LO),
    Operation("mflo",  "d",   "transfer",   "mflo",  also_reads=HI_LO),
    Operation("lui",   "di",  "transfer"),
    Operation("lw",    "dm",  "load",       "lw"),
    Operation("lb",    "dm",  "load",       "lb"),
    Operation("lbu",   "dm",  "load",       "lbu"),
    Operation("sw",    "sm",  "store",      "sw"),
    Operation("sb",    "sm",  "store",      "sb"),
    Operation("beq",   "ssl", "branch",     "beq"),
    Operation("bne",   "ssl", "branch",     "bne"),
    Operation("j",     "l",   "jump"),
    Operation("jal",   "l",   "jump",                also_writes=LINK),
    Operation("jr",    "s",   "jump"),
    Operation("swi",   "i",   "jump"),
)}
# fmt: on


class Instruction(NamedTuple):
    operation: Operation
    line: int
    destination: int | None
    # In the order written, so the base of a load or store is the last.
    sources: tuple[int, ...]
    # The immediate, offset or target address, as a signed word.
    value: int

    @property
    def name(self) -> str:
        return self.operation.name


class Program(NamedTuple):
    instructions: tuple[Instruction, ...]
    # The words that `.word` defines, by address.
    data: dict[int, int]
    code_labels: dict[str, int]
    data_labels: dict[str, int]
    # The address after the last `.word` or `.alloc`.
    data_end: int
    lines: tuple[str, ...]

    @property
    def return_address(self) -> int:
        return max(_USUAL_RETURN_ADDRESS, address_of(len(self.instructions)))

    def index_at(self, address: int) -> int | None:
        index, misaligned = divmod(address - TEXT_START, 4)
        return index if not misaligned and 0 <= index < len(self.instructions) else None

    def name_of_data(self, address: int) -> str | None:
        """Such as `Table+8`, for an address within the declared data."""
        before = [(start, label) for label, start in self.data_labels.items() if start <= address < self.data_end]
        if not before:
            return None
        start, label = max(before)
        return f"{label}+{address - start}" if address > start else label


def address_of(index: int) -> int:
    return TEXT_START + 4 * index


def signed(value: int, bits: int = 32) -> int:
    half = 1 << bits - 1
    return (value + half) % (2 * half) - half
