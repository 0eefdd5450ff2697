"""The words of any text, less its comments, whether or not it builds, in time that grows as the text does."""

import re
from typing import NamedTuple

from harness.support.languages import C_COMMENT, C_LITERAL
from harness.support.syntax import ASSEMBLY_STRING, TRIPLE_QUOTED

MOST_TOKENS = 40_000

_OPERATOR = r"<<=?|>>=?|\+\+|--|->|&&|\|\||\.\.\.|##|[-+*/%&|^<>=!]=|\S"


def _pattern(comment: str, string: str, symbol: str) -> re.Pattern[str]:
    return re.compile(
        rf"(?P<comment>{comment})|(?P<string>{string})|(?P<name>\$\w+|[^\W\d]\w*)"
        rf"|(?P<number>\.?\d(?:[eE][-+]\d|[\w.])*)|(?P<symbol>{symbol})",
        re.DOTALL,
    )


_PATTERNS = {
    "c": _pattern(C_COMMENT, C_LITERAL, _OPERATOR),
    "python": _pattern(rf"#[^\n]*|{TRIPLE_QUOTED}", C_LITERAL, _OPERATOR),
    "mips": _pattern(r"#[^\n]*", rf"'.'|{ASSEMBLY_STRING}", r"[^\s,]"),
}


class Token(NamedTuple):
    kind: str
    text: str
    line: int
    # Whether it follows the token before with no space between them.
    touches: bool = False


class Tokens(NamedTuple):
    code: list[Token]
    # False if the text goes on past the limit.
    whole: bool


def tokenize(source: str, language: str) -> Tokens:
    code: list[Token] = []
    line, last_start, last_end = 1, 0, -1
    for found in _PATTERNS.get(language, _PATTERNS["c"]).finditer(source):
        start = found.start()
        line += source.count("\n", last_start, start)
        if found.lastgroup != "comment":
            if len(code) == MOST_TOKENS:
                return Tokens(code, whole=False)
            code.append(Token(found.lastgroup or "", found[0], line, start == last_end))
        last_start, last_end = start, found.end()
    return Tokens(code, whole=True)
