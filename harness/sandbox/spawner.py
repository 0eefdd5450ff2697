"""The launcher's quick way to start a program: spawner.c, built by the user's compiler and loaded as a library."""

import ctypes
import os
import time
from collections.abc import Sequence
from ctypes import c_int, c_long, c_void_p
from functools import lru_cache

from harness.sandbox import kernel
from harness.sandbox.clock import SECONDS_BETWEEN_LOOKS
from harness.sandbox.layers import Layers
from harness.sandbox.protocol import PIPE_BYTES, Talk, Task
from harness.sandbox.steps import Step


class _Step(ctypes.Structure):
    _fields_ = (("function", c_void_p), ("arguments", c_long * 5), ("must_give", c_long), ("result_to", c_void_p))


def _in_c(step: Step) -> _Step:
    """It points into `step`, which must be kept."""
    arguments = (each if isinstance(each, int) else kernel.address_of(each) for each in step.arguments)
    return _Step(kernel.address_of_function(step.function), tuple(arguments), step.must_give, step.result_to)


class Spawner:
    """Not for a sanitized task, whose Landlock rules need the new process's id."""

    def __init__(self, library: str, layers: Layers) -> None:
        self._library = ctypes.CDLL(library, use_errno=True)
        self._spawn = self._library.spawn
        self._layers = layers
        self._failure = (c_int * 2)()
        self._heard, self._counts = ctypes.create_string_buffer(PIPE_BYTES), (c_int * 2)()
        self._prepared = lru_cache(maxsize=1)(self._prepare)

    def start(self, task: Task, folder: str, descriptors: Sequence[int]) -> tuple[int, str]:
        """The id of the new process, and why it gave up before it became the program, if it did."""
        steps, in_c = self._prepared(task._replace(core=None), folder, tuple(descriptors))
        if (pid := self._spawn(in_c, self._failure)) < 0:
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
        step, error = self._failure
        return pid, f"{steps[step].function}: {os.strerror(error)}" if error else ""

    def answer(self, script: bytes, pipes: Sequence[int]) -> Talk:
        """Lets the library's `answer` talk to a new process, until the first look at its clock is due.

        Whoever gives scripts builds that function into the library. It takes the script, the four pipes, the time in
        milliseconds, and a buffer for what it reads from the channel, with its size. In its last argument it counts
        the bytes read and the replies sent. It returns whether the process has nothing left to do.
        """
        started, milliseconds = time.monotonic(), int(1000 * SECONDS_BETWEEN_LOOKS)
        is_over = self._library.answer(script, *pipes, milliseconds, self._heard, PIPE_BYTES, self._counts)
        size, replies = self._counts
        return Talk(ctypes.string_at(self._heard, size), replies, time.monotonic() - started, bool(is_over))

    def _prepare(self, task: Task, folder: str, descriptors: Sequence[int]) -> tuple[list[Step], "ctypes.Array[_Step]"]:
        steps = self._layers.steps(task, folder, descriptors, os.getpid())
        return steps, (_Step * len(steps))(*map(_in_c, steps))
