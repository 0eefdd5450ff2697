"""A source cut into code, comments and strings, in one pass that no text can slow down."""

import re
from collections.abc import Iterator

from harness.support.languages import C_COMMENT, C_LITERAL

CODE, COMMENT, STRING = "code", "comment", "string"

TRIPLE_QUOTED = "|".join(rf"{quotes}(?:\\.|[^\\])*?(?:{quotes}|\\?\Z)" for quotes in ('"""', "'''"))
_PATTERNS = {
    "c": f"(?P<comment>{C_COMMENT})|{C_LITERAL}",
    "python": rf"(?P<comment>#[^\n]*)|{TRIPLE_QUOTED}|{C_LITERAL}",
    "mips": r"(?P<comment>#[^\n]*)",
}


def pieces_of(source: str, language: str) -> Iterator[tuple[str, str]]:
    """Each is CODE, COMMENT or STRING with its text. Joined, they are the source."""
    done = 0
    for found in re.finditer(_PATTERNS[language], source, re.DOTALL):
        if found.start() > done:
            yield CODE, source[done : found.start()]
        yield found.lastgroup or STRING, found[0]
        done = found.end()
    if done < len(source):
        yield CODE, source[done:]
