"""Adding up a total: the parts with their style and adjustments, the cap, lateness, and rounding that still adds up."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from harness.classroom.decisions.kinds import Adjust, Comment, Decision, Extend, FileChoice, SetRules, Verdict, latest
from harness.classroom.grades.style import ruling_on
from harness.classroom.store.log import all_of
from harness.model.late import Lateness
from harness.model.result import deductions_from
from harness.model.rubric import Rubric


@dataclass
class Line:
    """Something that staff or the rubric's rules add to the scores."""

    # That of a decision, or "cap" or "late".
    kind: str
    # Empty for the total.
    part: str
    points: float
    comment: str = ""
    # To hundredths, such that what is shown adds up.
    shown: float = 0.0


class Sum(NamedTuple):
    # None if a part is not graded.
    total: float | None
    # Of the parts that are graded, with their style and their lines.
    by_part: dict[str, float]
    lines: list[Line]


def add_up(
    scores: Mapping[str, float | None], late: Mapping[str, Lateness], decisions: Sequence[Decision], rubric: Rubric
) -> Sum:
    """Applies adjustments, the cap and lateness to `scores`, which are by part and include style."""
    by_part, of_parts = {}, []
    for name, score in scores.items():
        if score is not None:
            of_parts += (own := _lines(score, name, decisions))
            by_part[name] = exact_sum([score, *(line.points for line in own)])
    if len(by_part) < len(scores):
        return Sum(None, by_part, of_parts)
    lines = [Line(each.key, "", each.points, each.sentence) for each in deductions_from(by_part, rubric, late)]

    def so_far() -> float:
        return exact_sum([sum(by_part.values()), *(line.points for line in lines)])

    lines += _lines(so_far(), "", decisions)
    lines += [Line(each.key, "", each.points, each.sentence) for each in deductions_from({"": so_far()}, rubric)]
    return Sum(so_far(), by_part, [*of_parts, *lines])


def _lines(points: float, part: str, decisions: Sequence[Decision]) -> list[Line]:
    """The lines of feedback for the decisions about this part, or if `part` is empty about the total."""
    own = [each for each in decisions if each.part == part]
    adjustments = all_of(own, Adjust)
    changes = effects(points, [(each.points, each.percent or 0) for each in adjustments])
    added = dict(zip((each.number for each in adjustments), changes, strict=True))
    last = (latest(decisions, kind, part) for kind in (FileChoice, Extend, SetRules, Verdict))
    told = {each.number for each in last if each and each.is_told}
    told |= {each.number for each in (ruling_on(decisions, part), *adjustments, *all_of(own, Comment)) if each}
    lines = (Line(each.kind, part, added.get(each.number, 0), each.remark()) for each in own if each.number in told)
    return [line for line in lines if line.points or line.comment]


def effects(points: float, changes: Sequence[tuple[float, float]]) -> list[float]:
    """What each (points, percent) adds: first the points, then every percent of that sum. The sum stays at least 0."""
    base = max(0.0, points + sum(added for added, _ in changes))
    wanted = [added + base * percent / 100 for added, percent in changes]
    # A penalty takes only what is there.
    excess = max(0.0, -points - sum(wanted))
    found = []
    for change in wanted:
        spared = min(excess, max(0.0, -change))
        excess -= spared
        found.append(change + spared)
    return found


def exact_sum(values: Sequence[float]) -> float:
    """The sum without the noise of floating point. A sum of several values is at least 0."""
    return max(0.0, round(sum(values), 9)) if values[1:] else sum(values)


def rounded_to_fit(values: Sequence[float], total: float) -> list[float]:
    """Rounds the values to hundredths that add up to the rounded `total`, bending those nearest to a half."""
    cents = [round(round(value, 2) * 100) for value in values]
    lacking = round(round(total, 2) * 100) - sum(cents)
    step = 1 if lacking > 0 else -1
    for index in sorted(range(len(values)), key=lambda each: step * (cents[each] - values[each] * 100))[: abs(lacking)]:
        cents[index] += step
    return [each / 100 for each in cents]
