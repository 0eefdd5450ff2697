"""One student as the record has them at one moment."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from harness.classroom.decisions.anchors import digest_of_source
from harness.classroom.decisions.kinds import Decision, Mark, StyleRuling, Verdict
from harness.classroom.grades.course import Identity, Student
from harness.classroom.grades.grade import Graded
from harness.classroom.grades.state import ClassState
from harness.classroom.store.kept_files import key_of
from harness.classroom.store.log import Change, History, Undo
from harness.model.scores import ScoredPart
from harness.support.errors import InputError
from harness.support.text import one_line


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
        """A decision is taken only from a screen that showed this very state."""
        sources = [digest_of_source(each.part.source) for each in self.graded.result.parts]
        standing = [each.number for each in self.student.decisions if each.student]
        return key_of([each.number for each in self.changes[-1:]], standing, self.student.seen, sources)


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
