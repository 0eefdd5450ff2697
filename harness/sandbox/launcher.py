"""The process that starts confined ones.

It is a fresh interpreter, or a fork of one, so its memory has never held a field, a seed or a rubric. A Python game is
a fork of it, which spares each game the interpreter's start; any other program replaces such a fork, or is started by
the spawner.
"""

import fcntl
import gc
import os
import signal
import socket
import sys
from contextlib import suppress
from importlib import import_module
from types import ModuleType
from typing import NoReturn

from harness.sandbox import endless, folders, host_probes, ptrace
from harness.sandbox.imports import ImportPaths
from harness.sandbox.layers import Layers
from harness.sandbox.protocol import DESCRIPTORS, END, EXAMINE, Evidence, Setup, Task, receive, send
from harness.sandbox.spawner import Spawner
from harness.sandbox.watch import Watch, fork_watched, limits_in_words


class _Launcher:
    def __init__(self, setup: Setup) -> None:
        self._grader = setup.grader
        self._module: ModuleType | None = None
        self._imports: ImportPaths | None = None
        if setup.python_module:
            self._module = import_module(setup.python_module)
            self._imports = ImportPaths(setup.python_source, setup.numpy_folder)
        self.layers = Layers(setup, self._imports.readable if self._imports else [])
        if self._imports:
            self._imports.restrict(as_another_user=self.layers.user is not None)
        self._spawner: Spawner | None = None
        # Options in CC can make a library that does not load, or that ends the process which tries.
        if setup.spawner and host_probes.works(lambda: Spawner(setup.spawner, self.layers)):
            self._spawner = Spawner(setup.spawner, self.layers)
        self._all_cores = os.sched_getaffinity(0) if sys.platform == "linux" else set()
        # Collections in a fork would touch, and so copy, every page.
        gc.freeze()

    def run(self, connection: socket.socket) -> None:
        (folder, fields), descriptors = receive(connection)
        task = Task(*fields)
        for descriptor in descriptors:
            os.set_inheritable(descriptor, False)
        if sys.platform == "linux":
            with suppress(OSError):
                os.sched_setaffinity(0, self._all_cores if task.core is None else [task.core])
        trouble, trouble_in_child = os.pipe()
        tight_limits = self.layers.tight_limits(task)
        watch = None
        # A game that meets a limit of the host may play on, only worse. A compiler fails, and gets a second try.
        is_to_be_watched = task.watched or (tight_limits and not self.layers.for_compiler)
        if self.layers.guard or (is_to_be_watched and host_probes.can_watch()):
            for_compiler, guard = self.layers.for_compiler, self.layers.guard
            pid, watch = fork_watched(
                self._grader, for_compiler, tight_limits, guard, for_compiler and not task.watched
            )
        elif self._spawner and not task.sanitized:
            pid = self._spawner.start(task, folder, descriptors, trouble_in_child)
        else:
            pid = os.fork()
        if not pid:
            self._child(task, folder, descriptors, trouble_in_child)
        try:
            if self.layers.guard:
                self.layers.guard.own_process = pid if task.sanitized else None
            for descriptor in (*descriptors, trouble_in_child):
                os.close(descriptor)
            send(connection, pid)
            # The process is not reaped until the grader asks for that, so its id stays safe to signal.
            evidence = self._until_the_end(pid, watch, connection)
        finally:
            for kill in (os.kill, os.killpg):
                with suppress(OSError):
                    kill(pid, signal.SIGKILL)
            status, usage = watch.reap() if watch else os.wait4(pid, 0)[1:]
        failure = os.read(trouble, 1000).decode(errors="replace")
        os.close(trouble)
        evidence = (watch.evidence if watch else evidence)._replace(tight_limits=limits_in_words(tight_limits))
        send(connection, (os.waitstatus_to_exitcode(status), usage.ru_utime + usage.ru_stime, tuple(evidence), failure))

    def _until_the_end(self, pid: int, watch: Watch | None, connection: socket.socket) -> Evidence:
        """What it came to if the process was examined."""
        # Without the filter, a thread or another process could change its memory.
        may_examine = endless.IS_POSSIBLE and self.layers.filter and not watch
        tries, found = iter(endless.STOPS_OF_EACH_TRY if may_examine else ()), Evidence()
        with suppress(endless.GraderIsDone):
            while True:
                if watch:
                    watch.until_spoken_to(connection)
                if (word := receive(connection)[0]) == END:
                    break
                most_stops = next(tries, 0) if word == EXAMINE and not found.endless else 0
                if most_stops and host_probes.has_breakpoints() and ptrace.seize(pid, with_events=False):
                    found = Evidence(examined=True)
                    found = found._replace(endless=endless.examine(pid, connection, most_stops))
                    if found.endless:
                        os.kill(pid, signal.SIGPROF)
        return found

    def _child(self, task: Task, folder: str, descriptors: list[int], trouble: int) -> NoReturn:
        """`trouble` is closed before any confined code runs, so only a failure of ours can be reported on it."""
        try:
            os.setsid()
            os.chdir(folder)
            self.layers.enter(task)
            *descriptors, trouble = (
                fcntl.fcntl(each, fcntl.F_DUPFD_CLOEXEC, DESCRIPTORS) for each in (*descriptors, trouble)
            )
            for number, descriptor in enumerate(descriptors):
                os.dup2(descriptor, number)
            if task.command:
                for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
                    signal.signal(ignored_by_python, signal.SIG_DFL)
                os.execve(task.command[0], task.command, dict(task.environment))
            assert self._module and self._imports
            os.environ.clear()
            os.closerange(DESCRIPTORS, self._imports.FIRST_DESCRIPTOR)
        except BaseException as error:
            os.write(trouble, (str(error) or repr(error)).encode(errors="replace"))
            os._exit(1)
        try:
            self._module.main(task.payload)
        finally:
            os._exit(1)


def serve() -> NoReturn:
    connection = socket.socket(fileno=int(sys.argv.pop()))
    _serve(connection, root=sys.argv.pop())


def fork_launchers() -> NoReturn:
    """One for each root and connection that it is sent. It ends after the last of them."""
    requests = socket.socket(fileno=int(sys.argv.pop()))
    gc.freeze()
    with requests, suppress(EOFError, ConnectionError):
        while True:
            root, (descriptor,) = receive(requests)
            with socket.socket(fileno=descriptor) as connection:
                try:
                    is_launcher = not os.fork()
                except OSError as error:
                    send(connection, str(error))
                    continue
                if is_launcher:
                    requests.close()
                    os.setsid()
                    _serve(connection, root)
            _reap_children(os.WNOHANG)
    _reap_children(0)
    os._exit(0)


def _reap_children(options: int) -> None:
    with suppress(ChildProcessError):
        while os.waitpid(-1, options)[0]:
            pass


def _serve(connection: socket.socket, root: str) -> NoReturn:
    connection.set_inheritable(False)
    # Whatever the grader inherited must not reach a game.
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
    for number in (signal.SIGCHLD, signal.SIGINT, signal.SIGPROF, signal.SIGXCPU):
        signal.signal(number, signal.SIG_DFL)
    try:
        launcher = _Launcher(Setup(*receive(connection)[0]))
        layers = launcher.layers
        send(connection, (layers.active, layers.missing, host_probes.has_cpu_timer(), host_probes.caps_memory()))
        while True:
            launcher.run(connection)
    except (EOFError, ConnectionError):
        pass
    except Exception as error:
        send(connection, str(error) or repr(error))
    finally:
        folders.remove(root)
        os._exit(0)
