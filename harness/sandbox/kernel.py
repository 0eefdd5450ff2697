"""The calls into Linux that Python has no function for."""

import ctypes
import os

_libc = ctypes.CDLL(None, use_errno=True)

PR_SET_PDEATHSIG, PR_SET_SECCOMP, PR_SET_NO_NEW_PRIVS = 1, 22, 38
_ADDR_NO_RANDOMIZE = 0x0040000


def _call(function: str, *arguments: int | bytes) -> int:
    result: int = getattr(_libc, function)(
        *(ctypes.c_long(each) if isinstance(each, int) else each for each in arguments)
    )
    if result < 0:
        number = ctypes.get_errno()
        raise OSError(number, f"{function} {arguments[0]!r}: {os.strerror(number)}")
    return result


def syscall(number: int, *arguments: int | bytes) -> int:
    return _call("syscall", number, *arguments)


def prctl(option: int, value: int, data: int | bytes = 0) -> None:
    _call("prctl", option, value, data, 0, 0)


def fix_addresses() -> None:
    """After the next exec, memory lies at the same addresses in every run, so undefined behaviour tends to repeat."""
    _call("personality", _ADDR_NO_RANDOMIZE)
