"""A row for each real instruction of standard MIPS."""

from collections.abc import Iterator
from operator import add, and_, eq, ge, gt, le, lt, mul, ne, or_, sub, xor

from asm.arithmetic import in_upper_half, nor, shifted_left, shifted_right, upper_word
from asm.dialect import HI, HI_LO, LO, WORD_MASK, Control, Operation

LINK = 31
# The `value` of a syscall. No swi has it.
SYSTEM_CALL = -1


def _right_logical(value: int, bits: int) -> int:
    return shifted_right(value & WORD_MASK, bits)


def _quotient(first: int, second: int) -> int:
    size = abs(first) // abs(second)
    return size if (first < 0) == (second < 0) else -size


def _remainder(first: int, second: int) -> int:
    return first - second * _quotient(first, second)


def _leading_zeros(value: int, _: int) -> int:
    return 32 - (value & WORD_MASK).bit_length()


def _leading_ones(value: int, _: int) -> int:
    return _leading_zeros(~value, 0)


_BRANCH, _CALL = Control.BRANCH, Control.CALL
_STOPS = "An overflow stops the program."

# fmt: off
_INTEGER = (
    Operation("add",   "dss", "arithmetic", "addu",  add, overflows=True, help=f"$d = $s + $t. {_STOPS}"),
    Operation("addu",  "dss", "arithmetic", "addu",  add, help="$d = $s + $t. It wraps on overflow."),
    Operation("sub",   "dss", "arithmetic", "subu",  sub, overflows=True, help=f"$d = $s - $t. {_STOPS}"),
    Operation("subu",  "dss", "arithmetic", "subu",  sub, help="$d = $s - $t. It wraps on overflow."),
    Operation("addi",  "dsi", "arithmetic", "addu",  add, overflows=True, help=f"$d = $s + N. {_STOPS}"),
    Operation("addiu", "dsi", "arithmetic", "addu",  add, help="$d = $s + N. It wraps on overflow."),
    Operation("slt",   "dss", "arithmetic", "slt",   lt, help="$d = 1 if $s < $t as signed numbers, else 0."),
    Operation("slti",  "dsi", "arithmetic", "slt",   lt, help="$d = 1 if $s < N as signed numbers, else 0."),
    Operation("sltu",  "dss", "arithmetic", "sltu",  lt, unsigned=True,
              help="$d = 1 if $s < $t as unsigned numbers, else 0."),
    Operation("sltiu", "dsi", "arithmetic", "sltu",  lt, unsigned=True,
              help="$d = 1 if $s < N as unsigned numbers, else 0. N is sign-extended first."),
    Operation("mul",   "dss", "arithmetic", "mult",  mul, upper_word, also_writes=HI_LO,
              help="$d = the lower word of $s * $t. Hi and Lo get all 64 bits."),
    Operation("mult",  "ss",  "arithmetic", "mult",  mul, upper_word, also_writes=HI_LO,
              help="Hi and Lo = the 64 bits of $s * $t, signed. Read the product with mflo."),
    Operation("multu", "ss",  "arithmetic", "multu", mul, upper_word, also_writes=HI_LO, unsigned=True,
              help="Hi and Lo = the 64 bits of $s * $t, unsigned. Read the product with mflo."),
    Operation("div",   "ss",  "arithmetic", "div",   _quotient, _remainder, also_writes=HI_LO, divides=True,
              help="Lo = $s / $t, rounded toward 0, and Hi = the remainder. If $t is 0, neither changes."),
    Operation("divu",  "ss",  "arithmetic", "divu",  _quotient, _remainder, also_writes=HI_LO, divides=True,
              unsigned=True, help="Lo = $s / $t and Hi = the remainder, unsigned. If $t is 0, neither changes."),
    Operation("madd",  "ss",  "arithmetic", "madd",  also_writes=HI_LO, merges=True,
              help="Adds $s * $t, signed, to the 64 bits of Hi and Lo."),
    Operation("maddu", "ss",  "arithmetic", "maddu", also_writes=HI_LO, merges=True, unsigned=True,
              help="Adds $s * $t, unsigned, to the 64 bits of Hi and Lo."),
    Operation("msub",  "ss",  "arithmetic", "msub",  also_writes=HI_LO, merges=True,
              help="Takes $s * $t, signed, from the 64 bits of Hi and Lo."),
    Operation("msubu", "ss",  "arithmetic", "msubu", also_writes=HI_LO, merges=True, unsigned=True,
              help="Takes $s * $t, unsigned, from the 64 bits of Hi and Lo."),
    Operation("clz",   "ds",  "logic",      "clz",   _leading_zeros, help="$d = how many zeros $s has at its top."),
    Operation("clo",   "ds",  "logic",      "clo",   _leading_ones, help="$d = how many ones $s has at its top."),
    Operation("and",   "dss", "logic",      "and",   and_, help="$d = $s AND $t, bit by bit."),
    Operation("or",    "dss", "logic",      "or",    or_, help="$d = $s OR $t, bit by bit."),
    Operation("xor",   "dss", "logic",      "xor",   xor, help="$d = $s XOR $t, bit by bit."),
    Operation("nor",   "dss", "logic",      "nor",   nor, help="$d = NOT ($s OR $t), bit by bit."),
    Operation("andi",  "dsi", "logic",      "and",   and_, help="$d = $s AND N, bit by bit."),
    Operation("ori",   "dsi", "logic",      "or",    or_, help="$d = $s OR N, bit by bit."),
    Operation("xori",  "dsi", "logic",      "xor",   xor, help="$d = $s XOR N, bit by bit."),
    Operation("sll",   "dsi", "shift",      "sllv",  shifted_left, help="$d = $s shifted left by N bits."),
    Operation("srl",   "dsi", "shift",      "srlv",  _right_logical,
              help="$d = $s shifted right by N bits. Zeros come in."),
    Operation("sra",   "dsi", "shift",      "srav",  shifted_right,
              help="$d = $s shifted right by N bits. Copies of the sign bit come in."),
    Operation("sllv",  "dss", "shift",      "sllv",  shifted_left, help="$d = $s shifted left by $t bits, modulo 32."),
    Operation("srlv",  "dss", "shift",      "srlv",  _right_logical,
              help="$d = $s shifted right by $t bits, modulo 32. Zeros come in."),
    Operation("srav",  "dss", "shift",      "srav",  shifted_right,
              help="$d = $s shifted right by $t bits, modulo 32. Copies of the sign bit come in."),
    Operation("nop",   "",    "transfer",   "nop",   help="Does nothing."),
    Operation("lui",   "di",  "transfer",   "lui",   in_upper_half,
              help="$d = N in the upper 16 bits, and zeros in the lower."),
    Operation("mfhi",  "d",   "transfer",   "mfhi",  moves=HI,
              help="$d = Hi: the remainder of the last div, or the upper word of the last product."),
    Operation("mflo",  "d",   "transfer",   "mflo",  moves=LO,
              help="$d = Lo: the quotient of the last div, or the lower word of the last product."),
    Operation("mthi",  "s",   "transfer",   "mthi",  also_writes=HI_LO, help="Hi = $s."),
    Operation("mtlo",  "s",   "transfer",   "mtlo",  also_writes=HI_LO, help="Lo = $s."),
    Operation("movn",  "dss", "transfer",   "movn",  merges=True, help="$d = $s, if $t is not 0."),
    Operation("movz",  "dss", "transfer",   "movz",  merges=True, help="$d = $s, if $t is 0."),
    Operation("movt",  "dsF", "transfer",   "movt",  merges=True, help="$d = $s, if the flag is true."),
    Operation("movf",  "dsF", "transfer",   "movf",  merges=True, help="$d = $s, if the flag is false."),
    Operation("lw",    "dm",  "load",       "lw",    width=4,
              help="$d = the word at address N + $s, which must be a multiple of 4."),
    Operation("ll",    "dm",  "load",       "lw",    width=4, help="The same as lw: there is only one processor."),
    Operation("lh",    "dm",  "load",       "lh",    width=2,
              help="$d = the half word at address N + $s, which must be even, sign-extended."),
    Operation("lhu",   "dm",  "load",       "lhu",   width=2,
              help="$d = the half word at address N + $s, which must be even, from 0 to 65535."),
    Operation("lb",    "dm",  "load",       "lb",    width=1, help="$d = the byte at address N + $s, sign-extended."),
    Operation("lbu",   "dm",  "load",       "lbu",   width=1, help="$d = the byte at address N + $s, from 0 to 255."),
    Operation("lwl",   "dm",  "load",       "lwl",   width=1, merges=True,
              help="Fills $d from the top with the bytes from address N + $s down to the start of its word."),
    Operation("lwr",   "dm",  "load",       "lwr",   width=1, merges=True,
              help="Fills $d from the bottom with the bytes from address N + $s up to the end of its word."),
    Operation("sw",    "sm",  "store",      "sw",    width=4,
              help="Stores $s in the word at address N + $t, which must be a multiple of 4."),
    Operation("sc",    "sm",  "store",      "sc",    width=4, help="Stores $s as sw does, and then sets $s to 1."),
    Operation("sh",    "sm",  "store",      "sh",    width=2,
              help="Stores the lower half of $s at address N + $t, which must be even."),
    Operation("sb",    "sm",  "store",      "sb",    width=1, help="Stores the low byte of $s at address N + $t."),
    Operation("swl",   "sm",  "store",      "swl",   width=1,
              help="Stores the top bytes of $s from address N + $t down to the start of its word."),
    Operation("swr",   "sm",  "store",      "swr",   width=1,
              help="Stores the bottom bytes of $s from address N + $t up to the end of its word."),
    Operation("beq",   "ssl", "branch",     "beq",   eq, control=_BRANCH, help="Goes to Label if $s = $t."),
    Operation("bne",   "ssl", "branch",     "bne",   ne, control=_BRANCH, help="Goes to Label if $s is not $t."),
    Operation("bgez",  "sl",  "branch",     "bgez",  ge, control=_BRANCH, help="Goes to Label if $s >= 0."),
    Operation("bgtz",  "sl",  "branch",     "bgtz",  gt, control=_BRANCH, help="Goes to Label if $s > 0."),
    Operation("blez",  "sl",  "branch",     "blez",  le, control=_BRANCH, help="Goes to Label if $s <= 0."),
    Operation("bltz",  "sl",  "branch",     "bltz",  lt, control=_BRANCH, help="Goes to Label if $s < 0."),
    Operation("bgezal", "sl", "branch",     "bgez",  ge, control=_BRANCH, also_writes=LINK,
              help="Calls Label, as jal does, if $s >= 0."),
    Operation("bltzal", "sl", "branch",     "bltz",  lt, control=_BRANCH, also_writes=LINK,
              help="Calls Label, as jal does, if $s < 0."),
    Operation("bc1t",  "Fl",  "branch",     "bc1t",  control=_BRANCH, help="Goes to Label if the flag is true."),
    Operation("bc1f",  "Fl",  "branch",     "bc1f",  control=_BRANCH, help="Goes to Label if the flag is false."),
    Operation("j",     "l",   "jump",       control=Control.JUMP, help="Goes to Label. There is no delay slot."),
    Operation("jal",   "l",   "jump",       control=_CALL, also_writes=LINK,
              help="Goes to Label, and overwrites $ra with the address of the next instruction."),
    Operation("jr",    "s",   "jump",       control=Control.INDIRECT, help="Goes to the address in $s."),
    Operation("jalr",  "ds",  "jump",       control=Control.INDIRECT,
              help="Goes to the address in $s. $d, which is $ra if left out, gets the next instruction's address."),
    Operation("syscall", "",  "jump",       control=Control.INTERRUPT,
              help="Calls the service whose number is in $v0."),
    Operation("swi",   "i",   "jump",       control=Control.INTERRUPT, is_extension=True,
              help="Calls the puzzle's library routine number N. It counts as one instruction."),
    Operation("break", "i",   "jump",       traps=True, help="Stops the program with an error. N may be left out."),
)

_MOVES = (
    Operation("mfc1",  "dS",  "transfer",   "mfc1",  help="$d = the bits of $fs, not converted."),
    Operation("mtc1",  "sD",  "transfer",   "mtc1",  help="$fd = the bits of $s, not converted."),
    Operation("lwc1",  "Dm",  "load",       "lwc1",  width=4,
              help="$fd = the word at address N + $s, which must be a multiple of 4."),
    Operation("ldc1",  "Em",  "load",       "ldc1",  width=8, help="$fd = the double at address N + $s."),
    Operation("swc1",  "Sm",  "store",      "swc1",  width=4,
              help="Stores $fs at address N + $t, which must be a multiple of 4."),
    Operation("sdc1",  "Tm",  "store",      "sdc1",  width=8, help="Stores the double in $fs at address N + $t."),
)
# fmt: on


def _traps() -> Iterator[Operation]:
    for name, compute, sign in (("teq", eq, "="), ("tne", ne, "is not"), ("tge", ge, ">="), ("tlt", lt, "<")):
        for u in ("", "u") if compute in (ge, lt) else ("",):
            for i, operands, second in (("", "ss", "$t"), ("i", "si", "N")):
                help = f"Stops the program with an error if $s {sign} {second}{', as unsigned numbers' * bool(u)}."
                yield Operation(
                    name + i + u, operands, "branch", name + u, compute, unsigned=bool(u), traps=True, help=help
                )


def _floating(kind: str, precision: str, written: str, read: str) -> Iterator[Operation]:
    def row(name: str, operands: str, group: str, help: str, merges: bool = False) -> Operation:
        name = f"{name}.{kind}"
        return Operation(name, operands, group, name, merges=merges, help=f"{help}, in {precision} precision.")

    for name, sign in (("add", "+"), ("sub", "-"), ("mul", "*"), ("div", "/")):
        yield row(name, written + read + read, "arithmetic", f"$fd = $fs {sign} $ft")
    for name, value in (("abs", "the size of $fs"), ("neg", "-$fs"), ("sqrt", "the square root of $fs")):
        yield row(name, written + read, "arithmetic", f"$fd = {value}")
    for name, sign in (("eq", "="), ("lt", "<"), ("le", "<=")):
        yield row(
            f"c.{name}", "C" + read + read, "arithmetic", f"Sets the flag, by default 0, to whether $fs {sign} $ft"
        )
    yield row("mov", written + read, "transfer", "$fd = $fs")
    for name, last, when in (
        ("n", "s", "$t is not 0"),
        ("z", "s", "$t is 0"),
        ("t", "F", "the flag is true"),
        ("f", "F", "the flag is false"),
    ):
        yield row(f"mov{name}", written + read + last, "transfer", f"If {when}, $fd = $fs", merges=True)
    ways = {"cvt": "toward 0", "trunc": "toward 0", "round": "to the nearest", "ceil": "up", "floor": "down"}
    for name, way in ways.items():
        yield row(f"{name}.w", "D" + read, "arithmetic", f"$fd = an integer, rounded {way} from $fs")
    for source, letter, what in (("w", "S", "integer"), ("s", "S", "float"), ("d", "T", "double")):
        if source != kind:
            name, help = f"cvt.{kind}.{source}", f"$fd = the {what} in $fs, converted to {precision} precision."
            yield Operation(name, written + letter, "arithmetic", name, help=help)


OPERATIONS = {
    row.name: row
    for row in (*_INTEGER, *_traps(), *_MOVES, *_floating("s", "single", "D", "S"), *_floating("d", "double", "E", "T"))
}
