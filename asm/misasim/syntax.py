"""How MiSaSiM's source is written: numbers, registers, comments and statements."""

import re
from collections.abc import Iterable, Iterator, Sequence

from asm.diagnostics import Token
from asm.dialect import Statement

# fmt: off
REGISTER_NAMES = (
    "zero", "at", "v0", "v1", "a0", "a1", "a2", "a3", "t0", "t1", "t2", "t3", "t4", "t5", "t6", "t7",
    "s0", "s1", "s2", "s3", "s4", "s5", "s6", "s7", "t8", "t9", "k0", "k1", "gp", "sp", "fp", "ra",
)
# fmt: on

NUMBER = re.compile(r"(?P<sign>[-+]?)(?:0[xX](?P<hex>[0-9a-fA-F]{1,100})|[0-9]{1,100})")
NAME = re.compile(r"[A-Za-z0-9_]+")
ADDRESS = re.compile(r"(?P<offset>[^\s,()]*)[\s,]*\(\s*(?P<base>[^\s()]+)\s*\)")
CHARACTER = re.compile(r"'(?:[^\\']|\\.)'")
# Any # but that of the character '#'.
COMMENT_START = r"#(?:(?<!'#)|(?!'))"

_NUMBERED_REGISTER = re.compile(r"\$0*([0-9]{1,2})")
_NAMED_REGISTERS = {f"${name}": number for number, name in enumerate(REGISTER_NAMES)} | {"$s8": 30}
_BINARY = re.compile(r"[-+]?0[bB][01]{1,32}")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "0": "\0", "\\": "\\", "'": "'", '"': '"'}
_REGISTER = re.compile(r"\$\w+")
_REGISTER_IN_MESSAGE = re.compile(r"\$([12]?[0-9]|3[01])\b")
_COMMENT = re.compile(COMMENT_START)
_LABEL = re.compile(r"[\s,]*([^\s,:]+)\s*:")
# Commas are white space. An offset and its base are one operand, even with spaces between them.
# No two repeats in a row can match the same character: if they could, a failed match would take quadratic time.
_WORD = re.compile(rf"{CHARACTER.pattern}(?![^\s,])|[^\s,(]*\(\s*(?:[^\s,()]+\s*)?\)[^\s,]*|[^\s,]+")


def number(text: str) -> int | None:
    found = NUMBER.fullmatch(text)
    return int(text, 16 if found["hex"] else 10) if found else None


def is_hex(text: str) -> bool:
    return text.lstrip("+-")[:2] in ("0x", "0X")


def is_signed_hex(text: str) -> bool:
    return text[0] in "+-" and is_hex(text)


def foreign_number(text: str) -> int | None:
    """The value of a character or of binary, which other assemblers take and this language does not."""
    if _BINARY.fullmatch(text):
        return int(text, 2)
    if not CHARACTER.fullmatch(text) or not text.isascii():
        return None
    character = _ESCAPES.get(text[2]) if text[1] == "\\" else text[1]
    return ord(character) if character else None


def numbered_register(text: str) -> int | None:
    found = _NUMBERED_REGISTER.fullmatch(text)
    return int(found[1]) if found and int(found[1]) < len(REGISTER_NAMES) else None


def named_register(text: str) -> int | None:
    return _NAMED_REGISTERS.get(text.lower())


def register_meant(text: str) -> int | None:
    """Takes `t0`, `r8` and `$r8` too, but not a bare number."""
    name = text.lower().removeprefix("$")
    if name.isdigit():
        return numbered_register(text)
    return numbered_register(f"${name[1:]}") if name[:1] == "r" and name != "ra" else named_register(f"${name}")


def register(text: str) -> int | None:
    found = numbered_register(text)
    return named_register(text) if found is None else found


def register_names(lines: Iterable[str]) -> list[str]:
    """Each register's first spelling in the source, such as `$t5`. One that is never named gets its number."""
    first: dict[int | None, str] = {}
    for written in dict.fromkeys(word for line in lines for word in _REGISTER.findall(without_comment(line))):
        first.setdefault(register(written), written)
    return [first.get(number, f"${number}") for number in range(len(REGISTER_NAMES))]


def with_names(message: str, names: Sequence[str]) -> str:
    """Messages are written with numbered registers, and get their reader's names here."""
    return _REGISTER_IN_MESSAGE.sub(lambda found: names[int(found[1])], message)


def without_comment(text: str) -> str:
    comment = _COMMENT.search(text)
    return (text[: comment.start()] if comment else text).rstrip()


def span(text: str, first: Token, last: Token) -> Token:
    """The stretch of a line from one token to another."""
    return first._replace(text=text[first.column - 1 : last.column - 1 + len(last.text)])


def _ends_in_offset(code: str, words: list[Token], base: Token) -> bool:
    if len(words) < 2 or words[0].text.startswith(".") or "$" in words[-1].text or "(" in words[-1].text:
        return False
    # In `lw t0, ($5)` the word before the comma is the first operand.
    return len(words) > 2 or "," not in code[words[-1].column : base.column]


def _words(code: str, start: int, line: int) -> list[Token]:
    words: list[Token] = []
    for found in _WORD.finditer(code, start):
        word = Token(found[0], line, found.start() + 1)
        if word.text[0] == "(" and _ends_in_offset(code, words, word):
            word = span(code, words.pop(), word)
        words.append(word)
    return words


def parse(lines: Iterable[str]) -> Iterator[Statement]:
    for line, text in enumerate(lines, 1):
        if not text:
            continue
        code = without_comment(text)
        labels, start = [], 0
        while found := _LABEL.match(code, start):
            labels.append(Token(found[1], line, found.start(1) + 1))
            start = found.end()
        words = _words(code, start, line)
        if labels or words:
            yield Statement(labels, words[0] if words else None, words[1:])
