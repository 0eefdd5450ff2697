"""The record of a grading that every report reads: the scored parts, the deductions and the total."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from harness.model.kind import Kind
from harness.model.late import Lateness
from harness.model.parts import Part
from harness.model.rubric import Rubric
from harness.model.scores import Score
from harness.model.style import Finding, Mark


class ScoredPart(NamedTuple):
    kind: Kind
    part: Part
    score: Score
    # What `kind.details` found for its view: traces and costs.
    details: Any = None
    # None until `with_findings` has looked, which `run` never does.
    style: tuple[Finding, ...] | None = None
    # What staff wrote on its source, in a class.
    marks: tuple[Mark, ...] = ()

    def not_graded(self, reason: str) -> "ScoredPart":
        """Without any of its results, which may be secret for now."""
        part = self.kind.new_part(self.part.solver, grader_failure=reason)
        return ScoredPart(self.kind, part, Score(None, self.score.max_points))


class Deduction(NamedTuple):
    """What the cap or the late rule takes from the sum of the parts."""

    key: str
    title: str
    # What it adds, so never above zero.
    points: float
    sentence: str


def deductions_from(points: Mapping[str, float], rubric: Rubric, late: Mapping[str, Lateness] = {}) -> list[Deduction]:
    """What the cap and the late rule take from these parts' points.

    The cap comes first, so that extra credit does not pay for lateness.
    It cuts the latest parts first, so that late work never costs other work. Each pays its percent of what is left.
    """
    earned = sum(points.values())
    capped, found = rubric.capped(earned), []
    if capped < earned:
        found.append(Deduction("cap", "Cap", capped - earned, f"The total is capped at {capped:g}."))
    excess = earned - capped
    for each in sorted(dict.fromkeys(late[name] for name in points if name in late), key=lambda each: -each.percent):
        if each.days > 0 or each.percent > 0:
            names = [name for name in points if late.get(name) == each]
            own = max(0, sum(points[name] for name in names))
            left, excess = max(0, own - excess), max(0, excess - own)
            sentence = each.sentence if len(names) == len(points) else f"{' and '.join(names)}: {each.sentence}"
            found.append(Deduction("late", "Late", 0.0 - left * (each.percent / 100), sentence))
    return found


class History(NamedTuple):
    """What follows from earlier submissions, on a platform that tells of them."""

    # Sentences that give no score away.
    remarks: Sequence[str] = ()
    # By part name: which file counts, if it is not the newest.
    notes: Mapping[str, str] = {}
    # As JSON, for the platform to hand to the next run.
    kept: Mapping[str, Any] = {}


@dataclass
class Result:
    # With the rules that were played, and with the seed if one was used and may be shown.
    rubric: Rubric
    parts: list[ScoredPart]
    # Empty if the reader does not have it.
    rubric_file: str = ""
    # By part name. It is empty if nobody knows when the work was handed in.
    lateness: Mapping[str, Lateness] = field(default_factory=dict)
    history: History = field(default_factory=History)

    @property
    def sum_of_parts(self) -> float | None:
        """The points before deductions, or None if any part is not graded."""
        known = [each.score.points for each in self.parts if each.score.points is not None]
        return sum(known) if len(known) == len(self.parts) else None

    @property
    def deductions(self) -> list[Deduction]:
        points = {each.part.name: each.score.points or 0 for each in self.parts}
        return [] if self.sum_of_parts is None else deductions_from(points, self.rubric, self.lateness)

    @property
    def points(self) -> float | None:
        """The total, after the deductions."""
        earned, deductions = self.sum_of_parts, self.deductions
        return round(earned + sum(each.points for each in deductions), 9) + 0.0 if earned and deductions else earned

    @property
    def max_points(self) -> float:
        return self.rubric.capped(sum(each.score.max_points for each in self.parts))

    @property
    def has_fields(self) -> bool:
        """Whether the seed and the rules mattered."""
        return any(each.kind.field_type for each in self.parts)

    @property
    def exit_status(self) -> int:
        return 3 if self.points is None else 0 if all(each.part.passed for each in self.parts) else 1
