"""What a position proves, found by trying every layout of mines. Any conclusion that holds in all of them is right."""

from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from harness.assignments.cs50.scripts import ADD_KNOWLEDGE, MARK_MINE, Cell, Script
from harness.assignments.cs50.states import Cells, Statement


class Truth(NamedTuple):
    # The cells that some call has said something about, and each way to lay mines on them.
    touched: frozenset[Cell]
    layouts: tuple[frozenset[Cell], ...]

    def proves(self, statement: Statement) -> bool:
        cells, mines = statement
        return cells <= self.touched and all(len(cells & layout) == mines for layout in self.layouts)

    def unproved(self, cells: Cells, as_mines: bool) -> Cells:
        return frozenset(cell for cell in cells if not self.proves(Statement(frozenset([cell]), int(as_mines))))

    def given(self, cells: frozenset[Cell], mines: int) -> "Truth":
        new = cells - self.touched
        layouts = (
            layout.union(more)
            for layout in self.layouts
            if (missing := mines - len(layout & cells)) >= 0
            for more in combinations(new, missing)
        )
        return Truth(self.touched | cells, tuple(layouts))


@lru_cache(maxsize=1024)
def truth_of(script: Script) -> Truth:
    if len(script.calls) == 1:
        return Truth(frozenset(), (frozenset(),))
    truth, (name, arguments) = truth_of(script.first(-1)), script.calls[-1]
    if arguments:
        truth = truth.given(frozenset(arguments[:1]), int(name == MARK_MINE))
    return truth.given(script.around(arguments[0]), arguments[1]) if name == ADD_KNOWLEDGE else truth
