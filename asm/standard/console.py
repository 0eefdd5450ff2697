"""What a program's system calls read and write: the console, and the files of one folder or of one case."""

import io
import os
import stat
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from asm.interrupts import Refusal

_LONGEST_LINE = 1 << 20


class Console:
    """`more` gives more input, or nothing at its end. If it raises, no input is lost."""

    def __init__(self, typed: bytes = b"", more: Callable[[], bytes] | None = None) -> None:
        self.printed, self.errors = bytearray(), bytearray()
        # For each print, if they are kept: where it ends in `printed`, its line and its step.
        self.marks: list[tuple[int, int, int]] = []
        self._typed, self._more = bytearray(typed), more

    def line(self, most: int = _LONGEST_LINE) -> bytes:
        """Through the next newline, or `most` bytes. Empty at the end of the input."""
        while (end := self._typed.find(b"\n", 0, most)) < 0 and len(self._typed) < most and self._fill():
            pass
        return self._take(most if end < 0 else end + 1)

    def read(self, most: int) -> bytes:
        if most and not self._typed:
            self._fill()
        return self._take(most)

    def _fill(self) -> bool:
        more = self._more() if self._more else b""
        self._typed += more
        return bool(more)

    def _take(self, count: int) -> bytes:
        taken = bytes(self._typed[:count])
        del self._typed[:count]
        return taken


class Mode(NamedTuple):
    reads: bool = False
    writes: bool = False
    creates: bool = False
    empties: bool = False
    appends: bool = False


class Outside(Exception):
    """The name leads out of the program's folder."""


def _parts(name: str) -> list[str]:
    parts = [part for part in name.replace("\\", "/").split("/") if part not in ("", ".")]
    if name.startswith(("/", "\\")) or name[1:2] == ":" or ".." in parts:
        raise Outside
    return parts


class Files(ABC):
    @abstractmethod
    def open(self, name: str, mode: Mode) -> io.RawIOBase | None:
        """None if it cannot be opened. Raises Outside."""

    def content(self, name: str) -> bytes | None:
        if (file := self.open(name, Mode(reads=True))) is None:
            return None
        with file:
            return file.readall()


class Folder(Files):
    def __init__(self, path: Path) -> None:
        self._path = path.resolve()

    def open(self, name: str, mode: Mode) -> io.RawIOBase | None:
        flags = os.O_RDWR if mode.reads and mode.writes else os.O_WRONLY if mode.writes else os.O_RDONLY
        flags |= os.O_CREAT * mode.creates | os.O_TRUNC * mode.empties | os.O_APPEND * mode.appends
        try:
            path = Path(os.path.realpath(self._path.joinpath(*_parts(name))))
            if not path.is_relative_to(self._path):
                raise Outside
            if path.exists() and not stat.S_ISREG(path.stat().st_mode):
                return None
            return io.FileIO(os.open(path, flags | os.O_NOFOLLOW, 0o644), "r+")
        except OSError:
            return None


class HeldFiles(Files):
    """Files that are only in memory."""

    MOST = 256

    def __init__(self, files: Mapping[str, bytes] = {}) -> None:
        self.contents = {name: bytearray(data) for name, data in files.items()}

    def open(self, name: str, mode: Mode) -> io.RawIOBase | None:
        if len(parts := _parts(name)) != 1 or len(parts[0]) > 255:
            return None
        if parts[0] not in self.contents:
            if not mode.creates:
                return None
            if len(self.contents) >= self.MOST:
                raise Refusal("output-limit", f"The program made more than {self.MOST} files.")
            self.contents[parts[0]] = bytearray()
        if mode.empties:
            self.contents[parts[0]].clear()
        return _HeldFile(self.contents[parts[0]], mode.appends)


class _HeldFile(io.RawIOBase):
    def __init__(self, data: bytearray, appends: bool) -> None:
        self._data, self._appends, self._at = data, appends, 0

    def read(self, size: int = -1) -> bytes:
        taken = bytes(self._data[self._at : self._at + size])
        self._at += len(taken)
        return taken

    def write(self, data: bytes) -> int:  # type: ignore[override]
        start = len(self._data) if self._appends else min(self._at, len(self._data))
        self._at = start + len(data)
        self._data[start : self._at] = data
        return len(data)
