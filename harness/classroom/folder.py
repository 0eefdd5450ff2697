"""The files of a results folder."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import NamedTuple

from harness.classroom.locks import locked
from harness.classroom.records import ClassState, StudentRecord
from harness.classroom.stored import load_record, load_stored, stored_text
from harness.support.errors import GraderError, InputError
from harness.support.files import write_atomically
from harness.support.text import MIB

# The record.
STATE, RUBRIC, HISTORY, MEASUREMENTS, FILES = "class.json", "rubric.toml", "decisions.db", "measurements", "files"
# What is derived from it.
GRADES, WORKBOOK, CANVAS, CASES = "grades.csv", "grades.xlsx", "canvas.csv", "cases.csv"
INDEX, SUMMARY, RESULTS, FEEDBACK, UPLOAD = "index.html", "summary.txt", "results", "feedback", "upload"
CACHE = ".grades.json"
# The pages of evidence on similar programs, and what their search keeps from run to run.
SIMILAR, SEARCH = "similar", ".similar"
OWN_NAMES = (
    RUBRIC, GRADES, CANVAS, INDEX, SUMMARY, MEASUREMENTS, RESULTS, FEEDBACK, HISTORY, FILES, WORKBOOK, CASES, UPLOAD,
    SIMILAR,
)  # fmt: skip
_CLASS_LOCK, _WRITERS_LOCK = ".lock", ".writing"
_LONGEST_STEM = 120
_DEVICE_OF_WINDOWS = re.compile(r"(con|prn|aux|nul|(com|lpt)\d) *(\.|$)", re.IGNORECASE)


class Unwritable(GraderError):
    """The folder cannot be written, which ends the run."""


def stem_of(student_id: str) -> str:
    """The id itself, unless it would make an awkward name for a file."""
    stem = re.sub(r"[^\w .,'()+@-]|^\W", "_", student_id)
    if os.name == "nt" and _DEVICE_OF_WINDOWS.match(stem):
        stem = f"_{stem}"
    data = student_id.encode(errors="backslashreplace")
    if stem == student_id and 0 < len(data) <= _LONGEST_STEM:
        return stem
    return f"{stem[:30]}~{hashlib.sha256(data).hexdigest()[:12]}"


def digest_of(chunks: Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    for chunk in chunks:
        digest.update(chunk)
    return digest.hexdigest()[:32]


@contextmanager
def writing_to(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Unwritable(
            f"cannot write {path}: {error.strerror or error}. Once that is mended, the same command carries on"
        ) from None


class ClassFolder(NamedTuple):
    path: Path

    def state(self) -> ClassState | None:
        """None if no class was graded here yet."""
        if (self.path / STATE).exists():
            return load_stored(self.path / STATE, ClassState)
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"{self.path} is a file, and --out must name a folder")
        for name in OWN_NAMES:
            if (self.path / name).exists():
                raise InputError(f"{self.path} holds {name} but no {STATE}; name another folder, so that it is kept")
        return None

    @contextmanager
    def opened(self, for_class: bool = False) -> Iterator[None]:
        """Writers wait for their turn, but a second `class` is refused. Decisions are recorded without a turn."""
        try:
            self.path.mkdir(0o700, parents=True, exist_ok=True)
            # Mode 770 is how staff share a folder. Any other access is an accident of how it was made or copied.
            if os.name == "posix" and self.path.stat().st_mode & 0o077 not in (0, 0o070):
                self.path.chmod(0o700)
        except OSError as error:
            raise InputError(f"cannot write to {self.path}: {error.strerror}") from None
        with ExitStack() as stack:
            if for_class:
                stack.enter_context(locked(self.path / _CLASS_LOCK, f"another msweep class is writing to {self.path}"))
            stack.enter_context(locked(self.path / _WRITERS_LOCK))
            for folder in ("", MEASUREMENTS, RESULTS, FEEDBACK, UPLOAD, FILES):
                for left_over in (self.path / folder).glob(".*.partial"):
                    left_over.unlink(missing_ok=True)
            yield

    def write(self, name: str, content: str | bytes, is_secret: bool = False) -> None:
        path = self.path / name
        with writing_to(path):
            path.parent.mkdir(0o700, exist_ok=True)
            write_atomically(path, content)
            if is_secret:
                path.chmod(0o600)

    def drop(self, *names: str) -> None:
        for name in names:
            with writing_to(self.path / name):
                (self.path / name).unlink(missing_ok=True)

    def keep(self, chunks: Iterable[bytes], for_a_decision: bool = False) -> str:
        """Stores a file under its digest, and returns that. A decision's is written out of turn, and to last."""
        files = self.path / FILES
        with writing_to(files):
            files.mkdir(0o700, exist_ok=True)
            # Whoever takes a turn clears away the files that end in .partial.
            with NamedTemporaryFile(
                prefix=".", suffix=".new" if for_a_decision else ".partial", dir=files, delete=False
            ) as file:
                try:
                    digest = digest_of(chunk for chunk in chunks if file.write(chunk))
                    file.flush()
                    if for_a_decision:
                        os.fsync(file.fileno())
                    file.close()
                    if for_a_decision or not (files / digest).exists():
                        os.replace(file.name, files / digest)
                finally:
                    with suppress(OSError):
                        os.unlink(file.name)
        return digest

    def chunks(self, digest: str) -> Iterator[bytes]:
        """Of a file that was kept."""
        with (self.path / FILES / digest).open("rb") as file:
            while chunk := file.read(MIB):
                yield chunk

    def stems(self) -> list[str]:
        return sorted(path.stem for path in (self.path / MEASUREMENTS).glob("*.json"))

    def record_path(self, stem: str) -> Path:
        return self.path / MEASUREMENTS / f"{stem}.json"

    def record(self, stem: str) -> StudentRecord:
        return load_record(self.record_path(stem))

    def record_digest(self, stem: str) -> str:
        """Empty for a student who has no record."""
        with suppress(FileNotFoundError):
            return digest_of([self.record_path(stem).read_bytes()])
        return ""

    def store(self, record: StudentRecord) -> None:
        self.write(f"{MEASUREMENTS}/{stem_of(record.id)}.json", stored_text(record))

    def check_distinct(self, ids: Iterable[str]) -> None:
        """Where the file system ignores letter case, two ids may name one file."""
        if os.path.exists(self.path / _WRITERS_LOCK.upper()):
            seen: dict[str, str] = {}
            for each in ids:
                if (other := seen.setdefault(each.casefold(), each)) != each:
                    raise InputError(f"the students {other} and {each} would share their files here; rename one")

    def drop_reports(self, ids: Iterable[str]) -> None:
        for stem in map(stem_of, ids):
            self.drop(f"{RESULTS}/{stem}.json", f"{FEEDBACK}/{stem}.txt", f"{FEEDBACK}/{stem}.html")
