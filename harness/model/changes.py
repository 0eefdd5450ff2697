"""What changed from one grading of a student's files to the next."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from harness.model.parts import CheckedPart, PlayedPart
from harness.model.scores import Result, ScoredPart


class Mark(NamedTuple):
    """The little that is kept of a graded part."""

    file: str
    points: float
    ran: bool
    figures: Mapping[str, float | None]
    # How many trials or checks show each kind of fault.
    faults: Mapping[str, int]
    # The numbers of the trials or checks that failed.
    failed: frozenset[int]


class Marks(NamedTuple):
    # Without the parts that are not graded.
    parts: Mapping[str, Mark]
    not_graded: tuple[str, ...]
    total: float | None
    # Differs whenever the rubric, the puzzle or the fields do.
    terms: str


class PartChange(NamedTuple):
    part: str
    # None for a part that has come, and `after` for one that has gone.
    before: Mark | None
    after: Mark | None
    # What the figures and failures are set against: the last version that ran, or None if either side has not.
    last_run: Mark | None


class Change(NamedTuple):
    parts: list[PartChange]
    total_before: float | None
    total: float | None
    has_new_terms: bool


def marks_of(result: Result, terms: str) -> Marks:
    parts = {each.part.name: _mark(each, each.score.points) for each in result.parts if each.score.points is not None}
    return Marks(
        parts, tuple(each.part.name for each in result.parts if each.part.name not in parts), result.points, terms
    )


def _mark(scored: ScoredPart, points: float) -> Mark:
    part = scored.part
    failures: dict[str, list[int]] = {}
    if isinstance(part, PlayedPart):
        failures = {str(kind): list(numbers) for kind, numbers in part.failures_by_kind().items()}
    elif isinstance(part, CheckedPart):
        for number, check in enumerate(part.checks):
            if not check.passed:
                failures.setdefault(str(check.kind), []).append(number)
    counts = Counter({kind: len(numbers) for kind, numbers in failures.items()})
    failed = frozenset(number for numbers in failures.values() for number in numbers)
    return Mark(part.file, points, part.ran, dict(scored.score.figures), counts, failed)


class History:
    """Remembers the last grading, and the last version of each part that ran, so that a typo loses no comparison."""

    def __init__(self) -> None:
        self._last: Marks | None = None
        self._ran: dict[str, tuple[Mark, str]] = {}

    def add(self, marks: Marks) -> Change | None:
        """None for the first. The grader's failure is no change in a part."""
        last, changes, earlier_terms = self._last, [], set()
        known = dict(last.parts) if last else {}
        for name in {**marks.parts, **known}:
            if name not in marks.not_graded:
                after = marks.parts.get(name)
                last_run, terms = (
                    self._ran.get(name, (None, marks.terms)) if after and after.ran else (None, marks.terms)
                )
                changes.append(PartChange(name, known.get(name), after, last_run))
                earlier_terms.add(terms)
        self._ran |= {name: (mark, marks.terms) for name, mark in marks.parts.items() if mark.ran}
        self._last = marks._replace(
            parts={**{each: known[each] for each in marks.not_graded if each in known}, **marks.parts}
        )
        return last and Change(changes, last.total, marks.total, earlier_terms | {last.terms} != {marks.terms})
