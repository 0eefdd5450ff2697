"""Trying the host's mechanisms. Some hosts refuse one, and some accept it and then do nothing or report it wrongly."""

import ctypes
import mmap
import os
import resource
import signal
import socket
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache

from harness.sandbox import kernel, ptrace
from harness.sandbox.guard import Guard
from harness.sandbox.watch import fork_watched

# Only a mechanism that hangs takes this long.
_PATIENCE_SECONDS = 20
# Far more than the launcher has mapped.
_LIMIT_BYTES = 1 << 30


def works(action: Callable[[], object]) -> bool:
    """Whether it gives something true. It is tried in a process that is thrown away, since most cannot be undone."""
    if not (pid := os.fork()):
        try:
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(_PATIENCE_SECONDS)
            if sys.platform == "linux":
                kernel.prctl(kernel.PR_SET_NO_NEW_PRIVS, 1)
            os._exit(not action())
        finally:
            os._exit(1)
    return os.waitpid(pid, 0)[1] == 0


def those_that_work(actions: Mapping[str, Callable[[], object]]) -> list[str]:
    """A fork takes as long as a game, so they are first tried all in one, in order."""
    all_work = works(lambda: all(action() for action in actions.values()))
    return [name for name, action in actions.items() if all_work or works(action)]


def is_refused(action: Callable[[], object]) -> bool:
    try:
        action()
    except PermissionError:
        return True
    return False


def confines_files() -> bool:
    """For a process inside Landlock or the file guard."""
    os.chdir(os.path.dirname(os.devnull))
    os.close(os.open(os.path.basename(os.devnull), os.O_WRONLY))
    return is_refused(lambda: os.open("/", os.O_RDONLY))


@cache
def has_cpu_timer() -> bool:
    with suppress(OSError):
        signal.setitimer(signal.ITIMER_PROF, _PATIENCE_SECONDS)
        return signal.setitimer(signal.ITIMER_PROF, 0)[0] > 0
    return False


def caps_memory() -> bool:
    usual = resource.getrlimit(resource.RLIMIT_AS)
    lower = _LIMIT_BYTES if usual[0] == resource.RLIM_INFINITY else min(_LIMIT_BYTES, usual[0])
    try:
        resource.setrlimit(resource.RLIMIT_AS, (lower, usual[1]))
    except (OSError, ValueError):
        return False
    try:
        mmap.mmap(-1, _LIMIT_BYTES, flags=mmap.MAP_PRIVATE, prot=0).close()
    except OSError:
        return True
    finally:
        resource.setrlimit(resource.RLIMIT_AS, usual)
    return False


def _is_seen_to_stop_itself(first: Callable[[], bool], guard: Guard | None = None) -> bool:
    """Watches a process that stops itself if `first` gives True. To see that takes all that a watch relies on."""
    ours, theirs = socket.socketpair()
    pid, watch = fork_watched(os.getpid(), guard=guard)
    if not watch:
        try:
            kernel.prctl(kernel.PR_SET_PDEATHSIG, signal.SIGKILL)
            if first():
                os.kill(os.getpid(), signal.SIGSTOP)
        finally:
            os._exit(1)
    theirs.close()
    watch.until_spoken_to(ours)
    os.kill(pid, signal.SIGKILL)
    watch.reap()
    return watch.evidence.stopped_itself and not watch.evidence.trouble


@cache
def can_watch() -> bool:
    return sys.platform == "linux" and works(lambda: _is_seen_to_stop_itself(lambda: True))


def can_guard(guard: Guard, confine: Callable[[], None]) -> bool:
    def is_guarded() -> bool:
        confine()
        return confines_files()

    return works(lambda: _is_seen_to_stop_itself(is_guarded, guard))


def _stops_at_a_breakpoint() -> bool:
    address = ctypes.cast(ctypes.CDLL(None).getppid, ctypes.c_void_p).value or 0
    gate, opener = os.pipe()
    if not (pid := os.fork()):
        os.close(opener)
        os.read(gate, 1)
        os.getppid()
        os._exit(0)
    try:
        if not ptrace.seize(pid, with_events=False):
            return False
        os.waitpid(pid, 0)
        ptrace.set_breakpoints(pid, [address])
        ptrace.resume(pid)
        os.close(opener)
        status = ptrace.stop_status(os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT))
        return status == signal.SIGTRAP and ptrace.is_at_a_breakpoint(pid)
    finally:
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)


@cache
def has_breakpoints() -> bool:
    return works(_stops_at_a_breakpoint)
