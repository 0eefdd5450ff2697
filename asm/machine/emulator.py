"""Unicorn, set up to run a translation, with memory that Python shares."""

import ctypes
import errno
import mmap
import sys
from collections.abc import Callable, Sequence
from typing import Any, cast

import unicorn
from unicorn.mips_const import UC_CPU_MIPS32_P5600, UC_MIPS_REG_0
from unicorn.unicorn_py3.unicorn import Uc, UcError, uclib

from asm.machine import layout
from asm.machine.encoder import TRAP_REGISTER, ZERO, Code, Landing, jump_to
from asm.machine.layout import PAGE, A, B, C

# Unicorn passes two more arguments. C lets a callee ignore them, and converting them costs time.
# The first is not needed either, and a bool is the cheapest thing to make of it.
_READ_CALLBACK = ctypes.CFUNCTYPE(ctypes.c_uint64, ctypes.c_bool, ctypes.c_uint64)

# Unicorn's own buffer for translated code is 1 GiB. One that fills up is emptied and filled again.
_SMALLEST_BUFFER, _LARGEST_BUFFER = 16 << 20, 128 << 20
_BUFFER_PER_BYTE_OF_CODE = 16
# What Unicorn allocates besides the buffer and the guest's memory, with a margin.
_WORKING_MEMORY = 24 << 20

# Registers of the system coprocessor, each as its number and selector.
_INDEX, _EVEN_PAGE, _ODD_PAGE, _PAGE_MASK, _PAGE_GRAIN, _ADDRESS, _STATUS = (
    (0, 0), (2, 0), (3, 0), (5, 0), (5, 1), (10, 0), (12, 0),
)  # fmt: skip
# An entry of the TLB maps two pages of 64 MiB, and sixteen cover the addresses below 2 GiB.
_ENTRY_BITS, _ENTRIES, _MASK_OF_64_MIB = 27, 16, 0x07FF_E000
# A page's word holds its address shifted right by this, and these flags: global, valid, writable and uncached.
_PAGE_SHIFT, _USABLE = 6, 0b010_111
# In a page's word it forbids execution, and in the page grain it lets that be said.
_NO_EXECUTION = 1 << 30
# Without the error level, in which the processor starts and ignores the TLB.
_ONLY_FLOATS_ENABLED = 1 << 29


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
        self._unicorn.mem_write(first_page, _paging_code(first_page).ljust(PAGE, b"\0") + code)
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

    def run(self, address: int, escapes: Sequence[Landing] = ()) -> None:
        """Runs until the guest halts. A trap instruction that fires leads to where `escapes` says."""
        # ctypes would print and drop an exception in a callback, even Ctrl-C, and the guest would get a wild answer.
        usual_hook, sys.unraisablehook = sys.unraisablehook, self._lost_exceptions.append
        try:
            while True:
                try:
                    self._unicorn.emu_start(address, 0)
                    break
                except UcError as error:
                    if error.errno != unicorn.UC_ERR_EXCEPTION or not escapes:
                        raise
                    address, site = escapes[self._unicorn.reg_read(UC_MIPS_REG_0 + TRAP_REGISTER)]
                    if site:
                        self._unicorn.mem_write(site, jump_to(address).to_bytes(4, "little"))
                        self._unicorn.ctl_remove_cache(site, site + 4)
        finally:
            sys.unraisablehook = usual_hook
        if self._lost_exceptions:
            first = self._lost_exceptions[0].exc_value
            self._lost_exceptions.clear()
            raise first


def _paging_code(origin: int) -> bytes:
    """Code that runs once, and marks every page but the translation's as not executable.

    Unicorn checks each store to an executable page in case it changes code, which makes the store ten times as slow.
    """
    code = Code(origin)
    for register, value in ((_PAGE_GRAIN, _NO_EXECUTION), (_PAGE_MASK, _MASK_OF_64_MIB)):
        code.constant(B, value)
        code.to_system(register, B)
    code.constant(A, _ENTRIES)
    code.label("entry")
    code.immediate("addiu", A, A, -1)
    code.to_system(_INDEX, A)
    code.shift("sll", B, A, _ENTRY_BITS)
    code.to_system(_ADDRESS, B)
    code.shift("srl", B, B, _PAGE_SHIFT)
    code.immediate("ori", B, B, _USABLE)
    code.constant(C, layout.CODE >> _ENTRY_BITS)
    with code.unless("beq", A, C):
        code.compute_with("or", B, B, _NO_EXECUTION, C)
    code.to_system(_EVEN_PAGE, B)
    code.compute_with("or", B, B, 1 << _ENTRY_BITS - 1 - _PAGE_SHIFT, C)
    code.to_system(_ODD_PAGE, B)
    code.write_tlb_entry()
    code.branch("bne", A, ZERO, "entry")
    code.constant(B, _ONLY_FLOATS_ENABLED)
    code.to_system(_STATUS, B)
    code.halt()
    return code.to_bytes()
