"""Each part's dynamic baseline, which a class's fastest programs can raise."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean

from harness.classroom.decisions.settings import Baseline
from harness.classroom.grades.grade import Grade
from harness.classroom.store.kept_files import key_of
from harness.classroom.store.log import Change, all_of
from harness.model.kind import Kind, Race
from harness.model.rubric import Rubric

# Growth by more than this share shows that the baseline was set by a preview or by one section.
_GROWTH = 1 / 4


def racing_kinds(rubric: Rubric) -> list[Kind]:
    return [kind for kind in rubric.kinds if kind.race]


def race_of(kind: Kind) -> Race:
    return kind.race or Race("", 0, 0)


def fixed_baseline(kind: Kind, rubric: Rubric, settings: Sequence[Change]) -> Baseline | None:
    """The part's latest. One that names no part is for the first that races."""
    names = (kind.name, "") if kind.name == racing_kinds(rubric)[0].name else (kind.name,)
    found = [each for each in all_of(settings, Baseline) if each.part in names]
    return replace(found[-1], part=_stored_name(kind, rubric)) if found else None


def _stored_name(kind: Kind, rubric: Rubric) -> str:
    return kind.name if rubric.has_own_parts else ""


def raised_to(kind: Kind, baseline: Baseline | None) -> Kind:
    race, mean = race_of(kind), baseline.mean if baseline else None
    return kind.with_race_baseline(mean) if mean and race.fastest and mean > race.baseline else kind


def raised(rubric: Rubric, settings: Sequence[Change]) -> Rubric:
    for kind in racing_kinds(rubric):
        rubric = rubric.with_kind(raised_to(kind, fixed_baseline(kind, rubric, settings)))
    return rubric


def racers(grades: Sequence[Grade], kind: Kind) -> list[tuple[float, Grade]]:
    """The programs that solved every trial, fastest first, each with its figure. A group's counts once."""
    figure = race_of(kind).figure
    found: dict[str, tuple[float, Grade]] = {}
    for grade in grades:
        part = grade.parts.get(kind.name)
        if part and part.passed and grade.may_race and (value := part.figures.get(figure)) is not None:
            found.setdefault(grade.who.work, (value, grade))
    return sorted(found.values(), key=lambda each: each[0])


def baseline_afresh(grades: Sequence[Grade], kind: Kind, rubric: Rubric) -> Baseline:
    count = race_of(kind).fastest
    fastest = racers(grades, kind)[:count]
    if not 0 < count == len(fastest):
        return Baseline(part=_stored_name(kind, rubric))
    parts = [grade.parts[kind.name] for grade in grades if kind.name in grade.parts]
    return Baseline(
        part=_stored_name(kind, rubric),
        mean=fmean(figure for figure, _ in fastest),
        fastest=tuple(grade.who.id for _, grade in fastest),
        programs=sum(part.ran and not part.late for part in parts),
        terms=conditions_key(kind, rubric),
        is_whole=all(part.earned is not None for part in parts),
    )


def conditions_key(kind: Kind, rubric: Rubric) -> str:
    return key_of(rubric.rules, rubric.trials, rubric.seed, race_of(kind).fastest, kind.depends_on())


def new_baselines(
    grades: Sequence[Grade], rubric: Rubric, settings: Sequence[Change], rebaseline: bool
) -> Iterator[Baseline]:
    """One for each part that needs one, or with `rebaseline`, for each whose baseline would differ."""
    for kind in racing_kinds(rubric):
        fixed, afresh = fixed_baseline(kind, rubric, settings), baseline_afresh(grades, kind, rubric)
        if not (fixed and fixed.mean):
            is_outdated = afresh.mean is not None
        else:
            growth = afresh.programs - fixed.programs
            has_grown = growth >= race_of(kind).fastest and growth > _GROWTH * fixed.programs
            is_open = rebaseline or not fixed.is_whole
            is_outdated = fixed.terms != conditions_key(kind, rubric) or has_grown or (is_open and afresh != fixed)
        if is_outdated:
            yield afresh
