"""The end of what a player prints. However much that is, it takes little memory and passes no limit."""

import io
from contextlib import suppress
from typing import Any

_MOST_BYTES = 1500


class _LastBytes(io.RawIOBase):
    kept = b""

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self.kept = (self.kept + bytes(data[-_MOST_BYTES:]))[-_MOST_BYTES:]
        return len(data)

    def fileno(self) -> int:
        """Some libraries ask stdout for its descriptor."""
        return 1


class Tail:
    def __init__(self) -> None:
        self._bytes = _LastBytes()
        # It stands in for stdout and stderr.
        self.stream = io.TextIOWrapper(self._bytes, encoding="utf-8", errors="replace", newline="\n")  # type: ignore[type-var]

    def take(self) -> str:
        """What was written since the last call."""
        # The player may have closed the stream.
        with suppress(ValueError):
            self.stream.flush()
        kept, self._bytes.kept = self._bytes.kept, b""
        return kept.decode(errors="ignore")
