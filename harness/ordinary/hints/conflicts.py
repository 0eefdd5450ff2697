"""What is wrong with an impossible position, in words."""

from backend.field import Square
from backend.position import FLAGGED, HIDDEN, MINE, Position
from harness.ordinary.hints.wording import counts_at
from harness.support.text import plural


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
