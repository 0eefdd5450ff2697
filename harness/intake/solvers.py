"""From a user's file, or the name of a bundled solver, to what is graded and as which part."""

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path, PurePath

from harness.intake.names import read_name
from harness.model.kind import Kind
from harness.model.parts import Solver
from harness.model.rubric import Rubric
from harness.support.errors import InputError
from harness.support.headers import with_headers
from harness.support.languages import C_COMMENT_OR_LITERAL, LANGUAGE_NAMES, language_of
from harness.support.text import read_bytes, text_and_encoding, tidy
from solvers import catalog

_NOT_ASCII = re.compile("[^\x00-\x7f]")


def source_text(data: bytes, name: str, language: str = "") -> str:
    """In a C literal, a byte of a legacy encoding must stay one byte: as UTF-8 it would be two, and earn a warning."""
    text, encoding = text_and_encoding(data, name)

    def in_octal(found: re.Match[str]) -> str:
        return "".join(f"\\{byte:03o}" for byte in found[0].encode(encoding))

    def escaped(literal: re.Match[str]) -> str:
        return literal["comment"] or _NOT_ASCII.sub(in_octal, literal[0])

    if not encoding.startswith("utf") and (language or language_of(name)) == "c":
        text = C_COMMENT_OR_LITERAL.sub(escaped, text)
    return tidy(text, name)


def with_own_headers(solver: Solver, kind: Kind, text_of: Callable[[str], str | None]) -> Solver:
    """C for a teacher's own part takes along the headers that it includes. Staff's header of the same name wins."""
    if solver.language != "c" or not kind.has_cases:
        return solver
    return solver._replace(source=with_headers(solver.source, text_of, kind.staff_files))


def with_headers_beside(path: Path, solver: Solver, rubric: Rubric) -> Solver:
    def beside(name: str) -> str | None:
        file = path.parent / name
        if not file.is_file() or file.is_symlink():
            return None
        return header_text(read_bytes(file, rubric.limits.source_kib << 10), name)

    return with_own_headers(solver, rubric.kind(solver.part), beside)


def header_text(data: bytes, name: str) -> str:
    return source_text(data, name, "c") if data.strip() else ""


def kind_recognising(source: str, language: str, kinds: Sequence[Kind]) -> Kind | None:
    """A kind that is known only by its text is asked first, since the others' signs are meant as a last resort."""
    in_order = sorted(kinds, key=lambda kind: kind.is_known_by_name)
    return next((kind for kind in in_order if language in kind.languages and kind.recognises(source)), None)


def solver_from_text(file: str, source: str, rubric: Rubric) -> Solver:
    """A part's usual name decides, then the text, and then the language alone."""
    if rubric.has_own_parts:
        return _own_solver(file, source, rubric)
    name = PurePath(file).name.lower()
    named = [kind for kind in rubric.kinds if kind.is_known_by_name and PurePath(kind.usual_file).stem.lower() in name]
    language = language_of(file) or next((kind.languages[0] for kind in named), None)
    if language is None:
        raise InputError(f"cannot tell the language of {file}: its name must end in .c, .py, .asm or .s")
    fitting = [kind for kind in named if language in kind.languages]
    by_name = max(fitting, key=lambda kind: len(kind.usual_file), default=None)
    kind = by_name or kind_recognising(source, language, rubric.kinds) or _first_in(language, file, rubric)
    return Solver(kind.name, file, language, source)


def _own_solver(file: str, source: str, rubric: Rubric) -> Solver:
    reading = read_name(PurePath(file).name, rubric.kinds)
    if reading and reading.part:
        return Solver(reading.part, file, reading.language, source)
    files = ", ".join(kind.file for kind in rubric.kinds)
    choice = "; rename it, or say which it is with --part" if reading else ""
    raise InputError(f"{file} belongs to no part of {rubric.assignment.name}, whose files are {files}{choice}")


def _first_in(language: str, file: str, rubric: Rubric) -> Kind:
    for kind in rubric.kinds:
        if language in kind.languages:
            return kind
    raise InputError(f"{file} is {LANGUAGE_NAMES[language]}, and the puzzle {rubric.puzzle.name} is for assembly")


def _source_named_like(path: Path) -> Path | None:
    from asm.diagnostics import NearMisses

    try:
        names = sorted(filter(language_of, os.listdir(path.parent)))
    except (OSError, ValueError):
        return None
    # A link that leads nowhere is listed too.
    meant = NearMisses(name for name in names if name != path.name).meant_by(path.name)
    return path.parent / meant if meant else None


def find_solver(name: str, rubric: Rubric) -> Solver:
    """An existing file wins over a bundled solver of the same name."""
    path = Path(name)
    if not (os.path.isfile(name) or rubric.has_own_parts):
        if name in catalog.player_names():
            return Solver(_first_in("python", name, rubric).name, name, "python", is_bundled_player=True)
        path = catalog.source_paths().get(name, path)
    if not os.path.exists(path):
        if meant := _source_named_like(path):
            raise InputError(f"there is no file {name}; did you mean {meant}?")
        if rubric.has_own_parts:
            raise InputError(f"there is no file {name}")
        bundled = ", ".join([*catalog.player_names(), *catalog.source_paths()])
        others = f"the bundled solvers are {bundled}" if bundled else "this copy of msweep has no bundled solvers"
        raise InputError(f"there is no file {name}, and {others}")
    source = source_text(read_bytes(path, rubric.limits.source_kib << 10), name)
    return with_headers_beside(path, solver_from_text(name, source, rubric), rubric)
