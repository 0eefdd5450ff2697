"""Archives whose bytes depend on their members alone."""

import gzip
import io
import stat
import struct
import tarfile
import zipfile
from collections.abc import Mapping

from harness.support.text import printable

_GZIP_HEAD, _GZIP_TAIL = 10, 8


def compressed(data: bytes) -> bytes:
    """The data as gzip, which holds all that a zip needs to know of a member."""
    return gzip.compress(data, 6, mtime=0)


def zip_of(members: Mapping[str, bytes]) -> bytes:
    return zip_of_compressed({name: compressed(data) for name, data in members.items()})


def zip_of_compressed(members: Mapping[str, bytes]) -> bytes:
    """A zip of members that are gzipped already, so that one student's change recompresses nobody else's."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, data in members.items():
            member, deflated = zipfile.ZipInfo(printable(name)), data[_GZIP_HEAD:-_GZIP_TAIL]
            member.external_attr, member.compress_type = (stat.S_IFREG | 0o644) << 16, zipfile.ZIP_DEFLATED
            member.CRC, member.file_size = struct.unpack("<II", data[-_GZIP_TAIL:])
            member.compress_size, member.header_offset = len(deflated), packed.tell()
            packed.writelines([member.FileHeader(), deflated])
            archive.filelist.append(member)
        archive.start_dir = packed.tell()
    return packed.getvalue()


def tar_of(members: Mapping[str, bytes], is_compressed: bool) -> bytes:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, data in members.items():
            member = tarfile.TarInfo(printable(name))
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return compressed(packed.getvalue()) if is_compressed else packed.getvalue()
