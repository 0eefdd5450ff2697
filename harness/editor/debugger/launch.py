"""From the arguments of `launch` to a trial that has been played."""

import os
from pathlib import Path
from typing import Any, NamedTuple

from asm.dialects import NAMES
from asm.program import Program
from harness.editor.debugger.console import Keyboard
from harness.editor.debugger.protocol import path_of
from harness.editor.workspace import fixed_seed, is_plain, rubric_file_for, rubric_for
from harness.entry import play_file, play_with_suspects, read_fields
from harness.intake.solvers import solver_from_text
from harness.languages.assembly.attempt import Attempt
from harness.languages.assembly.run import Run
from harness.languages.assembly.stepper import Stepper
from harness.model.plan import Plan, make_plan
from harness.model.result import Result
from harness.model.rubric import MAX_SEED, Rubric, names_a_file
from harness.model.settings import Keep
from harness.parts.checked.opened import has_assembly_cases, with_case_opened
from harness.parts.played.puzzle_source import PLAIN, PuzzleSource
from harness.reports.trials_view import TrialsView
from harness.reports.view import views_of
from harness.support.errors import InputError
from harness.support.json_values import optional
from harness.support.languages import language_of
from harness.support.text import read_bytes, text_and_encoding, tidy


class Launch(NamedTuple):
    path: Path
    # As `msweep run` has it.
    result: Result
    attempt: Attempt

    @property
    def view(self) -> TrialsView:
        view: TrialsView = views_of(self.result)[0]
        return view

    def stepper(self) -> Stepper:
        return Stepper(Run(self.attempt, rewindable=True), self.view.part.trials[0].field)


class ConsoleLaunch(NamedTuple):
    """A standard program that is run for its own sake, and not judged."""

    path: Path
    attempt: Attempt
    # None if the launch gave all the input.
    keyboard: Keyboard | None

    def stepper(self) -> Stepper:
        run = Run(self.attempt, rewindable=True)
        run.more_input = self.keyboard.more if self.keyboard else None
        return Stepper(run, 0, with_picture=False)


def launched(arguments: Any, rules: str | None, dialect: str | None = None) -> Launch | ConsoleLaunch:
    """Builds the program and, if it builds and is to be judged, plays it. Raises InputError and GraderError."""
    if not (program := optional(arguments, "program", "")):
        raise InputError("launch needs program, the path of an assembly file")
    path = Path(os.path.abspath(Path(optional(arguments, "cwd", ""), path_of(program))))
    if language_of(path.name) != "mips":
        raise InputError(f"{path.name} is not assembly: its name must end in .asm or .s")
    puzzle, named = optional(arguments, "puzzle", ""), optional(arguments, "rubric", "")
    rubric_file = path.parent / path_of(named) if named else None
    puzzle = str(path.parent / path_of(puzzle)) if names_a_file(puzzle) else puzzle
    dialect = optional(arguments, "dialect", "") or dialect
    if dialect not in (None, *NAMES):
        raise InputError(f"dialect must be one of {', '.join(NAMES)}")
    source, rubric = _source_and_rubric(path, puzzle or None, rubric_file, dialect)
    has_input = arguments.get("stdin") is not None
    if has_input or optional(arguments, "console", False) or is_plain(rubric, source):
        attempt = _console_attempt(path, source, rubric, optional(arguments, "stdin", ""))
        return ConsoleLaunch(path, attempt, None if has_input else Keyboard())
    rubric, solver = rubric._replace(rules=rules or rubric.rules), solver_from_text(str(path), source, rubric)
    case = optional(arguments, "case", "")
    if case or has_assembly_cases(rubric.kind(solver.part)):
        plan = with_case_opened(make_plan(rubric), solver, case or optional(arguments, "field", ""))
    else:
        plan = _plan(arguments, rubric, path.parent)
    rubric_name = str(rubric_file or rubric_file_for(path) or "")
    if optional(arguments, "noDebug", False):
        is_named = bool(case or optional(arguments, "field", ""))
        result = play_with_suspects(
            solver, plan, rubric_name, None if is_named else make_plan(rubric, seed=plan.rubric.seed)
        )
    else:
        result = play_file(solver, plan, rubric_name)
    return Launch(path, result, _attempt(source, plan))


def program_at(path: Path, dialect: str | None = None) -> Program | None:
    """For breakpoints that come before the launch. Raises InputError and GraderError."""
    source, rubric = _source_and_rubric(path, dialect=dialect)
    attempt = _console_attempt(path, source, rubric, "") if is_plain(rubric, source) else _attempt(source, Plan(rubric))
    return attempt.assembly().program


def _console_attempt(path: Path, source: str, rubric: Rubric, stdin: str) -> Attempt:
    attempt = _attempt(source, Plan(rubric))
    if not attempt.dialect.is_standard:
        raise InputError(f"a program for {attempt.dialect.name} has no console")
    staging = attempt.puzzle.staging._replace(stdin=stdin, folder=str(path.parent), conventions="note")
    return attempt._replace(puzzle=PuzzleSource(PLAIN, staging=staging))


def _source_and_rubric(
    path: Path, puzzle: str | None = None, named: Path | None = None, dialect: str | None = None
) -> tuple[str, Rubric]:
    if os.path.exists(path) and not os.path.isfile(path):
        raise InputError(f"{path} is not a file")
    limit = rubric_for(path, "", puzzle, named, dialect).limits.source_kib << 10
    text = text_and_encoding(read_bytes(path, limit), path.name)[0]
    # An editor counts CR CR LF as two line ends, and our lines must be its lines.
    source = tidy(text.replace("\r\n", "\n").replace("\r", "\n"), path.name)
    return source, rubric_for(path, source, puzzle, named, dialect)


def _attempt(source: str, plan: Plan) -> Attempt:
    puzzle = plan.rubric.kind_in("mips").for_building().puzzle
    return Attempt(source, puzzle, plan.settings).keeping(Keep.WHOLE_TRIALS)


def _plan(arguments: Any, rubric: Rubric, folder: Path) -> Plan:
    field, seed = optional(arguments, "field", ""), _seed(arguments.get("seed"))
    if not field:
        return make_plan(rubric, trials=1, seed=fixed_seed(rubric) if seed is None else seed)
    beside = os.path.join(folder, field)
    fields = read_fields(rubric, [beside if os.path.isfile(beside) else field])
    return make_plan(rubric, trials=1, seed=seed, fields=fields)


def _seed(given: object) -> int | None:
    """The seed to play. It may be given as text, since JavaScript rounds large numbers."""
    if given is None:
        return None
    text = str(given)
    if not (text.isascii() and text.isdigit() and len(text) <= len(str(MAX_SEED)) and int(text) <= MAX_SEED):
        raise InputError(f"seed must be a whole number from 0 to {MAX_SEED}")
    return int(text)
