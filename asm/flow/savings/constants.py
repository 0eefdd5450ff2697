"""A constant that is set again and again, where once would do."""

from collections import defaultdict
from collections.abc import Iterator
from operator import add, or_
from typing import NamedTuple

from asm.flow.graph import Web, members
from asm.flow.savings.saving import Measured, Saving
from asm.misasim.tips.as_code import written
from asm.misasim.tips.shortest import Register, load

# The most instructions that make one constant, half by half.
_LONGEST_MAKING = 3


class _Made(NamedTuple):
    # A number or a label.
    value: int | str
    # The instructions that do nothing but make it.
    steps: tuple[int, ...]


class _Use(NamedTuple):
    """A web in which a register only ever holds one constant."""

    register: int
    web: Web
    steps: frozenset[int]


def repeated_constants(measured: Measured, unused_results: set[int]) -> Iterator[Saving]:
    """A saving for each such constant. Each takes a register of its own, so they can all be made together."""
    if not measured.can_grow_at_top:
        return
    executions, unused = measured.executions, list(measured.graph.unused_registers)
    found = list(_uses_by_value(measured).items())
    found.sort(key=lambda item: -sum(executions[index] for use in item[1] for index in use.steps))
    for value, uses in found:
        needed = [use for use in uses if unused_results.isdisjoint(use.steps)]
        if saving := _set_once(measured, value, needed, unused):
            yield saving


def _uses_by_value(measured: Measured) -> dict[int | str, list[_Use]]:
    graph, found = measured.graph, defaultdict(list)
    for register in members(graph.written):
        if register in measured.special_registers:
            continue
        for web in dict.fromkeys(graph.webs(register).values()):
            made = [each for index in web.writers if (each := _made_by(measured, index, _LONGEST_MAKING))]
            # A value from the start is undefined, so a trial that returned did not read it.
            if len(made) == len(web.writers) and len({each.value for each in made}) == 1:
                steps = frozenset(index for each in made for index in each.steps)
                found[made[0].value].append(_Use(register, web, steps))
    # The first half of a constant goes with the whole.
    halves = {index for uses in found.values() for use in uses for index in use.steps.difference(use.web.writers)}
    return {value: [use for use in uses if halves.isdisjoint(use.web.writers)] for value, uses in found.items()}


def _made_by(measured: Measured, index: int, most_steps: int) -> _Made | None:
    graph, each = measured.graph, measured.instructions[index]
    if not (most_steps and measured.can_delete(index) and each.operation.computes):
        return None
    if label := graph.label_named(index):
        is_address = each.operation.compute in (add, or_) and each.sources == (0,) and label in graph.labels_above_code
        return _Made(label, (index,)) if is_address else None
    operands, steps = [], [index]
    for source in each.sources:
        made: _Made | None = _Made(0, ())
        if source:
            web = graph.webs(source)[index]
            is_own = len(web.writers) == 1 and web.readers == [index] and source not in measured.special_registers
            made = _made_by(measured, web.writers[0], most_steps - 1) if is_own else None
        if made is None or isinstance(made.value, str):
            return None
        operands.append(made.value)
        steps += made.steps
    value = each.operation.result(*[*operands, each.value, 0][:2])
    return _Made(value, tuple(steps))


def _is_read_by_name(measured: Measured, use: _Use) -> bool:
    """Whether the readers could read another register. An interrupt and the end of the program cannot."""
    count = len(measured.instructions)
    return all(index < count and use.register in measured.instructions[index].sources for index in use.web.readers)


def _own_register(measured: Measured, uses: list[_Use]) -> int | None:
    """A register that is written only to make this constant. The least often written may hold it already."""
    steps = {index for use in uses for index in use.steps}
    registers = sorted({use.register for use in uses}, key=lambda each: (measured.writes[each], each))
    return next((each for each in registers if steps.issuperset(measured.graph.writers[each])), None)


def _set_once(measured: Measured, value: int | str, uses: list[_Use], unused: list[int]) -> Saving | None:
    graph, executions = measured.graph, measured.executions
    holder = 0 if value == 0 else _own_register(measured, uses)
    if holder is None and not unused:
        return None
    holder = unused[0] if holder is None else holder
    uses = [use for use in uses if use.register == holder or _is_read_by_name(measured, use)]
    moved = [use for use in uses if use.register != holder]
    readers = [index for use in moved for index in use.web.readers]
    is_set = not holder or (
        len(graph.writers[holder]) == 1
        and executions[graph.writers[holder][0]] <= measured.trials
        and all(graph.surely_written[index] >> holder & 1 for index in readers)
    )
    uses = moved if is_set else uses
    deleted = sorted({index for use in uses for index in use.steps})
    if not any(executions[index] > measured.trials for index in deleted):
        return None
    if holder in unused:
        unused.remove(holder)

    readers_of: defaultdict[int, list[int]] = defaultdict(list)
    for use in moved:
        readers_of[use.register] += use.web.readers
    changes = [measured.deletion(deleted)]
    changes += [f"read ${holder} in place of ${old} on {measured.lines(each)}" for old, each in readers_of.items()]
    if is_set:
        opening = f"${holder} holds it already"
    else:
        opening = "Set it once"
        place = ", above its label" if graph.predecessors[0] else ""
        changes.insert(0, f'put "{written(load(Register(holder), value)[0], {})}" before the first instruction{place}')
    times = sum(executions[index] for use in uses for index in use.web.writers) / measured.trials
    found = f"The constant {value} is set {times:,.0f} times a trial, on {measured.lines(deleted)}"
    text = f"{found}. {opening}: {'; '.join(changes)}."
    return Saving(text, tuple(deleted), holder=holder, is_set_first=not is_set)
