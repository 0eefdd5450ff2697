"""What to say about a statement of standard MIPS that cannot be built."""

from collections.abc import Sequence

from asm.diagnostics import Mistake, NearMisses, Token, quoted
from asm.standard import syntax

NO_HANDLERS = "exception handlers and coprocessor 0 are not supported"
HANDLER_TIP = "here an exception stops the program with its line and cause"
NO_DEVICES = "memory-mapped devices are not supported"
DEVICE_TIP = "use syscall to read and print"
# The tools' keyboard, display and lab board. An address further up is more likely a small negative number.
DEVICES = range(0xFFFF0000, 0xFFFF0100)

_KERNEL = ("mfc0", "mtc0", "eret", "rfe", "lwc0", "swc0", "cfc0", "ctc0", "tlbp", "tlbr", "tlbwi", "tlbwr")
_INSTEAD = {
    "mov": "move",
    "mv": "move",
    "mod": "rem",
    "muli": "mul",
    "multi": "mul",
    "divi": "div",
    "jmp": "j",
    "jump": "j",
    "call": "jal",
    "ret": "jr $ra",
    "ecall": "syscall",
    "inc": "addi with 1",
    "dec": "addi with -1",
}


def unknown_instruction(at: Token, names: NearMisses) -> Mistake:
    name = at.text.lower()
    if name in _KERNEL:
        return Mistake(at, f"{name}: {NO_HANDLERS}", HANDLER_TIP)
    if not syntax.is_name(at.text):
        return Mistake(at, f"a statement cannot start with {quoted(at)}", stray(at))
    if name[:5] in ("c.gt.", "c.ge."):
        tip = f"write c.l{name[3:]} with its operands swapped"
    elif name[-2:] == name[-1] * 2 and name[:-1] in names.nearest(name[:-1]):
        tip = names.tip(name[:-1])
    else:
        tip = f"write {_INSTEAD[name]}" if name in _INSTEAD else names.tip(name)
    return Mistake(
        at, f"unknown instruction {quoted(at)}", tip or "a label ends with a colon, and a comment starts with #"
    )


def stray(at: Token) -> str:
    if at.text[0] in "\u201c\u201d\u2018\u2019":
        return "retype the curly quotes as plain ones"
    if at.text[0] in "\u2013\u2014\u2212":
        return "retype the dash as a plain minus sign"
    if at.text[0] == "%":
        return "a name with % is a parameter, and belongs in a macro that lists it"
    if at.text[0] == "\ufffd":
        return "the line has a character that is not UTF-8: retype it"
    return "a comment starts with #" if at.text[0] == "/" else ""


def register(at: Token) -> str:
    """The tip for a word that was probably meant as a register."""
    name = "$" + at.text.lower().lstrip("$")
    for meant in (name, name[:2] + name[2:].replace("o", "0").replace("l", "1"), "$" + name[2:].lstrip("0")):
        if meant in syntax.REGISTERS and (meant == name or name[1] == "r" or not meant[1].isdigit()):
            return f"did you mean {meant}?"
    return "the registers are $v0-$v1, $a0-$a3, $t0-$t9, $s0-$s7, $zero, $sp, $fp, $gp, $ra and $f0-$f31"


def not_a_value(at: Token) -> Mistake:
    if at.text[0] == '"':
        if not syntax.STRING.fullmatch(at.text):
            return Mistake(at, "the string is never closed", 'end it with " on the same line')
        return Mistake(at, "a string cannot go here", "define it with .asciiz under a label, and use the label")
    if at.text in syntax.REGISTERS:
        return Mistake(at, "a register cannot be part of a sum", "an address is written as 4($t0)")
    if at.text == "'":
        return Mistake(at, "single quotes hold exactly one character", "a string goes in double quotes")
    return Mistake(at, f"{quoted(at)} is not a number or a label", stray(at))


def label_in_arithmetic(at: Token) -> Mistake:
    return Mistake(at, "only a number can be added to a label or taken from it", "a constant is defined with .eqv")


def listed(forms: Sequence[str]) -> str:
    return "write " + ", or ".join(dict.fromkeys(forms))
