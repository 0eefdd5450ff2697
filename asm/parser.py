"""Source lines to statements: labels, an opcode and operands, each knowing where it stands."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from asm.diagnostics import Token

_LABEL = re.compile(r"[\s,]*([^\s,:]+)\s*:")
# Commas are white space. An offset and its base are one operand, even with spaces between them.
_WORD = re.compile(r"[^\s,(]*\(\s*[^\s,()]*\s*\)[^\s,]*|[^\s,]+")


class Statement(NamedTuple):
    labels: list[Token]
    opcode: Token | None
    operands: list[Token]


def _words(code: str, start: int, line: int) -> list[Token]:
    words: list[Token] = []
    for found in _WORD.finditer(code, start):
        if words[1:] and found[0].startswith("(") and "$" not in words[-1].text:
            offset = words.pop()
            words.append(offset._replace(text=code[offset.column - 1 : found.end()]))
        else:
            words.append(Token(found[0], line, found.start() + 1))
    return words


def parse(lines: Sequence[str]) -> Iterator[Statement]:
    for line, text in enumerate(lines, 1):
        code = text.partition("#")[0].rstrip()
        labels, start = [], 0
        while found := _LABEL.match(code, start):
            labels.append(Token(found[1], line, found.start(1) + 1))
            start = found.end()
        words = _words(code, start, line)
        if labels or words:
            yield Statement(labels, words[0] if words else None, words[1:])
