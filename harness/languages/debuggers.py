"""What gdb, lldb and pdb have in common: they take over the terminal, and run the student's code unconfined."""

import shutil
import signal
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from harness.model.settings import Limits
from harness.support.errors import GraderError
from harness.trials.faults import FaultKind
from harness.trials.played import Trial

# `python -m harness` run in this folder is this very copy of msweep, whatever is installed or lies beside the solver.
PACKAGES = str(Path(__file__).resolve().parent.parent.parent)

# Of CPU time. Any longer, and a loop that prints would flood the terminal.
_SECONDS_OF_PRINTING = 0.005

# A container may forbid turning off the randomising of addresses, and lldb then starts nothing.
LLDB_SETTINGS = """
settings set target.disable-aslr false
settings set auto-confirm true
target stop-hook add --one-liner "thread backtrace --count 8"
"""


def c_debugger(otherwise: str = "") -> str:
    for name in ("gdb", "lldb"):
        if shutil.which(name):
            return name
    raise GraderError(f"gdb was not found: install it{otherwise}")


def lldb_command(script: str, *program: str) -> list[str]:
    return ["lldb", "--source-quietly", "--source", script, "--", *program]


class Stops(NamedTuple):
    """The limits that a debugged game keeps, so that it stops where the trial did. 0 is for none."""

    cpu_seconds: float = 0
    memory_bytes: int = 0


def stops_for(trial: Trial, limits: Limits) -> Stops:
    stops = {
        FaultKind.TIMEOUT: Stops(cpu_seconds=limits.cpu_seconds),
        FaultKind.OUTPUT_LIMIT: Stops(cpu_seconds=_SECONDS_OF_PRINTING),
        FaultKind.MEMORY_LIMIT: Stops(memory_bytes=limits.memory_mib << 20),
    }
    return stops.get(trial.faults[-1].kind, Stops()) if trial.faults else Stops()


def in_foreground(command: Sequence[str], cwd: str | None = None, env: Mapping[str, str] | None = None) -> int:
    """Ctrl-C is the debugger's meanwhile. A handler, unlike ignoring the signal, is not inherited."""
    usual = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        status = subprocess.call(command, cwd=cwd, env=env)
    finally:
        signal.signal(signal.SIGINT, usual)
    return status if status >= 0 else 128 - status
