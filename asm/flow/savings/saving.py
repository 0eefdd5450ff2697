"""One change that saves something, and what all the finders share."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from asm.flow.graph import Graph

_MOST_LINES_LISTED = 40


class Saving(NamedTuple):
    # What is wasteful and what to change, with registers by number. Instructions below are by index.
    text: str
    deleted: tuple[int, ...] = ()
    # Executions that are saved besides those of the deleted instructions.
    bypassed: int = 0
    # The register that is to hold a constant throughout, and whether a new first instruction sets it.
    holder: int = 0
    is_set_first: bool = False
    # A register that is given up, and the one that takes its place.
    renamed: tuple[int, int] | None = None


class Measured:
    """A program with its executions, summed over some trials that all returned."""

    def __init__(self, graph: Graph, executions: Sequence[int], trials: int) -> None:
        self.graph = graph
        self.instructions = graph.program.instructions
        self.executions = executions
        self.trials = trials
        self.special_registers = (graph.program.dialect.stack_pointer, graph.program.dialect.link)

    @cached_property
    def writes(self) -> list[int]:
        """How often each register was written."""
        return [sum(self.executions[index] for index in writers) for writers in self.graph.writers]

    @cached_property
    def _numeric_jumps(self) -> list[tuple[int, int]]:
        """Each jump or branch that is written with a number, and its target."""
        graph = self.graph
        targets = ((index, graph.program.target_of(index)) for index in range(len(self.instructions)))
        return [(index, target) for index, target in targets if target is not None and not graph.label_named(index)]

    @cached_property
    def can_grow_at_top(self) -> bool:
        return all(self.instructions[index].operation.group == "branch" for index, _ in self._numeric_jumps)

    @cached_property
    def _counted(self) -> bytearray:
        """Marks the instructions whose removal would move the target of a jump that is written with a number."""
        counted = bytearray(len(self.instructions))
        for index, target in self._numeric_jumps:
            first, last = (
                sorted((index, target)) if self.instructions[index].operation.group == "branch" else (0, target)
            )
            counted[first : last + 1] = b"\1" * (last + 1 - first)
        return counted

    def can_delete(self, index: int) -> bool:
        return not self._counted[index]

    def lines(self, indexes: Iterable[int]) -> str:
        """Such as `lines 3, 5`."""
        numbers = sorted({self.instructions[index].line for index in indexes})
        more = f" and {len(numbers) - _MOST_LINES_LISTED:,} more" if numbers[_MOST_LINES_LISTED:] else ""
        return f"line{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers[:_MOST_LINES_LISTED]))}{more}"

    def deletion(self, indexes: Sequence[int]) -> str:
        labels = [label.text for index in sorted(indexes) for label in self.graph.statement(index).labels]
        kept = f" (keep {', '.join(labels[:_MOST_LINES_LISTED])} for the instruction that follows)" if labels else ""
        return f"delete {self.lines(indexes)}{kept}"


def capitalised(text: str) -> str:
    return text[0].upper() + text[1:]
