"""What the counts say, as sentences: "these hidden squares hold that many mines"."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping
from heapq import nlargest
from operator import itemgetter

from backend.field import Square
from backend.position import FLAGGED, HIDDEN, MINE, Position

Squares = frozenset[Square]
Sentences = Mapping[Squares, int]

# How many partial answers a search carries along a frontier. Only huge, tangled frontiers need more.
SEARCH_WIDTH = 500


def sentence_at(position: Position, square: Square) -> tuple[Squares, int]:
    """The hidden neighbours of a revealed count, and the mines among them."""
    cells = position.cells
    hidden, missing = [], cells[square]
    for near in position.neighbours[square]:
        if cells[near] == HIDDEN:
            hidden.append(near)
        elif cells[near] in (FLAGGED, MINE):
            missing -= 1
    return frozenset(hidden), missing


def hidden_squares(position: Position) -> list[Square]:
    return [square for square, cell in enumerate(position.cells) if cell == HIDDEN]


def mines_left(position: Position) -> int:
    return position.total_mines - position.cells.count(FLAGGED) - position.cells.count(MINE)


def by_square(sentences: Iterable[Squares]) -> dict[Square, list[Squares]]:
    index = defaultdict(list)
    for squares in sentences:
        for square in squares:
            index[square].append(squares)
    return dict(index)


def frontiers(sentences: Sentences) -> Iterator[list[Squares]]:
    """The groups of sentences that are linked by shared squares, each in an order that keeps neighbours close."""
    index = by_square(sentences)
    seen = set()
    for start in sentences:
        if start in seen:
            continue
        seen.add(start)
        frontier, waiting = [], deque([start])
        while waiting:
            frontier.append(waiting.popleft())
            for other in (other for square in frontier[-1] for other in index[square]):
                if other not in seen:
                    seen.add(other)
                    waiting.append(other)
        yield frontier


def heaviest_disjoint(weights: Sentences) -> list[Squares]:
    """Sentences that share no square, with the largest sum of weights that a search of SEARCH_WIDTH finds."""
    return [squares for frontier in frontiers(weights) for squares in _heaviest_along(frontier, weights)]


def _heaviest_along(frontier: list[Squares], weights: Sentences) -> tuple[Squares, ...]:
    last_use = {square: step for step, squares in enumerate(frontier) for square in squares}
    # Choices are alike if they block the same squares of the sentences still to come, so only the heaviest is kept.
    choices: list[tuple[int, Squares, tuple[Squares, ...]]] = [(0, frozenset(), ())]
    for step, squares in enumerate(frontier):
        finished = {square for square in squares if last_use[square] == step}
        choices += [
            (weight + weights[squares], blocked | squares, (*taken, squares))
            for weight, blocked, taken in choices
            if blocked.isdisjoint(squares)
        ]
        heaviest: dict[Squares, tuple[int, Squares, tuple[Squares, ...]]] = {}
        for weight, blocked, taken in nlargest(SEARCH_WIDTH, choices, key=itemgetter(0)):
            still_blocked = blocked - finished
            heaviest.setdefault(still_blocked, (weight, still_blocked, taken))
        choices = list(heaviest.values())
    return choices[0][2]
