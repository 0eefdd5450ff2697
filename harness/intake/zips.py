"""The members of a zip. zipfile reads its directory, and the content is unpacked here, no further than its size."""

import bz2
import copy
import stat
import zipfile
import zlib
from calendar import timegm
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from functools import partial
from typing import IO, cast

from harness.intake.compression import Inflater, one_stream, zip_lzma_stream
from harness.intake.members import Allowance, Member, chunks_of

_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_DIRECTORY_ENTRY = b"PK\1\2"
# zipfile searches the last 64 KiB for the record that ends a zip, and they may hold those of a zip inside it.
_ENTRIES_IN_THE_TAIL = 1500
# No method grows a file by half, apart from its own few headers.
_MOST_OVERHEAD = 1024
_METHODS: dict[int, Callable[[Iterator[bytes], int], Iterator[bytes]]] = {
    zipfile.ZIP_STORED: lambda packed, _: packed,
    zipfile.ZIP_DEFLATED: lambda packed, _: one_stream(Inflater(), packed),
    zipfile.ZIP_BZIP2: lambda packed, _: one_stream(bz2.BZ2Decompressor(), packed),
    zipfile.ZIP_LZMA: zip_lzma_stream,
}


class _WatchedFile:
    """Stops zipfile before it loads an oversized directory, which it does whatever count of entries the zip states."""

    def __init__(self, file: IO[bytes], allowance: Allowance) -> None:
        self._file = file
        self._allowance = allowance
        self.seek, self.tell = file.seek, file.tell
        self.is_watching = True

    def seekable(self) -> bool:
        return True

    def read(self, size: int = -1) -> bytes:
        if not self.is_watching:
            return self._file.read(size)
        most = self._allowance.headers.left + 1
        data = self._file.read(most if size < 0 else min(size, most))
        self._allowance.entries.check(data.count(_DIRECTORY_ENTRY) - _ENTRIES_IN_THE_TAIL)
        # Without a size, it is reading the tail.
        (self._allowance.headers.check if size < 0 else self._allowance.headers.spend)(len(data))
        return data


def zip_members(file: IO[bytes], allowance: Allowance, stack: ExitStack) -> Iterator[Member]:
    watched = _WatchedFile(file, allowance)
    archive = stack.enter_context(zipfile.ZipFile(cast(IO[bytes], watched)))
    watched.is_watching = False
    allowance.entries.spend(len(archive.infolist()))
    for member in archive.infolist():
        modified = 0
        with suppress(ValueError):
            modified = timegm(member.date_time)
        yield Member(_name(member), member.file_size, modified, partial(_content, archive, member), _refusal(member))


def _name(member: zipfile.ZipInfo) -> str:
    if not member.flag_bits & _UTF8_NAME:
        # Canvas and macOS write UTF-8 without saying so.
        with suppress(UnicodeError):
            return member.filename.encode("cp437").decode()
    return member.filename


def _refusal(member: zipfile.ZipInfo) -> str:
    if stat.S_ISLNK(member.external_attr >> 16):
        return "is a link, which may point outside its folder"
    if member.flag_bits & _ENCRYPTED:
        return "needs a password"
    return "" if member.compress_type in _METHODS else "is compressed in an unusual way; make an ordinary zip"


def _content(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[bytes]:
    left, checksum = member.file_size, 0
    if member.compress_size > 1.5 * left + _MOST_OVERHEAD:
        raise zipfile.BadZipFile("the size is understated")
    # Told that the member is stored and has no checksum, zipfile hands over the packed bytes.
    as_stored = copy.copy(member)
    as_stored.compress_type, as_stored.file_size = zipfile.ZIP_STORED, member.compress_size
    del as_stored.CRC
    with archive.open(as_stored) as packed:
        chunks = _METHODS[member.compress_type](chunks_of(packed), left)
        # An LZMA stream need not mark its end, so the size ends it, and the checksum shows whether that was true.
        while left and (chunk := next(chunks, b"")[:left]):
            left, checksum = left - len(chunk), zlib.crc32(chunk, checksum)
            yield chunk
    if checksum != member.CRC:
        raise zipfile.BadZipFile("the checksum is wrong")
