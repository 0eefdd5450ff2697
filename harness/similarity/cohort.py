"""The programs of one part and language, measured against one another."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from statistics import median
from typing import NamedTuple

import numpy as np

from harness.similarity.analysis import Analysis
from harness.similarity.index import Index, Scale
from harness.similarity.links import Links

# Real copies keep much of their text. The graph finds those that were rewritten, but honest solutions of a short task
# often have the same one, so it counts for less.
_TEXT = Scale(
    steepness=1, unseen=0.5, least_weight=90, family_from=0.35, assumed_usual=0.3, assumed_for=8, nearest=12, worth=1
)
_GRAPH = Scale(
    steepness=2, unseen=2, least_weight=15, family_from=0.3, assumed_usual=0.6, assumed_for=1, nearest=3, worth=0.35
)
# Up to this many programs, every pair is measured. Past it, each program is measured against its nearest.
_EVERY_PAIR_UP_TO = 64
_ONE_TEXT_FROM = 0.5
# The more that honest programs usually share, the further above that some of them go.
_SPREAD = 0.25
_FAMILIES_TO_SHOW_WHAT_IS_USUAL = 5
# How far a pair rises towards the weaker of its two ties to a third program, and how many ties each program lends.
_PULL, _MOST_TIES = 0.8, 10

Ends = tuple[int, int]


class Measure(NamedTuple):
    first: int
    second: int
    score: float
    # Whether a third program, which both resemble more, has raised the score.
    is_raised: bool


class Cohort:
    def __init__(self, students: Sequence[Analysis], known: Sequence[Analysis], starters: Sequence[Analysis]) -> None:
        self.analyses = [*students, *known]
        self.students = len(students)
        self.starter_lines = {line.strip() for each in starters for line in each.program.source.split("\n")}
        self.texts = Index([each.text for each in self.analyses], [each.text for each in starters], _TEXT)
        self.graphs = Index([each.graph for each in self.analyses], [each.graph for each in starters], _GRAPH)
        self._indexes = self.texts, self.graphs
        self._by_author = defaultdict(list)
        for number, analysis in enumerate(self.analyses):
            self._by_author[analysis.program.id].append(number)
        self._weigh(list(self._by_author.values()))
        self._pairs = sorted(set(self._candidates()))
        self._weigh(self._families())
        self.shows_what_is_usual = self._family_count >= _FAMILIES_TO_SHOW_WHAT_IS_USUAL
        self._overlaps = {index: {pair: index.overlap(*pair) for pair in self._pairs} for index in self._indexes}
        self._substantial = list(filter(self.texts.is_substantial, range(self.students)))
        self.usual = {index: self._usual(index) for index in self._indexes}
        self._bars = {index: self._honest(index) for index in self._indexes}

    def _weigh(self, families: list[list[int]]) -> None:
        self._family_count = len(families)
        self._family_of = {member: number for number, family in enumerate(families) for member in family}
        for index in self._indexes:
            index.weigh(families)

    def _candidates(self) -> Iterator[Ends]:
        is_known = np.arange(len(self.analyses)) >= self.students
        for program, analysis in enumerate(self.analyses[: self.students]):
            others = np.ones(len(is_known), bool)
            others[self._by_author[analysis.program.id]] = False
            if len(others) <= _EVERY_PAIR_UP_TO:
                partners = np.flatnonzero(others).tolist()
            else:
                partners = [other for index in self._indexes for other in index.partners(program, others, is_known)]
            yield from ((min(program, other), max(program, other)) for other in partners)

    def _families(self) -> list[list[int]]:
        """Programs that overlap heavily with one of them. They count once in deciding what is common.

        Chains are not followed, since on a task with few choices they would join the whole class.
        """
        close = defaultdict(list)
        for pair in self._pairs:
            # Where most of a class has one program, it seems common and weighs too little for a high overlap.
            shares = self.texts.shares(*pair)
            is_close = min(shares) >= _ONE_TEXT_FROM or self.texts.overlap(*pair, shares) >= _TEXT.family_from
            if is_close or self.graphs.overlap(*pair) >= _GRAPH.family_from:
                close[pair[0]].append(pair[1])
                close[pair[1]].append(pair[0])
        heads: dict[int, int] = {}
        for program in sorted(close, key=lambda each: -len(close[each])):
            if heads.setdefault(program, program) == program:
                heads |= {other: program for other in close[program] if other not in heads}
        own = ((numbers[0], number) for numbers in self._by_author.values() for number in numbers)
        return Links([*own, *heads.items()]).sets()

    def _usual(self, index: Index) -> float:
        """What a typical program shares with the closest one outside its family."""
        closest = dict.fromkeys(self._substantial, 0.0)
        for pair, overlap in self._overlaps[index].items():
            if self._family_of[pair[0]] != self._family_of[pair[1]]:
                closest |= {each: max(closest[each], overlap) for each in pair if each in closest}
        return median(closest.values() or [0])

    def _honest(self, index: Index) -> float:
        """The overlap that is still taken for honest. A small class shows little of what is usual."""
        scale, shown = index.scale, self.usual[index]
        seen = max(len({self._family_of[each] for each in self._substantial}) - 1, 0)
        usual = max(shown, (scale.assumed_for * scale.assumed_usual + seen * shown) / (scale.assumed_for + seen))
        return usual + _SPREAD * min(usual, 1 - usual)

    def _standing_out(self, pair: Ends, index: Index) -> float:
        """The part of the way from an honest overlap to a whole one. Pairs below that keep their order, near 0."""
        overlap, honest = self._overlaps[index][pair], self._bars[index]
        return index.scale.worth * max((overlap - honest) / (1 - honest), overlap / 50)

    def measures(self) -> Iterator[Measure]:
        own = {pair: max(self._standing_out(pair, index) for index in self._indexes) for pair in self._pairs}
        ties = _strongest_ties(own)
        for pair, excess in own.items():
            # Two who took different halves of a third's work have nothing to answer for together.
            most = max(each[pair] for each in self._overlaps.values())
            raised = min(excess + _PULL * (ties.get(pair, 0) - excess), most)
            yield Measure(*pair, round(math.sqrt(max(excess, raised)), 4), raised > excess)

    def best_view(self, measure: Measure) -> Index:
        """The graphs if they show at least as much in common as the texts, and can be relied on."""
        pair = measure.first, measure.second
        if any(self.analyses[each].why_as_text for each in pair) and self.texts.overlap(*pair):
            return max(self._indexes, key=lambda index: index.overlap(*pair))
        return max(self._indexes[::-1], key=lambda index: sum(index.shares(*pair)))


def _strongest_ties(strengths: Mapping[Ends, float]) -> dict[Ends, float]:
    """For two programs that are both close to a third: the weaker of those two ties."""
    near = defaultdict(list)
    for (first, second), strength in strengths.items():
        near[first].append((strength, second))
        near[second].append((strength, first))
    found: dict[Ends, float] = {}
    for ties in near.values():
        for (_, one), (weaker, other) in combinations(sorted(ties, reverse=True)[:_MOST_TIES], 2):
            pair = min(one, other), max(one, other)
            if weaker > strengths.get(pair, 1):
                found[pair] = max(found.get(pair, 0), weaker)
    return found
