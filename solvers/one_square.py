"""The simplest solver that passes the course's game: look at one count at a time, and guess when none helps."""

from collections.abc import Iterator
from random import Random

from backend.position import FLAG, FLAGGED, GUESS, HIDDEN, MINE, OPEN, Move, Position


def play(position: Position, rng: Random) -> Iterator[Move]:
    looked_at = 0
    for square in range(len(position.cells)):
        if position.cells[square] == HIDDEN:
            yield Move(GUESS, square)
            yield from sure_moves(position, since=looked_at)
            looked_at = len(position.history)


def sure_moves(position: Position, since: int = 0) -> Iterator[Move]:
    """Every move that a single count allows, given the changes from `history[since]` on and those that follow."""
    cells, neighbours, history = position.cells, position.neighbours, position.history
    while since < len(history):
        changed = history[since]
        since += 1
        # A change can only make a difference to the counts that touch it.
        for square in (changed, *neighbours[changed]):
            count = cells[square]
            if not 0 <= count <= 8:
                continue
            hidden = [near for near in neighbours[square] if cells[near] == HIDDEN]
            if not hidden:
                continue
            missing = count - sum(cells[near] in (FLAGGED, MINE) for near in neighbours[square])
            if missing in (0, len(hidden)):
                for near in hidden:
                    # In the ordinary game a zero may have opened it meanwhile.
                    if cells[near] == HIDDEN:
                        yield Move(FLAG if missing else OPEN, near)
