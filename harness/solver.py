"""What is to be graded: a user's file or a bundled solver."""

import os
import re
from pathlib import Path, PurePath
from typing import NamedTuple

from harness.errors import InputError
from harness.result import ASSEMBLY, CONSOLE, HIGH_LEVEL, USUAL_FILES
from harness.rubric import Limits
from harness.text import decode_exactly, read_bytes, tidy
from solvers import catalog

LANGUAGES = {".asm": "mips", ".s": "mips", ".c": "c", ".py": "python"}
_SIGNS_OF_A_SOLVER = re.compile(r"minefield\.h|\bsolver\s*\(")
_SIGNS_OF_A_CONSOLE_GAME = re.compile(r"printGrid|checkWin|for check cell|You hit a mine", re.IGNORECASE)
_NOT_ASCII = re.compile("[^\x00-\x7f]")
_COMMENT_OR_LITERAL = re.compile(
    r"""(?P<comment>/\*.*?(?:\*/|\Z)|//[^\r\n]*)|"(?:\\.|[^"\\\r\n])*"?|'(?:\\.|[^'\\\r\n])*'?""", re.DOTALL
)


class Solver(NamedTuple):
    part: str
    # As the user would type it to replay a game.
    file: str
    language: str
    # With LF line ends. A bundled Python player has none: `file` is its name.
    source: str

    @property
    def is_bundled_player(self) -> bool:
        return not self.source


def language_of(name: str) -> str | None:
    """Goes by the extension in any letter case, and looks past a .txt that an editor added."""
    return LANGUAGES.get(PurePath(name.lower().removesuffix(".txt")).suffix)


def source_text(data: bytes, name: str) -> str:
    """In a C literal, a byte of a legacy encoding must stay one byte: as UTF-8 it would be two, and earn a warning."""
    text, had_one_byte_a_character = decode_exactly(data, name)

    def escaped(literal: re.Match[str]) -> str:
        # Each character stands where its byte stood.
        start = literal.start()
        return literal["comment"] or _NOT_ASCII.sub(lambda found: f"\\{data[start + found.start()]:o}", literal[0])

    if had_one_byte_a_character and language_of(name) == "c":
        text = _COMMENT_OR_LITERAL.sub(escaped, text)
    return tidy(text, name)


def solver_from_text(file: str, source: str) -> Solver:
    usual = (name for name in USUAL_FILES.values() if PurePath(name).stem.lower() in PurePath(file).name.lower())
    language = language_of(file) or language_of(next(usual, ""))
    if language is None:
        raise InputError(f"cannot tell the language of {file}: its name must end in .c, .py, .asm or .s")
    if language == "c" and _is_console_game(PurePath(file).name.lower(), source):
        return Solver(CONSOLE, file, language, source)
    return Solver(ASSEMBLY if language == "mips" else HIGH_LEVEL, file, language, source)


def _is_console_game(name: str, source: str) -> bool:
    """A part's usual name decides, and otherwise the text."""
    for part in (CONSOLE, HIGH_LEVEL):
        if PurePath(USUAL_FILES[part]).stem.lower() in name:
            return part == CONSOLE
    return bool(_SIGNS_OF_A_CONSOLE_GAME.search(source)) and not _SIGNS_OF_A_SOLVER.search(source)


def refuse_console_game(solver: Solver) -> None:
    """For the commands that play one game with a solver."""
    if solver.part == CONSOLE:
        raise InputError(f"{solver.file} is a console game, not a solver; grade it with: msweep grade {solver.file}")


def find_solver(name: str, limits: Limits) -> Solver:
    """An existing file wins over a bundled solver of the same name."""
    path = Path(name)
    if not os.path.isfile(name):
        if name in catalog.player_names():
            return Solver(HIGH_LEVEL, name, "python", "")
        path = catalog.source_paths().get(name, path)
    if not os.path.exists(path):
        bundled = ", ".join([*catalog.player_names(), *catalog.source_paths()])
        others = f"the bundled solvers are {bundled}" if bundled else "this copy of msweep has no bundled solvers"
        raise InputError(f"there is no file {name}, and {others}")
    return solver_from_text(name, source_text(read_bytes(path, limits.source_kib << 10), name))
