"""Linux's ptrace, as far as it takes to see who sent a signal and how a system call ended."""

import ctypes
import os
import signal
import struct
import sys
from typing import NamedTuple

from harness.sandbox.kernel import ptrace
from harness.sandbox.system_calls import GUARDED

_CONT, _SYSCALL = 7, 24
_GETEVENTMSG, _GETSIGINFO, _GETREGSET, _SEIZE, _INTERRUPT = 0x4201, 0x4202, 0x4204, 0x4206, 0x4207
_GENERAL_REGISTERS = 1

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


def seize(pid: int) -> bool:
    """Follows the process and all that it starts, if the host allows it."""
    if not _MACHINE:
        return False
    try:
        ptrace(_SEIZE, pid, 0, _OPTIONS)
        # Its calls can be followed only from a stop onwards.
        ptrace(_INTERRUPT, pid, 0, 0)
    except OSError:
        return False
    return True


def resume(pid: int, signal_to_deliver: int = 0, until_next_call: bool = False) -> None:
    ptrace(_SYSCALL if until_next_call else _CONT, pid, 0, signal_to_deliver)


def event_value(pid: int) -> int:
    """At a stop for a new process, its id. At a stop for an exit, the status that wait will give."""
    value = ctypes.c_ulong()
    ptrace(_GETEVENTMSG, pid, 0, ctypes.addressof(value))
    return value.value


def sender(pid: int) -> tuple[int, int] | None:
    """The process that sent the signal at which `pid` has stopped, and how. None for the kernel."""
    info = (ctypes.c_int * 32)()
    ptrace(_GETSIGINFO, pid, 0, ctypes.addressof(info))
    how, who = info[2], info[4]
    return (who, how) if how in (BY_KILL, _BY_SIGQUEUE, _BY_TGKILL) else None


def _registers(pid: int) -> "ctypes.Array[ctypes.c_long]":
    registers = (ctypes.c_long * 34)()
    place = (ctypes.c_ulong * 2)(ctypes.addressof(registers), ctypes.sizeof(registers))
    ptrace(_GETREGSET, pid, _GENERAL_REGISTERS, ctypes.addressof(place))
    return registers


def error_of_call(pid: int) -> int:
    """The errno, if the call at which `pid` has stopped failed. Otherwise a number that is no errno of interest."""
    assert _MACHINE
    return -int(_registers(pid)[_MACHINE.result])


def is_sending_sigkill(pid: int) -> bool:
    """SIGKILL never shows its sender, but a process that sends it to itself ends inside that call."""
    assert _MACHINE
    registers = _registers(pid)
    places = {"kill": _MACHINE.second_argument, "tkill": _MACHINE.second_argument, "tgkill": _MACHINE.third_argument}
    return any(
        registers[_MACHINE.number] == GUARDED[name][_MACHINE.column] and registers[place] == signal.SIGKILL
        for name, place in places.items()
    )
