"""Why the sure moves are sure. Each gets the simplest reason there is, given the moves before it."""

from collections import deque
from collections.abc import Iterable
from enum import Enum
from typing import NamedTuple

import numpy as np

from backend.field import Square
from backend.position import FLAGGED, HIDDEN, MINE, Position
from harness.ordinary.hints.phrases import counts_at, places
from harness.support.text import plural
from solvers.exact.analysis import Analysis, ImpossiblePosition
from solvers.exact.clues import Clues
from solvers.exact.conflict import find_conflict
from solvers.exact.counting import CLUES_CONFLICT, count
from solvers.exact.engine import Engine, TooLarge

# In the engine's steps, for all the contradictions of one position.
_WORK_LIMIT = 1_000_000


class Reason(Enum):
    ONE_COUNT = "one count"
    TWO_COUNTS = "two counts"
    CONTRADICTION = "contradiction"
    TOTAL = "the total"


class SureMove(NamedTuple):
    squares: list[Square]
    mined: bool
    reason: Reason
    counts: list[Square]
    why: str


def sure_moves(position: Position, analysis: Analysis) -> list[SureMove]:
    """Covers every sure square of the analysis. Raises ImpossiblePosition if it finds what an estimate overlooked."""
    proof = _Proof(position)
    sure = {True: analysis.mines, False: analysis.safe}
    try:
        for mined, squares in sure.items():
            proof.use_counts()
            for square in sorted([*sure[True], *sure[False]]):
                if square not in proof.settled and proof.refute(square, analysis.chances[square] == 0):
                    proof.use_counts()
            proof.use_total(squares, mined)
    except TooLarge:
        for mined, squares in sure.items():
            proof.settle_rest(squares, mined, Reason.CONTRADICTION, "no other layout fits all the counts and the total")
    return proof.moves


class _Proof:
    def __init__(self, position: Position) -> None:
        self.position, self.neighbours = position, position.neighbours
        self.moves: list[SureMove] = []
        self.settled: set[Square] = set()
        self.mines = {square for square, cell in enumerate(position.cells) if cell in (MINE, FLAGGED)}
        # For each count: its neighbours that are not settled yet, and how many of them are mines.
        self.unknown: dict[Square, set[Square]] = {}
        self.needs: dict[Square, int] = {}
        for square, cell in enumerate(position.cells):
            if 0 <= cell <= 8:
                self.unknown[square] = {near for near in self.neighbours[square] if position.cells[near] == HIDDEN}
                self.needs[square] = cell - len(self.mines.intersection(self.neighbours[square]))
        self.to_try_alone = deque(square for square, unknown in self.unknown.items() if unknown)
        self.to_try_in_pairs = self.to_try_alone.copy()
        self.clues, self.engine = Clues.of(position), Engine(count, _WORK_LIMIT)

    def use_counts(self) -> None:
        while self.to_try_in_pairs:
            while self.to_try_alone:
                self._use_one_count(self.to_try_alone.popleft())
            one = self.to_try_in_pairs.popleft()
            for other in sorted(self._counts_around(self.unknown[one]) - {one}):
                if self._use_two_counts(one, other) or self._use_two_counts(other, one):
                    self.to_try_in_pairs.append(one)
                    break

    def refute(self, square: Square, mined: bool) -> bool:
        """Settles the square the other way, if the counts alone rule this one out."""
        linked = self._counts_linked_to(square)
        if not linked:
            return False
        self.engine.spend(len(linked) + len(self.position.cells) // 20)
        mines, settled = np.zeros_like(self.clues.hidden), np.zeros_like(self.clues.hidden)
        settled[[square, *self.settled]] = True
        mines[list(self.settled & self.mines)] = True
        mines[square] = mined
        supposed = self.clues.only(np.flatnonzero(np.isin(self.clues.counts, list(linked)))).knowing(mines, settled)
        if self.engine.tally(supposed).status != CLUES_CONFLICT:
            return False
        counts, needs_total = find_conflict(supposed, np.array([square]), self.engine)
        if needs_total:
            raise TooLarge
        why = f"if it were {'a mine' if mined else 'safe'}, {counts_at(counts, self.position)} could not all be right"
        self._settle([square], not mined, Reason.CONTRADICTION, counts, why)
        return True

    def use_total(self, squares: list[Square], mined: bool) -> None:
        left = self.position.total_mines - len(self.mines)
        unsettled = self.position.cells.count(HIDDEN) - len(self.settled)
        if left == 0:
            why = "every mine is accounted for"
        elif left == unsettled:
            why = f"with {plural(left, 'mine')} left, no other square has room"
        else:
            why = f"with {plural(left, 'mine')} left, any other way to meet the counts takes too many or too few"
        self.settle_rest(squares, mined, Reason.TOTAL, why)

    def settle_rest(self, squares: list[Square], mined: bool, reason: Reason, why: str) -> None:
        if rest := set(squares) - self.settled:
            self._settle(rest, mined, reason, [], why)

    def _use_one_count(self, one: Square) -> None:
        unknown, need = self.unknown[one], self.needs[one]
        if not 0 <= need <= len(unknown):
            raise ImpossiblePosition(*find_conflict(self.clues, np.array([one]), Engine(count, _WORK_LIMIT)))
        if not unknown or 0 < need < len(unknown):
            return
        name, found = counts_at([one], self.position), self.mines.intersection(self.neighbours[one])
        if need:
            why = f"{name} has no other place for its {'last ' if found else ''}{_mines(need)}"
        elif found:
            why = f"{name} already has its {_mines(len(found))}, at {places(found, self.position.width)}"
        else:
            why = f"{name} touches no mine"
        self._settle(unknown, need > 0, Reason.ONE_COUNT, [one], why)

    def _use_two_counts(self, needy: Square, other: Square) -> bool:
        """`needy` may have so little room of its own that it must put all of `other`'s mines where they overlap."""
        own, others = self.unknown[needy] - self.unknown[other], self.unknown[other] - self.unknown[needy]
        need, shared = self.needs[needy], self.needs[other]
        if need - shared != len(own) or not (own or others):
            return False
        name, other_name = counts_at([needy], self.position), counts_at([other], self.position)
        if own:
            why = f"{name} still needs {need}, and the squares it shares with {other_name} hold {shared} at most"
            self._settle(own, True, Reason.TWO_COUNTS, [needy, other], why)
        if others:
            why = f"{other_name} still needs {shared}, and {name} must put that many on the squares they share"
            self._settle(others, False, Reason.TWO_COUNTS, [needy, other], why)
        return True

    def _counts_around(self, squares: Iterable[Square]) -> set[Square]:
        return {near for square in squares for near in self.neighbours[square] if near in self.needs}

    def _counts_linked_to(self, square: Square) -> set[Square]:
        linked: set[Square] = set()
        reached = self._counts_around([square])
        while reached:
            linked |= reached
            reached = self._counts_around(near for one in reached for near in self.unknown[one]) - linked
        return linked

    def _settle(self, squares: Iterable[Square], mined: bool, reason: Reason, counts: list[Square], why: str) -> None:
        move = SureMove(sorted(squares), mined, reason, counts, why)
        self.moves.append(move)
        self.settled.update(move.squares)
        self.mines.update(move.squares if mined else ())
        for square in move.squares:
            for one in sorted(self._counts_around([square])):
                self.unknown[one].remove(square)
                self.needs[one] -= mined
                self.to_try_alone.append(one)
                self.to_try_in_pairs.append(one)


def _mines(number: int) -> str:
    return "mine" if number == 1 else f"{number} mines"
