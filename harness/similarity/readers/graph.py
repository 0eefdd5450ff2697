"""The dependence graph: the operations that matter to what a program does, joined by data and by control."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from harness.similarity.readers.flow import MOST_SOURCES, Flow
from harness.similarity.readers.steps import Step
from harness.similarity.readers.values import Operation, Origin, Sum, Values, copied_operand

_MOST_OPERANDS = 8
_MOST_PRUNINGS = 2


@dataclass(slots=True)
class Vertex:
    operation: str
    # The operation with its constants and factors.
    label: str
    line: int
    # The role of each value that it uses, and the vertex that makes it.
    inputs: list[tuple[str, int]] = field(default_factory=list)
    # The way that each test must go for it to run, and that test's vertex.
    deciders: list[tuple[str, int]] = field(default_factory=list)


class Graph(NamedTuple):
    vertices: dict[int, Vertex]
    # Lines with a step that can run and makes a difference.
    useful_lines: set[int]


def dependence_graph(steps: list[Step]) -> Graph:
    flow = Flow(steps)
    values = Values(flow)
    for _ in range(_MOST_PRUNINGS):
        if not _prune_settled_branches(flow, values):
            break
        flow = Flow(steps)
        values = Values(flow)
    return _Builder(flow, values).graph()


def _prune_settled_branches(flow: Flow, values: Values) -> bool:
    pruned = False
    for index in flow.order:
        step, value = flow.steps[index], values.of[index]
        if step.operation == "branch" and isinstance(value, Sum):
            step.operation, step.successors = "jump", [step.successors[not value.constant]]
            pruned = True
    return pruned


def _copies_to_itself(step: Step) -> bool:
    copied = copied_operand(step)
    return copied is not None and step.operands[copied] == step.target


class _Builder:
    def __init__(self, flow: Flow, values: Values) -> None:
        self._flow = flow
        self._values = values.of
        self._deciders = flow.deciders()
        self._vertices: dict[int, Vertex] = {}
        self._contributing: set[int] = set()
        self._makers_of: dict[Origin, list[int]] = {}

    def graph(self) -> Graph:
        steps = self._flow.steps
        waiting = [index for index in self._flow.order if steps[index].has_effect]
        stores: defaultdict[int, list[int]] = defaultdict(list)
        for index in self._flow.order:
            value = self._values[index]
            if isinstance(value, Operation) and value.name == "store":
                arrays = self._makers(value.operands[0].origin or ())
                if not arrays or not all(steps[each].operation.startswith("array") for each in arrays):
                    waiting.append(index)
                for array in arrays:
                    stores[array].append(index)
        while waiting:
            index = waiting.pop()
            if index not in self._vertices:
                vertex = self._vertices[index] = self._vertex(index)
                # A store into an array matters only once something that matters uses the array.
                waiting += [other for _, other in vertex.inputs + vertex.deciders] + stores[index]
                # In `if (test) best = i` the copy gets no vertex, but its test matters.
                waiting += [test for each in self._contributors([index]) for _, test in self._tests_for(each)]
        return Graph(self._vertices, self._useful_lines())

    def _contributors(self, waiting: list[int]) -> list[int]:
        """The steps whose results flow into these, other than those that an earlier call returned."""
        found = []
        while waiting:
            index = waiting.pop()
            if index not in self._contributing:
                self._contributing.add(index)
                waiting += [writer for writers in self._flow.sources[index] for writer in writers]
                if not _copies_to_itself(self._flow.steps[index]):
                    found.append(index)
        return found

    def _useful_lines(self) -> set[int]:
        """Steps that were folded into a vertex count too, as do jumps."""
        steps = self._flow.steps
        self._contributors([index for index in self._flow.order if steps[index].operation == "jump"])
        return {steps[index].line for index in self._contributing if not _copies_to_itself(steps[index])}

    def _tests_for(self, index: int) -> list[tuple[str, int]]:
        tests = ((self._values[branch], branch, way) for branch, way in self._deciders[index])
        return [
            ("no" if way != test.is_negated else "yes", branch)
            for test, branch, way in tests
            if isinstance(test, Operation) and test.name == "test"
        ]

    def _makers(self, origin: Origin) -> list[int]:
        """The steps that compute a value. A step that only copies it is replaced by the steps that it copies from."""
        if origin not in self._makers_of:
            makers, seen, waiting = [], set[int](), list(origin)
            while waiting and len(seen) < 4 * MOST_SOURCES:
                index = waiting.pop()
                value = self._values.get(index)
                if value is None or index in seen:
                    continue
                seen.add(index)
                if isinstance(value, Sum) and value.origin:
                    waiting += value.origin
                else:
                    makers.append(index)
            self._makers_of[origin] = makers[:MOST_SOURCES]
        return self._makers_of[origin]

    def _vertex(self, index: int) -> Vertex:
        step, value = self._flow.steps[index], self._values[index]
        operation = value if isinstance(value, Operation) else Operation("sum", (value,))
        is_test = operation.name == "test"
        operands = operation.operands[operation.name == "store" :][:_MOST_OPERANDS]
        vertex, described = Vertex(operation.name, "", step.line), []
        for position, operand in enumerate(operands):
            # Which side of a comparison a value stands on is easy to change.
            terms = [(origin, abs(factor) if is_test else factor) for origin, factor in operand.terms[:_MOST_OPERANDS]]
            constant = abs(operand.constant) if is_test else operand.constant
            described.append(f"{sorted(factor for _, factor in terms)}{constant:+}")
            for origin, factor in terms:
                role = f"{position if operation.is_ordered else 0}*{factor}"
                vertex.inputs += [(role, maker) for maker in self._makers(origin)]
        vertex.label = f"{operation.name} {described if operation.is_ordered else sorted(described)}"
        # Where a table is declared says nothing.
        vertex.deciders = [] if operation.name.startswith("array") else self._tests_for(index)
        return vertex
