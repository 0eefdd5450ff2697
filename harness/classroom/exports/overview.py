"""The class as a whole: its grades, its common faults, and the full list of what needs a person."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from harness.classroom.copies.findings import Search
from harness.classroom.decisions.kinds import Dismiss, Refer, Verdict
from harness.classroom.grades import cases
from harness.classroom.grades.baseline import fixed_baseline, racing_kinds
from harness.classroom.grades.cases import Case
from harness.classroom.grades.grade import EXCLUDED, Grade
from harness.classroom.grades.state import ClassState
from harness.classroom.store.log import all_of
from harness.intake.submission import MOST_NAMED, listed
from harness.support.languages import LANGUAGE_NAMES

_MOST_FAULTS = 8
# A language is rare if at most one student in this many used it.
_RARE = 5


class Overview:
    def __init__(self, state: ClassState, grades: Sequence[Grade], search: Search) -> None:
        self.state, self.course, self.roll, self.search = state, state.course, state.roll, search
        # In the order of names.
        self.grades = grades
        self._present = [grade for grade in grades if grade.status != EXCLUDED]

    @cached_property
    def by_id(self) -> dict[str, Grade]:
        return {grade.who.id: grade for grade in self.grades}

    @cached_property
    def cases(self) -> list[Case]:
        """The open cases, by kind and then by name."""
        flagged = list(self._similar_programs())
        shared = [*flagged, *(Case(key, cases.UNMATCHED, why) for key, why in self.roll.unmatched.items())]
        shared += [*self._among_the_fastest(flagged), *self._rare_languages()]
        found = [*(case for grade in self.grades for case in grade.cases), *self.state.stray_cases]
        found += (case for case in shared if not self._is_settled(case))
        kinds = {kind: place for place, kind in enumerate(cases.CASE_KINDS)}
        places = {key: place for place, key in enumerate(self.by_id)}
        return sorted(found, key=lambda case: (kinds[case.kind], places.get(case.student, 0)))

    def _is_settled(self, case: Case) -> bool:
        return any(case.is_settled_for(self.state.student(key)) for key in self._may_settle.intersection(case.students))

    @cached_property
    def _may_settle(self) -> set[str]:
        """The ids of the students who have a decision that can settle a case. Only they need to be looked at."""
        owners = self.roll.by_any_id
        settling = (each for each in self.state.decisions if isinstance(each, (Verdict, Dismiss)))
        return {owners[each.student].id for each in settling if each.student in owners}

    @cached_property
    def cases_by_student(self) -> dict[str, list[Case]]:
        found = defaultdict(list)
        for case in self.cases:
            for student in case.students:
                found[student].append(case)
        return found

    @property
    def referrals(self) -> list[Refer]:
        return all_of(self.state.decisions, Refer)

    @property
    def students_with_cases(self) -> int:
        return len({each for case in self.cases for each in case.students} - {""})

    @property
    def totals(self) -> list[float]:
        """The totals as they stand, those of held students included."""
        return [grade.so_far for grade in self.grades if grade.so_far is not None]

    @property
    def common_faults(self) -> list[tuple[tuple[str, str], int]]:
        """Each part and fault, with its number of students."""
        parts = (each for grade in self._present for each in grade.parts.items())
        return Counter((name, fault) for name, part in parts for fault in part.faults).most_common(_MOST_FAULTS)

    def _similar_programs(self) -> Iterator[Case]:
        """A case for each group of similar programs, unless all of its members are excluded."""
        for group in self.search.groups:
            members = [self.by_id[each] for each in group.students if each in self.by_id]
            if students := [each.who.id for each in members if each.status != EXCLUDED]:
                # The rest are only counted.
                names = [*(each.label for each in members[:MOST_NAMED]), *[""] * len(members[MOST_NAMED:])]
                names += group.known
                score = f"{'up to ' if names[2:] else ''}{group.pairs[0].score:.2f}"
                message = f"{group.part} of {listed(names)} ({score}); see {group.page}"
                yield Case(students[0], cases.SAME, message, group.part, tuple(students[1:]), group.page)

    def _among_the_fastest(self, flagged: Sequence[Case]) -> Iterator[Case]:
        for kind in racing_kinds(self.course.rubric):
            fixed = fixed_baseline(kind, self.course.rubric, self.state.settings)
            suspects = {each for case in flagged if case.part == kind.name for each in case.students}
            for place, student in enumerate(fixed.fastest if fixed else (), 1):
                if student in suspects:
                    message = f"{kind.name} is number {place}; if you exclude it, run class with --rebaseline"
                    yield Case(student, cases.FASTEST, message, kind.name)

    def _rare_languages(self) -> Iterator[Case]:
        for kind in (kind for kind in self.course.rubric.kinds if kind.allowed_languages[1:]):
            parts = ((grade.who.id, grade.parts.get(kind.name)) for grade in self._present)
            used = {student: part.language for student, part in parts if part and part.language}
            counts = Counter(used.values())
            for student, language in used.items():
                if _RARE * counts[language] <= len(used):
                    message = f"{kind.name} is {LANGUAGE_NAMES[language]}, like {counts[language]:,} of {len(used):,}"
                    yield Case(student, cases.LANGUAGE, message, kind.name)
