"""The dynamic baseline, which a class's fastest programs can raise."""

from collections.abc import Sequence
from statistics import fmean

from harness.classroom.decisions.settings import Baseline
from harness.classroom.grades.grade import Grade
from harness.classroom.store.kept_files import key_of
from harness.model.kind import Kind, Race
from harness.model.rubric import Rubric

# Growth by more than this share shows that the baseline was set by a preview or by one section.
_GROWTH = 1 / 4


def racing_kind(rubric: Rubric) -> Kind | None:
    return next((kind for kind in rubric.kinds if kind.race), None)


def race_of(rubric: Rubric) -> Race:
    kind = racing_kind(rubric)
    return kind.race if kind and kind.race else Race("", 0, 0)


def with_race_baseline(rubric: Rubric, baseline: float) -> Rubric:
    kind = racing_kind(rubric)
    return rubric.with_kind(kind.with_race_baseline(baseline)) if kind else rubric


def raised(rubric: Rubric, baseline: Baseline | None) -> Rubric:
    race = race_of(rubric)
    is_raised = baseline and baseline.mean and race.fastest and baseline.mean > race.baseline
    return with_race_baseline(rubric, baseline.mean) if is_raised and baseline and baseline.mean else rubric


def racers(grades: Sequence[Grade], rubric: Rubric) -> list[tuple[float, Grade]]:
    """The programs that solved every trial, fastest first, each with its figure. A group's counts once."""
    kind, figure = racing_kind(rubric), race_of(rubric).figure
    found: dict[str, tuple[float, Grade]] = {}
    for grade in grades:
        part = grade.parts.get(kind.name) if kind else None
        if part and part.passed and grade.may_race and (value := part.figures.get(figure)) is not None:
            found.setdefault(grade.who.work, (value, grade))
    return sorted(found.values(), key=lambda each: each[0])


def baseline_afresh(grades: Sequence[Grade], rubric: Rubric) -> Baseline:
    kind, count = racing_kind(rubric), race_of(rubric).fastest
    fastest = racers(grades, rubric)[:count]
    if not (kind and 0 < count == len(fastest)):
        return Baseline()
    parts = [grade.parts[kind.name] for grade in grades if kind.name in grade.parts]
    return Baseline(
        mean=fmean(figure for figure, _ in fastest),
        fastest=tuple(grade.who.id for _, grade in fastest),
        programs=sum(part.ran and not part.late for part in parts),
        terms=conditions_key(rubric),
        is_whole=all(part.earned is not None for part in parts),
    )


def conditions_key(rubric: Rubric) -> str:
    kind = racing_kind(rubric)
    return key_of(rubric.rules, rubric.trials, rubric.seed, race_of(rubric).fastest, kind and kind.depends_on())


def is_outdated(fixed: Baseline | None, afresh: Baseline, rubric: Rubric) -> bool:
    if not (fixed and fixed.mean):
        return afresh.mean is not None
    growth = afresh.programs - fixed.programs
    has_grown = growth >= race_of(rubric).fastest and growth > _GROWTH * fixed.programs
    return fixed.terms != conditions_key(rubric) or has_grown or (not fixed.is_whole and afresh != fixed)
