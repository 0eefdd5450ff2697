"""Where an assembly program's instructions and storage go. Counting is slow, so it is a second pass over the trials."""

from collections import Counter
from contextlib import closing
from functools import partial
from operator import add

from backend.referee import HANDOUT
from harness.languages.assembly.building import Attempt
from harness.languages.assembly.part import AssemblyPart, Profile
from harness.languages.assembly.run import translated
from harness.model.fields import Field
from harness.model.settings import Keep
from harness.support.terminal import progress_bar
from harness.support.text import one_line
from harness.support.workers import map_in_order

_BATCH = 250
_ENOUGH_OF_FAILED_TRIALS = 4_000_000


def _count(attempt: Attempt, fields: list[Field]) -> Profile:
    run = translated(attempt.keeping(Keep.SHOWN_FAULTS), counting=True)
    machine = run.machine
    dialect = machine.program.dialect
    free = {dialect.link} if attempt.settings.rules == HANDOUT else {dialect.link, dialect.stack_pointer}
    executions = [0] * len(machine.program.instructions)
    registers: Counter[int] = Counter()
    words: Counter[int] = Counter()
    for field in fields:
        run.play(field)
        executions = list(map(add, executions, machine.executions()))
        registers.update(set(machine.written_registers()) - free)
        words.update(machine.stored_addresses())
    return Profile(len(fields), executions, registers, words)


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
    return Profile(len(fields), executions, dict(sorted(registers.items())), dict(sorted(words.items())))
