"""Starting launchers. A fresh interpreter takes as long as twenty games, so many may be forked from one."""

import os
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from harness.sandbox import kernel, protocol

PACKAGES = Path(__file__).resolve().parent.parent.parent

_IMPORT = "import sys; sys.path[:1] = []; sys.path.append(sys.argv.pop()); import harness.sandbox.launcher as l"

# To the interpreters that fork launchers. A fork of this process may use them too.
_forkers: list[socket.socket] = []


def _interpreter(function: str, connection: socket.socket, *arguments: str) -> "subprocess.Popen[bytes]":
    options = ("-S", "-X", "utf8", "-c", f"{_IMPORT}; l.{function}()")
    for_the_loader = {name: os.environ[name] for name in ("LD_LIBRARY_PATH", "PYTHONHOME") if name in os.environ}
    with kernel.fixed_addresses():
        return subprocess.Popen(
            [sys.executable, *options, *arguments, str(connection.fileno()), str(PACKAGES)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=None if os.environ.get("MSWEEP_DEBUG") else subprocess.DEVNULL,
            pass_fds=[connection.fileno()],
            cwd="/",
            env={"PYTHONHASHSEED": "1", "OPENBLAS_NUM_THREADS": "1", **for_the_loader},
            start_new_session=True,
        )


@contextmanager
def forking_launchers() -> Iterator[None]:
    """For work that opens many sandboxes. Where this cannot be set up, each starts its own interpreter."""
    with ExitStack() as stack:
        if os.name == "posix" and not _forkers:
            with suppress(OSError):
                ours, theirs = map(stack.enter_context, socket.socketpair())
                with theirs:
                    stack.callback(_interpreter("fork_launchers", theirs).wait)
                # Closing would not do while a fork holds a copy.
                stack.callback(hang_up, ours)
                _forkers.append(ours)
                stack.callback(_forkers.remove, ours)
        yield


def launch(root: str, connection: socket.socket, must_be_fresh: bool) -> "subprocess.Popen[bytes] | None":
    """Starts a launcher that serves `connection`. Returns it if it is a child of this process."""
    for forker in () if must_be_fresh else tuple(_forkers):
        with suppress(OSError):
            protocol.send(forker, root, [connection.fileno()])
            return None
    return _interpreter("serve", connection, root)


def hang_up(connection: socket.socket) -> None:
    """Returns once the process at the other end has gone."""
    with connection, suppress(OSError):
        connection.shutdown(socket.SHUT_WR)
        while connection.recv(4096):
            pass
