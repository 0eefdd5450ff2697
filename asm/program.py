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
    # What it does in this dialect, in the names of `form`.
    help: str = ""

    @property
    def form(self) -> str:
        """Such as `lw $d, N($s)`."""
        names = {"d": "$d", "s": "{}", "i": "N", "m": "N({})", "l": "Label"}
        return f"{self.name} {', '.join(names[letter] for letter in self.operands)}".format("$s", "$t")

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
    Operation("add",   "dss", "arithmetic", "addu",
              help="$d = $s + $t. It wraps on overflow, and never traps."),
    Operation("addu",  "dss", "arithmetic", "addu",
              help="$d = $s + $t. The same as add."),
    Operation("sub",   "dss", "arithmetic", "subu",
              help="$d = $s - $t. It wraps on overflow, and never traps."),
    Operation("subu",  "dss", "arithmetic", "subu",
              help="$d = $s - $t. The same as sub."),
    Operation("slt",   "dss", "arithmetic", "slt",
              help="$d = 1 if $s < $t as signed numbers, else 0."),
    Operation("sltu",  "dss", "arithmetic", "sltu",
              help="$d = 1 if $s < $t as unsigned numbers, else 0."),
    Operation("addi",  "dsi", "arithmetic", "addu",
              help="$d = $s + N. A number is sign-extended from 16 bits; a label gives its whole address."),
    Operation("addiu", "dsi", "arithmetic", "addu",
              help="$d = $s + N. Unlike addi, it takes a decimal number whole, even past 16 bits."),
    Operation("slti",  "dsi", "arithmetic", "slt",
              help="$d = 1 if $s < N as signed numbers, else 0. A number is sign-extended from 16 bits."),
    Operation("sltiu", "dsi", "arithmetic", "sltu",  in_misasim=False,
              help="$d = 1 if $s < N as unsigned numbers, else 0."),
    Operation("mult",  "ss",  "arithmetic", "mult",  also_writes=HI_LO,
              help="Hi and Lo = the 64 bits of $s * $t, signed. Read the product with mflo."),
    Operation("multu", "ss",  "arithmetic", "multu", also_writes=HI_LO,
              help="Hi and Lo = the 64 bits of $s * $t, unsigned. Read the product with mflo."),
    Operation("div",   "ss",  "arithmetic", "div",   also_writes=HI_LO,
              help="Lo = $s / $t, rounded toward minus infinity, and Hi = the remainder. $t must not be 0."),
    Operation("divu",  "ss",  "arithmetic", "divu",  also_writes=HI_LO,
              help="Lo = $s / $t and Hi = the remainder, unsigned. $t must not be 0."),
    Operation("and",   "dss", "logic",      "and",
              help="$d = $s AND $t, bit by bit."),
    Operation("or",    "dss", "logic",      "or",
              help="$d = $s OR $t, bit by bit."),
    Operation("nor",   "dss", "logic",      "nor",
              help="$d = NOT ($s OR $t), bit by bit. With $0 for $t it inverts $s."),
    Operation("xor",   "dss", "logic",      "xor",
              help="$d = $s XOR $t, bit by bit. Both need a value, even if they are one register."),
    Operation("andi",  "dsi", "logic",      "and",
              help="$d = $s AND N. A decimal number is taken whole, so -4 works; hex is cut to 16 bits."),
    Operation("ori",   "dsi", "logic",      "or",
              help="$d = $s OR N. A decimal number is taken whole, so 100000 works; hex is cut to 16 bits."),
    Operation("xori",  "dsi", "logic",      "xor",
              help="$d = $s XOR N. A decimal number is taken whole, so -1 inverts; hex is cut to 16 bits."),
    Operation("sllv",  "dss", "shift",      "sllv",
              help="$d = $s shifted left by $t bits, modulo 32."),
    Operation("srlv",  "dss", "shift",      "srlv",
              help="$d = $s shifted right by $t bits, modulo 32. Zeros come in."),
    Operation("srav",  "dss", "shift",      "srav",
              help="$d = $s shifted right by $t bits, modulo 32. Copies of the sign bit come in."),
    Operation("sll",   "dsi", "shift",      "sllv",
              help="$d = $s shifted left by N bits, modulo 32."),
    Operation("srl",   "dsi", "shift",      "srlv",
              help="$d = $s shifted right by N bits, modulo 32. Zeros come in."),
    Operation("sra",   "dsi", "shift",      "srav",
              help="$d = $s shifted right by N bits, modulo 32. Copies of the sign bit come in."),
    Operation("mfhi",  "d",   "transfer",   "mfhi",  also_reads=HI_LO,
              help="$d = Hi: the remainder of the last div, or the upper word of the last mult."),
    Operation("mflo",  "d",   "transfer",   "mflo",  also_reads=HI_LO,
              help="$d = Lo: the quotient of the last div, or the lower word of the last mult."),
    Operation("lui",   "di",  "transfer",
              help="$d = N in the upper 16 bits, and zeros in the lower."),
    Operation("lw",    "dm",  "load",       "lw",
              help="$d = the word at address N + $s, which must be a multiple of 4 and hold a value."),
    Operation("lb",    "dm",  "load",       "lb",
              help="$d = the byte at address N + $s, sign-extended. Its word must hold a value."),
    Operation("lbu",   "dm",  "load",       "lbu",
              help="$d = the byte at address N + $s, from 0 to 255. Its word must hold a value."),
    Operation("sw",    "sm",  "store",      "sw",
              help="Stores $s in the word at address N + $t, which must be a multiple of 4."),
    Operation("sb",    "sm",  "store",      "sb",
              help="Stores the low byte of $s at address N + $t. Its word must hold a value: sw to it first."),
    Operation("beq",   "ssl", "branch",     "beq",
              help="Goes to Label if $s = $t. There is no delay slot."),
    Operation("bne",   "ssl", "branch",     "bne",
              help="Goes to Label if $s differs from $t. There is no delay slot."),
    Operation("j",     "l",   "jump",
              help="Goes to Label. There is no delay slot."),
    Operation("jal",   "l",   "jump",                also_writes=LINK,
              help="Goes to Label, and overwrites $31 with the address of the next instruction."),
    Operation("jr",    "s",   "jump",
              help="Goes to the address in $s. The program ends when that is the first value of $31."),
    Operation("swi",   "i",   "jump",
              help="Calls the puzzle's library routine number N. It counts as one instruction."),
)}
# fmt: on

# What MiSaSiM 2.31 computes: it has no unsigned numbers, and `mul` keeps a product's lower word and leaves Hi 0.
_IN_MISASIM = {"sltu": "slt", "divu": "div", "mult": "mul", "multu": "mul"}
ORIGINAL_OPERATIONS = {
    name: row._replace(native=_IN_MISASIM.get(row.native, row.native)) for name, row in OPERATIONS.items()
}

# The form and the help of each.
DIRECTIVES = {
    ".data": (".data", f"What follows is data. The first word is at address {DATA_START}."),
    ".text": (".text", f"What follows is code. The program starts at its first instruction, at address {TEXT_START}."),
    ".word": (".word N, ...", "Defines a word for each value. Each counts as storage."),
    ".alloc": (".alloc N", "Reserves N words. A word has no value, and is no storage, until it is written."),
}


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

    def target_of(self, index: int) -> int | None:
        """The index of the instruction that a branch, j or jal goes to."""
        instruction = self.instructions[index]
        return self.index_at(instruction.value) if "l" in instruction.operation.operands else None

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
