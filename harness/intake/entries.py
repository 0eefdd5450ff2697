"""The files of a folder or an archive, as one kind of list."""

import lzma
import os
import re
import stat
import struct
import tarfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from harness.intake import ARCHIVE_ENDING
from harness.intake.compression import decompressor_for, joined_streams
from harness.intake.members import Allowance, Member, Refused, Scratch, chunks_of
from harness.intake.tars import tar_members
from harness.intake.zips import zip_members
from harness.model.settings import Limits
from harness.support.errors import InputError
from harness.support.text import MIB, size_in_words

# The last step in the path of an entry that stands for a folder. No file can have these names.
A_FOLDER, AN_UNREADABLE_FOLDER = "/", "/*"

_CLUTTER = {"__macosx", "__pycache__", "node_modules", "site-packages", "thumbs.db", "desktop.ini"}
_OUTSIDE = "points outside its folder"
# In characters. Canvas adds its own to a file's name, which may have 255.
_LONGEST_PATH, _LONGEST_NAME = 1024, 400
_OTHER_FORMATS = {b"Rar!\x1a\x07": "a RAR", b"7z\xbc\xaf\x27\x1c": "a 7z", b"\x28\xb5\x2f\xfd": "a Zstandard"}
# What is raised for a damaged archive.
_DAMAGE = (
    zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, struct.error,
    EOFError, OSError, ValueError, NotImplementedError, OverflowError,
)  # fmt: skip


class Unreadable(InputError):
    """The bytes of a file cannot be had."""


class Entry(NamedTuple):
    path: tuple[str, ...]
    size: int
    modified: float
    chunks: Callable[[], Iterable[bytes]]
    # Why it must not be read. It reads on from the entry's name.
    refusal: str = ""
    archives_around: int = 0

    @property
    def shown(self) -> str:
        return "/".join(self.path).removesuffix(f"/{AN_UNREADABLE_FOLDER}")

    @property
    def is_archive(self) -> bool:
        return bool(ARCHIVE_ENDING.search(self.path[-1]))

    def content(self, limit: int) -> Iterator[bytes]:
        too_large = InputError(f"{self.shown} is larger than the limit of {size_in_words(limit)}")
        if self.refusal:
            raise InputError(f"{self.shown} {self.refusal}")
        if self.size > limit:
            raise too_large
        try:
            for chunk in self.chunks():
                if (limit := limit - len(chunk)) < 0:
                    break
                yield chunk
        except Refused as refusal:
            raise InputError(f"{self.shown} {refusal}") from None
        except _DAMAGE as error:
            cause = getattr(error, "strerror", None) or "the archive that holds it is damaged"
            raise Unreadable(f"cannot read {self.shown}: {cause}") from None
        if limit < 0:
            raise too_large

    def read(self, limit: int) -> bytes:
        return b"".join(self.content(limit))


def _is_clutter(name: str) -> bool:
    return name.lower() in _CLUTTER or (name.startswith((".", "~$")) and name != "..")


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
            entries.append(Entry((*above, AN_UNREADABLE_FOLDER), 0, 0, partial(_file_chunks, place)))
            continue
        if (seen := seen + len(names)) > most:
            raise InputError(f"{folder} holds more than the limit of {most:,} entries")
        for name in names:
            child, path = os.path.join(place, name), (*above, unicodedata.normalize("NFC", name))
            if _is_clutter(name) or child == skipped:
                continue
            if os.path.isdir(child) and not os.path.islink(child):
                waiting.append((child, path))
                entries.append(Entry((*path, A_FOLDER), 0, 0, list))
            else:
                entries.append(_file_entry(child, path))
    return sorted(entries, key=lambda entry: entry.path)


def _file_chunks(place: str) -> Iterator[bytes]:
    with open(place, "rb") as file:
        yield from chunks_of(file)


def _file_entry(place: str, path: tuple[str, ...]) -> Entry:
    entry = Entry(path, 0, 0, partial(_file_chunks, place))
    if os.path.islink(place) and not Path(os.path.realpath(place)).is_relative_to(os.path.dirname(place)):
        return entry._replace(refusal=f"is a link that {_OUTSIDE}")
    with suppress(OSError):
        status = os.stat(place)
        refusal = "" if stat.S_ISREG(status.st_mode) else "is not an ordinary file"
        return entry._replace(size=status.st_size, modified=status.st_mtime, refusal=refusal)
    return entry


def _member_entry(member: Member) -> Entry:
    steps = [step for step in member.name[:_LONGEST_PATH].replace("\\", "/").split("/") if step not in ("", ".")]
    path = tuple(unicodedata.normalize("NFC", step[:_LONGEST_NAME]) for step in steps)
    refusal = member.refusal
    if len(member.name) > _LONGEST_PATH or any(len(step) > _LONGEST_NAME for step in steps):
        refusal = "has too long a name"
    if path and member.name.endswith(("/", "\\")):
        path, refusal = (*path, A_FOLDER), ""
    if re.match(r"([A-Za-z]:)?[/\\]", member.name):
        path = ("", *path)
    refusal = _OUTSIDE if ".." in path or "" in path else refusal
    return Entry(path, member.size, member.modified, member.chunks, refusal, archives_around=1)


def _members(file: IO[bytes], limits: Limits, allowance: Allowance, stack: ExitStack) -> Iterator[Member]:
    """Tells the kind of archive by its content, whatever it is called."""

    def may_be_read(name: str, size: int) -> bool:
        return size <= limits.source_kib << 10 or bool(ARCHIVE_ENDING.search(name))

    file.seek(0)
    start = file.read(262)
    file.seek(0)
    if start[257:] == b"ustar":
        return tar_members(chunks_of(file), allowance, stack, may_be_read)
    if decompressor_for(start):
        return tar_members(joined_streams(chunks_of(file)), allowance, stack, may_be_read)
    for magic, kind in _OTHER_FORMATS.items():
        if start.startswith(magic):
            raise Refused(f"is {kind} archive, which msweep cannot read; make a zip instead")
    return zip_members(file, allowance, stack)


def archive_entries(
    file: IO[bytes],
    name: str,
    limits: Limits,
    stack: ExitStack,
    is_class: bool = False,
    allowance: Allowance | None = None,
) -> list[Entry]:
    """The entries can be read until `stack` closes.

    In a class's zip, a student's archive or a file too large to be a source counts against that student alone.
    """
    entries = []
    stated_sizes = Allowance(limits).unpacked
    try:
        for entry in map(_member_entry, _members(file, limits, allowance or Allowance(limits), stack)):
            if not entry.path:
                continue
            if not (is_class and (entry.is_archive or entry.size > limits.source_kib << 10)):
                stated_sizes.spend(entry.size)
            if not any(map(_is_clutter, entry.path)):
                entries.append(entry)
    except Refused as refusal:
        raise InputError(f"{name} {refusal}") from None
    except _DAMAGE:
        raise InputError(f"{name} is damaged, or is not a zip or tar archive") from None
    return sorted(entries, key=lambda entry: entry.path)


def inner_entries(
    archive: Entry, limits: Limits, stack: ExitStack, allowance: Allowance, is_class: bool = False
) -> list[Entry]:
    """The files of an archive that is itself an entry, which then stands in their paths like a folder."""
    if archive.archives_around > 1:
        raise InputError(f"{archive.shown} is nested too deeply: the limit is one archive inside another")
    most_bytes, copy = limits.archive_mib * MIB, Scratch(stack)
    if allowance.copied.left < archive.size <= most_bytes:
        raise InputError(f"{archive.shown} takes the archives together past the limit of {size_in_words(most_bytes)}")
    if archive.size <= most_bytes:
        allowance.copied.spend(archive.size)
    copy.add(archive.content(most_bytes))
    return [
        entry._replace(path=archive.path + entry.path, archives_around=archive.archives_around + 1)
        for entry in archive_entries(copy.file, archive.shown, limits, stack, is_class, allowance)
    ]


def open_archive(path: Path, limits: Limits, stack: ExitStack, is_class: bool = False) -> list[Entry]:
    try:
        file = stack.enter_context(path.open("rb"))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    return archive_entries(file, str(path), limits, stack, is_class)
