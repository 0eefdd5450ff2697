"""Many trials of one runner: on several processes, in order, in bounded memory."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from typing import NamedTuple

from harness.model.faults import LIMIT_FAULTS, Fault, FaultKind
from harness.model.fields import Field, FieldType
from harness.model.parts import NotRun, Part, PlayedPart, Trial
from harness.model.plan import Keep, Plan, Settings
from harness.model.runner import Runner
from harness.support.streaks import until_streak
from harness.support.terminal import progress_bar
from harness.support.text import one_line
from harness.support.workers import available_cores, map_in_order

_LARGEST_BATCH = 500
# Showing a bar takes longer than this many assembly trials.
_FEWEST_WITH_PROGRESS = 1000
_PROGRESS_STEPS = 200
_FEWEST_FOR_ALL_CORES, _FEWEST_FOR_TWO_CORES = 2000, 50


class _Batch(NamedTuple):
    runner: Runner
    settings: Settings
    fields: list[Field]


def jobs_for(plan: Plan, part: Part) -> int:
    if plan.jobs:
        return plan.jobs
    if plan.rubric.trials >= _FEWEST_FOR_ALL_CORES:
        return available_cores()
    # A confined game takes as long as fifty of assembly, so even a short run is worth sharing.
    return min(available_cores(), 2) if part.confinement and plan.rubric.trials >= _FEWEST_FOR_TWO_CORES else 1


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
            trial = trial._replace(
                faults=tuple(Fault(each.kind, moves_before=each.moves_before) for each in trial.faults)
            )
        yield trial._replace(replay=None) if kinds <= seen and settings.keep is not Keep.WHOLE_TRIALS else trial
        seen |= kinds


def _play_batch(batch: _Batch) -> list[Trial]:
    with closing(batch.runner.play(batch.fields)) as trials:
        return list(_sifted(trials, batch.settings))


def _in_parallel(runner: Runner, plan: Plan, field_type: FieldType, jobs: int) -> Generator[Trial, None, None]:
    count = plan.rubric.trials
    size = min(_LARGEST_BATCH, -(-count // jobs))
    starts = range(0, count, size)
    batches = (
        _Batch(runner, plan.settings, list(plan.fields.between(field_type, start, min(start + size, count))))
        for start in starts
    )
    with closing(map_in_order(_play_batch, batches, min(jobs, len(starts)))) as outcomes:
        for trials in outcomes:
            yield from trials


def play_trials(part: PlayedPart, runner: Runner, field_type: FieldType, plan: Plan) -> None:
    """Gives the part its trials."""
    count, jobs = plan.rubric.trials, jobs_for(plan, part)
    if jobs > 1:
        played = _in_parallel(runner, plan, field_type, jobs)
    else:
        played = runner.play(plan.fields.between(field_type, 0, count))
    trials: list[Trial] = []
    step, is_long = -(-count // _PROGRESS_STEPS), count >= _FEWEST_WITH_PROGRESS
    with closing(played), progress_bar(one_line(part.file), count, shown=plan.show_progress and is_long) as advance:
        for trial in _sifted(played, plan.settings):
            trials.append(trial)
            if len(trials) % step == 0:
                advance(step)
    part.trials = [runner.look_closer(trial) if trial.replay else trial for trial in trials]
    if len(trials) < count:
        reason = f"Not run, because {plan.rubric.limits.in_a_row} trials in a row had passed a limit. Fix that first."
        part.not_run = NotRun(count - len(trials), reason, plan.fields)
