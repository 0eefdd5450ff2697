"""The layers of confinement: finding which of them work here, and putting a new process inside them."""

import math
import os
import resource
import signal
import sys
from contextlib import suppress
from functools import partial

from harness.sandbox import host_probes, kernel, landlock, seccomp
from harness.sandbox.guard import Guard
from harness.sandbox.protocol import Setup, Task
from harness.support.confinement import FILE_GUARD, LANDLOCK, SECCOMP, USER

_LINUX = sys.platform == "linux"
# A number that no account has and no other sandbox uses. Some containers allow only the usual 65,536.
_UNUSED_USERS, _NOBODY = 2_000_000_000, 65534
_STACK_BYTES = 8 << 20
_FILE_BYTES, _COMPILER_FILE_BYTES = 16 << 20, 256 << 20
_OPEN_FILES = 128
_DEVICES = ("/dev/zero", "/dev/random", "/dev/urandom")


def _become(user: int) -> None:
    os.setgroups([])
    os.setgid(user)
    os.setuid(user)


def _leaves_root(user: int) -> bool:
    _become(user)
    return host_probes.is_refused(lambda: os.setuid(0))


def _keeps_files_away(ruleset: landlock.Ruleset) -> bool:
    ruleset.enforce()
    return host_probes.confines_files()


def _refuses_calls(calls: seccomp.Filter) -> bool:
    calls.enforce()
    return host_probes.is_refused(lambda: os.getsid(0))


def _within_hard_limit(which: int, value: int) -> int:
    hard = resource.getrlimit(which)[1]
    return value if hard == resource.RLIM_INFINITY else min(value, hard)


class Layers:
    def __init__(self, setup: Setup, readable: list[str]) -> None:
        self.for_compiler = setup.for_compiler
        self.user: int | None = None
        self.ruleset: landlock.Ruleset | None = None
        self.filter: seccomp.Filter | None = None
        self.guard: Guard | None = None
        paths = {os.path.realpath(path) for path in (*setup.readable, *readable, *_DEVICES, setup.root)}
        if os.geteuid() == 0 and USER not in setup.switched_off:
            candidates = (_UNUSED_USERS + os.getpid(), _NOBODY)
            self.user = next((user for user in candidates if self._can_use(user, setup.writable)), None)
        if _LINUX and LANDLOCK not in setup.switched_off:
            with suppress(OSError):
                ruleset = self._rules(setup, paths)
                self.ruleset = ruleset if host_probes.works(partial(_keeps_files_away, ruleset)) else None
        if _LINUX and SECCOMP not in setup.switched_off:
            with suppress(OSError):
                calls = seccomp.Filter(setup.for_compiler)
                self.filter = calls if host_probes.works(partial(_refuses_calls, calls)) else None
        if self.filter and not self.ruleset and setup.wants_guard and "guard" not in setup.switched_off:
            self._try_the_guard(Guard(paths, setup.hidden, setup.writable, self.user))
        present = {USER: self.user, LANDLOCK: self.ruleset, SECCOMP: self.filter}
        self.active = [name for name, layer in present.items() if layer is not None]
        self.missing = [name for name in present if name not in self.active and (name != USER or os.geteuid() == 0)]
        if self.guard:
            self.active.append(FILE_GUARD)
        # What a forked interpreter has mapped already does not count against the solver.
        self._own_bytes = 0
        if setup.python_module:
            with suppress(OSError), open("/proc/self/statm") as sizes:
                self._own_bytes = int(sizes.read().split()[0]) * resource.getpagesize()

    def _try_the_guard(self, guard: Guard) -> None:
        without = self.guard, self.filter
        self.guard, self.filter = guard, seccomp.Filter(self.for_compiler, for_guard=True)
        if not host_probes.can_guard(guard, self._confine):
            self.guard, self.filter = without

    @staticmethod
    def _can_use(user: int, folder: str) -> bool:
        try:
            os.chown(folder, user, user)
            os.chown(folder, 0, 0)
        except OSError:
            return False
        return host_probes.works(partial(_leaves_root, user))

    @staticmethod
    def _rules(setup: Setup, readable: set[str]) -> landlock.Ruleset:
        ruleset = landlock.Ruleset()
        for path in readable:
            ruleset.allow_reading(path, list(setup.hidden))
        ruleset.allow(setup.writable, landlock.WRITE)
        ruleset.allow(os.devnull, landlock.WRITE)
        return ruleset

    def enter(self, task: Task) -> None:
        """For a new process, whose current folder is its working folder. Nothing that it does later can undo this.

        spawner.c takes the same steps.
        """
        os.umask(0o077)
        if self.ruleset and task.sanitized:
            self.ruleset.allow(f"/proc/{os.getpid()}", landlock.READ)
        if self.user is not None:
            os.chown(".", self.user, self.user)
        self._confine(task)

    def _confine(self, task: Task | None = None) -> None:
        launcher = os.getppid()
        if self.user is not None:
            _become(self.user)
            if self.guard:
                # A change of user closes a process's memory, even to its tracer.
                kernel.prctl(kernel.PR_SET_DUMPABLE, 1)
        if task:
            self._limit_resources(task)
        if _LINUX:
            kernel.prctl(kernel.PR_SET_PDEATHSIG, signal.SIGKILL)
            if os.getppid() != launcher:
                os._exit(1)
            kernel.prctl(kernel.PR_SET_NO_NEW_PRIVS, 1)
        if self.ruleset:
            self.ruleset.enforce()
        if self.filter:
            self.filter.enforce()

    def resource_limits(self, task: Task) -> dict[int, int]:
        return {which: _within_hard_limit(which, value) for which, value in self._wanted_limits(task).items()}

    def tight_limits(self, task: Task) -> list[int]:
        """The resources for which the host's limit is lower than the task's."""
        owed = {resource.RLIMIT_STACK: _STACK_BYTES} | self._wanted_limits(task)
        return [which for which, value in owed.items() if _within_hard_limit(which, value) < value]

    def _wanted_limits(self, task: Task) -> dict[int, int]:
        wanted = {
            resource.RLIMIT_CORE: 0,
            resource.RLIMIT_NOFILE: _OPEN_FILES,
            resource.RLIMIT_FSIZE: _COMPILER_FILE_BYTES if self.for_compiler else _FILE_BYTES,
            # The timer is exact but can be ignored. This limit counts whole seconds and cannot.
            resource.RLIMIT_CPU: math.ceil(task.cpu_seconds) + 1,
        }
        if not self.for_compiler:
            wanted |= {resource.RLIMIT_NPROC: 0, resource.RLIMIT_STACK: _STACK_BYTES}
        if not task.sanitized:
            wanted[resource.RLIMIT_AS] = task.memory_bytes + self._own_bytes
            if _LINUX:
                # Data is part of the address space, so this only replaces a lower limit that was inherited.
                wanted[resource.RLIMIT_DATA] = wanted[resource.RLIMIT_AS]
        return wanted

    def _limit_resources(self, task: Task) -> None:
        if host_probes.has_cpu_timer():
            signal.setitimer(signal.ITIMER_PROF, task.cpu_seconds)
        for which, value in self.resource_limits(task).items():
            try:
                resource.setrlimit(which, (value, value))
            except (ValueError, OSError):
                # macOS refuses some values of these two.
                if _LINUX or which not in (resource.RLIMIT_STACK, resource.RLIMIT_AS):
                    raise
