"""Work spread over processes, with results in order and no worker left behind."""

import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from itertools import islice
from typing import TypeVar

from harness.errors import GraderError

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _serve_until_parent_ends() -> None:
    import multiprocessing

    def watch() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def map_in_order(
    work: Callable[[Task], Outcome], tasks: Iterable[Task], jobs: int, ahead: int = 4
) -> Generator[Outcome, None, None]:
    """Like `map`, on `jobs` processes, each at most `ahead` tasks in front. Closing it ends the workers at once."""
    if jobs <= 1:
        yield from map(work, tasks)
        return

    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(jobs, context, initializer=_serve_until_parent_ends)
    waiting = iter(tasks)
    running = deque(pool.submit(work, task) for task in islice(waiting, jobs * ahead))
    try:
        while running:
            outcome = running[0].result()
            running.popleft()
            running.extend(pool.submit(work, task) for task in islice(waiting, 1))
            yield outcome
    except BrokenProcessPool:
        raise GraderError("a worker process was killed; the machine may be out of memory") from None
    finally:
        if running:
            for worker in set(multiprocessing.active_children()) - others:
                worker.kill()
        pool.shutdown()
