"""Runs msweep's commands in forks of one process that has imported it, since imports are most of a short command."""

import atexit
import json
import os
import signal
import subprocess
import sys
from functools import cache
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

_IMPORTED = ("harness.cli.grade", "harness.cli.run", "harness.api", "harness.classroom.update", "chardet", "unicorn")
_STREAMS = ("stdin", "stdout", "stderr")


@cache
def _server():
    command, root = [sys.executable, "-m", __name__], Path(__file__).parent.parent
    server = subprocess.Popen(command, cwd=root, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    atexit.register(server.communicate)
    return server


def run(arguments, cwd, stdin, seconds):
    server = _server()
    with TemporaryDirectory() as folder:
        paths = [Path(folder, name) for name in _STREAMS]
        paths[0].write_text(stdin, encoding="utf-8")
        request = [arguments, os.path.abspath(cwd or "."), dict(os.environ), folder, seconds]
        print(json.dumps(request), file=server.stdin, flush=True)
        status = int(server.stdout.readline())
        return subprocess.CompletedProcess(arguments, status, *(each.read_text(encoding="utf-8") for each in paths[1:]))


def _become(arguments, cwd, environment, folder, seconds):
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environment)
    for number, name in enumerate(_STREAMS):
        with open(Path(folder, name), "wb" if number else "rb") as file:
            os.dup2(file.fileno(), number)
        setattr(sys, name, open(number, "w" if number else "r", encoding="utf-8", closefd=False))  # noqa: SIM115
    sys.argv[1:], sys.path[0] = arguments, cwd
    signal.alarm(seconds)
    import_module("harness.cli").main()


if __name__ == "__main__":
    for module in _IMPORTED:
        import_module(module)
    for line in sys.stdin:
        if not (child := os.fork()):
            _become(*json.loads(line))
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
