"""The app's one way into the record. A request acts once however often it is sent, and asks before it harms."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from harness.classroom.decisions.kinds import Item
from harness.classroom.grades.grade import Graded
from harness.classroom.grades.measuring import NOT_PLAYED
from harness.classroom.grades.state import ClassState
from harness.classroom.moves import note_moves
from harness.classroom.record import Proposal
from harness.classroom.store.errors import Conflict
from harness.classroom.store.log import Change, History, Undo
from harness.review.desk import Grader
from harness.review.dossier import named_in
from harness.review.questions import ask_first, students_with
from harness.support.errors import GraderError


class Saved(NamedTuple):
    # The number of its entry, or 0 if all was in force already.
    step: int
    # The decisions that it made, or else those that it undid or restored.
    about: Sequence[Change]
    # A sentence on what it did to the totals.
    effect: str


class _Totals(NamedTuple):
    """By id, of the students whom an entry names."""

    old: dict[str, str]
    new: dict[str, str]
    # Whether a total is unknown until a file has been played.
    needs_playing: bool


class _SentBefore(Exception):
    def __init__(self, state: ClassState, changes: Sequence[Change]) -> None:
        self.state, self.changes = state, changes


def save(proposal: Proposal, grader: Grader) -> Saved:
    desk, proposed = grader.desk, list[tuple[ClassState, Sequence[Change]]]()

    def checked(state: ClassState) -> Sequence[Change]:
        if grader.request and (made := [each for each in state.history.changes if each.request == grader.request]):
            raise _SentBefore(state, made)
        changes = [replace(each, request=grader.request) for each in proposal(state)]
        ask_first(changes, state, grader)
        proposed.append((state, changes))
        return changes

    with desk.outputs.saving:
        try:
            entry = desk.record.commit(checked, grader.name)
        except _SentBefore as earlier:
            return _as_first_answered(earlier.changes, earlier.state)
        (before, changes), totals = proposed[0], None
        # The entry is safe, and the next update notes any move that is missed here.
        with suppress(GraderError):
            totals = _totals(entry.changes, before, entry.state)
            if totals.new != totals.old:
                with entry.state.folder.writing() as opened:
                    note_moves(opened, entry.number, totals.old, totals.new)
    desk.outputs.soon(is_urgent=bool(totals and totals.needs_playing))
    about = _about(entry.changes or changes, entry.state)
    return Saved(entry.number, about, _effect(about, totals, entry.state) if entry.number else "Nothing has changed.")


def _as_first_answered(changes: Sequence[Change], state: ClassState) -> Saved:
    if undo := state.history.undone.get(changes[-1].number):
        raise Conflict(f"it was saved the first time, but {undo.author} has taken it back since")
    ends = changes[0].number - 1, changes[-1].number
    before, after = (ClassState(state.folder, History(state.history.changes[:end]), state) for end in ends)
    about = _about(changes, after)
    return Saved(changes[0].entry, about, _effect(about, _totals(changes, before, after), after))


def _about(changes: Sequence[Change], state: ClassState) -> list[Change]:
    return [each for each in changes if not isinstance(each, Undo)] or list(state.history.subjects(changes))


def _totals(changes: Sequence[Change], before: ClassState, after: ClassState) -> _Totals:
    graded = {key: after.graded(key) for key in named_in(changes, after) & before.roll.students.keys()}
    new = {key: each.grade.shown_total for key, each in graded.items() if not _waits(each)}
    return _Totals({key: before.graded(key).grade.shown_total for key in new}, new, len(new) < len(graded))


def _waits(graded: Graded) -> bool:
    return NOT_PLAYED in graded.work.failures.values()


def _effect(about: Sequence[Change], totals: _Totals | None, after: ClassState) -> str:
    if isinstance(about[0], Item):
        count = len(students_with(about, after))
        return f"Totals follow for those who have it: {count:,}." if count else "Nobody has it, so no total changes."
    if not totals or totals.needs_playing or any(each.is_for_all for each in about):
        return "The score follows in a moment."
    moves = [(totals.old[key], new) for key, new in totals.new.items()]
    if len(moves) != 1:
        return f"Totals changed: {sum(old != new for old, new in moves):,}." if moves else ""
    [(old, new)] = moves
    return f"The total stays {new}." if old == new else f"The total was {old}, and is now {new}."
