"""The calls into Linux that Python has no function for."""

import ctypes
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeAlias

_libc = ctypes.CDLL(None, use_errno=True) if os.name == "posix" else None

PR_SET_PDEATHSIG, PR_SET_DUMPABLE, PR_SET_SECCOMP, PR_SET_NO_NEW_PRIVS = 1, 4, 22, 38
_ASK_PERSONALITY, _ADDR_NO_RANDOMIZE = 0xFFFFFFFF, 0x0040000

Argument: TypeAlias = "int | bytes | ctypes.Array[Any]"


def call(function: str, *arguments: Argument) -> int:
    result: int = getattr(_libc, function)(
        *(ctypes.c_long(each) if isinstance(each, int) else each for each in arguments)
    )
    if result < 0:
        number = ctypes.get_errno()
        raise OSError(number, f"{' '.join([function, *map(repr, arguments[:1])])}: {os.strerror(number)}")
    return result


def address_of(data: Any) -> int:
    return ctypes.cast(data, ctypes.c_void_p).value or 0


def address_of_function(function: str) -> int:
    return address_of(getattr(_libc, function))


def syscall(number: int, *arguments: int | bytes) -> int:
    return call("syscall", number, *arguments)


def prctl(option: int, value: int, data: int | bytes = 0) -> None:
    call("prctl", option, value, data, 0, 0)


def ptrace(request: int, pid: int, address: int, data: int) -> None:
    call("ptrace", request, pid, address, data)


def stat_of(pid: int) -> list[bytes]:
    """The fields of /proc/PID/stat that follow the name, starting with the state."""
    with open(f"/proc/{pid}/stat", "rb") as file:
        return file.read().rpartition(b")")[2].split()


@contextmanager
def fixed_addresses() -> Iterator[None]:
    """A program started meanwhile has the same addresses in every run, if the host allows it.

    Undefined behaviour in C, and the order of a set of objects in Python, then tend to repeat.
    """
    usual = None
    if sys.platform == "linux":
        with suppress(OSError):
            usual = call("personality", call("personality", _ASK_PERSONALITY) | _ADDR_NO_RANDOMIZE)
    try:
        yield
    finally:
        if usual is not None:
            call("personality", usual)


@contextmanager
def on_one_core() -> Iterator[int | None]:
    """Keeps this thread on the core where it is, and gives that core's number if the host allows it.

    Two processes that take turns do so several times faster on one core than by waking each other's idle cores.
    """
    core = None
    if sys.platform == "linux":
        with suppress(OSError):
            allowed, here = os.sched_getaffinity(0), call("sched_getcpu", 0)
            os.sched_setaffinity(0, [here])
            core = here
    try:
        yield core
    finally:
        if core is not None:
            os.sched_setaffinity(0, allowed)
