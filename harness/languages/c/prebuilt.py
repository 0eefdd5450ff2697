"""msweep's own C files, built once in a process.

They are built outside the sandbox, where student code that shares a user id could not tamper with them.
"""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

from harness.languages.c.compiler import bare_environment, compiler_command
from harness.languages.c.dialect import LANGUAGE
from harness.sandbox.box import SPAWNER_SOURCE, scratch_path

_MOST_SECONDS = 60
# A shell in a session of its own outlives a grader that is killed, and so can still remove the folder.
_IN_A_SCRATCH_FOLDER = """
folder=$1 source=$2
shift 2
mkdir -m 700 "$folder" || exit
trap 'rm -rf "$folder"' EXIT
trap exit TERM
cd "$folder" && cp "$source" . && "$@" -o built >&2 && cat built
"""


def prebuilt(source: Path, *options: str) -> bytes:
    """The built file, or no bytes if the source does not build."""
    return _built_once(compiler_command(), source.absolute(), options)


def built_spawner(answers: Path | None = None) -> bytes:
    """`answers` is a header that defines the function which follows scripts."""
    options = ("-include", str(answers.absolute())) if answers else ()
    return prebuilt(SPAWNER_SOURCE, "-shared", "-fPIC", *options) if sys.platform == "linux" else b""


@cache
def _built_once(compiler: tuple[str, ...], source: Path, options: tuple[str, ...]) -> bytes:
    folder, arguments = scratch_path(), [*LANGUAGE, *options, "-iquote", str(source.parent), source.name]
    with (
        suppress(OSError),
        subprocess.Popen(
            ["/bin/sh", "-c", _IN_A_SCRATCH_FOLDER, "sh", folder, source, *compiler, *arguments],
            env=bare_environment(compiler[0]),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        ) as shell,
    ):
        try:
            built, _ = shell.communicate(timeout=_MOST_SECONDS)
            return b"" if shell.returncode else built
        except subprocess.TimeoutExpired:
            # A process that has been stopped takes no notice until it is continued.
            for number in (signal.SIGTERM, signal.SIGCONT):
                os.killpg(shell.pid, number)
    return b""
