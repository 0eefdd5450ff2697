"""Where an assembly program's instructions and storage go. Counting is slow, so it is a second pass over the trials."""

from collections import Counter
from contextlib import closing
from functools import partial
from operator import add
from typing import NamedTuple

from asm.dialect import GROUPS
from asm.program import DataLabels, Program
from backend.referee import HANDOUT
from harness.languages.assembly.attempt import Attempt
from harness.languages.assembly.part import AssemblyPart, Profile
from harness.languages.assembly.run import translated
from harness.model.fields import Field
from harness.model.settings import Keep
from harness.support.terminal import progress_bar
from harness.support.text import one_line
from harness.support.workers import map_in_order

_BATCH = 250
_ENOUGH_OF_FAILED_TRIALS = 4_000_000

UNLABELLED = "(no label)"
_MOST_STRETCHES = 40


def _count(attempt: Attempt, fields: list[Field]) -> Profile:
    run = translated(attempt.keeping(Keep.SHOWN_FAULTS), counting=True)
    machine = run.machine
    dialect = machine.program.dialect
    free = {dialect.link} if attempt.settings.rules == HANDOUT else {dialect.link, dialect.stack_pointer}
    counters = [0] * len(machine.counters())
    registers: Counter[int] = Counter()
    words: Counter[int] = Counter()
    for field in fields:
        run.play(field)
        counters = list(map(add, counters, machine.counters()))
        registers.update(set(machine.written_registers()) - free)
        words.update(machine.stored_addresses())
    return Profile(len(fields), machine.executions(counters), registers, words)


def _fields_to_count(part: AssemblyPart) -> list[Field]:
    if solved := [trial.field for trial in part.trials if trial.solved]:
        return solved
    # No mean is scored, so a sample will do, and an endless loop is not waited out again and again.
    fields, instructions = [], 0
    for trial in part.trials:
        if trial.dynamic and instructions < _ENOUGH_OF_FAILED_TRIALS:
            fields.append(trial.field)
            instructions += trial.dynamic
    return fields


def profile_of(part: AssemblyPart, attempt: Attempt, jobs: int, show_progress: bool) -> Profile:
    fields = _fields_to_count(part)
    batches = [fields[start : start + _BATCH] for start in range(0, len(fields), _BATCH)]
    executions = [0] * (part.static or 0)
    registers: Counter[int] = Counter()
    words: Counter[int] = Counter()
    with (
        closing(map_in_order(partial(_count, attempt), batches, min(jobs, len(batches)))) as counted,
        progress_bar(
            f"{one_line(part.file)}, profile", len(fields), shown=show_progress and len(batches) > 1
        ) as advance,
    ):
        for batch in counted:
            executions = list(map(add, executions, batch.executions))
            registers.update(batch.registers)
            words.update(batch.words)
            advance(batch.trials)
    # This is the last pass over the trials. In a class, the emulators' megabytes would stay while C is compiled.
    translated.cache_clear()
    return Profile(len(fields), executions, dict(sorted(registers.items())), dict(sorted(words.items())))


class Cost(NamedTuple):
    """How many instructions a label, a class or a line has, and how often they ran."""

    name: str
    static: int
    executions: int


class Line(NamedTuple):
    number: int
    text: str
    # None if it holds no instruction.
    executions: int | None


class StorageUse(NamedTuple):
    """A register or a stretch of memory, and the words that it added to storage."""

    name: str
    place: str
    words: int


class Costs(NamedTuple):
    trials: int
    executions: int
    lines: list[Line]
    labels: list[Cost]
    mix: list[Cost]
    registers: list[StorageUse]
    memory: list[StorageUse]

    def mean(self, total: int) -> str:
        return f"{total / self.trials:,.1f}"

    def share(self, executions: int) -> float:
        """These executions as a percentage of all."""
        return 100 * executions / max(1, self.executions)


def costs_of(program: Program, profile: Profile) -> Costs:
    by_line: Counter[int] = Counter()
    for instruction, executions in zip(program.instructions, profile.executions, strict=True):
        by_line[instruction.line] += executions
    groups = [instruction.operation.group for instruction in program.instructions]
    mix = {cost.name: cost for cost in _summed(groups, profile)}
    return Costs(
        profile.trials,
        sum(profile.executions),
        [Line(number, text, by_line.get(number)) for number, text in enumerate(program.lines, 1)],
        sorted(_summed(_labels_over(program), profile), key=lambda cost: -cost.executions),
        [mix.get(group, Cost(group, 0, 0)) for group in dict.fromkeys((*GROUPS, *mix))],
        _registers(profile, program.register_names()),
        _memory(program, profile),
    )


def _summed(names: list[str], profile: Profile) -> list[Cost]:
    executions: Counter[str] = Counter()
    for name, count in zip(names, profile.executions, strict=True):
        executions[name] += count
    return [Cost(name, static, executions[name]) for name, static in Counter(names).items()]


def _labels_over(program: Program) -> list[str]:
    """For each instruction, the nearest label at or above it."""
    labels, names = program.labels_of_code(), [UNLABELLED]
    for index in range(len(program.instructions)):
        names.append(labels.get(program.address_of(index), names[-1]))
    return names[1:]


def _registers(profile: Profile, names: list[str]) -> list[StorageUse]:
    """The registers that every trial wrote, and then those that only some did."""
    uses = []
    for name, always in (("registers", True), ("registers, in some trials", False)):
        numbers = [number for number, trials in profile.registers.items() if (trials == profile.trials) == always]
        if numbers:
            place = " ".join(names[number] for number in numbers)
            uses.append(StorageUse(name, place, sum(profile.registers[number] for number in numbers)))
    return uses


def _memory(program: Program, profile: Profile) -> list[StorageUse]:
    stack_bottom = stack_top = program.dialect.stack_top
    while stack_bottom - 4 in profile.words:
        stack_bottom -= 4
    labels, dialect = DataLabels(program), program.dialect

    def owner(address: int) -> str:
        if min(stack_bottom, stack_top - dialect.stack_bytes) <= address < stack_top:
            return "stack"
        if dialect.is_standard and max(dialect.heap_start, program.data_end) <= address < stack_top:
            return "heap"
        return extent.name if (extent := labels.over(address)) else UNLABELLED

    stretches: list[tuple[str, list[int]]] = []
    for address in sorted(profile.words):
        name = owner(address)
        if not stretches or name != stretches[-1][0] or (name == UNLABELLED and address - 4 not in profile.words):
            stretches.append((name, []))
        stretches[-1][1].append(address)
    if rest := [address for _, addresses in stretches[_MOST_STRETCHES:] for address in addresses]:
        stretches[_MOST_STRETCHES:] = [("all the rest", rest)]
    return [
        StorageUse(
            name, f"addresses {addresses[0]} to {addresses[-1] + 3}", sum(map(profile.words.__getitem__, addresses))
        )
        for name, addresses in stretches
    ]
