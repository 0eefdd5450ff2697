"""What a tip needs to know of the whole file. Each fact is worked out once, and only if it is asked for."""

import re
from functools import cached_property

from asm.diagnostics import NearMisses
from asm.misasim.dialect import MISASIM
from asm.misasim.syntax import NAME, number, numbered_register, parse, register_meant, without_comment

_WORD = re.compile(r"\$?\w+")


class Source:
    def __init__(self, text: str) -> None:
        self.lines = tuple(text.removesuffix("\n").split("\n"))

    @cached_property
    def label_lines(self) -> dict[str, int]:
        found: dict[str, int] = {}
        for statement in parse(line[: line.rfind(":") + 1] for line in self.lines):
            for label in statement.labels:
                if NAME.fullmatch(label.text) and number(label.text) is None:
                    found.setdefault(label.text, label.line)
        return found

    @cached_property
    def near_labels(self) -> NearMisses:
        return NearMisses(self.label_lines)

    @cached_property
    def has_numeric_branch(self) -> bool:
        branches = (each for each in parse(self.lines) if each.opcode and each.opcode.text[0] in "bB")
        return any(number(token.text) is not None for each in branches for token in each.operands[-1:])

    @cached_property
    def opcodes(self) -> set[str]:
        return {each.opcode.text.lower() for each in parse(set(self.lines)) if each.opcode}

    @cached_property
    def _words(self) -> set[str]:
        return {word for line in set(self.lines) for word in _WORD.findall(without_comment(line))}

    @cached_property
    def used_registers(self) -> set[int]:
        return {register for register in map(register_meant, self._words) if register is not None}

    @cached_property
    def spare_registers(self) -> list[int]:
        """A register whose number stands somewhere without a $ comes last, since the $ may have been forgotten."""
        numbers = {numbered_register(f"${word}") for word in self._words}
        return sorted(
            (each for each in MISASIM.spare_registers if each not in self.used_registers), key=numbers.__contains__
        )
