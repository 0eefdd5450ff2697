"""Jumps that lead only to the next line or to another jump."""

from collections.abc import Iterator
from functools import cached_property
from operator import eq, ne

from asm.dialect import Control
from asm.flow.control import always_jumps
from asm.flow.savings.saving import Measured, Saving, capitalised

_OPPOSITE: dict[object, object] = {eq: ne, ne: eq}


def needless_jumps(measured: Measured) -> Iterator[Saving]:
    """The savings of jumps. No instruction is in two of them, so they can all be made together."""
    jumps, taken = _Jumps(measured), set[int]()
    for find in (jumps.to_next_line, jumps.over_a_jump, jumps.to_a_jump):
        for index in range(len(measured.instructions)):
            if measured.executions[index] and (found := find(index)) and taken.isdisjoint(found[1]):
                taken.update(found[1])
                yield found[0]


# A saving, and the instructions that it depends on.
_Found = tuple[Saving, list[int]] | None


class _Jumps:
    def __init__(self, measured: Measured) -> None:
        self._measured = measured
        self._graph = measured.graph
        self._instructions = measured.instructions
        self._target_of = measured.graph.program.target_of

    def _always_goes_to(self, index: int) -> str | None:
        """The label, if it is a plain jump to one."""
        is_plain = always_jumps(self._instructions[index]) and self._target_of(index) != index + 1
        return self._graph.label_named(index) if is_plain and self._target_of(index) not in (index, None) else None

    def to_next_line(self, index: int) -> _Found:
        measured = self._measured
        if self._target_of(index) != index + 1 or self._instructions[index].control is Control.CALL:
            return None
        if not measured.can_delete(index):
            return None
        found = f"{measured.lines([index])} goes to the next instruction, which would run anyway"
        return Saving(f"{capitalised(found)}. {capitalised(measured.deletion([index]))}.", (index,)), [index]

    def over_a_jump(self, index: int) -> _Found:
        measured, branch, jump = self._measured, self._instructions[index], index + 1
        if branch.operation.compute not in _OPPOSITE or self._target_of(index) != index + 2:
            return None
        label = self._always_goes_to(jump)
        if not label or self._graph.predecessors[jump] != [index] or not measured.can_delete(jump):
            return None
        rows = self._graph.program.dialect.operations.values()
        opposite = next(row for row in rows if row.compute is _OPPOSITE[branch.operation.compute])
        code = f"{opposite.name} ${branch.sources[0]}, ${branch.sources[1]}, {label}"
        text = f'Line {branch.line} only branches over a jump. Write "{code}" on line {branch.line}; '
        return Saving(f"{text}delete {measured.lines([jump])}.", (jump,)), [index, jump]

    def to_a_jump(self, index: int) -> _Found:
        """A saving for the jumps that lead to this one, which only jumps on."""
        measured, second = self._measured, self._instructions[index]
        label, ways_in = self._always_goes_to(index), self._graph.predecessors[index]
        if not label and second.control is not Control.INDIRECT:
            return None
        firsts = [
            each
            for each in ways_in
            if each < len(self._instructions)
            and self._target_of(each) == index != each + 1
            # Only a plain jump can become a jump through a register.
            and (label or self._always_goes_to(each))
            and (each, index) in self._passages
        ]
        if not firsts:
            return None
        lines = measured.lines(firsts)
        change = f"Go to {label} on {lines}" if label else f'Write "{second.name} ${second.sources[0]}" on {lines}'
        text = (
            f"{capitalised(lines)} go{'es' * (len(firsts) == 1)} to line {second.line}, which only jumps on. {change}"
        )
        if index and firsts == ways_in and measured.can_delete(index):
            return Saving(f"{text}; delete line {second.line}.", (index,)), [index, *firsts]
        return Saving(f"{text}.", bypassed=sum(self._passages[each, index] for each in firsts)), [index, *firsts]

    @cached_property
    def _passages(self) -> dict[tuple[int, int], int]:
        """How often control went from one instruction to another, wherever their executions settle that.

        The passages into an instruction add up to its executions, and so do those out of it.
        """
        graph, measured = self._graph, self._measured
        # For each side of each instruction, the executions and the passages that are not yet accounted for.
        left: dict[tuple[int, bool], int] = {}
        unknown: dict[tuple[int, bool], set[tuple[int, int]]] = {}
        for index, executions in enumerate(measured.executions):
            left[index, True] = executions - (0 if index else measured.trials)
            unknown[index, True] = {(earlier, index) for earlier in graph.predecessors[index]}
            left[index, False] = executions
            unknown[index, False] = {(index, later) for later in graph.successors[index]}
        known, waiting = {}, list(unknown)
        while waiting:
            side = waiting.pop()
            if len(unknown[side]) == 1 or not left[side]:
                for passage in list(unknown[side]):
                    count = known[passage] = left[side]
                    for end in {(passage[0], False), (passage[1], True)} & unknown.keys():
                        unknown[end].remove(passage)
                        left[end] -= count
                        waiting.append(end)
        return known
