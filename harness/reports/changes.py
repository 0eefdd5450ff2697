"""What changed from one grading of a student's files to the next, and its report as text and as JSON."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from harness.model.parts import CheckedPart
from harness.model.result import Result, ScoredPart
from harness.reports import wording
from harness.reports.excerpts import indented, wrapped
from harness.reports.view import Json
from harness.support.terminal import Paint, plain
from harness.support.text import one_line
from harness.trials.played import PlayedPart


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
        """Records a grading, and gives the change since the last one, if any. The grader's failure is no change."""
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


def _less(new: float | None, old: float | None) -> float | None:
    return None if new is None or old is None else round(new - old, 9) + 0.0


def _figures(old: Mark, new: Mark) -> dict[str, tuple[float | None, float | None]]:
    return {name: (old.figures.get(name), value) for name, value in new.figures.items()}


def _faults(old: Mark, new: Mark) -> dict[str, tuple[int, int]]:
    counts = {kind: (old.faults.get(kind, 0), new.faults.get(kind, 0)) for kind in {**old.faults, **new.faults}}
    return {kind: (before, now) for kind, (before, now) in counts.items() if before != now}


def change_json(change: Change) -> Json:
    return {
        "score": _less(change.total, change.total_before),
        "terms_changed": change.has_new_terms,
        "parts": list(map(_part_json, change.parts)),
    }


def _part_json(change: PartChange) -> Json:
    name, before, after, last_run = change
    found: Json = {"part": name, "score": _less(after.points if after else 0, before.points if before else 0)}
    if not (after and last_run):
        return found | dict.fromkeys(("metrics", "faults", "newly_failed", "newly_passed"))
    return found | {
        "metrics": {name: _less(new, old) for name, (old, new) in _figures(last_run, after).items()},
        "faults": {kind: now - before for kind, (before, now) in _faults(last_run, after).items()},
        "newly_failed": sorted(after.failed - last_run.failed),
        "newly_passed": sorted(last_run.failed - after.failed),
    }


def change_text(change: Change, paint: Paint = plain) -> str:
    lines = ["The rubric or the fields changed too."] if change.has_new_terms else []
    lines += [line for each in change.parts for line in _part_lines(each, paint)]
    if change.total is not None and change.total_before is not None and change.parts[1:]:
        lines.append(f"Total: {_points(change.total_before, change.total, paint)}")
    return "\n".join([paint("Since the last save:", "bold"), *indented(lines or ["Nothing was graded."])]) + "\n"


def _points(old: float, new: float, paint: Paint) -> str:
    gain = wording.signed(new - old, 2)
    if not round(new - old, 6):
        return f"still {wording.points(new)} points"
    return f"{wording.points(old)} -> {wording.points(new)} points ({paint(gain, 'green' if new > old else 'red')})"


def _part_lines(change: PartChange, paint: Paint) -> list[str]:
    name, before, after, last_run = change
    if not after:
        return [f"{name}: its file is gone"]
    lines = [f"{name}: {_points(before.points, after.points, paint)}" if before else f"{name}: new"]
    details = [f"The file is now {one_line(after.file)}."] if before and before.file != after.file else []
    if not after.ran:
        details.append("It no longer runs." if before and before.ran else "It does not run.")
    elif last_run and not (before and before.ran):
        details.append(
            f"It runs again. Against the last save that ran: {_points(last_run.points, after.points, paint)}"
        )
    elif before and not before.ran:
        details.append("It runs now.")
    return lines + indented(details + (_measured_lines(last_run, after) if last_run else []))


def _measured_lines(old: Mark, new: Mark) -> list[str]:
    lines = []
    for name, (before, now) in _figures(old, new).items():
        if before != now:
            step = _less(now, before)
            suffix = "" if step is None else f" ({wording.signed(step, 1)})"
            values = " -> ".join("none" if each is None else wording.figure(each) for each in (before, now))
            lines.append(f"{name} {values}{suffix}")
    came, went = len(new.failed - old.failed), len(old.failed - new.failed)
    counts = ", ".join(f"{kind} {before:,} -> {now:,}" for kind, (before, now) in _faults(old, new).items())
    if came or went or counts:
        lines += wrapped(f"failures: {came:,} came, {went:,} went" + (counts and f" ({counts})"))
    return lines
