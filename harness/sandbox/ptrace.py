"""Linux's ptrace, as far as it takes to see who sent a signal, how a system call ended, and where a program is."""

import ctypes
import os
import signal
import struct
import sys
from collections.abc import Sequence
from typing import NamedTuple

from harness.sandbox.kernel import ptrace
from harness.sandbox.system_calls import GUARDED

_POKEUSER, _CONT, _DETACH, _SYSCALL = 6, 7, 17, 24
_GETEVENTMSG, _GETSIGINFO, _GETREGSET, _SEIZE, _INTERRUPT = 0x4201, 0x4202, 0x4204, 0x4206, 0x4207
_GENERAL_REGISTERS = 1
# On x86-64: all the other registers, and where the debug registers are in `struct user`.
_VECTOR_REGISTERS, _MOST_VECTOR_BYTES = 0x202, 16 << 10
_DEBUG_REGISTERS, _DEBUG_CONTROL = 848, 7
# The code of a SIGTRAP that a debug register raised.
_BY_A_BREAKPOINT = 4

# The flag of wait that includes threads.
ALL_KINDS = 0x40000000
# A stop's status is a signal, with one of these events in the byte above it. A system call's stop has its own number.
NEW_PROCESS_EVENTS, _EXEC_EVENT, EXIT_EVENT = (1, 2, 3), 4, 6
CALL_STOP = 0x85
_MARK_CALL_STOPS = 1
_OPTIONS = _MARK_CALL_STOPS | sum(1 << event for event in (*NEW_PROCESS_EVENTS, _EXEC_EVENT, EXIT_EVENT))

# How a process sent a signal: with kill, sigqueue or tgkill. Any other code means that the kernel raised it.
BY_KILL, _BY_SIGQUEUE, _BY_TGKILL = 0, -1, -6


class _Machine(NamedTuple):
    """Its column in the tables of system calls, and where a call's values are among its registers."""

    column: int
    number: int
    second_argument: int
    third_argument: int
    result: int


_MACHINES = {"x86_64": _Machine(0, 15, 13, 12, 10), "aarch64": _Machine(1, 8, 1, 2, 0)}
_MACHINE = _MACHINES.get(os.uname().machine) if sys.platform == "linux" and struct.calcsize("P") == 8 else None


def seize(pid: int, with_events: bool = True) -> bool:
    """Follows the process, if the host allows it. `with_events` adds its exit and all that it starts."""
    if not _MACHINE:
        return False
    try:
        ptrace(_SEIZE, pid, 0, _OPTIONS if with_events else _MARK_CALL_STOPS)
        # Its calls can be followed only from a stop onwards.
        interrupt(pid)
    except OSError:
        return False
    return True


def interrupt(pid: int) -> None:
    ptrace(_INTERRUPT, pid, 0, 0)


def resume(pid: int, signal_to_deliver: int = 0, until_next_call: bool = False) -> None:
    ptrace(_SYSCALL if until_next_call else _CONT, pid, 0, signal_to_deliver)


def detach(pid: int, signal_to_deliver: int) -> None:
    ptrace(_DETACH, pid, 0, signal_to_deliver)


def set_breakpoints(pid: int, addresses: Sequence[int]) -> None:
    """Up to four, in the debug registers of x86-64. They outlast `detach`."""
    for number, address in enumerate(addresses):
        ptrace(_POKEUSER, pid, _DEBUG_REGISTERS + 8 * number, address)
    ptrace(_POKEUSER, pid, _DEBUG_REGISTERS + 8 * _DEBUG_CONTROL, sum(1 << 2 * each for each in range(len(addresses))))


def is_at_a_breakpoint(pid: int) -> bool:
    """For a process that has stopped at a SIGTRAP."""
    return bool(_signal_info(pid)[2] == _BY_A_BREAKPOINT)


def event_value(pid: int) -> int:
    """At a stop for a new process, its id. At a stop for an exit, the status that wait will give."""
    value = ctypes.c_ulong()
    ptrace(_GETEVENTMSG, pid, 0, ctypes.addressof(value))
    return value.value


def _signal_info(pid: int) -> "ctypes.Array[ctypes.c_int]":
    info = (ctypes.c_int * 32)()
    ptrace(_GETSIGINFO, pid, 0, ctypes.addressof(info))
    return info


def sender(pid: int) -> tuple[int, int] | None:
    """The process that sent the signal at which `pid` has stopped, and how. None for the kernel."""
    info = _signal_info(pid)
    how, who = info[2], info[4]
    return (who, how) if how in (BY_KILL, _BY_SIGQUEUE, _BY_TGKILL) else None


def _register_set(pid: int, which: int, words: int) -> "ctypes.Array[ctypes.c_long]":
    values = (ctypes.c_long * words)()
    place = (ctypes.c_ulong * 2)(ctypes.addressof(values), ctypes.sizeof(values))
    ptrace(_GETREGSET, pid, which, ctypes.addressof(place))
    return values


def registers(pid: int) -> "ctypes.Array[ctypes.c_long]":
    return _register_set(pid, _GENERAL_REGISTERS, 34)


def vector_registers(pid: int) -> bytes:
    return bytes(_register_set(pid, _VECTOR_REGISTERS, _MOST_VECTOR_BYTES // 8))


def error_of_call(pid: int) -> int:
    """The errno, if the call at which `pid` has stopped failed. Otherwise a number that is no errno of interest."""
    assert _MACHINE
    return -int(registers(pid)[_MACHINE.result])


def is_sending_sigkill(pid: int) -> bool:
    """SIGKILL never shows its sender, but a process that sends it to itself ends inside that call."""
    assert _MACHINE
    values = registers(pid)
    places = {"kill": _MACHINE.second_argument, "tkill": _MACHINE.second_argument, "tgkill": _MACHINE.third_argument}
    return any(
        values[_MACHINE.number] == GUARDED[name][_MACHINE.column] and values[place] == signal.SIGKILL
        for name, place in places.items()
    )
