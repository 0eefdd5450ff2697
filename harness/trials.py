"""Many games of one runner: on several processes, in trial order, in bounded memory."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from typing import NamedTuple

from backend.field import SquareSet
from harness.fields import SeededFields
from harness.result import LIMIT_FAULTS, Fault, NotRun, Trial
from harness.runners.base import RandState, Runner, Terms
from harness.terminal import progress_bar
from harness.workers import map_in_order

_LARGEST_BATCH = 500
# Showing a bar takes longer than this many assembly trials.
_FEWEST_WITH_PROGRESS = 1000
_PROGRESS_STEPS = 200

Fields = SeededFields | tuple[SquareSet, ...]


def _between(fields: Fields, start: int, stop: int) -> Iterable[SquareSet]:
    return fields.between(start, stop) if isinstance(fields, SeededFields) else fields[start:stop]


class _Batch(NamedTuple):
    runner: Runner
    terms: Terms
    fields: list[SquareSet]


def _sifted(trials: Iterable[Trial], terms: Terms) -> Iterator[Trial]:
    """Stops after too many trials in a row pass a limit, and drops the detail that no report will show.

    Sifting a batch and then the whole gives the same as sifting the whole, so the number of jobs changes nothing.
    """
    in_a_row = 0
    seen: set[str] = set()
    soonest = None
    for trial in trials:
        if not trial.faults:
            in_a_row = 0
            yield trial
            continue
        kinds = {fault.kind for fault in trial.faults}
        if soonest is None or trial.time_of_failure < soonest:
            soonest = trial.time_of_failure
        elif kinds <= seen and terms.brief:
            trial = trial._replace(faults=tuple(Fault(fault.kind, "", fault.moves_before) for fault in trial.faults))
        yield trial._replace(replay=None) if kinds <= seen and not terms.replay_all else trial
        seen |= kinds
        in_a_row = in_a_row + 1 if kinds & LIMIT_FAULTS else 0
        if in_a_row == terms.limits.in_a_row:
            return


def _play_batch(batch: _Batch) -> list[Trial]:
    with closing(batch.runner.play(batch.fields)) as trials:
        return list(_sifted(trials, batch.terms))


def _in_parallel(runner: Runner, terms: Terms, fields: Fields, count: int, jobs: int) -> Generator[Trial, None, None]:
    size = min(_LARGEST_BATCH, -(-count // jobs))
    starts = range(0, count, size)
    batches = (_Batch(runner, terms, list(_between(fields, start, min(start + size, count)))) for start in starts)
    with closing(map_in_order(_play_batch, batches, min(jobs, len(starts)))) as outcomes:
        for trials in outcomes:
            yield from trials


def play_trials(
    runner: Runner, terms: Terms, fields: Fields, count: int, jobs: int, label: str
) -> tuple[list[Trial], NotRun | None]:
    """With a `label`, a long run shows its progress."""
    played = _in_parallel(runner, terms, fields, count, jobs) if jobs > 1 else runner.play(_between(fields, 0, count))
    trials: list[Trial] = []
    step = -(-count // _PROGRESS_STEPS)
    with closing(played), progress_bar(label, count, shown=bool(label) and count >= _FEWEST_WITH_PROGRESS) as advance:
        for trial in _sifted(played, terms):
            trials.append(trial)
            if len(trials) % step == 0:
                advance(step)
    trials = [runner.look_closer(trial, RandState()) if trial.replay else trial for trial in trials]
    if len(trials) == count:
        return trials, None
    reason = f"Not run, because {terms.limits.in_a_row} trials in a row had passed a limit. Fix that first."
    rest = NotRun(count - len(trials), reason)
    if isinstance(fields, SeededFields):
        return trials, rest._replace(seeded=fields)
    return trials, rest._replace(given=fields[len(trials) : count])
