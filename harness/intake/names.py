"""What the name of a file says about the part that it is for."""

import re
import unicodedata
from collections.abc import Sequence
from enum import IntEnum
from pathlib import PurePath
from typing import NamedTuple

from harness.intake import ARCHIVE_ENDING
from harness.model.kind import Kind
from harness.support.languages import LANGUAGES

# What Canvas and browsers add to a name that is taken. The usual names end in -1 and -2 themselves.
_COPY = r"(?:-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}(?!\d)|-\d+| ?\(\d+\))"
_SOURCE = re.compile(rf"(.*)({'|'.join(map(re.escape, LANGUAGES))})(?:{_COPY}?(\.txt))?", re.DOTALL)
_OF_EVERY_KIT = {"msweep.toml", "makefile", "readme.md"}
_DASHES = re.compile("[\u2010-\u2015\u2212]")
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


def _resembles(kind: Kind, name: str) -> bool:
    stem = re.escape(PurePath(kind.usual_file).stem.lower()).replace(r"\-", "[-_ .]?")
    if kind.keys is not None:
        # A teacher's name may be as short as "a" or "sum", which is no reason to take data.c or summary.c.
        return bool(re.search(rf"{'' if re.search('[0-9]', stem) else '(?<![a-z])'}{stem}(?![a-z\d])", name))
    return kind.is_known_by_name and bool(re.search(rf"{stem}(?!\d)", name))


def kind_named_in(name: str, kinds: Sequence[Kind]) -> Kind | None:
    return next((kind for kind in kinds if _resembles(kind, _plain(name))), None)


def is_a_projects_folder(name: str) -> bool:
    """Whether a folder or an archive is named for the work, as in src or Project1, and not for a person."""
    return bool(_PROJECTS_FOLDER.fullmatch(_plain(ARCHIVE_ENDING.sub("", name))))


def without_copy_mark(name: str, kind: Kind) -> str:
    """The name on the student's own machine: P1-2.asm for P1-2-1.asm."""
    is_exact = fit_for(kind, name)[1]
    return PurePath(kind.usual_file).stem + PurePath(name).suffix if is_exact else name


def is_called(name: str, wanted: str) -> bool:
    """Whether it is that name, in any letter case and with any mark of a copy."""
    have, want = PurePath(_plain(name)), PurePath(_plain(wanted))
    return have.suffix == want.suffix and _is_copy_of(want.stem, have.stem)


def _plain(name: str) -> str:
    return _DASHES.sub("-", unicodedata.normalize("NFKC", name)).lower().strip()


def _is_copy_of(usual: str, stem: str) -> bool:
    # One pattern for any number of marks would take exponential time, since a long mark may also be five short ones.
    return stem.startswith(usual) and not re.sub(_COPY, "", stem.removeprefix(usual))


def fit_for(kind: Kind, name: str) -> tuple[Fit, bool]:
    """How well a source file's name suits the part, and whether it is exact."""
    source, usual = _SOURCE.fullmatch(_plain(name)), PurePath(kind.usual_file).stem
    if not source:
        return Fit.NAME_ONLY, False
    stem, extension, added_txt = source.groups()
    if _is_copy_of(usual.lower(), stem):
        return Fit.USUAL_NAME, name.startswith(usual) and name.endswith(
            extension
        ) and extension != ".s" and not added_txt
    return Fit.SIMILAR_NAME if _resembles(kind, stem) else Fit.EXTENSION_ONLY, False


def is_from_staff(name: str, kinds: Sequence[Kind]) -> bool:
    """Whether a kit for a teacher's own parts may hold a file of this name, besides those that students write."""
    names = {PurePath(path).name.lower() for kind in kinds for path in kind.files} | _OF_EVERY_KIT
    return _plain(name) in names - {kind.file.lower() for kind in kinds}


def _reading_among_own(name: str, language: str | None, kinds: Sequence[Kind]) -> Reading | None:
    """The best fit wins, and then the longest name: hw-2.c is its own part before it is a copy of hw.c."""
    if not language:
        named = (kind for kind in kinds if _plain(name) == PurePath(kind.file).stem.lower())
        return next((Reading(kind.name, kind.languages[0], Fit.NAME_ONLY) for kind in named), None)
    tables = [kind.keys or {} for kind in kinds]
    in_kit = (path for keys in tables for path in (*keys.get("with", ()), keys.get("compare"), keys.get("puzzle")))
    fitting = [kind for kind in kinds if language in kind.languages]
    if not fitting or (is_from_staff(name, kinds) and name in (PurePath(path).name for path in in_kit if path)):
        return None
    best = min(fitting, key=lambda kind: (fit_for(kind, name)[0], -len(kind.file)))
    fit, is_exact = fit_for(best, name)
    if fit == Fit.EXTENSION_ONLY and fitting[1:]:
        return Reading(None, language, fit)
    return Reading(best.name, language, fit, is_exact or name == best.file)


def read_name(name: str, kinds: Sequence[Kind]) -> Reading | None:
    """None for a file that is nobody's solver, such as a report or the course's own minefield.c."""
    source = _SOURCE.fullmatch(_plain(name))
    if any(kind.keys is not None for kind in kinds):
        return _reading_among_own(name, source and LANGUAGES[source[2]], kinds)
    if not source:
        named = kind_named_in(name, kinds)
        return Reading(named.name, named.languages[0], Fit.NAME_ONLY) if named else None
    language = LANGUAGES[source[2]]
    candidates = [kind for kind in kinds if language in kind.languages]
    for kind in candidates:
        fit, is_exact = fit_for(kind, name)
        if fit < Fit.EXTENSION_ONLY and kind.is_known_by_name:
            return Reading(kind.name, language, fit, is_exact)
    if not candidates or _is_copy_of("minefield", source[1]):
        return None
    # A kind that recognises even an empty file takes every file in its language.
    taker = next((kind.name for kind in candidates if kind.recognises("")), None)
    return Reading(taker, language, Fit.EXTENSION_ONLY)
