"""Measures a console game: build it, play the scripts, and compare."""

from backend.console import SETUP, drawn_field, transcript
from backend.field import Field
from harness.console import exact_text, play
from harness.console.causes import Cause, common_cause
from harness.console.functions import altered_headers, code_of, function_checks
from harness.console.play import Difference
from harness.console.program import Program, Run, host_rand
from harness.console.reading import Output, read_output
from harness.console.scripts import Script, scripts_for
from harness.result import PLAY, TEXT, Check, Diagnostic, Part
from harness.rubric import Limits
from harness.runners.deaths import cause_of_death
from harness.sandbox.process import CLOCK, CPU, OUTPUT
from harness.solver import Solver

_ADVICE_BY_LIMIT = {
    CPU: "Look for an endless loop: in placing the mines, in a flood, or in reading input that has ended.",
    CLOCK: "Look for a sleep.",
    OUTPUT: "Look for an endless loop that prints.",
}
_ADVICE_ON_A_CRASH = "Look for an index outside the grid, or a flood that returns to revealed cells."


def measure_game(solver: Solver, limits: Limits, require_sandbox: bool) -> Part:
    with Program(solver.source, limits, require_sandbox) as program:
        executable, diagnostics, confinement = program.built
        part = Part(solver.part, solver.file, solver.language, solver.source, "", diagnostics, confinement=confinement)
        if not executable:
            return part
        rand, code = host_rand(), code_of(solver.source)
        field = drawn_field(SETUP, iter(rand.seeded))
        scripts = scripts_for(field)
        runs = [program.run(script.lines) for script in scripts]
        outputs = [read_output(run.text) for run in runs]
        cause = common_cause(field, rand, code, list(zip(scripts, outputs, strict=True)))
        plays, texts, late_deaths = [], [], []
        for script, run, output in zip(scripts, runs, outputs, strict=True):
            misplay = _misplay(program, field, script, run, output, cause)
            miswording = exact_text.first_difference(script, transcript(field, script.commands), run.text)
            plays.append(_check(PLAY, script, _with_doubled_prompt(misplay, miswording)))
            texts.append(_check(TEXT, script, miswording))
            if run.died and not misplay:
                late_deaths.append(f"after the game '{script.name}' had ended, the program {_death(program, run)[1]}")
        part.checks = [*plays, *texts, *function_checks(program.assembly())]
    part.diagnostics += [*altered_headers(code), *(Diagnostic("note", message) for message in late_deaths[:1])]
    return part


def _check(group: str, script: Script, difference: Difference | None) -> Check:
    kind, message, advice, expected, printed, _ = difference or Difference("", "")
    return Check(group, script.name, kind, f"{message} {advice}".strip(), script.lines, expected, printed)


def _death(program: Program, run: Run) -> tuple[str, str]:
    kind, deed, _ = cause_of_death(run.ending, None, program.task)
    return kind, deed


def _misplay(
    program: Program, field: Field, script: Script, run: Run, output: Output, cause: Cause | None
) -> Difference | None:
    difference = play.first_difference(play.course_of(field, script.commands), output)
    if difference is None:
        return None
    # A last prompt that reads nothing, as when printGrid prints it, is only a matter of text.
    if difference.kind == play.DOES_NOT_STOP and not run.died:
        return None if program.run([*script.lines, script.lines[0]]).text == run.text else difference
    # A program that misses the end of the game loops at end of input, so that loop is not its fault's cause.
    if difference.stops and run.died and not (run.ending.limit == OUTPUT and output.grids):
        kind, deed = _death(program, run)
        advice = _ADVICE_BY_LIMIT.get(run.ending.limit, _ADVICE_ON_A_CRASH)
        difference = Difference(kind, f"The program {deed} {difference.stops}.", advice)
    if cause and difference.kind != play.MINES_SHOWN:
        return difference._replace(kind=cause.kind, advice=cause.message)
    return difference


def _with_doubled_prompt(misplay: Difference | None, miswording: Difference | None) -> Difference | None:
    """The newline that is taken for a command can also make a move of its own."""
    if misplay and miswording and miswording.kind == exact_text.DOUBLED_PROMPT:
        return misplay._replace(advice=f"{misplay.advice} {miswording.message} {miswording.advice}".lstrip())
    return misplay
