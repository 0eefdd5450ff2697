"""What assembly reads of a driver's, and what it leaves changed when the driver has called it."""

import re
from functools import cache

from asm.dialect import Control
from asm.machine.rewindable import Mark
from asm.program import DataLabels, Program
from harness.languages.assembly.linking import labels_in
from harness.languages.assembly.stepper import Stepper
from harness.parts.checked.program import Job, Tampering


def _data_labels(source: str, program: Program) -> set[str]:
    return labels_in(source.split("\n"), program.dialect) & program.data_labels.keys()


def first_peek(program: Program, job: Job) -> Tampering | None:
    """A label or a saved register of the driver's, which may hold the answer, and which the task does not name."""
    own = [each for each in program.instructions if each.line <= (program.own_lines or 0)]
    # Without a reference, a label that a case gives may be the only way to the input.
    allowed = set(re.findall(r"\w+", f"{job.starter} {job.reference}")) if job.reference else job.shared_names()
    labels = _data_labels(job.staff_text(), program) - _data_labels(job.solver.source, program) - allowed
    names, syntax = program.register_names(), program.dialect.syntax
    named = set(map(syntax.register, re.findall(r"\$\w+", f"{job.starter} {job.reference}")))
    unwritten = set(program.dialect.saved_registers) - {each.destination for each in own}
    unwritten &= {each.destination for each in program.instructions} - named
    for each in own:
        found = [*labels.intersection(re.findall(r"\w+", program.lines[each.line - 1].partition("#")[0]))]
        if found := found or [names[number] for number in unwritten.intersection(each.reads)]:
            return Tampering(each.line, f"uses the driver's {min(found)}")
    return None


def first_change(stepper: Stepper, job: Job) -> Tampering | None:
    """A call must come back to its place, with the driver's saved registers and one-word labels as they were.

    It may change a word whose address it is passed, or whose label the task names.
    """
    machine, program = stepper.machine, stepper.machine.program
    staffs = {index: each for index, each in enumerate(program.instructions) if each.line > (program.own_lines or 0)}
    targets = {index: program.index_at(each.value) for index, each in staffs.items() if each.control is Control.CALL}
    calls = {index for index, target in targets.items() if target not in staffs}
    names_of_registers = program.register_names()
    labels = DataLabels(program)
    names = _data_labels(job.staff_text(), program) - job.shared_names()
    extents = {name: labels.at(program.data_labels[name]) for name in names}
    words = {name: each.start for name, each in extents.items() if each and each.end - each.start == 4}

    @cache
    def needed_after(call: int) -> list[int]:
        """The saved registers that the driver's next mention reads, going on from its start in case it loops."""
        order = sorted(staffs, key=lambda index: (index <= call, index))
        is_read: dict[int | None, bool] = {}
        for each in map(staffs.__getitem__, reversed(order)):
            is_read |= {each.destination: False} | dict.fromkeys(each.reads, True)
        return [number for number in program.dialect.saved_registers if is_read.get(number)]

    def state(call: int) -> dict[str, int | None]:
        return {names_of_registers[number]: machine.register(number) for number in needed_after(call)} | {
            name: machine.word(address) for name, address in words.items()
        }

    machine.go_to(0)
    machine.mark(Mark(place) for index in calls for place in (index, index + 1) if place in staffs)
    open_calls: list[tuple[int, dict[str, int | None]]] = []
    while machine.executed < stepper.last_step:
        if open_calls and open_calls[-1][0] + 1 == machine.index:
            before, now = open_calls.pop()[1], state(machine.index - 1)
            if changed := [name for name, value in before.items() if value is not None and now[name] != value]:
                return Tampering(0, f"changes the driver's {min(changed)}")
        if machine.index in calls:
            passed = set(map(machine.register, program.dialect.argument_registers))
            kept = {
                name: value
                for name, value in state(machine.index).items()
                if name not in words or words[name] not in passed
            }
            open_calls.append((machine.index, kept))
        machine.run_to_mark(stepper.last_step)
    has_left = open_calls and machine.index in staffs
    return Tampering(0, "goes back to another place in the driver than its call") if has_left else None
