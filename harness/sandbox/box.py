"""The grader's handle on a sandbox."""

import math
import os
import socket
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar

from harness.sandbox import blame, folders, protocol, startup
from harness.sandbox.pipes import PIPES, close_all
from harness.sandbox.process import CLOCK, CPU, HostLimits, Process, Started
from harness.sandbox.protocol import Evidence, Setup, Talk, Task
from harness.support.confinement import USER, Confinement, Demand, OthersCode
from harness.support.errors import GraderError

# A path from any working folder to the sandbox's program, which works even if the folders above are closed.
PROGRAM = "../../program"
SPAWNER_SOURCE = Path(__file__).with_name("spawner.c")

_LIBRARIES = ("/lib", "/lib32", "/lib64", "/usr/lib", "/usr/lib32", "/usr/lib64", "/etc/ld.so.cache", "/etc/localtime")
_ALWAYS_ACTIVE = ("limits", "bare environment", "private folder")
_MOST_TRIES = 3
# Of CPU time. An ordinary game takes a twentieth of this.
_FIRST_PROOF_SECONDS = 0.02

Files = Mapping[str, str | bytes]
Outcome = TypeVar("Outcome")


def require_posix() -> None:
    if os.name != "posix":
        raise GraderError("C and Python solvers cannot be confined on Windows; run msweep in WSL (assembly works here)")


def scratch_path() -> str:
    """A name for a new folder. Whoever will remove that folder must be running before it is made."""
    return os.path.join(os.path.realpath(tempfile.gettempdir()), f"msweep-{os.urandom(8).hex()}")


@cache
def _our_packages() -> tuple[str | Path, ...]:
    base = sysconfig.get_paths(vars={"base": sys.base_prefix, "platbase": sys.base_exec_prefix})
    installed = (base["purelib"], base["platlib"], sysconfig.get_path("purelib"))
    return startup.PACKAGES / "solvers", startup.PACKAGES / "harness", *installed


def _hidden_paths(demand: Demand) -> tuple[str, ...]:
    paths = (*_our_packages(), *(demand.private if isinstance(demand, OthersCode) else ()))
    return tuple({os.path.realpath(path) for path in paths})


def _numpy_folder() -> str:
    found = find_spec("numpy")
    return os.path.dirname(found.origin) if found and found.origin else ""


class Sandbox:
    """Starts confined processes, one at a time. Use it in a `with`, and do not fork while it is open.

    It runs `program` (as PROGRAM), or a compiler that may read `compiler_paths`, or else `python_module` for a solver
    whose text is `python_source`. It is a GraderError if the layers do not meet `demand`. `spawner`, which is
    SPAWNER_SOURCE built as a library, makes `program` start sooner.
    """

    def __init__(
        self,
        demand: Demand,
        program: bytes = b"",
        compiler_paths: Sequence[str] = (),
        python_module: str = "",
        python_source: str = "",
        same_user: bool = False,
        spawner: bytes = b"",
    ) -> None:
        require_posix()
        self._for_compiler = bool(compiler_paths)
        self._keeps_watch = False
        self._handed_over: Started | None = None
        self._examine_after = _FIRST_PROOF_SECONDS
        self._root = root = scratch_path()
        self._writable = os.path.join(root, "work")
        self._connection, theirs = socket.socketpair()
        self._launcher: subprocess.Popen[bytes] | None = None
        try:
            with theirs:
                # A Python game is a fork of the launcher, and its addresses must not depend on what ran before.
                self._launcher = startup.launch(root, theirs, must_be_fresh=bool(python_module))
            # The launcher starts first, because it removes this folder if the grader is killed.
            os.mkdir(root, 0o700)
            os.mkdir(self._writable)
            Path(root, "program").write_bytes(program)
            for path, mode in ((root, 0o711), (self._writable, 0o711), (f"{root}/program", 0o755)):
                os.chmod(path, mode)
            self._working_folder = folders.WorkingFolder(self._writable)
            if spawner:
                Path(root, "spawner").touch(0o600)
                Path(root, "spawner").write_bytes(spawner)
            switched_off = os.environ.get("MSWEEP_SANDBOX_OFF", "").lower().replace(",", " ").split()
            setup = Setup(
                root,
                self._writable,
                readable=(*_LIBRARIES, *compiler_paths),
                hidden=_hidden_paths(demand),
                switched_off=(*switched_off, *([USER] if same_user else [])),
                for_compiler=self._for_compiler,
                python_module=python_module,
                python_source=python_source,
                numpy_folder=_numpy_folder() if python_module else "",
                spawner=f"{root}/spawner" if spawner else "",
                grader=os.getpid(),
                wants_guard=isinstance(demand, OthersCode),
            )
            active, missing, *limits = self._ask(tuple(setup))[0]
            self._host = HostLimits(*limits)
            self.confinement = Confinement((*_ALWAYS_ACTIVE, *active), tuple(missing))
            if refusal := self.confinement.refusal(demand):
                raise GraderError(refusal)
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> "Sandbox":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        startup.hang_up(self._connection)
        if started := self._take_over():
            close_all(started.pipes)
        if self._launcher:
            self._launcher.wait()
        if os.path.exists(self._root):
            folders.remove(self._root)

    def run(
        self, task: Task, attend: Callable[[Process], Outcome], files: Files | None = None, feed_stdin: bool = False
    ) -> Outcome:
        """What `attend` makes of a process that the host left alone. Raises GraderError if there is no such process.

        An ending that the host may have caused gets another try, under watch, so `attend` must start afresh each time.
        """
        for tries in range(_MOST_TRIES):
            watched = bool(tries) or self._keeps_watch
            process, outcome = self._try(task._replace(watched=watched), attend, files, feed_stdin)
            trouble = blame.trouble_of_the_host(process)
            if not trouble and (tries or not blame.is_in_doubt(process, self._for_compiler)):
                # A solver that fails once tends to fail again, and need not play each of its games twice.
                if tries and not self._for_compiler:
                    self._keeps_watch = process.finish().evidence.watched
                return outcome
        what = "the compiler" if self._for_compiler else "the program"
        raise GraderError(f"this machine did not let {what} finish in {_MOST_TRIES} tries: {trouble}")

    def run_scripts(self, task: Task, scripts: Sequence[bytes]) -> list[bytes]:
        """Has the launcher run the task once for each script, and answer it as `Spawner.answer` describes.

        Returns what was heard from each process that came to its script's end within every limit, with nothing
        printed and nothing left in its folder. The first that does not ends the list, and `run` must then be called
        with the same task: it takes that process over where it stands.
        """
        # Where the host caps no memory, the grader looks at that after each message.
        scripts = scripts if self._host.memory else [b""]
        return self._ask_to_start(task._replace(watched=self._keeps_watch), False, scripts)

    def _ask_to_start(self, task: Task, feed_stdin: bool, scripts: Sequence[bytes]) -> list[bytes]:
        folder = self._working_folder
        (finished, pid, talk), pipes = self._ask((tuple(task), folder.path, folder.mode, feed_stdin, scripts))
        if pid and len(pipes) < PIPES:
            close_all(pipes)
            raise GraderError("the host allows too few open files (ulimit -n)")
        self._handed_over = Started(pid, pipes, Talk(*talk)) if pid else None
        return list(finished)

    def _take_over(self) -> Started | None:
        started, self._handed_over = self._handed_over, None
        return started

    def _try(
        self, task: Task, attend: Callable[[Process], Outcome], files: Files | None, feed_stdin: bool
    ) -> tuple[Process, Outcome]:
        with self.start(task, files, feed_stdin) as process:
            outcome = attend(process)
        ending = process.finish()
        if ending.evidence.examined and not ending.evidence.endless:
            if ending.limit in (CPU, CLOCK):
                # The search for a proof took some of its time, so it gets all of that again, undisturbed.
                self._examine_after = math.inf
                return self._try(task, attend, files, feed_stdin)
            # It was only slow, and its other games need not be disturbed.
            self._examine_after = max(self._examine_after, 2 * ending.cpu_seconds)
        return process, outcome

    @contextmanager
    def start(self, task: Task, files: Files | None = None, feed_stdin: bool = False) -> Iterator[Process]:
        """A process in a folder that holds only `files`. What is sent to it goes to the channel, or to its stdin."""
        folder = self._working_folder.path
        for name, content in (files or {}).items():
            Path(folder, name).write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)
            # A program may rewrite its input, even as another user. Nobody else can enter the folder.
            Path(folder, name).chmod(0o666)
        if not self._handed_over:
            self._ask_to_start(task, feed_stdin, [b""])
        started = self._take_over()
        assert started
        examine_after = self._examine_after if task.provable and not task.watched else math.inf
        process = Process(task, folder, started, self._reap, self._tell, self._host, examine_after)
        try:
            yield process
        except BaseException:
            with suppress(GraderError, OSError):
                process.finish()
                self._working_folder.clear()
            raise
        process.finish()
        self._working_folder.clear()

    def _reap(self) -> tuple[int, float, Evidence]:
        status, cpu_seconds, evidence, failure = self._ask(protocol.END)[0]
        if failure:
            raise GraderError(f"could not start a confined process: {failure}")
        return status, cpu_seconds, Evidence(*evidence)

    def _tell(self, word: str) -> None:
        """If the launcher has gone, the next `_ask` says so."""
        with suppress(ConnectionError):
            protocol.send(self._connection, word)

    def _ask(self, message: Any) -> tuple[Any, list[int]]:
        try:
            protocol.send(self._connection, message)
            answer, descriptors = protocol.receive(self._connection)
        except (EOFError, ConnectionError):
            raise GraderError("the process that starts confined code was killed or could not start") from None
        if isinstance(answer, str):
            raise GraderError(f"the sandbox failed: {answer}")
        for descriptor in descriptors:
            os.set_inheritable(descriptor, False)
        return answer, descriptors
