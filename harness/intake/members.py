"""What the readers of zip and tar share: a member, the allowance that bounds their work, and scratch space."""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from typing import IO, NamedTuple

from harness.model.settings import Limits
from harness.support.errors import GraderError
from harness.support.text import MIB, size_in_words

CHUNK = 1 << 16
_HEADER_BYTES_AN_ENTRY = 512


class Member(NamedTuple):
    # A folder's ends in a slash.
    name: str
    size: int
    modified: float
    chunks: Callable[[], Iterable[bytes]]
    # Why it must not be read. It reads on from the name.
    refusal: str = ""


class Refused(Exception):
    """Why an archive is not read. The message completes the sentence '<archive> ...', as in 'needs a password'."""


class Quota:
    def __init__(self, amount: int, refusal: str) -> None:
        self.left = amount
        self._refusal = refusal

    def check(self, amount: int) -> None:
        if amount > self.left:
            raise Refused(self._refusal)

    def spend(self, amount: int) -> None:
        self.check(amount)
        self.left -= amount


class Allowance:
    """The work that may go into a download, or into all the archives of one student together."""

    def __init__(self, limits: Limits) -> None:
        most_bytes, most_headers = limits.archive_mib * MIB, MIB + _HEADER_BYTES_AN_ENTRY * limits.archive_entries
        too_large = f"unpacks to more than the limit of {size_in_words(most_bytes)}"
        self.entries = Quota(limits.archive_entries, f"holds more than the limit of {limits.archive_entries:,} entries")
        self.headers = Quota(most_headers, f"has more than the limit of {size_in_words(most_headers)} of headers")
        # The two are apart, so that a tar inside a zip does not count twice.
        self.unpacked = Quota(most_bytes, too_large)
        self.copied = Quota(most_bytes, too_large)


def chunks_of(file: IO[bytes]) -> Iterator[bytes]:
    while chunk := file.read(CHUNK):
        yield chunk


class Scratch:
    """Unpacked bytes, in memory while they are few. A failure to keep them is the machine's and not the archive's."""

    def __init__(self, stack: ExitStack) -> None:
        self.file: IO[bytes] = tempfile.SpooledTemporaryFile(MIB)  # noqa: SIM115
        stack.callback(self._close)

    def _close(self) -> None:
        # Closing tries again to write what a full disk has already refused.
        with suppress(OSError):
            self.file.close()

    def add(self, chunks: Iterable[bytes]) -> int:
        """Stores the bytes, and returns the offset at which they start."""
        start = self.file.seek(0, 2)
        for chunk in chunks:
            try:
                self.file.write(chunk)
                self.file.flush()
            except OSError as error:
                raise GraderError(f"cannot unpack into the folder for temporary files: {error.strerror}") from None
        return start

    def chunks(self, start: int, size: int) -> Iterator[bytes]:
        for place in range(start, start + size, CHUNK):
            self.file.seek(place)
            yield self.file.read(min(CHUNK, start + size - place))
