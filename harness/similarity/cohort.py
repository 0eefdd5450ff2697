"""The programs of one part and language, measured against one another."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from harness.similarity.analysis import Analysis
from harness.similarity.index import Index
from harness.similarity.links import Links
from harness.similarity.oddities import Kind, Oddity, near_spellings

# Up to this many programs, every pair is measured. Past it, each program is measured against its nearest.
_EVERY_PAIR_UP_TO = 64
_NEAREST = 12
# Programs that overlap this much are one family: they count once in deciding what is common.
_FAMILY_OVERLAP = 0.55
# What a program usually shares is its mean overlap with this many of the families nearest to it.
_USUAL_AMONG = 3
# This stands in for each of those that the class is too small to have.
_ASSUMED_USUAL = 0.2
# In a class of fewer families than this, nobody can tell how odd a detail is, so it counts for less.
_FAMILIES_TO_TELL_ODD = 10
# Honest programs that make the same moves share some execution counts. It tells only if this many of them agree.
_LEAST_AGREEING_COUNTS = 0.7


class SharedOddity(NamedTuple):
    first: Oddity
    second: Oddity
    # For a misspelling: how the rest of the class writes the word.
    usual_spelling: str = ""


class _Telling(NamedTuple):
    """The keys of one program's oddities that are rare enough to tell, and of all its execution counts."""

    by_kind: dict[Kind, set[int]]
    counts: set[int]


class Measure(NamedTuple):
    first: int
    second: int
    score: float
    # How much of each program is also in the other, after discounts.
    shares: tuple[float, float]
    usual: float
    as_text: bool


def _overlap(shares: tuple[float, float]) -> float:
    """One number for both shares. It leans to the larger, since adding code to a copy is easier than removing any."""
    return min(1.0, math.pow(max(shares), 0.65) * math.pow(min(shares), 0.35))


class Cohort:
    def __init__(self, students: Sequence[Analysis], known: Sequence[Analysis], starters: Sequence[Analysis]) -> None:
        self.analyses = [*students, *known]
        self.students = len(students)
        self.starter_lines = {line.strip() for each in starters for line in each.program.source.split("\n")}
        self.graphs = Index([each.graph for each in self.analyses], [each.graph for each in starters])
        self.texts = Index([each.text for each in self.analyses], [each.text for each in starters])
        by_author = defaultdict(list)
        for number, analysis in enumerate(self.analyses):
            by_author[analysis.program.id].append(number)
        self._by_author = by_author
        self._weigh(list(by_author.values()))
        self._pairs = sorted(set(self._candidates()))
        self._weigh(self._families())
        self._count_oddities(starters)
        self.shows_what_is_usual = self._family_count >= _USUAL_AMONG + 2

    def _weigh(self, families: list[list[int]]) -> None:
        self._family_count = len(families)
        self._family_of = {member: number for number, family in enumerate(families) for member in family}
        self.graphs.weigh(families)
        self.texts.weigh(families)

    def _candidates(self) -> Iterator[tuple[int, int]]:
        as_text = np.array([bool(each.why_as_text) for each in self.analyses])
        is_known = np.arange(len(as_text)) >= self.students
        for program, analysis in enumerate(self.analyses[: self.students]):
            others = np.ones(len(as_text), bool)
            others[self._by_author[analysis.program.id]] = False
            if len(others) <= _EVERY_PAIR_UP_TO:
                partners = np.flatnonzero(others).tolist()
            else:
                partners = self.graphs.partners(program, others, _NEAREST)
                if is_known.any():
                    # Many students with one public solution would otherwise crowd it out of one another's nearest.
                    partners += self.graphs.partners(program, others & is_known, 1)
                if as_text[program]:
                    partners += self.texts.partners(program, others, _NEAREST)
                elif as_text.any():
                    partners += self.texts.partners(program, others & as_text, 1)
            yield from ((min(program, other), max(program, other)) for other in partners)

    def _shares(self, first: int, second: int, **options: float) -> tuple[tuple[float, float], bool]:
        """How much of each is in the other, and whether that was measured on the text and not on the graph."""
        shares = self.graphs.shares(first, second, **options)
        if self.analyses[first].why_as_text or self.analyses[second].why_as_text:
            in_text = self.texts.shares(first, second, **options)
            if _overlap(in_text) >= _overlap(shares):
                return in_text, True
        return shares, False

    def _families(self) -> list[list[int]]:
        links = [(numbers[0], number) for numbers in self._by_author.values() for number in numbers]
        links += [pair for pair in self._pairs if _overlap(self._shares(*pair, least_weight=0.1)[0]) >= _FAMILY_OVERLAP]
        return Links(links).sets()

    def _count_oddities(self, starters: Sequence[Analysis]) -> None:
        by_family: defaultdict[int, set[int]] = defaultdict(set)
        words = {}
        for number, analysis in enumerate([*self.analyses, *starters]):
            by_family[self._family_of.get(number, -1)].update(analysis.oddities)
            words.update({key: each.text for key, each in analysis.oddities.items() if each.kind is Kind.MISSPELLING})
        given = by_family.pop(-1, set())
        self._holders = Counter(key for keys in by_family.values() for key in keys if key not in given)
        self._usual_spellings = {
            spelling: word
            for key, word in sorted(words.items())
            if key in given or self._holders[key] >= 3
            for spelling in near_spellings(word)
        }
        self._usual_word = cache(self._find_usual_word)
        self._telling = cache(self._find_telling)

    def _find_usual_word(self, rare: str) -> str:
        near = {self._usual_spellings.get(each, rare) for each in near_spellings(rare)}
        return min((word for word in near if word != rare and word[-1] == rare[-1]), default="")

    def _find_telling(self, program: int, most_holders: int) -> _Telling:
        oddities, by_kind = self.analyses[program].oddities, defaultdict(set)
        for key, (kind, _, text) in oddities.items():
            if 0 < self._holders[key] <= most_holders and (kind is not Kind.MISSPELLING or self._usual_word(text)):
                by_kind[kind].add(key)
        return _Telling(dict(by_kind), {key for key, each in oddities.items() if each.kind is Kind.EXECUTIONS})

    def _shared_keys(self, first: int, second: int) -> dict[Kind, set[int]]:
        most = len({self._family_of[first], self._family_of[second]}) + self._family_count // 200
        ours, theirs = self._telling(first, most), self._telling(second, most)
        shared = {kind: keys & theirs.by_kind[kind] for kind, keys in ours.by_kind.items() if kind in theirs.by_kind}
        if len(ours.counts & theirs.counts) < _LEAST_AGREEING_COUNTS * max(len(ours.counts), len(theirs.counts)):
            shared.pop(Kind.EXECUTIONS, None)
        return shared

    def shared_oddities(self, first: int, second: int) -> list[SharedOddity]:
        """The oddities that both have, and next to nobody else."""
        ours, theirs = self.analyses[first].oddities, self.analyses[second].oddities
        shared = [
            SharedOddity(ours[key], theirs[key], self._usual_word(ours[key].text) if kind is Kind.MISSPELLING else "")
            for kind, keys in self._shared_keys(first, second).items()
            for key in keys
        ]
        return sorted(shared, key=lambda each: (each.first.line, each.first.text, each.first.kind.name))

    def _oddity_weight(self, first: int, second: int) -> float:
        shared = self._shared_keys(first, second)
        weight = math.fsum(min(len(keys) * kind.value[0], kind.value[1]) for kind, keys in shared.items())
        return min(weight, 1.5) * min(1, (self._family_count + 2) / (_FAMILIES_TO_TELL_ODD + 2))

    def measures(self) -> Iterator[Measure]:
        shares = {pair: self._shares(*pair) for pair in self._pairs}
        nearest: defaultdict[int, dict[int, float]] = defaultdict(dict)
        for pair, (both, _) in shares.items():
            for one, other in (pair, pair[::-1]):
                family = self._family_of[other]
                nearest[one][family] = max(nearest[one].get(family, 0), _overlap(both))
        ranked = {
            one: sorted(each.items(), key=lambda item: -item[1])[: _USUAL_AMONG + 2] for one, each in nearest.items()
        }
        for (first, second), (both, as_text) in shares.items():
            own = self._family_of[first], self._family_of[second]
            usual = (
                sum(
                    _usual([overlap for family, overlap in ranked[one] if family not in own]) for one in (first, second)
                )
                / 2
            )
            excess = _standing_out(_overlap(both), usual)
            # Oddities multiply the evidence of the code. With none of that, they flag nobody.
            score = 1 - math.pow(1 - excess, 1 + self._oddity_weight(first, second))
            yield Measure(first, second, round(score, 4), both, usual, as_text)


def _usual(overlaps: list[float]) -> float:
    return sum([*overlaps, *[_ASSUMED_USUAL] * _USUAL_AMONG][:_USUAL_AMONG]) / _USUAL_AMONG


def _standing_out(overlap: float, usual: float) -> float:
    """The part of the way from the usual overlap to a whole one. Pairs below the usual keep their order, near 0."""
    return max((overlap - usual) / max(1 - usual, 0.01), overlap / 10)
