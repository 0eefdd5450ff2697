"""The first thing that is wrong in a game's play, explained by a crash, a limit or an early exit if there was one."""

from backend.console import WIN
from backend.field import Field
from harness.assignments.console import play
from harness.assignments.console.course import Course, after_start, course_of
from harness.assignments.console.faults import ConsoleFault
from harness.assignments.console.play import Difference
from harness.assignments.console.program import Program, Run
from harness.assignments.console.reading import Output
from harness.assignments.console.scripts import Script
from harness.languages.deaths import cause_of_death
from harness.sandbox.process import CLOCK, CPU, OUTPUT

_TIP_BY_LIMIT = {
    CPU: "Look for an endless loop: in placing the mines, in a flood, or in reading input that has ended.",
    CLOCK: "Look for a sleep.",
    OUTPUT: "Look for an endless loop that prints.",
}
_TIP_ON_A_CRASH = "Look for an index outside the grid, or a flood that returns to revealed cells."
_TIP_ON_AN_EXIT = "Look for a return, an exit, a break or a loop's condition that ends it before a win or a loss."


def how_it_died(program: Program, run: Run) -> tuple[ConsoleFault, str]:
    """The kind of fault, and what the program did."""
    kind, action, _ = cause_of_death(run.ending, None, program.task)
    return ConsoleFault(kind.value), action


def misplay(program: Program, field: Field, script: Script, run: Run, output: Output) -> Difference | None:
    course = course_of(field, script.commands)
    difference = play.first_difference(course, output)
    if difference is None:
        return None
    # A last prompt that reads nothing, as when printGrid prints it, is only a matter of text.
    if difference.kind is ConsoleFault.DOES_NOT_STOP and not run.died:
        return None if program.run([*script.lines, script.lines[0]]).text == run.text else difference
    # A program that misses the end of the game loops at end of input, so that loop is only a symptom.
    if difference.stops and run.died and not (run.ending.limit == OUTPUT and output.grids):
        kind, action = how_it_died(program, run)
        tip = _TIP_BY_LIMIT.get(run.ending.limit, _TIP_ON_A_CRASH)
        return Difference(kind, f"The program {action} {difference.stops}.", tip)
    if not run.died and (when := _when_it_exited(program, course, script, run, output, difference)):
        message = f"The program exited {when}, before the game was over."
        return difference._replace(message=message, tip=_TIP_ON_AN_EXIT, explained=True)
    if not run.died and difference.kind is ConsoleFault.MISSING_GRID and difference.unanswered is course.last:
        message = f"The program ended at {course.last}, which wins, with neither the grid nor the message."
        return difference._replace(message=message, tip=f"Print the grid, then: {WIN}")
    return difference


def _when_it_exited(
    program: Program, course: Course, script: Script, run: Run, whole: Output, difference: Difference
) -> str:
    """Empty if it may have read every move."""
    if not (step := difference.unanswered):
        return ""
    output = after_start(whole, course.start)
    answered = [each for each in course.steps if each.number < step.number]
    if len(output.grids) > len(answered):
        return ""
    has_asked = play.prompts_after(output, len(answered))
    if not has_asked and answered and play.prompts_after(output, 0):
        return f"after {answered[-1]}"
    # A program that reads on prints something for the later moves, if only a prompt.
    if step is course.last or program.run(script.lines[: step.number]).text != run.text:
        return ""
    if not has_asked and not answered:
        return "without asking for a move" if whole.grids else "without printing a grid"
    return f"between {step.idle[0]} and {step}" if step.idle else f"at {step}"
