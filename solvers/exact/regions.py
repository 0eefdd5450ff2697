"""Parts of the board that play elsewhere can never reach."""

from collections.abc import Iterator
from math import isclose

import numpy as np

from backend.field import Square
from solvers.exact.clues import Clues
from solvers.exact.counting import NONE
from solvers.exact.engine import Engine, Tally


def enclosed_squares(clues: Clues, tally: Tally) -> list[Square]:
    """The squares on the frontier that touch no interior square."""
    interior = clues.hidden & (tally.box_of == NONE)
    frontier = np.flatnonzero(tally.box_of != NONE)
    squares: list[Square] = frontier[~interior[clues.around(frontier)].any(axis=1)].tolist()
    return squares


def sealed_regions(clues: Clues, tally: Tally, engine: Engine) -> Iterator[tuple[Clues, Tally]]:
    """Regions that touch nothing else and hold a known number of mines. Each is a small game of its own."""
    enclosed = enclosed_squares(clues, tally)
    if not enclosed:
        return
    seen_by = dict(zip(clues.counts.tolist(), clues.members.tolist(), strict=True))
    unseen = set(enclosed)
    for first in enclosed:
        if first not in unseen:
            continue
        region, reached, is_sealed = [first], {first, NONE}, True
        for square in region:
            if square not in unseen:
                is_sealed = False
                continue
            unseen.remove(square)
            for near in clues.neighbours[square]:
                linked = {near} if clues.hidden[near] else set(seen_by.get(near, ()))
                region.extend(sorted(linked - reached))
                reached |= linked
        mines = float(tally.box_chances[tally.box_of[region]].sum())
        if is_sealed and isclose(mines, round(mines)):
            inside = np.zeros_like(clues.hidden)
            inside[region] = True
            part = clues.within(inside, round(mines))
            its_tally = engine.tally(part)
            rest = engine.tally(clues.within(clues.hidden & ~inside, clues.mines - part.mines))
            # Only if the region always holds that many do the two parts account for all the layouts.
            together = its_tally.log_layouts + rest.log_layouts
            if its_tally.possible and rest.possible and abs(together - tally.log_layouts) < 1e-9:
                yield part, its_tally
