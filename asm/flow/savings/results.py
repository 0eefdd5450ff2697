"""Results that nothing uses, such as a counter that only counts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from asm.flow.blocks import reached
from asm.flow.graph import Web, members
from asm.flow.savings.saving import Measured, Saving, capitalised

# The bit of Hi and Lo in a set of registers.
_HI_LO = 0


def unused_results(measured: Measured) -> Iterator[Saving]:
    """Instructions that feed only each other go together, since one alone would read an undefined register."""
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
