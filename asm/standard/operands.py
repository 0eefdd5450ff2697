"""What an operand's pieces mean, and which of a form's words it fits."""

from collections.abc import Mapping
from typing import NamedTuple

from asm.diagnostics import Mistake, Token, quoted
from asm.dialect import FLOATS, WORD_MASK, Dialect, signed
from asm.standard import syntax, tips
from asm.standard.report import MARS_ONLY, NEITHER, SPIM_ONLY, Report

RANGES = {"B": range(32), "I": range(-0x8000, 0x8000), "P": range(0x10000), "C": range(8)}


class Operand(NamedTuple):
    """A register; a real number; or a number, a label or their sum, with or without a base register."""

    at: Token
    register: int | None = None
    real: float | None = None
    # None if no number is written.
    number: int | None = None
    label: Token | None = None
    base: int | None = None

    def fits(self, word: str) -> bool:
        if word in "dst":
            return self.register is not None and self.register not in FLOATS
        if word in "DSUETV":
            return self.register is not None and self.register in FLOATS and (word in "DSU" or self.register % 2 == 0)
        if word == "X":
            return self.real is not None or (self.fits("N") and self.label is None)
        if self.register is not None or self.real is not None:
            return False
        if word == "A":
            return True
        if word == "M":
            return self.base is not None and self.label is None and (self.number or 0) in RANGES["I"]
        if self.base is not None:
            return False
        if word == "L":
            return self.label is not None
        return word == "N" or (self.label is None and self.number in RANGES[word])


def _product(first: int, times: str, second: int, at: Token) -> int:
    if times == "/" and not second:
        raise Mistake(at, f"{quoted(at)} divides by zero")
    if max(abs(first), abs(second)) > WORD_MASK:
        raise Mistake(at, f"{quoted(at)} does not fit in 32 bits")
    return first * second if times == "*" else int(first / second)


class Operands:
    def __init__(self, dialect: Dialect, report: Report, constants: Mapping[str, int]) -> None:
        self._number, self._report, self._constants = dialect.syntax.number, report, constants

    def read(self, group: list[Token], is_real: bool = False) -> Operand:
        """If `is_real`, a whole number is read as a real one, so it may be of any size."""
        at = syntax.joined(group)
        if len(group) == 1 and at.text in syntax.REGISTERS:
            return Operand(at, self._register(at))
        base = None
        if len(group) > 2 and group[-1].text == ")" and group[-3].text == "(":
            base, group = self._register(group[-2]), group[:-3]
            if base in FLOATS:
                raise Mistake(at, "an address cannot be in a floating-point register")
        is_single = base is None and len(group) == 1 + (group[0].text in syntax.SIGNS)
        if is_single and syntax.REAL.fullmatch(group[-1].text) and (is_real or not group[-1].text.isdigit()):
            return Operand(at, real=float("".join(piece.text for piece in group)))
        number, label = self._sum(group, at)
        return Operand(at, number=number, label=label, base=base)

    def _register(self, at: Token) -> int:
        number = syntax.register(at.text)
        if number is None:
            raise Mistake(at, f"{quoted(at)} is not a register", tips.register(at))
        if at.text in syntax.SPIMS_REGISTERS:
            self._report.taken_by(SPIM_ONLY, at, at.text, f"write ${syntax.REGISTER_NAMES[number]}")
        elif number == 1 and not self._report.may_use_at:
            self._report.taken_by(MARS_ONLY, at, "$at without .set noat", "pseudo-instructions overwrite $at")
        return number

    def _sum(self, group: list[Token], at: Token) -> tuple[int | None, Token | None]:
        terms: list[int] = []
        label, sign, times = None, 1, ""
        for index, piece in enumerate(group, 1):
            if piece.text in syntax.SIGNS and index < len(group):
                sign = -sign if piece.text == "-" else sign
                continue
            if piece.text in syntax.TIMES and 1 < index < len(group):
                if group[index - 2] is label or not terms:
                    raise tips.label_in_arithmetic(at)
                self._report.taken_by(NEITHER, piece, "a product or a quotient in an operand", "write the result")
                times = piece.text
                continue
            value = self._value(piece)
            if value is None and not syntax.is_name(piece.text):
                raise tips.not_a_value(piece)
            if value is None and not (label or times or sign < 0):
                label = piece
            elif value is None:
                raise tips.label_in_arithmetic(at)
            else:
                terms.append(_product(terms.pop(), times, sign * value, at) if times else sign * value)
            sign, times = 1, ""
        total = sum(terms) if terms else None
        if total is not None and not -(1 << 31) <= total <= WORD_MASK:
            raise Mistake(at, f"{quoted(at)} does not fit in 32 bits")
        if label and total is not None and (group[0] is not label or group[1].text == "-"):
            is_tight = group[0] is label and "- " not in at.text
            what = "a label minus a number" if group[0] is label else "a number before its label"
            self._report.taken_by(NEITHER if is_tight else SPIM_ONLY, at, what, f"write {label.text}+{total}")
        return None if total is None else signed(total), label

    def _value(self, piece: Token) -> int | None:
        value = self._constants.get(piece.text, self._number(piece.text))
        if value is not None and piece.text.startswith("'\\"):
            self._report.taken_by(MARS_ONLY, piece, "an escape in a character", f"write {value}")
        elif piece.text[0] == "0" and value is not None and syntax.number(piece.text) != syntax.spim_number(piece.text):
            self._report.note(
                piece, "a number that starts with 0 is octal in MARS and decimal in SPIM", f"write {value}"
            )
        return value
