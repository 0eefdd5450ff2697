"""A fresh interpreter that calls our own functions for a server, and can be ended at any time.

It needs no fork and no signal, so it is safe beside threads and works on Windows. Commands use workers.py instead,
which forks and so starts sooner.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from typing import BinaryIO, TypeVar

Outcome = TypeVar("Outcome")

# `python -m` imports from its current folder first, so that must be ours, and never one with students' files.
_HOME = Path(__file__).parents[2]


class ChildProcess:
    """Takes one call at a time. It ends when its parent does, however that happens."""

    def __init__(self, is_quiet: bool = False) -> None:
        """What the child prints goes to our stderr, unless it is quiet."""
        pipe, errors = subprocess.PIPE, subprocess.DEVNULL if is_quiet else None
        command = [sys.executable, "-m", __name__]
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=errors, cwd=_HOME)
        # A child that dies between calls is reaped at once.
        threading.Thread(target=self._process.wait, daemon=True).start()

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def call(self, function: Callable[..., Outcome], *arguments: object) -> Outcome:
        """Raises ChildProcessError if the child ends first, as it does when the function raises."""
        assert self._process.stdin and self._process.stdout
        request = pickle.dumps((function, arguments))
        try:
            pickle.dump(request, self._process.stdin)
            self._process.stdin.flush()
            outcome: Outcome = pickle.load(self._process.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            raise ChildProcessError("the work was stopped") from None
        return outcome

    def close(self) -> None:
        """Kills the child. From another thread, that cancels a call."""
        self._process.kill()
        self._process.wait()
        for pipe in filter(None, (self._process.stdin, self._process.stdout)):
            with suppress(OSError):
                pipe.close()


def private_streams() -> tuple[BinaryIO, BinaryIO]:
    """Takes stdin and stdout for a protocol. Other code then prints to stderr, and reads nothing."""
    reader, writer = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    return reader, writer


def _serve() -> None:
    reader, writer = private_streams()
    requests: SimpleQueue[bytes] = SimpleQueue()

    def listen() -> None:
        try:
            while True:
                requests.put(pickle.load(reader))
        finally:
            # The parent is gone.
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    while True:
        function, arguments = pickle.loads(requests.get())
        pickle.dump(function(*arguments), writer)
        writer.flush()


if __name__ == "__main__":
    with suppress(KeyboardInterrupt, BrokenPipeError):
        _serve()
    os._exit(1)
