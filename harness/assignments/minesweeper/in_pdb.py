"""A Python solver's game in pdb."""

import os
import pickle
import sys
from tempfile import NamedTemporaryFile

from harness.assignments.minesweeper.pdb_child import Job
from harness.languages.debuggers import PACKAGES, in_foreground, stops_for
from harness.model.kind import Debugger
from harness.model.parts import PlayedPart, Solver
from harness.model.plan import Settings

# Confined, a breakpoint is a crash, which would hide the failure that is being looked for.
_PAST_BREAKPOINTS = "\n__import__('pdb').set_trace = lambda *_, **__: None\n"


def debugger(solver: Solver) -> Debugger:
    has_breakpoints = "breakpoint" in solver.source or "set_trace" in solver.source
    return Debugger("pdb", solver._replace(source=solver.source + _PAST_BREAKPOINTS * has_breakpoints), _open)


def _open(solver: Solver, part: PlayedPart, settings: Settings) -> int:
    """In a new interpreter, since only its start can fix the order of sets to that of a graded game."""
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
