"""What a student's machine can do with a kit, found by trying it."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from harness.assignments.registry import read_rubric
from harness.grading.results import measure
from harness.intake.solvers import find_solver
from harness.languages.c import sanitizer
from harness.languages.c.compiler import compiler_command, compiler_name
from harness.languages.debuggers import c_debugger
from harness.model.plan import make_plan
from harness.support.errors import GraderError

_SECONDS = 30
# Each package manager's command, and its packages where they are not named as the tool is.
_MANAGERS = {
    "apt-get": ("sudo apt-get update && sudo apt-get install", {"gcc": "build-essential", "asan": "build-essential"}),
    "dnf": ("sudo dnf install", {"asan": "libasan libubsan"}),
    "pacman": ("sudo pacman -S", {"asan": "gcc"}),
}


class Ability(NamedTuple):
    name: str
    works: bool
    detail: str
    # What to install for it. Empty if nothing would help.
    tool: str


def abilities() -> list[Ability]:
    with TemporaryDirectory(prefix="msweep-") as name:
        folder = Path(name)
        found = [
            _tried("grade assembly", "", partial(_play, folder, "P1-2-shell.asm")),
            _tried("grade Python", "", partial(_play, folder, "P1-1-shell.py")),
            _tried("grade C", "gcc", lambda: _play(folder, "P1-1-shell.c") + compiler_name()),
            _tried("find bad indexes", "asan", partial(_sanitize, folder)),
            _tried("build a kit", "make", partial(_on_the_path, "make")),
            _tried("debug C", "gdb", c_debugger),
        ]
    if sys.platform == "linux":
        found.append(_tried("check memory", "valgrind", partial(_on_the_path, "valgrind")))
    return found


def install_command(lacking: Sequence[Ability]) -> str:
    """Empty if there is nothing to install, or no known way."""
    if not (tools := [each.tool for each in lacking if each.tool]):
        return ""
    if cure := {"win32": "wsl --install", "darwin": "xcode-select --install"}.get(sys.platform):
        return cure
    for manager, (command, packages) in _MANAGERS.items():
        if shutil.which(manager):
            return " ".join([command, *dict.fromkeys(packages.get(tool, tool) for tool in tools)])
    return ""


def _tried(name: str, tool: str, attempt: Callable[[], str]) -> Ability:
    try:
        return Ability(name, True, attempt(), tool)
    except (GraderError, OSError, subprocess.TimeoutExpired) as error:
        return Ability(name, False, str(error), tool)


def _play(folder: Path, shell: str) -> str:
    rubric = read_rubric()
    shells = {name: text for kind in rubric.kinds for name, text in kind.starter_files().items()}
    (folder / shell).write_text(shells[shell], encoding="utf-8")
    if not measure(find_solver(str(folder / shell), rubric), make_plan(rubric, trials=1, seed=1)).ran:
        raise GraderError(f"{shell} of the starter kit does not run")
    return ""


def _sanitize(folder: Path) -> str:
    program = os.fspath(folder / "sanitized")
    command = [*compiler_command(), *sanitizer.OPTIONS, "-xc", "-", "-o", program]
    if subprocess.run(command, input=b"int main(void) { return 0; }", capture_output=True, timeout=_SECONDS).returncode:
        raise GraderError("the compiler lacks the sanitizers")
    return "the sanitizers"


def _on_the_path(tool: str) -> str:
    if not shutil.which(tool):
        raise GraderError(f"{tool} was not found")
    return tool
