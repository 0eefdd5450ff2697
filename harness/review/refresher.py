"""Keeps a class's gradebook and feedback up to date while graders work in the review app.

It happens in a process of its own, which may fork workers and play students' programs, as a threaded server must not.
"""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext, suppress
from pathlib import Path

from harness.classroom.inputs.rubric_file import Edit, edit_in
from harness.classroom.record import ClassRecord
from harness.classroom.store.folder import CANVAS, RUBRIC
from harness.classroom.update import UpdateOptions, record_rubric_edit, update
from harness.review.live_class import time_of
from harness.support.child_process import ChildProcess
from harness.support.errors import GraderError, InputError
from harness.support.workers import available_cores

# After a change it waits this long, and in a large class longer, so that it leaves the machine to the graders.
_SECONDS_OF_REST, _REST_FOR_EACH_SECOND_OF_WORK = 10, 5
_TRIES = 4
# Of what no grader did in the app: an edit of rubric.toml, or a new baseline.
_AUTHOR = "msweep review"


class Refresher:
    def __init__(self, record: ClassRecord) -> None:
        self._record, self._folder = record, record.folder.path.resolve()
        # Each save holds it, so that whoever waits for the outputs can keep new entries out.
        self.saving = threading.Lock()
        self._turn = threading.Lock()
        self._wanted, self._urgent = threading.Event(), threading.Event()
        # The times of the upload that it last wrote, and of the rubric at the last look.
        self._done = self._rubric_seen = 0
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

    def notice_edits(self) -> None:
        """An edit of rubric.toml or its files counts once it is in the log, so that is seen to at once."""
        names = (RUBRIC, *self._record.state().plain_rubric.files)
        seen, self._rubric_seen = self._rubric_seen, sum(time_of(self._folder / name) for name in names)
        if seen != self._rubric_seen and (self.trouble or self._is_edited()):
            self.soon(is_urgent=True)

    @contextmanager
    def up_to_date(self) -> Iterator[None]:
        """Within it the outputs hold every decision, and nobody can decide. Raises GraderError if they cannot.

        An entry that is made during an update leaves the folder without uploads, so saves wait for a second try.
        """
        for tries in range(_TRIES):
            with self.saving if tries else nullcontext():
                self._refresh()
                with self._record.folder.writing():
                    if self._is_done():
                        yield
                        return
        raise GraderError("other commands keep changing this class. Try again when they have ended")

    def _is_edited(self) -> bool:
        with suppress(InputError):
            return edit_in(self._record.state()) != Edit((), [])
        return True

    def _is_done(self) -> bool:
        """Every entry deletes canvas.csv, and only an update that has the whole log writes it."""
        return 0 != self._done == time_of(self._folder / CANVAS) and not self._is_edited()

    def _refresh(self) -> None:
        with self._turn:
            if self._is_done():
                self.trouble = ""
                return
            started = time.monotonic()
            try:
                with closing(ChildProcess(is_quiet=True)) as child:
                    cause = child.call(_refresh_in_child, self._folder)
            except ChildProcessError as error:
                cause = str(error)
            self._rest = max(_SECONDS_OF_REST, _REST_FOR_EACH_SECOND_OF_WORK * (time.monotonic() - started))
            if cause:
                self.trouble = f"The decisions are safe, but the gradebook and the feedback are not up to date: {cause}"
                raise GraderError(self.trouble)
            self._done, self.trouble = time_of(self._folder / CANVAS), ""

    def _keep_up(self) -> None:
        while self._wanted.wait():
            self._urgent.wait(self._rest)
            self._wanted.clear()
            self._urgent.clear()
            with suppress(GraderError, InputError, OSError):
                self._refresh()


def refresh(record: ClassRecord, workers: int = 1) -> None:
    options = UpdateOptions(_AUTHOR, workers, searches=True)
    with record.folder.lock():
        record_rubric_edit(record, options)
        update(record, options)


def _refresh_in_child(folder: Path) -> str:
    """Returns the cause of a failure, or nothing."""
    if sys.platform != "win32":
        # The graders' keys come first.
        os.nice(10)
    try:
        refresh(ClassRecord(folder), available_cores())
    except Exception as error:
        cause = str(error) if isinstance(error, GraderError | InputError) else f"{type(error).__name__}: {error}"
        return cause.strip().rpartition("\n")[2]
    return ""
