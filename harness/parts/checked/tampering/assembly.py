"""Goes through the calls that a driver in assembly made to the student's code, to see what each left changed."""

import re

from asm.dialect import Control
from asm.machine.rewindable import Mark
from asm.program import DataLabels
from harness.languages.assembly.stepper import Stepper
from harness.parts.checked.program import Job, Use
from harness.parts.checked.tampering.task import shared_names, staff_text


def first_change(stepper: Stepper, job: Job) -> Use | None:
    """A call must come back to its place, with the driver's saved registers and one-word labels as they were.

    It may change a word whose address it is passed, or whose label the task names.
    """
    machine, program = stepper.machine, stepper.machine.program
    staffs = {index: each for index, each in enumerate(program.instructions) if each.line > (program.own_lines or 0)}
    targets = {index: program.index_at(each.value) for index, each in staffs.items() if each.control is Control.CALL}
    calls = {index for index, target in targets.items() if target not in staffs}
    registers = {number for each in staffs.values() for number in each.reads} & set(program.dialect.saved_registers)
    labels = DataLabels(program)
    names = (set(re.findall(r"(\w+)\s*:", staff_text(job))) - shared_names(job)) & program.data_labels.keys()
    extents = {name: labels.at(program.data_labels[name]) for name in names}
    words = {name: each.start for name, each in extents.items() if each and each.end - each.start == 4}

    def state() -> dict[str, int | None]:
        return {f"${number}": machine.register(number) for number in registers} | {
            name: machine.word(address) for name, address in words.items()
        }

    machine.go_to(0)
    machine.mark(Mark(place) for index in calls for place in (index, index + 1) if place in staffs)
    open_calls: list[tuple[int, dict[str, int | None]]] = []
    while machine.executed < stepper.last_step:
        if open_calls and open_calls[-1][0] + 1 == machine.index:
            before, now = open_calls.pop()[1], state()
            if changed := [name for name, value in before.items() if value is not None and now[name] != value]:
                return Use(0, f"changes the driver's {min(changed)}")
        if machine.index in calls:
            passed = set(map(machine.register, program.dialect.argument_registers))
            kept = {name: value for name, value in state().items() if name not in words or words[name] not in passed}
            open_calls.append((machine.index, kept))
        machine.run_to_mark(stepper.last_step)
    has_left = open_calls and machine.index in staffs
    return Use(0, "goes back to another place in the driver than its call") if has_left else None
