"""How a program's author writes each register, so that messages can use the same names."""

import re
from collections.abc import Iterable, Sequence

from asm.misasim.parser import without_comment
from asm.misasim.spelling import named_register, numbered_register
from asm.program import HI_LO

_REGISTER = re.compile(r"\$\w+")
_NUMBERED = re.compile(r"\$([12]?[0-9]|3[01])\b")


def register_names(lines: Iterable[str]) -> list[str]:
    """By number: the first spelling in the source, such as `$t5`, or `$13` for a register that it never names."""
    first: dict[int | None, str] = {}
    for written in dict.fromkeys(word for line in lines for word in _REGISTER.findall(without_comment(line))):
        number = numbered_register(written)
        first.setdefault(named_register(written) if number is None else number, written)
    return [first.get(number, f"${number}") for number in range(HI_LO)]


def with_names(message: str, names: Sequence[str]) -> str:
    """Messages are written with numbered registers, and get their reader's names here."""
    return _NUMBERED.sub(lambda found: names[int(found[1])], message)
