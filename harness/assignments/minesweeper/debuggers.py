"""A solver's game in gdb, lldb or pdb, run up to its fault. For C the kit's program is built in a scratch folder."""

import os
import pickle
import shlex
import subprocess
import sys
from pathlib import Path, PurePath
from tempfile import NamedTemporaryFile, TemporaryDirectory

from backend.field import Field
from harness.assignments.minesweeper.c_build import OLD_INLINE
from harness.assignments.minesweeper.pdb_child import Job
from harness.assignments.minesweeper.starter_kit import MINEFIELD_SOURCE, game_files
from harness.languages.c import dialect, sanitizer
from harness.languages.c.compiler import compiler_command
from harness.languages.debuggers import (
    LLDB_SETTINGS,
    PACKAGES,
    Stops,
    c_debugger,
    in_foreground,
    lldb_command,
    stops_for,
)
from harness.model.kind import Debugger
from harness.model.parts import Solver, Topic
from harness.model.settings import Settings
from harness.support.errors import GraderError
from harness.trials.faults import FaultKind
from harness.trials.played import PlayedPart, Trial

_PROGRAM = "solver"
# minefield.o is linked first and ends with main, so the solver's own code lies between that and _fini.
_SCRIPT = """
set confirm off
set pagination off
set debuginfod enabled off
set breakpoint pending on
set print inferior-events off
handle SIGPROF stop print nopass
set environment ASAN_OPTIONS detect_leaks=0:abort_on_error=1:allocator_may_return_null=1
define hook-stop
  while $_thread && ((long) $pc <= (long) &main || (long) $pc >= (long) &_fini)
    up-silently
  end
end
{breakpoint}
run
if $_thread
  echo \\nTry: backtrace, info locals, print NAME, up, break LINE, run, quit.\\n
else
  echo {if_it_ends}\\n
end
"""
_LLDB_SCRIPT = """
settings set target.env-vars ASAN_OPTIONS=detect_leaks=0:abort_on_error=1:allocator_may_return_null=1
breakpoint set --name main --auto-continue true --command "process handle SIGPROF -s true -n true -p false"
{breakpoint}
run
"""
_LLDB_HINT = "Try: up (until you reach your own line), frame variable, print NAME, b LINE, run, quit."
_IF_IT_ENDS = (
    "Unoptimised, the game took another course. Look for an uninitialised variable, or for rand() seeded anew."
)


def in_gdb(solver: Solver) -> Debugger:
    """Or in lldb, where there is no gdb."""
    return Debugger(c_debugger(", or see the game with msweep run SOLVER --html FILE"), solver, _open_gdb)


def _open_gdb(solver: Solver, part: PlayedPart, settings: Settings) -> int:
    trial, stops = part.trials[0], stops_for(part.trials[0], settings.limits)
    is_sanitized = any(each.topic is Topic.SANITIZERS for each in part.diagnostics) and not stops.memory_bytes
    first_stop = "break __ubsan_on_report" if is_sanitized else _first_stop(trial)
    with TemporaryDirectory(prefix="msweep-") as name:
        folder = Path(name)
        _build(folder, solver, stops, is_sanitized)
        script = folder / "commands"
        game = ["--field", Field(trial.field).hex(), "--rules", settings.rules]
        if c_debugger() == "lldb":
            breakpoint = first_stop and f"breakpoint set --name {first_stop.split()[1]}"
            script.write_text(LLDB_SETTINGS + _LLDB_SCRIPT.format(breakpoint=breakpoint), encoding="utf-8")
            print(_LLDB_HINT, flush=True)
            return in_foreground(lldb_command(str(script), str(folder / _PROGRAM), *game))
        script.write_text(_SCRIPT.format(breakpoint=first_stop, if_it_ends=_IF_IT_ENDS), encoding="utf-8")
        return in_foreground(["gdb", "-q", "-x", str(script), "--args", str(folder / _PROGRAM), *game])


def _first_stop(trial: Trial) -> str:
    """A broken rule, a signal and a timeout stop the program by themselves."""
    if trial.solved:
        return "tbreak solver"
    return "break exit" if trial.faults[-1].kind in (FaultKind.CRASH, FaultKind.UNFINISHED) else ""


def _build(folder: Path, solver: Solver, stops: Stops, is_sanitized: bool) -> None:
    """gdb lists a copy of the source, which stays true if the file is edited meanwhile."""
    # The solver has a folder to itself, since it may have any name.
    file = f"source/{PurePath(solver.file).name}"
    referee = f'#!/bin/sh\ncd {shlex.quote(PACKAGES)} && exec {shlex.quote(sys.executable)} -m harness "$@"\n'
    (folder / "source").mkdir()
    for name, text in {**game_files(), file: solver.source, "referee": referee}.items():
        (folder / name).write_text(text, encoding="utf-8", errors="surrogateescape")
    (folder / "referee").chmod(0o700)
    macros = {
        "MSWEEP": '"' + "".join(f"\\{byte:03o}" for byte in os.fsencode(folder / "referee")) + '"',
        "MICROSECONDS": round(stops.cpu_seconds * 1e6),
        "MEMORY_BYTES": stops.memory_bytes,
    }
    options = sanitizer.OPTIONS if is_sanitized else ("-g", "-O0")
    for place, arguments in (
        (".", [*(f"-D{name}={value}" for name, value in macros.items() if value), "-c", "-xc", MINEFIELD_SOURCE]),
        (
            "source",
            [*options, OLD_INLINE, "-I..", "../minefield.o", "-xc", _as_argument(file), "-lm", f"-o../{_PROGRAM}"],
        ),
    ):
        built = subprocess.run(
            [*compiler_command(), *dialect.LANGUAGE, *dialect.NO_WARNINGS, *arguments],
            cwd=folder / place,
            capture_output=True,
            errors="replace",
        )
        if built.returncode:
            raise GraderError(f"{solver.file} does not build for gdb: {' '.join(built.stderr.split())[:300]}")


def _as_argument(file: str) -> str:
    name = PurePath(file).name
    return f"./{name}" if name[0] in "-@" else name


# Confined, a breakpoint is a crash, which would hide the failure that is being looked for.
_PAST_BREAKPOINTS = "\n__import__('pdb').set_trace = lambda *_, **__: None\n"


def in_pdb(solver: Solver) -> Debugger:
    has_breakpoints = "breakpoint" in solver.source or "set_trace" in solver.source
    return Debugger("pdb", solver._replace(source=solver.source + _PAST_BREAKPOINTS * has_breakpoints), _open_pdb)


def _open_pdb(solver: Solver, part: PlayedPart, settings: Settings) -> int:
    """Runs pdb in a new interpreter, since only its start can fix the order of sets to that of a graded game."""
    trial = part.trials[0]
    stops = stops_for(trial, settings.limits)
    job = Job(
        os.getcwd(), os.path.abspath(solver.file), solver.source, trial.field, settings.rules, trial.solved, stops
    )
    with NamedTemporaryFile(prefix="msweep-") as file:
        pickle.dump(tuple(job), file)
        file.flush()
        command = [sys.executable, "-m", Job.__module__, file.name]
        return in_foreground(command, cwd=PACKAGES, env=os.environ | {"PYTHONHASHSEED": "1"})
