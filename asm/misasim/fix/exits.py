"""The exit call of MARS and SPIM as a return, which needs the first `$31` and the first `$29`."""

from asm.flow.graph import Graph
from asm.misasim import spelling
from asm.misasim.fix.draft import opcode_of
from asm.misasim.parser import Statement
from asm.program import STACK_POINTER

_SERVICE, _EXIT = 2, 10


def asks_for_exit(statement: Statement) -> bool:
    """Whether it is `li $v0, 10`, however that is written."""
    name, texts = opcode_of(statement), [each.text for each in statement.operands]
    if name in ("addi", "addiu", "ori", "add", "addu") and len(texts) == 3 and spelling.register_meant(texts[1]) == 0:
        name, texts = "li", texts[::2]
    if name != "li" or len(texts) != 2:
        return False
    return spelling.register_meant(texts[0]) == _SERVICE and spelling.number(texts[1]) == _EXIT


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
