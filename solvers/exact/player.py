"""Plays a whole game: the cheap single counts first, then all that counting proves, and only then a guess."""

from collections.abc import Iterator

import numpy as np

from backend.position import FLAG, GUESS, HIDDEN, OPEN, Move, Position
from solvers.exact.clues import Clues
from solvers.exact.compiled import count
from solvers.exact.guessing import Tactics, best_guess, first_click
from solvers.exact.survey import survey
from solvers.one_square import sure_moves

TACTICS = Tactics(count, budget=20_000_000, search_budget=1_000_000, endgame_layouts=1000)


def moves(position: Position, tactics: Tactics = TACTICS) -> Iterator[Move]:
    cells = position.cells
    if cells.count(HIDDEN) == len(cells) and 0 < position.total_mines < len(cells):
        yield Move(GUESS, first_click(position))
    looked_at = 0
    while HIDDEN in cells:
        yield from sure_moves(position, since=looked_at)
        looked_at = len(position.history)
        found = survey(Clues.of(position), tactics.kernel, tactics.budget)
        for command, chance in ((FLAG, 1), (OPEN, 0)):
            for square in np.flatnonzero(found.chances == chance).tolist():
                if cells[square] == HIDDEN:
                    yield Move(command, square)
        if len(position.history) == looked_at and HIDDEN in cells:
            yield Move(GUESS, best_guess(found, tactics))
