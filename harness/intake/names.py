"""What the name of a file says about the part that it is for."""

import re
import unicodedata
from enum import IntEnum
from pathlib import PurePath
from typing import NamedTuple

from harness.intake import ARCHIVE_ENDING
from harness.result import ASSEMBLY, HIGH_LEVEL, USUAL_FILES
from harness.solver import LANGUAGES

# What Canvas and browsers add to a name that is taken. The usual names end in -1 and -2 themselves.
_COPY = r"(?:-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}(?!\d)|-\d+| ?\(\d+\))"
_SOURCE = re.compile(rf"(.*)({'|'.join(map(re.escape, LANGUAGES))})(?:{_COPY}?(\.txt))?", re.DOTALL)
_DASHES = re.compile("[\u2010-\u2015\u2212]")
_STEMS = {part: PurePath(file).stem for part, file in USUAL_FILES.items()}
_LOOSE_STEMS = {part: re.compile(stem.lower().replace("-", "[-_ .]?") + r"(?!\d)") for part, stem in _STEMS.items()}
_PROJECTS_FOLDER = re.compile(
    r"(?:(?:src|source|code|build|bin|docs?|old|tests?|final|submission|c|asm|assembly|mips|python|minesweeper|msweep"
    r"|(?:project|proj|part|assignment|hw|lab|ece|p(?=[-_ ]?[12](?!\d)))(?:[-_ .]?\d{1,4}){0,2})[-_ ]?){1,3}"
)


class Fit(IntEnum):
    """The smaller, the surer."""

    USUAL_NAME = 0
    SIMILAR_NAME = 1
    EXTENSION_ONLY = 2
    NAME_ONLY = 3


class Reading(NamedTuple):
    # None where only the text of the file can tell.
    part: str | None
    language: str
    fit: Fit
    # Letter for letter what was asked for, but for the mark of a copy.
    is_exact: bool = False


def usual_language(part: str) -> str:
    return LANGUAGES[PurePath(USUAL_FILES[part]).suffix]


def part_named_in(name: str) -> str | None:
    return next((part for part, stem in _LOOSE_STEMS.items() if stem.search(_plain(name))), None)


def is_a_projects_folder(name: str) -> bool:
    """Whether a folder or an archive is named for the work, as in src or Project1, and not for a person."""
    return bool(_PROJECTS_FOLDER.fullmatch(_plain(ARCHIVE_ENDING.sub("", name))))


def without_copy_mark(name: str) -> str:
    """The name on the student's own machine: P1-2.asm for P1-2-1.asm."""
    reading = read_name(name)
    return _STEMS[reading.part] + PurePath(name).suffix if reading and reading.part and reading.is_exact else name


def _plain(name: str) -> str:
    return _DASHES.sub("-", unicodedata.normalize("NFKC", name)).lower().strip()


def _is_copy_of(usual: str, stem: str) -> bool:
    # One pattern for any number of marks would take exponential time, since a long mark may also be five short ones.
    return stem.startswith(usual) and not re.sub(_COPY, "", stem.removeprefix(usual))


def read_name(name: str) -> Reading | None:
    """None for a file that is nobody's solver, such as a report or the course's own minefield.c."""
    source = _SOURCE.fullmatch(_plain(name))
    if not source:
        named = part_named_in(name)
        return Reading(named, usual_language(named), Fit.NAME_ONLY) if named else None
    stem, extension, added_txt = source.groups()
    language = LANGUAGES[extension]
    for part, usual in _STEMS.items():
        if language != usual_language(part) and (part, language) != (HIGH_LEVEL, "python"):
            continue
        if _is_copy_of(usual.lower(), stem):
            is_exact = name.startswith(usual) and name.endswith(extension) and extension != ".s" and not added_txt
            return Reading(part, language, Fit.USUAL_NAME, is_exact)
        if _LOOSE_STEMS[part].search(stem):
            return Reading(part, language, Fit.SIMILAR_NAME)
    if _is_copy_of("minefield", stem):
        return None
    return Reading(ASSEMBLY if language == "mips" else None, language, Fit.EXTENSION_ONLY)
