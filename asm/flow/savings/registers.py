"""Savings in registers: results that nothing uses, and two registers that are never needed at the same time."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import permutations

from asm.flow.blocks import RegisterSet, register_copied, register_set
from asm.flow.control import reached
from asm.flow.graph import Web, members
from asm.flow.savings.saving import Measured, Saving, capitalised

# The bit of Hi and Lo in a set of registers.
_HI_LO = 0


def unused_results(measured: Measured) -> Iterator[Saving]:
    """Savings that delete instructions whose results are never used. Those that feed only each other go together."""
    graph, count = measured.graph, len(measured.instructions)

    def inputs(node: int | Web) -> Sequence[int | Web]:
        if isinstance(node, Web):
            return node.writers
        registers = [*members(graph.reads[node]), *[_HI_LO] * (graph.reads[node] >> _HI_LO & 1)]
        return [graph.webs(register)[node] for register in registers]

    starts: list[int | Web] = [count, *(index for index in range(count) if _must_stay(measured, index))]
    needed = reached(starts, inputs)
    neighbours: defaultdict[int | Web, list[int | Web]] = defaultdict(list)
    unused: list[int | Web] = [index for index in range(count) if index not in needed]
    for node in reached(unused, lambda node: [each for each in inputs(node) if each not in needed]):
        for each in inputs(node):
            if each not in needed:
                neighbours[node].append(each)
                neighbours[each].append(node)
    for node in unused:
        if node not in needed:
            together = reached([node], neighbours.__getitem__)
            needed |= together
            deleted = sorted(each for each in together if isinstance(each, int))
            if any(measured.executions[each] for each in deleted):
                yield Saving(_text(measured, deleted), tuple(deleted))


def _must_stay(measured: Measured, index: int) -> bool:
    each = measured.instructions[index]
    return each.operation.group == "jump" or not measured.graph.writes[index] or not measured.can_delete(index)


def _text(measured: Measured, deleted: list[int]) -> str:
    destinations = (measured.instructions[index].destination for index in deleted)
    names = ", ".join(dict.fromkeys(f"${each}" if each else "Hi and Lo" for each in destinations))
    puts, elsewhere = ("put", " anywhere else") if deleted[1:] else ("puts", "")
    found = f"What {measured.lines(deleted)} {puts} in {names} is never used{elsewhere}"
    return f"{found}. {capitalised(measured.deletion(deleted))}."


def shared_registers(measured: Measured, left_alone: RegisterSet) -> Iterator[Saving]:
    """Savings that merge two registers. No register is in two of them, so they can all be made together."""
    graph = measured.graph
    ran = [each for each in members(graph.written) if any(measured.executions[index] for index in graph.writers[each])]
    # For each register, those that are needed after it is written. A copy does not disturb what it copies.
    disturbs = dict.fromkeys(ran, 0)
    copies: dict[frozenset[int], list[int]] = {}
    for register in ran:
        for index in graph.writers[register]:
            copied = register_copied(measured.instructions[index])
            copied = None if copied and graph.label_named(index) else copied
            disturbs[register] |= graph.live_after[index] & ~register_set([copied or 0])
            if copied and copied != register and measured.can_delete(index):
                copies.setdefault(frozenset((register, copied)), []).append(index)

    def copying(pair: tuple[int, int]) -> int:
        return sum(measured.executions[index] for index in copies.get(frozenset(pair), ()))

    taken = left_alone | register_set(measured.special_registers)
    # Of two that are alike, the one that fewer lines write is given up.
    for old, new in sorted(permutations(ran, 2), key=lambda pair: (-copying(pair), len(graph.writers[pair[0]]))):
        if taken & register_set([old, new]) or (graph.reserved | disturbs[new]) >> old & 1 or disturbs[old] >> new & 1:
            continue
        taken |= register_set([old, new])
        deleted = sorted(copies.get(frozenset((old, new)), ()))
        text = f"${old} and ${new} never need to hold different values at once. Write ${new} for every ${old}"
        text += f"; {measured.deletion(deleted)}, which would copy it to itself" if deleted else ""
        yield Saving(f"{text}.", tuple(deleted), renamed=(old, new))
