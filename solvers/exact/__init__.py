"""The strongest player: it counts every layout of mines that fits the position."""

from collections.abc import Iterator
from random import Random

from backend.position import Move, Position


def play(position: Position, rng: Random) -> Iterator[Move]:
    # Imported here, so that `analysis` can be used without numba.
    from solvers.exact.player import moves

    return moves(position)
