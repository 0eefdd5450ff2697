"""A puzzle's fields: each drawn from a seed of its own, or read from a dump."""

import hashlib
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from asm.dialect import signed
from harness.languages.assembly.puzzle import GivenWords, blaming, words_of
from harness.model.fields import FieldType
from harness.model.parts import Part
from harness.parts.played.puzzle_source import PuzzleSource
from harness.support.errors import InputError
from harness.support.text import MIB, plural, read_text
from harness.trials.played import PlayedPart

WordField = int | str | GivenWords

_OWN_SEED = re.compile("0[xX][0-9a-fA-F]{16}")
_LINE = re.compile(r"(?:(?P<address>[0-9]{1,10})\s*:)?\s*(?P<value>[-+]?[0-9]{1,10})[,;]?")
_WORDS = re.compile(r"[-+]?[0-9]{1,10}(?:[ ,]+[-+]?[0-9]{1,10})*")
# A puzzle whose first fields all have one size is taken to have no other.
_SIZES_TRIED = 8


def dump_text(part: Part) -> str:
    """The defined words at the end of a whole trial, in MiSaSiM's format."""
    assert isinstance(part, PlayedPart)
    replay = part.trials[0].replay
    return dump_of((replay and replay.final_words) or {})


def dump_of(words: Mapping[int, int]) -> str:
    return "".join(f"{address:04}: {value:>10}\n" for address, value in words.items())


def _lines(path: Path) -> list[tuple[int, str]]:
    lines = (line.partition("#")[0].strip() for line in read_text(path, 16 * MIB).split("\n"))
    return [(number, line) for number, line in enumerate(lines, 1) if line]


@dataclass(frozen=True)
class WordFields(FieldType):
    source: PuzzleSource

    def drawn(self, seed: int, start: int, stop: int) -> Iterator[int]:
        # A hash, because students see the seeds of their failed fields, and must not work out the class's from them.
        for trial in range(start, stop):
            yield int.from_bytes(hashlib.sha256(f"{seed} {trial}".encode()).digest()[:8], "big")

    def argument(self, field: WordField) -> str:
        return field.file if isinstance(field, GivenWords) else self.written(field)

    def written(self, field: WordField) -> str:
        if isinstance(field, GivenWords):
            return ",".join(map(str, field.words))
        return f"0x{field:016x}" if isinstance(field, int) else field

    def read(self, argument: str) -> WordField:
        if os.path.exists(argument):
            return self._from_file(argument)
        if _OWN_SEED.fullmatch(argument):
            return int(argument, 16)
        if _WORDS.fullmatch(argument):
            lines = list(enumerate(argument.replace(",", " ").split(), 1))
            return self.written(self._from_lines(f"the field {argument[:40]}", lines))
        raise InputError(
            f"{argument[:80]!r} is no field of {self.source.name}: name a file with a dump or one number a line"
        )

    def read_list(self, path: Path) -> tuple[WordField, ...]:
        lines = _lines(path)
        if not lines or _LINE.fullmatch(lines[0][1]):
            return (self._from_file(str(path)),)
        fields = []
        for number, line in lines:
            try:
                is_file = not (_OWN_SEED.fullmatch(line) or _WORDS.fullmatch(line))
                fields.append(self.read(str(path.parent / line) if is_file else line))
            except InputError as error:
                raise InputError(f"{path}, line {number}: {error}") from None
        return tuple(fields)

    def _from_file(self, file: str) -> GivenWords:
        return self._from_lines(file, _lines(Path(file)))

    def _from_lines(self, file: str, lines: list[tuple[int, str]]) -> GivenWords:
        placed = []
        for number, line in lines:
            found = _LINE.fullmatch(line)
            if not found or not -(2**31) <= int(found["value"]) < 2**32:
                raise InputError(
                    f"{file}, line {number}: expected a 32-bit number or ADDRESS: NUMBER, not {line[:40]!r}"
                )
            placed.append((int(found["address"] or 0), signed(int(found["value"]))))
        words = tuple(value for _, value in sorted(placed, key=lambda pair: pair[0]))
        name, puzzle = self.source.name, self.source.load()
        with blaming(name):
            sizes = {len(words_of(puzzle(), seed)) for seed in range(_SIZES_TRIED)}
            is_wrong_size = len(sizes) == 1 and len(words) not in sizes
            complaint = None if is_wrong_size else puzzle().check(list(words))
        if is_wrong_size:
            raise InputError(f"{file} holds {plural(len(words), 'word')}, and {name} expects {sizes.pop()}")
        if complaint:
            raise InputError(f"{file} is no field of {name}: {complaint}")
        return GivenWords(file, words)
