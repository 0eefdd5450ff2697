"""The members of a tar, read in one pass.

tarfile only decodes each header. Left to walk the archive, it unpacks from the start again for every member that is
read out of order, takes quadratic time over an extended header, and loads the map of a sparse file whatever its size.
"""

import tarfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from functools import partial

from harness.intake.members import CHUNK, Allowance, Member, Quota, Scratch

_BLOCK = tarfile.BLOCKSIZE
_PAX_TYPES = (tarfile.XHDTYPE, tarfile.SOLARIS_XHDTYPE)
_EXTENDED_TYPES = (*_PAX_TYPES, tarfile.XGLTYPE, tarfile.GNUTYPE_LONGNAME, tarfile.GNUTYPE_LONGLINK)
_MOST_EXTENDED_IN_A_ROW = 8
# Where the header of a GNU sparse file, and each further block of its map, says that another block follows.
_MORE_AFTER_HEADER, _MORE_AFTER_MAP = 482, 504
_LONGEST_RECORD_LENGTH = 20


class _Stream:
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks
        self._chunk, self._place = b"", 0

    def has_more(self) -> bool:
        if self._place == len(self._chunk):
            self._chunk, self._place = next(self._chunks, b""), 0
        return bool(self._chunk)

    def take(self, size: int) -> Iterator[bytes]:
        while size:
            if not self.has_more():
                raise EOFError
            piece = self._chunk[self._place : self._place + size]
            self._place += len(piece)
            size -= len(piece)
            yield piece

    def read(self, size: int) -> bytes:
        return b"".join(self.take(size))

    def skip(self, size: int) -> None:
        for _ in self.take(size):
            pass


def tar_members(
    chunks: Iterator[bytes], allowance: Allowance, stack: ExitStack, may_be_read: Callable[[str, int], bool]
) -> Iterator[Member]:
    """Keeps the content only of members whose name and size `may_be_read`."""
    stream, scratch = _Stream(chunks), Scratch(stack)
    while header := _next_header(stream, allowance.headers):
        allowance.entries.spend(1)
        has_content = header.isfile() or header.type not in tarfile.SUPPORTED_TYPES
        size = header.size if has_content else 0
        allowance.unpacked.spend(size)
        name = f"{header.name}/" if header.isdir() else header.name
        member = Member(name, size, header.mtime, list, _refusal(header))
        if not member.refusal and may_be_read(name, size):
            member = member._replace(chunks=partial(scratch.chunks, scratch.add(stream.take(size)), size))
        else:
            stream.skip(size)
        stream.skip(-size % _BLOCK)
        yield member
    # The checksum of a compressed tar comes after its padding.
    with suppress(EOFError):
        stream.skip(16 * CHUNK)


def _refusal(header: tarfile.TarInfo) -> str:
    if header.type == tarfile.GNUTYPE_SPARSE:
        return "is a sparse file; make the tar without --sparse"
    return "" if header.isfile() else "is a link or a device, which may point outside its folder"


def _next_header(stream: _Stream, quota: Quota) -> tarfile.TarInfo | None:
    """With what the extended headers before it say. None at the end of the archive."""
    extended: dict[bytes, bytes] = {}
    for _ in range(_MOST_EXTENDED_IN_A_ROW):
        if not stream.has_more() or not any(block := stream.read(_BLOCK)):
            return None
        header = tarfile.TarInfo.frombuf(block, "utf-8", "surrogateescape")
        header.size = _size(header.size)
        if header.type not in _EXTENDED_TYPES:
            has_more_map = header.type == tarfile.GNUTYPE_SPARSE and block[_MORE_AFTER_HEADER]
            while has_more_map:
                quota.spend(_BLOCK)
                has_more_map = stream.read(_BLOCK)[_MORE_AFTER_MAP]
            return _with_extended(header, extended)
        quota.spend(header.size)
        data = stream.read(header.size)
        stream.skip(-header.size % _BLOCK)
        if header.type == tarfile.GNUTYPE_LONGNAME:
            extended[b"path"] = data.partition(b"\0")[0]
        elif header.type in _PAX_TYPES:
            extended.update(_pax_records(data))
    raise tarfile.ReadError("too many extended headers")


def _size(stated: int | bytes) -> int:
    if (size := int(stated)) < 0:
        raise tarfile.ReadError("a negative size")
    return size


def _pax_records(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    """Each is "LENGTH KEY=VALUE" and a line end, where LENGTH counts all of that."""
    start = 0
    while start < len(data) and data[start]:
        space = data.index(b" ", start, start + _LONGEST_RECORD_LENGTH)
        end = start + int(data[start:space])
        if not space < end <= len(data):
            raise tarfile.ReadError("a wrong length")
        key, _, value = data[space + 1 : end - 1].partition(b"=")
        yield key, value
        start = end


def _with_extended(header: tarfile.TarInfo, extended: dict[bytes, bytes]) -> tarfile.TarInfo:
    if name := extended.get(b"GNU.sparse.name") or extended.get(b"path"):
        header.name = name.decode(errors="surrogateescape")
    if b"size" in extended:
        header.size = _size(extended[b"size"][:_LONGEST_RECORD_LENGTH])
    with suppress(KeyError, ValueError):
        header.mtime = float(extended[b"mtime"])
    if any(key.startswith(b"GNU.sparse.") for key in extended):
        header.type = tarfile.GNUTYPE_SPARSE
    return header
