"""A knowledge base of sentences, such as {A, B, C} = 1 for "one of these three squares is a mine".

Each revealed count adds a sentence, and three rules run until they give nothing new:

- all safe: {A, B, C} = 0 clears A, B and C;
- all mines: {A, B} = 2 flags A and B;
- subset: {A, B, C} = 2 and {A, B} = 1 give the new sentence {C} = 1.

When they are stuck it guesses any hidden square at random. There are two options:

- `probabilities` guesses the square that seems safest instead. A square's risk is the highest share of mines among
  its sentences, and a square in no sentence has the density of the whole board.
- `total` adds the sentence "all hidden squares = the mines not yet found", and subtracts others from it, which
  settles many endgames. With `probabilities`, the density of what is still hidden replaces that of the board.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from random import Random

from backend.field import Square
from backend.position import FLAG, FLAGGED, GUESS, HIDDEN, MINE, OPEN, Move, Position
from solvers.sentences import Sentences, Squares, heaviest_disjoint, hidden_squares, mines_left, sentence_at


class KnowledgeBase:
    def __init__(self) -> None:
        self.sentences: dict[Squares, int] = {}
        self._mentioning: defaultdict[Square, set[Squares]] = defaultdict(set)
        self._is_mine: dict[Square, bool] = {}
        self._settled: list[Move] = []
        self._uncompared: list[Squares] = []

    def add(self, squares: Squares, mines: int) -> None:
        if known := [square for square in squares if square in self._is_mine]:
            mines -= sum(self._is_mine[square] for square in known)
            squares = squares.difference(known)
        if mines in (0, len(squares)):
            self._settled += [Move(FLAG if mines else OPEN, square) for square in squares]
        elif squares not in self.sentences:
            self.sentences[squares] = mines
            self._uncompared.append(squares)
            for square in squares:
                self._mentioning[square].add(squares)

    def mark(self, square: Square, is_mine: bool) -> None:
        """Takes a square that is now known out of every sentence."""
        self._is_mine[square] = is_mine
        for squares in self._mentioning.pop(square, ()):
            for other in squares - {square}:
                self._mentioning[other].remove(squares)
            self.add(squares, self.sentences.pop(squares))

    def next_move(self) -> Move | None:
        """A move that the three rules prove, on a square not yet marked. The dearer subset rule runs last."""
        while True:
            while self._settled:
                move = self._settled.pop()
                if move.square not in self._is_mine:
                    return move
            if not self._uncompared:
                return None
            squares = self._uncompared.pop()
            if squares in self.sentences:
                self._apply_subset_rule(squares)

    def _apply_subset_rule(self, squares: Squares) -> None:
        for other in {other for square in squares for other in self._mentioning[square]}:
            for smaller, larger in ((squares, other), (other, squares)):
                if smaller < larger:
                    self.add(larger - smaller, self.sentences[larger] - self.sentences[smaller])


def play(position: Position, rng: Random, probabilities: bool = False, total: bool = False) -> Iterator[Move]:
    base = KnowledgeBase()
    changed = [square for square, cell in enumerate(position.cells) if cell != HIDDEN]
    while True:
        _learn(base, position, changed)
        read_up_to = len(position.history)
        if move := base.next_move():
            yield move
        elif not (hidden := hidden_squares(position)):
            return
        elif total and (moves := moves_from_total(base.sentences, hidden, mines_left(position))):
            yield from (move for move in moves if position.cells[move.square] == HIDDEN)
        elif probabilities:
            yield Move(GUESS, rng.choice(safest_squares(base.sentences, hidden, position, total)))
        else:
            yield Move(GUESS, rng.choice(hidden))
        changed = position.history[read_up_to:]


play_with_probabilities = partial(play, probabilities=True)
play_with_total = partial(play, total=True)
play_with_both = partial(play, probabilities=True, total=True)


def moves_from_total(sentences: Sentences, hidden: list[Square], mines: int) -> list[Move]:
    """If disjoint sentences account for every mine, the other squares are safe; if for every safe square, mines."""
    safe_counts = {squares: len(squares) - count for squares, count in sentences.items()}
    for command, weights, wanted in ((OPEN, sentences, mines), (FLAG, safe_counts, len(hidden) - mines)):
        # Most of the time the total is far out of reach, and the search is spared.
        if sum(weights.values()) >= wanted:
            # Between choices of equal weight, the one that leaves more squares over is better.
            taken = heaviest_disjoint({squares: weights[squares] * len(hidden) - len(squares) for squares in weights})
            rest = set(hidden).difference(*taken)
            if rest and sum(weights[squares] for squares in taken) == wanted:
                return [Move(command, square) for square in sorted(rest)]
    return []


def safest_squares(sentences: Sentences, hidden: list[Square], position: Position, total: bool) -> list[Square]:
    risks: dict[Square, float] = {}
    for squares, mines in sentences.items():
        for square in squares:
            risks[square] = max(risks.get(square, 0.0), mines / len(squares))
    elsewhere = mines_left(position) / len(hidden) if total else position.total_mines / len(position.cells)
    lowest = min(risks.get(square, elsewhere) for square in hidden)
    return [square for square in hidden if risks.get(square, elsewhere) == lowest]


def _learn(base: KnowledgeBase, position: Position, changed: list[Square]) -> None:
    for square in changed:
        is_mine = position.cells[square] in (FLAGGED, MINE)
        base.mark(square, is_mine)
        if not is_mine:
            base.add(*sentence_at(position, square))
