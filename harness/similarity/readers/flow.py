"""Which steps can run, where each operand gets its value, and which branches decide whether a step runs."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import repeat
from operator import or_

from asm.flow.control import solve
from harness.similarity.readers.steps import END, START, Step

# These bound the work on a tangled program. What lies past them is left out.
_MOST_PASSES = 20
MOST_SOURCES = 12
_MOST_DECIDERS = 6


def running_order(successors: Sequence[Sequence[int]], start: int) -> list[int]:
    """What can be reached, each before its successors except round a loop (reverse postorder)."""
    order, seen, path = [], {start}, [(start, iter(successors[start]))]
    while path:
        for following in path[-1][1]:
            if following not in seen:
                seen.add(following)
                path.append((following, iter(successors[following])))
                break
        else:
            order.append(path.pop()[0])
    return order[::-1]


class Flow:
    def __init__(self, steps: list[Step]) -> None:
        self.steps = steps
        self.order = running_order([step.successors for step in steps], START)
        self._before: list[list[int]] = [[] for _ in steps]
        for index in self.order:
            for following in steps[index].successors:
                self._before[following].append(index)
        # For each operand of each step, the steps that may have written it. A constant has none.
        self.sources = self._reaching_definitions()

    def _reaching_definitions(self) -> dict[int, list[tuple[int, ...]]]:
        steps = self.steps
        writers: defaultdict[object, list[int]] = defaultdict(list)
        for index in self.order:
            if steps[index].target:
                writers[steps[index].target].append(index)
        masks = {name: sum(1 << index for index in each) for name, each in writers.items() if len(each) > 1}

        def onward(index: int, reaching: int) -> Iterable[tuple[int, int]]:
            step = steps[index]
            if step.target in masks:
                reaching = (reaching if step.may_keep else reaching & ~masks[step.target]) | 1 << index
            return zip(step.successors, repeat(reaching))

        rank = {index: position for position, index in enumerate(self.order)}
        entering = solve(dict.fromkeys(self.order, 0), onward, or_, rank.__getitem__, _MOST_PASSES)
        return {
            index: [
                _members(entering[index] & masks[operand]) if operand in masks else tuple(writers.get(operand, ()))
                for operand in steps[index].operands
            ]
            for index in self.order
        }

    def deciders(self) -> defaultdict[int, list[tuple[int, int]]]:
        """For each step, the branches that it depends on and the way that each must go (control dependence)."""
        joins = self._joins()
        found: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)
        for index in self.order:
            successors = self.steps[index].successors
            for way, step in enumerate(successors if len(successors) > 1 else ()):
                while step not in (joins[index], END) and len(found[step]) < _MOST_DECIDERS:
                    found[step].append((index, way))
                    step = joins[step]
        return found

    def _joins(self) -> dict[int, int]:
        """The first step that every path from a step to the end passes (its immediate postdominator)."""
        before = [each.copy() for each in self._before]
        successors = [step.successors for step in self.steps]
        ending = set(running_order(before, END))
        # A loop that never ends is given a way out, since the analysis walks back from the end.
        for position, index in reversed(list(enumerate(self.order))):
            if index not in ending and self.order[position + 1 : position + 2] != successors[index][:1]:
                before[END].append(index)
                successors[index] = [*successors[index], END]
        order = running_order(before, END)
        rank = {index: position for position, index in enumerate(order)}
        joins = {END: END}
        for _ in range(_MOST_PASSES):
            last = joins.copy()
            for index in order[1:]:
                join, *others = (each for each in successors[index] if each in joins)
                for other in others:
                    while join != other:
                        join, other = (joins[join], other) if rank[join] > rank[other] else (join, joins[other])
                joins[index] = join
            if joins == last:
                break
        return dict.fromkeys(self.order, END) | joins


def _members(bits: int) -> tuple[int, ...]:
    members: list[int] = []
    while bits and len(members) < MOST_SOURCES:
        members.append(bits.bit_length() - 1)
        bits ^= 1 << members[-1]
    return tuple(members)
