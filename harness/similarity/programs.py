"""The programs that are compared, and their layout in folders for MOSS (with -d) and JPlag."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import NamedTuple

_SUFFIXES = {"mips": ".asm", "c": ".c", "python": ".py"}
_UNSAFE = re.compile(r"[^A-Za-z0-9_@.-]|^[.-]|\.$")
_LONGEST_NAME = 80


class InterruptUse(NamedTuple):
    """The registers that one interrupt reads, and those that it writes."""

    reads: tuple[int, ...]
    writes: tuple[int, ...]


@dataclass(frozen=True, order=True)
class Program:
    """One source file that is searched for copies."""

    # Programs with the same id have one author, and are never paired. A team has the id of its first member.
    id: str
    label: str
    part: str
    # "mips", "c" or "python". Any other language is compared as text.
    language: str
    file: str
    # With LF line ends.
    source: str
    # The ids of the students whose work it is. A known solution has none.
    students: tuple[str, ...] = ()
    # Of the source.
    digest: str = ""
    # The key of the measurement in a results folder. The source stays empty until it is read from there.
    measurement: str = ""
    # By the interrupt's number. One that is not listed is taken to read $1 to $4, and perhaps to write them.
    interrupts: Mapping[int, InterruptUse] = field(default_factory=dict, hash=False)


class Starter(NamedTuple):
    """Text that every student was given."""

    part: str
    language: str
    source: str


def export_layout(
    programs: Iterable[Program], known: Iterable[Program] = (), starters: Iterable[Starter] = ()
) -> dict[str, str]:
    """Each file's text by its relative path, such as `P1-2/mips/students/1001/P1-2.asm`."""
    files: dict[str, str] = {}
    folders = _Names()
    for role, each in (("students", programs), ("known", known)):
        for program in sorted(each, key=lambda program: (program.part, program.id, program.file, program.source)):
            language = folders.within(folders.within("", program.part), program.language)
            folder = folders.within(f"{language}{role}/", program.id, is_new=True)
            stem = _safe(PurePosixPath(program.file.replace("\\", "/")).name.partition(".")[0])
            files[folder + stem + _SUFFIXES.get(program.language, ".txt")] = program.source
    for starter in starters:
        folder = folders.within(folders.within("", starter.part), starter.language) + "starter/"
        files[folders.within(folder, "starter", is_new=True)[:-1] + _SUFFIXES.get(starter.language, ".txt")] = (
            starter.source
        )
    return files


def _safe(name: str) -> str:
    return _UNSAFE.sub("_", name[:_LONGEST_NAME]) or "_"


class _Names:
    """Gives different things different folders, even on a disk that ignores letter case."""

    def __init__(self) -> None:
        self._given: dict[tuple[str, str], str] = {}
        self._uses: dict[str, int] = {}

    def within(self, parent: str, name: str, is_new: bool = False) -> str:
        if is_new or (parent, name) not in self._given:
            path = parent + _safe(name)
            use = self._uses[path.lower()] = self._uses.get(path.lower(), 0) + 1
            self._given[parent, name] = f"{path}/" if use == 1 else f"{path}+{use}/"
        return self._given[parent, name]
