"""The messages that a confined solver sends. Minesweeper's glue.c writes the same records."""

import struct
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

# Codes -1, 0 and 1 are the moves.
DISPLAY, HELLO, RETURNED, DYING = 2, 3, 4, 5
# Bits of `first` in RETURNED and DYING.
OUT_OF_MEMORY, READ_STDIN, STACK_OVERFLOW = 1, 2, 4

# `second` in DYING, from a replay that has found a loop: `line` is its head, or else the first line that it runs.
AT_LOOP_HEAD, AT_LOOP_START = 1, 2

LONGEST_TEXT = 2000
# As many as a Fault keeps. Confined Python loads this module, and is spared loading the model.
MOST_CALLERS = 50
REPLY = struct.Struct("=i")
# The reply to HELLO: the total of mines, then for rand() whether it is macOS's, its seed and the draws made so far.
WELCOME = struct.Struct("=iiIi")

_MAGIC = b"\xf5swp"
_HEADER = struct.Struct("=4s5i")
# Between the text and the callers. UTF-8 never has this byte.
_BEFORE_CALLERS = b"\xff"
_CALLER = struct.Struct("=I")
_LONGEST_BODY = LONGEST_TEXT + len(_BEFORE_CALLERS) + MOST_CALLERS * _CALLER.size


class Message(NamedTuple):
    code: int
    first: int = 0
    second: int = 0
    line: int = 0
    text: str = ""
    # The lines of the calls that led to `line`, innermost first.
    callers: tuple[int, ...] = ()


class Garbage(Exception):
    """Something other than our own code wrote to the channel."""


class Listener:
    """The grader's end of the channel. Iterating gives each message but DYING, until the end or the first garbage."""

    def __init__(self, receive: Callable[[], bytes]) -> None:
        self._receive = receive
        # The latest DYING or RETURNED.
        self.last_words: Message | None = None
        # The caller sets it too, for a message that it does not expect.
        self.heard_garbage = False

    def __iter__(self) -> Iterator[Message]:
        try:
            for message in messages(self._receive):
                if message.code in (RETURNED, DYING):
                    self.last_words = message
                if message.code != DYING:
                    yield message
                if self.heard_garbage:
                    return
        except Garbage:
            self.heard_garbage = True


def encode(
    code: int, first: int = 0, second: int = 0, line: int = 0, text: str = "", callers: Sequence[int] = ()
) -> bytes:
    data = text.encode(errors="replace")[:LONGEST_TEXT]
    if callers:
        data += _BEFORE_CALLERS + b"".join(map(_CALLER.pack, callers[:MOST_CALLERS]))
    return _HEADER.pack(_MAGIC, code, first, second, line, len(data)) + data


def bare_messages(data: bytes) -> Iterator[tuple[int, int, int]]:
    """The code, `first` and `second` of each, for messages that are known to be whole and to have no text."""
    return struct.iter_unpack("=4x3i8x", data)


def messages(receive: Callable[[], bytes]) -> Iterator[Message]:
    """Decodes what `receive` gives, until it returns nothing. Raises Garbage."""
    buffer = b""
    while chunk := receive():
        buffer += chunk
        while len(buffer) >= _HEADER.size:
            magic, code, first, second, line, size = _HEADER.unpack_from(buffer)
            if magic != _MAGIC or not 0 <= size <= _LONGEST_BODY or line < 0:
                raise Garbage
            if len(buffer) < (end := _HEADER.size + size):
                break
            (text, _, lines), buffer = buffer[_HEADER.size : end].partition(_BEFORE_CALLERS), buffer[end:]
            if len(lines) % _CALLER.size or len(lines) > MOST_CALLERS * _CALLER.size:
                raise Garbage
            callers = struct.unpack(f"={len(lines) // _CALLER.size}I", lines) if lines else ()
            yield Message(code, first, second, line, text.decode(errors="replace"), callers)
        if not _MAGIC.startswith(buffer[: len(_MAGIC)]):
            raise Garbage
