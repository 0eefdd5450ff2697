"""MiSaSiM's dialect: a row for each instruction, the directives, and where things are in memory."""

from operator import add, and_, eq, floordiv, lt, mod, mul, ne, or_, sub, xor

from asm.arithmetic import in_upper_half, nor, shifted_left, shifted_right, upper_word
from asm.dialect import HI, HI_LO, LO, WORD_MASK, Control, Dialect, Operation, Syntax, signed
from asm.misasim import syntax

TEXT_START = 1000
DATA_START = 5000
STACK_TOP = 100_000
STACK_POINTER, LINK = 29, 31


def _right_logical(value: int, bits: int) -> int:
    return shifted_right(value & WORD_MASK, bits) if bits % 32 else value


# fmt: off
OPERATIONS = {row.name: row for row in (
    Operation("add",   "dss", "arithmetic",  "addu",  add,
              help="$d = $s + $t. It wraps on overflow, and never traps."),
    Operation("addu",  "dss", "arithmetic",  "addu",  add,
              help="$d = $s + $t. The same as add."),
    Operation("sub",   "dss", "arithmetic",  "subu",  sub,
              help="$d = $s - $t. It wraps on overflow, and never traps."),
    Operation("subu",  "dss", "arithmetic",  "subu",  sub,
              help="$d = $s - $t. The same as sub."),
    Operation("slt",   "dss", "arithmetic",  "slt",   lt,
              help="$d = 1 if $s < $t as signed numbers, else 0."),
    Operation("sltu",  "dss", "arithmetic",  "sltu",  lt, unsigned=True,
              help="$d = 1 if $s < $t as unsigned numbers, else 0."),
    Operation("addi",  "dsi", "arithmetic",  "addu",  add,
              help="$d = $s + N. A number is sign-extended from 16 bits; a label gives its whole address."),
    Operation("addiu", "dsi", "arithmetic",  "addu",  add,
              help="$d = $s + N. Unlike addi, it takes a decimal number whole, even past 16 bits."),
    Operation("slti",  "dsi", "arithmetic",  "slt",   lt,
              help="$d = 1 if $s < N as signed numbers, else 0. A number is sign-extended from 16 bits."),
    Operation("sltiu", "dsi", "arithmetic",  "sltu",  lt, unsigned=True, is_extension=True,
              help="$d = 1 if $s < N as unsigned numbers, else 0."),
    Operation("mult",  "ss",  "arithmetic",  "mult",  mul, upper_word, also_writes=HI_LO,
              help="Hi and Lo = the 64 bits of $s * $t, signed. Read the product with mflo."),
    Operation("multu", "ss",  "arithmetic",  "multu", mul, upper_word, also_writes=HI_LO, unsigned=True,
              help="Hi and Lo = the 64 bits of $s * $t, unsigned. Read the product with mflo."),
    Operation("div",   "ss",  "arithmetic",  "div",   floordiv, mod, also_writes=HI_LO, divides=True,
              help="Lo = $s / $t, rounded toward minus infinity, and Hi = the remainder. $t must not be 0."),
    Operation("divu",  "ss",  "arithmetic",  "divu",  floordiv, mod, also_writes=HI_LO, divides=True, unsigned=True,
              help="Lo = $s / $t and Hi = the remainder, unsigned. $t must not be 0."),
    Operation("and",   "dss", "logic",       "and",   and_,
              help="$d = $s AND $t, bit by bit."),
    Operation("or",    "dss", "logic",       "or",    or_,
              help="$d = $s OR $t, bit by bit."),
    Operation("nor",   "dss", "logic",       "nor",   nor,
              help="$d = NOT ($s OR $t), bit by bit. With $0 for $t it inverts $s."),
    Operation("xor",   "dss", "logic",       "xor",   xor,
              help="$d = $s XOR $t, bit by bit. Both need a value, even if they are one register."),
    Operation("andi",  "dsi", "logic",       "and",   and_,
              help="$d = $s AND N. A decimal number is taken whole, so -4 works; hex is cut to 16 bits."),
    Operation("ori",   "dsi", "logic",       "or",    or_,
              help="$d = $s OR N. A decimal number is taken whole, so 100000 works; hex is cut to 16 bits."),
    Operation("xori",  "dsi", "logic",       "xor",   xor,
              help="$d = $s XOR N. A decimal number is taken whole, so -1 inverts; hex is cut to 16 bits."),
    Operation("sllv",  "dss", "shift",       "sllv",  shifted_left,
              help="$d = $s shifted left by $t bits, modulo 32."),
    Operation("srlv",  "dss", "shift",       "srlv",  _right_logical,
              help="$d = $s shifted right by $t bits, modulo 32. Zeros come in."),
    Operation("srav",  "dss", "shift",       "srav",  shifted_right,
              help="$d = $s shifted right by $t bits, modulo 32. Copies of the sign bit come in."),
    Operation("sll",   "dsi", "shift",       "sllv",  shifted_left,
              help="$d = $s shifted left by N bits, modulo 32."),
    Operation("srl",   "dsi", "shift",       "srlv",  _right_logical,
              help="$d = $s shifted right by N bits, modulo 32. Zeros come in."),
    Operation("sra",   "dsi", "shift",       "srav",  shifted_right,
              help="$d = $s shifted right by N bits, modulo 32. Copies of the sign bit come in."),
    Operation("mfhi",  "d",   "transfer",    "mfhi",  moves=HI,
              help="$d = Hi: the remainder of the last div, or the upper word of the last mult."),
    Operation("mflo",  "d",   "transfer",    "mflo",  moves=LO,
              help="$d = Lo: the quotient of the last div, or the lower word of the last mult."),
    Operation("lui",   "di",  "transfer",    "lui",   in_upper_half,
              help="$d = N in the upper 16 bits, and zeros in the lower."),
    Operation("lw",    "dm",  "load",        "lw",    width=4,
              help="$d = the word at address N + $s, which must be a multiple of 4 and hold a value."),
    Operation("lb",    "dm",  "load",        "lb",    width=1,
              help="$d = the byte at address N + $s, sign-extended. Its word must hold a value."),
    Operation("lbu",   "dm",  "load",        "lbu",   width=1,
              help="$d = the byte at address N + $s, from 0 to 255. Its word must hold a value."),
    Operation("sw",    "sm",  "store",       "sw",    width=4,
              help="Stores $s in the word at address N + $t, which must be a multiple of 4."),
    Operation("sb",    "sm",  "store",       "sb",    width=1,
              help="Stores the low byte of $s at address N + $t. Its word must hold a value: sw to it first."),
    Operation("beq",   "ssl", "branch",      "beq",   eq, control=Control.BRANCH,
              help="Goes to Label if $s = $t. There is no delay slot."),
    Operation("bne",   "ssl", "branch",      "bne",   ne, control=Control.BRANCH,
              help="Goes to Label if $s differs from $t. There is no delay slot."),
    Operation("j",     "l",   "jump",                 control=Control.JUMP,
              help="Goes to Label. There is no delay slot."),
    Operation("jal",   "l",   "jump",                 control=Control.CALL, also_writes=LINK,
              help="Goes to Label, and overwrites $31 with the address of the next instruction."),
    Operation("jr",    "s",   "jump",                 control=Control.INDIRECT,
              help="Goes to the address in $s. The program ends when that is the first value of $31."),
    Operation("swi",   "i",   "jump",                 control=Control.INTERRUPT,
              help="Calls the puzzle's library routine number N. It counts as one instruction."),
)}
# fmt: on

# The form and the help of each.
DIRECTIVES = {
    ".data": (".data", f"What follows is data. The first word is at address {DATA_START}."),
    ".text": (".text", f"What follows is code. The program starts at its first instruction, at address {TEXT_START}."),
    ".word": (".word N, ...", "Defines a word for each value. Each counts as storage."),
    ".alloc": (".alloc N", "Reserves N words. A word has no value, and is no storage, until it is written."),
}

MISASIM = Dialect(
    "misasim",
    Syntax(
        syntax.parse, syntax.without_comment, syntax.number, syntax.register, syntax.register_names, syntax.with_names
    ),
    OPERATIONS,
    DIRECTIVES,
    syntax.REGISTER_NAMES,
    STACK_POINTER,
    LINK,
    TEXT_START,
    DATA_START,
    STACK_TOP,
    return_address=3000,
    spare_registers=(*range(24, 4, -1), 25, 26, 27, 28, 30),
    argument_registers=(4, 5, 6, 7),
    result_register=2,
    saved_registers=(*range(16, 24), 30),
    idioms={
        "nothing": "nop",
        "call": "jal",
        "return": "jr",
        "interrupt": "swi",
        "store word": "sw",
        "shift left": "sll",
        "write Hi and Lo": "mult or div",
        "define": ".word",
        "code": ".text",
        "reserve": ".alloc",
        "copy": "add ${}, ${}, $0",
        "clear": "addi ${}, $0, 0",
    },
)
address_of = MISASIM.address_of


def _in_original(row: Operation) -> Operation:
    """MiSaSiM 2.31 has no unsigned numbers, and of a product it keeps the lower word and leaves Hi 0."""
    if row.compute is mul:
        return row._replace(native="mul", compute_hi=_zero, unsigned=False)
    return row._replace(native=row.native.removesuffix("u"), unsigned=False) if row.unsigned else row


def _zero(first: int, second: int) -> int:
    return 0


# The dialect under the original rules.
ORIGINAL = MISASIM._replace(operations={name: _in_original(row) for name, row in OPERATIONS.items()})


def held_immediate(operation: Operation, written: int) -> tuple[int, str]:
    """What a decimal immediate acts as, and the reason to give if that is not what was written."""
    if operation.name in ("addi", "slti"):
        return signed(written, 16), f"{operation.name} sign-extends 16 bits"
    if operation.group == "shift":
        return written % 32, "a shift amount is taken modulo 32"
    if operation.name == "lui" and not -0x8000 <= written <= 0xFFFF:
        return written & 0xFFFF, "lui keeps 16 bits"
    return written, ""
