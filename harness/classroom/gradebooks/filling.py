"""The exported gradebook with one column filled in."""

from collections.abc import Mapping
from typing import Final, Literal, NamedTuple

from harness.classroom.gradebooks.reading import Column, Gradebook, Person

EXCUSED: Final = "excused"
Grade = float | Literal["excused"] | None


class Upload(NamedTuple):
    # Empty if there is nothing to upload.
    data: bytes
    # Whole sentences for the summary.
    warnings: list[str]


def fill_gradebook(
    book: Gradebook, column: Column, grades: Mapping[Person, Grade], out_of: float | None = None
) -> Upload:
    """Who has None or no entry, as the excluded and the not graded should, keeps their cell."""
    raise NotImplementedError
