"""The few things that we ask of Unicorn."""

import ctypes
import errno
import mmap
import sys
from collections.abc import Callable
from typing import Any, cast

import unicorn
from unicorn.mips_const import UC_CPU_MIPS32_P5600
from unicorn.unicorn_py3.unicorn import Uc, UcError, uclib

from asm.machine.layout import PAGE
from asm.machine.paging import paging_code

# Unicorn passes two more arguments. C lets a callee ignore them, and converting them costs time.
# The first is not needed either, and a bool is the cheapest thing to make of it.
_READ_CALLBACK = ctypes.CFUNCTYPE(ctypes.c_uint64, ctypes.c_bool, ctypes.c_uint64)

# Unicorn's own buffer for translated code is 1 GiB. One that fills up is emptied and filled again.
_SMALLEST_BUFFER, _LARGEST_BUFFER = 16 << 20, 128 << 20
_BUFFER_PER_BYTE_OF_CODE = 16
# What Unicorn allocates besides the buffer and the guest's memory, with a margin.
_WORKING_MEMORY = 24 << 20


def _require_memory(size: int) -> None:
    """Unicorn ends the whole process when the host refuses it memory, so we ask for as much first."""
    try:
        mmap.mmap(-1, size, access=mmap.ACCESS_COPY).close()
    except OSError as error:
        message = f"this machine refused the emulator {size >> 20} MiB of memory; raise its limit (see ulimit -a)"
        raise OSError(errno.ENOMEM, message) from error


def _whole_pages(size: int) -> int:
    return -(-size // PAGE) * PAGE


class Emulator:
    """Its memory is given back when the last reference goes, so nothing that it calls may refer to its owner."""

    def __init__(self, address: int, code: bytes, shared_bytes: int) -> None:
        """Loads `code` at `address`. `shared_bytes` is about how much `share` will be asked for."""
        buffer = min(max(_SMALLEST_BUFFER, _whole_pages(_BUFFER_PER_BYTE_OF_CODE * len(code))), _LARGEST_BUFFER)
        _require_memory(buffer + buffer // 4 + len(code) + shared_bytes + _WORKING_MEMORY)
        # The translation needs this model's rotr, its floating-point registers, and pages that cannot be executed.
        mode = unicorn.UC_MODE_MIPS32 | unicorn.UC_MODE_LITTLE_ENDIAN
        self._unicorn = Uc(unicorn.UC_ARCH_MIPS, mode, UC_CPU_MIPS32_P5600)
        self._unicorn.ctl_set_tcg_buffer_size(buffer)
        self._kept_alive: list[object] = []
        self._lost_exceptions: list[Any] = []
        first_page = address - PAGE
        self._unicorn.mem_map(first_page, PAGE + _whole_pages(len(code)), unicorn.UC_PROT_READ | unicorn.UC_PROT_EXEC)
        self._unicorn.mem_write(first_page, paging_code(first_page).ljust(PAGE, b"\0") + code)
        self.run(first_page)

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
        # `ctypes.cast` would make a cycle, and the guest's memory would wait for the collector.
        pointer = ctypes.c_void_p.from_buffer(cast(Any, callback))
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
