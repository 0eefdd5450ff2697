"""Decompression in small steps. zipfile and tarfile put no bound on the memory that a few crafted bytes can take."""

import bz2
import lzma
import struct
import zlib
from collections.abc import Callable, Generator, Iterator
from functools import partial
from itertools import chain
from typing import Protocol

from harness.intake.members import CHUNK, Refused
from harness.support.text import MIB, size_in_words

# The strongest preset of xz needs 65 MiB.
_MOST_MEMORY = 128 * MIB
_NEEDS_MEMORY = f"needs more than the limit of {size_in_words(_MOST_MEMORY)} of memory to unpack"
# Parallel compressors join streams of 64 KiB and more. Countless empty ones would take time and yield nothing.
_SPARE_STREAMS, _LEAST_BYTES_A_STREAM = 100, 8192


class Decompressor(Protocol):
    @property
    def eof(self) -> bool: ...
    @property
    def needs_input(self) -> bool: ...
    @property
    def unused_data(self) -> bytes: ...
    def decompress(self, data: bytes, max_length: int) -> bytes: ...


class Inflater:
    """zlib with the interface of bz2 and lzma. Without arguments it reads the bare stream of a zip."""

    def __init__(self, wbits: int = -zlib.MAX_WBITS) -> None:
        self._zlib = zlib.decompressobj(wbits)
        self.eof, self.needs_input, self.unused_data = False, True, b""

    def decompress(self, data: bytes, max_length: int) -> bytes:
        output = self._zlib.decompress(self._zlib.unconsumed_tail + data, max_length)
        self.eof, self.unused_data = self._zlib.eof, self._zlib.unused_data
        self.needs_input = len(output) < max_length
        return output


_BY_MAGIC: dict[bytes, Callable[[], Decompressor]] = {
    b"\x1f\x8b": partial(Inflater, 16 + zlib.MAX_WBITS),
    b"BZh": bz2.BZ2Decompressor,
    b"\xfd7zXZ\0": partial(lzma.LZMADecompressor, lzma.FORMAT_XZ, _MOST_MEMORY),
}


def decompressor_for(start: bytes) -> Decompressor | None:
    """For a file that starts as gzip, bzip2 or xz does."""
    return next((make() for magic, make in _BY_MAGIC.items() if start.startswith(magic)), None)


def one_stream(decompressor: Decompressor, packed: Iterator[bytes]) -> Generator[bytes, None, None]:
    """Raises EOFError if `packed` ends before the stream does."""
    while not decompressor.eof:
        data = next(packed, None) if decompressor.needs_input else b""
        if data is None:
            raise EOFError
        if output := decompressor.decompress(data, CHUNK):
            yield output


def joined_streams(packed: Iterator[bytes]) -> Iterator[bytes]:
    """The content of a gzip, bzip2 or xz file. As with their own tools, other bytes at its end are passed over."""
    start, streams, size = next(packed), 0, 0
    while decompressor := decompressor_for(start):
        if (streams := streams + 1) > _SPARE_STREAMS + size // _LEAST_BYTES_A_STREAM:
            raise ValueError("too many streams")
        try:
            for chunk in one_stream(decompressor, chain([start], packed)):
                size += len(chunk)
                yield chunk
        except lzma.LZMAError:
            # liblzma's reasons all come as this one class.
            raise Refused(f"is damaged, or {_NEEDS_MEMORY}") from None
        start = decompressor.unused_data
        if len(start) < CHUNK:
            start += next(packed, b"")


def zip_lzma_stream(packed: Iterator[bytes], size: int) -> Iterator[bytes]:
    """A zip's LZMA entry: two bytes of version, two of length, five of properties, and then the bare stream."""
    start = next(packed, b"")
    properties, dictionary = struct.unpack_from("<4xBI", start)
    # No match reaches further back than the file is long, whatever dictionary the entry asks for.
    dictionary = max(min(dictionary, size), 4096)
    if dictionary > _MOST_MEMORY:
        raise Refused(_NEEDS_MEMORY)
    options = {"lc": properties % 9, "lp": properties // 9 % 5, "pb": properties // 45, "dict_size": dictionary}
    decompressor = lzma.LZMADecompressor(lzma.FORMAT_RAW, filters=[{"id": lzma.FILTER_LZMA1, **options}])
    return one_stream(decompressor, chain([start[9:]], packed))
