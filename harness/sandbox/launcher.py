"""The process that starts confined ones.

It is a fresh interpreter, or a fork of one, so its memory has never held a seed or a rubric. A Python game is a fork of
it, which spares each game the interpreter's start; any other program replaces such a fork, or is started by the
spawner. Only a launcher of such programs is given scripts, which hold fields.
"""

import gc
import os
import signal
import socket
import sys
from contextlib import suppress
from importlib import import_module
from types import ModuleType
from typing import NamedTuple, NoReturn

from harness.sandbox import endless, folders, host_probes, ptrace
from harness.sandbox.imports import ImportPaths
from harness.sandbox.layers import Layers
from harness.sandbox.pipes import Pipes, close_all
from harness.sandbox.protocol import DESCRIPTORS, END, EXAMINE, Evidence, Setup, Talk, Task, receive, send
from harness.sandbox.spawner import Spawner
from harness.sandbox.watch import Watch, fork_watched, limits_in_words


class _Ending(NamedTuple):
    status: int
    cpu_seconds: float
    # Why it gave up before any confined code ran, if it did.
    failure: str


class _Child:
    """It is not reaped before `end`, so until then its id stays safe to signal."""

    def __init__(self, pid: int, watch: Watch | None = None, trouble: int | None = None, failure: str = "") -> None:
        """A fork writes its failure to the pipe `trouble`."""
        self.pid, self.watch, self.is_a_fork = pid, watch, trouble is not None
        self._trouble, self._failure = trouble, failure
        self._ending: _Ending | None = None

    def end(self) -> _Ending:
        if not self._ending:
            for kill in (os.kill, os.killpg):
                with suppress(OSError):
                    kill(self.pid, signal.SIGKILL)
            status, usage = self.watch.reap() if self.watch else os.wait4(self.pid, 0)[1:]
            if self._trouble is not None:
                self._failure = os.read(self._trouble, 1000).decode(errors="replace")
                os.close(self._trouble)
            self._ending = _Ending(os.waitstatus_to_exitcode(status), usage.ru_utime + usage.ru_stime, self._failure)
        return self._ending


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
        """Starts a process for each script in turn, until one needs the grader. An empty script answers nothing."""
        (fields, folder, mode, feed_stdin, scripts), _ = receive(connection)
        task = Task(*fields)
        if sys.platform == "linux":
            with suppress(OSError):
                os.sched_setaffinity(0, self._all_cores if task.core is None else [task.core])
        tight_limits = self.layers.tight_limits(task)
        finished: list[bytes] = []
        for script in scripts:
            pipes, talk = Pipes(feed_stdin), Talk()
            child = self._start(task, folder, pipes, tight_limits)
            try:
                close_all(pipes.only_theirs)
                if script and self._spawner and not child.is_a_fork:
                    talk = self._spawner.answer(script, pipes.ours)
                if talk.is_over and child.end().cpu_seconds <= task.cpu_seconds and folders.is_as_new(folder, mode):
                    finished.append(talk.heard)
                    close_all(pipes.ours)
                    continue
                send(connection, (finished, child.pid, tuple(talk)), pipes.ours)
                close_all(pipes.ours)
                evidence = self._until_the_end(child.pid, child.watch, connection)
            finally:
                status, cpu_seconds, failure = child.end()
            evidence = child.watch.evidence if child.watch else evidence
            evidence = evidence._replace(tight_limits=limits_in_words(tight_limits))
            send(connection, (status, cpu_seconds, tuple(evidence), failure))
            return
        send(connection, (finished, 0, ()))

    def _start(self, task: Task, folder: str, pipes: Pipes, tight_limits: list[int]) -> _Child:
        for_compiler, guard = self.layers.for_compiler, self.layers.guard
        # A game that meets a limit of the host may play on, only worse. A compiler fails, and gets a second try.
        is_to_be_watched = task.watched or (tight_limits and not for_compiler)
        is_watched = guard or (is_to_be_watched and host_probes.can_watch())
        if self._spawner and not is_watched and not task.sanitized:
            pid, failure = self._spawner.start(task, folder, pipes.theirs)
            return _Child(pid, failure=failure)
        launcher, (trouble, trouble_in_child) = os.getpid(), os.pipe()
        only_guards = for_compiler and not task.watched
        pid, watch = (
            fork_watched(self._grader, for_compiler, tight_limits, guard, only_guards)
            if is_watched
            else (os.fork(), None)
        )
        if not pid:
            self._run_in_a_fork(task, folder, pipes, launcher, trouble_in_child)
        os.close(trouble_in_child)
        if guard:
            guard.own_process = pid if task.sanitized else None
        return _Child(pid, watch, trouble)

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

    def _run_in_a_fork(self, task: Task, folder: str, pipes: Pipes, launcher: int, trouble: int) -> NoReturn:
        """`trouble` is closed before any confined code runs, so only a failure of ours can be reported on it."""
        try:
            self.layers.enter(task, folder, pipes.theirs, launcher)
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
