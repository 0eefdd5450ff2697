"""The second pass: the operands of instructions and of `.word`, once every label has its address."""

from collections.abc import Mapping

from asm.diagnostics import Mistake, Remark, Remarks, Tip, Token, quoted, write_instead
from asm.dialect import WORD_MASK, Operation, signed
from asm.misasim import syntax
from asm.misasim.dialect import address_of, held_immediate
from asm.misasim.strictness import Strictness
from asm.misasim.tips.in_words import Tips, operands_tip, stray_character_tip, value_tip
from asm.misasim.tips.source import Source
from asm.program import Instruction

# Finding the shortest code is slow, and notes, unlike errors, have no limit of their own.
_MOST_REWRITTEN_NOTES = 1000


class Operands:
    def __init__(
        self, source: Source, remarks: Remarks, strictness: Strictness, tips: Tips, addresses: Mapping[str, int]
    ) -> None:
        self._source = source
        self._remarks = remarks
        self._strictness = strictness
        self._tips = tips
        self._addresses = addresses
        self._rewritten_notes = 0
        # What is said of one statement waits, each with its subject, until it is known whether a tip rewrites it.
        self._pending: list[tuple[Remark, str]] = []

    def word(self, token: Token) -> int:
        value = syntax.number(token.text)
        try:
            if value is not None:
                value = self._as_word(token, value)
            elif ":" in token.text and syntax.foreign_number(token.text) is None:
                raise Mistake(token, ".word has no repeat count", *value_tip(token))
            else:
                value = self._label(token)
                self._strictness.label_as_word(token)
        except Mistake as mistake:
            self._pending.append((mistake.remark, ""))
        self._report()
        return value or 0

    def instruction(self, index: int, opcode: Token, operands: list[Token]) -> Instruction:
        operation = self._strictness.dialect.operations[opcode.text.lower()]
        name, wanted = operation.name, len(operation.operands)
        destination, sources, value = None, [], 0
        mistakes = []
        if len(operands) != wanted:
            message = f"{name} takes {wanted} operand{'s' * (wanted > 1)}, not {len(operands)}"
            mistakes.append(Remark("error", operands[wanted] if operands[wanted:] else opcode, message))
        for letter, token in zip(operation.operands, [] if mistakes else operands, strict=False):
            try:
                if letter == "d":
                    destination = self._register(token, name)
                elif letter == "s":
                    sources.append(self._register(token, name))
                elif letter == "i":
                    value = self._immediate(token, operation)
                elif letter == "m":
                    value, base = self._address(token, name)
                    sources.append(base)
                else:
                    value = self._target(token, operation, index)
            except Mistake as mistake:
                mistakes.append(mistake.remark)
        if mistakes:
            self._explain(mistakes, opcode, operands)
        elif operation.is_extension:
            self._refuse(opcode, name, self._lacking_tip(opcode, operands))
        self._report()
        return Instruction(operation, opcode.line, destination, tuple(sources), signed(value))

    def _lacking_tip(self, opcode: Token, operands: list[Token]) -> Tip:
        """The statement already runs, so its replacement must keep the immediate as it acts and not as written."""
        written = operands[-1].text
        is_cut = syntax.is_hex(written) and abs(syntax.number(written) or 0) > 0xFFFF
        self._rewritten_notes += 1
        if is_cut or self._rewritten_notes > _MOST_REWRITTEN_NOTES:
            return Tip("put the constant in a register, and compare with that")
        return self._tips.for_statement(opcode, operands)

    def _explain(self, mistakes: list[Remark], opcode: Token, operands: list[Token]) -> None:
        tip = self._tips.for_statement(opcode, operands)
        if tip.fixes:
            self._pending = [(mistakes[0]._replace(tip=tip.text, fixes=tip.fixes), "")]
            return
        general = tip.text or operands_tip(opcode.text.lower())
        self._pending += [(each._replace(tip=each.tip or general), "") for each in mistakes]

    def _report(self) -> None:
        for remark, subject in self._pending:
            self._remarks.add(remark, subject)
        self._pending.clear()

    def _refuse(self, at: Token, what: str, tip: Tip, subject: str = "") -> None:
        self._pending.append((self._strictness.refusal(at, what, tip), subject or what))

    def _register(self, token: Token, opcode: str) -> int:
        if (number := syntax.numbered_register(token.text)) is not None:
            return number
        if (number := syntax.named_register(token.text)) is not None:
            self._refuse(token, f"the register name {token.text}", write_instead(token, f"${number}"), "register name")
            return number
        tip = stray_character_tip(token)
        if token.text.startswith("$"):
            raise Mistake(token, f"there is no register {quoted(token)}", tip or "registers are $0 to $31")
        raise Mistake(token, f"{opcode} needs a register here, not {quoted(token)}", tip)

    def _address(self, token: Token, opcode: str) -> tuple[int, int]:
        found = syntax.ADDRESS.fullmatch(token.text)
        if not found:
            message = f"{opcode} needs offset($register) here, not {quoted(token)}"
            raise Mistake(token, message, stray_character_tip(token))
        base = self._register(Token(found["base"], token.line, token.column + found.start("base")), opcode)
        if not found["offset"]:
            self._refuse(token, "an address without an offset", write_instead(token, f"0(${base})"))
            return 0, base
        offset = token._replace(text=found["offset"])
        value = self._constant(offset, opcode)
        self._check_defined_above(offset, "an offset")
        if token.text != f"{offset.text}({found['base']})":
            plain = value if syntax.is_signed_hex(offset.text) else offset.text
            self._refuse(token, "a space in an address", write_instead(token, f"{plain}(${base})"))
        return value, base

    def _target(self, token: Token, operation: Operation, index: int) -> int:
        value = self._constant(token, operation.name)
        if token.text in self._addresses:
            return value
        if operation.group == "branch":
            return address_of(index + 1 + value)
        self._refuse(token, "a number as the target of a jump", Tip("label the instruction to go to, and name that"))
        return value

    def _immediate(self, token: Token, operation: Operation) -> int:
        value = self._constant(token, operation.name)
        if token.text not in self._addresses:
            return self._as_held(token, value, *held_immediate(operation, value))
        if operation.name == "lui":
            self._refuse(token, "lui of a label", Tip("addi loads the whole address"))
        elif operation.name == "swi":
            self._refuse(token, "swi of a label", Tip("swi takes the number of a library routine"))
        else:
            self._check_defined_above(token, "an immediate")
        return value

    def _check_defined_above(self, token: Token, role: str) -> None:
        if token.text in self._addresses and self._source.label_lines[token.text] > token.line:
            self._refuse(token, f"a label as {role} before its definition", Tip("define it further up"))

    def _constant(self, token: Token, opcode: str) -> int:
        if token.text.startswith("$"):
            raise Mistake(token, f"{opcode} needs a number or a label here, not a register")
        value = syntax.number(token.text)
        if value is None:
            return self._label(token)
        if not syntax.is_hex(token.text):
            return self._as_word(token, value)
        cut = -(-value & 0xFFFF) if value < 0 else value & 0xFFFF
        if syntax.is_signed_hex(token.text):
            self._refuse(token, "a sign before hex", write_instead(token, str(cut)))
        return self._as_held(token, value, cut, "hex in an instruction is cut to 16 bits")

    def _as_word(self, token: Token, value: int) -> int:
        return self._as_held(token, value, signed(value) if value < 0 else value & WORD_MASK, "a word has 32 bits")

    def _as_held(self, token: Token, written: int, held: int, reason: str) -> int:
        if held != written:
            self._pending.append((Remark("note", token, f"{quoted(token)} acts as {held}: {reason}"), reason))
        return signed(held)

    def _label(self, token: Token) -> int:
        text = token.text
        if text in self._addresses:
            return self._addresses[text]
        if syntax.NAME.fullmatch(text) and not text[0].isdigit():
            tip = self._source.near_labels.tip(text) or "start the line that it stands for with this name and a colon"
            raise Mistake(token, f"label {quoted(token)} is not defined", tip)
        raise Mistake(token, f"{quoted(token)} is not a number or a label", *value_tip(token))
