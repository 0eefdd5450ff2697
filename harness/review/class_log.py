"""The class's log: showing it a page at a time, and taking its entries back."""

from collections.abc import Sequence

from harness.classroom.decisions.kinds import Decision, Dismiss, Match
from harness.classroom.decisions.settings import ClassChange, PlayedAgain
from harness.classroom.exports.log_lines import entry_words
from harness.classroom.grades.state import ClassState
from harness.classroom.record import undo_of_entry
from harness.classroom.store import Conflict
from harness.classroom.store.database import Move
from harness.classroom.store.log import Change, Undo, all_of
from harness.review.app_state import Grader, Json
from harness.review.dossier import changes_about, edit_with
from harness.review.entries import names_of
from harness.review.request_body import RequestBody
from harness.support.errors import InputError

_PAGE, _MOST_MOVES = 50, 10


def log_json(before: int, grader: Grader) -> Json:
    """The newest entries before that one, or with 0 the newest of all."""
    record = grader.desk.record
    with record.folder.reading() as opened:
        state, moves = record.state_in(opened), dict[int, list[Move]]()
        for move in opened.moves():
            moves.setdefault(move.entry, []).append(move)
    numbers = [each for each in state.history.entries if not before or each < before]
    shown = numbers[-_PAGE:][::-1]
    return {
        "entries": [_entry_json(state.history.entries[each], moves.get(each, []), state, grader) for each in shown],
        "has_older": len(numbers) > _PAGE,
    }


def _entry_json(changes: Sequence[Change], moves: Sequence[Move], state: ClassState, grader: Grader) -> Json:
    first, subjects = changes[0], list(state.history.subjects(changes))
    own = list(dict.fromkeys(each.student for each in subjects if each.student))
    is_about_one = len(own) == 1 and not all_of(subjects, ClassChange)
    names = grader.names([*own, *(key for each in all_of(subjects, Dismiss) for key in each.others)])
    words = entry_words(changes, state, with_names=not is_about_one)
    for each in all_of(subjects, Match) if grader.hides_names else ():
        words = words.replace(each.words(), "matched to a row of the roster")
    undos = [state.history.undone.get(each.number) for each in changes if not isinstance(each, PlayedAgain)]
    moves = [each for each in moves if each.before]
    return {
        **{"number": first.entry, "author": first.author, "time": first.time},
        "name": names_of(own, grader) if is_about_one else "",
        "words": names.text(words) or "the defaults",
        "moves": [
            {
                "name": grader.names().name(each.student, _name(each.student, state)),
                "from": each.before,
                "to": each.after,
            }
            for each in moves[:_MOST_MOVES]
        ],
        "more_moves": len(moves[_MOST_MOVES:]),
        "undone_by": sorted({each.entry for each in undos if each}),
        "can_be_undone": not all(undos),
    }


def _name(student_id: str, state: ClassState) -> str:
    who = state.roll.by_any_id.get(student_id)
    return who.name if who else ""


def undo_entry(asked: RequestBody, state: ClassState) -> list[Change]:
    return [undo_of_entry(asked.whole("entry"), state.history)]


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
