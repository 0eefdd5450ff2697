"""Where MiSaSiM 2.31 reads a file otherwise than we do: what it refuses, what it drops and what it cuts."""

import re

from asm.diagnostics import Remark, Remarks, Tip, Token, quoted, write_instead
from asm.dialect import WORD_MASK, signed
from asm.misasim import syntax
from asm.misasim.dialect import MISASIM, ORIGINAL
from asm.misasim.tips.in_words import starts_foreign_comment, stray_character_tip, value_tip
from asm.misasim.tips.source import Source

_AFTER_LABEL = re.compile(r":[\s,]")


class Strictness:
    """Reports what MiSaSiM would refuse or read otherwise. A refusal is a note, or with `strict` an error."""

    def __init__(self, source: Source, remarks: Remarks, strict: bool) -> None:
        self.strict = strict
        self.dialect = ORIGINAL if strict else MISASIM
        self._source = source
        self._remarks = remarks

    def refusal(self, at: Token, what: str, tip: Tip) -> Remark:
        kind = "error" if self.strict else "note"
        return Remark(kind, at, f"MiSaSiM does not accept {what}", tip.text, not self.strict, tip.fixes)

    def refuse(self, at: Token, what: str, tip: Tip) -> None:
        self._remarks.add(self.refusal(at, what, tip), what)

    def check_label(self, label: Token, marks: Token | None) -> None:
        """`marks` is the opcode or directive that follows the label directly, if one does."""
        if "_" in label.text:
            self.refuse(label, "_ in a label", Tip("use letters and digits"))
        if label.text[0].isdigit():
            self.refuse(label, "a label that starts with a digit", Tip("start it with a letter"))
        if marks is None:
            self.refuse(label, "a label without an instruction or data of its own", Tip("join it to the next line"))
        elif marks.text.lower() in (".data", ".text"):
            self.refuse(label, "a label on .data or .text", Tip("move it to the instruction or data that follows"))
        elif not _AFTER_LABEL.match(self._source.lines[label.line - 1], label.column - 1 + len(label.text)):
            self.refuse(label, "this spacing", Tip("write the label, a colon, then a space"))

    def drop(self, odd: Token, tip: Tip) -> None:
        """Notes text after a directive that is left out here, as it is in MiSaSiM."""
        message = f"{quoted(odd)} and the rest of its line are ignored, as in MiSaSiM"
        self._note("ignored", odd, message, tip)

    def check_size(self, size: Token, words: int) -> None:
        if words == 0:
            self.refuse(size, ".alloc 0", Tip("reserve at least one word, or delete the line"))
        elif syntax.is_signed_hex(size.text):
            self.refuse(size, "a sign before hex", write_instead(size, str(words)))
        elif syntax.is_hex(size.text):
            self._check_width(size, words, words)

    def words_kept(self, directive: Token, values: list[Token]) -> list[Token]:
        """MiSaSiM reads a `.word` line up to the first text that is not a number to it."""
        if not values:
            tip = Tip("give it a value, or reserve N undefined words with .alloc N")
            self._note("empty", directive, "this .word defines no word, as in MiSaSiM", tip)
        for position, token in enumerate(values):
            value = syntax.number(token.text)
            if value is None:
                if not self.strict and starts_foreign_comment(token.text):
                    # It gets an error, and the words of the comment need none.
                    return values[: position + 1]
                if self.strict and token.text not in self._source.label_lines:
                    self.drop(token, self._odd_word_tip(token))
                    return values[:position]
            elif syntax.is_signed_hex(token.text):
                tip = write_instead(token, str(signed(value)))
                if self.strict:
                    self.drop(token, tip)
                    return values[:position]
                self._dropped_there("signed hex", token, tip)
            elif value > 0xFFFF:
                self._check_width(token, value, signed(value))
        return values

    def label_as_word(self, label: Token) -> None:
        self._dropped_there("label as word", label, Tip("keep a number there, and store the address with addi and sw"))

    def _odd_word_tip(self, token: Token) -> Tip:
        if syntax.NAME.fullmatch(token.text):
            return Tip(self._source.near_labels.tip(token.text) or "comments start with #")
        return Tip(stray) if (stray := stray_character_tip(token)) else value_tip(token)

    def _dropped_there(self, subject: str, token: Token, tip: Tip) -> None:
        message = f"MiSaSiM 2.31 drops {quoted(token)} and the rest of this .word line, so later data moves up there"
        self._note(subject, token, message, tip)

    def _check_width(self, token: Token, written: int, held: int) -> None:
        if syntax.is_hex(token.text) and written > 0xFFFF:
            subject, message = "wide hex", f"MiSaSiM 2.31 cuts {quoted(token)} to 16 bits, giving {written & 0xFFFF}"
        elif held < 0 and written <= WORD_MASK:
            subject, message = "wrap", f"{quoted(token)} is {held} here, and stays positive in MiSaSiM 2.31"
        else:
            return
        self._note(subject, token, message, write_instead(token, str(held)))

    def _note(self, subject: str, at: Token, message: str, tip: Tip) -> None:
        self._remarks.add(Remark("note", at, message, tip.text, fixes=tip.fixes), subject)
