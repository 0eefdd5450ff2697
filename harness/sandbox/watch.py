"""The launcher's watch over a confined process, which finds out whether the host got in its way."""

import errno
import os
import resource
import select
import signal
import socket
from collections.abc import Collection
from contextlib import suppress

from harness.sandbox import ptrace
from harness.sandbox.guard import Guard
from harness.sandbox.kernel import stat_of
from harness.sandbox.protocol import Evidence, signal_name

_FLAGS_FIELD, _EXITING_FLAG = 6, 4
_HARMLESS_SIGNALS = (signal.SIGCHLD, signal.SIGCONT, signal.SIGURG, signal.SIGWINCH)
# The kernel sends these in the name of the process whose write failed.
_SIGNALS_OF_A_WRITE = (signal.SIGPIPE, signal.SIGXFSZ)
_ERRORS_OF_THE_HOST = (errno.ENOSPC, errno.EDQUOT, errno.EIO, errno.ENFILE)

# Each limit's option of ulimit, and the error and the signal that a process gets when it meets that limit.
_LIMITS = {
    resource.RLIMIT_AS: ("-v", errno.ENOMEM, signal.SIGSEGV),
    resource.RLIMIT_DATA: ("-d", errno.ENOMEM, signal.SIGSEGV),
    resource.RLIMIT_STACK: ("-s", None, signal.SIGSEGV),
    resource.RLIMIT_NOFILE: ("-n", errno.EMFILE, None),
    resource.RLIMIT_FSIZE: ("-f", None, signal.SIGXFSZ),
    resource.RLIMIT_CPU: ("-t", None, None),
}


def limits_in_words(tight_limits: Collection[int]) -> tuple[str, ...]:
    return tuple(f"ulimit {_LIMITS[which][0]}" for which in tight_limits)


def _is_exiting(pid: int) -> bool:
    with suppress(OSError):
        return bool(int(stat_of(pid)[_FLAGS_FIELD]) & _EXITING_FLAG)
    return False


class Watch:
    """Made for a process that has not begun its work. `tight_limits` are those where the host allows too little.

    With `only_guards`, a compiler is spared the stop at each call, and so does not count as watched.
    """

    def __init__(
        self,
        pid: int,
        grader: int,
        for_compiler: bool,
        tight_limits: Collection[int],
        guard: Guard | None,
        only_guards: bool,
    ) -> None:
        self._leader = pid
        self._guard = guard
        self._grader = grader
        self._for_compiler = for_compiler
        self._running = {pid}
        self._killed_themselves: set[int] = set()
        self._telling_errors = {number: os.strerror(number) for number in _ERRORS_OF_THE_HOST}
        self._telling_signals: dict[int, str] = {}
        if for_compiler:
            self._telling_errors[errno.EAGAIN] = "no further process could be started (ulimit -u)"
        for which in sorted(tight_limits):
            option, error, number = _LIMITS[which]
            reason = f"the host's limit is lower than msweep needs (ulimit {option})"
            self._telling_errors |= {error: reason} if error else {}
            self._telling_signals |= {number: reason} if number else {}
        # Stopping at each call is slow, so a game is spared it unless one of its calls may meet a limit of the host.
        self._follows_calls = for_compiler or any(_LIMITS[which][1] for which in tight_limits)
        self._follows_calls &= not only_guards
        self._is_tracing = ptrace.seize(pid)
        self.evidence = Evidence(watched=self._is_tracing and not only_guards)
        if guard and not self._is_tracing:
            self._note("it could not be traced, and so could open no file")

    def until_spoken_to(self, connection: socket.socket) -> None:
        if not self._is_tracing:
            return
        woken, wake = os.pipe()
        os.set_blocking(wake, False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
        try:
            ready: list[int] = []
            while connection.fileno() not in ready:
                if woken in ready:
                    os.read(woken, 4096)
                found_any = [self._attend_to(pid) for pid in list(self._running)]
                ready = select.select([woken, connection.fileno()], [], [], 0 if any(found_any) else None)[0]
            # A dying process closes its pipes, which prompts the grader, a moment before wait can tell why it died.
            if _is_exiting(self._leader):
                os.waitid(os.P_PID, self._leader, os.WEXITED | os.WNOWAIT)
            self._attend_to(self._leader)
        finally:
            signal.set_wakeup_fd(-1)
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            os.close(woken)
            os.close(wake)

    def reap(self) -> tuple[int, resource.struct_rusage]:
        """Once the leader has been killed: its status and usage, with nothing left of the others."""
        for pid in self._running:
            with suppress(OSError):
                os.kill(pid, signal.SIGKILL)
        with suppress(ChildProcessError):
            while True:
                pid, status, usage = os.wait4(-1, ptrace.ALL_KINDS if self._is_tracing else 0)
                if os.WIFSTOPPED(status):
                    with suppress(ProcessLookupError):
                        ptrace.resume(pid)
                elif pid == self._leader:
                    ending = status, usage
        return ending

    def _attend_to(self, pid: int) -> bool:
        """Returns whether the process had stopped or ended."""
        flags = os.WEXITED | os.WNOHANG | ptrace.ALL_KINDS
        try:
            event = os.waitid(os.P_PID, pid, flags | os.WNOWAIT)
        except ChildProcessError:
            self._running.discard(pid)
            return False
        if event is None:
            return False
        try:
            if (status := ptrace.stop_status(event)) is not None:
                ptrace.resume(pid, self._at_stop(pid, status), self._follows_calls)
                return True
        except ProcessLookupError:
            # SIGKILL can end a process even while it is stopped.
            return True
        if event.si_code == os.CLD_KILLED and event.si_status == signal.SIGKILL:
            self._note_sigkill(pid)
        self._running.discard(pid)
        # The leader stays unreaped, so that its id is still safe to signal.
        if pid != self._leader:
            os.waitid(os.P_PID, pid, flags)
        return True

    def _at_stop(self, pid: int, status: int) -> int:
        """The signal to let through, if any."""
        event = status >> 8
        if status == ptrace.CALL_STOP:
            self._note(self._telling_errors.get(ptrace.error_of_call(pid), ""))
        elif event == ptrace.FILTER_EVENT:
            if self._guard:
                self._guard.judge(pid)
            else:
                # A filter of the host's asks for a tracer of its own.
                ptrace.fail_call(pid, errno.ENOSYS)
        elif event in ptrace.NEW_PROCESS_EVENTS:
            self._running.add(ptrace.event_value(pid))
        elif event == ptrace.EXIT_EVENT:
            if not self._for_compiler and ptrace.is_sending_sigkill(pid):
                self._killed_themselves.add(pid)
            elif ptrace.event_value(pid) == signal.SIGKILL:
                self._note_sigkill(pid)
        elif not event:
            return self._at_signal(pid, status)
        return 0

    def _at_signal(self, pid: int, number: int) -> int:
        from_outside = self._is_from_outside(pid, number)
        if number == signal.SIGSTOP:
            # Nothing would wake a process that stops itself. One that is stopped from outside just goes on.
            if not from_outside:
                self.evidence = self.evidence._replace(stopped_itself=True)
                self._killed_themselves.add(pid)
                os.kill(pid, signal.SIGKILL)
            return 0
        if from_outside and number not in _HARMLESS_SIGNALS:
            self._note(f"it was sent {signal_name(number)} from outside")
        self._note(self._telling_signals.get(number, ""))
        return number

    def _is_from_outside(self, pid: int, number: int) -> bool:
        if not (sender := ptrace.sender(pid)):
            return False
        who, how = sender
        if who in self._running:
            # No source file makes a compiler call kill, though a wrapper around it may.
            return self._for_compiler and how == ptrace.BY_KILL and number not in _SIGNALS_OF_A_WRITE
        is_the_graders_timeout = who == self._grader and number == signal.SIGPROF
        return not is_the_graders_timeout

    def _note_sigkill(self, pid: int) -> None:
        if pid not in self._killed_themselves:
            self.evidence = self.evidence._replace(killed=True)

    def _note(self, trouble: str) -> None:
        if trouble and not self.evidence.trouble:
            self.evidence = self.evidence._replace(trouble=trouble)


def fork_watched(
    grader: int,
    for_compiler: bool = False,
    tight_limits: Collection[int] = (),
    guard: Guard | None = None,
    only_guards: bool = False,
) -> tuple[int, Watch | None]:
    """Like fork, but the new process does nothing, and takes no signal, until the watch has begun."""
    gate, opener = os.pipe()
    signal.pthread_sigmask(signal.SIG_SETMASK, signal.valid_signals())
    pid = os.fork()
    watch = Watch(pid, grader, for_compiler, tight_limits, guard, only_guards) if pid else None
    os.close(opener)
    if not pid:
        os.read(gate, 1)
    os.close(gate)
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
    return pid, watch
