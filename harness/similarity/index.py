"""One kind of fingerprint across a class: how rare each is, who is worth comparing, and how much two programs share."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from harness.similarity.fingerprints import Fingerprints

# Even what everybody has keeps a little weight, or a class of nothing but copies would show nothing.
_LEAST_RARITY = 0.03
# Bounds the search for one program's partners, which starts from its rarest fingerprints.
_MOST_VOTES = 20_000


class Scale(NamedTuple):
    """How one kind of fingerprint is judged."""

    # How fast a fingerprint loses weight as more authors have it.
    steepness: int
    # A small class shows little of what is common, so it is treated as if it had this many more who share nothing.
    unseen: float
    # A program with about this weight or less cannot reach a full overlap: a few lines agree too easily.
    least_weight: float
    # The overlap from which two programs are one family.
    family_from: float
    # A small class shows little of the usual overlap, so this one is averaged in, as if so many families had shown it.
    assumed_usual: float
    assumed_for: int
    # How many partners each program is measured against in a large class.
    nearest: int
    # What standing out in these fingerprints counts for, from 0 to 1.
    worth: float


class Index:
    def __init__(self, fingerprints: Sequence[Fingerprints], starters: Sequence[Fingerprints], scale: Scale) -> None:
        self.fingerprints, self.scale = fingerprints, scale
        sizes = [len(each.keys) for each in fingerprints]
        keys = np.concatenate([each.keys for each in fingerprints])
        order = np.argsort(keys, kind="stable")
        keys = keys[order]
        is_first = np.ones(len(keys), bool)
        is_first[1:] = keys[1:] != keys[:-1]
        # The programs that hold fingerprint number n are `_holders[_starts[n] : _starts[n + 1]]`.
        self._holders = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)[order]
        self._starts = np.append(np.flatnonzero(is_first), len(keys))
        numbers = np.empty(len(keys), np.int32)
        numbers[order] = np.cumsum(is_first, dtype=np.int32) - 1
        self._numbers = np.split(numbers, np.cumsum(sizes)[:-1])
        self._is_given = np.isin(keys[is_first], np.concatenate([keys[:0], *(each.keys for each in starters)]))
        self._rarity = np.zeros(0, np.float32)
        self._totals: list[float] = []
        # By a fingerprint's number: its position in the keys of one program, or -1.
        self._positions, self._positions_in = np.full(len(self._is_given), -1, np.int32), 0
        self._positions[self._numbers[0]] = np.arange(sizes[0])

    def weigh(self, families: Sequence[Sequence[int]]) -> None:
        """Sets each fingerprint's rarity. A family counts once, so that copies cannot make their own code common."""
        counts = np.zeros(len(self._is_given), np.int32)
        for family in families:
            counts[np.concatenate([self._numbers[member] for member in family])] += 1
        others = np.maximum(counts - 2, 0)
        room = max(len(families) - 2, 0) + self.scale.unseen
        rarity = (1 - np.log1p(others) / np.log1p(room)) ** self.scale.steepness
        self._rarity = np.where(self._is_given, 0, np.maximum(rarity, _LEAST_RARITY)).astype(np.float32)
        self._totals = [float(self.weights(program).sum()) for program in range(len(self._numbers))]

    def rarities(self, program: int) -> NDArray[np.float32]:
        """From 1 for what at most two families have, down to 0 for what the starter has."""
        return self._rarity.take(self._numbers[program])

    def weights(self, program: int) -> NDArray[np.float32]:
        return self.fingerprints[program].weights * self.rarities(program)

    def is_substantial(self, program: int) -> bool:
        return self._totals[program] >= self.scale.least_weight / 3

    def partners(self, program: int, among: NDArray[np.bool_], is_known: NDArray[np.bool_]) -> list[int]:
        """The nearest, and the nearest known solution, which many students who share it would otherwise crowd out."""
        numbers, weights = self._numbers[program], self.weights(program)
        starts = self._starts.take(numbers)
        counts = self._starts.take(numbers + 1) - starts
        chosen = np.flatnonzero((counts > 1) & (weights > 0))
        chosen = chosen[np.argsort(counts[chosen], kind="stable")]
        chosen = chosen[np.cumsum(counts[chosen]) - counts[chosen] < _MOST_VOTES]
        starts, counts = starts[chosen], counts[chosen]
        entries = np.repeat(starts - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())
        votes = np.bincount(self._holders.take(entries), np.repeat(weights[chosen], counts), len(among)) * among
        voted = np.flatnonzero(votes)
        ranked = voted[np.argsort(-votes[voted], kind="stable")]
        return [*ranked[: self.scale.nearest].tolist(), *ranked[is_known[ranked]][:1].tolist()]

    def shared(self, first: int, second: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The positions in each program's keys of those that both have."""
        # Pairs come in order, so one table serves all of a program's partners.
        if first != self._positions_in:
            self._positions[self._numbers[self._positions_in]] = -1
            self._positions[self._numbers[first]] = np.arange(len(self._numbers[first]))
            self._positions_in = first
        here = self._positions.take(self._numbers[second])
        (there,) = (here >= 0).nonzero()
        return here.take(there).astype(np.intp), there

    def shares(self, first: int, second: int) -> tuple[float, float]:
        """How much of each program's weight is also in the other."""
        here, there = self.shared(first, second)
        rarity = self._rarity.take(self._numbers[first].take(here))
        ours = float((self.fingerprints[first].weights.take(here) * rarity).sum())
        theirs = float((self.fingerprints[second].weights.take(there) * rarity).sum())
        return ours and ours / self._totals[first], theirs and theirs / self._totals[second]

    def overlap(self, first: int, second: int, shares: tuple[float, float] | None = None) -> float:
        """One number for both shares, which is lower for short programs."""
        totals = self._totals[first], self._totals[second]
        sizes = (total / math.hypot(total, self.scale.least_weight) for total in totals)
        return math.sqrt(math.prod((*(shares or self.shares(first, second)), *sizes)))
