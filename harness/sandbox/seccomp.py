"""A seccomp filter that lets only listed system calls through. The rest fail with an error, as if not permitted."""

import ctypes
import errno
import os
import struct

from harness.sandbox.kernel import PR_SET_SECCOMP
from harness.sandbox.steps import Step
from harness.sandbox.system_calls import FOR_COMPILERS, GUARDED, HARMLESS, NAMING_FILES, OPEN

# The kernel's name for each machine, and its column in the tables of system calls.
_MACHINES = {"x86_64": (0xC000003E, 0), "aarch64": (0xC00000B7, 1)}

_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_NUMBER, _ARCHITECTURE, _ARGUMENTS = 0, 4, 16
_KILL, _FAIL, _ASK_THE_TRACER, _ALLOW = 0x80000000, 0x00050000, 0x7FF00000, 0x7FFF0000
_REFUSE, _DISOWN = _FAIL | errno.EPERM, _FAIL | errno.ENOSYS
_MODE_FILTER = 2
# The C library falls back to an older call when a newer one, such as clone3, seems not to exist.
_FIRST_RECENT_CALL = 424

STEP_BYTES = 8
# Stands in the program for the id of the process that will enforce it.
OWN_PID = 0x7FABCDEF

# Which argument to look at, and its allowed values. F_SETOWN is left out because it aims signals at other processes.
_FCNTL_DUPLICATE_FLAGS_AND_LOCKS = (*range(8), 1030)
_IOCTL_TERMINAL_QUERIES_AND_FLAGS = (0x5401, 0x5413, 0x5421, 0x5450, 0x5451)
_GUARDS = {
    "kill": (0, (OWN_PID,)),
    "tkill": (0, (OWN_PID,)),
    "tgkill": (0, (OWN_PID,)),
    "prlimit64": (0, (0,)),
    "fcntl": (1, _FCNTL_DUPLICATE_FLAGS_AND_LOCKS),
    "ioctl": (1, _IOCTL_TERMINAL_QUERIES_AND_FLAGS),
}


def _step(code: int, value: int, skip_if_true: int = 0, skip_if_false: int = 0) -> bytes:
    return struct.pack("=HBBI", code, skip_if_true, skip_if_false, value)


def _guard(argument: int, values: tuple[int, ...]) -> bytes:
    tests = (_step(_IF_EQUAL, value, len(values) - index) for index, value in enumerate(values))
    return b"".join([_step(_LOAD, _ARGUMENTS + 8 * argument), *tests, _step(_RETURN, _REFUSE), _step(_RETURN, _ALLOW)])


def _naming_a_file(name: str, verdict: int) -> bytes:
    """Landlock before Linux 6.2 lets an open that does not write empty a file all the same."""
    use, _, argument = NAMING_FILES[name][0]
    emptying = [
        _step(_LOAD, _ARGUMENTS + 8 * (argument + 1)),
        _step(_AND, os.O_ACCMODE | os.O_TRUNC),
        _step(_IF_EQUAL, os.O_RDONLY | os.O_TRUNC, 1),
        _step(_IF_EQUAL, os.O_ACCMODE | os.O_TRUNC, 0, 1),
        _step(_RETURN, _REFUSE),
    ]
    return b"".join([*(emptying if use == OPEN else ()), _step(_RETURN, verdict)])


def _search(ranges: list[tuple[int, bytes]]) -> bytes:
    """Finds the steps for a call, given each range's first number and its steps.

    On installing a filter the kernel runs it for every call, which with a plain list takes half a millisecond.
    """
    if len(ranges) == 1:
        return ranges[0][1]
    middle = len(ranges) // 2
    lower = _search(ranges[:middle])
    return _step(_IF_AT_LEAST, ranges[middle][0], len(lower) // STEP_BYTES) + lower + _search(ranges[middle:])


class Filter:
    """Raises OSError on a machine whose system calls we do not know. `for_guard` hands each path to the file guard."""

    def __init__(self, for_compiler: bool, for_guard: bool = False) -> None:
        if os.uname().machine not in _MACHINES or struct.calcsize("P") != 8:
            raise OSError(errno.ENOSYS, "no table of system calls for this machine")
        architecture, column = _MACHINES[os.uname().machine]
        calls = HARMLESS | FOR_COMPILERS if for_compiler else HARMLESS
        listed = {number: _step(_RETURN, _ALLOW) for row in calls.values() if (number := row[column]) is not None}
        for name in NAMING_FILES.keys() & calls.keys():
            if (number := calls[name][column]) is not None:
                listed[number] = _naming_a_file(name, _ASK_THE_TRACER if for_guard else _ALLOW)
        listed |= {GUARDED[name][column] or 0: _guard(*guard) for name, guard in _GUARDS.items()}
        ranges: list[tuple[int, bytes]] = []
        for number in sorted({0, _FIRST_RECENT_CALL, *listed, *(each + 1 for each in listed)}):
            steps = listed.get(number) or _step(_RETURN, _REFUSE if number < _FIRST_RECENT_CALL else _DISOWN)
            if not ranges or steps != ranges[-1][1]:
                ranges.append((number, steps))
        opening = [
            _step(_LOAD, _ARCHITECTURE),
            _step(_IF_EQUAL, architecture, 1),
            _step(_RETURN, _KILL),
            _step(_LOAD, _NUMBER),
        ]
        self.program = b"".join([*opening, _search(ranges)])
        self._buffer = ctypes.create_string_buffer(self.program)
        values = enumerate(struct.iter_unpack("=4xI", self.program))
        self._own_pid_at = [STEP_BYTES * index + 4 for index, (value,) in values if value == OWN_PID]

    def steps(self) -> list[Step]:
        start = ctypes.addressof(self._buffer)
        header = struct.pack("HP", len(self.program) // STEP_BYTES, start)
        return [
            *(Step("getpid", result_to=start + offset) for offset in self._own_pid_at),
            Step("prctl", (PR_SET_SECCOMP, _MODE_FILTER, header, 0, 0)),
        ]
