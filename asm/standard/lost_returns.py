"""The likely cause of a run that goes astray: a return address that a call overwrote, or a missing exit."""

from asm.dialect import Control
from asm.flow.control import callees, reached, successors
from asm.machine.faults import Halt
from asm.program import Program, place_of
from asm.standard.conventions import SystemCalls

# The faults that a return to the wrong place leads to.
_SYMPTOMS = ("step-limit", "output-limit", "overflow", "bad-address")
_MOST_CALLS = 200


def with_lost_return(program: Program, halt: Halt, last_line: int | None = None) -> Halt:
    """Replaces the tip if the fault lies on a path from a call to a return that never restores the return address."""
    if halt.kind not in _SYMPTOMS:
        return halt
    instructions, link, system = program.instructions, program.dialect.link, SystemCalls(program)
    starts = callees(program, range(len(instructions)))

    def following(index: int) -> list[int]:
        may_exit = system.exits(index) or system.services.get(index, 0) is None
        return [] if may_exit else successors(program, index, over_calls=True)

    def onward(index: int) -> list[int]:
        each = instructions[index]
        restores = each.control is not Control.CALL and link in each.writes
        return [] if restores else following(index)

    calls = [index for index, each in enumerate(instructions[:-1]) if each.control is Control.CALL]
    for call in calls[:_MOST_CALLS]:
        after = reached([call + 1], onward)
        returns = [each for each in after if instructions[each].control is Control.INDIRECT]
        lines = {instructions[each].line for each in after}
        path = after | {call}
        fallen = [each for each in sorted(after & starts) if each - 1 in path and each in following(each - 1)]
        if halt.line not in lines or not (fallen or any(instructions[each].sources == (link,) for each in returns)):
            continue
        if last_line is not None and max(lines) > last_line:
            continue
        if fallen:
            line = place_of(instructions[fallen[0]].line, program.files)[1]
            tip = f"The program runs on into the routine on line {line}. End it first with li $v0, 10 and syscall."
        else:
            line = place_of(instructions[call].line, program.files)[1]
            tip = f"The call on line {line} overwrites $ra. Keep $ra on the stack, and load it before jr $ra."
        return halt._replace(tip=tip)
    return halt
