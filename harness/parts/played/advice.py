"""What a change to an assembly program would be worth in points, from the rubric and from what was measured."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from asm.flow.graph import Graph, Surroundings, members
from asm.flow.savings.find import savings_in
from asm.flow.savings.saving import Measured, Saving
from asm.program import Instruction, Program
from harness.languages.assembly.costs import UNLABELLED, Costs
from harness.languages.assembly.details import AssemblyDetails
from harness.languages.assembly.part import AssemblyPart, Profile
from harness.model.parts import Part
from harness.model.scores import Score
from harness.parts.played.puzzle_source import METRICS
from harness.parts.played.score import AssemblyTable, share_lost
from harness.reports.wording import points
from harness.support.text import plural

_MOST_SAVINGS = 12
# Less would be shown as 0.00.
_LEAST_POINTS = 0.005


class Saved(NamedTuple):
    instructions: int
    # Means of a trial.
    executions: float
    words: float


def worth_making(measured: Measured, profile: Profile, points: Callable[[float, float, float], float]) -> list[Saving]:
    """The best first. `points` gives what savings in the three metrics add to performance."""
    priced = sorted(
        ((points(*saved([each], measured, profile)), each) for each in savings_in(measured)), key=lambda pair: -pair[0]
    )
    return [each for worth, each in priced[:_MOST_SAVINGS] if worth >= _LEAST_POINTS]


def saved(savings: Sequence[Saving], measured: Measured, profile: Profile) -> Saved:
    """The profile says in how many trials a register is written, but not in which, so words are the least it can be."""
    deleted = {index for each in savings for index in each.deleted}
    set_first = [each.holder for each in savings if each.is_set_first]
    renamed = [each.renamed for each in savings if each.renamed]
    lost: Counter[int] = Counter()
    for index in deleted:
        lost.update(dict.fromkeys(members(measured.graph.writes[index]), profile.executions[index]))
    # In how many trials each register that is touched is written afterwards, at most.
    after = {
        number: min(profile.registers.get(number, 0), measured.writes[number] - lost[number])
        for number in {*lost, *(number for pair in renamed for number in pair)}
    }
    after |= dict.fromkeys(set_first, profile.trials)
    for old, new in renamed:
        after[old], after[new] = 0, min(profile.trials, after[old] + after[new])
    words = sum(profile.registers.get(number, 0) - trials for number, trials in after.items())
    executions = sum(profile.executions[index] for index in deleted) + sum(each.bypassed for each in savings)
    return Saved(len(deleted) - len(set_first), executions / profile.trials - len(set_first), words / profile.trials)


_MOST_LISTED = 12
_MOST_STRETCHES, _FEWEST_WORDS = 3, 4


class Prices(NamedTuple):
    # What one less of each adds to performance.
    instruction: float
    execution: float
    word: float
    # The sum of the three metrics, before it stops at zero.
    performance: float
    # How much of that reaches the score, after failures.
    share_kept: float

    def added(self, instructions: float = 0, executions: float = 0, words: float = 0) -> float:
        return instructions * self.instruction + executions * self.execution + words * self.word

    def gain(self, added: float) -> float:
        """The change in the score."""
        return self.share_kept * (max(0, self.performance + added) - max(0, self.performance))

    def earns(self, instructions: float = 0, executions: float = 0, words: float = 0) -> str:
        added = self.added(instructions, executions, words)
        gain, once_fixed = points(self.gain(added)), points(self._replace(share_kept=1).gain(added))
        if gain != once_fixed:
            return f"would earn {gain} points ({once_fixed} once every trial is solved)"
        if self.performance + added < 0:
            return (
                f"would earn {gain} points (performance would still be {points(-self.performance - added)} below zero)"
            )
        return f"would earn {gain} points"


def unit_prices(table: AssemblyTable) -> Prices:
    """What a unit of each metric costs a program that solves every trial and whose performance is above zero."""
    instruction, execution, word = (table.points(metric) / (table.baseline(metric) or 1) for metric in METRICS)
    return Prices(instruction, execution, word, 0, 1)


def prices_of(part: AssemblyPart, score: Score, table: AssemblyTable) -> Prices:
    lost = share_lost(part.trial_count - part.solved, part.trial_count, table)
    return unit_prices(table)._replace(
        performance=sum(row.points for row in score.categories if row.key in METRICS),
        share_kept=1 - lost if part.solved and not score.zeroed_by else 0,
    )


def price_sentences(part: Part, prices: Prices) -> list[str]:
    savings = (prices.added(instructions=1), prices.added(words=1), prices.added(executions=1000))
    now, at_best = [points(prices.gain(each)) for each in savings], list(map(points, savings))
    worth = "One instruction fewer is worth {} points, one word of storage {}, and 1,000 executed instructions {}."
    sentences = [worth.format(*now)]
    if prices.performance < 0:
        below = points(-prices.performance)
        sentences.append(f"Performance is {below} points below zero, so savings earn nothing until they pass that.")
    if now != at_best:
        first = "" if part.passed else "Fix the failures first. "
        later = "With every trial solved and performance above zero, the three savings are worth {}, {} and {}."
        sentences.append(first + later.format(*at_best))
    return sentences


class _Advice(NamedTuple):
    # To performance.
    added: float
    text: str


def _largest_first(advice: list[_Advice]) -> list[str]:
    return [each.text for each in sorted(advice, key=lambda each: -each.added)]


def measured_sentences(
    part: AssemblyPart, details: AssemblyDetails, surroundings: Surroundings, prices: Prices
) -> list[str]:
    if not (part.solved and part.profile and (costs := details.costs)):
        return []
    # The proofs know neither system calls nor what a pseudo-instruction stands for.
    if details.program.dialect.is_standard:
        return _largest_first([*_busiest(costs, prices), *_memory(details.program, costs, prices)])
    graph = Graph(details.program, surroundings)
    measured = Measured(graph, part.profile.executions, part.profile.trials)
    savings = worth_making(measured, part.profile, prices.added)
    changes = [(each.text, saved([each], measured, part.profile)) for each in savings]
    sentences = _largest_first(
        [
            *_busiest(costs, prices),
            *_memory(details.program, costs, prices),
            *(_Advice(prices.added(*less), f"{text} That {_worth(less, prices)}.") for text, less in changes),
            *_never_reached(costs, prices),
            *_never_read(graph, part.profile, prices, savings),
        ]
    )
    if savings[1:]:
        together = _worth(saved(savings, measured, part.profile), prices)
        sentences.append(f"Making these {len(savings)} changes of code together {together}.")
    names = _names_in_style(details.program)
    return [details.program.dialect.syntax.with_names(each, names) for each in sentences]


def _worth(less: Saved, prices: Prices) -> str:
    below_zero = f"adds {points(prices.added(*less))} to performance, and " if prices.performance < 0 else ""
    return below_zero + prices.earns(*less)


def _names_in_style(program: Program) -> list[str]:
    """A register that is new to the program gets a name too, if the program uses names."""
    names, syntax = program.register_names(), program.dialect.syntax
    if all(name[1:].isdigit() for name in names):
        return names
    numbers = {
        syntax.register(word) for line in program.lines for word in re.findall(r"\$\d+", syntax.without_comment(line))
    }
    return [
        f"${program.dialect.registers[number]}" if name[1:].isdigit() and number not in numbers else name
        for number, name in enumerate(names)
    ]


def _memory(program: Program, costs: Costs, prices: Prices) -> Iterator[_Advice]:
    """The largest stretches. A program that stores no byte may have values that would fit in one."""
    has_bytes = any(each.operation.group == "store" and each.operation.is_of_a_byte for each in program.instructions)
    for name, place, total in sorted(costs.memory, key=lambda each: -each.words)[:_MOST_STRETCHES]:
        words, is_packed = total / costs.trials, has_bytes or name == "stack"
        change, less = (
            ("Halving that", words / 2) if is_packed else ("A byte for each value, if they fit,", words * 0.75)
        )
        if words >= _FEWEST_WORDS and (added := prices.added(words=less)) >= _LEAST_POINTS:
            where = place if name == UNLABELLED else name
            found = f"Storage in {where} is {costs.mean(total)} words a trial."
            yield _Advice(added, f"{found} {change} {_worth(Saved(0, 0, less), prices)}.")


def _busiest(costs: Costs, prices: Prices) -> Iterator[_Advice]:
    name, static, executions = costs.labels[0]
    if costs.labels[1:] and name != UNLABELLED:
        half = executions / costs.trials / 2
        yield _Advice(
            prices.added(executions=half),
            f"The busiest label is {name}: {plural(static, 'instruction')} and {costs.share(executions):.0f}% of all "
            f"that ran. Halving its executions {prices.earns(executions=half)}.",
        )


def _lines(spans: list[tuple[int, int]]) -> str:
    names = [f"{first}-{last}" if last > first else str(first) for first, last in spans[:_MOST_LISTED]]
    more = " and more" if spans[_MOST_LISTED:] else ""
    return f"line{'s' if spans[0][0] < spans[-1][1] else ''} {', '.join(names)}{more}"


def _never_reached(costs: Costs, prices: Prices) -> Iterator[_Advice]:
    code = (line for line in costs.lines if line.executions is not None)
    runs = [list(run) for reached, run in groupby(code, lambda line: bool(line.executions)) if not reached]
    if count := sum(map(len, runs)):
        yield _Advice(
            prices.added(instructions=count),
            f"Never reached in {plural(costs.trials, 'solved trial')}: "
            f"{_lines([(run[0].number, run[-1].number) for run in runs])}. Removing {plural(count, 'instruction')} "
            f"{prices.earns(instructions=count)}, unless a rare field needs that code: try more trials.",
        )


def _never_read(graph: Graph, profile: Profile, prices: Prices, savings: list[Saving]) -> Iterator[_Advice]:
    """In these trials, where the flow does not prove it."""
    writers: dict[int, list[tuple[Instruction, int]]] = {}
    read, read_for_itself = graph.watched, 0
    for index, (instruction, executions) in enumerate(zip(graph.program.instructions, profile.executions, strict=True)):
        if executions:
            for number in members(graph.writes[index]):
                writers.setdefault(number, []).append((instruction, executions))
            read |= graph.reads[index] & ~graph.writes[index]
            read_for_itself |= graph.reads[index] & graph.writes[index]
    shared = {number for each in savings for number in each.renamed or ()}
    covered = {number for each in savings for index in each.deleted for number in members(graph.writes[index])}
    for number, trials in profile.registers.items():
        if read >> number & 1 or number in covered:
            continue
        where = _lines([(instruction.line, instruction.line) for instruction, _ in writers[number]])
        only_updated = ", except to update itself" * (read_for_itself >> number & 1)
        found = f"${number} is written ({where}) but never read{only_updated}."
        words = trials / profile.trials
        if all(instruction.interrupt is None for instruction, _ in writers[number]):
            runs = sum(executions for _, executions in writers[number]) / profile.trials
            less = Saved(len(writers[number]), runs, words)
            yield _Advice(prices.added(*less), f"{found} Doing without it {prices.earns(*less)}.")
        elif number not in shared:
            reuse = f"swi writes it anyway, so using it in place of another register {prices.earns(words=1)}."
            yield _Advice(prices.added(words=1), f"{found} {reuse}")
