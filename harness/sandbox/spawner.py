"""The launcher's quick way to start a program: spawner.c, built by the user's compiler and loaded as a library."""

import ctypes
import math
import os
from collections.abc import Sequence
from ctypes import POINTER, c_char, c_char_p, c_long

from harness.sandbox import host_probes
from harness.sandbox.layers import Layers
from harness.sandbox.protocol import DESCRIPTORS, Task
from harness.sandbox.seccomp import OWN_PID, STEP_BYTES

_NONE = -1


class _Request(ctypes.Structure):
    _fields_ = (
        ("folder", c_char_p),
        ("command", POINTER(c_char_p)),
        ("environment", POINTER(c_char_p)),
        ("descriptors", c_long * DESCRIPTORS),
        ("user", c_long),
        ("ruleset", c_long),
        ("cpu_microseconds", c_long),
        ("limits", POINTER(c_long)),
        ("limit_count", c_long),
        ("filter", POINTER(c_char)),
        ("filter_steps", c_long),
        ("own_pid", c_long),
        ("failed_call", c_char_p),
        ("error", c_long),
    )


def _strings(texts: Sequence[str]) -> "ctypes.Array[c_char_p]":
    return (c_char_p * (len(texts) + 1))(*map(os.fsencode, texts))


class Spawner:
    """Not for a sanitized task, whose Landlock rules need the new process's id."""

    def __init__(self, library: str, layers: Layers) -> None:
        self._spawn = ctypes.CDLL(library, use_errno=True).spawn
        self._layers = layers

    def start(self, task: Task, folder: str, descriptors: Sequence[int], trouble: int) -> int:
        """The id of the new process. If that gave up before it became the program, why is written to `trouble`."""
        layers = self._layers
        limits = layers.resource_limits(task)
        steps = layers.filter.program if layers.filter else b""
        request = _Request(
            folder=os.fsencode(folder),
            command=_strings(task.command),
            environment=_strings([f"{name}={value}" for name, value in task.environment]),
            descriptors=tuple(descriptors),
            user=_NONE if layers.user is None else layers.user,
            ruleset=layers.ruleset.descriptor if layers.ruleset else _NONE,
            cpu_microseconds=math.ceil(task.cpu_seconds * 1e6) if host_probes.has_cpu_timer() else 0,
            limits=(c_long * (2 * len(limits)))(*(number for pair in limits.items() for number in pair)),
            limit_count=len(limits),
            filter=ctypes.create_string_buffer(steps),
            filter_steps=len(steps) // STEP_BYTES,
            own_pid=OWN_PID,
        )
        pid: int = self._spawn(ctypes.byref(request))
        if pid < 0:
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
        if request.failed_call:
            os.write(trouble, b"%s: %s" % (request.failed_call, os.strerror(request.error).encode()))
        return pid
