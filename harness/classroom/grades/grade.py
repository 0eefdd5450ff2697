"""A student's grade, from the log and the measurements. Every total, case, sheet and page shows this."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from harness.classroom.decisions.kinds import (
    Adjust,
    Exclude,
    FileChoice,
    SetRules,
    SetScore,
    StylePoints,
    latest,
    most_for_style,
)
from harness.classroom.grades import cases
from harness.classroom.grades.cases import CASE_KINDS, Case
from harness.classroom.grades.course import Course, Identity, Student
from harness.classroom.grades.holds import holds_on
from harness.classroom.grades.measuring import Measurer
from harness.classroom.grades.style import StyleReview, review_of
from harness.classroom.grades.totals import Line, rounded_to_fit
from harness.classroom.grades.work import Work
from harness.classroom.store.kept_files import key_of
from harness.classroom.store.log import all_of
from harness.intake.submission import AMBIGUOUS, MISSING, UNUSABLE, add_notes
from harness.model.parts import GRADED, NOT_GRADED
from harness.model.result import Result, ScoredPart
from harness.model.scores import STYLE
from harness.reports import wording
from harness.support.text import plural

EXCUSED, EXCLUDED, HELD = "excused", "excluded", "held"
# The row of a score that warnings have cost. Without it they are no fault.
_WARNINGS = "warnings"


@dataclass
class PartGrade:
    # What the program earned. It and the next three are None if the part is not graded.
    earned: float | None
    # With style and the part's lines.
    points: float | None
    # To hundredths, such that what is shown adds up: the points, and the same without the lines.
    shown: float | None = None
    shown_score: float | None = None
    # None until it is awarded.
    style: float | None = None
    most_for_style: float = 0.0
    # By the kind's columns.
    figures: dict[str, float | None] = field(default_factory=dict)
    ran: bool = False
    passed: bool = False
    faults: list[str] = field(default_factory=list)
    late: bool | None = None
    # These are empty if there is no file. The last three are also empty if it cannot be read.
    file: str = ""
    language: str = ""
    # The digest of its source, and the key of its measurement.
    program: str = ""
    measurement: str = ""


@dataclass
class Grade:
    """One student's total, status and cases. It holds no trials, so a whole class fits in memory."""

    who: Identity
    status: str
    # The total as it stands. None unless the status is GRADED or HELD.
    so_far: float | None
    max_points: float
    parts: dict[str, PartGrade] = field(default_factory=dict)
    lines: list[Line] = field(default_factory=list)
    # Whether staff gave or took points, even if those do not count yet.
    is_adjusted: bool = False
    # The open ones that do not depend on other students.
    cases: list[Case] = field(default_factory=list)
    # Whether their program may be among the fastest.
    may_race: bool = True
    # Why the total is zero, if it is.
    why_zero: str = ""
    # What the download says of their newest attempt, for a student with no file for any part.
    marked_late: bool | None = None

    @property
    def total(self) -> float | None:
        """The total if it is final, or else None."""
        return self.so_far if self.status == GRADED else None

    @property
    def shown_total(self) -> str:
        if self.so_far is None:
            return self.status.replace("-", " ")
        return f"held at {wording.points(self.so_far)}" if self.status == HELD else wording.points(self.so_far)

    @property
    def label(self) -> str:
        return self.who.label

    @property
    def late(self) -> bool | None:
        marks = [part.late for part in self.parts.values() if part.late is not None]
        return any(marks) if marks else self.marked_late

    @property
    def adjustment(self) -> float:
        return sum(line.shown for line in self.lines)

    @property
    def style(self) -> float | None:
        awarded = [part.style for part in self.parts.values() if part.style is not None]
        return sum(awarded) if awarded else None


class Graded(NamedTuple):
    """A grade with the detail that one student's pages need."""

    grade: Grade
    # Before style and adjustments, and without the seed.
    result: Result
    work: Work
    # By part.
    reviews: Mapping[str, StyleReview]


def graded(student: Student, course: Course, measurer: Measurer) -> Graded:
    work, verdict = Work(student, course, measurer), student.verdict
    parts = {name: work.scored(each.file) for name, each in work.counting.items()}
    add_notes([each.part for each in parts.values()], work.notes)
    reviews = {name: _review(each, work) for name, each in parts.items()}

    grade = Grade(student.who, GRADED, None, course.max_points)
    grade.parts = {name: _part_grade(each, reviews[name], work) for name, each in parts.items()}
    total, by_part, grade.lines = work.add_up(_with_style(grade, {}), work.counting)
    for name, points in by_part.items():
        grade.parts[name].points = points
    if isinstance(verdict, SetScore):
        before = sum(by_part.values()) if total is None else total
        grade.lines.append(Line(verdict.kind, "", verdict.points - before, verdict.remark()))
        total = verdict.points
    grade.so_far = total
    _round(grade)

    found = [*holds_on(work), *_cases(grade, parts, work), *_style_cases(grade, reviews, work)]
    found += (Case(student.who.id, cases.NOT_GRADED, f"{name}: {why}", name) for name, why in work.failures.items())
    if student.who.may_be and not any(part.file for part in grade.parts.values()):
        message = f"no file under their own id, but {student.who.may_be} may be their work"
        found = [Case(student.who.id, cases.MAYBE_ABSENT, message, holds=True)]
    grade.cases = [case for case in dict.fromkeys(found) if not case.is_settled_for(student)]
    grade.status = _status(grade, work)
    grade.so_far = total if grade.status in (GRADED, HELD) else None
    grade.why_zero = _why_zero(grade, parts, work) if grade.so_far == 0 else ""
    grade.is_adjusted = any(isinstance(each, Adjust | StylePoints) for each in student.decisions)
    if student.copies and not any(part.file for part in grade.parts.values()):
        grade.marked_late = student.copies[-1].files[-1].late
    grade.may_race = grade.status != EXCLUDED and work.rubric.rules == course.rubric.rules

    shown = work.rubric.with_puzzle_beside()._replace(seed=None, fields=(), cap=None)
    result = Result(shown, [each._replace(marks=reviews[name].marks) for name, each in parts.items()])
    return Graded(grade, result, work, reviews)


def not_graded(student: Student, course: Course, cause: str) -> Grade:
    """The grade of a student for whom the grader itself failed."""
    parts = {name: PartGrade(None, None) for name in course.parts}
    failures = [Case(student.who.id, cases.NOT_GRADED, f"{name}: {cause}", name) for name in parts]
    is_adjusted = any(isinstance(each, Adjust | StylePoints) for each in student.decisions)
    return Grade(student.who, NOT_GRADED, None, course.max_points, parts, [], is_adjusted, failures)


def _status(grade: Grade, work: Work) -> str:
    verdict = work.student.verdict
    if isinstance(verdict, Exclude):
        return EXCLUDED
    if work.failures and not verdict:
        return NOT_GRADED
    if any(case.holds for case in grade.cases):
        return HELD
    return GRADED if not verdict or isinstance(verdict, SetScore) else EXCUSED


def _review(scored: ScoredPart, work: Work) -> StyleReview:
    file = work.counting[scored.part.name].file
    seen_in = [
        each.attempt for each in (file, *work.candidates[file.part.name]) if each.part.source == file.part.source
    ]
    return review_of(scored.kind, scored.part, work.student.decisions, seen_in)


def _part_grade(scored: ScoredPart, review: StyleReview, work: Work) -> PartGrade:
    part, score, counting = scored.part, scored.score, work.counting[scored.part.name]
    found = PartGrade(score.points, None, figures=dict(score.figures), ran=part.ran, passed=part.passed)
    found.most_for_style, found.faults = most_for_style(scored.kind), part.kinds_of_fault()
    if part.source and part.has("error"):
        found.faults.append("does not build")
    if any(row.key == _WARNINGS for row in score.categories):
        found.faults.append("warning")
    if counting.file.attempt:
        found.file, found.late = part.file, counting.timing.is_late
    if part.source:
        found.language, found.measurement = part.language, work.measurement_key(part)
        found.program = key_of(part.source)
    if score.points is not None and (found.most_for_style or review.is_typed):
        found.style = review.points
    return found


def _with_style(grade: Grade, instead: Mapping[str, float]) -> dict[str, float | None]:
    return {
        name: None if part.earned is None else part.earned + instead.get(name, part.style or 0)
        for name, part in grade.parts.items()
    }


def _round(grade: Grade) -> None:
    parts = {name: part for name, part in grade.parts.items() if part.points is not None}
    last = [line for line in grade.lines if not line.part]
    values = [part.points or 0 for part in parts.values()]
    # Equal parts are shown as equal, if a line can make up the difference.
    of_parts = rounded_to_fit(
        values, sum(values) if grade.so_far is None or any(line.points for line in last) else grade.so_far
    )
    taken = [line for line in last if line.points]
    shown = iter(
        [*of_parts, *rounded_to_fit([line.points for line in taken], round(grade.so_far or 0, 2) - sum(of_parts))]
    )
    for (name, part), points in zip(parts.items(), shown, strict=False):
        own = [line for line in grade.lines if line.part == name]
        score = (part.earned or 0) + (part.style or 0)
        part.shown, (part.shown_score, *rest) = points, rounded_to_fit([score, *(line.points for line in own)], points)
        for line, each in zip(own, rest, strict=True):
            line.shown = each
    for line, each in zip(taken, shown, strict=True):
        line.shown = each


def _style_cases(grade: Grade, reviews: Mapping[str, StyleReview], work: Work) -> Iterator[Case]:
    """A case for each part whose style is unreviewed. It holds the student if style could move the total."""
    due = {name for name, part in grade.parts.items() if part.language and part.most_for_style}
    unsure = [name for name, each in reviews.items() if each.doubt or (name in due and not each.ruling)]
    if not unsure:
        return
    ends = [dict.fromkeys(unsure, 0.0), {name: grade.parts[name].most_for_style for name in unsure}]
    least, most = (work.add_up(_with_style(grade, each), work.counting).total for each in ends)
    for name in unsure:
        doubt, holds = reviews[name].doubt, name in due and least != most
        message = f"{name}: {doubt}" if doubt else f"{name} has no style points yet"
        yield Case(grade.who.id, cases.REVIEW_AGAIN if doubt else STYLE, message, name, holds=holds)


def _cases(grade: Grade, parts: Mapping[str, ScoredPart], work: Work) -> Iterator[Case]:
    """The cases that arise from the student's files and scores."""
    student, course = work.student, work.course
    # A person who chose a file, or gave points for a part that earned none, has answered what was wrong with it.
    current = [each for each in student.decisions if not student.copies or student.who.attempt in each.seen]
    by_hand = {
        each.part for each in all_of(current, Adjust) if each.part in parts and not grade.parts[each.part].earned
    }
    notes = [
        note
        for note in work.notes
        if note.part or not all_of(current, FileChoice) or note.kind not in (UNUSABLE, AMBIGUOUS)
    ]
    found = [(note.kind, note.message, note.part) for note in notes if note.kind in CASE_KINDS]
    absent = [name for name in course.parts if not grade.parts[name].file and name not in {*by_hand, *work.failures}]
    if absent:
        found.append(
            (MISSING, f"no file for {' or '.join(absent)}; handed in: {work.handed_in.listing or 'nothing'}", "")
        )
    has_rules = latest(current, SetRules)
    for name, scored in parts.items():
        own = cases.cases_of_a_score(scored)
        found += (
            (kind, text, name)
            for kind, text in own
            if not has_rules or kind not in (cases.OTHER_SCORE, cases.ARITHMETIC)
        )
        if grade.parts[name].file:
            if scored.score.points == 0 and not any(kind == UNUSABLE and part == name for kind, _, part in found):
                found.append((cases.ZERO, f"{name} {cases.why_zero(scored)}", name))
            if name not in course.parts:
                found.append((cases.EXTRA_PART, f"{scored.part.file} was graded as {name}", name))
    if grade.so_far == 0 and any(part.earned for part in grade.parts.values()):
        found.append((cases.ZERO, _why_zero(grade, parts, work), ""))
    for kind, message, part in found:
        if part not in by_hand or kind == cases.ARITHMETIC:
            yield Case(student.who.id, kind, message, part, holds=kind == cases.ARITHMETIC)


def _why_zero(grade: Grade, parts: Mapping[str, ScoredPart], work: Work) -> str:
    if verdict := work.student.verdict:
        return verdict.remark()
    if not any(part.earned for part in grade.parts.values()):
        reasons = (f"{name} {cases.why_zero(each)}" for name, each in parts.items() if grade.parts[name].file)
        return "; ".join(reasons) or "no file was handed in for any part"
    days = max(
        (each.timing.lateness.days for each in work.counting.values() if each.timing.lateness.percent == 100), default=0
    )
    return f"{plural(days, 'day')} late" if days else "penalties take every point"
