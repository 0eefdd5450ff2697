"""Details that a program's work does not dictate. Two authors seldom share one by chance."""

import keyword
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from enum import Enum
from itertools import islice
from typing import NamedTuple

from asm.misasim.dialect import MISASIM
from harness.similarity.programs import Program
from harness.similarity.readers.graph import Vertex
from harness.similarity.readers.steps import digest
from harness.similarity.readers.tokens import Token, Tokens

_MOST_OF_A_KIND = 300
_LONGEST_QUOTE = 80
# Names that nobody chooses.
_RESERVED = {
    *keyword.kwlist, "append", "enumerate", "default", "define", "double", "include", "inline", "printf",
    "signed", "sizeof", "static", "struct", "switch", "typedef", "unsigned",
}  # fmt: skip
_WORD = re.compile(r"[^\W\d_]+")


class Kind(Enum):
    """Each value is what one such detail weighs, and the most that all of them do."""

    COMMENT = (0.25, 0.8)
    # Any word of a comment is kept. It counts if the class shows it to be a misspelling.
    MISSPELLING = (0.4, 0.8)
    NEEDLESS = (0.2, 0.5)
    NAME = (0.04, 0.3)
    TEXT = (0.1, 0.3)
    EXECUTIONS = (0.1, 0.6)
    FAILURES = (0.5, 0.5)


class Oddity(NamedTuple):
    kind: Kind
    # 0 if it has no place in the source.
    line: int
    text: str


def find_oddities(
    program: Program, tokens: Tokens, needless_lines: frozenset[int], vertices: Iterable[Vertex]
) -> dict[int, Oddity]:
    """By a key that is the same wherever the detail is."""
    names = (each for each in tokens.code if each.kind == "name" and len(each.text) > 5 and each.text not in _RESERVED)
    sources: dict[Kind, Iterable[tuple[str, int, str]]] = {
        Kind.COMMENT: _phrases(tokens.comments),
        Kind.MISSPELLING: _words(tokens.comments),
        Kind.NEEDLESS: _needless(tokens.code, needless_lines, program.source),
        Kind.NAME: ((each.text, each.line, each.text) for each in names),
        Kind.TEXT: _phrases(each for each in tokens.code if each.kind == "string"),
        Kind.EXECUTIONS: _executions(list(vertices)),
        Kind.FAILURES: _failures(program),
    }
    found: dict[int, Oddity] = {}
    for number, (kind, details) in enumerate(sources.items()):
        limit = len(found) + _MOST_OF_A_KIND
        for key, line, text in details:
            if len(found) == limit:
                break
            shown = text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "..."
            found.setdefault(hash((number, digest(key), digest(key[::-1]))), Oddity(kind, line, shown))
    return found


def _lines(tokens: Iterable[Token]) -> Iterator[tuple[int, str]]:
    lines = (
        (token.line + offset, text[:400]) for token in tokens for offset, text in enumerate(token.text.split("\n"))
    )
    return islice(lines, 10 * _MOST_OF_A_KIND)


def _phrases(tokens: Iterable[Token]) -> Iterator[tuple[str, int, str]]:
    for line, text in _lines(tokens):
        words = _WORD.findall(text.replace("\\n", " ").lower())
        if sum(len(word) > 1 for word in words) >= 4:
            yield " ".join(words), line, text.strip("#/*\"' \t")


def _words(comments: Iterable[Token]) -> Iterator[tuple[str, int, str]]:
    for line, text in _lines(comments):
        yield from ((word, line, word) for word in _WORD.findall(text.lower()) if 6 <= len(word) <= 20)


def _needless(code: list[Token], lines: frozenset[int], source: str) -> Iterator[tuple[str, int, str]]:
    """Each with the line before it, since the same needless step in the same place is what tells."""
    shapes: dict[int, list[str]] = {}
    for token in code if lines else ():
        is_renamable = token.kind == "name" and (token.line in shapes or token.text[0] == "$") and token.text != "$0"
        shapes.setdefault(token.line, []).append("_" if is_renamable else token.text)
    texts = source.split("\n")
    for (_, before), (line, shape) in zip(shapes.items(), islice(shapes.items(), 1, None), strict=False):
        if line in lines and len(shape) > 3:
            yield " ".join([*before, *shape]), line, " ".join(texts[line - 1][:400].split())


def _executions(vertices: list[Vertex]) -> Iterator[tuple[str, int, str]]:
    """A small count agrees by chance, and one that equals a count of moves only shows that the moves were the same."""
    of_moves = Counter[str]()
    plain = set()
    interrupt = MISASIM.idioms["interrupt"]
    for vertex in {vertex.line: vertex for vertex in vertices if vertex.operation.startswith(interrupt)}.values():
        of_moves[vertex.operation] += vertex.executions
        plain.add(vertex.executions)
    plain |= set(of_moves.values())
    for vertex in vertices:
        count = vertex.executions
        if count >= 100 and not any(each and count % each == 0 and count // each <= 100 for each in plain):
            yield str(count), vertex.line, f"{count:,}"


def _failures(program: Program) -> Iterator[tuple[str, int, str]]:
    if failures := sorted(program.failures, key=lambda each: (len(str(each[0])), str(each))):
        yield (
            str([tuple(each) for each in failures]),
            0,
            ", ".join(f"{where} ({kind})" for where, kind in failures[:20]),
        )


def near_spellings(word: str) -> set[str]:
    """Two words share one of these if a letter was dropped, added, changed or swapped, other than at either end."""
    return {word, *(word[:position] + word[position + 1 :] for position in range(1, len(word) - 1))}
