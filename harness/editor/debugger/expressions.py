"""Watches and conditions: a small language of registers, labels and words, with the operators of C."""

import operator
import re
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from asm.dialect import FLOATS, HI, LO, signed
from asm.machine.machine import Machine
from asm.misasim.dialect import MISASIM
from asm.program import Program
from harness.languages.assembly.places import Byte, Comparison, Place, Register, Word
from harness.support.errors import InputError

# None is undefined, and so is whatever is computed from it.
Reader = Callable[[Machine], int | None]

_LONGEST = 200
_TOKEN = re.compile(r"\$?\w+|<<|>>|[<>=!]=|&&|\|\||\S")
_HI_AND_LO = {"hi": HI, "lo": LO}
_DIVISION = next(row for row in MISASIM.operations.values() if row.divides and not row.unsigned)
_MIRRORED: dict[str, Any] = {"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}


def _divide(left: int, right: int, half: int = LO) -> int | None:
    """The quotient or remainder, as the machine computes it."""
    return _DIVISION.result(left, right, half) if right else None


_UNARY: dict[str, Callable[[int], int]] = {"-": operator.neg, "+": operator.pos, "~": operator.inv, "!": operator.not_}
# From the loosest to the tightest. As in Python, and unlike C, `$1 & 7 == 0` compares last.
_LEVELS: tuple[dict[str, Callable[[int, int], int | None]], ...] = (
    {"||": lambda left, right: bool(left or right)},
    {"&&": lambda left, right: bool(left and right)},
    {"==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge},
    {"|": operator.or_},
    {"^": operator.xor},
    {"&": operator.and_},
    {"<<": lambda left, right: left << right % 32, ">>": lambda left, right: left >> right % 32},
    {"+": operator.add, "-": operator.sub},
    {"*": operator.mul, "/": _divide, "%": partial(_divide, half=HI)},
)
_LEVEL_OF = {sign: level for level, signs in enumerate(_LEVELS) for sign in signs}


class Expression(NamedTuple):
    value: Reader
    # At most one of these is set, if the whole expression is as simple as that.
    constant: int | None = None
    place: Place | None = None
    comparison: Comparison | None = None


def parse(text: str, program: Program) -> Expression:
    """Raises InputError."""
    return _Parser(text, program).whole()


def condition(text: str, program: Program) -> Callable[[Machine], bool]:
    """It does not hold while it is undefined. Raises InputError."""
    parser = _Parser(text, program)
    expression = parser.whole()
    if parser.data_label and not parser.reads_the_machine:
        label = parser.data_label
        raise InputError(f"{label} is an address, which never changes. For the word there, write {label}[0].")
    if expression.comparison:
        return expression.comparison  # type: ignore[return-value]
    return lambda machine: bool(expression.value(machine))


def _constant(value: int) -> Expression:
    word = signed(value)
    return Expression(lambda _: word, constant=word)


def _at(place: Place) -> Expression:
    return Expression(place.value, place=place)


def _unary(sign: str, operand: Expression) -> Expression:
    return _computed(lambda value, _: _UNARY[sign](value), operand, _constant(0))


def _computed(compute: Callable[[int, int], int | None], left: Expression, right: Expression) -> Expression:
    def result(first: int | None, second: int | None) -> int | None:
        found = None if first is None or second is None else compute(first, second)
        return None if found is None else signed(found)

    if (constant := result(left.constant, right.constant)) is not None:
        return _constant(constant)
    return Expression(lambda machine: result(left.value(machine), right.value(machine)))


def _binary(sign: str, left: Expression, right: Expression) -> Expression:
    computed = _computed(_LEVELS[_LEVEL_OF[sign]][sign], left, right)
    if sign in ("&&", "||"):
        deciding = int(sign == "||")

        def value(machine: Machine) -> int | None:
            """One side may decide while the other is undefined."""
            sides = [None if each is None else bool(each) for each in (left.value(machine), right.value(machine))]
            return deciding if deciding in sides else None if None in sides else 1 - deciding

        return computed._replace(value=value)
    if sign in _MIRRORED and left.place and right.constant is not None:
        return computed._replace(comparison=Comparison(left.place, _MIRRORED[_MIRRORED[sign]], right.constant))
    if sign in _MIRRORED and right.place and left.constant is not None:
        return computed._replace(comparison=Comparison(right.place, _MIRRORED[sign], left.constant))
    return computed


def _in_memory(address: Expression, size: type[Word]) -> Expression:
    if address.constant is not None:
        return _at(size(address.constant))
    return Expression(lambda machine: None if (at := address.value(machine)) is None else size(at).value(machine))


class _Parser:
    def __init__(self, text: str, program: Program) -> None:
        if len(text) > _LONGEST:
            raise InputError(f"An expression may have at most {_LONGEST} characters.")
        self._tokens = ["", *reversed(_TOKEN.findall(text))]
        self._program = program
        self.data_label = ""
        self.reads_the_machine = False

    def whole(self) -> Expression:
        expression = self._expression()
        self._expect("")
        return expression

    def _takes(self, token: str) -> bool:
        is_next = self._tokens[-1] == token
        if is_next:
            self._tokens.pop()
        return is_next

    def _expect(self, token: str) -> None:
        if not self._takes(token):
            raise self._surprise(repr(token) if token else "an operator")

    def _surprise(self, wanted: str) -> InputError:
        found = self._tokens[-1]
        if found == "=":
            return InputError("To compare, write ==. A value cannot be changed.")
        return InputError(f"Expected {wanted}, not {found!r}." if found else f"Expected {wanted} at the end.")

    def _expression(self, lowest: int = 0) -> Expression:
        left = self._operand()
        while (level := _LEVEL_OF.get(self._tokens[-1], -1)) >= lowest:
            sign = self._tokens.pop()
            left = _binary(sign, left, self._expression(level + 1))
        return left

    def _up_to(self, closing: str) -> Expression:
        inside = self._expression()
        self._expect(closing)
        return inside

    def _operand(self) -> Expression:
        if self._takes("*"):
            return self._load(self._operand())
        if self._tokens[-1] in _UNARY:
            sign = self._tokens.pop()
            # In -4($29) the sign belongs to the offset.
            if sign != "-" or self._program.dialect.syntax.number(self._tokens[-1]) is None:
                return _unary(sign, self._operand())
            self._tokens[-1] = sign + self._tokens[-1]
        found = self._simple()
        while True:
            if self._takes("["):
                found = self._load(_binary("+", found, _binary("*", self._up_to("]"), _constant(4))))
            elif self._takes("("):
                found = self._load(_binary("+", found, self._up_to(")")))
            else:
                return found

    def _load(self, address: Expression) -> Expression:
        self.reads_the_machine = True
        return _in_memory(address, Word)

    def _simple(self) -> Expression:
        program, token = self._program, self._tokens[-1]
        if self._takes("("):
            return self._up_to(")")
        if not re.match(r"[-$]?\w", token):
            raise self._surprise("a register, a label or a number")
        self._tokens.pop()
        if (value := program.dialect.syntax.number(token)) is not None:
            if not -(2**31) <= value < 2**32:
                raise InputError(f"{token} does not fit in 32 bits.")
            return _constant(value)
        if token in program.data_labels:
            self.data_label = token
            return _constant(program.data_labels[token])
        if token in program.code_labels:
            return _constant(program.code_labels[token])
        self.reads_the_machine = True
        if token == "byte" and self._takes("("):
            return _in_memory(self._up_to(")"), Byte)
        if token == "sbyte" and self._takes("("):
            return _computed(signed, _in_memory(self._up_to(")"), Byte), _constant(8))
        return self._register(token)

    def _register(self, token: str) -> Expression:
        name = token.lower().removeprefix("$")
        if name == "pc":
            return Expression(lambda machine: machine.program.address_of(machine.index))
        for found in (self._program.dialect.syntax.register(token), _HI_AND_LO.get(name)):
            if found in FLOATS:
                raise InputError(f"{token} is a floating-point register, and an expression has only integers.")
            if found is not None:
                return _at(Register(found))
        if token.startswith("$"):
            raise InputError(f"There is no register {token}.")
        labels = (*self._program.data_labels, *self._program.code_labels)
        meant = next((f" Did you mean {label}?" for label in labels if label.lower() == name), "")
        raise InputError(f"There is no label {token}.{meant}")
