"""How MARS and SPIM start and end a program: at `main` with zero in every register, and with a system call."""

from collections.abc import Iterator, Mapping

from asm.dialect import Statement
from asm.flow.blocks import RegisterSet, ends_block, reached, register_set, registers_read
from asm.flow.calls import callees, next_in_routine
from asm.flow.graph import Graph
from asm.interrupts import Interrupt
from asm.misasim import syntax
from asm.misasim.dialect import LINK, STACK_POINTER
from asm.misasim.fix.draft import opcode_of
from asm.program import Program

_EVERY_REGISTER = -1

_SERVICE, _EXIT = 2, 10


def main_below(program: Program) -> int | None:
    """The index of `main`, unless the program starts there or its first jump goes there."""
    main = program.index_at(program.code_labels.get("main", 0))
    first_jump = next((index for index, each in enumerate(program.instructions) if ends_block(each)), None)
    return None if not main or (first_jump is not None and program.target_of(first_jump) == main) else main


def is_reached_from_the_top(graph: Graph, goal: int) -> bool:
    program = graph.program

    def places(*labels: str | None) -> list[int]:
        found = (program.index_at(program.code_labels.get(label or "", 0)) for label in labels)
        return [each for each in found if each is not None]

    def onward(index: int) -> list[int]:
        direct = [each for each in graph.successors[index] if each != graph.after_jr]
        after_call = next_in_routine(program, index) if program.instructions[index].name == "jal" else []
        return direct + after_call + places(graph.label_named(index))

    return goal in reached([0], onward) or goal in places(*graph.labels_in_data)


def early_reads(graph: Graph, interrupts: Mapping[int, Interrupt]) -> Iterator[tuple[int, int]]:
    """Each instruction, with a register that it may read before any line has written it."""
    for index, written in sorted(_surely_written(graph).items()):
        for register in registers_read(graph.program.instructions[index], interrupts):
            if register_set([register]) & ~written:
                yield index, register


def _surely_written(graph: Graph) -> dict[int, RegisterSet]:
    """Before each instruction that can run. Unlike in the graph, a call returns only to its own caller."""
    program, instructions = graph.program, graph.program.instructions
    routines = {
        start: reached([start], lambda index: next_in_routine(program, index))
        for start in callees(program, range(len(instructions)))
    }
    exits = {start: [each for each in body if instructions[each].name == "jr"] for start, body in routines.items()}
    named = {graph.label_named(index) for index, each in enumerate(instructions) if not ends_block(each)}
    taken = [program.index_at(program.code_labels.get(each or "", 0)) for each in named | graph.labels_in_data]
    found, before = {0: register_set([STACK_POINTER, LINK])}, None

    def arrive(index: int | None, written: RegisterSet) -> None:
        if index is not None and index < len(instructions):
            found[index] = found.get(index, _EVERY_REGISTER) & written

    while found != before:
        before = dict(found)
        for index, each in enumerate(instructions):
            if index not in found:
                continue
            after = found[index] | graph.writes[index]
            for later in taken if each.name == "jr" and each.sources[0] else graph.successors[index]:
                arrive(later, after)
            if each.name == "jal" and (callee := program.target_of(index)) is not None:
                for place in exits[callee]:
                    if place in found and instructions[place].sources[0]:
                        arrive(index + 1, after | found[place])
    return found


def asks_for_exit(statement: Statement) -> bool:
    """Whether it is `li $v0, 10`, however that is written."""
    name, texts = opcode_of(statement), [each.text for each in statement.operands]
    if name in ("addi", "addiu", "ori", "add", "addu") and len(texts) == 3 and syntax.register_meant(texts[1]) == 0:
        name, texts = "li", texts[::2]
    if name != "li" or len(texts) != 2:
        return False
    return syntax.register_meant(texts[0]) == _SERVICE and syntax.number(texts[1]) == _EXIT


def level_exits(graph: Graph) -> set[int]:
    """The instructions outside all routines at which `$29` is sure to be where it started."""
    instructions = graph.program.instructions
    # Whether each instruction is in a routine, and how far $29 has moved since that began.
    states: dict[int, tuple[bool, int]] = {}
    waiting = [(0, (False, 0))]
    while waiting:
        index, state = waiting.pop()
        if index in states or index == graph.after_jr:
            if states.get(index, state) != state:
                return set()
            continue
        states[index] = in_routine, moved = state
        each = instructions[index]
        if graph.writes[index] >> STACK_POINTER & 1:
            if each.name not in ("addi", "addiu") or each.sources != (STACK_POINTER,):
                return set()
            moved += each.value
        if each.name == "jr" and each.sources[0] and (moved or not in_routine):
            return set()
        if each.name == "jal":
            waiting += [(index + 1, state), *((callee, (True, 0)) for callee in graph.successors[index])]
        else:
            waiting += [(later, (in_routine, moved)) for later in graph.successors[index]]
    return {index for index, state in states.items() if state == (False, 0)}
