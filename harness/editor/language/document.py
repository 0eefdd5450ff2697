"""One version of an open file: its text as the assembler reads it, and its places as the editor counts them."""

import re
from bisect import bisect_right
from functools import cached_property
from pathlib import Path

from lsprotocol import types
from pygls.uris import to_fs_path
from pygls.workspace import PositionCodec

from asm.diagnostics import Token
from asm.dialect import Dialect, Statement
from asm.misasim.dialect import MISASIM
from harness.support.text import as_it_looks

# Not str.splitlines, as in pygls: that also splits at a form feed, where no editor does.
_LINE_END = re.compile(r"\r\n|\r|\n")


class Document:
    """Lines and columns count from 1, as in a Token. Only a Position counts from 0."""

    def __init__(self, uri: str, version: int, text: str, codec: PositionCodec, dialect: Dialect = MISASIM) -> None:
        self.uri = uri
        self.version = version
        self.text = text
        self.dialect = dialect
        self._codec = codec
        self._starts: dict[int, range | list[int]] = {}

    def in_dialect(self, dialect: Dialect) -> "Document":
        return self if dialect is self.dialect else Document(self.uri, self.version, self.text, self._codec, dialect)

    @cached_property
    def path(self) -> Path | None:
        """None for a file that was never saved."""
        path = to_fs_path(self.uri)
        return Path(path) if path and "\0" not in path else None

    @cached_property
    def line_end(self) -> str:
        found = _LINE_END.search(self.text)
        return found[0] if found else "\n"

    @cached_property
    def typed_lines(self) -> list[str]:
        return _LINE_END.split(self.text)

    @cached_property
    def lines(self) -> list[str]:
        return as_it_looks("\n".join(self.typed_lines)).split("\n")

    @cached_property
    def statements(self) -> dict[int, Statement]:
        """By line."""
        return {(each.opcode or each.labels[0]).line: each for each in self.dialect.syntax.parse(self.lines)}

    def _starts_in(self, line: int) -> range | list[int]:
        """Where the editor has each column of the line, and then its end."""
        if line not in self._starts:
            typed = self.typed_lines[line - 1]
            self._starts[line] = range(len(typed) + 1) if typed.isascii() else self._counted(typed)
        return self._starts[line]

    def _counted(self, typed: str) -> list[int]:
        visible = {character for character in set(typed) if as_it_looks(character)}
        widths = {character: self._codec.client_num_units(character) for character in set(typed)}
        starts, units = [], 0
        for character in typed:
            if character in visible:
                starts.append(units)
            units += widths[character]
        return [*starts, units]

    def position(self, line: int, column: int) -> types.Position:
        starts = self._starts_in(line)
        return types.Position(line - 1, starts[min(column, len(starts)) - 1])

    def end_of(self, line: int) -> types.Position:
        return types.Position(line - 1, self._starts_in(line)[-1])

    def range(self, line: int, column: int, width: int) -> types.Range:
        return types.Range(self.position(line, column), self.position(line, column + width))

    def range_of(self, token: Token) -> types.Range:
        return self.range(token.line, token.column, len(token.text))

    def place(self, position: types.Position) -> tuple[int, int]:
        """The line and column. A position past the end stands for the end."""
        if position.line >= len(self.lines):
            return len(self.lines), len(self.lines[-1]) + 1
        return position.line + 1, max(1, bisect_right(self._starts_in(position.line + 1), position.character))


def touches(token: Token, line: int, column: int) -> bool:
    """A cursor just after a word is still on it."""
    return token.line == line and token.column <= column <= token.column + len(token.text)
