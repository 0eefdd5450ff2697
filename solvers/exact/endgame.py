"""Perfect play when few layouts remain. A set of layouts is one int, with a bit for each."""

from collections import defaultdict
from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from backend.field import Square
from solvers.exact.clues import Clues, Mask
from solvers.exact.counting import EDGE, NONE, TARGET
from solvers.exact.engine import Engine, Tally

# The search is as deep as this at most, which keeps it well within Python's stack.
MOST_SQUARES = 120

Layouts = int


class Plan(NamedTuple):
    square: Square
    wins: int
    layouts: int


class _Choice(NamedTuple):
    square: Square
    safe: Layouts
    # The layouts in which it shows each count.
    shows: list[Layouts]


def best_plan(clues: Clues, tally: Tally, engine: Engine) -> Plan:
    """The square that wins in the most layouts, if all later moves are the best too. Raises TooLarge."""
    squares = np.flatnonzero(clues.hidden).tolist()
    mined = _all_layouts(clues, tally, squares)
    engine.spend(mined.size // 4)
    column = {square: index for index, square in enumerate(squares)}
    choices = []
    for index, square in enumerate(squares):
        safe = ~mined[:, index]
        counts = mined[:, [column[near] for near in clues.hidden_around(square)]].sum(axis=1)
        shows = [_as_set(safe & (counts == count)) for count in np.flatnonzero(np.bincount(counts[safe]))]
        choices.append(_Choice(square, _as_set(safe), shows))
    wins, square = _Search(engine).best((1 << len(mined)) - 1, choices, 0)
    if square == NONE:
        square = max(choices, key=lambda choice: choice.safe.bit_count()).square
    return Plan(square, wins, len(mined))


def _as_set(chosen: Mask) -> Layouts:
    return int.from_bytes(np.packbits(chosen, bitorder="little").tobytes(), "little")


def _all_layouts(clues: Clues, tally: Tally, squares: list[Square]) -> Mask:
    """A row for each layout and a column for each square, read off the graph that counted them."""
    bits_in = defaultdict(list)
    for index, box in enumerate(tally.box_of[squares].tolist()):
        bits_in[box].append(1 << index)
    edges_from = defaultdict(list)
    for source, *edge in tally.edges.reshape(-1, EDGE).tolist():
        edges_from[source].append(edge)
    last = int(tally.edges[TARGET - EDGE]) if len(tally.edges) else 0

    def fillings(box: int, mines: int) -> list[int]:
        return [sum(bits) for bits in combinations(bits_in[box], mines)]

    @cache
    def endings(node: int, left: int) -> list[int]:
        if node == last:
            return fillings(NONE, left)
        return [
            filling | ending
            for target, box, mines in edges_from[node]
            if mines <= left
            for filling in fillings(box, mines)
            for ending in endings(target, left - mines)
        ]

    layouts = endings(0, clues.mines)
    size = (len(squares) + 7) // 8
    packed = np.frombuffer(b"".join(layout.to_bytes(size, "little") for layout in layouts), np.uint8)
    return np.unpackbits(packed.reshape(-1, size), axis=1, count=len(squares), bitorder="little").astype(np.bool_)


class _Search:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        # The wins in a set of layouts, and whether that is their number or only a ceiling.
        self._known: dict[Layouts, tuple[int, bool]] = {}

    def best(self, layouts: Layouts, choices: list[_Choice], floor: int) -> tuple[int, Square]:
        """The most wins and the square that gets them, or NONE if no square can tell anything.

        If the wins are no more than `floor`, the result is just some ceiling on them that is no more than `floor`.
        """
        self._engine.spend(len(choices))
        living = []
        for choice in choices:
            safe = layouts & choice.safe
            if not safe:
                continue
            for shown in choice.shows:
                if part := safe & shown:
                    break
            # A dead square shows the same count whenever it is safe, so opening it can always wait.
            if part == safe:
                continue
            if safe == layouts:
                return self._wins_by(choice, safe, choices, floor), choice.square
            living.append((safe.bit_count(), safe, choice))
        if not living:
            return 1, NONE
        living.sort(key=lambda entry: -entry[0])
        choices = [choice for _, _, choice in living]
        most, square = floor, NONE
        for survivors, safe, choice in living:
            if survivors <= most:
                break
            wins = self._wins_by(choice, safe, choices, most)
            if wins > most:
                most, square = wins, choice.square
        return most, square

    def _wins_by(self, choice: _Choice, safe: Layouts, choices: list[_Choice], floor: int) -> int:
        ceiling = safe.bit_count()
        for shown in choice.shows:
            part = safe & shown
            size = part.bit_count()
            if size < 2:
                continue
            ceiling -= size
            needed = max(floor - ceiling, 0)
            wins, is_exact = self._known.get(part, (size, False))
            if not is_exact and wins > needed:
                wins, _ = self.best(part, choices, needed)
                self._known[part] = wins, wins > needed
            ceiling += wins
            if ceiling <= floor:
                break
        return ceiling
