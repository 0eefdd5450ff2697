"""Squares, counts, chances and impossible positions in words. A place is (row, column), from 0."""

from collections.abc import Iterable

from backend.field import Square
from backend.position import FLAGGED, HIDDEN, MINE, Position
from harness.support.text import plural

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


def conflict_in_words(position: Position, counts: list[Square], needs_total: bool) -> str:
    total = f"a total of {plural(position.total_mines, 'mine')}"
    if not counts:
        return f"it has {total}, but {_room(position.cells)}"
    names = counts_at(counts, position)
    if len(counts) == 1 and not needs_total:
        return (
            f"{names} cannot be right: around it, {_room([position.cells[n] for n in position.neighbours[counts[0]]])}"
        )
    right = {1: "be right", 2: "both be right"}.get(len(counts), "all be right")
    return f"{names} cannot {right}" + (f" with {total}" if needs_total else "")


def _room(cells: list[int]) -> str:
    known, hidden = cells.count(MINE) + cells.count(FLAGGED), cells.count(HIDDEN)
    room = f"{plural(hidden, 'square')} {'is' if hidden == 1 else 'are'} hidden"
    return f"{room} and {plural(known, 'mine')} known" if known else f"only {room}"
