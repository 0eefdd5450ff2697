"""The words that show whether a file is written in standard MIPS or for MiSaSiM."""

from collections.abc import Collection

from asm.diagnostics import Token
from asm.standard.syntax import parse

_STANDARD = ("syscall", ".asciiz", ".macro", ".include")
_MISASIMS = (".alloc",)
# Every dialect has it, but a file that uses it was written for a course that has puzzles.
_PUZZLES = ("swi",)


def sign_of_standard(source: str) -> Token | None:
    return None if _first(source, _MISASIMS + _PUZZLES) else _first(source, _STANDARD)


def sign_of_misasim(source: str) -> Token | None:
    return None if _first(source, _STANDARD) else _first(source, _MISASIMS)


def _first(source: str, signs: Collection[str]) -> Token | None:
    lowered = source.lower()
    if not any(sign in lowered for sign in signs):
        return None
    return next((word for _, word, _ in parse(source.split("\n")) if word and word.text.lower() in signs), None)
