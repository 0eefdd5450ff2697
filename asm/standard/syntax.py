"""How standard MIPS is written: words, numbers, strings, registers and statements."""

import re
from collections.abc import Iterable, Iterator, Sequence

from asm.diagnostics import Token
from asm.dialect import FLAGS, FLOATS, Statement

# fmt: off
REGISTER_NAMES = (
    "zero", "at", "v0", "v1", "a0", "a1", "a2", "a3", "t0", "t1", "t2", "t3", "t4", "t5", "t6", "t7",
    "s0", "s1", "s2", "s3", "s4", "s5", "s6", "s7", "t8", "t9", "k0", "k1", "gp", "sp", "fp", "ra",
)
# fmt: on
SPIMS_REGISTERS = {"$s8": 30, "$kt0": 26, "$kt1": 27}
REGISTERS = (
    {f"${number}": number for number in range(32)}
    | {f"${name}": number for number, name in enumerate(REGISTER_NAMES)}
    | {f"$f{index}": number for index, number in enumerate(FLOATS)}
    | SPIMS_REGISTERS
)

NAME = re.compile(r"(?:[^\W\d]|[.$])[\w.$]*")
STRING = re.compile(r'"(?:[^"\\]|\\.)*"')
REAL = re.compile(r"(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
SIGNS, TIMES = ("+", "-"), ("*", "/")

_CHARACTER = re.compile(r"'(?:[^\\]|\\[0-3][0-7]{2}|\\.)'")
_INTEGER = re.compile(r"([-+]?)(?:0[xX]([0-9a-fA-F]{1,100})|([0-9]{1,100}))")
# A string that is never closed takes the rest of its line.
_PIECE = re.compile(rf'"(?:[^"\\]|\\.)*"?|{_CHARACTER.pattern}|#.*|[0-9.]{{1,400}}[eE][-+][0-9]+|%?[\w.$]+|[^\s\ufeff]')
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "0": "\0"}
_MARS_ESCAPE = re.compile(r"\\(.)")
_SPIM_ESCAPE = re.compile(rb'\\([nt"]|[0-3][0-7]{2}|X[0-9a-fA-F]{2}|0)')
_REGISTER_IN_MESSAGE = re.compile(r"\$([0-9]{1,2})\b")


def number(text: str, has_octal: bool = True) -> int | None:
    if found := _INTEGER.fullmatch(text):
        sign, hexadecimal, digits = found.groups()
        base = 16 if hexadecimal else 8 if has_octal and digits[0] == "0" and max(digits) < "8" else 10
        return int(sign + (hexadecimal or digits), base)
    if not _CHARACTER.fullmatch(text):
        return None
    inside = text[1:-1]
    return int(inside[1:], 8) if len(inside) == 4 else ord(_unescaped(inside))


def spim_number(text: str) -> int | None:
    return number(text, has_octal=False)


def _unescaped(text: str) -> str:
    return _MARS_ESCAPE.sub(lambda found: _ESCAPES.get(found[1], found[1]), text)


def _encoded(text: str) -> bytes:
    return text.encode(errors="replace")


def string(text: str) -> bytes:
    return _encoded(_unescaped(text[1:-1]))


def spim_string(text: str) -> bytes:
    """SPIM keeps the backslash of an escape that it does not know."""

    def meant(found: re.Match[bytes]) -> bytes:
        code = found[1].decode()
        if len(code) == 1:
            return _ESCAPES.get(code, code).encode()
        return bytes([int(code[1:], 16) if code[0] == "X" else int(code, 8)])

    return _SPIM_ESCAPE.sub(meant, _encoded(text[1:-1]))


def register(text: str) -> int | None:
    return REGISTERS.get(text)


def register_names(lines: Iterable[str]) -> list[str]:
    """Each register's first spelling in the source. One that is never named gets its conventional name."""
    first: dict[int | None, str] = {}
    for text in lines:
        for piece in _PIECE.findall(text) if "$" in text else ():
            first.setdefault(register(piece), piece)
    usual = [f"${name}" for name in REGISTER_NAMES]
    others = ["Hi", "Lo", *(f"$f{index}" for index in range(len(FLOATS))), *(f"flag {n}" for n in range(len(FLAGS)))]
    return [first.get(index, name) for index, name in enumerate(usual)] + others


def with_names(message: str, names: Sequence[str]) -> str:
    """Messages are written with numbered registers, and get their reader's names here."""
    return _REGISTER_IN_MESSAGE.sub(lambda at: names[int(at[1])] if int(at[1]) < len(names) else at[0], message)


def without_comment(text: str) -> str:
    found = pieces(text, 0)
    return text[: found[-1].column - 1 + len(found[-1].text)] if found else ""


def pieces(text: str, line: int) -> list[Token]:
    """The words, strings and marks of a line, up to its comment."""
    return [Token(found[0], line, found.start() + 1) for found in _PIECE.finditer(text) if found[0][0] != "#"]


def statements_in(line: list[Token]) -> Iterator[list[Token]]:
    """SPIM lets a semicolon end a statement."""
    start = 0
    for index, piece in enumerate(line):
        if piece.text == ";":
            yield line[start:index]
            start = index + 1
    yield line[start:]


def split_labels(statement: list[Token]) -> tuple[list[Token], list[Token]]:
    """`0:10` has no label: it is ten zeros, on a line that continues the data."""
    start = 0
    while start + 1 < len(statement) and statement[start + 1].text == ":" and number(statement[start].text) is None:
        start += 2
    return statement[:start:2], statement[start:]


def is_name(text: str) -> bool:
    return text not in REGISTERS and NAME.fullmatch(text) is not None


def grouped(rest: list[Token]) -> list[list[Token]]:
    """The pieces of each operand, such as `Table + 4 ( $t0 )`. Commas are optional."""
    texts = [piece.text for piece in rest] + [",", ",", ","]
    groups: list[list[Token]] = []
    index, takes_base = 0, False
    while index < len(rest):
        start, text = index, texts[index]
        if text == ",":
            index += 1
        elif text == "(" and texts[index + 2] == ")":
            index += 3
            groups.append((groups.pop() if takes_base else []) + rest[start:index])
            takes_base = False
        else:
            index += 2 if text in SIGNS and texts[index + 1] != "," else 1
            # A sum is one operand only if it has a name or a product in it: `1 -2` is two.
            is_sum = is_name(texts[index - 1])
            while texts[index + 1] not in (",", *TIMES) and (
                texts[index] in TIMES or (texts[index] in SIGNS and (is_sum or is_name(texts[index + 1])))
            ):
                index += 3 if texts[index + 1] in SIGNS and texts[index + 2] != "," else 2
                is_sum = True
            groups.append(rest[start:index])
            takes_base = text not in REGISTERS
    return groups


def joined(group: Sequence[Token]) -> Token:
    """One token that covers the pieces, if they are side by side in a line."""
    first, text = group[0], group[0].text
    for piece in group[1:]:
        gap = piece.column - first.column - len(text) if piece.line == first.line else 0
        text += " " * gap + piece.text
    return first._replace(text=text) if group[1:] else first


def without_brackets(rest: list[Token]) -> list[Token]:
    """A macro's parameters and arguments may be in brackets."""
    return rest[1:-1] if rest and (rest[0].text, rest[-1].text) == ("(", ")") else rest


def parse(lines: Iterable[str]) -> Iterator[Statement]:
    for line, text in enumerate(lines, 1):
        for statement in statements_in(pieces(text, line)):
            labels, rest = split_labels(statement)
            if statement:
                operands = [joined(group) for group in grouped(without_brackets(rest[1:]))]
                yield Statement(labels, rest[0] if rest else None, operands)
