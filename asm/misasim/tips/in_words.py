"""Tips in words, for mistakes that no rewriting of the statement mends.

The rewriting is imported only when it is needed, since a file without mistakes should not wait for it.
"""

from collections.abc import Sequence
from functools import cached_property

from asm.diagnostics import LONGEST_QUOTE, Fix, Mistake, NearMisses, Tip, Token, quoted, write_instead
from asm.misasim import syntax
from asm.misasim.dialect import DIRECTIVES, OPERATIONS
from asm.misasim.syntax import span
from asm.misasim.tips.source import Source

_NO_GLOBALS = "delete it: the program starts at its first instruction, which must be j main if main is further down"
_ADVICE = {
    "nop": "delete it: this machine has no delay slots (to pad a jump table, write: beq $0, $0, 0)",
    "syscall": "the library is called with swi and a routine's number, and a program ends with jr $31. "
    "To see a value for free, end line N with # show $5 and run: msweep run FILE --trace --lines N",
    "lh": "use lb, lbu or lw: there are no half words",
    "lhu": "use lb, lbu or lw: there are no half words",
    "sh": "use sb or sw: there are no half words",
    ".globl": _NO_GLOBALS,
    ".global": _NO_GLOBALS,
    ".align": "delete it: all data is word-aligned",
    ".space": "use .alloc, which counts words and not bytes",
    ".byte": "pack four bytes into a .word, the first one lowest",
    ".half": "use .word",
    ".eqv": "write the value out at each use, as msweep asm --fix does",
    ".macro": "write the macro's lines out at each use, and delete it",
    ".end_macro": "delete it with its macro",
}
_KINDS = {
    "d": "a register for the result",
    "s": "a register",
    "i": "a number",
    "m": "an address written offset($register)",
    "l": "a label",
}
COMMENT_TIP = "comments start with #"


def starts_foreign_comment(text: str) -> bool:
    return (";" in text or "//" in text or "/*" in text) and not syntax.CHARACTER.fullmatch(text)


def stray_character_tip(*tokens: Token) -> str:
    if any(starts_foreign_comment(token.text) for token in tokens):
        return COMMENT_TIP
    text = "".join(token.text for token in tokens)
    if text.isascii():
        return ""
    if any(dash in text for dash in "\u2010\u2011\u2012\u2013\u2014\u2212"):
        return "that dash came from a word processor: type a plain -"
    stray = next(each for each in text if not each.isascii())
    return f"it holds the character {stray} (U+{ord(stray):04X}): retype it in plain ASCII"


def value_tip(token: Token) -> Tip:
    """The tip for other text that stands where a number or a label should."""
    if (number := syntax.foreign_number(token.text)) is not None:
        return write_instead(token, str(number))
    if ":" in token.text:
        return Tip("write each value out, or reserve N words with .alloc N")
    return Tip(stray_character_tip(token) or "write a decimal number, hex such as 0x1F, or one label")


def operands_tip(name: str) -> str:
    from asm.misasim.tips.meanings import MEANINGS

    letters = OPERATIONS[name].operands if name in OPERATIONS else MEANINGS[name][0].operands
    return f"{name} takes {', then '.join(_KINDS[letter] for letter in letters) or 'no operand'}"


class Tips:
    def __init__(self, source: Source, strict: bool) -> None:
        self._source = source
        self._strict = strict

    @cached_property
    def _near_opcodes(self) -> NearMisses:
        return NearMisses([*OPERATIONS, *DIRECTIVES])

    def for_statement(self, opcode: Token, operands: list[Token]) -> Tip:
        from asm.misasim.tips.as_code import rewrite

        if stray := stray_character_tip(*operands):
            return Tip(stray)
        labelled = ":" in self._source.lines[opcode.line - 1][: opcode.column]
        return rewrite(opcode, operands, self._source, self._strict, labelled)

    def unknown_opcode(self, opcode: Token, operands: list[Token]) -> Mistake:
        from asm.misasim.tips.meanings import MEANINGS

        name = opcode.text.lower()
        if name.startswith("."):
            return Mistake(opcode, f"unknown directive {quoted(opcode)}", *self._for_directive(opcode, operands))
        message = f"unknown instruction {quoted(opcode)}"
        following = operands[0].text if operands else ""
        starts_statement = following.lower() in OPERATIONS or following.lower() in DIRECTIVES
        if name in MEANINGS and not (starts_statement and following not in self._source.label_lines):
            message = f"{quoted(opcode)} is not a MiSaSiM instruction, and there are no pseudo-instructions"
            tip = self.for_statement(opcode, operands)
            return Mistake(opcode, message, tip.text or operands_tip(name), tip.fixes)
        if advice := stray_character_tip(opcode) or (not starts_statement and _ADVICE.get(name)):
            return Mistake(opcode, message, advice)
        if name.lstrip("+-")[:1].isdigit() and not starts_statement:
            return Mistake(opcode, message, "each line of data starts with its own .word")
        if starts_statement:
            return Mistake(opcode, message, f"a label needs a colon: {opcode.text[:LONGEST_QUOTE]}:")
        return Mistake(opcode, message, self._near_opcodes.tip(name))

    def _for_directive(self, directive: Token, operands: Sequence[Token]) -> Tip:
        name = directive.text.lower()
        size = syntax.number(operands[0].text) if name == ".space" and len(operands) == 1 else None
        if size and size > 0:
            code = f".alloc {(size + 3) // 4}"
            statement = span(self._source.lines[directive.line - 1], directive, operands[0])
            if self._source.opcodes & {"lw", "lb", "lbu", "sb"}:
                return Tip(f"{code} will do if each word is stored before it is read; msweep asm --fix writes zeros")
            return Tip(f"write: {code}  (.alloc counts words, and leaves them undefined)", (Fix(statement, code),))
        return Tip(_ADVICE.get(name) or NearMisses(DIRECTIVES).tip(name))
