"""Runs the real spim, and `msweep sim` beside it, on programs that may be anybody's."""

import os
import resource
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import NamedTuple

from tests.support import MSWEEP, ROOT

MOST_BYTES = 1 << 20
_BANNER_LINES = 5
_NOBODY = 65534


class Ran(NamedTuple):
    # None after a timeout.
    status: int | None
    stdout: bytes
    stderr: str


def _limit_output():
    resource.setrlimit(resource.RLIMIT_FSIZE, (MOST_BYTES, MOST_BYTES))


def _run(command, source, stdin, seconds, **options):
    with TemporaryDirectory() as folder, TemporaryFile() as given, TemporaryFile() as out, TemporaryFile() as err:
        Path(folder).chmod(0o755)
        Path(folder, "program.s").write_bytes(source)
        given.write(stdin)
        given.seek(0)
        options |= {"stdin": given, "stdout": out, "stderr": err, "preexec_fn": _limit_output}
        try:
            status = subprocess.run([*command, "program.s"], cwd=folder, timeout=seconds, **options).returncode
        except subprocess.TimeoutExpired:
            status = None
        out.seek(0)
        err.seek(0)
        return Ran(status, out.read(), err.read().decode(errors="replace"))


def spim(source, stdin=b"", seconds=60):
    """The output is without spim's banner. Root runs it as nobody."""
    user = {"user": _NOBODY, "group": _NOBODY, "extra_groups": []} if os.geteuid() == 0 else {}
    ran = _run(["spim", "-file"], source, stdin, seconds, env={"PATH": os.environ["PATH"]}, **user)
    return ran._replace(stdout=ran.stdout.split(b"\n", _BANNER_LINES)[-1])


def sim(source, stdin=b"", seconds=60):
    command = [*MSWEEP, "sim", "--dialect", "spim"]
    return _run(command, source, stdin, seconds, env=os.environ | {"PYTHONPATH": str(ROOT)})
