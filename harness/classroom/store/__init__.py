"""A results folder on the disk: its log, its kept files and its lock. Nothing here knows what an entry means."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from harness.support.errors import GraderError, InputError


class FolderError(GraderError):
    """The results folder is damaged, or cannot be written."""


class Conflict(InputError):
    """Somebody else changed the same thing meanwhile."""


@contextmanager
def writing_to(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise FolderError(
            f"cannot write {path}: {error.strerror or error}. Once that is mended, the same command carries on"
        ) from None
