"""Runs a command on a host that refuses some system calls: refusing.py CALL,CALL=ERRNO,... COMMAND...

An ERRNO of 0 makes the call seem to succeed and do nothing.
"""

import ctypes
import errno
import os
import struct
import sys

# On x86-64 and on AArch64.
NUMBERS = {"setitimer": (38, 103), "ptrace": (101, 117), "landlock": (444, 444), "landlock_restrict_self": (446, 446)}
LOAD, IF_EQUAL, RETURN, FAIL, ALLOW = 0x20, 0x15, 0x06, 0x50000, 0x7FFF0000
PR_SET_SECCOMP, PR_SET_NO_NEW_PRIVS, MODE_FILTER = 22, 38, 2


def refuse(calls):
    steps = [(LOAD, 0, 0, 0)]
    for name, _, error in (call.partition("=") for call in calls):
        number = NUMBERS[name][os.uname().machine == "aarch64"]
        steps += [(IF_EQUAL, 0, 1, number), (RETURN, 0, 0, FAIL | int(error or errno.EINVAL))]
    steps.append((RETURN, 0, 0, ALLOW))
    program = ctypes.create_string_buffer(b"".join(struct.pack("=HBBI", *step) for step in steps))
    prctl = ctypes.CDLL(None).prctl
    assert not prctl(PR_SET_NO_NEW_PRIVS, *map(ctypes.c_long, (1, 0, 0, 0)))
    assert not prctl(
        PR_SET_SECCOMP, ctypes.c_long(MODE_FILTER), struct.pack("HP", len(steps), ctypes.addressof(program))
    )


if __name__ == "__main__":
    refuse(sys.argv[1].split(","))
    os.execvp(sys.argv[2], sys.argv[2:])
