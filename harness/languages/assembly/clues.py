"""Clues to the cause of a fault: its callers, the last steps, where its values came from, and earlier overruns."""

from collections.abc import Iterator
from itertools import islice

from asm.dialect import HI
from asm.flow.blocks import register_copied
from asm.machine.rewindable import Mark
from asm.program import DataLabels, Extent, Instruction
from harness.languages.assembly.endless import at_its_loop
from harness.languages.assembly.narrator import Narrator
from harness.languages.assembly.places import Place, Register, Word
from harness.languages.assembly.stepper import Stepper
from harness.trials.faults import Clues, Executed, Fault, FaultKind, Origin, Overrun

_LAST_STEPS, _MOST_MOVES_OF_A_VALUE, _MOST_ORIGINS, _MOST_OVERRUNS = 5, 3, 4, 2

# Following a pointer back takes a few searches, and one routine may rightly store to many labels in turn.
_MOST_LOOKS, _MOST_LOOKS_AT_ONE_STORE, _MOST_HOPS = 48, 8, 12
# A search takes time for each instruction, so a longer program than this gets fewer looks.
_USUAL_LENGTH = 500


def with_callers(stepper: Stepper) -> list[Fault]:
    return [fault._replace(callers=stepper.callers_of(fault)) for fault in stepper.trial.faults]


def with_clues(stepper: Stepper) -> list[Fault]:
    """The trial's faults, with clues on the first of each kind. An overrun is a clue to the next such fault."""
    faults, narrator = with_callers(stepper), Narrator(stepper)
    # A breach of the conventions is reported at the end, where the last steps have nothing to do with it.
    if faults[0].kind is FaultKind.CONVENTION:
        return faults
    explained = sorted({fault.kind: index for index, fault in reversed(list(enumerate(faults)))}.values())
    end = stepper.step_of(faults[explained[-1]])
    strays = list(islice(overruns(stepper, narrator, end, narrator.labels), _MOST_OVERRUNS))
    for index in explained:
        fault = faults[index]
        step = stepper.step_of(fault)
        earlier = tuple(each for each in strays if each.store.step <= step)
        strays = strays[len(earlier) :]
        if fault.kind is FaultKind.STEP_LIMIT and (named := at_its_loop(stepper, narrator, fault)):
            fault, step = named
        last_steps = tuple(narrator.at(each) for each in range(max(0, step - _LAST_STEPS) + 1, step + 1))
        origins = tuple(_origins(stepper, narrator, fault, step))
        faults[index] = fault._replace(clues=Clues(last_steps, origins, earlier))
    return faults


def _origins(stepper: Stepper, narrator: Narrator, fault: Fault, step: int) -> Iterator[Origin]:
    stepper.go_to(step)
    if fault.move or not stepper.next_instruction:
        # The instruction at fault has run, and may have changed what it read.
        step -= 1
        stepper.go_to(step)
    for register in _involved(stepper, narrator, fault)[:_MOST_ORIGINS]:
        stepper.go_to(step)
        if (value := narrator.values(register)) and (writes := tuple(_writes(stepper, narrator, register))):
            yield Origin(value[0], writes)


def _involved(stepper: Stepper, narrator: Narrator, fault: Fault) -> list[Register]:
    if fault.kind is FaultKind.STACK_NOT_RESTORED:
        return [Register(stepper.machine.program.dialect.stack_pointer)]
    if not (fault.move or fault.stopped_the_program):
        return list(map(Register, stepper.judged_registers))
    return narrator.registers_read() if stepper.line == fault.line else []


def _writes(stepper: Stepper, narrator: Narrator, place: Place) -> Iterator[Executed]:
    """The last write to a place, and then the writes before it while the value was only being moved."""
    for _ in range(1 + _MOST_MOVES_OF_A_VALUE):
        if not (write := stepper.last_write(place)):
            return
        yield narrator.at(write.step)
        stepper.go_to(write.step - 1)
        instruction = stepper.machine.program.instructions[stepper.machine.index]
        if instruction.operation.group == "load" and (memory := narrator.memory_used()):
            place = memory
        elif (
            number := instruction.sources[0] if instruction.operation.group == "store" else register_copied(instruction)
        ) and number < HI:
            place = Register(number)
        else:
            return


def overruns(stepper: Stepper, narrator: Narrator, end: int, labels: DataLabels) -> Iterator[Overrun]:
    """Stores up to step `end` that ran from one label's data into another's: the first by each instruction.

    The machine allows them, and the harm shows much later. A store belongs to the label that is its offset, or else
    to the one from which its pointer was worked out.
    """
    machine = stepper.machine
    # Standard MIPS builds an address in halves, so a store's offset does not tell which label it means.
    if len(labels.extents) < 2 or machine.program.dialect.is_standard:
        return
    instructions, data = machine.program.instructions, range(labels.extents[0].start, labels.extents[-1].end)
    # Where each store may write unseen: under the label that is its offset, or else under the one that it wrote last.
    homes = {
        index: labels.at(each.value)
        for index, each in enumerate(instructions)
        if each.operation.group == "store" and each.sources[-1]
    }
    looks = dict.fromkeys(homes, 0)

    def has_left_home() -> bool:
        address = stepper.next_byte() if machine.index in homes else None
        return address is not None and address in data and labels.over(address) != homes[machine.index]

    stepper.go_to(0)
    looks_left = _MOST_LOOKS * _USUAL_LENGTH // max(_USUAL_LENGTH, len(instructions))
    while True:
        if looks_left <= 0:
            homes = {index: home for index, home in homes.items() if labels.at(instructions[index].value)}
        marks = [mark for index, home in homes.items() for mark in _marks(index, instructions[index], home, data)]
        if not stepper.run_until(marks, has_left_home, end):
            return
        index, step, address = machine.index, stepper.step + 1, stepper.next_byte() or 0
        store, landed = instructions[index], labels.over(address)
        assert landed is not None
        meant = labels.at(store.value) or _label_of_pointer(stepper, labels, data, came_from=homes[index])
        homes[index], looks[index], looks_left = landed, looks[index] + 1, looks_left - 1
        is_overrun = meant is not None and meant != landed
        if is_overrun or looks[index] == _MOST_LOOKS_AT_ONE_STORE:
            del homes[index]
        if meant and is_overrun:
            yield Overrun(narrator.at(step), meant.name, meant.end - meant.start, address - meant.start, landed.name)
        stepper.go_to(step)


def _marks(index: int, store: Instruction, home: Extent | None, data: range) -> list[Mark]:
    others = [range(data.start, home.start), range(home.end, data.stop)] if home else [data]
    return [Mark(index, store.sources[-1], each[0] - store.value, each[-1] - store.value) for each in others if each]


def _label_of_pointer(stepper: Stepper, labels: DataLabels, data: range, came_from: Extent | None) -> Extent | None:
    """The label that the next store's pointer came from. None if it is unknown, or seems to be left on purpose."""
    store, address = stepper.machine.program.instructions[stepper.machine.index], stepper.next_byte() or 0
    label = _label_behind(stepper, labels, Register(store.sources[-1]), data)
    if not label:
        return None
    counts_down_from_an_end = address < label.start
    has_one_base_for_all = address - store.value == label.start and came_from != label
    return None if counts_down_from_an_end or has_one_base_for_all else label


def _label_behind(stepper: Stepper, labels: DataLabels, place: Place, data: range) -> Extent | None:
    """Follows a pointer back through sums, copies and memory to a label. None if it cannot be told."""
    machine = stepper.machine
    # These only move the pointer on, and may have run a million times.
    strides: set[int] = set()
    for _ in range(_MOST_HOPS):
        if not (write := stepper.last_write(place, passing_over=strides)):
            return labels.at(place.value(machine) or 0) if isinstance(place, Word) else None
        stepper.go_to(write.step - 1)
        instruction = machine.program.instructions[machine.index]
        pointers = [Register(each) for each in instruction.sources if (machine.register(each) or 0) in data]
        if instruction.operation.width == 4 and instruction.destination:
            place = Word(stepper.next_byte() or 0)
        elif instruction.operation.width == 4:
            place = Register(instruction.sources[0])
        elif instruction.operation.native not in ("addu", "subu", "or") or pointers[1:]:
            return None
        elif not pointers:
            return labels.at(instruction.value)
        elif pointers == [place]:
            strides.add(machine.index)
        else:
            place = pointers[0]
    return None
