"""A student's grade, from their record and the decisions about them. Every total, sheet and page shows this."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from harness.classroom import cases
from harness.classroom import decisions as kinds
from harness.classroom.arithmetic import effects, exact_sum, rounded_to_fit
from harness.classroom.cases import Case
from harness.classroom.course import Identity, Job
from harness.classroom.folder import digest_of
from harness.classroom.history import Decision
from harness.classroom.records import Measurement, StudentRecord, with_seed
from harness.classroom.style_review import StyleReview, review_of, ruling_on
from harness.grading.scoring import score_parts
from harness.intake.submission import UNUSABLE, Note, add_notes, missing_part
from harness.model.late import Lateness, lateness
from harness.model.parts import GRADED, NOT_GRADED, Part
from harness.model.scores import STYLE, Result, ScoredPart, deductions_from
from harness.support.text import plural

EXCUSED, EXCLUDED = "excused", "excluded"
# Of somebody who seems absent, while there is work that may be theirs. A zero could be wrong, so they have no total.
HELD = "held"
# The row of a score that warnings have cost. Without it they are no fault.
WARNINGS = "warnings"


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
    # These are empty if there is no file. The last two are also empty if it cannot be read.
    file: str = ""
    language: str = ""
    # From `program_digest`.
    program: str = ""


@dataclass
class Grade:
    """It is small, since one is held for each student."""

    who: Identity
    status: str
    # None unless the status is GRADED.
    total: float | None
    max_points: float
    parts: dict[str, PartGrade] = field(default_factory=dict)
    lines: list[Line] = field(default_factory=list)
    late: bool | None = None
    # Whether the download says when they handed in.
    has_times: bool = False
    # Whether staff gave or took points, even if those do not count yet.
    is_adjusted: bool = False
    # The open ones that do not depend on other students.
    cases: list[Case] = field(default_factory=list)
    # Whether their program may be among the fastest.
    may_race: bool = True

    @property
    def label(self) -> str:
        return self.who.label

    @property
    def work(self) -> str:
        return self.who.work

    @property
    def adjustment(self) -> float:
        return sum(line.shown for line in self.lines)

    @property
    def style(self) -> float | None:
        awarded = [part.style for part in self.parts.values() if part.style is not None]
        return sum(awarded) if awarded else None


def program_digest(source: str, executions: Sequence[int] = (), failures: Sequence[object] = ()) -> str:
    """Of all that the search for copies knows of one program."""
    return digest_of([ascii([source, list(executions), list(failures)]).encode()])


def grade_of(record: StudentRecord, job: Job) -> tuple[Grade, Result]:
    """The result holds the detail that pages need, with the scores before style and without the seed."""
    decisions, rubric = job.decisions, kinds.rubric_for(job.decisions, job.course.rubric)
    parts = _parts(record, job)
    notes = [note for note in record.notes if not note.part or note.part in parts]
    add_notes(list(parts.values()), notes)
    result = score_parts(parts.values(), rubric.with_puzzle_beside()._replace(seed=None, cap=None))
    if record.damage and result.points is not None:
        notes.append(Note(UNUSABLE, record.damage))

    grade = Grade(job.who, GRADED, None, job.course.max_points)
    files = {each.part.name: each for each in record.measurements if each.part.name in parts}
    reviews = {each.part.name: review_of(each.kind, each.part, decisions, job.who.attempt) for each in result.parts}
    result.parts = [scored._replace(marks=reviews[scored.part.name].marks) for scored in result.parts]
    for scored in result.parts:
        _add_part(grade, scored, files.get(scored.part.name), reviews[scored.part.name], job)
    late = max((_lateness(each, job) for each in files.values()), default=Lateness())
    _add_total(grade, late, job)
    _round(grade)

    marks = [part.late for part in grade.parts.values() if part.late is not None]
    grade.late = any(marks) if marks else record.late
    grade.is_adjusted = any(each.kind in (kinds.ADJUST, STYLE) for each in decisions)
    grade.has_times = any(each.time for each in files.values())
    found = [*cases.own_cases(job, record, result, notes), *_cases_of_the_total(grade, files, late, job)]
    found += (
        Case(job.who.id, cases.REVIEW_AGAIN, f"{name}: {each.doubt}", name)
        for name, each in reviews.items()
        if each.doubt
    )
    grade.cases = [case for case in dict.fromkeys(found) if not cases.is_settled(case, decisions, job.who.attempt)]
    is_excluded, is_excused = (kinds.latest(decisions, kind) for kind in (kinds.EXCLUDE, kinds.EXCUSE))
    grade.may_race = not is_excluded and rubric.rules == job.course.rubric.rules
    if is_excluded or is_excused or grade.total is None:
        grade.status, grade.total = EXCLUDED if is_excluded else EXCUSED if is_excused else NOT_GRADED, None
    elif job.who.may_be and not files and not kinds.latest(decisions, kinds.SCORE):
        grade.status, grade.total = HELD, None
        message = f"no file under their own id, but the work of {job.who.may_be} may be theirs"
        grade.cases = [Case(job.who.id, cases.HELD, message)]
    return grade, result


def _parts(record: StudentRecord, job: Job) -> dict[str, Part]:
    course = job.course
    found = {each.part.name: with_seed(each.part, course.rubric.seed) for each in record.measurements}
    adjusted = {each.part for each in job.decisions if each.kind in (kinds.ADJUST, STYLE)}
    names = course.named_parts or {*course.parts, *found, *adjusted}
    parts = {
        kind.name: found.get(kind.name) or missing_part(kind, record.listing)
        for kind in course.rubric.kinds
        if kind.name in names
    }
    if record.damage:
        # The missing file may be the one that could not be read.
        failed = {name: part for name, part in parts.items() if not part.source}
        parts |= {name: replace(part, grader_failure=record.damage, diagnostics=[]) for name, part in failed.items()}
    return parts


def _lateness(file: Measurement, job: Job) -> Lateness:
    extension = kinds.latest(job.decisions, kinds.EXTEND)
    time = datetime.fromisoformat(file.time) if file.time else None
    return lateness(job.course.rubric.late, time, extension.values["days"] if extension else 0)


def _add_part(grade: Grade, scored: ScoredPart, file: Measurement | None, review: StyleReview, job: Job) -> None:
    part, score = scored.part, scored.score
    found = grade.parts[part.name] = PartGrade(
        score.points, None, figures=dict(score.figures), ran=part.ran, passed=part.passed, faults=part.kinds_of_fault()
    )
    found.most_for_style = kinds.most_for_style(scored.kind)
    if part.source and part.has("error"):
        found.faults.append("does not build")
    if any(row.key == WARNINGS for row in score.categories):
        found.faults.append("warning")
    if file:
        found.file = part.file
        found.late = bool(_lateness(file, job).days) if file.time and job.course.rubric.late.due else file.late
    if part.source:
        found.language, found.program = part.language, program_digest(part.source, part.executions, part.failures())
    if score.points is not None:
        found.style = review.points if found.most_for_style or review.is_typed else None
        start = [score.points, *([found.style] if found.style else [])]
        lines = _lines(sum(start), part.name, job.decisions)
        found.points = exact_sum([*start, *(line.points for line in lines)])
        grade.lines += lines


def _add_total(grade: Grade, late: Lateness, job: Job) -> None:
    """The parts, the cap, the late rule, the staff's own changes, and the cap again. A set score replaces the sum."""
    rubric, score = job.course.rubric, kinds.latest(job.decisions, kinds.SCORE)
    known = [part.points for part in grade.parts.values() if part.points is not None]
    lines: list[Line] = []

    def so_far() -> float:
        return exact_sum([sum(known), *(line.points for line in lines)])

    is_whole = len(known) == len(grade.parts)
    if is_whole:
        lines += [Line(each.key, "", each.points, each.sentence) for each in deductions_from(so_far(), rubric, late)]
        lines += _lines(so_far(), "", job.decisions)
        lines += [Line(each.key, "", each.points, each.sentence) for each in deductions_from(so_far(), rubric)]
    if score:
        lines.append(Line(score.kind, "", score.values["points"] - so_far(), _remark(score)))
    grade.lines += lines
    grade.total = so_far() if is_whole or score else None


def _lines(points: float, part: str, decisions: Sequence[Decision]) -> list[Line]:
    """What the student is told of the decisions about this part, or with none about the total."""
    own = [each for each in decisions if each.part == part]
    adjustments = [each for each in own if each.kind == kinds.ADJUST]
    changes = [(each.values.get("points", 0), each.values.get("percent", 0)) for each in adjustments]
    added = dict(zip((each.number for each in adjustments), effects(points, changes), strict=True))
    # Of these kinds only the latest counts. The reasons for an exclusion or a dismissal are for staff alone.
    groups = ((kinds.REGRADE, kinds.PICK), (kinds.EXTEND,), (kinds.RULES_PICKED,), (kinds.EXCUSE,))
    told = [ruling_on(decisions, part), *(kinds.latest(decisions, *group, part=part) for group in groups)]
    lines = (
        Line(each.kind, part, added.get(each.number, 0), _remark(each))
        for each in own
        if each.kind in (kinds.ADJUST, kinds.COMMENT) or each in told
    )
    return [line for line in lines if line.points or line.comment]


def _remark(decision: Decision) -> str:
    plain = (kinds.ADJUST, kinds.COMMENT, kinds.REVIEWED, STYLE)
    is_plain = decision.kind in plain and not decision.values.get("percent")
    return decision.comment if is_plain else f"{decision.comment} ({kinds.in_words(decision)})".strip()


def _round(grade: Grade) -> None:
    parts = {name: part for name, part in grade.parts.items() if part.points is not None}
    last = [line for line in grade.lines if not line.part]
    values = [*(part.points or 0 for part in parts.values()), *(line.points for line in last)]
    shown = iter(rounded_to_fit(values, sum(values) if grade.total is None else grade.total))
    for (name, part), points in zip(parts.items(), shown, strict=False):
        own = [line for line in grade.lines if line.part == name]
        score = (part.earned or 0) + (part.style or 0)
        part.shown, (part.shown_score, *rest) = points, rounded_to_fit([score, *(line.points for line in own)], points)
        for line, each in zip(own, rest, strict=True):
            line.shown = each
    for line, each in zip(last, shown, strict=True):
        line.shown = each


def _cases_of_the_total(grade: Grade, files: dict[str, Measurement], late: Lateness, job: Job) -> Iterator[Case]:
    student = job.who.id
    if job.course.rubric.late.due and any(each.late and not each.time for each in files.values()):
        yield Case(student, cases.LATE, "the download says late, but not by how much")
    if grade.total == 0 and any(part.earned for part in grade.parts.values()):
        reason = f"{plural(late.days, 'day')} late" if late.percent == 100 else "penalties take every point"
        yield Case(student, cases.ZERO, reason)
