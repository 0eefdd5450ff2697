"""How MARS and SPIM start and end a program: at `main` with zero in every register, and with a system call."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from operator import and_

from asm.dialect import Statement
from asm.flow.blocks import RegisterSet, ends_block, register_set, registers_read
from asm.flow.control import callees, reached, solve, successors
from asm.flow.graph import Graph
from asm.interrupts import Interrupt
from asm.misasim import syntax
from asm.misasim.dialect import LINK, STACK_POINTER
from asm.misasim.fix.draft import opcode_of
from asm.program import Program

_SERVICE, _EXIT = 2, 10
# Whether an instruction is in a routine, and how far $29 has moved since that began. None if that is not certain.
_Level = tuple[bool, int] | None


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
        after_call = successors(program, index, over_calls=True)
        return successors(program, index) + after_call + places(graph.label_named(index))

    return goal in reached([0], onward) or goal in places(*graph.labels_in_data)


def early_reads(graph: Graph, interrupts: Mapping[int, Interrupt]) -> Iterator[tuple[int, int]]:
    """Each instruction, with a register that it may read before any line has written it."""
    for index, written in sorted(_surely_written(graph).items()):
        for register in registers_read(graph.program.instructions[index], interrupts):
            if register_set([register]) & ~written:
                yield index, register


def _surely_written(graph: Graph) -> dict[int, RegisterSet]:
    """The registers written on every way to each instruction that can run. A routine returns only to its caller."""
    program, instructions = graph.program, graph.program.instructions
    routines = {
        start: reached([start], lambda index: successors(program, index, over_calls=True))
        for start in callees(program, range(len(instructions)))
    }
    exits = {start: [each for each in body if instructions[each].name == "jr"] for start, body in routines.items()}
    named = {graph.label_named(index) for index, each in enumerate(instructions) if not ends_block(each)}
    taken = [program.index_at(program.code_labels.get(each or "", 0)) for each in named | graph.labels_in_data]
    found = {0: register_set([STACK_POINTER, LINK])}
    # For each call and each return, the pairs of a call and one of its routine's returns that it belongs to.
    pairs = defaultdict(list)
    for call in range(len(instructions)):
        for place in (place for start in callees(program, [call]) for place in exits[start]):
            if instructions[place].sources[0] and call + 1 < len(instructions):
                pairs[call].append((call, place))
                pairs[place].append((call, place))

    def onward(index: int, written: RegisterSet) -> Iterator[tuple[int, RegisterSet]]:
        is_return = graph.after_indirect in graph.successors[index]
        for later in taken if is_return else graph.successors[index]:
            if later is not None:
                yield later, written | graph.writes[index]
        for call, place in pairs[index]:
            if call in found and place in found:
                yield call + 1, found[call] | graph.writes[call] | found[place]

    return solve(found, onward, and_)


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

    def onward(index: int, level: _Level) -> list[tuple[int, _Level]]:
        if level is None:
            return []
        (in_routine, moved), each = level, instructions[index]
        if graph.writes[index] >> STACK_POINTER & 1:
            if each.name not in ("addi", "addiu") or each.sources != (STACK_POINTER,):
                return [(index, None)]
            moved += each.value
        if each.name == "jr" and each.sources[0] and (moved or not in_routine):
            return [(index, None)]
        following = [(later, (in_routine, moved)) for later in successors(graph.program, index, over_calls=True)]
        return [*following, *((callee, (True, 0)) for callee in callees(graph.program, [index]))]

    levels: dict[int, _Level] = {0: (False, 0)}
    solve(levels, onward, lambda first, second: first if first == second else None)
    return set() if None in levels.values() else {index for index, level in levels.items() if level == (False, 0)}
