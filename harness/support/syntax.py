"""A source cut into code, comments and strings in linear time, and coloured with the classes of colouring.css."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from typing import Any

from asm.misasim.syntax import COMMENT_START
from harness.support.languages import C_COMMENT, C_LITERAL

CODE, COMMENT, STRING = "code", "comment", "string"

TRIPLE_QUOTED = "|".join(rf"{quotes}(?:\\.|[^\\])*?(?:{quotes}|\\?\Z)" for quotes in ('"""', "'''"))
# A quote that is a character, as in '"', opens no string.
ASSEMBLY_STRING = r"""(?<!['\\])"(?:\\[^\n]|[^"\\\n])*"?"""
_PATTERNS = {
    "c": f"(?P<comment>{C_COMMENT})|{C_LITERAL}",
    "python": rf"(?P<comment>#[^\n]*)|{TRIPLE_QUOTED}|{C_LITERAL}",
    "mips": rf"(?P<comment>{COMMENT_START}[^\n]*)|{ASSEMBLY_STRING}",
}

# The name of a CSS class, which is empty for plain text, and the text.
Token = tuple[str, str]

CLASSES = {name: f"code-{name}" for name in (COMMENT, STRING, "keyword", "number", "name", "register", "directive")}

# Pygments takes quadratic time or worse on some unfinished code, so it is given only the code between comments and
# strings, a short line at a time. Code past these limits stays plain.
_LONGEST_STRETCH, _MOST_CODE = 200, 60_000

_ASSEMBLY = (
    r"(?P<name>[\w.]+:)|(?P<register>\$\w+)|(?P<directive>\.\w+)|(?P<number>[-+]?\d\w*)|(?P<word>\w[\w.]*)|[^\w$.+-]+|."
)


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


def coloured_lines(source: str, language: str) -> list[list[Token]]:
    """One list for each of `source.split("\\n")`, whose texts add up to that line. The texts are not escaped."""
    colour = cache(_assembly_tokens if language == "mips" else _pygments_colourer(language))
    lines: list[list[Token]] = [[]]
    room = _MOST_CODE
    for kind, piece in pieces_of(source, language):
        for index, text in enumerate(piece.split("\n")):
            if index:
                lines.append([])
            if not text:
                continue
            if kind == CODE and len(text) <= min(room, _LONGEST_STRETCH):
                room -= len(text)
                lines[-1] += colour(text)
            else:
                lines[-1].append((CLASSES.get(kind, ""), text))
    return lines


def _joined(tokens: Iterable[tuple[str, str]]) -> list[Token]:
    """Takes keys of CLASSES. Neighbours of one class become one token, which keeps a page small."""
    joined: list[Token] = []
    for kind, text in tokens:
        name = CLASSES.get(kind, "")
        if joined and joined[-1][0] == name:
            joined[-1] = (name, joined[-1][1] + text)
        elif text:
            joined.append((name, text))
    return joined


def _assembly_tokens(code: str) -> list[Token]:
    tokens, has_opcode = [], False
    for found in re.finditer(_ASSEMBLY, code):
        kind = found.lastgroup or ""
        tokens.append(("keyword" if kind == "word" and not has_opcode else kind, found[0]))
        has_opcode = has_opcode or kind in ("word", "directive")
    return _joined(tokens)


def _pygments_colourer(language: str) -> Callable[[str], list[Token]]:
    from pygments.lexers import get_lexer_by_name
    from pygments.token import Comment, Keyword, Name, Number, Operator

    kinds = {
        Comment.Preproc: "directive",
        Comment.PreprocFile: STRING,
        Name.Decorator: "directive",
        Keyword: "keyword",
        Operator.Word: "keyword",
        Number: "number",
        Name.Function: "name",
        Name.Class: "name",
        Name.Builtin: "register",
    }

    def tokens(lexer: Any, code: str) -> Iterator[tuple[str, str]]:
        for _, token_type, text in lexer.get_tokens_unprocessed(code + "\n"):
            yield next((kind for parent, kind in kinds.items() if token_type in parent), ""), text.replace("\n", "")

    def colour(lexer: Any, code: str) -> list[Token]:
        found = _joined(tokens(lexer, code))
        return found if "".join(text for _, text in found) == code else [("", code)]

    return partial(colour, get_lexer_by_name(language))
