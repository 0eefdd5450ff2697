"""A host that gets in msweep's way: it signals processes that msweep has started, or sets low limits."""

import json
import os
import resource
import subprocess
import time
from contextlib import suppress
from pathlib import Path

from tests.support import MSWEEP

PATIENT = "[limits]\ncpu_seconds = 20\nclock_seconds = 100\ncompiler_seconds = 100\n"


def children(pid):
    """A process or one of its threads may end at any moment of the reading."""
    found = set()
    with suppress(OSError):
        for thread in os.listdir(f"/proc/{pid}/task"):
            with suppress(OSError):
                found.update(map(int, Path(f"/proc/{pid}/task/{thread}/children").read_text().split()))
    return found


def descendants(pid):
    return [each for child in sorted(children(pid)) for each in (child, *descendants(child))]


def running_name(pid):
    """The name of a process, or None once it has ended."""
    with suppress(OSError):
        name, _, rest = Path(f"/proc/{pid}/stat").read_text().partition("(")[2].rpartition(") ")
        return None if rest[0] == "Z" else name


def is_at_the_gate(pid):
    return Path(f"/proc/{pid}/cwd/waiting").exists()


def is_confined(name):
    def test(pid):
        in_a_sandbox = Path(f"/proc/{pid}/cwd").readlink().parent.name == "work"
        return in_a_sandbox and Path(f"/proc/{pid}/comm").read_text().strip() == name

    return test


def start_msweep(*arguments, cwd, limits=None, one_core=False):
    def prepare():
        for which, value in (limits or {}).items():
            resource.setrlimit(which, (value, value))
        if one_core:
            os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])

    command = [*MSWEEP, *map(str, arguments)]
    # Under a limit on the size of files, Python would leave its compiled modules cut short.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    return subprocess.Popen(command, cwd=cwd, env=environment, stdout=subprocess.PIPE, text=True, preexec_fn=prepare)


def signal_descendants(grader, is_target, number, most=None):
    """Signals each target once, until the grader ends or `most` have been signalled. Returns their ids."""
    hit, deadline = [], time.monotonic() + 150
    while grader.poll() is None and len(hit) != most:
        if time.monotonic() > deadline:
            grader.kill()
            raise TimeoutError
        for pid in descendants(grader.pid):
            with suppress(OSError):
                if pid not in hit and len(hit) != most and is_target(pid):
                    os.kill(pid, number)
                    hit.append(pid)
        time.sleep(0.02)
    return hit


def outcome(grader):
    """The exit status and the only part, of a command that prints JSON."""
    try:
        [part] = json.loads(grader.communicate(timeout=150)[0])["parts"]
    finally:
        grader.kill()
    return grader.returncode, part
