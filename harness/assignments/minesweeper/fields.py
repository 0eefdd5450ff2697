"""Fields of mines: drawn from a seed, the same on every machine, or given by the user."""

import math
import os
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from backend.field import SQUARES, Field, FieldError, SquareSet, parse_field, square_set
from harness.model.fields import FieldType
from harness.model.settings import MAX_TRIALS
from harness.support.errors import InputError
from harness.support.text import MIB, read_text

_BATCH = 1024
# Fewer fields are drawn in less time than numpy takes to load.
_FEWEST_FOR_NUMPY = 1000
_WORD = 2**64 - 1
_LONGEST_FIELDS_FILE = 128 * MIB


class MineFields(FieldType):
    """Each field has exactly `mines` mines, or without that takes its chance of a mine from `densities` in turn."""

    def __init__(self, mines: int = 0, densities: tuple[float, ...] = ()) -> None:
        self.mines, self.densities = mines, densities

    def drawn(self, seed: int, start: int, stop: int) -> Iterator[SquareSet]:
        if stop <= _FEWEST_FOR_NUMPY:
            highest = self._highest_keys()
            yield from (_one_field(seed, trial, self.mines, highest) for trial in range(start, stop))
            return
        for first in range(start, stop, _BATCH):
            yield from self._batch(seed, first, min(first + _BATCH, stop))

    def argument(self, field: SquareSet) -> str:
        return Field(field).hex()

    def text(self, field: SquareSet) -> str:
        return Field(field).text()

    def read(self, argument: str) -> SquareSet:
        """A field written out, or the name of a file that holds one."""
        is_file = os.path.exists(argument)
        try:
            return parse_field(read_text(Path(argument)) if is_file else argument).mines
        except FieldError as error:
            if is_file:
                raise InputError(f"{argument}: {error}") from None
            looks_like_field = argument.lower().startswith("0x") or sum(map(argument.count, ".*")) > len(argument) / 2
            raise InputError(
                f"bad field: {error}" if looks_like_field else f"{argument[:80]!r} is no field and no file"
            ) from None

    def read_list(self, path: Path) -> tuple[SquareSet, ...]:
        fields = []
        for number, line in enumerate(read_text(path, _LONGEST_FIELDS_FILE).split("\n"), 1):
            try:
                if text := line.partition("#")[0].strip():
                    fields.append(parse_field(text).mines)
            except FieldError as error:
                raise InputError(f"{path}, line {number}: {error}") from None
        if not 0 < len(fields) <= MAX_TRIALS:
            raise InputError(f"{path} must hold from 1 to {MAX_TRIALS:,} fields, one a line")
        return tuple(fields)

    def _highest_keys(self) -> tuple[int, ...]:
        return tuple(math.ceil(density * 2**64) - 1 for density in self.densities)

    def _batch(self, seed: int, start: int, stop: int) -> list[SquareSet]:
        import numpy as np

        keys = _splitmix(seed, np.arange(SQUARES * start, SQUARES * stop, dtype=np.uint64)).reshape(-1, SQUARES)
        if self.mines:
            highest = np.partition(keys, self.mines - 1)[:, self.mines - 1]
        else:
            highest = np.array(self._highest_keys(), dtype=np.uint64)[np.arange(start, stop) % len(self.densities)]
        mined = np.packbits(keys <= highest[:, None], axis=1, bitorder="little")
        fields: list[SquareSet] = mined.view("<u8").ravel().tolist()
        return fields


# Everybody in a class plays the same fields, in each of two parts.
@lru_cache(maxsize=2 * _FEWEST_FOR_NUMPY)
def _one_field(seed: int, trial: int, mines: int, highest_keys: tuple[int, ...]) -> SquareSet:
    keys = [_splitmix(seed, SQUARES * trial + square) for square in range(SQUARES)]
    highest = sorted(keys)[mines - 1] if mines else highest_keys[trial % len(highest_keys)]
    return square_set(square for square, key in enumerate(keys) if key <= highest)


def _splitmix(seed: int, index: Any) -> Any:
    """Output `index` of SplitMix64, for an int or an array of uint64."""
    key = (index + 1) * 0x9E3779B97F4A7C15 + seed & _WORD
    key = (key ^ key >> 30) * 0xBF58476D1CE4E5B9 & _WORD
    key = (key ^ key >> 27) * 0x94D049BB133111EB & _WORD
    return key ^ key >> 31
