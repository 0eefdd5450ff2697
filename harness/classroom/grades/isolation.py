"""Runs work for each student so that a failure costs only that student."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import closing
from functools import partial
from typing import NamedTuple, TypeVar

from harness.classroom.store import FolderError
from harness.support.errors import GraderError, InputError
from harness.support.workers import map_in_order

Given = TypeVar("Given")
Outcome = TypeVar("Outcome")


class Failure(NamedTuple):
    cause: str


def guarded(work: Callable[[Given], Outcome], task: Given) -> Outcome | Failure:
    """Calls the work, and returns an exception as a Failure. Trouble with the results folder is still raised."""
    try:
        return work(task)
    except FolderError:
        raise
    except (GraderError, InputError) as error:
        return Failure(str(error))
    except MemoryError:
        return Failure("the grader ran out of memory")
    except Exception as error:
        return Failure(f"internal error: {error!r}"[:500])


def guarded_apart(work: Callable[[Given], Outcome], task: Given) -> Outcome | Failure:
    """Like `guarded`, but in a process of its own, whose death is a Failure too."""
    outcomes = guarded(list, map_in_order(partial(guarded, work), [task], jobs=2))
    return outcomes if isinstance(outcomes, Failure) else outcomes[0]


def for_each_student(
    work: Callable[[Given], Outcome],
    instead: Callable[[Given, str], Outcome],
    tasks: Iterable[Given],
    jobs: int,
    ahead: int,
) -> Generator[Outcome, None, None]:
    """Yields the result of `work` on each task, in order. If it raises or dies, `instead` gets the task and cause."""
    waiting = iter(tasks)
    started: deque[Given] = deque()

    def starting() -> Iterator[Given]:
        for task in waiting:
            started.append(task)
            yield task

    def finished(outcome: Outcome | Failure) -> Outcome:
        task = started.popleft()
        return instead(task, outcome.cause) if isinstance(outcome, Failure) else outcome

    while True:
        try:
            with closing(map_in_order(partial(guarded, work), starting(), jobs, ahead)) as outcomes:
                yield from map(finished, outcomes)
            return
        except FolderError:
            raise
        except (GraderError, BrokenExecutor, MemoryError):
            if not started:
                raise
            # A worker died. Taken one at a time, only the student who caused it goes ungraded.
            while started:
                yield finished(guarded_apart(work, started[0]))
