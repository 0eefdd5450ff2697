"""The clock of a confined process. It runs only while the process computes or sleeps of its own accord.

Waiting for a core, for the disk, or for a referee that is itself held up, is caused by the host and is not counted.
"""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from harness.sandbox.kernel import stat_of

SECONDS_BETWEEN_LOOKS = 0.025
# The states of /proc/PID/stat.
_ASLEEP, _ENDED, _STOPPED = "S", "Z", "T"


class _Look(NamedTuple):
    # Its own comes first.
    states: list[str]
    cpu_seconds: float


def _children(pid: int) -> list[int]:
    with suppress(FileNotFoundError), open(f"/proc/{pid}/task/{pid}/children") as file:
        return list(map(int, file.read().split()))
    # gVisor and some kernels keep no such list. A child is younger, and so has a higher id.
    children = []
    for other in (int(name) for name in os.listdir("/proc") if name.isdigit() and int(name) > pid):
        with suppress(OSError, IndexError):
            children += [other] * (int(stat_of(other)[1]) == pid)
    return children


def _look_at(pid: int) -> _Look:
    """The process with all that it has started. Raises OSError where the host does not show that."""
    fields = stat_of(pid)
    states = [fields[0].decode()]
    # Its own user and system time, and those of the children that it has reaped.
    cpu_seconds = sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")
    for child in _children(pid):
        with suppress(OSError):
            look = _look_at(child)
            states += look.states
            cpu_seconds += look.cpu_seconds
    return _Look(states, cpu_seconds)


class Clock:
    """Call `look` whenever `until_next_look` has passed with nothing to hear from the process."""

    def __init__(self, pid: int, age: float = 0.0) -> None:
        self._pid = pid
        self._started = self._last_look = time.monotonic() - age
        self._asleep_seconds = self.cpu_seconds = 0.0
        self.is_stopped = self.has_ended = False

    @property
    def seconds(self) -> float:
        return self._asleep_seconds + self.cpu_seconds

    @property
    def wall_seconds(self) -> float:
        return time.monotonic() - self._started

    def until_next_look(self) -> float:
        return max(0.0, self._last_look + SECONDS_BETWEEN_LOOKS - time.monotonic())

    def look(self, awaits_us: Callable[[], object]) -> None:
        now = time.monotonic()
        # A longer gap means that the grader itself was held up, and nobody knows what the process did meanwhile.
        gap, self._last_look = min(now - self._last_look, 2 * SECONDS_BETWEEN_LOOKS), now
        try:
            states, self.cpu_seconds = _look_at(self._pid)
        except OSError:
            self._asleep_seconds += gap
            return
        self.is_stopped = _STOPPED in states
        if set(states) <= {_ASLEEP, _ENDED} and not awaits_us():
            self._asleep_seconds += gap
            self.has_ended = states[0] == _ENDED
