"""A program's files, with their lines numbered straight through, and what `.include` may read."""

import os
import posixpath
from collections.abc import Mapping, Sequence
from pathlib import Path

from asm.diagnostics import Mistake, Token, quoted
from asm.program import File, place_of

LARGEST_INCLUDE = 1 << 20
MOST_FILES = 100
_WHERE = "put the file beside the program, and write only its name"


class Sources:
    def __init__(self, texts: Sequence[tuple[str, str]], includes: Mapping[str, str], folder: Path | None) -> None:
        self._includes, self._folder = includes, folder
        self.lines: list[str] = []
        self.files: list[File] = []
        self._spans: dict[str, range] = {}
        # The line numbers of each file that was given.
        self.given = [self._add(name, text) for name, text in texts]

    def _add(self, name: str, text: str) -> range:
        start = len(self.lines) + 1
        self.files.append(File(name, start))
        self.lines += text.split("\n")
        span = range(start, len(self.lines) + 1)
        self._spans.setdefault(name and posixpath.normpath(name), span)
        return span

    def name_at(self, line: int) -> str:
        return place_of(line, self.files)[0]

    def place(self, line: int, seen_from: int) -> str:
        """Such as `line 3`, with the file's name if that is another."""
        name, number = place_of(line, self.files)
        return f"line {number}" + (f" of {name}" if name != self.name_at(seen_from) else "")

    def included(self, at: Token) -> range:
        """The line numbers of the file that a string names: beside its includer, or else in the folder."""
        written = at.text[1:-1].replace("\\\\", "/").replace("\\", "/")
        beside = posixpath.join(posixpath.dirname(self.name_at(at.line)), written)
        names = [posixpath.normpath(beside), posixpath.normpath(written)]
        for name in names:
            if name in self._spans:
                return self._spans[name]
            text = self._includes[name] if name in self._includes else self._read(name, at)
            if text is not None and len(self.files) >= MOST_FILES:
                raise Mistake(at, f"the program has more than the limit of {MOST_FILES} files")
            if text is not None:
                return self._add(name, text)
        # A file outside gets the same words whether or not it exists.
        raise Mistake(at, f"there is no file {quoted(at._replace(text=written))} in the program's own folder", _WHERE)

    def _read(self, name: str, at: Token) -> str | None:
        if self._folder is None:
            return None
        try:
            folder = Path(os.path.realpath(self._folder))
            path = Path(os.path.realpath(folder / name))
            if not path.is_relative_to(folder) or not path.is_file():
                return None
            with path.open("rb") as file:
                data = file.read(LARGEST_INCLUDE + 1)
        except (OSError, ValueError):
            return None
        if len(data) > LARGEST_INCLUDE:
            raise Mistake(at, f"the file is larger than the limit of {LARGEST_INCLUDE:,} bytes")
        return data.decode(errors="replace").replace("\r\n", "\n").replace("\r", "\n")
