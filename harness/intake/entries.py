"""The files of a folder or an archive, as one kind of list."""

import lzma
import os
import re
import stat
import tarfile
import tempfile
import unicodedata
import zipfile
import zlib
from calendar import timegm
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from io import BytesIO
from pathlib import Path
from shutil import copyfileobj
from typing import IO, Any, NamedTuple

from harness.errors import InputError
from harness.intake import ARCHIVE_ENDING
from harness.rubric import Limits
from harness.text import MIB, size_in_words

# The last step in the path of an entry that stands for a folder. No file can have these names.
A_FOLDER, AN_UNREADABLE_FOLDER = "/", "/*"

_CLUTTER = {"__macosx", "__pycache__", "node_modules", "site-packages", "thumbs.db", "desktop.ini"}
_LARGEST_IN_MEMORY = 8 * MIB
_OUTSIDE = "points outside its folder"
_ZIP_ENCRYPTED, _ZIP_UTF8_NAME = 0x1, 0x800
_ZIP64_ENDING = 56 + 20
_LONGEST_ZIP_ENDING = _ZIP64_ENDING + 22 + 0xFFFF
# What the standard library raises for a damaged archive.
_DAMAGE = (
    zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError,
    EOFError, OSError, ValueError, RuntimeError, OverflowError,
)  # fmt: skip


class Unreadable(InputError):
    """The bytes of a file cannot be had."""


class Entry(NamedTuple):
    path: tuple[str, ...]
    size: int
    modified: float
    open: Callable[[], IO[bytes] | None]
    # Why it must not be read. It reads on from the entry's name.
    refusal: str = ""
    archives_around: int = 0

    @property
    def shown(self) -> str:
        return "/".join(self.path).removesuffix(f"/{AN_UNREADABLE_FOLDER}")

    @property
    def is_archive(self) -> bool:
        return bool(ARCHIVE_ENDING.search(self.path[-1]))

    @contextmanager
    def reading(self, limit: int) -> Iterator[IO[bytes]]:
        if self.refusal:
            raise InputError(f"{self.shown} {self.refusal}")
        if self.size > limit:
            raise InputError(f"{self.shown} is larger than the limit of {size_in_words(limit)}")
        try:
            file = self.open()
            assert file is not None
            with file:
                yield file
        except _DAMAGE as error:
            cause = getattr(error, "strerror", None) or "the archive that holds it is damaged"
            raise Unreadable(f"cannot read {self.shown}: {cause}") from None

    def read(self, limit: int) -> bytes:
        with self.reading(limit) as file:
            return file.read(limit)


def _is_clutter(name: str) -> bool:
    return name.lower() in _CLUTTER or (name.startswith((".", "~$")) and name != "..")


def _too_many(name: object, most: int) -> InputError:
    return InputError(f"{name} holds more than the limit of {most:,} entries")


def folder_entries(folder: Path, most: int, without: Path | None = None) -> list[Entry]:
    """A link is followed only to a file in or below the link's own folder."""
    entries: list[Entry] = []
    skipped = without and os.path.realpath(without)
    waiting: list[tuple[str, tuple[str, ...]]] = [(os.path.realpath(folder), ())]
    seen = 0
    while waiting:
        place, above = waiting.pop()
        try:
            names = os.listdir(place)
        except OSError as error:
            if not above:
                raise InputError(f"cannot read {folder}: {error.strerror}") from None
            entries.append(Entry((*above, AN_UNREADABLE_FOLDER), 0, 0, partial(_open_file, place)))
            continue
        if (seen := seen + len(names)) > most:
            raise _too_many(folder, most)
        for name in names:
            child, path = os.path.join(place, name), (*above, unicodedata.normalize("NFC", name))
            if _is_clutter(name) or child == skipped:
                continue
            if os.path.isdir(child) and not os.path.islink(child):
                waiting.append((child, path))
                entries.append(Entry((*path, A_FOLDER), 0, 0, BytesIO))
            else:
                entries.append(_file_entry(child, path))
    return sorted(entries, key=lambda entry: entry.path)


def _open_file(place: str) -> IO[bytes]:
    return open(place, "rb")


def _file_entry(place: str, path: tuple[str, ...]) -> Entry:
    entry = Entry(path, 0, 0, partial(_open_file, place))
    if os.path.islink(place) and not Path(os.path.realpath(place)).is_relative_to(os.path.dirname(place)):
        return entry._replace(refusal=f"is a link that {_OUTSIDE}")
    with suppress(OSError):
        status = os.stat(place)
        refusal = "" if stat.S_ISREG(status.st_mode) else "is not an ordinary file"
        return entry._replace(size=status.st_size, modified=status.st_mtime, refusal=refusal)
    return entry


def _member(name: str, size: int, modified: float, opener: Callable[[], IO[bytes] | None], refusal: str) -> Entry:
    name = unicodedata.normalize("NFC", name).replace("\\", "/")
    path = tuple(step for step in name.split("/") if step not in ("", "."))
    if path and name.endswith("/"):
        path, refusal = (*path, A_FOLDER), ""
    if re.match("/|[A-Za-z]:/", name):
        path = ("", *path)
    return Entry(path, size, modified, opener, _OUTSIDE if ".." in path or "" in path else refusal)


def _zip_name(member: zipfile.ZipInfo) -> str:
    if not member.flag_bits & _ZIP_UTF8_NAME:
        # Canvas and macOS write UTF-8 without saying so.
        with suppress(UnicodeError):
            return member.filename.encode("cp437").decode()
    return member.filename


def _zip_refusal(member: zipfile.ZipInfo) -> str:
    if stat.S_ISLNK(member.external_attr >> 16):
        return "is a link, which may point outside its folder"
    if member.flag_bits & _ZIP_ENCRYPTED:
        return "needs a password"
    # Not bzip2, since zipfile cannot bound what a few bytes of it unpack to.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_LZMA):
        return "is compressed in an unusual way; make an ordinary zip"
    return ""


def _zip_members(archive: zipfile.ZipFile) -> Iterator[Entry]:
    for member in archive.infolist():
        modified = 0
        with suppress(ValueError):
            modified = timegm(member.date_time)
        yield _member(
            _zip_name(member), member.file_size, modified, partial(archive.open, member), _zip_refusal(member)
        )


def _entries_declared(file: IO[bytes]) -> int:
    """From the record that ends a zip, because zipfile loads every entry before it can be asked how many there are."""
    file.seek(max(0, file.seek(0, os.SEEK_END) - _LONGEST_ZIP_ENDING))
    tail = file.read()
    end = tail.rfind(b"PK\5\6")
    zip64 = end - _ZIP64_ENDING
    if zip64 >= 0 and tail.startswith(b"PK\6\6", zip64):
        return int.from_bytes(tail[zip64 + 32 : zip64 + 40], "little")
    return int.from_bytes(tail[end + 10 : end + 12], "little") if end >= 0 else 0


class _TarMember(tarfile.TarInfo):
    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        # tarfile reads a long name or an extended header whole, whatever size it claims.
        if name == "type" and value not in tarfile.REGULAR_TYPES and getattr(self, "size", 0) > MIB:
            raise ValueError("oversized header")


def _tar_members(archive: tarfile.TarFile) -> Iterator[Entry]:
    for member in archive:
        refusal = "" if member.isfile() else "is a link or a device, which may point outside its folder"
        name = f"{member.name}/" if member.isdir() else member.name
        yield _member(name, member.size, member.mtime, partial(archive.extractfile, member), refusal)


def archive_entries(
    file: IO[bytes], name: str, limits: Limits, stack: ExitStack, is_class: bool = False
) -> list[Entry]:
    """The entries can be read until `stack` closes.

    In a class's archive, a file too large ever to be read counts against its student and not against the whole.
    """
    entries = []
    room = most_bytes = limits.archive_mib * MIB
    try:
        start = file.read(262)
        file.seek(0)
        if start.startswith(b"\x1f\x8b") or start[257:] == b"ustar":
            tar = stack.enter_context(tarfile.open(fileobj=file, tarinfo=_TarMember))  # noqa: SIM115
            members = _tar_members(tar)
            # To pass over a file in a tar is to unpack it.
            is_class = False
        elif _entries_declared(file) > limits.archive_entries and zipfile.is_zipfile(file):
            raise _too_many(name, limits.archive_entries)
        else:
            members = _zip_members(stack.enter_context(zipfile.ZipFile(file)))
        for count, entry in enumerate(members, 1):
            if count > limits.archive_entries:
                raise _too_many(name, limits.archive_entries)
            largest = most_bytes if entry.path and entry.is_archive else limits.source_kib << 10
            room -= 0 if is_class and entry.size > largest else entry.size
            if room < 0:
                raise InputError(f"{name} unpacks to more than the limit of {size_in_words(most_bytes)}")
            if entry.path and not any(map(_is_clutter, entry.path)):
                entries.append(entry._replace(archives_around=1))
    except InputError:
        raise
    except _DAMAGE:
        raise InputError(f"{name} is damaged, or is not a zip or tar archive") from None
    return sorted(entries, key=lambda entry: entry.path)


def inner_entries(archive: Entry, limits: Limits, stack: ExitStack) -> list[Entry]:
    """The files of an archive that is itself an entry, which then stands in their paths like a folder."""
    if archive.archives_around > 1:
        raise InputError(f"{archive.shown} is nested too deeply: the limit is one archive inside another")
    copy: IO[bytes] = BytesIO()
    if archive.size > _LARGEST_IN_MEMORY:
        copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    with archive.reading(limits.archive_mib * MIB) as file:
        copyfileobj(file, copy)
    copy.seek(0)
    return [
        entry._replace(path=archive.path + entry.path, archives_around=archive.archives_around + 1)
        for entry in archive_entries(copy, archive.shown, limits, stack)
    ]


def open_archive(path: Path, limits: Limits, stack: ExitStack, is_class: bool = False) -> list[Entry]:
    try:
        file = stack.enter_context(path.open("rb"))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    return archive_entries(file, str(path), limits, stack, is_class)
