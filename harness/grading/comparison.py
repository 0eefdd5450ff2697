"""Playing versions of one solver on the same fields, and setting each against the first."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from harness.grading.intervals import Figure, Pair
from harness.grading.results import measure, score_parts
from harness.model.comparison import Comparison, Difference, LabelChange, Version
from harness.model.kind import Kind
from harness.model.parts import Solver
from harness.model.plan import Plan
from harness.model.result import ScoredPart
from harness.model.rubric import Rubric
from harness.support.errors import InputError
from harness.trials.played import PlayedPart

# Counting by label is a second and slower pass, and a sample shows well enough where instructions moved.
_MOST_LABEL_TRIALS = 200


def common_kind(solvers: Sequence[Solver], rubric: Rubric) -> Kind:
    """The part that all these solvers are. Raises InputError if they differ."""
    first, *others = solvers
    kind = rubric.kind(first.part)
    kind.require_fields(first)
    if not others:
        raise InputError(f"name a second version to compare with {first.file}; msweep grade scores one alone")
    for other in others:
        if other.part != first.part:
            raise InputError(
                f"{first.file} is {first.part} and {other.file} is {other.part}; compare versions of one part"
            )
    return kind


def compare(solvers: Sequence[Solver], plan: Plan, rubric_file: str = "") -> Comparison:
    kind = common_kind(solvers, plan.rubric)
    parts = [kind.new_part(each) if kind.refuses(each.language) else measure(each, plan) for each in solvers]
    result = score_parts(parts, plan.rubric, rubric_file)
    first, *others = result.parts
    no_difference = None if first.score.points is None else Difference(0.0, 0.0, 0.0)
    return Comparison(result, [Version(no_difference), *(_version(first, other, plan) for other in others)])


def _version(first: ScoredPart, other: ScoredPart, plan: Plan) -> Version:
    version = Version(points_difference(first, other))
    before, after = _played(first), _played(other)
    if not (before.ran and after.ran):
        return version._replace(figures=figure_differences(first, other))
    # A trial that was given up says nothing about its field.
    outcomes = [(one.solved, two.solved) for one, two in zip(before.trials, after.trials, strict=False)]
    only_first, only_other, both = (
        [number for number, each in enumerate(outcomes) if each == outcome]
        for outcome in ((True, False), (False, True), (True, True))
    )
    sample = both[:_MOST_LABEL_TRIALS]
    labels = _label_changes(first.kind, before, after, sample, plan) if sample else []
    return Version(version.points, figure_differences(first, other), labels, len(sample), only_other, only_first)


def _played(scored: ScoredPart) -> PlayedPart:
    assert isinstance(scored.part, PlayedPart)
    return scored.part


def _with_margins(value: float, margins: tuple[float, float] | None) -> Difference:
    value = round(value, 9) + 0.0
    return Difference(value, value + margins[0], value + margins[1]) if margins else Difference(value, None, None)


def points_difference(first: ScoredPart, other: ScoredPart) -> Difference | None:
    """The interval is for the difference on which ever more trials would settle."""
    if first.score.points is None or other.score.points is None:
        return None
    value = other.score.points - first.score.points
    # More trials would not lift a part that does not build, or that a fault has zeroed.
    earning = [each for each in (first, other) if each.part.ran and not each.score.zeroed_by]
    if not earning:
        return _with_margins(value, (0, 0))

    def points_of(scored: ScoredPart) -> Figure:
        can_earn = any(scored is each for each in earning)
        return partial(scored.kind.points_at, scored.part) if can_earn else lambda share, means: 0

    pair = Pair(_played(earning[0]), _played(earning[-1]), first.kind.means)
    return _with_margins(value, pair.margins(points_of(first), points_of(other)))


def figure_differences(first: ScoredPart, other: ScoredPart) -> dict[str, Difference]:
    kind, before, after = first.kind, _played(first), _played(other)
    pair = Pair(before, after, kind.means) if before.ran and after.ran else None

    def margins(name: str) -> tuple[float, float] | None:
        def figure(share: float, means: Mapping[str, float]) -> float:
            return means[name] if name in kind.means else share * before.trial_count

        # The other figures, such as a static size, do not depend on the fields.
        return pair.margins(figure, figure) if pair and name in ("solved", *kind.means) else (0, 0)

    return {
        name: _with_margins(new - old, margins(name))
        for name in kind.columns
        if (old := first.score.figures.get(name)) is not None and (new := other.score.figures.get(name)) is not None
    }


def _label_changes(
    kind: Kind, first: PlayedPart, other: PlayedPart, trials: Sequence[int], plan: Plan
) -> list[LabelChange]:
    old, new = (
        kind.costs_by_label(replace(part, trials=[part.trials[number] for number in trials]), plan.for_a_part)
        for part in (first, other)
    )
    # A label that went and one that came with the very same costs are one label, renamed.
    came: dict[tuple[int, float], list[str]] = {}
    for label in new:
        if label not in old:
            came.setdefault(new[label], []).append(label)
    for label in [each for each in old if each not in new]:
        if twins := came.get(old[label]):
            del old[label], new[twins.pop()]
    changes = []
    for label in old | new:
        before, after = old.get(label, (0, 0.0)), new.get(label, (0, 0.0))
        if before != after:
            changes.append(LabelChange(label, before[0], after[0], before[1], after[1]))
    return sorted(changes, key=lambda each: (-abs(each.dynamic - each.first_dynamic), each.label))
