"""The layers of confinement: finding which of them work here, and putting a new process inside them."""

import math
import os
import resource
import signal
import struct
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from harness.sandbox import host_probes, kernel, landlock, seccomp
from harness.sandbox.guard import Guard
from harness.sandbox.protocol import Setup, Task
from harness.sandbox.steps import Step, strings, take
from harness.support.confinement import FILE_GUARD, LANDLOCK, SECCOMP, USER

_LINUX = sys.platform == "linux"
# A number that no account has and no other sandbox uses. Some containers allow only the usual 65,536.
_UNUSED_USERS, _NOBODY = 2_000_000_000, 65534
_STACK_BYTES = 8 << 20
_FILE_BYTES, _COMPILER_FILE_BYTES = 16 << 20, 256 << 20
_OPEN_FILES = 128
_DEVICES = ("/dev/zero", "/dev/random", "/dev/urandom")


def _becoming(user: int) -> list[Step]:
    return [Step("setgroups", (0, 0)), Step("setgid", (user,)), Step("setuid", (user,))]


def _prctl(option: int, value: int) -> Step:
    return Step("prctl", (option, value, 0, 0, 0))


def _running(task: Task) -> list[Step]:
    command = list(map(os.fsencode, task.command))
    environment = [os.fsencode(f"{name}={value}") for name, value in task.environment]
    return [
        *(
            Step("signal", (ignored_by_python, signal.SIG_DFL))
            for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ)
        ),
        Step("execve", (command[0], strings(command), strings(environment))),
    ]


def _can_own(user: int, folder: str) -> bool:
    try:
        os.chown(folder, user, user)
        os.chown(folder, 0, 0)
    except OSError:
        return False
    return True


def _leaves_root(user: int) -> bool:
    take(_becoming(user))
    return host_probes.is_refused(lambda: os.setuid(0))


def _keeps_files_away(ruleset: landlock.Ruleset) -> bool:
    take(ruleset.steps())
    return host_probes.confines_files()


def _refuses_calls(calls: seccomp.Filter) -> bool:
    take(calls.steps())
    return host_probes.is_refused(lambda: os.getsid(0))


def _within_hard_limit(which: int, value: int) -> int:
    hard = resource.getrlimit(which)[1]
    return value if hard == resource.RLIM_INFINITY else min(value, hard)


class Layers:
    def __init__(self, setup: Setup, readable: list[str]) -> None:
        self.for_compiler = setup.for_compiler
        self.guard: Guard | None = None
        paths = {os.path.realpath(path) for path in (*setup.readable, *readable, *_DEVICES, setup.root)}
        users: list[int] = []
        if os.geteuid() == 0 and USER not in setup.switched_off:
            users = [user for user in (_UNUSED_USERS + os.getpid(), _NOBODY) if _can_own(user, setup.writable)]
        # Each comes before those that could hide its failure.
        probes: dict[str, Callable[[], bool]] = {}
        if _LINUX and LANDLOCK not in setup.switched_off:
            with suppress(OSError):
                ruleset = self._rules(setup, paths)
                probes[LANDLOCK] = partial(_keeps_files_away, ruleset)
        if users:
            probes[USER] = partial(_leaves_root, users[0])
        if _LINUX and SECCOMP not in setup.switched_off:
            with suppress(OSError):
                calls = seccomp.Filter(setup.for_compiler)
                probes[SECCOMP] = partial(_refuses_calls, calls)
        working = host_probes.those_that_work(probes)
        self.ruleset = ruleset if LANDLOCK in working else None
        self.filter = calls if SECCOMP in working else None
        others = (user for user in users[1:] if host_probes.works(partial(_leaves_root, user)))
        self.user = users[0] if USER in working else next(others, None)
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
        if not host_probes.can_guard(guard, lambda: take(self._confining(os.getppid()))):
            self.guard, self.filter = without

    @staticmethod
    def _rules(setup: Setup, readable: set[str]) -> landlock.Ruleset:
        ruleset = landlock.Ruleset()
        for path in readable:
            ruleset.allow_reading(path, list(setup.hidden))
        ruleset.allow(setup.writable, landlock.WRITE)
        ruleset.allow(os.devnull, landlock.WRITE)
        return ruleset

    def enter(self, task: Task, folder: str, descriptors: Sequence[int], launcher: int) -> None:
        """For a fork of the launcher. It returns only if the task has no command."""
        if self.ruleset and task.sanitized:
            self.ruleset.allow(f"/proc/{os.getpid()}", landlock.READ)
        take(self.steps(task, folder, descriptors, launcher))

    def steps(self, task: Task, folder: str, descriptors: Sequence[int], launcher: int) -> list[Step]:
        """All that a new child of `launcher` does to start on its task. Nothing that it does later can undo this."""
        return [
            Step("setsid"),
            Step("chdir", (os.fsencode(folder),)),
            Step("umask", (0o077,)),
            *([] if self.user is None else [Step("chown", (b".", self.user, self.user))]),
            *self._confining(launcher, self._limiting(task)),
            *(Step("dup2", (descriptor, number)) for number, descriptor in enumerate(descriptors)),
            *(_running(task) if task.command else []),
        ]

    def _confining(self, launcher: int, limiting: Sequence[Step] = ()) -> list[Step]:
        steps = []
        if self.user is not None:
            steps += _becoming(self.user)
            if self.guard:
                # A change of user closes a process's memory, even to its tracer.
                steps.append(_prctl(kernel.PR_SET_DUMPABLE, 1))
        steps += limiting
        if _LINUX:
            steps += [
                _prctl(kernel.PR_SET_PDEATHSIG, signal.SIGKILL),
                Step("getppid", must_give=launcher),
                _prctl(kernel.PR_SET_NO_NEW_PRIVS, 1),
            ]
        for layer in (self.ruleset, self.filter):
            steps += layer.steps() if layer else []
        return steps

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

    def _limiting(self, task: Task) -> list[Step]:
        timer = struct.pack("4l", 0, 0, *divmod(math.ceil(task.cpu_seconds * 1e6), 10**6))
        steps = [Step("setitimer", (signal.ITIMER_PROF, timer, 0))] if host_probes.has_cpu_timer() else []
        for which, wanted in self._wanted_limits(task).items():
            value = _within_hard_limit(which, wanted)
            # macOS refuses some values of these two.
            may_fail = not _LINUX and which in (resource.RLIMIT_STACK, resource.RLIMIT_AS)
            steps.append(Step("setrlimit", (which, struct.pack("2L", value, value)), may_fail=may_fail))
        return steps
