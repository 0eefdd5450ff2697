"""The messages that a confined solver sends. Minesweeper's glue.c writes the same records."""

import struct
from collections.abc import Callable, Iterator
from typing import NamedTuple

# Codes -1, 0 and 1 are the moves.
DISPLAY, HELLO, RETURNED, DYING = 2, 3, 4, 5
# Bits of `first` in RETURNED and DYING.
OUT_OF_MEMORY, READ_STDIN, STACK_OVERFLOW = 1, 2, 4

LONGEST_TEXT = 2000
REPLY = struct.Struct("=i")
# The reply to HELLO: the total of mines, then for rand() whether it is macOS's, its seed and the draws made so far.
WELCOME = struct.Struct("=iiIi")

_MAGIC = b"\xf5swp"
_HEADER = struct.Struct("=4s5i")


class Message(NamedTuple):
    code: int
    first: int = 0
    second: int = 0
    line: int = 0
    text: str = ""


class Garbage(Exception):
    """Something other than our own code wrote to the channel."""


def encode(code: int, first: int = 0, second: int = 0, line: int = 0, text: str = "") -> bytes:
    data = text.encode(errors="replace")[:LONGEST_TEXT]
    return _HEADER.pack(_MAGIC, code, first, second, line, len(data)) + data


def messages(receive: Callable[[], bytes]) -> Iterator[Message]:
    """Until `receive` returns nothing. Raises Garbage."""
    buffer = b""
    while chunk := receive():
        buffer += chunk
        while len(buffer) >= _HEADER.size:
            magic, code, first, second, line, size = _HEADER.unpack_from(buffer)
            if magic != _MAGIC or not 0 <= size <= LONGEST_TEXT or line < 0:
                raise Garbage
            if len(buffer) < (end := _HEADER.size + size):
                break
            text, buffer = buffer[_HEADER.size : end], buffer[end:]
            yield Message(code, first, second, line, text.decode(errors="replace"))
        if not _MAGIC.startswith(buffer[: len(_MAGIC)]):
            raise Garbage
