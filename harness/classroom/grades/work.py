"""The one file that counts for each of a student's parts, with its score and its lateness."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product

from harness.classroom.decisions.kinds import (
    Adjust,
    Decision,
    FileChoice,
    Pick,
    Regrade,
    StylePoints,
    latest,
    most_for_style,
)
from harness.classroom.grades.course import Course, Student
from harness.classroom.grades.file_selection import EARLIER, Candidate, HandedIn
from harness.classroom.grades.measuring import Measurer
from harness.classroom.grades.timing import Clock, Contender
from harness.classroom.grades.totals import Sum, add_up
from harness.classroom.store.log import all_of
from harness.grading.results import score_part
from harness.intake.submission import AMBIGUOUS, Note, missing_part
from harness.model.parts import Part
from harness.model.result import ScoredPart
from harness.support.errors import InputError


class Work:
    def __init__(self, student: Student, course: Course, measurer: Measurer) -> None:
        self.student, self.course, self.rubric = student, course, student.rubric_in(course)
        self.handed_in = HandedIn(student, course)
        self._measurer = measurer
        # By part: why a file that the total depends on could not be graded.
        self.failures: dict[str, str] = {}
        self.notes = list(self.handed_in.notes)
        # By part, for those in which staff chose the file.
        self.choices: dict[str, FileChoice] = {}

        awarded = [each for each in student.decisions if isinstance(each, Adjust | StylePoints | Regrade)]
        names = {*course.parts, *self.handed_in.candidates, *(each.part for each in awarded)}
        self.candidates = {
            kind.name: self.handed_in.candidates.get(kind.name, []) for kind in course.kinds if kind.name in names
        }
        self.clocks = {name: Clock(name, files, course, student.decisions) for name, files in self.candidates.items()}
        # By part, the files that would compete if staff had chosen none.
        self.contenders = {name: self.clocks[name].contenders(files) for name, files in self.candidates.items()}
        options = [self._options(name) for name in self.candidates]
        choices = [dict(zip(self.candidates, each, strict=True)) for each in product(*options)]
        # Of equals the latest counts, unless its lateness would be a needless question.
        self.counting = max(reversed(choices), key=self._worth) if choices[1:] else choices[0]
        for name, each in self.counting.items():
            self.notes += [*each.file.notes, *([] if name in self.choices else self._on_its_attempt(each.file))]

    def scored(self, file: Candidate) -> ScoredPart:
        """Measures and scores a file. The caller may change the part in the result."""
        scored = score_part(self._measurer.measured(file.part, self.rubric), self.rubric)
        if scored.score.points is None:
            self.failures.setdefault(file.part.name, scored.part.grader_failure)
        return scored

    def earned(self, file: Candidate) -> float:
        return self.scored(file).score.points or 0

    def measurement_key(self, part: Part) -> str:
        return self._measurer.key(part.solver, self.rubric)

    def add_up(self, scores: Mapping[str, float | None], counting: Mapping[str, Contender]) -> Sum:
        """The total if these files count. `scores` are by part, and include style."""
        late = {name: each.timing.lateness for name, each in counting.items()}
        return add_up(scores, late, self.decisions_for(counting), self.rubric)

    def decisions_for(self, counting: Mapping[str, Contender]) -> Sequence[Decision]:
        """The decisions that apply if these files count. A late penalty lapses if its file does not count, and a
        penalty that was cut short lapses if it was given again in full."""
        decisions, contenders = self.student.decisions, (each for some in self.contenders.values() for each in some)
        lapsed = {number for each in contenders for number in each.timing.charged_by}
        lapsed -= {number for each in counting.values() for number in each.timing.charged_by}
        whole = {each.part for each in all_of(decisions, Adjust) if each.points < 0 and not each.is_cut_short}
        lapsed |= {each.number for each in all_of(decisions, Adjust) if each.is_cut_short and each.part in whole}
        return [each for each in decisions if each.number not in lapsed]

    def _worth(self, counting: Mapping[str, Contender]) -> tuple[float, int]:
        """A sort key for a choice of files: its total with full style points, so that a review never changes it."""
        scores = {
            name: self.earned(each.file) + most_for_style(self.rubric.kind(name)) * each.file.part.has_program
            for name, each in counting.items()
        }
        return self.add_up(scores, counting).total or 0, -sum(each.timing.is_unknown for each in counting.values())

    def _options(self, name: str) -> list[Contender]:
        for choice in reversed(all_of(self.student.decisions, FileChoice)):
            if choice.part in ("", name) and (chosen := self._chosen(choice, name)):
                self.choices[name] = choice
                return [chosen]
        missing = missing_part(self.rubric.kind(name), self.handed_in.listing)
        if damage := self.handed_in.damage(name):
            return [Contender(Candidate(replace(missing, grader_failure=damage, diagnostics=[])))]
        return self.contenders[name] or [Contender(Candidate(missing))]

    def _chosen(self, choice: FileChoice, name: str) -> Contender | None:
        clock = self.clocks[name]
        if isinstance(choice, Regrade):
            # It is as late as the file that it replaced, and goes back to the student in that one's place.
            file = self.handed_in.regraded(choice)
            replaced = self._replaced(choice, name)
            return Contender(file._replace(path=replaced.file.path), replaced.timing) if replaced else Contender(file)
        assert isinstance(choice, Pick)
        try:
            picked = self.handed_in.picked(choice).get(name)
        except InputError as error:
            self.notes.append(Note(AMBIGUOUS, f"the pick fails: {error}", name))
            return None
        return Contender(picked, clock.timing(picked)) if picked else None

    def _replaced(self, regrade: Regrade, name: str) -> Contender | None:
        earlier = [each for each in all_of(self.student.decisions, Pick) if each.number < regrade.number]
        if (pick := latest(earlier, Pick, name)) and (picked := self._chosen(pick, name)):
            return picked
        then = self.clocks[name].contenders([each for each in self.candidates[name] if each.attempt in regrade.seen])
        if then[1:]:
            return max(reversed(then), key=lambda each: self.earned(each.file) * (100 - each.timing.lateness.percent))
        return then[0] if then else None

    def _on_its_attempt(self, file: Candidate) -> list[Note]:
        name, candidates = file.part.name, self.candidates[file.part.name]
        if not 0 < file.number < len(self.handed_in.attempts):
            return []
        start = f"{file.path} is from attempt {file.number}, since"
        later = [each for each in candidates if file.is_older_than(each) and each.part.source != file.part.source]
        if not later:
            return [Note(EARLIER, f"{start} no later one has another file for {name}", name)]
        if later[-1].rank > file.rank:
            return [Note(AMBIGUOUS, f"{start} {later[-1].path} is less likely to be the work for {name}", name)]
        return [Note(EARLIER, f"{start} {later[-1].path} would earn less after its lateness", name)]
