"""How far the review of one student has come."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from harness.classroom.decisions.kinds import Decision
from harness.classroom.grades import cases
from harness.classroom.grades.cases import Case
from harness.classroom.grades.grade import EXCLUDED, EXCUSED, HELD, Grade
from harness.classroom.grades.style import ruling_on
from harness.model.scores import STYLE

TO_DO, REOPENED, DONE, NOTHING = "to do", "reopened", "done", "nothing to read"
# Reading the source settles these, so they are not in the queue.
CASES_OF_STYLE = (STYLE, cases.REVIEW_AGAIN)


class Row(NamedTuple):
    """A line of the class list."""

    id: str
    name: str
    section: str
    total: str
    status: str
    reviewers: tuple[str, ...]
    # The kinds of their open cases.
    cases: tuple[str, ...]
    is_held: bool
    why_zero: str


def status_of_parts(grade: Grade, decisions: Sequence[Decision]) -> dict[str, str]:
    """Where the rubric gives style points, it goes by the open cases, and so agrees with `class` and `decide`."""
    has_points = any(part.most_for_style for part in grade.parts.values())
    open_cases = {(case.kind, case.part) for case in grade.cases}

    def status(name: str) -> str:
        if (cases.REVIEW_AGAIN, name) in open_cases:
            return REOPENED
        if ruling_on(decisions, name):
            return DONE
        is_due = grade.parts[name].language and grade.status not in (EXCUSED, EXCLUDED) and not has_points
        return TO_DO if is_due or (STYLE, name) in open_cases else NOTHING

    return {name: status(name) for name in grade.parts}


def overall(statuses: Collection[str]) -> str:
    return next((each for each in (REOPENED, TO_DO, DONE) if each in statuses), NOTHING)


def row_of(grade: Grade, decisions: Sequence[Decision], open_cases: Sequence[Case]) -> Row:
    status, who = overall(status_of_parts(grade, decisions).values()), grade.who
    reviewers = {ruling.author: None for name in grade.parts if (ruling := ruling_on(decisions, name))}
    kinds = {case.kind: None for case in open_cases if case.kind not in CASES_OF_STYLE}
    about = who.id, who.name, who.section, grade.shown_total
    return Row(*about, status, tuple(reviewers), tuple(kinds), grade.status == HELD, grade.why_zero)
