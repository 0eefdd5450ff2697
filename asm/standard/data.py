"""Lays out the data: its labels, its alignment and its bytes."""

import struct
from collections.abc import Callable, Mapping, Sequence

from asm.diagnostics import Mistake, Token
from asm.dialect import WORD_MASK, Dialect
from asm.standard import tips


class Data:
    """Words `given` for a label take the place of its values, and a label has at least its `room` in words."""

    def __init__(self, dialect: Dialect, given: Mapping[str, Sequence[int]], room: Mapping[str, int]) -> None:
        self._bottom, self._bytes = dialect.data_bottom, dialect.data_bytes
        self._given, self._room = given, room
        self.next = self.end = dialect.data_start
        self._next_extern = dialect.data_bottom
        self.aligns = True
        # Labels wait for the alignment of what they mark. Each comes with what takes its address.
        self._waiting: list[tuple[Token, Callable[[int], None]]] = []
        self._is_replacing, self._least_end = False, 0
        self._image = bytearray()
        self._written: list[range] = []
        self._bytes_written = 0

    def label(self, at: Token, bind: Callable[[int], None]) -> None:
        self._waiting.append((at, bind))

    def align(self, size: int) -> None:
        self.next += -self.next % size

    def bind_labels(self, alignment: int = 1) -> None:
        """Aligns what comes next, and gives its address to the labels that wait."""
        waiting, self._waiting = self._waiting, []
        if waiting:
            self.next, self._is_replacing = max(self.next, self._least_end), False
        if self.aligns and not self._is_replacing:
            self.align(alignment)
        if any(at.text in self._given or at.text in self._room for at, _ in waiting):
            self.align(4)
        for at, bind in waiting:
            words = self._given.get(at.text)
            if words is not None and self._is_replacing:
                self.next = self._least_end
            bind(self.next)
            size = 4 * max(len(words or ()), self._room.get(at.text, 0))
            self._least_end = max(self._least_end, self.next + size)
            self._reach(at, self._least_end)
            if words is not None:
                self.write(self.next, b"".join(struct.pack("<I", word & WORD_MASK) for word in words))
                self._is_replacing = True

    def move_to(self, at: Token, address: int) -> None:
        if address in tips.DEVICES:
            raise Mistake(at, tips.NO_DEVICES, tips.DEVICE_TIP)
        if not self._bottom <= address < self._bottom + self._bytes:
            raise Mistake(at, f"data must be from {self._bottom:#x} to {self._bottom + self._bytes - 1:#x}")
        self.next, self._least_end, self._is_replacing = address, 0, False

    def _too_much(self, at: Token) -> Mistake:
        return Mistake(at, f"the data goes past the limit of {self._bytes:,} bytes of memory")

    def _reach(self, at: Token, end: int) -> None:
        if end > self._bottom + self._bytes:
            raise self._too_much(at)
        self.end = max(self.end, end)

    def reserve(self, at: Token, size: int) -> int:
        self._reach(at, self.next + size)
        self.next += size
        return self.next - size

    def extern(self, at: Token, size: int) -> int:
        """Reserves bytes below the other data, where $gp reaches."""
        start = self._next_extern + -self._next_extern % (8 if size % 8 == 0 else 4)
        if start + size > self._bottom + 0x10000:
            raise Mistake(at, "there are only 65,536 bytes for .extern", "reserve it with .space")
        self._next_extern = start + size
        return start

    def add(self, at: Token, data: bytes, count: int | None = None) -> int | None:
        """Returns its address, unless given words have its place. A repeat with a `count` keeps its room even then."""
        if self._is_replacing:
            self.reserve(at, len(data) * (count or 0))
            return None
        count = 1 if count is None else count
        start = self.reserve(at, len(data) * count)
        # `.data` with an address can go over the same bytes again and again.
        self._bytes_written += len(data) * count
        if self._bytes_written > self._bytes:
            raise self._too_much(at)
        self.write(start, data * count)
        return start

    def write(self, address: int, data: bytes) -> None:
        start, end = address - self._bottom, address - self._bottom + len(data)
        self._image += bytes(max(0, end + -end % 4 - len(self._image)))
        self._image[start:end] = data
        if data:
            self._written.append(range(start - start % 4, end, 4))

    def words(self) -> dict[int, int]:
        words: dict[int, int] = {}
        for span in self._written:
            addresses = range(self._bottom + span.start, self._bottom + span.stop, 4)
            words.update(zip(addresses, struct.unpack_from(f"<{len(span)}i", self._image, span.start), strict=True))
        return words
