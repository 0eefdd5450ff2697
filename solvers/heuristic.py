"""Trivial moves, then proof by contradiction, then a guess by rough probabilities.

1. A trivial move is one that a single count allows.
2. Suppose that a square is safe, and follow the chain of trivial moves that this forces. If the chain breaks a
   count, the square is a mine. In the same way, a square that cannot be a mine is safe.
3. A hidden square is "nearby" if it touches a count. Each count shares its missing mines equally among its hidden
   neighbours, and a nearby square's risk is the average of its shares. The other squares all have one risk, taken at
   its worst: the mines that remain when the nearby squares hold as few as they can, over the number of such squares.
   The best nearby square is guessed if its risk is lower. If not, one of the others is, at random and away from the
   walls.
"""

from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from random import Random

from backend.field import Square
from backend.position import FLAG, GUESS, HIDDEN, OPEN, Move, Position
from solvers.one_square import sure_moves
from solvers.sentences import (
    SEARCH_WIDTH,
    Sentences,
    Squares,
    by_square,
    frontiers,
    heaviest_disjoint,
    hidden_squares,
    mines_left,
    sentence_at,
)

# Divisible by 1 to 8, so that every share of a mine is a whole number of parts and equal risks compare equal.
_PARTS = 840


def play(position: Position, rng: Random) -> Iterator[Move]:
    cells = position.cells
    counts: list[Square] = []
    read_up_to = 0
    while True:
        yield from sure_moves(position, since=read_up_to)
        if HIDDEN not in cells:
            return
        counts += [square for square in position.history[read_up_to:] if 0 <= cells[square] <= 8]
        read_up_to = len(position.history)
        unfinished = {square: sentence for square in counts if (sentence := sentence_at(position, square))[0]}
        counts = list(unfinished)
        if proved := moves_by_contradiction(dict(unfinished.values())):
            yield from (move for move in proved if cells[move.square] == HIDDEN)
        else:
            yield Move(GUESS, rng.choice(best_guesses(position, list(unfinished.values()))))


def moves_by_contradiction(sentences: Sentences) -> list[Move]:
    index = by_square(sentences)
    # Whatever a sound chain passes through starts a part of that same chain, so it need not be tried again.
    harmless: set[tuple[Square, bool]] = set()
    moves = []
    for square in index:
        for is_mine in (False, True):
            if (square, is_mine) in harmless:
                continue
            if chain := _what_if(square, is_mine, sentences, index):
                harmless.update(chain.items())
            else:
                moves.append(Move(OPEN if is_mine else FLAG, square))
                break
    return moves


def _what_if(
    first: Square, is_mine: bool, sentences: Sentences, index: dict[Square, list[Squares]]
) -> dict[Square, bool] | None:
    """All that single counts make of one supposition, or None if it breaks a count."""
    supposed = {first: is_mine}
    waiting = [first]
    while waiting:
        for squares in index[waiting.pop()]:
            undecided, missing = [], sentences[squares]
            for square in squares:
                if square in supposed:
                    missing -= supposed[square]
                else:
                    undecided.append(square)
            if not 0 <= missing <= len(undecided):
                return None
            if missing in (0, len(undecided)):
                supposed.update(dict.fromkeys(undecided, missing > 0))
                waiting += undecided
    return supposed


def best_guesses(position: Position, counts: list[tuple[Squares, int]]) -> list[Square]:
    """The squares to choose among, given the sentence of each count. Two counts that say the same both have a say."""
    risks = nearby_risks(counts)
    others = [square for square in hidden_squares(position) if square not in risks]
    if risks:
        lowest = min(risks.values())
        if not others or lowest < Fraction(mines_left(position) - fewest_mines(dict(counts)), len(others)):
            return sorted(square for square, risk in risks.items() if risk == lowest)
    return [square for square in others if len(position.neighbours[square]) == 8] or others


def nearby_risks(counts: list[tuple[Squares, int]]) -> dict[Square, Fraction]:
    shares = defaultdict(list)
    for squares, mines in counts:
        share = mines * _PARTS // len(squares)
        for square in squares:
            shares[square].append(share)
    return {square: Fraction(sum(own), len(own) * _PARTS) for square, own in shares.items()}


def fewest_mines(sentences: Sentences) -> int:
    """The fewest mines that make every sentence true. A frontier too tangled to search gives a lower bound."""
    return sum(
        _fewest_along({squares: sentences[squares] for squares in frontier}) for frontier in frontiers(sentences)
    )


def _fewest_along(frontier: Sentences) -> int:
    numbers = {squares: number for number, squares in enumerate(frontier)}
    undecided = [len(squares) for squares in frontier]
    # Square by square: for each tally of the mines that the sentences still miss, the fewest that led to it.
    fewest = {tuple(frontier.values()): 0}
    for mentioning in by_square(frontier).values():
        touched = [numbers[squares] for squares in mentioning]
        for number in touched:
            undecided[number] -= 1
        following: dict[tuple[int, ...], int] = {}
        for tally, used in fewest.items():
            for mine in (0, 1):
                if all(0 <= tally[number] - mine <= undecided[number] for number in touched):
                    missing = list(tally)
                    for number in touched:
                        missing[number] -= mine
                    after = tuple(missing)
                    following[after] = min(following.get(after, used + mine), used + mine)
        fewest = following
        if len(fewest) > SEARCH_WIDTH:
            return sum(frontier[squares] for squares in heaviest_disjoint(frontier))
    return min(fewest.values())
