"""What assembly reads of a driver's, and what it leaves changed when the driver has called it."""

import re
from functools import cache

from asm.dialect import Control
from asm.flow.blocks import register_copied
from asm.flow.conventions import ignores_its_register
from asm.machine.machine import Machine
from asm.machine.rewindable import Mark
from asm.program import DataLabels, Instruction, Program
from harness.languages.assembly.linking import labels_in, words_in
from harness.languages.assembly.places import Place, Register, Word
from harness.languages.assembly.stepper import Stepper
from harness.parts.checked.program import Job, Tampering

_STRING = re.compile(r"(\w+)\s*:\s*\.ascii", re.IGNORECASE)
_MOST_STEPS, _LONGEST_STRING = 2000, 100


def _data_labels(source: str, program: Program) -> set[str]:
    return labels_in(source.split("\n"), program.dialect) & program.data_labels.keys()


def first_label_used(program: Program, job: Job) -> Tampering | None:
    """A label of the driver's, which may hold the answer, and which the task does not name."""
    # Without a reference, a label that a case gives may be the only way to the input.
    allowed = words_in(f"{job.starter}\n{job.reference}") if job.reference else job.shared_names()
    labels = _data_labels(job.staff_text(), program) - _data_labels(job.solver.source, program) - allowed
    for line in sorted({each.line for each in program.instructions if each.line <= (program.own_lines or 0)}):
        if found := labels & words_in(program.lines[line - 1].partition("#")[0]):
            return Tampering(line, f"uses the driver's {min(found)}")
    return None


def first_register_used(stepper: Stepper, job: Job) -> Tampering | None:
    """A value that the driver left in a register which the task does not name. To save and restore it is no use."""
    machine, program = stepper.machine, stepper.machine.program
    (staffs, calls), dialect = _staffs_and_calls(program), program.dialect
    # Without a reference, the input may be in any register but a saved one.
    registers = set(range(len(dialect.registers)) if job.reference else dialect.saved_registers)
    registers &= {each.destination for each in staffs.values()}
    registers -= {dialect.stack_pointer, dialect.link, dialect.result_register}
    registers -= set(map(dialect.syntax.register, re.findall(r"\$\w+", f"{job.starter} {job.reference}")))
    machine.go_to(0)
    machine.mark(Mark(at) for at in range(len(program.instructions)) if at in calls or at not in staffs)
    # By each register or word that holds such a value, the register that it was left in.
    sources: dict[Place, int] = {}
    for _ in range(_MOST_STEPS if registers else 0):
        if machine.executed >= stepper.last_step:
            break
        each = program.instructions[machine.index]
        if machine.index in calls:
            sources = {Register(number): number for number in registers if machine.register(number)}
        used, moved, written = _moves(each, stepper.next_address())
        if Register(dialect.result_register) in written:
            used += moved
        if found := [sources[place] for place in used if place in sources]:
            return Tampering(each.line, f"uses the driver's {program.register_names()[found[0]]}")
        source = next((sources[place] for place in moved if place in sources), 0)
        sources = {place: number for place, number in sources.items() if place not in written}
        sources |= dict.fromkeys(written, source) if source else {}
        machine.run_to_mark(stepper.last_step)
    return None


def _moves(instruction: Instruction, address: int | None) -> tuple[list[Place], list[Place], list[Place]]:
    """The places that it computes with, those that it only copies, and those that it writes."""
    read, written = (list[Place](map(Register, each)) for each in (instruction.reads, instruction.writes))
    if ignores_its_register(instruction):
        return [], [], written
    if address is None:
        return ([], read, written) if register_copied(instruction) else (read, [], written)
    return (read, [Word(address)], written) if written else (read[-1:], read[:-1], [Word(address)])


def _staffs_and_calls(program: Program) -> tuple[dict[int, Instruction], set[int]]:
    """The staff's instructions by their indexes, and those of them that call the student's code."""
    staffs = {index: each for index, each in enumerate(program.instructions) if each.line > (program.own_lines or 0)}
    calls = (index for index, each in staffs.items() if each.control is Control.CALL)
    return staffs, {index for index in calls if program.index_at(staffs[index].value) not in staffs}


def _content(machine: Machine, extent: range) -> int | bytes | None:
    if not machine.program.dialect.is_standard:
        return machine.word(extent.start)
    return machine.read(extent.start, min(len(extent), _LONGEST_STRING))


def first_change(stepper: Stepper, job: Job) -> Tampering | None:
    """A call must come back to its place, with the driver's saved registers, strings and one-word labels as they were.

    It may change a label that the task names, or whose address it is passed or the driver's data holds.
    """
    machine, program = stepper.machine, stepper.machine.program
    staffs, calls = _staffs_and_calls(program)
    names_of_registers = program.register_names()
    labels, strings = DataLabels(program), _STRING.findall(job.staff_text())
    names = _data_labels(job.staff_text(), program) - job.shared_names()
    extents = {name: range(each.start, each.end) for name in names if (each := labels.at(program.data_labels[name]))}
    pointers = set(program.data.values())
    guarded = {
        name: each
        for name, each in extents.items()
        if len(each) == 4 or (name in strings and each.start not in pointers)
    }

    @cache
    def needed_after(call: int) -> list[int]:
        """The saved registers that the driver's next mention reads, going on from its start in case it loops."""
        order = sorted(staffs, key=lambda index: (index <= call, index))
        is_read: dict[int | None, bool] = {}
        for each in map(staffs.__getitem__, reversed(order)):
            is_read |= {each.destination: False} | dict.fromkeys(each.reads, True)
        return [number for number in program.dialect.saved_registers if is_read.get(number)]

    def state(call: int) -> dict[str, object]:
        registers = {names_of_registers[number]: machine.register(number) for number in needed_after(call)}
        return registers | {name: _content(machine, each) for name, each in guarded.items()}

    machine.go_to(0)
    machine.mark(Mark(place) for index in calls for place in (index, index + 1) if place in staffs)
    open_calls: list[tuple[int, dict[str, object]]] = []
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
                if not any(each in guarded.get(name, ()) for each in passed if each)
            }
            open_calls.append((machine.index, kept))
        machine.run_to_mark(stepper.last_step)
    has_left = open_calls and machine.index in staffs
    return Tampering(0, "goes back to another place in the driver than its call") if has_left else None
