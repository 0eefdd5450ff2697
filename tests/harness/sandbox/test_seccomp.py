"""The filter's program, stepped through for every call: making the refused ones for real would be reckless."""

import errno
import os
import struct
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.sandbox.seccomp import OWN_PID, Filter
from harness.sandbox.system_calls import FOR_COMPILERS, GUARDED, HARMLESS, NAMING_FILES

MACHINES = [("x86_64", 0xC000003E, 0), ("aarch64", 0xC00000B7, 1)]
I386, X32_BIT = 0x40000003, 0x40000000
KILL, ALLOW, REFUSE, DISOWN = 0x80000000, 0x7FFF0000, 0x50000 | errno.EPERM, 0x50000 | errno.ENOSYS
ON_EACH_MACHINE = pytest.mark.parametrize(("machine", "architecture", "column"), MACHINES)


def program_for(machine, *options):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "uname", lambda: SimpleNamespace(machine=machine))
        return list(struct.iter_unpack("=HBBI", Filter(*options).program))


def verdict(program, architecture, number, first=99, second=99, third=0):
    call = struct.pack("<IIQ6Q", number, architecture, 0, first, second, third, 0, 0, 0)
    at = held = 0
    while True:
        code, if_true, if_false, value = program[at]
        if code == 0x06:
            return value
        if code == 0x20:
            (held,) = struct.unpack_from("<I", call, value)
        elif code == 0x54:
            held &= value
        else:
            at += if_true if {0x15: held == value, 0x35: held >= value}[code] else if_false
        at += 1


@ON_EACH_MACHINE
@pytest.mark.parametrize("for_compiler", [False, True])
def test_only_the_listed_calls_are_allowed(machine, architecture, column, for_compiler):
    program = program_for(machine, for_compiler)
    listed = {row[column] for row in (HARMLESS | FOR_COMPILERS if for_compiler else HARMLESS).values()}
    for number in [*range(1000), *range(X32_BIT, X32_BIT + 600), 2**32 - 1]:
        expected = ALLOW if number in listed else REFUSE if number < 424 else DISOWN
        assert verdict(program, architecture, number) == expected, number
    assert verdict(program, I386, HARMLESS["read"][column]) == KILL


@ON_EACH_MACHINE
def test_a_guarded_call_is_allowed_only_with_harmless_arguments(machine, architecture, column):
    program = program_for(machine, False)
    arguments = st.integers(0, 12) | st.sampled_from([OWN_PID, 1030, 1031, 0x5401, 0x5412, 0x5413, 2**32 - 1])

    @given(arguments, arguments)
    def check(first, second):
        allowed = {name for name, row in GUARDED.items() if allows(row[column], first, second)}
        assert allowed == {
            *(["kill", "tkill", "tgkill"] if first == OWN_PID else []),
            *(["prlimit64"] if first == 0 else []),
            *(["fcntl"] if second < 8 or second == 1030 else []),
            *(["ioctl"] if second in (0x5401, 0x5413) else []),
        }

    def allows(*call):
        return {ALLOW: True, REFUSE: False}[verdict(program, architecture, *call)]

    check()


@ON_EACH_MACHINE
@pytest.mark.parametrize("for_compiler", [False, True])
def test_the_file_guard_is_asked_about_each_call_that_names_a_file(machine, architecture, column, for_compiler):
    program, calls = program_for(machine, for_compiler, True), HARMLESS | FOR_COMPILERS if for_compiler else HARMLESS
    for name, row in calls.items():
        if row[column] is not None:
            assert verdict(program, architecture, row[column]) == (0x7FF00000 if name in NAMING_FILES else ALLOW)


@ON_EACH_MACHINE
def test_only_an_open_for_writing_may_empty_a_file(machine, architecture, column):
    program, openat = program_for(machine, False), HARMLESS["openat"][column]
    verdicts = [verdict(program, architecture, openat, third=mode | os.O_TRUNC | os.O_CLOEXEC) for mode in range(4)]
    assert verdicts == [REFUSE, ALLOW, ALLOW, REFUSE]
