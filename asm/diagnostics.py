"""What the assembler has to say about a file, and the tips that go with it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from asm.isa import OPERATIONS, Operation


class Token(NamedTuple):
    text: str
    line: int
    # Counts characters from 1.
    column: int


class Remark(NamedTuple):
    """An `error`, or a `note` that costs nothing."""

    kind: str
    at: Token
    message: str
    tip: str = ""
    # Set on a note about syntax that we build and MiSaSiM does not.
    misasim_refuses: bool = False


class Mistake(Exception):
    """Ends the reading of one operand or statement."""

    def __init__(self, at: Token, message: str, tip: str = "") -> None:
        self.remark = Remark("error", at, message, tip)


# {0} to {2} are the operands as written, and $T is any free register.
_REAL_INSTRUCTIONS = {
    "la": "addi {0}, $0, {1}",
    "li": "addi {0}, $0, {1}",
    "move": "add {0}, {1}, $0",
    "mov": "add {0}, {1}, $0",
    "clear": "add {0}, $0, $0",
    "neg": "sub {0}, $0, {1}",
    "negu": "subu {0}, $0, {1}",
    "not": "nor {0}, {1}, $0",
    "subi": "addi {0}, {1}, {minus}",
    "subiu": "addiu {0}, {1}, {minus}",
    "mul": "mult {1}, {2}; mflo {0}",
    "rem": "div {1}, {2}; mfhi {0}",
    "sgt": "slt {0}, {2}, {1}",
    "sge": "slt {0}, {1}, {2}; xori {0}, {0}, 1",
    "sle": "slt {0}, {2}, {1}; xori {0}, {0}, 1",
    "seq": "xor {0}, {1}, {2}; sltu {0}, $0, {0}; xori {0}, {0}, 1",
    "sne": "xor {0}, {1}, {2}; sltu {0}, $0, {0}",
    "b": "j {0}",
    "beqz": "beq {0}, $0, {1}",
    "bnez": "bne {0}, $0, {1}",
    "blt": "slt $T, {0}, {1}; bne $T, $0, {2}",
    "bgt": "slt $T, {1}, {0}; bne $T, $0, {2}",
    "ble": "slt $T, {1}, {0}; beq $T, $0, {2}",
    "bge": "slt $T, {0}, {1}; beq $T, $0, {2}",
    "bltu": "sltu $T, {0}, {1}; bne $T, $0, {2}",
    "bgtu": "sltu $T, {1}, {0}; bne $T, $0, {2}",
    "bleu": "sltu $T, {1}, {0}; beq $T, $0, {2}",
    "bgeu": "sltu $T, {0}, {1}; beq $T, $0, {2}",
    "bltz": "slt $T, {0}, $0; bne $T, $0, {1}",
    "bgtz": "slt $T, $0, {0}; bne $T, $0, {1}",
    "blez": "slt $T, $0, {0}; beq $T, $0, {1}",
    "bgez": "slt $T, {0}, $0; beq $T, $0, {1}",
    "ret": "jr $31",
}
_ADVICE = {
    "nop": "delete it: this machine has no delay slots (to pad a jump table, write: beq $0, $0, 0)",
    "syscall": "call the library with swi 567 or swi 568, and end with jr $31",
    "jalr": "put the return address in $31 with addi, then use jr",
    "lh": "use lb, lbu or lw: there are no half words",
    "lhu": "use lb, lbu or lw: there are no half words",
    "sh": "use sb or sw: there are no half words",
    ".globl": "delete it: the program starts at its first instruction",
    ".global": "delete it: the program starts at its first instruction",
    ".align": "delete it: all data is word-aligned",
    ".space": "write .alloc N, which reserves N words",
    ".byte": "pack four bytes into a .word, the first one lowest",
    ".half": "use .word",
}
_DIRECTIVES = (".data", ".text", ".word", ".alloc")
_WITH_IMMEDIATE = {
    "add": "addi", "addu": "addiu", "and": "andi", "or": "ori", "xor": "xori", "slt": "slti",
    "sllv": "sll", "srlv": "srl", "srav": "sra",
}  # fmt: skip
_WITH_REGISTER = {immediate: name for name, immediate in _WITH_IMMEDIATE.items()} | {"j": "jr"}
_LONGEST_QUOTE = 40


def quoted(token: Token) -> str:
    return f"'{token.text[:_LONGEST_QUOTE]}{'...' if token.text[_LONGEST_QUOTE:] else ''}'"


def near_miss(word: str, known: Iterable[str]) -> str:
    from difflib import get_close_matches

    by_lower_case = {name.lower(): name for name in known}
    # difflib rates swapped letters poorly in words as short as opcodes.
    letters = sorted(word.lower())
    swapped = [name for name in by_lower_case if sorted(name) == letters]
    close = get_close_matches(word.lower()[:_LONGEST_QUOTE], swapped or by_lower_case, 1, 0 if swapped else 0.6)
    return f"did you mean '{by_lower_case[close[0]]}'?" if close else ""


def example_of(operation: Operation) -> str:
    if operation.name == "swi":
        return "swi 568"
    forms = {"i": "4", "m": "Table($2)", "l": "Loop"}
    operands = (forms.get(letter, f"${number}") for number, letter in enumerate(operation.operands, 1))
    return f"{operation.name} {', '.join(operands)}"


def stray_character_tip(text: str) -> str:
    if ";" in text or "//" in text or "/*" in text:
        return "comments start with #"
    if any(dash in text for dash in "\u2010\u2011\u2012\u2013\u2014\u2212"):
        return "that dash came from a word processor: type a plain -"
    if stray := next((each for each in text if not each.isascii()), None):
        return f"it holds the character {stray} (U+{ord(stray):04X}): retype it in plain ASCII"
    return ""


def wrong_operand_tip(name: str, wants_register: bool) -> str:
    if wants_register and name in _WITH_IMMEDIATE:
        return f"for a constant, use {_WITH_IMMEDIATE[name]}"
    if wants_register:
        return "a register is $0 to $31; put a constant in one with addi first"
    return f"for a register, use {_WITH_REGISTER[name]}" if name in _WITH_REGISTER else ""


def _real_instructions(name: str, operands: Sequence[Token]) -> str:
    written = [operand.text[:_LONGEST_QUOTE] for operand in operands[:3]]
    written += ["..."] * (3 - len(written))
    template = _REAL_INSTRUCTIONS[name]
    if name == "li":
        try:
            value = int(written[1], 16 if "x" in written[1].lower() else 10)
        except ValueError:
            value = 0
        if not -0x8000 <= value < 0x8000:
            template = f"lui {{0}}, {value >> 16 & 0xFFFF}; ori {{0}}, {{0}}, {value & 0xFFFF}"
    minus = written[2][1:] if written[2].startswith("-") else f"-{written[2].lstrip('+')}"
    real = template.format(*written, minus=minus).replace("; ", "  then  ")
    return f"write: {real}{'  ($T is any free register)' if '$T' in template else ''}"


def unknown_opcode(opcode: Token, operands: Sequence[Token]) -> Mistake:
    name = opcode.text.lower()
    if name in _REAL_INSTRUCTIONS:
        message = f"{quoted(opcode)} is not a MiSaSiM instruction, and there are no pseudo-instructions"
        return Mistake(opcode, message, _real_instructions(name, operands))
    if name.startswith("."):
        return Mistake(opcode, f"unknown directive {quoted(opcode)}", _ADVICE.get(name) or near_miss(name, _DIRECTIVES))
    tip = _ADVICE.get(name) or stray_character_tip(name)
    if not tip and operands and operands[0].text.lower() in (*OPERATIONS, *_DIRECTIVES):
        tip = f"a label needs a colon: {opcode.text[:_LONGEST_QUOTE]}:"
    elif not tip and name.lstrip("+-")[:1].isdigit():
        tip = "each line of data starts with its own .word"
    tip = tip or near_miss(name, (*OPERATIONS, *_DIRECTIVES))
    return Mistake(opcode, f"unknown instruction {quoted(opcode)}", tip)
