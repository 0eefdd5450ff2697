"""Files that are kept under their hash, and checked against it whenever they are read."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import NamedTuple

from harness.classroom.store import FolderError, writing_to
from harness.support.text import MIB, one_line


def digest_of(chunks: Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    for chunk in chunks:
        digest.update(chunk)
    return digest.hexdigest()[:32]


def key_of(*values: object) -> str:
    """A digest of plain values."""
    return digest_of([ascii(values).encode()])


class KeptFiles(NamedTuple):
    path: Path
    # Where a command keeps new files until it is sure to be accepted. They can be read from there too.
    staging: Path | None = None

    def keep(self, chunks: Iterable[bytes]) -> str:
        """Stores the content, or mends a damaged copy of it, and returns its digest. With staging it waits there."""
        folder = self.staging or self.path
        with writing_to(folder):
            folder.mkdir(0o700, exist_ok=True)
            with NamedTemporaryFile(prefix=".", suffix=".partial", dir=folder, delete=False) as file:
                try:
                    digest = digest_of(chunk for chunk in chunks if file.write(chunk))
                    if not self.is_whole(digest):
                        file.flush()
                        if not self.staging:
                            os.fsync(file.fileno())
                        file.close()
                        os.replace(file.name, folder / digest)
                finally:
                    file.close()
                    with suppress(OSError):
                        os.unlink(file.name)
        return digest

    def keep_staged(self) -> None:
        """Also clears what a killed command left half written. Hold the database's lock, as all writers here do."""
        with writing_to(self.path):
            for path in self.path.glob(".*.partial"):
                path.unlink(missing_ok=True)
        for path in list(self.staging.iterdir()) if self.staging else ():
            KeptFiles(self.path).keep(self.chunks(path.name))
            # A command that is killed later must leave no student's work among the temporary files.
            path.unlink()

    def chunks(self, digest: str) -> Iterator[bytes]:
        """Reads a kept file piece by piece, unchecked. Call `check` first."""
        is_staged = self.staging and (self.staging / digest).exists()
        with ((self.staging if is_staged and self.staging else self.path) / digest).open("rb") as file:
            while chunk := file.read(MIB):
                yield chunk

    def is_whole(self, digest: str) -> bool:
        with suppress(OSError):
            return digest_of(self.chunks(digest)) == digest
        return False

    def check(self, digest: str, name: str) -> None:
        """Raises FolderError if the kept file is missing or damaged. `name` describes it in the message."""
        if not self.is_whole(digest):
            raise FolderError(
                f"{self.path / digest}, the kept copy of {one_line(name)}, is missing or damaged. "
                "Give that again, or restore the file from a backup"
            )

    def read(self, digest: str, name: str) -> bytes:
        self.check(digest, name)
        return b"".join(self.chunks(digest))
