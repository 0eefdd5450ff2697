"""The slow and obvious way to analyse a small position, as an oracle."""

from collections import defaultdict
from functools import cache
from itertools import combinations

from hypothesis import strategies as st

from backend.field import Field, square_set
from backend.position import FLAGGED, HIDDEN, MINE, Position


@st.composite
def positions(draw, most_hidden=12):
    """Positions that a real field shows, some with flags and revealed mines."""
    rng = draw(st.randoms(use_true_random=True))
    width, height = draw(st.integers(1, 6)), draw(st.integers(2, 5))
    squares = range(width * height)
    field = Field(square_set(square for square in squares if rng.random() < 0.3), width, height)
    cells = [
        rng.choice([FLAGGED, MINE]) if field.is_mine(square) else count for square, count in enumerate(field.counts())
    ]
    # Hidden squares huddle at one end, as in a real game.
    huddle = draw(st.sampled_from([2, 8, 100]))
    for square in sorted(squares, key=lambda square: square + rng.gauss(0, huddle))[: rng.randint(2, most_hidden)]:
        cells[square] = HIDDEN
    return Position(width, height, field.total, cells)


def layouts(position, counts=None, any_total=False):
    """Every set of mines that fits the given counts, or all of them."""
    cells = position.cells
    hidden = [square for square, cell in enumerate(cells) if cell == HIDDEN]
    known = frozenset(square for square, cell in enumerate(cells) if cell in (FLAGGED, MINE))
    if counts is None:
        counts = [square for square, cell in enumerate(cells) if 0 <= cell <= 8]
    totals = [total for total in range(len(hidden) + 1) if any_total or total + len(known) == position.total_mines]
    tried = (known.union(mines) for total in totals for mines in combinations(hidden, total))
    neighbours = position.neighbours
    return [mines for mines in tried if all(len(mines.intersection(neighbours[at])) == cells[at] for at in counts)]


def wins_by_square(position):
    """In how many layouts each square wins, if it is opened now and every later move is the best."""
    neighbours = position.neighbours

    def by_opening(square, possible, hidden):
        by_count = defaultdict(list)
        for mines in possible:
            if square not in mines:
                by_count[len(mines.intersection(neighbours[square]))].append(mines)
        return sum(wins(tuple(alike), hidden - {square}) for alike in by_count.values())

    @cache
    def wins(possible, hidden):
        return 1 if len(possible) == 1 else max(by_opening(square, possible, hidden) for square in hidden)

    hidden = frozenset(square for square, cell in enumerate(position.cells) if cell == HIDDEN)
    possible = layouts(position)
    return {square: by_opening(square, possible, hidden) for square in hidden}
