"""The launcher's proof that a running program will never end, long before its limit says so.

A program that comes back to the same registers and the same memory, having learnt nothing from outside, must go round
again. A breakpoint in the processor finds the return, so the program's memory is only read. Whoever asks for a proof
vouches for what cannot be seen from here: see `Task.provable`.
"""

import ctypes
import os
import select
import signal
import socket
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from harness.sandbox import ptrace
from harness.sandbox.protocol import ASKING, CALL_OFF, CHANNEL_IN, CHANNEL_OUT, END, SILENT, receive
from harness.sandbox.system_calls import HARMLESS

IS_POSSIBLE = sys.platform == "linux" and os.uname().machine == "x86_64" and sys.maxsize > 2**32

# A stop takes as long as 100,000 instructions, so a process gets a few tries, and a longer one as it runs longer.
STOPS_OF_EACH_TRY = (1000, 3000, 9000)

# Reading the clock takes no system call, so these functions get the processor's other three breakpoints.
_CLOCKS = ("__vdso_time", "__vdso_gettimeofday", "__vdso_clock_gettime")
_CALLS_ON_THE_CHANNEL = ((HARMLESS["writev"][0], CHANNEL_OUT), (HARMLESS["readv"][0], CHANNEL_IN))
# Places among the general registers.
_FIRST_ARGUMENT, _CALL_NUMBER, _NEXT_INSTRUCTION = 14, 15, 16
_MOST_COMPARISONS, _MOST_BYTES = 32, 32 << 20
_SECONDS_BETWEEN_LISTENING = 0.02


class GraderIsDone(Exception):
    """The grader has asked for the end of the process."""


class _NoProof(Exception):
    pass


class _MovedOn(Exception):
    """The process had left the place of the breakpoint behind, and now stands elsewhere."""


def _mappings(pid: int) -> list[tuple[int, int, str, str]]:
    """The start, end, permissions and name of each."""
    rows = (line.split() for line in Path(f"/proc/{pid}/maps").read_text(errors="replace").splitlines())
    return [(int(start, 16), int(end, 16), row[1], row[-1]) for row in rows for start, end in [row[0].split("-")]]


def _start_of_clocks(pid: int) -> int:
    for start, _, _, name in _mappings(pid):
        if name == "[vdso]":
            return start
    raise _NoProof


@cache
def _offsets_of_clocks() -> list[int]:
    """The kernel gives every process the same library."""
    library, start = ctypes.CDLL("linux-vdso.so.1"), _start_of_clocks(os.getpid())
    return [(ctypes.cast(library[name], ctypes.c_void_p).value or 0) - start for name in _CLOCKS]


class _Examination:
    def __init__(self, pid: int, connection: socket.socket, most_stops: int) -> None:
        self._stops_left = most_stops
        self._pid = pid
        self._connection = connection
        self._was_called_off = self._was_asked_again = self._has_asked = False
        # The signal at which the process stands, if that is its own.
        self._signal = 0

    def verdict(self) -> str:
        verdict = ""
        # AttributeError is for a kernel that lacks one of the clocks.
        with suppress(_NoProof, OSError, AttributeError):
            self._next_stop()
            while not verdict:
                with suppress(_MovedOn):
                    verdict = self._proof()
        # These fail only if the process has ended, or if the host has no breakpoints to clear.
        with suppress(OSError):
            ptrace.set_breakpoints(self._pid, [])
        with suppress(OSError):
            ptrace.detach(self._pid, self._signal)
        return verdict

    def _proof(self) -> str:
        self._was_called_off = self._has_asked = False
        here, start = ptrace.registers(self._pid)[_NEXT_INSTRUCTION], _start_of_clocks(self._pid)
        clocks = [start + offset for offset in _offsets_of_clocks()]
        ptrace.set_breakpoints(self._pid, [here, *clocks])
        visits = self._visits(clocks)
        first, the_rest = next(visits), self._the_rest_of_its_state()
        rounds = comparisons = 0
        # The first round may have begun with a reply that was sent before the proof began.
        while rounds < (2 if self._has_asked else 1):
            if next(visits) == first:
                if (comparisons := comparisons + 1) > _MOST_COMPARISONS:
                    raise _NoProof
                rounds += self._the_rest_of_its_state() == the_rest
        self._listen()
        if self._was_called_off:
            raise _NoProof
        return ASKING if self._has_asked else SILENT

    def _visits(self, clocks: list[int]) -> Iterator[bytes]:
        """The general registers at each return to the breakpoint, for as long as the process keeps to itself."""
        while True:
            self._stops_left -= 1
            ptrace.resume(self._pid, until_next_call=True)
            status = self._next_stop()
            registers = ptrace.registers(self._pid)
            if status not in (ptrace.CALL_STOP, signal.SIGTRAP):
                # A breakpoint's signal may still be on its way, so it cannot be let go at this stop.
                raise _MovedOn
            if self._was_called_off or self._stops_left < 0 or registers[_NEXT_INSTRUCTION] in clocks:
                break
            if status == signal.SIGTRAP:
                yield bytes(registers)
            elif (registers[_CALL_NUMBER], registers[_FIRST_ARGUMENT]) in _CALLS_ON_THE_CHANNEL:
                self._has_asked = True
            else:
                break
        raise _NoProof

    def _next_stop(self) -> int:
        """WNOWAIT leaves a process that has ended unreaped, so that its id is still safe to signal."""
        while not (event := os.waitid(os.P_PID, self._pid, os.WEXITED | os.WNOHANG | os.WNOWAIT)):
            if not signal.sigtimedwait([signal.SIGCHLD], _SECONDS_BETWEEN_LISTENING):
                self._listen()
                if self._was_asked_again:
                    self._was_asked_again = False
                    ptrace.interrupt(self._pid)
        if (status := ptrace.stop_status(event)) is None:
            raise _NoProof
        if status < ptrace.CALL_STOP and not (status == signal.SIGTRAP and ptrace.is_at_a_breakpoint(self._pid)):
            self._signal = status
            raise _NoProof
        if status == ptrace.CALL_STOP:
            self._listen()
        return status

    def _listen(self) -> None:
        """The process can be let go only at a stop, so any word but the last waits for the next one."""
        while select.select([self._connection], [], [], 0)[0]:
            if (word := receive(self._connection)[0]) == END:
                raise GraderIsDone
            self._was_called_off |= word == CALL_OFF
            self._was_asked_again = word != CALL_OFF

    def _the_rest_of_its_state(self) -> list[object]:
        mappings = _mappings(self._pid)
        writable = [(start, end) for start, end, permissions, _ in mappings if "w" in permissions]
        if sum(end - start for start, end in writable) > _MOST_BYTES:
            raise _NoProof
        state: list[object] = [mappings, ptrace.vector_registers(self._pid)]
        with open(f"/proc/{self._pid}/mem", "rb", buffering=0) as memory:
            for start, end in writable:
                state.append(data := os.pread(memory.fileno(), end - start, start))
                if len(data) < end - start:
                    raise _NoProof
        return state


def examine(pid: int, connection: socket.socket, most_stops: int) -> str:
    """SILENT or ASKING if the process, which has just been seized, is proved endless. It is let go either way.

    This hears all that the grader says meanwhile. Raises GraderIsDone.
    """
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD])
    try:
        return _Examination(pid, connection, most_stops).verdict()
    finally:
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGCHLD])
