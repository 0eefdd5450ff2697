"""The evidence for a pair's score: the regions that match, the lines that did not count, and the reasons in words."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from harness.similarity.cohort import Cohort, Measure
from harness.similarity.index import Index

# A line is matched if this much of its weight is in the other program.
_LEAST_SHARE = 0.3
# A fingerprint on more lines than this does not tell them apart.
_MOST_PLACES = 6
# A region goes on over this many unmatched lines.
_WIDEST_GAP = 4
_COMMON_RARITY = 0.15


class Region(NamedTuple):
    """The first and the last line on each side, counted from 1."""

    a: tuple[int, int]
    b: tuple[int, int]


def _places(index: Index, program: int, wanted: NDArray[np.intp]) -> Iterator[list[int]]:
    """The lines of each of these fingerprints."""
    _, _, positions, lines = index.fingerprints[program]
    positions, listed = positions[lines > 0], lines[lines > 0].tolist()
    starts, ends = (np.searchsorted(positions, wanted + past).tolist() for past in (0, 1))
    return map(listed.__getitem__, map(slice, starts, ends))


def _matched_lines(index: Index, first: int, second: int) -> list[tuple[int, int]]:
    fingerprints, weights = index.fingerprints[first], index.weights(first)
    whole = np.bincount(fingerprints.lines, weights[fingerprints.positions]).tolist()
    here, there = index.shared(first, second)
    shared = zip(weights[here].tolist(), _places(index, first, here), _places(index, second, there), strict=True)
    votes: defaultdict[tuple[int, int], float] = defaultdict(float)
    for weight, ours, theirs in shared:
        if weight and len(ours) <= _MOST_PLACES and len(theirs) <= _MOST_PLACES:
            for line in ours:
                for other in theirs:
                    votes[line, other] += weight

    def strength(lines: tuple[int, int]) -> float:
        """Among lines that look alike, the one whose neighbours match too wins."""
        near = (votes.get((lines[0] + ahead, lines[1] + ahead), 0) for ahead in (-2, -1, 1, 2))
        return votes[lines] + sum(near) / 10

    matched: dict[int, int] = {}
    taken: Counter[int] = Counter()
    for line, other in sorted(votes, key=lambda lines: (-strength(lines), lines)):
        # One line may have been split into a few.
        if line not in matched and taken[other] < 3 and votes[line, other] >= _LEAST_SHARE * whole[line]:
            matched[line] = other
            taken[other] += 1
    return sorted(matched.items())


def matching_regions(cohort: Cohort, measure: Measure) -> list[Region]:
    """In the first program's order. They overlap on neither side."""
    runs: list[list[tuple[int, int]]] = []
    index = cohort.best_view(measure)
    causes = discounted_lines(cohort, measure.first, index)
    for line, other in _matched_lines(index, measure.first, measure.second):
        if causes.get(line) == "starter":
            continue
        goes_on = (
            run
            for run in runs[:-3:-1]
            if line - run[-1][0] <= _WIDEST_GAP + 1
            and any(abs(other - each) <= _WIDEST_GAP + 1 for _, each in run[-3:])
        )
        if run := next(goes_on, None):
            run.append((line, other))
        else:
            runs.append([(line, other)])
    regions = []
    taken: tuple[set[int], set[int]] = set(), set()
    for run in sorted(runs, key=len, reverse=True):
        free = [lines for lines in run if lines[0] not in taken[0] and lines[1] not in taken[1]]
        spans = [range(min(side), max(side) + 1) for side in zip(*free, strict=True)]
        if len(free) > (len(runs[0]) > 1 or len(runs) > 1) and all(map(set.isdisjoint, taken, spans)):
            regions.append(Region(*((span[0], span[-1]) for span in spans)))
            for side, span in zip(taken, spans, strict=True):
                side.update(span)
    return sorted(regions)


def discounted_lines(cohort: Cohort, program: int, index: Index) -> dict[int, str]:
    """Each with its cause: "starter", "needless" or "common"."""
    analysis, fingerprints = cohort.analyses[program], index.fingerprints[program]
    whole = np.bincount(fingerprints.lines, fingerprints.weights[fingerprints.positions])
    kept = np.bincount(fingerprints.lines, index.weights(program)[fingerprints.positions])
    causes = {int(line): "common" for line in np.flatnonzero(kept < _COMMON_RARITY * whole) if line}
    causes |= dict.fromkeys(analysis.needless_lines, "needless")
    for line, text in enumerate(analysis.program.source.split("\n"), 1):
        counts = line < len(whole) and whole[line] and line not in causes
        if not counts and text.strip() in cohort.starter_lines and any(map(str.isalpha, text)):
            causes[line] = "starter"
    return causes


def reasons_for(cohort: Cohort, measure: Measure) -> list[str]:
    index, analyses = cohort.best_view(measure), (cohort.analyses[measure.first], cohort.analyses[measure.second])
    first, second = (each.program.label for each in analyses)
    ours, theirs = index.shares(measure.first, measure.second)
    reasons = [
        f"Leaving aside the starter and what is common in the class, {ours:.0%} of the program of {first} is also in "
        f"that of {second}, and {theirs:.0%} the other way round.",
        f"A typical program shares about {cohort.usual[index]:.0%} with the closest one that is no copy of it."
        if cohort.shows_what_is_usual
        else "The class has too few different programs to show what honest work shares, so read this pair with care.",
        "They were compared word by word, without their comments. Code whose names or spacing differ matches in part."
        if index is cohort.texts
        else "They were compared by what they compute, whatever their names, layout, order and needless code.",
        *(f"The file of {each.program.label} {each.why_as_text}." for each in analyses if each.why_as_text),
    ]
    if measure.is_raised:
        reasons.append("Both are closer to a third program than to each other, which has raised their score.")
    if measure.second >= cohort.students:
        reasons.append(f"The second program, {second}, is a known solution that was not handed in for this class.")
    return reasons
