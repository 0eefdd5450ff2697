"""The folder that `msweep class` writes."""

import hashlib
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, NamedTuple

from harness.classroom.records import ClassState, StudentRecord
from harness.classroom.stored import Damaged, load_stored, stored_text
from harness.support.errors import GraderError, InputError
from harness.support.files import write_atomically

STATE, RUBRIC, GRADES, CANVAS, INDEX, SUMMARY = (
    "class.json", "rubric.toml", "grades.csv", "canvas.csv", "index.html", "summary.txt",
)  # fmt: skip
MEASUREMENTS, RESULTS, FEEDBACK = "measurements", "results", "feedback"
_LOCK = ".lock"
_LONGEST_STEM = 120


class Unwritable(GraderError):
    """The folder cannot be written, which ends the run."""


def stem_of(student_id: str) -> str:
    """The id itself, unless it would make an awkward name for a file."""
    stem = re.sub(r"[^\w .,'()+@-]|^\W", "_", student_id)
    data = student_id.encode(errors="backslashreplace")
    if stem == student_id and 0 < len(data) <= _LONGEST_STEM:
        return stem
    return f"{stem[:30]}~{hashlib.sha256(data).hexdigest()[:12]}"


def _take(lock: IO[str]) -> bool:
    """False only if another run holds it: Windows and some network file systems have no such locks."""
    if sys.platform != "win32":
        import fcntl

        try:
            # Unlike flock, this is not inherited by workers, and so ends with a killed run.
            fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            return not isinstance(error, BlockingIOError | PermissionError)
    return True


class ClassFolder(NamedTuple):
    path: Path

    def state(self) -> ClassState | None:
        """None if no class was graded here yet."""
        if (self.path / STATE).exists():
            return load_stored(self.path / STATE, ClassState)
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"{self.path} is a file, and --out must name a folder")
        for name in (RUBRIC, GRADES, CANVAS, INDEX, SUMMARY, MEASUREMENTS, RESULTS, FEEDBACK):
            if (self.path / name).exists():
                raise InputError(f"{self.path} holds {name} but no {STATE}; name another folder, so that it is kept")
        return None

    @contextmanager
    def opened(self) -> Iterator[None]:
        try:
            self.path.mkdir(0o700, parents=True, exist_ok=True)
            lock = (self.path / _LOCK).open("a")
        except OSError as error:
            raise InputError(f"cannot write to {self.path}: {error.strerror}") from None
        with lock:
            if not _take(lock):
                raise InputError(f"another msweep class is writing to {self.path}")
            for folder in ("", MEASUREMENTS, RESULTS, FEEDBACK):
                for left_over in (self.path / folder).glob(".*.partial"):
                    left_over.unlink(missing_ok=True)
            yield

    def write(self, name: str, text: str, is_secret: bool = False) -> None:
        path = self.path / name
        try:
            path.parent.mkdir(0o700, exist_ok=True)
            write_atomically(path, text)
            if is_secret:
                path.chmod(0o600)
        except OSError as error:
            raise Unwritable(
                f"cannot write {path}: {error.strerror}. Once that is mended, the same command carries on"
            ) from None

    def stems(self) -> list[str]:
        return sorted(path.stem for path in (self.path / MEASUREMENTS).glob("*.json"))

    def record(self, stem: str) -> StudentRecord:
        return load_stored(self.path / MEASUREMENTS / f"{stem}.json", StudentRecord)

    def record_if_any(self, stem: str) -> StudentRecord | None:
        with suppress(FileNotFoundError, Damaged):
            return self.record(stem)
        return None

    def store(self, record: StudentRecord) -> None:
        self.write(f"{MEASUREMENTS}/{stem_of(record.id)}.json", stored_text(record))

    def check_distinct(self, ids: Iterable[str]) -> None:
        """Where the file system ignores letter case, two ids may name one file."""
        if os.path.exists(self.path / _LOCK.upper()):
            seen: dict[str, str] = {}
            for each in ids:
                if (other := seen.setdefault(each.casefold(), each)) != each:
                    raise InputError(f"the students {other} and {each} would share their files here; rename one")

    def drop_reports(self, ids: Iterable[str]) -> None:
        for stem in map(stem_of, ids):
            for name in (f"{RESULTS}/{stem}.json", f"{FEEDBACK}/{stem}.txt", f"{FEEDBACK}/{stem}.html"):
                (self.path / name).unlink(missing_ok=True)
