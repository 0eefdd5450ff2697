"""Two registers that are never needed at the same time, and so could be one."""

from collections.abc import Iterator
from itertools import permutations

from asm.flow.blocks import RegisterSet, register_copied, register_set
from asm.flow.graph import members
from asm.flow.savings.saving import Measured, Saving
from asm.program import LINK, STACK_POINTER


def shared_registers(measured: Measured, left_alone: RegisterSet) -> Iterator[Saving]:
    """No register is in two of them, so that they can all be made together."""
    graph = measured.graph
    ran = [each for each in members(graph.written) if any(measured.executions[index] for index in graph.writers[each])]
    # For each register, those that are needed after it is written. A copy does not disturb what it copies.
    disturbs = dict.fromkeys(ran, 0)
    copies: dict[frozenset[int], list[int]] = {}
    for register in ran:
        for index in graph.writers[register]:
            copied = None if graph.label_named(index) else register_copied(measured.instructions[index])
            disturbs[register] |= graph.live_after[index] & ~register_set([copied or 0])
            if copied and copied != register and measured.can_delete(index):
                copies.setdefault(frozenset((register, copied)), []).append(index)

    def copying(pair: tuple[int, int]) -> int:
        return sum(measured.executions[index] for index in copies.get(frozenset(pair), ()))

    taken = left_alone | register_set([STACK_POINTER, LINK])
    # Of two that are alike, the one that fewer lines write is given up.
    for old, new in sorted(permutations(ran, 2), key=lambda pair: (-copying(pair), len(graph.writers[pair[0]]))):
        if taken & register_set([old, new]) or (graph.reserved | disturbs[new]) >> old & 1 or disturbs[old] >> new & 1:
            continue
        taken |= register_set([old, new])
        deleted = sorted(copies.get(frozenset((old, new)), ()))
        text = f"${old} and ${new} never need to hold different values at once. Write ${new} for every ${old}"
        text += f"; {measured.deletion(deleted)}, which would copy it to itself" if deleted else ""
        yield Saving(f"{text}.", tuple(deleted), renamed=(old, new))
