"""The words that show whether a file is standard MIPS or MiSaSiM's."""

from collections.abc import Collection

from asm.diagnostics import Token
from asm.standard.syntax import parse

STANDARD = ("syscall", ".asciiz", ".macro", ".include")
MISASIMS = (".alloc", "swi")


def first_sign(source: str, signs: Collection[str]) -> Token | None:
    lowered = source.lower()
    if not any(sign in lowered for sign in signs):
        return None
    return next((word for _, word, _ in parse(source.split("\n")) if word and word.text.lower() in signs), None)
