"""Measures a console game: build it, play the scripts, and compare."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property

from backend.console import SETUP, drawn_field, transcript
from backend.field import Field
from harness.assignments.console import exact_text
from harness.assignments.console.causes import Cause, common_cause, shows_field
from harness.assignments.console.checks import PLAY, TEXT, WITH_RIGHT_SEED, ConsoleFault
from harness.assignments.console.functions import altered_headers, function_checks
from harness.assignments.console.output import Grid, Output, read_output
from harness.assignments.console.play import Difference, how_it_died, misplay
from harness.assignments.console.program import Program, Run, host_rand
from harness.assignments.console.scripts import Script, scripts_for
from harness.assignments.console.seeds import Seeding, seeding_of, with_right_seed, with_stand_in_seed
from harness.languages.c.compiler import compiler_name
from harness.model.parts import Check, CheckedPart, Diagnostic, Solver, Topic
from harness.model.settings import Limits
from harness.support.confinement import Demand
from harness.support.languages import c_code_of


class _Games:
    """The scripts as one build of a program plays them. Each is played once, when it is first needed."""

    def __init__(self, program: Program, field: Field) -> None:
        self.program, self.field, self.scripts = program, field, scripts_for(field)
        self._played: dict[Script, tuple[Run, Output]] = {}

    def played(self, script: Script) -> tuple[Run, Output]:
        if script not in self._played:
            run = self.program.run(script.lines)
            self._played[script] = run, read_output(run.text)
        return self._played[script]

    def grids(self, script: Script) -> list[Grid]:
        return self.played(script)[1].grids

    @cached_property
    def show_the_right_field(self) -> bool:
        return shows_field(self.field, self.scripts[0], self.played(self.scripts[0])[1])

    def differ_from(self, other: "_Games") -> bool:
        return any(self.grids(script) != other.grids(script) for script in self.scripts)


def measure_game(solver: Solver, limits: Limits, require_sandbox: Demand) -> CheckedPart:
    with ExitStack() as programs:
        program = programs.enter_context(Program(solver.source, limits, require_sandbox))
        executable, diagnostics, confinement = program.built
        part = CheckedPart(*solver, diagnostics=diagnostics, confinement=confinement, compiler=compiler_name())
        if not executable:
            return part
        code, field = c_code_of(solver.source), drawn_field(SETUP, iter(host_rand()))

        def games_of(change: Callable[[str], str]) -> _Games | None:
            copy = programs.enter_context(Program(change(solver.source), limits, require_sandbox))
            return _Games(copy, field) if copy.built.program else None

        games, seeding, cause = _Games(program, field), seeding_of(code), None
        functions = function_checks(program.assembly())
        part.diagnostics += altered_headers(code)
        reseeded = games_of(with_right_seed) if seeding.draws and not games.show_the_right_field else None
        if reseeded and _seed_matters(seeding, games, reseeded):
            cause = seeding.cause()
            checks, notes = _judged(reseeded, None)
            rerun = replace(part, source="", diagnostics=notes, checks=[*checks, *functions], reruns={})
            part.reruns[WITH_RIGHT_SEED.name] = rerun
            part.diagnostics.append(Diagnostic("note", cause.as_note, seeding.line, topic=Topic.WRONG_SEED))
            if _seed_varies(seeding, games):
                games = games_of(with_stand_in_seed) or games
        checks, notes = _judged(games, cause)
    part.checks = [*checks, *functions]
    part.diagnostics += notes
    return part


def _seed_matters(seeding: Seeding, games: _Games, reseeded: _Games) -> bool:
    """A program that calls srand(2) is not blamed for differing builds, which undefined memory also causes."""
    return reseeded.show_the_right_field or (not seeding.looks_right and games.differ_from(reseeded))


def _seed_varies(seeding: Seeding, games: _Games) -> bool:
    """Runs within one second get the same time, so playing again cannot show a seed that comes from the clock."""
    return seeding.is_unknown and (seeding.reads_clock or games.differ_from(_Games(games.program, games.field)))


def _judged(games: _Games, cause: Cause | None) -> tuple[list[Check], list[Diagnostic]]:
    """The checks of play and of text, and a note if the program died after a game that it had played rightly."""
    program, field = games.program, games.field
    cause = cause or common_cause(field, host_rand(), [(script, games.played(script)[1]) for script in games.scripts])
    plays, texts, notes = [], [], []
    for script in games.scripts:
        run, output = games.played(script)
        difference = misplay(program, field, script, run, output)
        miswording = exact_text.first_difference(script, transcript(field, script.commands), run.text)
        plays.append(_check(PLAY, script, difference and _with_cause(difference, cause, miswording)))
        texts.append(_check(TEXT, script, miswording))
        if run.died and not difference:
            action = how_it_died(program, run)[1]
            notes.append(Diagnostic("note", f"after the game '{script.name}' had ended, the program {action}"))
    return [*plays, *texts], notes[:1]


def _with_cause(difference: Difference, cause: Cause | None, miswording: Difference | None) -> Difference:
    if cause and difference.kind is not ConsoleFault.MINES_SHOWN:
        difference = difference._replace(kind=cause.kind, tip=cause.text)
    # The newline that is taken for a command can also make a move of its own.
    if miswording and miswording.kind is ConsoleFault.DOUBLED_PROMPT and not difference.explained:
        return difference._replace(tip=f"{difference.tip} {miswording.message} {miswording.tip}".lstrip())
    return difference


def _check(group: str, script: Script, difference: Difference | None) -> Check:
    if difference is None:
        return Check(group, script.name, moves=script.lines)
    kind, message, tip, expected, printed, *_ = difference
    return Check(group, script.name, kind, message, tip, script.lines, expected, printed)
