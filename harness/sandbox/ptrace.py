"""Linux's ptrace, as far as it takes to see who sent a signal, what a system call does, and where a program is."""

import ctypes
import errno
import os
import signal
import struct
import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

from harness.sandbox.kernel import ptrace, syscall
from harness.sandbox.system_calls import GUARDED

_PEEKDATA, _POKEUSER, _CONT, _DETACH, _SYSCALL = 2, 6, 7, 17, 24
_GETEVENTMSG, _GETSIGINFO, _GETREGSET, _SETREGSET, _SEIZE, _INTERRUPT = 0x4201, 0x4202, 0x4204, 0x4205, 0x4206, 0x4207
_GENERAL_REGISTERS = 1
# On AArch64 the number of a call is changed through a set of its own.
_CALL_REGISTER = 0x404
_LONGEST_PATH, _WORD_BYTES = 4096, 8
# On x86-64: all the other registers, and where the debug registers are in `struct user`.
_VECTOR_REGISTERS, _MOST_VECTOR_BYTES = 0x202, 16 << 10
_DEBUG_REGISTERS, _DEBUG_CONTROL = 848, 7
# The code of a SIGTRAP that a debug register raised.
_BY_A_BREAKPOINT = 4

# The flag of wait that includes threads.
ALL_KINDS = 0x40000000
# A stop's status is a signal, with one of these events in the byte above it. A system call's stop has its own number.
NEW_PROCESS_EVENTS, _EXEC_EVENT, EXIT_EVENT, FILTER_EVENT = (1, 2, 3), 4, 6, 7
CALL_STOP = 0x85
_MARK_CALL_STOPS = 1
_OPTIONS = _MARK_CALL_STOPS | sum(1 << event for event in (*NEW_PROCESS_EVENTS, _EXEC_EVENT, EXIT_EVENT, FILTER_EVENT))
# gVisor's waitid reports each stop as a death by this signal.
_STOPPED = 0x7F

# How a process sent a signal: with kill, sigqueue or tgkill. Any other code means that the kernel raised it.
BY_KILL, _BY_SIGQUEUE, _BY_TGKILL = 0, -1, -6


class _Machine(NamedTuple):
    """Its column in the tables of system calls, and where a call's values are among its registers."""

    column: int
    ptrace_call: int
    register_count: int
    number: int
    arguments: tuple[int, ...]
    result: int


_MACHINES = {
    "x86_64": _Machine(0, 101, 27, 15, (14, 13, 12, 7), 10),
    "aarch64": _Machine(1, 117, 34, 8, (0, 1, 2, 3), 0),
}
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


def stop_status(event: "os.waitid_result | None") -> int | None:
    """The status of the stop that waitid has reported, or None for an end. Raises ProcessLookupError."""
    if event and event.si_code == os.CLD_TRAPPED:
        return event.si_status
    if not event or (event.si_code, event.si_status) != (os.CLD_KILLED, _STOPPED):
        return None
    number, _, code = _signal_info(event.si_pid)[:3]
    return int(code if code == CALL_STOP or code >> 8 > 0 else number)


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
    number, arguments = call(pid)
    places = {"kill": 1, "tkill": 1, "tgkill": 2}
    return any(number == GUARDED[name][column()] and arguments[at] == signal.SIGKILL for name, at in places.items())


def column() -> int:
    """This machine's, in the tables of system calls."""
    assert _MACHINE
    return _MACHINE.column


def call(pid: int) -> tuple[int, list[int]]:
    """The number and the first arguments of the call at which `pid` has stopped."""
    assert _MACHINE
    values = registers(pid)
    return values[_MACHINE.number], [values[place] for place in _MACHINE.arguments]


def text_at(pid: int, address: int) -> str:
    """The path that a call was given. Raises OSError as the call would."""
    assert _MACHINE
    word, skipped, data = ctypes.create_string_buffer(_WORD_BYTES), address % _WORD_BYTES, b""
    while b"\0" not in data[skipped:]:
        if len(data) > _LONGEST_PATH + skipped:
            raise OSError(errno.ENAMETOOLONG, "")
        try:
            syscall(_MACHINE.ptrace_call, _PEEKDATA, pid, address - skipped + len(data), ctypes.addressof(word))
        except OSError:
            raise OSError(errno.EFAULT, "") from None
        data += word.raw
    return os.fsdecode(data[skipped:].partition(b"\0")[0])


def fail_call(pid: int, error: int) -> None:
    """The call at which the filter has stopped `pid` is not made, and gives this errno."""
    assert _MACHINE
    values = _register_set(pid, _GENERAL_REGISTERS, _MACHINE.register_count)
    values[_MACHINE.result] = -error
    if _MACHINE is _MACHINES["aarch64"]:
        _set_registers(pid, _CALL_REGISTER, (ctypes.c_int * 1)(-1))
    else:
        values[_MACHINE.number] = -1
    _set_registers(pid, _GENERAL_REGISTERS, values)


def _set_registers(pid: int, which: int, values: "ctypes.Array[Any]") -> None:
    place = (ctypes.c_ulong * 2)(ctypes.addressof(values), ctypes.sizeof(values))
    ptrace(_SETREGSET, pid, which, ctypes.addressof(place))
