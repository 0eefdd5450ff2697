"""Source lines to statements: labels, an opcode and operands, each knowing where it stands."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from asm.diagnostics import Token
from asm.misasim.spelling import CHARACTER

_COMMENT = re.compile(r"#(?:(?<!'#)|(?!'))")
_LABEL = re.compile(r"[\s,]*([^\s,:]+)\s*:")
# Commas are white space. An offset and its base are one operand, even with spaces between them.
# No two repeats in a row can match the same character: if they could, a failed match would take quadratic time.
_WORD = re.compile(rf"{CHARACTER.pattern}(?![^\s,])|[^\s,(]*\(\s*(?:[^\s,()]+\s*)?\)[^\s,]*|[^\s,]+")


class Statement(NamedTuple):
    labels: list[Token]
    opcode: Token | None
    operands: list[Token]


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
