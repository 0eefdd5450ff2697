"""The few things that we ask of Unicorn."""

import ctypes
import mmap
import sys
from collections.abc import Callable
from typing import Any

import unicorn
from unicorn.unicorn_py3.unicorn import Uc, UcError, uclib

from asm.layout import PAGE

# Unicorn passes two more arguments. C lets a callee ignore them, and converting them costs time.
_READ_CALLBACK = ctypes.CFUNCTYPE(ctypes.c_uint64, ctypes.c_void_p, ctypes.c_uint64)


def _whole_pages(size: int) -> int:
    return -(-size // PAGE) * PAGE


class Emulator:
    def __init__(self) -> None:
        self._unicorn = Uc(unicorn.UC_ARCH_MIPS, unicorn.UC_MODE_MIPS32 | unicorn.UC_MODE_LITTLE_ENDIAN)
        self._kept_alive: list[object] = []
        self._lost_exceptions: list[Any] = []

    def load_code(self, address: int, code: bytes) -> None:
        self._unicorn.mem_map(address, _whole_pages(len(code)), unicorn.UC_PROT_READ | unicorn.UC_PROT_EXEC)
        self._unicorn.mem_write(address, code)

    def share(self, address: int, size: int) -> mmap.mmap:
        """Guest memory that Python reads and writes directly. ACCESS_COPY keeps it private across a fork."""
        memory = mmap.mmap(-1, _whole_pages(size), access=mmap.ACCESS_COPY)
        pointer = ctypes.addressof(ctypes.c_char.from_buffer(memory))
        self._unicorn.mem_map_ptr(address, len(memory), unicorn.UC_PROT_READ | unicorn.UC_PROT_WRITE, pointer)
        self._kept_alive.append(memory)
        return memory

    def trap(self, address: int, size: int, answer: Callable[[object, int], int]) -> None:
        """A load from this region gets `answer(_, offset)`. `Uc.mmio_map` would put two Python calls before that."""
        callback = _READ_CALLBACK(answer)
        self._kept_alive.append(callback)
        pointer = ctypes.cast(callback, ctypes.c_void_p)
        if status := uclib.uc_mmio_map(self._unicorn._uch, address, _whole_pages(size), pointer, None, None, None):
            raise UcError(status)

    def run(self, address: int) -> None:
        """Runs until the guest halts."""
        # ctypes would print and drop an exception in a callback, even Ctrl-C, and the guest would get a wild answer.
        usual_hook, sys.unraisablehook = sys.unraisablehook, self._lost_exceptions.append
        try:
            self._unicorn.emu_start(address, 0)
        finally:
            sys.unraisablehook = usual_hook
        if self._lost_exceptions:
            first = self._lost_exceptions[0].exc_value
            self._lost_exceptions.clear()
            raise first
