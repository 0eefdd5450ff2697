"""Many trials of one runner: on several processes, in order, in bounded memory."""

import sys
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from itertools import chain, islice
from typing import NamedTuple

from harness.model.fields import Field, FieldType
from harness.model.parts import Part
from harness.model.settings import Keep, PartPlan, Settings
from harness.support.streaks import until_streak
from harness.support.terminal import progress_bar
from harness.support.text import one_line
from harness.support.workers import available_cores, map_in_order
from harness.trials.failures import reliability
from harness.trials.faults import LIMIT_FAULTS, Fault, FaultKind
from harness.trials.played import NotRun, PlayedPart, Runner, Trial

_LARGEST_BATCH = 500
# Showing a bar takes longer than this many assembly trials.
_FEWEST_WITH_PROGRESS = 1000
_PROGRESS_STEPS = 200
_FEWEST_FOR_ALL_CORES, _FEWEST_FOR_TWO_CORES = 2000, 50


class _Batch(NamedTuple):
    runner: Runner
    settings: Settings
    fields: list[Field]
    # The file's name, if this batch is to tell of its first failure.
    announced_as: str


def jobs_for(plan: PartPlan, part: Part) -> int:
    if plan.jobs:
        return plan.jobs
    if plan.trials >= _FEWEST_FOR_ALL_CORES:
        return available_cores()
    # A confined game takes as long as fifty of assembly, so even a short run is worth sharing.
    return min(available_cores(), 2) if part.confinement and plan.trials >= _FEWEST_FOR_TWO_CORES else 1


def _passed_a_limit(trial: Trial) -> bool:
    return bool(trial.faults) and any(fault.kind in LIMIT_FAULTS for fault in trial.faults)


def _sifted(trials: Iterable[Trial], settings: Settings) -> Iterator[Trial]:
    """Stops after too many trials in a row pass a limit, and drops the detail that no report will show.

    Sifting a batch and then the whole gives the same as sifting the whole, so the number of jobs changes nothing.
    """
    seen: set[FaultKind] = set()
    soonest = None
    for trial in until_streak(trials, _passed_a_limit, settings.limits.in_a_row):
        if not trial.faults:
            yield trial
            continue
        kinds = {fault.kind for fault in trial.faults}
        if soonest is None or trial.time_of_failure < soonest:
            soonest = trial.time_of_failure
        elif kinds <= seen and settings.keep is Keep.SHOWN_FAULTS:
            faults = tuple(Fault(each.kind, moves_before=each.moves_before) for each in trial.faults)
            trial = trial._replace(faults=faults, replay=None)
        elif kinds <= seen and settings.keep is Keep.ALL_FAULTS:
            trial = trial._replace(replay=None)
        yield trial
        seen |= kinds


def _announced(trials: Iterable[Trial], file: str, told_already: int = 0) -> Iterator[Trial]:
    """Tells of the first failure at once, unless `file` is empty or the failure is among the first `told_already`."""
    for number, trial in enumerate(trials):
        if file and trial.faults:
            if number >= told_already:
                fault = trial.faults[0]
                print(one_line(f"{file}: trial {number} failed, {fault.kind}: {fault.message}"), file=sys.stderr)
            file = ""
        yield trial


def _play_batch(batch: _Batch) -> list[tuple[object, ...]]:
    """Plays a batch, and gives its trials as plain tuples, which are pickled several times as fast."""
    with closing(batch.runner.play(batch.fields)) as trials:
        return list(map(tuple, _sifted(_announced(trials, batch.announced_as), batch.settings)))


def _in_parallel(
    runner: Runner, plan: PartPlan, field_type: FieldType, jobs: int, announced_as: str
) -> Generator[Trial, None, None]:
    count = plan.trials
    size = min(_LARGEST_BATCH, -(-count // jobs))
    starts, fields = range(0, count, size), plan.fields.between(field_type, 0, count)
    batches = (
        _Batch(runner, plan.settings, list(islice(fields, size)), announced_as="" if start else announced_as)
        for start in starts
    )
    with closing(map_in_order(_play_batch, batches, min(jobs, len(starts)))) as outcomes:
        yield from _announced(map(Trial._make, chain.from_iterable(outcomes)), announced_as, told_already=size)


def _look_closer(part: PlayedPart, runner: Runner, plan: PartPlan) -> None:
    """Adds slow detail to the trials that a report shows, and drops the replays of the others."""
    rates = reliability(part)
    shown = {rates and rates.soonest, *(numbers[0] for numbers in part.failures_by_kind().values())}
    for number, trial in enumerate(part.trials):
        if trial.replay and number not in shown and plan.settings.keep is not Keep.WHOLE_TRIALS:
            part.trials[number] = trial._replace(replay=None)
        elif trial.replay and plan.explains:
            part.trials[number] = runner.look_closer(trial)


def play_trials(part: PlayedPart, runner: Runner, field_type: FieldType, plan: PartPlan) -> None:
    """Gives the part its trials."""
    count, jobs = plan.trials, jobs_for(plan, part)
    step, is_long = -(-count // _PROGRESS_STEPS), count >= _FEWEST_WITH_PROGRESS
    # A short run of assembly is over before a line could be read.
    is_awaited = plan.show_progress and plan.explains and (is_long or part.confinement) and sys.stderr.isatty()
    announced_as = part.file if is_awaited else ""
    if jobs > 1:
        played, announced_as = _in_parallel(runner, plan, field_type, jobs, announced_as), ""
    else:
        played = runner.play(plan.fields.between(field_type, 0, count))
    trials: list[Trial] = []
    with closing(played), progress_bar(one_line(part.file), count, shown=plan.show_progress and is_long) as advance:
        for trial in _sifted(_announced(played, announced_as) if announced_as else played, plan.settings):
            trials.append(trial)
            if len(trials) % step == 0:
                advance(step)
    part.trials = trials
    _look_closer(part, runner, plan)
    if len(trials) < count:
        reason = f"Not run, because {plan.settings.limits.in_a_row} trials in a row had passed a limit. Fix that first."
        part.not_run = NotRun(count - len(trials), reason, plan.fields)
