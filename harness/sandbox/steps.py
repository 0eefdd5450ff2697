"""The calls of the C library that confine a new process, as data. A fork takes them here, and a vfork in spawner.c."""

import ctypes
from collections.abc import Iterable
from typing import NamedTuple

from harness.sandbox import kernel


class Step(NamedTuple):
    """It fails if its result is negative."""

    function: str
    arguments: tuple[kernel.Argument, ...] = ()
    # If not 0, any other result is a failure too.
    must_give: int = 0
    # If not 0, the address of an int that is to hold the result.
    result_to: int = 0
    # Never on Linux, so spawner.c need not know of it.
    may_fail: bool = False


def take(steps: Iterable[Step]) -> None:
    """Raises OSError at the first that fails."""
    for step in steps:
        try:
            result = kernel.call(step.function, *step.arguments)
        except OSError:
            if step.may_fail:
                continue
            raise
        if step.must_give not in (0, result):
            raise OSError(f"{step.function} gave {result}")
        if step.result_to:
            ctypes.c_int.from_address(step.result_to).value = result


def strings(texts: list[bytes]) -> kernel.Argument:
    """As execve takes them."""
    return (ctypes.c_char_p * (len(texts) + 1))(*texts)
