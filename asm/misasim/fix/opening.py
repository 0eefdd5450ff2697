"""How MARS and SPIM start a program: at `main`, and with zero in every register."""

from collections.abc import Iterator, Mapping

from asm.flow.blocks import RegisterSet, ends_block, reached, register_set, registers_read
from asm.flow.calls import callees, next_in_routine
from asm.flow.graph import Graph
from asm.interrupts import Interrupt
from asm.program import LINK, STACK_POINTER, Program

_EVERY_REGISTER = -1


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
