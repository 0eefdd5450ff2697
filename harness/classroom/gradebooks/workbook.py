"""A table as a workbook, which Excel opens with its accents and leading zeros."""

from collections.abc import Iterable, Sequence


def xlsx_bytes(rows: Iterable[Sequence[str | float | None]]) -> bytes:
    """The first row is the heading. A str stays text, whatever it looks like."""
    raise NotImplementedError
