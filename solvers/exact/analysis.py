"""One position, analysed. This runs the solver's own code uncompiled, so it neither imports numba nor waits for it."""

from dataclasses import dataclass
from math import isnan

from backend.field import Square
from backend.position import HIDDEN, Position
from solvers.exact.clues import Clues
from solvers.exact.conflict import find_conflict
from solvers.exact.counting import count
from solvers.exact.engine import Engine, Impossible
from solvers.exact.guessing import Tactics, best_guess, first_click
from solvers.exact.survey import survey

# In steps of the counting loop, which take up to a microsecond each when it is not compiled.
WORK_LIMIT = 1_000_000

_TACTICS = Tactics(count, budget=1_000_000, search_budget=500_000, endgame_layouts=1000)


class ImpossiblePosition(ValueError):
    """No layout of mines fits.

    `counts` are revealed squares that cannot all be right. With `needs_total` they conflict only given the total of
    mines, and there are none if the flags or the hidden squares alone rule that total out.
    """

    def __init__(self, counts: list[Square], needs_total: bool) -> None:
        super().__init__(counts, needs_total)
        self.counts = counts
        self.needs_total = needs_total

    def __str__(self) -> str:
        return "no layout of mines fits the counts" + (" and the total" if self.needs_total else "")


@dataclass(frozen=True)
class Analysis:
    # The chance of a mine on each square, or None if it is not HIDDEN. It is exactly 0 or 1 only where that is proved.
    chances: list[float | None]
    # False if counting would pass WORK_LIMIT. Then the chances are estimates, and some sure squares may be missed.
    exact: bool
    # A safe square if there is one, or else the best guess. None if all the hidden squares are mines.
    best: Square | None

    @property
    def safe(self) -> list[Square]:
        return [square for square, chance in enumerate(self.chances) if chance == 0]

    @property
    def mines(self) -> list[Square]:
        return [square for square, chance in enumerate(self.chances) if chance == 1]


def analyse(position: Position) -> Analysis:
    """FLAGGED and MINE squares are taken for mines, so hide the flags that are not trusted.

    Raises ImpossiblePosition.
    """
    clues = Clues.of(position)
    try:
        found = survey(clues, count, WORK_LIMIT)
    except Impossible as impossible:
        raise ImpossiblePosition(*find_conflict(clues, impossible.near, Engine(count, WORK_LIMIT))) from None
    chances = [None if isnan(chance) else chance for chance in found.chances[:-1].tolist()]
    best: Square | None
    if all(chance in (None, 1) for chance in chances):
        best = None
    elif 0 in chances:
        best = chances.index(0)
    elif all(cell == HIDDEN for cell in position.cells):
        best = first_click(position)
    else:
        best = best_guess(found, _TACTICS)
    return Analysis(chances, found.tally is not None, best)
