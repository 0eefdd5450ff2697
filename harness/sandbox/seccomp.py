"""A seccomp filter that lets only listed system calls through. The rest fail with an error, as if not permitted."""

import ctypes
import errno
import os
import struct

from harness.sandbox.kernel import PR_SET_SECCOMP, prctl
from harness.sandbox.system_calls import FOR_COMPILERS, GUARDED, HARMLESS

# The kernel's name for each machine, and its column in the tables of system calls.
_MACHINES = {"x86_64": (0xC000003E, 0), "aarch64": (0xC00000B7, 1)}

_LOAD, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x15, 0x35, 0x06
_NUMBER, _ARCHITECTURE, _ARGUMENTS = 0, 4, 16
_KILL, _FAIL, _ALLOW = 0x80000000, 0x00050000, 0x7FFF0000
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


def _allow_any_of(values: tuple[int, ...]) -> list[bytes]:
    tests = [
        _step(_IF_EQUAL, value, len(values) - 1 - index, index == len(values) - 1) for index, value in enumerate(values)
    ]
    return [*tests, _step(_RETURN, _ALLOW)]


class Filter:
    """Raises OSError on a machine whose system calls we do not know."""

    def __init__(self, for_compiler: bool) -> None:
        if os.uname().machine not in _MACHINES or struct.calcsize("P") != 8:
            raise OSError(errno.ENOSYS, "no table of system calls for this machine")
        architecture, column = _MACHINES[os.uname().machine]
        calls = HARMLESS | FOR_COMPILERS if for_compiler else HARMLESS
        refuse = _step(_RETURN, _FAIL | errno.EPERM)
        steps = [
            _step(_LOAD, _ARCHITECTURE),
            _step(_IF_EQUAL, architecture, 1),
            _step(_RETURN, _KILL),
            _step(_LOAD, _NUMBER),
        ]
        steps += _allow_any_of(tuple(number for row in calls.values() if (number := row[column]) is not None))
        for name, (argument, values) in _GUARDS.items():
            guard = [_step(_LOAD, _ARGUMENTS + 8 * argument), *_allow_any_of(values), refuse]
            steps += [_step(_IF_EQUAL, GUARDED[name][column] or 0, 0, len(guard)), *guard]
        steps += [_step(_IF_AT_LEAST, _FIRST_RECENT_CALL, 1), refuse, _step(_RETURN, _FAIL | errno.ENOSYS)]
        self.program = b"".join(steps)

    def enforce(self) -> None:
        program = self.program.replace(struct.pack("=I", OWN_PID), struct.pack("=I", os.getpid()))
        buffer = ctypes.create_string_buffer(program)
        prctl(PR_SET_SECCOMP, _MODE_FILTER, struct.pack("HP", len(program) // STEP_BYTES, ctypes.addressof(buffer)))
