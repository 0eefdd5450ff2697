"""Common mistakes in assembly, each with a sentence of its own. One is named only if a failed trial bears it out."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from asm.dialect import HI_LO
from asm.flow.habits import REGISTER, jumps_for_calls, overwrites, second_names
from asm.flow.uses import register_uses
from asm.machine.rewindable import Mark
from asm.program import Program
from harness.languages.assembly.attempt import Attempt
from harness.languages.assembly.run import Run, translated
from harness.languages.assembly.stepper import Stepper
from harness.model.fields import Field
from harness.model.parts import Suspect
from harness.model.settings import Keep
from harness.support.errors import GraderError
from harness.trials.faults import FaultKind
from harness.trials.played import Trial

_MOST_FIELDS, _MOST_EXPERIMENTS, _LONGEST_PROGRAM = 3, 6, 1000
_FAULTS_OF_A_RETURN = (FaultKind.STACK_NOT_RESTORED, FaultKind.BAD_JUMP, FaultKind.CONVENTION)


def habits_in(attempt: Attempt, trials: Sequence[Trial]) -> list[Suspect]:
    program = attempt.assembly().program
    fields = list(islice((each.field for each in trials if each.faults), _MOST_FIELDS))
    if not (program and fields) or len(program.instructions) > _LONGEST_PROGRAM:
        return []
    stepper = Stepper(translated(attempt.keeping(Keep.WHOLE_TRIALS), rewindable=True), fields[0], with_picture=False)
    found = [*_played_on(stepper), *_jumped_to_a_routine(stepper)]
    # Standard MIPS has its conventions checked as it runs, and its program may be several files.
    if found or program.dialect.is_standard or attempt.puzzle.staging.staff_files:
        return found
    for suspect, lines in islice(_experiments(stepper), _MOST_EXPERIMENTS):
        source = "\n".join(lines.get(number, text) for number, text in enumerate(program.lines, 1))
        if _solves(attempt._replace(source=source).keeping(Keep.SHOWN_FAULTS), fields):
            return [suspect]
    return []


def _played_on(stepper: Stepper) -> Iterator[Suspect]:
    if not (stepper.trial.faults and (won := stepper.run.puzzle._winning_move())):
        return
    fault = stepper.trial.faults[0]
    stepper.go_to(stepper.last_step)
    is_later = fault.move > won if fault.move else fault.stopped_the_program
    if is_later and fault.kind not in _FAULTS_OF_A_RETURN and not stepper.machine.stray_return():
        line = (stepper.run.puzzle._move_lines[won - 1], *stepper.move_callers[won - 1])[-1]
        yield Suspect(line, f"Every mine was marked at move {won}, from this line, but the program played on.")


def _jumped_to_a_routine(stepper: Stepper) -> Iterator[Suspect]:
    program, jumps = stepper.machine.program, set(jumps_for_calls(stepper.machine.program))
    stepper.go_to(0)
    if stepper.run_until([Mark(each) for each in jumps], lambda: stepper.machine.index in jumps, stepper.last_step):
        jump, after = program.instructions[stepper.machine.index : stepper.machine.index + 2]
        name = _routine_at(program, jump.value)
        reason = (
            f"{name} is a routine, but is entered with j, which saves no return address: line {after.line} never runs."
        )
        yield Suspect(jump.line, reason)


def _routine_at(program: Program, address: int) -> str:
    return program.labels_of_code().get(address, f"The code at {address}")


def _experiments(stepper: Stepper) -> Iterator[tuple[Suspect, Mapping[int, str]]]:
    """Each suspect, with the changed lines under which the failures go if it is the cause."""
    program, interrupts = stepper.machine.program, stepper.machine.interrupts
    used = {number for each in register_uses(program, interrupts) for number in (*each.reads, *each.writes)}
    spare = next((number for number in program.dialect.spare_registers if number not in used and number < HI_LO), None)
    for name, other, line in second_names(program) if spare else ():
        reason = f"{name} and {other} are one register, so a write to either replaces the value of both."
        lines = {number: _renamed(text, name, f"${spare}") for number, text in enumerate(program.lines, 1)}
        yield Suspect(line, reason), lines
    names, instructions = program.register_names(), program.instructions
    for register, routine, calls, writer, reader in overwrites(program, interrupts):
        reason = (
            f"{_routine_at(program, program.address_of(routine))} overwrites {names[register]}, which its caller still "
            f"needs: line {instructions[reader].line} reads it after the call on line {instructions[calls[0]].line}."
        )
        places = (instructions[call].line for call in calls)
        yield Suspect(instructions[writer].line, reason), {line: _keeping(program, line, register) for line in places}


def _renamed(text: str, old: str, new: str) -> str:
    return re.sub(REGISTER, lambda found: new if found[0].lower() == old else found[0], text)


def _keeping(program: Program, line: int, register: int) -> str:
    """The line of a call, with the register put aside in the word at address 0, which is below any data."""
    text = program.lines[line - 1]
    opcode = next(program.dialect.syntax.parse([text])).opcode
    assert opcode
    labels, call = text[: opcode.column - 1], text[opcode.column - 1 :]
    return f"{labels}sw ${register}, 0($0)\n{call}\nlw ${register}, 0($0)"


def _solves(attempt: Attempt, fields: list[Field]) -> bool:
    if not attempt.assembly().program:
        return False
    run = Run(attempt)
    try:
        return all(run.play(field).solved for field in fields)
    except GraderError:
        # A puzzle that fails on a program which nobody handed in must not stop the grading.
        return False
