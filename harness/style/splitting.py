"""The lines of C or Python, each with its code apart from its comment."""

from collections.abc import Iterable

from harness.style.outline import Line
from harness.support.lexing import CODE, COMMENT


def split_lines(source: str, pieces: Iterable[tuple[str, str]]) -> list[Line]:
    texts, lines = source.split("\n"), list[Line]()
    code: list[str] = []
    comment: list[str] = []
    for kind, piece in (*pieces, (CODE, "\n")):
        for index, text in enumerate(piece.split("\n")):
            if index:
                lines.append(Line(len(lines) + 1, texts[len(lines)], "".join(code), " ".join(comment)))
                code, comment = [], []
            if kind == COMMENT:
                comment.append(text)
                code.append(" ")
            else:
                code.append(text if kind == CODE else "" if index else '""')
    return lines
