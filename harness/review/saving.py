"""The app's one way into the record."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from harness.classroom.grades.grade import Graded
from harness.classroom.grades.measuring import NOT_PLAYED
from harness.classroom.grades.state import ClassState
from harness.classroom.moves import note_moves
from harness.classroom.record import Entry, Proposal
from harness.classroom.store.log import Change, Undo
from harness.review.desk import Grader
from harness.review.dossier import named_in
from harness.support.errors import GraderError


class Saved(NamedTuple):
    # The number of its entry, or 0 if all was in force already.
    step: int
    # The decisions that it made, or else those that it undid or restored.
    about: Sequence[Change]
    # Whether a total is unknown until a file has been played.
    needs_playing: bool


def save(proposal: Proposal, grader: Grader) -> Saved:
    desk, proposed = grader.desk, list[tuple[ClassState, Sequence[Change]]]()

    def remembered(state: ClassState) -> Sequence[Change]:
        proposed.append((state, changes := proposal(state)))
        return changes

    with desk.outputs.saving:
        entry, needs_playing = desk.record.commit(remembered, grader.name), False
        # The entry is safe, and the next update notes any move that is missed here.
        with suppress(GraderError):
            needs_playing = _note_moves(proposed[0][0], entry)
    desk.outputs.soon(is_urgent=needs_playing)
    changes = entry.changes or proposed[0][1]
    made = [each for each in changes if not isinstance(each, Undo)]
    return Saved(entry.number, made or list(entry.state.history.subjects(changes)), needs_playing)


def _note_moves(before: ClassState, entry: Entry) -> bool:
    """Of the students whom the entry names. Gives whether any of them waits for a file to be played."""
    after = entry.state
    graded = {key: after.graded(key) for key in named_in(entry.changes, after) & before.roll.students.keys()}
    new = {key: each.grade.shown_total for key, each in graded.items() if not _waits(each)}
    old = {key: before.graded(key).grade.shown_total for key in new}
    if new != old:
        with after.folder.writing() as opened:
            note_moves(opened, entry.number, old, new)
    return len(new) < len(graded)


def _waits(graded: Graded) -> bool:
    return NOT_PLAYED in graded.work.failures.values()
