"""A class's programs to ranked pairs and groups."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from harness.similarity.analysis import Analysis, analyse
from harness.similarity.cohort import Cohort, Measure
from harness.similarity.evidence import Region, discounted_lines, matching_regions, reasons_for
from harness.similarity.links import Links
from harness.similarity.programs import Program, Starter

FLAGGED_FROM = 0.3
_NEXT_FEW = 5


class Pair:
    """Two programs, of which `a` is always a student's. Regions and reasons are worked out on first use."""

    def __init__(self, cohort: Cohort, measure: Measure) -> None:
        self._cohort = cohort
        self._measure = measure
        self.a = cohort.analyses[measure.first].program
        self.b = cohort.analyses[measure.second].program
        self.part = self.a.part
        self.b_is_known = measure.second >= cohort.students
        self.score = measure.score
        self.flagged = measure.score >= FLAGGED_FROM

    def __repr__(self) -> str:
        return f"Pair({self.part!r}, {self.a.id!r}, {self.b.id!r}, {self.score})"

    @cached_property
    def regions(self) -> list[Region]:
        return matching_regions(self._cohort, self._measure)

    @cached_property
    def reasons(self) -> list[str]:
        return reasons_for(self._cohort, self._measure)

    @cached_property
    def discounted(self) -> tuple[dict[int, str], dict[int, str]]:
        """For each side, the lines that counted for little or nothing, and why."""
        cohort, measure = self._cohort, self._measure
        index = cohort.best_view(measure)
        return discounted_lines(cohort, measure.first, index), discounted_lines(cohort, measure.second, index)


class Group(NamedTuple):
    """Programs that flagged pairs join: one case for a person to look at."""

    part: str
    members: list[Program]
    pairs: list[Pair]


class Comparison(NamedTuple):
    # Both with the highest score first.
    pairs: list[Pair]
    groups: list[Group]

    def leading_pairs(self) -> list[Pair]:
        """The flagged pairs and the next few."""
        return self.pairs[: sum(pair.flagged for pair in self.pairs) + _NEXT_FEW]


def compare(
    programs: Iterable[Program | Analysis], known: Iterable[Program | Analysis] = (), starters: Iterable[Starter] = ()
) -> Comparison:
    """Programs are compared within one part and language. Known ones are compared with students alone."""
    starters = list(starters)
    given = [Program("", "", each.part, each.language, "", each.source) for each in starters]
    students, others, shells = (_by_cohort(each, starters) for each in (programs, known, given))
    pairs = []
    for key, analyses in students.items():
        cohort = Cohort(analyses, others[key], shells[key])
        pairs += [Pair(cohort, measure) for measure in cohort.measures()]
    return _ranked(pairs)


def joined(comparisons: Iterable[Comparison]) -> Comparison:
    """The comparisons of several parts as one."""
    return _ranked([pair for each in comparisons for pair in each.pairs])


def _ranked(pairs: list[Pair]) -> Comparison:
    # Of two authors' several attempts, the closest stand for them.
    best: dict[tuple[str, str, str], Pair] = {}
    for pair in sorted(pairs, key=lambda pair: (-pair.score, pair.part, pair.a.id, pair.b.id, pair.a.language)):
        best.setdefault((pair.part, pair.a.id, pair.b.id), pair)
    return Comparison(list(best.values()), _groups([pair for pair in best.values() if pair.flagged]))


def _by_cohort(
    programs: Iterable[Program | Analysis], starters: list[Starter]
) -> dict[tuple[str, str], list[Analysis]]:
    analyses = (each if isinstance(each, Analysis) else analyse(each, starters) for each in programs)
    cohorts = defaultdict(list)
    for analysis in sorted(analyses, key=lambda each: (each.program.id, each.program.file, each.program.source)):
        cohorts[analysis.program.part, analysis.program.language].append(analysis)
    return cohorts


def _groups(flagged: list[Pair]) -> list[Group]:
    links = Links(((pair.part, pair.a.id), (pair.part, pair.b.id)) for pair in flagged)
    pairs_of = defaultdict(list)
    for pair in flagged:
        pairs_of[links.leader((pair.part, pair.a.id))].append(pair)
    groups = []
    for (part, _), pairs in pairs_of.items():
        members = {program.id: program for pair in reversed(pairs) for program in (pair.a, pair.b)}
        groups.append(Group(part, [members[each] for each in sorted(members)], pairs))
    return groups
