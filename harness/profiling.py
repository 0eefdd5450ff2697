"""Where an assembly program's instructions and storage go. Counting is slow, so it is a second pass over the trials."""

from collections import Counter
from contextlib import closing
from functools import partial
from operator import add

from asm.isa import LINK, STACK_POINTER
from backend.field import SquareSet
from backend.referee import HANDOUT
from harness.result import Part, Profile
from harness.runners.base import Terms
from harness.runners.mips import translated
from harness.terminal import progress_bar
from harness.workers import map_in_order

_BATCH = 250
_ENOUGH_OF_FAILED_TRIALS = 4_000_000


def _count(source: str, terms: Terms, fields: list[SquareSet]) -> Profile:
    game = translated(source, terms._replace(brief=True), counting=True)
    machine = game.machine
    free = {LINK} if terms.rules == HANDOUT else {LINK, STACK_POINTER}
    executions = [0] * len(machine.program.instructions)
    registers: Counter[int] = Counter()
    words: Counter[int] = Counter()
    for mines in fields:
        game.play(mines)
        executions = list(map(add, executions, machine.executions()))
        registers.update(set(machine.written_registers()) - free)
        words.update(machine.defined_addresses())
    return Profile(len(fields), executions, registers, words)


def _fields_to_count(part: Part) -> list[SquareSet]:
    if solved := [trial.mines for trial in part.trials if trial.solved]:
        return solved
    # No mean is scored, so a sample will do, and an endless loop is not waited out again and again.
    fields, instructions = [], 0
    for trial in part.trials:
        if trial.dynamic and instructions < _ENOUGH_OF_FAILED_TRIALS:
            fields.append(trial.mines)
            instructions += trial.dynamic
    return fields


def profile_of(part: Part, terms: Terms, jobs: int, label: str) -> Profile:
    """With a `label`, a long run shows its progress."""
    fields = _fields_to_count(part)
    batches = [fields[start : start + _BATCH] for start in range(0, len(fields), _BATCH)]
    executions = [0] * (part.static or 0)
    registers: Counter[int] = Counter()
    words: Counter[int] = Counter()
    with (
        closing(map_in_order(partial(_count, part.source, terms), batches, min(jobs, len(batches)))) as counted,
        progress_bar(f"{label}, profile", len(fields), shown=bool(label and batches[1:])) as advance,
    ):
        for batch in counted:
            executions = list(map(add, executions, batch.executions))
            registers.update(batch.registers)
            words.update(batch.words)
            advance(batch.trials)
    return Profile(len(fields), executions, dict(sorted(registers.items())), dict(sorted(words.items())))
