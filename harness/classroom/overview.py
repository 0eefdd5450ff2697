"""The class as a whole: its fastest programs, its common faults, and the full list of what needs a person."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from harness.classroom import cases
from harness.classroom.cases import Case, is_settled
from harness.classroom.course import Course, Job
from harness.classroom.grades import EXCLUDED, Grade
from harness.classroom.history import Decision
from harness.classroom.likeness import bundled_shapes
from harness.classroom.pins import race_of, racing_kind
from harness.classroom.records import ClassState
from harness.classroom.roll import Roll
from harness.intake.submission import listed
from harness.model.rubric import Rubric
from harness.support.languages import LANGUAGE_NAMES

_MOST_FAULTS = 8
# A language is rare if at most one student in this many used it.
_RARE = 5
_NAMED_IN_A_CASE = 5


class Overview(NamedTuple):
    course: Course
    state: ClassState
    roll: Roll
    # In the order of names.
    grades: Sequence[Grade]
    # The open ones, by kind and then by name.
    cases: Sequence[Case]

    @property
    def cases_by_student(self) -> dict[str, list[Case]]:
        found = defaultdict(list)
        for case in self.cases:
            found[case.student].append(case)
        return found

    @property
    def totals(self) -> list[float]:
        return [grade.total for grade in self.grades if grade.total is not None]

    @property
    def common_faults(self) -> list[tuple[tuple[str, str], int]]:
        """Each part and fault, with its number of students."""
        parts = (each for grade in self.grades if grade.status != EXCLUDED for each in grade.parts.items())
        return Counter((name, fault) for name, part in parts for fault in part.faults).most_common(_MOST_FAULTS)


def racers(grades: Sequence[Grade], rubric: Rubric) -> list[tuple[float, Grade]]:
    """The programs that solved every trial, fastest first, each with its figure. A group's counts once."""
    kind, figure = racing_kind(rubric), race_of(rubric).figure
    found: dict[str, tuple[float, Grade]] = {}
    for grade in grades:
        part = grade.parts.get(kind.name) if kind else None
        if part and part.passed and grade.may_race and (value := part.figures.get(figure)) is not None:
            found.setdefault(grade.work, (value, grade))
    return sorted(found.values(), key=lambda each: each[0])


def overview_of(
    course: Course,
    state: ClassState,
    roll: Roll,
    jobs: Sequence[Job],
    grades: Sequence[Grade],
    decisions: Sequence[Decision],
) -> Overview:
    """`decisions` are those in force."""
    rubric, of_nobody = course.rubric, [each for each in decisions if not each.student]
    present = [grade for grade in grades if grade.status != EXCLUDED]
    flagged = list(flagged_programs(present))
    shared = [*flagged, *(Case(key, cases.UNMATCHED, why) for key, why in roll.unmatched.items())]
    shared += [*_among_the_fastest(flagged, present, rubric), *_rare_languages(present, rubric)]
    by_id = {job.who.id: job for job in jobs}
    found = [case for grade in grades for case in grade.cases]
    found += (
        case for case in shared if not is_settled(case, by_id[case.student].decisions, by_id[case.student].who.attempt)
    )
    found += (case for case in stray_cases(state) if not is_settled(case, of_nobody, ""))
    kinds, places = list(cases.TITLES), {key: place for place, key in enumerate(by_id)}
    found.sort(key=lambda case: (kinds.index(case.kind), places.get(case.student, 0)))
    return Overview(course, state, roll, grades, found)


def stray_cases(state: ClassState) -> list[Case]:
    return [Case("", cases.STRAY, name) for name in sorted({name for each in state.strays.values() for name in each})]


def flagged_programs(grades: Sequence[Grade]) -> Iterator[Case]:
    """The only source of what counts as a copy."""
    sharing: dict[tuple[str, str], dict[str, list[Grade]]] = defaultdict(lambda: defaultdict(list))
    for grade in grades:
        for name, part in grade.parts.items():
            if part.shape:
                sharing[name, part.shape][grade.work].append(grade)
    for (name, shape), groups in sharing.items():
        bundled, works = bundled_shapes().get(shape), list(groups)
        for work, members in groups.items():
            others = [groups[each][0].label for each in works[: _NAMED_IN_A_CASE + 1] if each != work][
                :_NAMED_IN_A_CASE
            ]
            more = f" and {rest:,} more" if (rest := len(works) - 1 - len(others)) else ""
            if bundled or others:
                what = f"the bundled {bundled}" if bundled else f"that of {listed(others)}{more}"
                yield from (Case(each.who.id, cases.SAME, f"{name} equals {what}", name) for each in members)


def _among_the_fastest(flagged: Sequence[Case], grades: Sequence[Grade], rubric: Rubric) -> Iterator[Case]:
    kind, count = racing_kind(rubric), race_of(rubric).fastest
    suspects = {case.student for case in flagged if kind and case.part == kind.name}
    ranked = racers(grades, rubric)
    # With too few, nobody sets the baseline.
    for place, (_, grade) in enumerate(ranked[:count] if len(ranked) >= count else (), 1):
        if kind and grade.who.id in suspects:
            message = f"{kind.name} is number {place}; if you exclude it, run class with --rebaseline"
            yield Case(grade.who.id, cases.FASTEST, message, kind.name)


def _rare_languages(grades: Sequence[Grade], rubric: Rubric) -> Iterator[Case]:
    for kind in (kind for kind in rubric.kinds if not kind.only_languages):
        used = {
            grade.who.id: part.language for grade in grades if (part := grade.parts.get(kind.name)) and part.language
        }
        counts = Counter(used.values())
        for student, language in used.items():
            if _RARE * counts[language] <= len(used):
                message = f"{kind.name} is {LANGUAGE_NAMES[language]}, like {counts[language]:,} of {len(used):,}"
                yield Case(student, cases.LANGUAGE, message, kind.name)
