"""The class as a whole: its fastest programs, its common faults, and the full list of what needs a person."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from harness.classroom import cases
from harness.classroom.cases import Case, is_settled
from harness.classroom.course import Course, Job
from harness.classroom.grades import EXCLUDED, Grade
from harness.classroom.history import Decision
from harness.classroom.pins import race_of, racing_kind
from harness.classroom.records import ClassState
from harness.classroom.roll import Roll
from harness.classroom.similar import Search, last_search
from harness.intake.submission import listed
from harness.model.rubric import Rubric
from harness.support.languages import LANGUAGE_NAMES

_MOST_FAULTS = 8
# A language is rare if at most one student in this many used it.
_RARE = 5


class Overview(NamedTuple):
    course: Course
    state: ClassState
    roll: Roll
    # In the order of names.
    grades: Sequence[Grade]
    # The open ones, by kind and then by name.
    cases: Sequence[Case]
    # The ids that have decisions in force, but are nobody's now, as after a change of roster.
    lost_ids: Sequence[str] = ()

    @property
    def cases_by_student(self) -> dict[str, list[Case]]:
        found = defaultdict(list)
        for case in self.cases:
            for student in case.students:
                found[student].append(case)
        return found

    @property
    def students_with_cases(self) -> int:
        return len({each for case in self.cases for each in case.students} - {""})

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
    flagged = list(_similar_programs(last_search(course.folder), present))
    shared = [*flagged, *(Case(key, cases.UNMATCHED, why) for key, why in roll.unmatched.items())]
    shared += [*_among_the_fastest(flagged, present, rubric), *_rare_languages(present, rubric)]
    by_id = {job.who.id: job for job in jobs}
    found = [case for grade in grades for case in grade.cases]
    found += (
        case
        for case in shared
        if not any(is_settled(case, by_id[each].decisions, by_id[each].who.attempt) for each in case.students)
    )
    found += (case for case in stray_cases(state) if not is_settled(case, of_nobody, ""))
    kinds, places = list(cases.TITLES), {key: place for place, key in enumerate(by_id)}
    found.sort(key=lambda case: (kinds.index(case.kind), places.get(case.student, 0)))
    lost_ids = {each.student for each in decisions} - {"", *(key for job in jobs for key in job.who.ids)}
    return Overview(course, state, roll, grades, found, sorted(lost_ids))


def stray_cases(state: ClassState) -> list[Case]:
    return [Case("", cases.STRAY, name) for name in sorted({name for each in state.strays.values() for name in each})]


def _similar_programs(search: Search, grades: Sequence[Grade]) -> Iterator[Case]:
    """One for each group that has a member among `grades`."""
    labels = {grade.who.id: grade.label for grade in grades}
    for group in search.groups:
        if students := [each for each in group.students if each in labels]:
            names = [*(labels.get(each, each) for each in group.students), *group.known]
            score = f"{'up to ' if names[2:] else ''}{group.pairs[0].score:.2f}"
            message = f"{group.part} of {listed(names)} ({score}); see {group.page}"
            yield Case(students[0], cases.SAME, message, group.part, tuple(students[1:]), group.page)


def _among_the_fastest(flagged: Sequence[Case], grades: Sequence[Grade], rubric: Rubric) -> Iterator[Case]:
    kind, count = racing_kind(rubric), race_of(rubric).fastest
    suspects = {each for case in flagged if kind and case.part == kind.name for each in case.students}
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
