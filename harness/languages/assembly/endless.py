"""The loop that a program was still in when it passed a limit, and what that loop's exit tests."""

import re
from typing import NamedTuple

from asm.dialect import Control
from asm.flow.control import callees, successors
from asm.flow.habits import with_callees
from asm.machine.rewindable import Mark
from harness.languages.assembly.narrator import Narrator
from harness.languages.assembly.places import Register
from harness.languages.assembly.stepper import Stepper
from harness.trials.faults import MOST_CALLERS, Fault, Value

# Each block that is found marks all the others again.
_LONGEST_PROGRAM = 1000
_VALUES_AT_THE_STOP = re.compile(r" \(here [^()]*\)")


class Named(NamedTuple):
    fault: Fault
    # At this step the loop's exit is about to run for the last time.
    step: int


def at_its_loop(stepper: Stepper, narrator: Narrator, fault: Fault) -> Named | None:
    """The fault, moved to the exit of the outermost loop that went round in the second half of the run."""
    machine, program = stepper.machine, stepper.machine.program
    stepper.go_to(stepper.last_step)
    if len(program.instructions) > _LONGEST_PROGRAM or machine.stray_return():
        return None
    running = _running(stepper)
    own = running - with_callees(program, callees(program, running))
    loops = [range(to, index + 1) for index in sorted(own) for to in successors(program, index, True) if to in own]
    if not (loop := max(filter(None, loops), key=len, default=None)):
        return None
    exits = [
        index
        for index in sorted(own, key=lambda each: (each != loop[-1], each not in loop, each))
        if program.instructions[index].control is Control.BRANCH
        and any(to not in running and to not in loop for to in successors(program, index))
    ]
    place = exits[0] if exits else loop[-1]
    if not stepper.run_to_last([Mark(place)], lambda: machine.index == place, stepper.last_step * 3 // 4):
        return None
    step, line, callers = stepper.step, stepper.line, tuple(stepper.callers(MOST_CALLERS))
    first, last = (program.instructions[index].line for index in (loop[0], loop[-1]))
    label = program.labels_of_code().get(program.address_of(loop[0]))
    where = f"line {first}" if first == last else f"lines {first}-{last}"
    ending = _exit_test(stepper, narrator, running) if exits else "No branch that runs in it leads out."
    tip = f"The loop {f'at {label} ({where})' if label else f'on {where}'} never ended. {ending}"
    message = _VALUES_AT_THE_STOP.sub("", fault.message)
    return Named(fault._replace(message=message, tip=tip, line=line, callers=callers), step)


def _running(stepper: Stepper) -> set[int]:
    """The instructions that ran in the second half of the run."""
    machine, instructions = stepper.machine, stepper.machine.program.instructions
    found: set[int] = set()
    stepper.go_to(stepper.last_step // 2)
    while stepper.run_until(
        [Mark(index) for index in range(len(instructions)) if index not in found],
        lambda: machine.index not in found,
        stepper.last_step,
    ):
        for index in range(machine.index, len(instructions)):
            found.add(index)
            if instructions[index].control is not Control.NEXT:
                break
    return found


def _exit_test(stepper: Stepper, narrator: Narrator, running: set[int]) -> str:
    """Follows a branch on the result of a comparison back to what was compared."""
    step, program = stepper.step, stepper.machine.program
    tested = narrator.registers_read()
    test = narrator.at(step + 1)
    sentence = f"Its exit on line {test.line} tests {_listed(test.read) or 'no register'}"
    stepper.go_to(step)
    if len(tested) == 1 and (write := stepper.last_write(tested[0])):
        stepper.go_to(write.step - 1)
        if stepper.machine.index in running and program.instructions[stepper.machine.index].name.startswith("slt"):
            tested = narrator.registers_read()
            test = narrator.at(write.step)
            sentence += f", from line {test.line} ({test.text}) with {_listed(test.read) or 'no register'}"
    written = {Register(number) for index in running for number in narrator.effects[index].writes}
    if test.read and written.isdisjoint(tested):
        return f"{sentence}. No line that runs in the loop writes {' or '.join(each.place for each in test.read)}."
    return f"{sentence}."


def _listed(values: tuple[Value, ...]) -> str:
    return " and ".join(f"{each.place} = {each.value}" for each in values)
