"""The hidden inputs of trials."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

# Only the FieldType that made a field looks inside it. One that was drawn from a seed is an int, so it can be stored.
Field = Any


def fresh_seed() -> int:
    """Below 2**53, so that it survives any JSON reader."""
    return int.from_bytes(os.urandom(8), "little") >> 11


class FieldType(ABC):
    """How the fields of a kind of part are drawn, read and named."""

    @abstractmethod
    def drawn(self, seed: int, start: int, stop: int) -> Iterator[Field]:
        """The fields of these trials, which are the same on every machine."""

    @abstractmethod
    def read(self, argument: str) -> Field:
        """The field that a value of --field gives. Raises InputError."""

    @abstractmethod
    def read_list(self, path: Path) -> tuple[Field, ...]:
        """The fields in the file of --fields. Raises InputError."""

    @abstractmethod
    def argument(self, field: Field) -> str:
        """A short value of --field that gives this field, and does not give away the seed."""

    def written(self, field: Field) -> str:
        """The field as a rubric holds it, in a form that `read` takes and that names no file."""
        return self.argument(field)

    def text(self, field: Field) -> str:
        """The field as JSON shows it, in a form that `read` takes."""
        return self.argument(field)


class FieldSource(NamedTuple):
    """The fields of one grading: those of a seed, or those that the user gave."""

    seed: int | None = None
    given: tuple[Field, ...] = ()
    # The rubric's own, which take the place of the seed's first fields.
    written: tuple[str, ...] = ()

    def between(self, field_type: FieldType, start: int, stop: int) -> Iterator[Field]:
        if self.seed is None:
            return iter(self.given[start:stop])
        drawn = field_type.drawn(self.seed, max(start, len(self.written)), stop)
        return chain(map(field_type.read, self.written[start:stop]), drawn) if self.written else drawn
