"""The grader's end of one confined process: its pipes, its clock and its output."""

import math
import os
import select
import signal
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from harness.sandbox import folders
from harness.sandbox.clock import Clock
from harness.sandbox.protocol import CALL_OFF, EXAMINE, PIPE_BYTES, Evidence, Talk, Task
from harness.support.output import Printed, head_and_tail

CPU, CLOCK, MEMORY, OUTPUT, FILES = "cpu", "clock", "memory", "output", "files"
# In place of a limit: the host has stopped the process, or hardly lets it run. `Sandbox.run` never returns this.
HELD_UP = "held up"

_KEPT_AT_EACH_END = 8 << 10
_LAST_WORDS_SECONDS = 0.25
# How long the host may hold a process up: so many times its limit on the clock, and so many seconds more.
_PATIENCE_FACTOR, _PATIENCE_SECONDS = 10, 60
# Each further try at proving a process endless waits for this many times the CPU time.
_BETWEEN_PROOFS = 4


class Ending(NamedTuple):
    # The exit status, or minus the signal that killed the process. We kill one that is still running with SIGKILL.
    status: int
    cpu_seconds: float
    # CPU, CLOCK, MEMORY, OUTPUT or FILES if it passed that limit.
    limit: str
    evidence: Evidence = Evidence()


class HostLimits(NamedTuple):
    """Which limits the host was seen to enforce. The grader keeps the others itself, less exactly."""

    cpu_timer: bool
    memory: bool


class Started(NamedTuple):
    """A process that the launcher has handed over."""

    pid: int
    # Its input, stdout, stderr and channel.
    pipes: list[int]
    talk: Talk


class Process:
    """Made by `Sandbox.start`. Call `receive` until it returns nothing or you have heard enough, then `finish`."""

    def __init__(
        self,
        task: Task,
        folder: str,
        started: Started,
        reap: Callable[[], tuple[int, float, Evidence]],
        tell_launcher: Callable[[str], None],
        host: HostLimits,
        examine_after: float = math.inf,
    ) -> None:
        """Once it has used `examine_after` seconds of CPU time, the launcher tries to prove it endless.

        What the launcher has heard already is received first, and the replies that it gave are not sent again.
        """
        pid, pipes, (self._heard, self._replies_given, age, _) = started
        self.task = task
        self.folder = folder
        # Output is filed under this number, so that it can be put back among the moves.
        self.moves_made = 0
        # Whether it ended, or closed its pipes, while the grader was still listening.
        self.hung_up = False
        self._may_be_under_examination = False
        self._examine_after = examine_after
        self._tell_launcher = tell_launcher
        self._host = host
        self._pid = pid
        self._reap = reap
        self._input, self._stdout, self._stderr, self._channel = pipes
        self._open = set(pipes)
        self._unsent = b""
        self._input_ends = False
        self._output: list[tuple[int, bool, bytearray]] = []
        self._output_bytes = 0
        self._limit = ""
        self._ending: Ending | None = None
        self._clock = Clock(pid, age)
        self._deadline = task.clock_seconds
        self._poll = select.poll()
        # In this order, a poll that sees a message also sees all that was printed before it.
        for pipe in (self._channel, self._stdout, self._stderr):
            self._poll.register(pipe, select.POLLIN)

    def send(self, data: bytes, last: bool = False, changes_nothing: bool = False) -> None:
        """Never blocks: what does not fit is written during `receive`.

        `changes_nothing` promises that the message which this answers would get the same answer again, for ever.
        """
        if self._replies_given:
            self._replies_given -= 1
            return
        if self._may_be_under_examination and not changes_nothing:
            self._may_be_under_examination = False
            self._tell_launcher(CALL_OFF)
        was_waiting = bool(self._unsent)
        self._unsent += data
        self._input_ends = last
        if not was_waiting:
            self._write()
            if self._unsent:
                self._poll.register(self._input, select.POLLOUT)

    def receive(self) -> bytes:
        """The next bytes on the channel. Empty once the process has closed its pipes or passed a limit."""
        if heard := self._heard:
            self._heard = b""
            return heard
        while self._limit in ("", CLOCK):
            # A compiler that is killed may leave a stage behind, which keeps the pipes open.
            if not self._open - {self._input} or self._clock.has_ended:
                self.hung_up = True
                break
            is_past_its_cpu = (
                not (self._host.cpu_timer or self._limit) and self._clock.cpu_seconds > self.task.cpu_seconds
            )
            if is_past_its_cpu or self._clock.seconds >= self._deadline:
                if self._limit:
                    break
                # The signal of the CPU timer, at which a solver says where it was.
                os.kill(self._pid, signal.SIGPROF)
                self._limit, self._deadline = CLOCK, self._clock.seconds + _LAST_WORDS_SECONDS
            if self.task.sanitized or not self._host.memory:
                self._watch_memory()
            message = b""
            if not (events := self._poll.poll(1000 * self._clock.until_next_look())):
                self._read_the_clock()
            for pipe, _ in events:
                if pipe == self._input:
                    self._write()
                    if not self._unsent:
                        self._poll.unregister(pipe)
                elif not (data := os.read(pipe, PIPE_BYTES)):
                    self._poll.unregister(pipe)
                    self._close(pipe)
                elif pipe == self._channel:
                    message = data
                else:
                    self.add_output(data, pipe == self._stderr)
            if message and self._limit in ("", CLOCK):
                return message
        return b""

    def wait(self) -> Ending:
        while self.receive():
            pass
        return self.finish()

    def finish(self) -> Ending:
        if self._ending is None:
            try:
                status, cpu_seconds, evidence = self._reap()
            finally:
                for pipe in list(self._open):
                    self._close(pipe)
            if self._limit != HELD_UP and self._is_folder_full():
                self._limit = FILES
            out_of_cpu = cpu_seconds > self.task.cpu_seconds or (status == -signal.SIGPROF and not self._limit)
            limit = self._limit or (CLOCK if evidence.stopped_itself else "")
            self._ending = Ending(status, cpu_seconds, CPU if out_of_cpu and limit in ("", CLOCK) else limit, evidence)
        return self._ending

    def add_output(self, data: bytes, to_stderr: bool = False) -> None:
        if self._output and self._output[-1][:2] == (self.moves_made, to_stderr):
            self._output[-1][2].extend(data)
        else:
            self._output.append((self.moves_made, to_stderr, bytearray(data)))
        self._output_bytes += len(data)
        if self._output_bytes > self.task.output_bytes:
            self._limit = OUTPUT

    def output(self, of_stderr: bool = False) -> bytes:
        return b"".join(data for _, to_stderr, data in self._output if to_stderr == of_stderr)

    def printed(self) -> list[Printed]:
        """All the output, or its head and tail if it passed the limit."""
        printed = [Printed(moves, data.decode(errors="replace"), to_stderr) for moves, to_stderr, data in self._output]
        return head_and_tail(printed, 2 * _KEPT_AT_EACH_END) if self._limit == OUTPUT else printed

    def files_left(self) -> list[str]:
        """The names in its working folder, which is about to be emptied."""
        with suppress(OSError):
            folder = os.open(self.folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
            try:
                return sorted(os.fsencode(name).decode(errors="replace") for name in os.listdir(folder))
            finally:
                os.close(folder)
        return []

    def _read_the_clock(self) -> None:
        self._clock.look(awaits_us=lambda: self._poll.poll(0))
        patience = _PATIENCE_FACTOR * self.task.clock_seconds + _PATIENCE_SECONDS
        if self._clock.is_stopped or self._clock.wall_seconds > patience:
            self._limit = HELD_UP
        elif self._is_folder_full():
            self._limit = FILES
        elif self._clock.cpu_seconds >= self._examine_after:
            self._examine_after = _BETWEEN_PROOFS * self._clock.cpu_seconds
            self._may_be_under_examination = True
            self._tell_launcher(EXAMINE)

    def _is_folder_full(self) -> bool:
        most = self.task.folder_bytes
        return bool(most) and folders.holds_more_than(os.path.dirname(self.folder), most)

    def _write(self) -> None:
        try:
            self._unsent = self._unsent[os.write(self._input, self._unsent) :]
        except BlockingIOError:
            return
        except BrokenPipeError:
            self._unsent = b""
        if self._input_ends and not self._unsent:
            self._close(self._input)

    def _close(self, pipe: int) -> None:
        self._open.remove(pipe)
        os.close(pipe)

    def _watch_memory(self) -> None:
        with suppress(OSError), open(f"/proc/{self._pid}/statm") as sizes:
            if int(sizes.read().split()[1]) * os.sysconf("SC_PAGE_SIZE") > self.task.memory_bytes:
                self._limit = MEMORY
