"""One piece of work in a process of its own, which can be given up at any time and takes its memory with it."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Generic, TypeVar

from harness.support.errors import GraderError

Outcome = TypeVar("Outcome")

_SECONDS_TO_TIDY_UP = 2
# On Windows the work is killed instead, and its workers end when it does.
_HAS_SIGNALS = os.name == "posix"


def _hold_back_interrupts(held: bool) -> None:
    if _HAS_SIGNALS:
        signal.pthread_sigmask(signal.SIG_BLOCK if held else signal.SIG_UNBLOCK, {signal.SIGINT})


class Background(Generic[Outcome]):
    """Leaving the `with` block ends the work as Ctrl-C would, so that it stops its own processes."""

    def __init__(self, work: Callable[[], Outcome]) -> None:
        self._work = work

    def __enter__(self) -> "Background[Outcome]":
        context = (
            multiprocessing.get_context("fork") if sys.platform == "linux" else multiprocessing.get_context("spawn")
        )
        self._reader, writer = context.Pipe(duplex=False)
        self._process = context.Process(target=_serve, args=(self._work, writer))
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
        """Raises what the work raised."""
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


def _serve(work: Callable[[], object], writer: Connection) -> None:
    def interrupt(*_: object) -> None:
        # Ctrl-C comes from the terminal and again from the parent, and the second must not cut the tidying short.
        signal.signal(signal.SIGINT, lambda *_: None)
        raise KeyboardInterrupt

    def end_with_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        os.kill(os.getpid(), signal.SIGINT)

    with suppress(KeyboardInterrupt):
        signal.signal(signal.SIGINT, interrupt)
        threading.Thread(target=end_with_parent, daemon=True).start()
        _hold_back_interrupts(False)
        try:
            outcome = work()
        except Exception as error:
            outcome = error
        writer.send(outcome)
        signal.signal(signal.SIGINT, signal.SIG_IGN)
