"""What a change to an assembly program would be worth in points, from the rubric and from what was measured."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from asm.flow import register_written, registers_read
from asm.isa import STACK_POINTER, Instruction
from asm.machine import Machine
from harness.reports.costs import UNLABELLED, Costs
from harness.reports.wording import points
from harness.result import Part, Profile, Score
from harness.rubric import AssemblyRubric
from harness.text import plural

_MOST_LISTED = 12


class Prices(NamedTuple):
    """Points for one less of each, when every trial is solved."""

    instruction: float
    execution: float
    word: float

    def of(self, instructions: float = 0, executions: float = 0, words: float = 0) -> str:
        return points(instructions * self.instruction + executions * self.execution + words * self.word)


def prices_in(rubric: AssemblyRubric) -> Prices:
    return Prices(
        rubric.static_points / rubric.static_baseline,
        rubric.dynamic_points / rubric.dynamic_baseline,
        rubric.storage_points / rubric.storage_baseline,
    )


def price_sentences(part: Part, score: Score, prices: Prices) -> list[str]:
    sentences = [
        f"One instruction fewer is worth {prices.of(instructions=1)} points, one word of storage "
        f"{prices.of(words=1)}, and 1,000 executed instructions {prices.of(executions=1000)}."
    ]
    if not part.passed:
        sentences.append("Fix the failures first: these figures hold once every trial is solved.")
    sentences += [
        f"Performance is {points(row.points)} points below zero, so savings earn nothing until they pass that."
        for row in score.categories
        if row.key == "floor"
    ]
    return sentences


def measured_sentences(part: Part, machine: Machine, costs: Costs, prices: Prices) -> list[str]:
    assert part.profile is not None
    if not part.solved:
        return []
    return [
        *_busiest(costs, prices),
        *_never_reached(costs, prices),
        *_never_read(machine, part.profile, prices),
    ]


def _busiest(costs: Costs, prices: Prices) -> Iterator[str]:
    name, static, executions = costs.labels[0]
    if costs.labels[1:] and name != UNLABELLED:
        yield (
            f"The busiest label is {name}: {plural(static, 'instruction')} and {costs.share(executions):.0f}% of all "
            f"that ran. Halving its executions would earn {prices.of(executions=executions / costs.trials / 2)} points."
        )


def _lines(spans: list[tuple[int, int]]) -> str:
    names = [f"{first}-{last}" if last > first else str(first) for first, last in spans[:_MOST_LISTED]]
    more = " and more" if spans[_MOST_LISTED:] else ""
    return f"line{'s' if spans[0][0] < spans[-1][1] else ''} {', '.join(names)}{more}"


def _never_reached(costs: Costs, prices: Prices) -> Iterator[str]:
    code = (line for line in costs.lines if line.executions is not None)
    runs = [list(run) for reached, run in groupby(code, lambda line: bool(line.executions)) if not reached]
    if count := sum(map(len, runs)):
        yield (
            f"Never reached in {plural(costs.trials, 'solved trial')}: "
            f"{_lines([(run[0].number, run[-1].number) for run in runs])}. Removing {plural(count, 'instruction')} "
            f"would earn {prices.of(instructions=count)} points, unless a rare field needs that code: try more trials."
        )


def _never_read(machine: Machine, profile: Profile, prices: Prices) -> Iterator[str]:
    writers: dict[int | None, list[tuple[Instruction, int]]] = {}
    # The return checks the stack pointer.
    read = {STACK_POINTER}
    read_for_itself: set[int] = set()
    for instruction, executions in zip(machine.program.instructions, profile.executions, strict=True):
        if executions:
            written = register_written(instruction, machine.interrupts)
            writers.setdefault(written, []).append((instruction, executions))
            for number in registers_read(instruction, machine.interrupts):
                (read_for_itself if number == written else read).add(number)
    for number, trials in profile.registers.items():
        if number in read:
            continue
        where = _lines([(instruction.line, instruction.line) for instruction, _ in writers[number]])
        found = (
            f"${number} is written ({where}) but never read{', except to update itself' * (number in read_for_itself)}."
        )
        words = trials / profile.trials
        if any(instruction.name == "swi" for instruction, _ in writers[number]):
            earned = prices.of(words=1)
            yield f"{found} swi writes it anyway, so using it in place of another register would earn {earned} points."
        else:
            saved = sum(executions for _, executions in writers[number]) / profile.trials
            yield f"{found} Doing without it would earn {prices.of(len(writers[number]), saved, words)} points."
