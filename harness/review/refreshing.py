"""Bringing the folder's outputs up to date behind the graders' backs.

It happens in a process of its own, which may fork workers and play students' programs, as a threaded server must not.
"""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from harness.classroom.record import ClassRecord
from harness.support.errors import GraderError, InputError
from harness.support.workers import available_cores

# After a change it waits this long, and in a large class longer, so that it leaves the machine to the graders.
_SECONDS_OF_REST, _REST_FOR_EACH_SECOND_OF_WORK = 10, 5


class Refresher:
    def __init__(self, folder: Path, stamp: Callable[[], object]) -> None:
        """`stamp` gives a value that changes whenever the record does."""
        self._folder, self._stamp = folder.resolve(), stamp
        self._turn = threading.Lock()
        self._wanted, self._urgent = threading.Event(), threading.Event()
        self._done: object = None
        self._rest: float = _SECONDS_OF_REST
        # Why the last try failed, if it did.
        self.trouble = ""

    def start(self) -> None:
        # A server that was killed may have left the outputs behind its last decisions.
        self.soon()
        threading.Thread(target=self._keep_up, daemon=True).start()

    def soon(self, is_urgent: bool = False) -> None:
        if is_urgent:
            self._urgent.set()
        self._wanted.set()

    def now(self) -> None:
        """Returns when the outputs hold every decision so far. Raises GraderError if they cannot."""
        with self._turn:
            stamp, started = self._stamp(), time.monotonic()
            if stamp == self._done:
                return
            # Python imports from the current folder first, and the grader's own may hold students' files.
            done = subprocess.run(
                [sys.executable, "-m", __name__, self._folder],
                cwd=Path(__file__).parents[2],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
            )
            self._rest = max(_SECONDS_OF_REST, _REST_FOR_EACH_SECOND_OF_WORK * (time.monotonic() - started))
            if done.returncode:
                cause = done.stderr.strip().rpartition("\n")[2] or "the work was stopped"
                self.trouble = f"The decisions are safe, but the gradebook and the feedback are not up to date: {cause}"
                raise GraderError(self.trouble)
            self._done, self.trouble = stamp, ""

    def _keep_up(self) -> None:
        while self._wanted.wait():
            self._urgent.wait(self._rest)
            self._wanted.clear()
            self._urgent.clear()
            with suppress(GraderError, InputError, OSError):
                self.now()


if __name__ == "__main__":
    if sys.platform != "win32":
        # The graders' keys come first.
        os.nice(10)
    try:
        ClassRecord(Path(sys.argv[1])).refresh(available_cores())
    except (GraderError, InputError) as error:
        sys.exit(str(error))
