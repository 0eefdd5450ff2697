"""One student as the record has them at one moment."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from harness.classroom.decisions.anchors import digest_of_source
from harness.classroom.decisions.kinds import Decision, Mark, StyleRuling, Verdict
from harness.classroom.grades import cases
from harness.classroom.grades.cases import Case
from harness.classroom.grades.course import Identity, Student
from harness.classroom.grades.grade import EXCLUDED, EXCUSED, HELD, Grade, Graded
from harness.classroom.grades.state import ClassState
from harness.classroom.grades.style import ruling_on
from harness.classroom.store.kept_files import key_of
from harness.classroom.store.log import Change, History, Undo
from harness.model.result import ScoredPart
from harness.model.scores import STYLE
from harness.support.errors import InputError
from harness.support.text import one_line

TO_DO, REOPENED, DONE, NOTHING = "to do", "reopened", "done", "nothing to read"
# Reading the source settles these, so they are not in the queue.
CASES_OF_STYLE = (STYLE, cases.REVIEW_AGAIN)


class Dossier(NamedTuple):
    state: ClassState
    graded: Graded
    # From `changes_about`.
    changes: list[Change]

    @property
    def student(self) -> Student:
        return self.graded.work.student

    @property
    def who(self) -> Identity:
        return self.student.who

    @property
    def last_author(self) -> str:
        return self.changes[-1].author if self.changes else ""

    def scored(self, name: str) -> ScoredPart:
        found = next((each for each in self.graded.result.parts if each.part.name == name), None)
        if found is None:
            raise InputError(f"this student has no part {one_line(name[:40])}")
        return found

    @property
    def version(self) -> str:
        """Identifies the student's state, so that a decision from an outdated screen can be refused."""
        sources = [digest_of_source(each.part.source) for each in self.graded.result.parts]
        standing = [each.number for each in self.student.decisions if each.student]
        return key_of([each.number for each in self.changes[-1:]], standing, self.student.work_keys, sources)


def dossier_of(student_id: str, state: ClassState) -> Dossier:
    graded = state.graded(student_id)
    return Dossier(state, graded, changes_about(graded.grade.who.ids, state.history))


def named_in(changes: Iterable[Change], state: ClassState) -> set[str]:
    """The ids of the students whom they are about, with those whose decisions they undo."""
    return {who.id for each in state.history.subjects(changes) if (who := state.roll.by_any_id.get(each.student))}


def edit_with(change: Change, history: History) -> tuple[Undo, Mark] | None:
    """The edit that it is a half of, if it is: one entry that undoes a mark and makes another."""
    first = change.number - isinstance(change, Mark)
    match history.changes[max(0, first - 1) : first + 1]:
        case [Undo() as undo, Mark() as mark] if undo.entry == mark.entry and not mark.sheet:
            return undo, mark
    return None


def repeats(new: Change, old: Change) -> bool:
    """Whether it is a word on the same points or total, with the same comment."""
    return (
        isinstance(new, StyleRuling | Verdict)
        and isinstance(old, StyleRuling | Verdict)
        and (new.student, new.part, new.comment) == (old.student, old.part, old.comment)
    )


def authors_of(change: Change, history: History) -> list[str]:
    """Its first author, and then those who have edited or repeated it."""
    authors = [change.author]
    if isinstance(change, StyleRuling | Verdict):
        authors += (each.author for each in reversed(history.changes[: change.number]) if repeats(change, each))
    while isinstance(change, Mark) and (edit := edit_with(change, history)):
        change = history.change(edit[0].numbers[0])
        authors.append(change.author)
    return list(dict.fromkeys(reversed(authors)))


def changes_about(ids: Collection[str], history: History) -> list[Change]:
    """Oldest first: the decisions, in force or not, with the undos of them and of those undos."""
    found: dict[int, Change] = {}
    for each in [each for each in history.changes if each.student in ids or type(each) is Undo]:
        if isinstance(each, Undo):
            if not found.keys().isdisjoint(each.numbers):
                found[each.number] = each
        elif isinstance(each, Decision):
            found[each.number] = each
    return list(found.values())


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
