"""The program's memory as Python sees it: which words are defined, counted as storage, and protected."""

import struct
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from asm.dialect import signed
from asm.machine import layout
from asm.machine.emulator import Emulator
from asm.program import Program

# The bits of a shadow byte, which is 0 for an undefined word. The guest takes a negative byte as read-only.
_DEFINED, _UNCOUNTED, _READ_ONLY = 0x01, 0x02, 0x80
# A guard byte other than 0 keeps stores from defining its word. Only a protected word stays read-only once it is given.
_PROTECTED, CLOSED = 1, 2
# Tables for bytes.translate.
_AS_COUNTED = bytes(byte & _READ_ONLY | _DEFINED for byte in range(256))
_AS_UNCOUNTED = bytes(byte | _DEFINED | _UNCOUNTED for byte in range(256))
_AS_READ_ONLY = bytes(byte and byte | _READ_ONLY for byte in range(256))
_IS_COUNTED = bytes(byte & (_DEFINED | _UNCOUNTED) == _DEFINED for byte in range(256))
# Most of memory is never used, so copies share one empty piece.
_PIECE = 1 << 16
_EMPTY_PIECE = bytes(_PIECE)


def _counted(shadow: bytes) -> int:
    return shadow.translate(_IS_COUNTED).count(1)


def runs_of_words(addresses: Collection[int]) -> Iterator[range]:
    """Each unbroken run, in quarters of the addresses."""
    for _, run in groupby(enumerate(sorted(addresses)), lambda pair: pair[1] - 4 * pair[0]):
        words = [address // 4 for _, address in run]
        yield range(words[0], words[-1] + 1)


def _closed_except(usable: Sequence[range], size: int) -> bytes:
    guard = bytearray([CLOSED]) * (size // 4 + 1)
    for addresses in usable:
        guard[addresses.start // 4 + 1 : addresses.stop // 4 + 1] = bytes(len(addresses) // 4)
    return bytes(guard)


class MemoryCopy(NamedTuple):
    # Those of the data, the shadow and the guard.
    pieces: list[list[bytes]]
    log: bytes
    given: frozenset[range]
    counted_by_define: int
    protected: dict[range, int]

    @property
    def size(self) -> int:
        return len(self.log) + sum(len(each) for region in self.pieces for each in region if each is not _EMPTY_PIECE)


class Memory:
    """A word's slot is its place in the shadow: a quarter of its address, plus one."""

    def __init__(self, emulator: Emulator, report: memoryview, size: int, program: Program) -> None:
        self._report = report
        self._size = size
        self._declared = declared = program.data
        self._stack_top_slot = program.dialect.stack_top // 4 + 1
        self._data = emulator.share(layout.DATA, size)
        self._shadow = emulator.share(layout.SHADOW, size // 4 + 1)
        self._guard = emulator.share(layout.GUARD, size // 4 + 1)
        self._closed = b"" if program.usable is None else _closed_except(program.usable, size)
        self._guard[: len(self._closed)] = self._closed
        self._log = memoryview(emulator.share(layout.LOG, size)).cast("I")
        # The slots that `define` was given, and what that added to the count of words, or took from it.
        self._given: set[range] = set()
        self._counted_by_define = 0
        # The slots that `protect` was given, with the line of the swi.
        self._protected: dict[range, int] = {}
        self._initial_data = []
        for run in runs_of_words(declared):
            content = struct.pack(f"<{len(run)}i", *(declared[4 * word] for word in run))
            self._initial_data.append((slice(4 * run.start, 4 * run.stop), content))
        self._mark_declared()

    def reset(self) -> None:
        shadow = self._shadow
        for slot in self._log[: self._report[layout.LOG_SIZE] // 4]:
            shadow[slot] = 0
        self._report[layout.LOG_SIZE] = 0
        for place, content in self._initial_data:
            self._data[place] = content
        if self._given or self._protected:
            for slots in (*self._given, *self._protected):
                shadow[slots.start : slots.stop] = self._guard[slots.start : slots.stop] = bytes(len(slots))
            self._guard[: len(self._closed)] = self._closed
            self._given, self._protected, self._counted_by_define = set(), {}, 0
            self._mark_declared()

    def copy(self) -> MemoryCopy:
        pieces = []
        for region in (self._data, self._shadow, self._guard):
            cut = (region[start : start + _PIECE] for start in range(0, len(region), _PIECE))
            pieces.append([_EMPTY_PIECE if each == _EMPTY_PIECE else each for each in cut])
        log = bytes(self._log[: self._report[layout.LOG_SIZE] // 4])
        return MemoryCopy(pieces, log, frozenset(self._given), self._counted_by_define, dict(self._protected))

    def restore(self, copy: MemoryCopy) -> None:
        """The report, which holds the size of the log, is the caller's to restore."""
        for region, pieces in zip((self._data, self._shadow, self._guard), copy.pieces, strict=True):
            for start, piece in zip(range(0, len(region), _PIECE), pieces, strict=True):
                # Writing would make the host back pages that were never used.
                if region[start : start + _PIECE] != piece:
                    region[start : start + _PIECE] = piece
        self._log.cast("B")[: len(copy.log)] = copy.log
        self._given, self._protected = set(copy.given), dict(copy.protected)
        self._counted_by_define = copy.counted_by_define

    def _mark_declared(self) -> None:
        for place, content in self._initial_data:
            self._shadow[place.start // 4 + 1 : place.stop // 4 + 1] = bytes([_DEFINED]) * (len(content) // 4)

    def guest_address(self, address: int) -> int:
        return address

    def holds(self, address: int) -> bool:
        return 0 <= address < self._size

    def is_written(self, address: int) -> bool:
        return self.word(address) is not None

    def word(self, address: int) -> int | None:
        if not 0 <= address < self._size or not self._shadow[address // 4 + 1]:
            return None
        start = address & ~3
        return int.from_bytes(self._data[start : start + 4], "little", signed=True)

    def define(self, address: int, words: Sequence[int], counted: bool) -> None:
        slots = self._slots(address, len(words))
        try:
            content = struct.pack(f"<{len(words)}i", *words)
        except struct.error:
            content = struct.pack(f"<{len(words)}i", *map(signed, words))
        self._data[address : address + len(content)] = content
        place = slice(slots.start, slots.stop)
        before = self._shadow[place]
        after = before.translate(_AS_COUNTED if counted else _AS_UNCOUNTED)
        if _PROTECTED in (guard := self._guard[place]):
            after = bytes(byte | _READ_ONLY * (kept == _PROTECTED) for byte, kept in zip(after, guard, strict=True))
        self._shadow[place] = after
        self._counted_by_define += len(slots) * counted - _counted(before)
        self._given.add(slots)

    def protect(self, address: int, count: int, line: int) -> None:
        slots = self._slots(address, count)
        place = slice(slots.start, slots.stop)
        self._shadow[place] = self._shadow[place].translate(_AS_READ_ONLY)
        self._guard[place] = bytes([_PROTECTED]) * count
        self._protected.setdefault(slots, line)

    def protecting_line(self, address: int) -> int | None:
        return next((line for slots, line in self._protected.items() if address // 4 + 1 in slots), None)

    def _slots(self, address: int, count: int) -> range:
        if address % 4:
            raise ValueError(f"address {address} is not a multiple of 4")
        if not 0 <= address <= address + 4 * count <= self._size:
            raise ValueError(f"{count} words at address {address} do not fit in the memory of 0 to {self._size - 1}")
        return range(address // 4 + 1, address // 4 + 1 + count)

    def storage(self) -> tuple[int, int]:
        """The counted words outside the stack, and those of the stack."""
        words = len(self._declared) + self._report[layout.LOG_SIZE] // 4 + self._counted_by_define
        lowest = self._shadow.rfind(b"\0", 0, self._stack_top_slot) + 1
        stack = _counted(self._shadow[lowest : self._stack_top_slot]) if self._given else self._stack_top_slot - lowest
        return words - stack, stack

    def defined_addresses(self) -> list[int]:
        slots = set(self._log[: self._report[layout.LOG_SIZE] // 4]).union(*self._given)
        return sorted({*self._declared, *(4 * (slot - 1) for slot in slots)})

    def count_defined(self) -> int:
        return len(self._shadow) - self._shadow[:].count(0)

    def stored_addresses(self) -> list[int]:
        return [each for each in self.defined_addresses() if self._is_counted(self.guest_address(each) // 4 + 1)]

    def _is_counted(self, slot: int) -> bool:
        return not self._shadow[slot] & _UNCOUNTED
