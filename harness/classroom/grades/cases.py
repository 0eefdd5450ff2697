"""What needs a person. A case is open until its cause is gone or a decision settles it."""

from collections.abc import Iterator
from typing import NamedTuple

from harness.classroom.decisions.kinds import Dismiss, Exclude
from harness.classroom.grades.course import Student
from harness.classroom.store.log import all_of
from harness.intake.submission import AMBIGUOUS, MISNAMED, MISSING, NO_PART, UNUSABLE
from harness.model.parts import CheckedPart, Topic
from harness.model.result import ScoredPart
from harness.model.scores import STYLE
from harness.reports import wording

NOT_GRADED, ZERO, OTHER_SCORE, MARKED_LATE = "not graded", "zero", "other score", "marked late"
OWN_HEADER, WRONG_SEED, MISASIM, EXTRA_PART = "own header", "wrong seed", "MiSaSiM", "extra part"
SAME, FASTEST, LANGUAGE, UNMATCHED, STRAY = "same code", "fastest", "language", "unmatched", "nobody's file"
MAYBE_ABSENT, LATE, WHICH_ATTEMPT, ARITHMETIC = "held", "late", "which attempt", "arithmetic"
NEWER, OTHER_ASSIGNMENT, CUT_PENALTY, REVIEW_AGAIN = "newer attempt", "other assignment", "penalty", "review again"
TAMPERING = "tampering"


class CaseKind(NamedTuple):
    title: str
    # For a kind that can hold a student: the options of `decide` that answer it, and any other way.
    answer: str = ""
    or_else: str = ""

    @property
    def is_by_part(self) -> bool:
        return self.answer in ("--attempt N", "--style N")

    @property
    def is_for_many(self) -> bool:
        """Whether one answer can suit everybody who has the case."""
        return not self.is_by_part


# In the order of the list.
CASE_KINDS = {
    NOT_GRADED: CaseKind("Not graded; the next run tries again"),
    OTHER_ASSIGNMENT: CaseKind(
        "Their download may be for another assignment", "--keep", "take that download back with msweep undo"
    ),
    UNMATCHED: CaseKind("Not found in the roster, and so left out of the gradebook; decide --same-as names their row"),
    MAYBE_ABSENT: CaseKind(
        "They seem absent, but some work has no owner",
        "--score 0",
        "first settle that work, with --same-as, --exclude or --dismiss",
    ),
    LATE: CaseKind("It is not known how late they are", "--late DAYS", "give --late N%, or a percent in a sheet"),
    WHICH_ATTEMPT: CaseKind("Another attempt may be the one that they meant", "--attempt N"),
    ARITHMETIC: CaseKind("A zero that MiSaSiM's arithmetic would lift", "--rules original", "give --rules handout"),
    TAMPERING: CaseKind("Could have changed how it is checked, so read the file", "--keep", "give --score"),
    NEWER: CaseKind("New work has arrived since a decision", "--keep", "undo that decision"),
    CUT_PENALTY: CaseKind("A penalty's size is not known", "--keep", "give the penalty again in a sheet"),
    UNUSABLE: CaseKind("Files that cannot be used"),
    MISSING: CaseKind("Missing files"),
    ZERO: CaseKind("Zeros"),
    MARKED_LATE: CaseKind("Marked late, and the rubric has no late rule; decide --late N% takes a penalty"),
    AMBIGUOUS: CaseKind("Ambiguous files; the file column of --adjust picks another"),
    MISNAMED: CaseKind("Misnamed files, graded all the same"),
    NO_PART: CaseKind("Files that belong to no part, and were not graded"),
    EXTRA_PART: CaseKind("A part that the class was not set; it counts unless --part leaves it out"),
    OWN_HEADER: CaseKind("Needs a header of the student's own, and only one file is built"),
    WRONG_SEED: CaseKind("Seeds its random numbers otherwise than the handout says"),
    MISASIM: CaseKind("Runs here, but MiSaSiM would refuse it"),
    LANGUAGE: CaseKind("A language that few others used"),
    OTHER_SCORE: CaseKind("A higher score under other terms"),
    SAME: CaseKind("Similar programs; similarity is not proof, so read the evidence"),
    FASTEST: CaseKind("Flagged, and among the fastest that set the baseline"),
    REVIEW_AGAIN: CaseKind("Changed since its style was reviewed", "--style N", "use msweep review"),
    STYLE: CaseKind("Style not yet awarded", "--style N", "use msweep review, or a sheet"),
    STRAY: CaseKind("Files that belong to no student, and were not read"),
}
ANSWERED_BY_KEEP = {kind for kind, each in CASE_KINDS.items() if each.answer == "--keep"}
# A score or an excuse does not settle these.
_NOT_ABOUT_POINTS = (UNMATCHED, SAME, FASTEST, NEWER)
_TOPICS = {Topic.OWN_HEADER: OWN_HEADER, Topic.WRONG_SEED: WRONG_SEED, Topic.MISASIM_REFUSES: MISASIM}
_LONGEST_REASON = 90


class Case(NamedTuple):
    # Empty for a file that belongs to nobody.
    student: str
    kind: str
    message: str
    part: str = ""
    # The other students of a case about several. A decision about any of them can settle it.
    others: tuple[str, ...] = ()
    # The path in the folder of a page that shows the cause. It changes when the cause does.
    evidence: str = ""
    # Whether its answer could change the student's total.
    holds: bool = False

    @property
    def students(self) -> tuple[str, ...]:
        return (self.student, *self.others)

    @property
    def key(self) -> str:
        """Names it among the student's cases from run to run, however its message changes."""
        return f"{self.kind} {self.evidence or (self.part if self.student else self.message)}".strip()

    @property
    def can_be_dismissed(self) -> bool:
        return not self.holds and self.kind not in (NOT_GRADED, STYLE, REVIEW_AGAIN)

    def is_settled_for(self, student: Student) -> bool:
        """Whether staff have dismissed the case. A dismissal lasts until the student hands in again."""
        if (verdict := student.verdict) and (isinstance(verdict, Exclude) or self.kind not in _NOT_ABOUT_POINTS):
            return True
        attempt, dismissals = student.who.attempt, all_of(student.decisions, Dismiss)
        current = (each for each in dismissals if not attempt or attempt in each.seen)
        return self.can_be_dismissed and any(self.key in each.cases for each in current)


def cases_of_a_score(scored: ScoredPart) -> Iterator[tuple[str, str]]:
    """The kind and message of each case that one part's own result shows."""
    part, points = scored.part, scored.score.points
    if points is None:
        return
    higher = [
        f"scores {wording.points(other)} {rerun.terms}, against {wording.points(points)}"
        for rerun, other in scored.score.reruns
        if other > points
    ]
    for topic, kind in _TOPICS.items():
        found = next((each for each in part.diagnostics if each.topic is topic), None)
        if found and kind == WRONG_SEED:
            yield kind, f"{part.name}: {found.message.rstrip('.')}" + (f". It {higher.pop()}" if higher else "")
        elif found and (kind != MISASIM or part.ran):
            line = f", line {found.line}" if kind == MISASIM and found.line else ""
            yield kind, f"{part.name}{line}: {found.message}"
    kind = ARITHMETIC if not points and getattr(part, "fails_by_arithmetic", False) else OTHER_SCORE
    yield from ((kind, f"{part.name} {words}") for words in higher)


def why_zero(scored: ScoredPart) -> str:
    """Why the part scored zero, as the rest of a sentence that begins with the part's name."""
    part = scored.part
    if error := next((each for each in part.diagnostics if each.kind == "error"), None):
        reason = error.message.partition("\n")[0]
        reason = reason if len(reason) <= _LONGEST_REASON else f"{reason[:_LONGEST_REASON]}..."
        return f"does not build: {reason}" if part.has_program else f"is refused: {reason}"
    if scored.score.zeroed_by:
        return f"is zeroed by {scored.score.zeroed_by}"
    if scored.kind.has_cases and isinstance(part, CheckedPart) and part.checks:
        return "earns no points" if any(check.passed for check in part.checks) else "passes no case"
    return f"fails with {', '.join(part.kinds_of_fault()[:3])}" if part.kinds_of_fault() else "earns no points"
