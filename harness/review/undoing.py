"""Taking decisions back."""

from collections.abc import Sequence

from harness.classroom import history
from harness.classroom.folder import HISTORY
from harness.classroom.history import UNDO, Decision, in_force
from harness.classroom.record import Conflict
from harness.review.desk import Grader
from harness.support.errors import InputError

_LARGEST_NUMBER = 1 << 62


def _entries_from(number: int, grader: Grader) -> list[Decision]:
    if not 0 < number < _LARGEST_NUMBER:
        raise InputError("there is no such decision")
    with history.reading(grader.desk.record.folder.path / HISTORY) as entries:
        return entries.entries(after=number - 1)


def undo(numbers: Sequence[int], grader: Grader) -> tuple[list[Decision], list[Decision]]:
    """Gives the new entries, and the decisions that they undid."""
    found = [each for each in _entries_from(min(numbers, default=0), grader) if each.number in numbers]
    if len(found) != len(set(numbers)) or any(each.kind == UNDO for each in found):
        raise InputError("there is no such decision")
    return grader.desk.record.undo(found, grader.name), found


def take_back(step: int, grader: Grader) -> list[Decision]:
    """Undoes what a step decided, and decides again what it undid. Gives the decisions that this was about."""
    record = grader.desk.record
    entries = [each for each in _entries_from(step, grader) if each.step == step]
    if not entries:
        raise InputError("there is no such decision")
    own = record.history(entries[0].student)
    undone = {each.values["number"] for each in entries if each.kind == UNDO}
    restored, made = [each for each in own if each.number in undone], [each for each in entries if each.kind != UNDO]
    if restored and (others := [each for each in own if each.number > step and each.author != grader.name]):
        raise Conflict(f"{others[-1].author} has made a change since, so that step is not taken back")
    # A decision that was undone and then restored stands under a later number.
    standing = {each.content: each for each in in_force(own) if each.number >= step and each.author == grader.name}
    if any(each.content not in standing for each in made):
        raise Conflict("that decision has been undone already")
    record.decide(restored, grader.name, own[-1].number, [standing[each.content] for each in made])
    return made or restored
