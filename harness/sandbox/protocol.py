"""What the grader and its launcher tell each other. Both are our own code; confined code never sees this socket."""

import marshal
import signal
import socket
from collections.abc import Sequence
from typing import Any, NamedTuple

# A confined process has these besides stdin, stdout and stderr.
CHANNEL_OUT, CHANNEL_IN = 3, 4
DESCRIPTORS = 5
PIPE_BYTES = 1 << 16

# What the grader says while a process runs: try to prove it endless, stop trying, or kill and reap it.
EXAMINE, CALL_OFF, END = "examine", "call off", "end"
# How a process that was proved endless goes round: by itself, or with messages whose replies change nothing.
SILENT, ASKING = "silent", "asking"


class Setup(NamedTuple):
    """The same for every process of a sandbox."""

    # The launcher removes `root` when it ends. Working folders are made in `writable`, which is inside it.
    root: str
    writable: str
    readable: tuple[str, ...]
    hidden: tuple[str, ...]
    switched_off: tuple[str, ...]
    for_compiler: bool
    # For Python: our module whose `main(payload)` runs confined, and the text of the solver that it will load.
    python_module: str
    python_source: str
    numpy_folder: str
    # The path of spawner.c as a library, if it has been built.
    spawner: str
    # The id of the grader's process, which need not be the launcher's parent.
    grader: int
    # Where there is no Landlock, the slower file guard is to stand in for it.
    wants_guard: bool


class Task(NamedTuple):
    """One confined process: the program `command`, or else the Python module's `main(payload)`."""

    cpu_seconds: float
    clock_seconds: float
    memory_bytes: int
    output_bytes: int
    command: tuple[str, ...] = ()
    environment: tuple[tuple[str, str], ...] = ()
    payload: Any = None
    # The address sanitizer reserves terabytes and reads /proc/self, so its memory is watched instead of capped.
    sanitized: bool = False
    # The one core to run on, if any.
    core: int | None = None
    # Find out who signals it, and whether the host fails it. That is slower, so it is kept for a second try.
    watched: bool = False
    # It may be ended as soon as it is proved endless. That needs a program which dies at SIGPROF, sets no timer, and
    # has no instruction that reads a clock or a random number.
    provable: bool = False
    # The most that it may keep in its working folder, if there is a limit.
    folder_bytes: int = 0


class Talk(NamedTuple):
    """What passed between a process and the launcher, which answered it from a script."""

    # All that was read from the channel. The first so many messages got their replies.
    heard: bytes = b""
    replies: int = 0
    seconds: float = 0.0
    is_over: bool = False


class Evidence(NamedTuple):
    """What the launcher knows about the host's part in how a process ended."""

    # False if no watch was asked for, or the host allows none.
    watched: bool = False
    # In words: a signal from outside, or a call that the host failed.
    trouble: str = ""
    # It, or a process that it started, got a SIGKILL that came from neither itself nor the launcher.
    killed: bool = False
    stopped_itself: bool = False
    # In words: the host's limits that are lower than the task's.
    tight_limits: tuple[str, ...] = ()
    # A proof that it is endless was tried, which took some of its CPU time.
    examined: bool = False
    # SILENT or ASKING if it was proved endless, and so got the signal of the CPU timer early.
    endless: str = ""


def signal_name(number: int) -> str:
    return {each.value: each.name for each in signal.Signals}.get(number, f"signal {number}")


def send(connection: socket.socket, message: Any, descriptors: Sequence[int] = ()) -> None:
    data = marshal.dumps(message)
    framed = len(data).to_bytes(4, "little") + data
    sent = socket.send_fds(connection, [framed], descriptors) if descriptors else 0
    if framed[sent:]:
        connection.sendall(framed[sent:])


def receive(connection: socket.socket) -> tuple[Any, list[int]]:
    """Raises EOFError when the other side has gone."""
    header, descriptors, _, _ = socket.recv_fds(connection, 4, DESCRIPTORS)
    size = int.from_bytes(header, "little")
    data = b""
    while len(data) < size and (chunk := connection.recv(size - len(data))):
        data += chunk
    return marshal.loads(data), descriptors
