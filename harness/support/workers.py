"""A command's work in other processes, none of which outlives it. They are forked on Linux, so not for servers."""

import gc
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING, Generic, TypeVar

from harness.support.errors import GraderError

if TYPE_CHECKING:
    from multiprocessing.connection import Connection
    from multiprocessing.context import ForkContext, SpawnContext

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

_CANNOT_START = "this machine did not let the worker processes start (see ulimit -u and -v, or try --jobs 1)"
# ProcessPoolExecutor refuses more.
_MOST_JOBS_ON_WINDOWS = 61

_SECONDS_TO_TIDY_UP = 2
# On Windows the work is killed instead, and its workers end when it does.
_HAS_SIGNALS = os.name == "posix"


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _context() -> "ForkContext | SpawnContext":
    # Short commands start no process, and are spared this import.
    import multiprocessing

    return multiprocessing.get_context("fork") if sys.platform == "linux" else multiprocessing.get_context("spawn")


def _when_parent_ends(action: Callable[[], object]) -> None:
    import multiprocessing

    def watch() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        action()

    threading.Thread(target=watch, daemon=True).start()


def _start_worker() -> None:
    # A search for cycles writes to every object that it visits, which would copy the pages shared with the parent.
    gc.freeze()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _when_parent_ends(lambda: os._exit(1))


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

    others = set(multiprocessing.active_children())
    jobs = min(jobs, _MOST_JOBS_ON_WINDOWS) if sys.platform == "win32" else jobs
    pool = ProcessPoolExecutor(jobs, _context(), initializer=_start_worker)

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


def _hold_back_interrupts(held: bool) -> None:
    if _HAS_SIGNALS:
        signal.pthread_sigmask(signal.SIG_BLOCK if held else signal.SIG_UNBLOCK, {signal.SIGINT})


class Background(Generic[Outcome]):
    """One piece of work in a process of its own. Leaving the `with` block cancels it, as Ctrl-C would."""

    def __init__(self, work: Callable[[], Outcome]) -> None:
        self._work = work

    def __enter__(self) -> "Background[Outcome]":
        context = _context()
        self._reader, writer = context.Pipe(duplex=False)
        self._process = context.Process(target=_work_in_background, args=(self._work, writer))
        # The child takes no Ctrl-C until it has its handler.
        _hold_back_interrupts(True)
        try:
            self._process.start()
        finally:
            writer.close()
            _hold_back_interrupts(False)
        return self

    def is_done_within(self, seconds: float) -> bool:
        return self._reader.poll(seconds)

    def outcome(self) -> Outcome:
        """Waits for the work, and returns what it returned or raises what it raised."""
        try:
            outcome: Outcome | Exception = self._reader.recv()
        except (EOFError, OSError):
            raise GraderError("the grading process was killed; the machine may be out of memory") from None
        self._process.join(_SECONDS_TO_TIDY_UP)
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def __exit__(self, *error: object) -> None:
        try:
            if _HAS_SIGNALS and self._process.is_alive() and self._process.pid:
                os.kill(self._process.pid, signal.SIGINT)
                self._process.join(_SECONDS_TO_TIDY_UP)
        finally:
            self._process.kill()
            self._process.join()
            self._process.close()
            self._reader.close()


def _work_in_background(work: Callable[[], object], writer: "Connection") -> None:
    def interrupt(*_: object) -> None:
        # Ctrl-C comes from the terminal and again from the parent, and the second must not cut the tidying short.
        signal.signal(signal.SIGINT, lambda *_: None)
        raise KeyboardInterrupt

    with suppress(KeyboardInterrupt):
        signal.signal(signal.SIGINT, interrupt)
        _when_parent_ends(lambda: os.kill(os.getpid(), signal.SIGINT))
        _hold_back_interrupts(False)
        try:
            outcome = work()
        except Exception as error:
            outcome = error
        writer.send(outcome)
        signal.signal(signal.SIGINT, signal.SIG_IGN)
