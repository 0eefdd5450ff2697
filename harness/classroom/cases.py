"""What needs a person. A case is open until its cause is gone or a decision settles it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from harness.classroom import decisions as kinds
from harness.classroom.course import Job
from harness.classroom.history import Decision
from harness.classroom.records import StudentRecord
from harness.classroom.style_review import ruling_on
from harness.intake.submission import AMBIGUOUS, MISNAMED, MISSING, UNUSABLE, Note
from harness.model.faults import Topic
from harness.model.scores import STYLE, Result, ScoredPart
from harness.reports import wording

NOT_GRADED, ZERO, OTHER_SCORE, LATE, NEWER = "not graded", "zero", "other score", "late", "newer attempt"
OWN_HEADER, WRONG_SEED, MISASIM, EXTRA_PART = "own header", "wrong seed", "MiSaSiM", "extra part"
SAME, FASTEST, LANGUAGE, UNMATCHED, STRAY = "same code", "fastest", "language", "unmatched", "nobody's file"
UNKNOWN, HELD = "unknown decision", "held"
REVIEW_AGAIN = "review again"

# In the order of the list.
TITLES = {
    NOT_GRADED: "Not graded; the next run tries again",
    UNKNOWN: "Decisions of a later version of msweep, which were not applied",
    UNMATCHED: "Not found in the roster, and so left out of the gradebook; decide --same-as names their row",
    HELD: "Perhaps not absent, and so given no zero; decide --score sets their total",
    UNUSABLE: "Files that cannot be used",
    MISSING: "Missing files",
    ZERO: "Zeros",
    NEWER: "Handed in again after staff chose the file or set the score",
    LATE: "Marked late, with no time for the late rule to go by",
    AMBIGUOUS: "Ambiguous files; the file column of --adjust picks another",
    MISNAMED: "Misnamed files, graded all the same",
    EXTRA_PART: "A part that the class was not set; it counts unless --part leaves it out",
    OWN_HEADER: "Needs a header of the student's own, and only one file is built",
    WRONG_SEED: "Seeds its random numbers otherwise than the handout says",
    MISASIM: "Runs here, but MiSaSiM would refuse it",
    LANGUAGE: "A language that few others used",
    OTHER_SCORE: "A higher score under other terms",
    SAME: "Similar programs; similarity is not proof, so read the evidence",
    FASTEST: "Flagged, and among the fastest that set the baseline",
    REVIEW_AGAIN: "Changed since its style was reviewed; the marks and points are kept",
    STYLE: "Style not yet awarded",
    STRAY: "Files that belong to no student, and were not read",
}
# A score does not answer these.
_NOT_ABOUT_POINTS = (UNKNOWN, UNMATCHED, SAME, FASTEST)
_TOPICS = {Topic.OWN_HEADER: OWN_HEADER, Topic.WRONG_SEED: WRONG_SEED, Topic.MISASIM_REFUSES: MISASIM}
_OF_FILES = (kinds.REGRADE, kinds.PICK)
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

    @property
    def students(self) -> tuple[str, ...]:
        return (self.student, *self.others)

    @property
    def key(self) -> str:
        """Names it among the student's cases from run to run, however its message changes."""
        return f"{self.kind} {self.evidence or (self.part if self.student else self.message)}".strip()


def is_settled(case: Case, decisions: Sequence[Decision], attempt: str) -> bool:
    """`attempt` is the student's newest. What was decided about an earlier one settles nothing that depends on it."""
    for each in decisions:
        is_current = each.attempt == attempt
        is_for_total = each.kind == kinds.ADJUST and not each.part
        if (
            each.kind == kinds.EXCLUDE
            or (each.kind == kinds.EXCUSE and case.kind not in _NOT_ABOUT_POINTS)
            or (each.kind == kinds.SCORE and is_current and case.kind not in _NOT_ABOUT_POINTS)
            or (each.kind in (kinds.DISMISS, kinds.REFER) and is_current and case.key in each.values["cases"])
            or (each.kind == kinds.RULES_PICKED and case.kind == OTHER_SCORE and is_current)
            or (case.kind == LATE and is_current and (each.kind == kinds.EXTEND or is_for_total))
            or (case.kind in (UNUSABLE, AMBIGUOUS) and not case.part and is_current and each.kind in _OF_FILES)
        ):
            return True
    return False


def own_cases(job: Job, record: StudentRecord, result: Result, notes: Sequence[Note]) -> Iterator[Case]:
    """Those that one student's result shows, settled or not. `result` is before style and adjustments."""
    student, decisions, attempt = job.who.id, job.decisions, job.who.attempt
    handed_in = {each.part.name for each in record.measurements}
    # Points that a person gave for a part that earned none answer whatever was wrong with it.
    by_hand = {each.part for each in decisions if each.kind == kinds.ADJUST and each.attempt == attempt}
    by_hand &= {each.part.name for each in result.parts if each.score.points == 0}
    cases = [Case(student, note.kind, note.message, note.part) for note in notes if note.kind in TITLES]
    if not record.damage and (absent := [name for name in job.course.parts if name not in handed_in | by_hand]):
        message = f"no file for {' or '.join(absent)}; handed in: {record.listing or 'nothing'}"
        cases.append(Case(student, MISSING, message))
    for scored in result.parts:
        name = scored.part.name
        cases += (Case(student, kind, message, name) for kind, message in _of_a_part(scored))
        is_explained = any(case.kind == UNUSABLE and case.part == name for case in cases)
        if scored.score.points == 0 and name in handed_in and not is_explained:
            cases.append(Case(student, ZERO, f"{name} {_why_zero(scored)}", name))
        if name in handed_in and name not in job.course.parts:
            cases.append(Case(student, EXTRA_PART, f"{scored.part.file} was graded as {name}", name))
    yield from (case for case in cases if case.part not in by_hand)
    for scored in result.parts:
        name = scored.part.name
        is_due = scored.part.has_program and any(row.key == STYLE for row in scored.score.categories)
        if is_due and not ruling_on(decisions, name):
            yield Case(student, STYLE, f"{name} has no style points yet", name)
    overriding = [kinds.latest(decisions, *_OF_FILES, part=each.part.name) for each in result.parts]
    for each in filter(None, [kinds.latest(decisions, kinds.SCORE), *overriding]):
        if each.attempt != attempt and not _follows_attempts(each, record):
            yield Case(student, NEWER, f"this still holds: {kinds.in_words(each)}", each.part)
    yield from (Case(student, UNKNOWN, kinds.in_words(each)) for each in decisions if not kinds.is_known(each))


def _follows_attempts(decision: Decision, record: StudentRecord) -> bool:
    """Whether it picks a name that the newest attempt has too."""
    if decision.kind != kinds.PICK or "attempt" in decision.values or not record.attempts:
        return False
    chosen = [f"{each.path}/" for each in record.measurements if each.part.name == decision.part]
    return any(path.startswith(f"{'/'.join(file.path)}/") for path in chosen for file in record.attempts[-1].files)


def _of_a_part(scored: ScoredPart) -> Iterator[tuple[str, str]]:
    part, points = scored.part, scored.score.points
    if points is None:
        yield NOT_GRADED, f"{part.name}: {part.grader_failure}"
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
            yield (
                kind,
                f"{part.name}{f', line {found.line}' if kind == MISASIM and found.line else ''}: {found.message}",
            )
    yield from ((OTHER_SCORE, f"{part.name} {words}") for words in higher)


def _why_zero(scored: ScoredPart) -> str:
    part = scored.part
    if error := next((each for each in part.diagnostics if each.kind == "error"), None):
        reason = error.message.partition("\n")[0]
        reason = reason if len(reason) <= _LONGEST_REASON else f"{reason[:_LONGEST_REASON]}..."
        return f"does not build: {reason}" if part.has_program else f"is refused: {reason}"
    if scored.score.zeroed_by:
        return f"is zeroed by {scored.score.zeroed_by}"
    return f"fails with {', '.join(part.kinds_of_fault()[:3])}" if part.kinds_of_fault() else "earns no points"
