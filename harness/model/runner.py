"""A built program, as the trial loop sees it."""

from collections.abc import Generator, Iterable
from typing import Protocol

from harness.model.fields import Field
from harness.model.parts import Trial


class Runner(Protocol):
    """Can be pickled, to play in another process."""

    def play(self, fields: Iterable[Field]) -> Generator[Trial, None, None]:
        """A failed trial comes with its replay."""

    def look_closer(self, trial: Trial) -> Trial:
        """The same verdict, with any detail that is too slow to gather in every trial."""
