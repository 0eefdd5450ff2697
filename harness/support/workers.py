"""Work spread over processes, with results in order and no worker left behind."""

import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from contextlib import suppress
from itertools import islice
from typing import TypeVar

from harness.support.errors import GraderError

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

_CANNOT_START = "this machine did not let the worker processes start (see ulimit -u and -v, or try --jobs 1)"
# ProcessPoolExecutor refuses more.
_MOST_JOBS_ON_WINDOWS = 61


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
    from concurrent.futures import Future, wait
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    others = set(multiprocessing.active_children())
    jobs = min(jobs, _MOST_JOBS_ON_WINDOWS) if sys.platform == "win32" else jobs
    pool = ProcessPoolExecutor(jobs, context, initializer=_serve_until_parent_ends)

    def submit(task: Task) -> Future[Outcome]:
        try:
            return pool.submit(work, task)
        except BrokenProcessPool:
            raise
        except (RuntimeError, BlockingIOError) as error:
            raise GraderError(f"{_CANNOT_START}: {error}") from None

    waiting = iter(tasks)
    running: deque[Future[Outcome]] = deque()
    threads_before = set(threading.enumerate())
    finished = False
    try:
        running.extend(map(submit, islice(waiting, jobs * ahead)))
        pool_threads = set(threading.enumerate()) - threads_before
        while running:
            # The pool's thread dies if it cannot start another, and no result would ever come.
            while not wait([running[0]], timeout=1).done:
                if not any(thread.is_alive() for thread in pool_threads) and not running[0].done():
                    raise GraderError(_CANNOT_START)
            outcome = running[0].result()
            running.popleft()
            running.extend(map(submit, islice(waiting, 1)))
            finished = not running
            yield outcome
    except BrokenProcessPool:
        raise GraderError("a worker process was killed; the machine may be out of memory") from None
    finally:
        if not finished:
            for worker in set(multiprocessing.active_children()) - others:
                worker.kill()
        # A thread that never started cannot be waited for.
        with suppress(RuntimeError):
            pool.shutdown()
