"""From a failed trial's symptoms to their causes: the calls that led to each fault, and clues for those shown."""

from collections.abc import Iterator
from itertools import islice

from asm.flow.blocks import register_copied
from harness.languages.assembly.narrating import Narrator
from harness.languages.assembly.overruns import overruns
from harness.languages.assembly.places import Place, Register
from harness.languages.assembly.stepper import Stepper
from harness.model.faults import Clues, Executed, Fault, FaultKind, Origin

_LAST_STEPS, _MOST_MOVES_OF_A_VALUE, _MOST_ORIGINS, _MOST_OVERRUNS = 5, 3, 4, 2


def with_callers(stepper: Stepper) -> list[Fault]:
    return [fault._replace(callers=stepper.callers_of(fault)) for fault in stepper.trial.faults]


def with_clues(stepper: Stepper) -> list[Fault]:
    """The trial's faults, with clues on the first of each kind. An overrun is a clue to the next such fault."""
    faults, narrator = with_callers(stepper), Narrator(stepper)
    explained = sorted({fault.kind: index for index, fault in reversed(list(enumerate(faults)))}.values())
    strays = list(islice(overruns(stepper, narrator, stepper.step_of(faults[explained[-1]])), _MOST_OVERRUNS))
    for index in explained:
        fault = faults[index]
        step = stepper.step_of(fault)
        last_steps = tuple(narrator.at(each) for each in range(max(0, step - _LAST_STEPS) + 1, step + 1))
        earlier = tuple(each for each in strays if each.store.step <= step)
        strays = strays[len(earlier) :]
        faults[index] = fault._replace(clues=Clues(last_steps, tuple(_origins(stepper, narrator, fault)), earlier))
    return faults


def _origins(stepper: Stepper, narrator: Narrator, fault: Fault) -> Iterator[Origin]:
    step = stepper.step_of(fault)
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
        ):
            place = Register(number)
        else:
            return
