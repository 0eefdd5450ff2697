"""Taking decisions back."""

from collections.abc import Sequence

from harness.classroom.decisions.kinds import Decision
from harness.classroom.grades.state import ClassState
from harness.classroom.store.errors import Conflict
from harness.classroom.store.log import Change, Undo, all_of
from harness.review.dossier import changes_about, edit_with
from harness.support.errors import InputError


def undo(numbers: Sequence[int], state: ClassState) -> list[Change]:
    """Of decisions, or of undos of them, by the numbers of their changes. An edit gives way to the earlier text."""
    history = state.history
    found = [history.change(each) for each in dict.fromkeys(numbers) if 0 < each <= len(history.changes)]
    subjects = list(history.subjects(found))
    decisions = all_of(subjects, Decision)
    if not numbers or len(found) != len(set(numbers)) or len(decisions) != len(subjects):
        raise InputError("there is no such decision")
    if not all(map(state.is_current, decisions)):
        raise Conflict("that row's sheet has been replaced meanwhile")
    return [undo_of([half for each in found for half in edit_with(each, history) or [each]])]


def take_back(step: int, author: str, state: ClassState) -> list[Change]:
    """Of a whole entry. What that had undone stands again, under its first author's name."""
    history = state.history
    changes = history.entries.get(step, [])
    subjects = list(history.subjects(changes))
    if not changes or not all(isinstance(each, Decision) for each in subjects):
        raise InputError("there is no such decision")
    if changes[0].author != author:
        raise Conflict(f"that step was taken by {changes[0].author}. The history has an Undo for each decision")
    if all_of(changes, Undo):
        owners = (state.roll.by_any_id.get(each.student) for each in subjects)
        ids = {*(each.student for each in subjects), *(key for who in owners if who for key in who.ids)}
        if others := [each for each in changes_about(ids, history) if each.entry > step and each.author != author]:
            raise Conflict(f"{others[-1].author} has made a change since, so that step is not taken back")
    return [undo_of(changes)]


def undo_of(changes: Sequence[Change]) -> Undo:
    students = {each.student for each in changes}
    return Undo(student=students.pop() if len(students) == 1 else "", numbers=tuple(each.number for each in changes))
