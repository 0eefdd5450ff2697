"""Squares, counts and chances in words. A place is (row, column), from 0."""

from collections.abc import Iterable

from backend.field import Square
from backend.position import Position

_MOST_LISTED = 12


def listed(names: Iterable[str], most: int = _MOST_LISTED) -> str:
    items = list(names)
    if len(items) > most + 1:
        items[most:] = [f"{len(items) - most:,} more"]
    return " and ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))


def place(square: Square, width: int) -> str:
    return str(divmod(square, width))


def places(squares: Iterable[Square], width: int) -> str:
    return listed(place(square, width) for square in sorted(squares))


def counts_at(squares: Iterable[Square], position: Position) -> str:
    return listed(f"the {position.cells[square]} at {place(square, position.width)}" for square in sorted(squares))


def sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:]}."


def whole_percent(chance: float) -> int:
    """0 and 100 are kept for what is sure."""
    return int(100 * chance) if chance in (0, 1) else min(max(round(100 * chance), 1), 99)


def percent(chance: float) -> str:
    if 0 < chance < 0.001:
        return "under 0.1%"
    return "over 99.9%" if 0.999 < chance < 1 else f"{chance:.1%}"
