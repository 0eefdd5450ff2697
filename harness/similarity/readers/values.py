"""What each step computes, in one spelling: copies are seen through, constants folded, and sums put in order."""

import operator
from collections.abc import Callable, Iterable
from typing import NamedTuple

from asm.dialect import signed
from harness.similarity.readers.flow import MOST_SOURCES, Flow
from harness.similarity.readers.steps import Operand, Step, is_member

_MOST_TERMS = 8
_FOLDS: dict[str, Callable[[int, int], int]] = {
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "nor": lambda first, second: ~(first | second),
    ">>": lambda first, second: first >> second % 64,
    "/": lambda first, second: first // (second or 1),
    "%": lambda first, second: first % (second or 1),
}
_UNORDERED = {"&", "|", "^", "*", "nor"}
# The operand that leaves the other one unchanged.
_NEUTRAL = {"+": 0, "|": 0, "^": 0, "*": 1, "&": -1, "-": 0, "<<": 0, ">>": 0, "/": 1}

# The steps of which one made a value. None of them, if it comes from outside.
Origin = tuple[int, ...]


class Sum(NamedTuple):
    # Each origin with its factor.
    terms: tuple[tuple[Origin, int], ...] = ()
    constant: int = 0

    @property
    def origin(self) -> Origin | None:
        """Where the value comes from, if it is passed on unchanged."""
        return self.terms[0][0] if len(self.terms) == 1 and self.terms[0][1] == 1 and not self.constant else None


class Operation(NamedTuple):
    """What is no sum. A "test" asks whether its one operand is zero, or not below zero."""

    name: str
    operands: tuple[Sum, ...]
    is_ordered: bool = True
    # For a test: whether the step gives the opposite answer.
    is_negated: bool = False


def _add(parts: Iterable[tuple[Sum, int]]) -> Sum:
    factors: dict[Origin, int] = {}
    constant = 0
    for part, scale in parts:
        constant += part.constant * scale
        for origin, factor in part.terms:
            factors[origin] = signed(factors.get(origin, 0) + factor * scale)
    return Sum(tuple(sorted(term for term in factors.items() if term[1])), signed(constant))


def copied_operand(step: Step) -> int | None:
    """The position of the operand that the step passes on unchanged."""
    operands = step.operands
    if step.operation == "copy":
        return 0
    if len(operands) != 2 or step.operation not in _NEUTRAL:
        return None
    if operands[1] == _NEUTRAL[step.operation] or (step.operation in "&|" and operands[0] == operands[1]):
        return 0
    return 1 if step.operation in "+|^*&" and operands[0] == _NEUTRAL[step.operation] else None


class Values:
    def __init__(self, flow: Flow) -> None:
        self._flow = flow
        self._copied = {index: copied_operand(flow.steps[index]) for index in flow.order}
        # For each step that only passes a value on, the steps that it has the value from.
        self._passed_on = {index: flow.sources[index][at] for index, at in self._copied.items() if at is not None}
        self._origins: dict[Origin, Origin] = {}
        self.of: dict[int, Sum | Operation] = {}
        self._evaluate()
        if undoing := self._steps_that_undo():
            self._passed_on |= undoing
            self._origins, self.of = {}, {}
            self._evaluate()

    def _evaluate(self) -> None:
        for index in self._flow.order:
            step = self._flow.steps[index]
            operands = [self._operand(*each) for each in zip(step.operands, self._flow.sources[index], strict=True)]
            copied = self._copied[index]
            if len(operands) == 2 and step.operands[0] == step.operands[1] and is_member(step.operands[0]):
                self.of[index] = Operation(step.operation, tuple(operands))
            else:
                self.of[index] = self._simplified(step.operation, operands) if copied is None else operands[copied]

    def _steps_that_undo(self) -> dict[int, Origin]:
        """Such as the second of `n += 1; n -= 1`. Until that is known, it hides a constant in a loop."""
        sums = ((index, value) for index, value in self.of.items() if isinstance(value, Sum))
        return {
            index: value.origin
            for index, value in sums
            if value.origin and value.origin[0] >= 0 and self._copied[index] is None
        }

    def _past_copies(self, writers: Origin) -> Origin:
        if writers not in self._origins:
            found, seen, waiting = set(), set(writers), list(writers)
            while waiting:
                index = waiting.pop()
                earlier = self._passed_on.get(index)
                if not earlier or len(seen) > 4 * MOST_SOURCES or self._sets_a_constant(index, earlier):
                    found.add(index)
                else:
                    waiting += [each for each in earlier if each not in seen]
                    seen.update(earlier)
            self._origins[writers] = tuple(sorted(found)[:MOST_SOURCES])
        return self._origins[writers]

    def _sets_a_constant(self, index: int, earlier: Origin) -> bool:
        """Copying a register that holds 9 is the same as writing 9."""
        value = self.of.get(earlier[0]) if len(earlier) == 1 else None
        step = self._flow.steps[index]
        return isinstance(value, Sum) and not value.terms and step.target not in step.operands

    def _operand(self, operand: Operand, writers: Origin) -> Sum:
        if isinstance(operand, int):
            return Sum((), signed(operand))
        if len(writers) == 1 and isinstance(known := self.of.get(writers[0]), Sum) and len(known.terms) < _MOST_TERMS:
            return known
        origin = self._past_copies(writers)
        values = {self.of.get(index) for index in origin}
        if len(values) == 1 and isinstance(only := values.pop(), Sum) and len(only.terms) < _MOST_TERMS:
            return only
        # Values from outside are told apart by nothing, but must not cancel one another.
        return Sum(((origin or (-1 - sum(operand.encode(errors="replace")),), 1),))

    def _made_by(self, value: Sum, name: str) -> Operation | None:
        origin = value.origin
        maker = self.of.get(origin[0]) if origin and len(origin) == 1 else None
        return maker if isinstance(maker, Operation) and maker.name == name else None

    def _simplified(self, name: str, operands: list[Sum]) -> Sum | Operation:
        if name == "+":
            return _add((each, 1) for each in operands)
        if name == "branch":
            return self._equals_zero(operands[0], is_negated=True)
        if len(operands) != 2:
            return Operation(name, tuple(operands))
        first, second = operands
        if name in ("-", "==", "<"):
            difference = _add(((first, 1), (second, -1)))
            return (
                difference
                if name == "-"
                else self._equals_zero(difference)
                if name == "=="
                else self._below_zero(difference)
            )
        if name in _UNORDERED and not first.terms:
            first, second = second, first
        if not second.terms:
            constant = second.constant
            if name in ("*", "<<") and (name == "*" or 0 <= constant < 31):
                return _add([(first, constant if name == "*" else 1 << constant)])
            if name in _FOLDS and not first.terms:
                return Sum((), signed(_FOLDS[name](first.constant, constant)))
            if constant == _NEUTRAL.get(name):
                return first
            if name == "&" and not constant:
                return second
            if name in ("/", "%") and constant > 0 and constant.bit_count() == 1:
                name, constant = (">>", constant.bit_length() - 1) if name == "/" else ("&", constant - 1)
                second = Sum((), constant)
        if name == "|" and any(each.terms and all(factor % 4 == 0 for _, factor in each.terms) for each in operands):
            # After a shift, an or is nearly always a way to add.
            return _add((each, 1) for each in operands)
        if name == "^":
            if first == second:
                return Sum()
            for outer, mask in ((first, second), (second, first)):
                if (inner := self._made_by(outer, "^")) and mask in inner.operands:
                    return inner.operands[inner.operands[0] == mask]
        return Operation(name, (first, second), name not in _UNORDERED)

    def _equals_zero(self, value: Sum, is_negated: bool = False) -> Sum | Operation:
        if not value.terms:
            return Sum((), int((value.constant == 0) != is_negated))
        if len(value.terms) == 1 and value.terms[0][1] < 0:
            value = _add([(value, -1)])
        if inner := self._made_by(value, "test"):
            return inner._replace(is_negated=inner.is_negated == is_negated)
        if (inner := self._made_by(value, "call len")) and inner.operands:
            value = inner.operands[0]
        if inner := self._made_by(value, "^"):
            value = _add(zip(inner.operands, (1, -1), strict=False))
        return Operation("test", (value,), is_negated=is_negated)

    def _below_zero(self, value: Sum) -> Sum | Operation:
        """`i < 8`, `i <= 7` and `i != 8` give one test, as do `n > 0` and `n != 0`."""
        if not value.terms:
            return Sum((), int(value.constant < 0))
        is_turned = value.constant >= 0
        if is_turned:
            value = _add(((value, -1), (Sum((), 1), -1)))
        if value.constant == -1 and Sum(value.terms).origin:
            return self._equals_zero(Sum(value.terms), is_negated=is_turned)
        return Operation("test", (value,), is_negated=not is_turned)
