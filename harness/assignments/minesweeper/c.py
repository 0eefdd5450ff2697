"""A C solver, built once with our glue in place of minefield.o, and started afresh for each game."""

import re
from collections.abc import Generator, Iterable
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from backend.field import SquareSet
from harness.assignments.minesweeper.confined import play_confined
from harness.assignments.minesweeper.game import USUAL_RAND, Build, Game, RandState, noted_as_erratic
from harness.model.faults import Diagnostic, Fault, FaultKind
from harness.model.parts import Replay, Trial
from harness.model.plan import Settings
from harness.sandbox.box import PROGRAM, Files, Sandbox
from harness.sandbox.protocol import Task
from harness.support.errors import GraderError
from harness.toolchain import move_lines, sanitizer
from harness.toolchain.compiler import Compiled, compile_c
from harness.toolchain.prebuilt import built_spawner, prebuilt
from harness.toolchain.tasks import game_task

_C_FILES = Path(__file__).parent / "c_files"
_GLUE = _C_FILES / "glue.c"
_FILE = "P1-1.c"
_EMPTY_SOLVER = "void solver(int total_mine_num) {}\n"
_SANITIZER_SLOWDOWN = 3
_OLD_INLINE = "-fgnu89-inline"
_GAME_FUNCTIONS = ("open", "flag", "guess", "display_field_discovered_so_far")


def _glue(options: tuple[str, ...]) -> tuple[str, bytes]:
    """If it does not build by itself, building it with the solver will tell why."""
    built = prebuilt(_GLUE, *options, "-c")
    return ("glue.o", built) if built else (_GLUE.name, _GLUE.read_bytes())


def _compile(source: str, settings: Settings, *options: str, with_lines: bool = False) -> Compiled:
    def run_compiler(files: Files, *arguments: str) -> Compiled:
        return compile_c(files, [*options, *arguments], settings.limits, settings.require_sandbox)

    files: Files = {_FILE: source, "minefield.h": (_C_FILES / "minefield.h").read_text(encoding="utf-8")}
    if with_lines:
        compiled = run_compiler(files, *move_lines.OPTIONS, "-I.", _FILE)
        if compiled.program:
            glue_file, glue = _glue((*options, move_lines.GLUE_OPTION))
            files = {"lines.s": move_lines.with_places(compiled.program, _FILE), glue_file: glue}
            compiled = run_compiler(files, move_lines.GLUE_OPTION, *files, "-lm")
    else:
        glue_file, glue = _glue(options)
        compiled = run_compiler({**files, glue_file: glue}, "-I.", _FILE, glue_file, "-lm")
    if compiled.program or {"-O3", _OLD_INLINE} & set(options) or "inline" not in source:
        return compiled
    # A plain `inline` function links only where every call of it is inlined, as at -O3.
    return _compile(source, settings, *options, _OLD_INLINE, with_lines=with_lines)


def build(source: str, settings: Settings, optimised: bool) -> Build:
    program, diagnostics, confinement = _compile(source, settings, "-Wall", "-O3" if optimised else "-O0")
    explained = [_with_tip(each, source) if each.kind == "error" else each for each in diagnostics]
    return Build(CRunner(source, program, settings) if program else None, explained, confinement=confinement)


def _with_tip(error: Diagnostic, source: str) -> Diagnostic:
    def line_of(pattern: str) -> int | None:
        found = re.search(pattern, source, re.MULTILINE)
        return source.count("\n", 0, found.start()) + 1 if found else None

    if found := re.match(r"(?:multiple definition of|duplicate symbol) \W?_?(\w+)", error.message):
        name = found[1]
        line = line_of(rf"^[\w \t*]{{0,40}}\b{name}\b")
        if name == "main":
            return Diagnostic(
                "error", "the file has its own main", line, tip="remove it: msweep supplies main, which calls solver"
            )
        if name in _GAME_FUNCTIONS:
            return Diagnostic("error", f"the file defines {name}, which the game supplies", line, tip="rename yours")
    if found := re.match(r"undefined (?:reference to|symbol:?) \W?_?(\w+)", error.message):
        if found[1] == "solver":
            return Diagnostic("error", "the file does not define solver", tip="write: void solver(int total_mine_num)")
        return Diagnostic("error", f"{found[1]} is used but never defined", line_of(rf"\b{found[1]}\b"))
    if re.match(r"conflicting types for \W+open\W", error.message):
        tip = "the game's open(r, c) clashes with the C library's open: do not include <fcntl.h> or declare another"
        return error._replace(tip=tip)
    if error.message.startswith("stray '\\"):
        return error._replace(tip="a curly quote or a long dash from a word processor? Retype the line in plain ASCII")
    return error


class CRunner:
    def __init__(self, source: str, program: bytes, settings: Settings) -> None:
        self._source = source
        self.program = program
        self._settings = settings
        self._spawner = built_spawner()
        self._task = game_task(settings.limits)._replace(command=(PROGRAM,))
        self._empty_solver_starts = False
        self._other_builds: dict[tuple[str, ...], bytes] = {}

    def play(self, fields: Iterable[SquareSet]) -> Generator[Trial, None, None]:
        with Sandbox(self._settings.require_sandbox, self.program, spawner=self._spawner) as sandbox:
            for mines in fields:
                game = play_confined(sandbox, self._task, mines, self._settings, USUAL_RAND)
                yield self._checked_for_host_failure(game).trial(self._settings)

    def play_one(self, mines: SquareSet, rand: RandState) -> Game:
        return self._checked_for_host_failure(self._play(self.program, self._task, mines, rand))

    def look_closer(self, trial: Trial, rand: RandState = USUAL_RAND) -> Trial:
        """Adds source lines from other builds. If one of those fails, the verdict stands without them."""
        with suppress(GraderError):
            if trial.replay and (trial.replay.moves or any(fault.move for fault in trial.faults)):
                trial = self._with_lines(trial, trial.replay, rand)
        with suppress(GraderError):
            if (
                trial.faults
                and trial.faults[-1].kind is FaultKind.CRASH
                and not self.play_one(trial.field, rand).called_exit
            ):
                crash = self._diagnosed(trial.faults[-1], trial.field, rand)
                trial = trial._replace(faults=(*trial.faults[:-1], crash))
        return trial

    def _checked_for_host_failure(self, game: Game) -> Game:
        """A death before main is the solver's fault, as with a huge array, only if an empty solver does start."""
        if game.started or self._empty_solver_starts:
            return game
        if program := _compile(_EMPTY_SOLVER, self._settings, "-w").program:
            probe = self._play(program, self._task, game.referee.mines, USUAL_RAND)
            if not probe.started:
                complaint = " ".join("".join(printed.text for printed in probe.printed).split())[:200]
                reason = "even an empty solver cannot start here: check CC and the rubric's limits"
                raise GraderError(f"{reason}. It said: {complaint}" if complaint else reason)
        self._empty_solver_starts = True
        return game

    def _play(self, program: bytes, task: Task, mines: SquareSet, rand: RandState) -> Game:
        with Sandbox(self._settings.require_sandbox, program) as sandbox:
            return play_confined(sandbox, task, mines, self._settings, rand)

    def _other_build(self, *options: str, with_lines: bool = False) -> bytes:
        if options not in self._other_builds:
            self._other_builds[options] = _compile(
                self._source, self._settings, "-w", *options, with_lines=with_lines
            ).program
        return self._other_builds[options]

    def _with_lines(self, trial: Trial, replay: Replay, rand: RandState) -> Trial:
        if not (program := self._other_build("-O1", with_lines=True)):
            return trial
        # Only the moves are wanted, so a game that ended in a timeout is not waited out again.
        task = self._task
        if trial.faults and trial.faults[-1].kind is FaultKind.TIMEOUT:
            task = task._replace(cpu_seconds=task.cpu_seconds / 10, clock_seconds=task.clock_seconds / 10)
        again = self._play(program, task, trial.field, rand)
        agreed = len(
            list(takewhile(lambda pair: pair[0] == pair[1], zip(replay.moves, again.referee.moves, strict=False)))
        )
        # A move off the field has a line, but is not among the moves.
        moves_wanted = len(replay.moves) + 1
        lines = again.lines[: moves_wanted if replay.moves == again.referee.moves else agreed]
        faults = tuple(
            fault._replace(line=lines[fault.move - 1] or None) if fault.move and fault.move <= len(lines) else fault
            for fault in trial.faults
        )
        if faults and agreed < min(len(replay.moves), len(again.referee.moves)):
            faults = noted_as_erratic(faults, "an uninitialised variable, an overrun, or rand() seeded from the clock")
        known = list(lines[: len(replay.moves)]) if agreed == len(replay.moves) else []
        return trial._replace(faults=faults, replay=replay._replace(lines=known))

    def _diagnosed(self, crash: Fault, mines: SquareSet, rand: RandState) -> Fault:
        if not (program := self._other_build(*sanitizer.OPTIONS)):
            return crash
        task = self._task._replace(
            command=(PROGRAM, "sanitized"),
            environment=sanitizer.ENVIRONMENT,
            cpu_seconds=_SANITIZER_SLOWDOWN * self._task.cpu_seconds,
            sanitized=True,
        )
        game = self._play(program, task, mines, rand)
        report = "".join(printed.text for printed in game.printed if printed.to_stderr)
        if not (finding := sanitizer.first_finding(report, _FILE)):
            return crash
        where = f", at line {finding.line}" if finding.line else ""
        remark = f"From a rerun under the sanitizers{where}: {finding.cause}."
        return crash.with_remark(remark)._replace(line=finding.line)
