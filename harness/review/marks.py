"""Adding, editing and removing marks. Each names its own lines or marks, so graders need not take turns at them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from harness.classroom.decisions.anchors import anchor_at, digest_of_source, lines_in, place_of
from harness.classroom.decisions.kinds import Mark, Regrade
from harness.classroom.grades.style import items_in_force
from harness.classroom.store import Conflict
from harness.classroom.store.log import Change, all_of
from harness.model.parts import Part
from harness.review.app_state import Grader
from harness.review.class_log import undo_of
from harness.review.dossier import Dossier
from harness.review.request_body import RequestBody
from harness.support.errors import InputError

_MOST_AT_ONCE = 500


def add(dossier: Dossier, asked: RequestBody, grader: Grader) -> Sequence[Change]:
    """The marks to add, less those that this grader has made already."""
    kind, part, *_ = dossier.scored(asked.text("part"))
    items, given = items_in_force(kind, dossier.state.items), list(map(RequestBody, asked.several("marks", dict)))
    if not part.source or not 0 < len(given) <= _MOST_AT_ONCE:
        raise InputError(f"a source takes from 1 to {_MOST_AT_ONCE} marks at a time")
    history = dossier.state.history
    own = [
        each for each in dossier.graded.reviews[part.name].marks if history.change(each.number).author == grader.name
    ]
    found = []
    for each in given:
        key, comment = each.text("item"), each.comment
        if key not in ("", *items):
            raise Conflict("that item is no longer listed")
        lines = lines_now(dossier, part, asked.text("source"), each.whole("first"), each.whole("last"))
        if lines is None:
            raise Conflict("the file has changed at those lines. Your text is kept as a draft, at the top of the file.")
        is_bare = key and not comment
        if not any(
            mark.item == key
            and (is_bare or mark.comment == comment)
            and ((mark.first_line, mark.last_line) == lines or (is_bare and not lines[0]))
            for mark in own
        ):
            mark = Mark(student=dossier.who.id, part=part.name, anchor=anchor_at(part.source, *lines), comment=comment)
            title = items[key].title if key else ""
            found.append(replace(mark, item=key, title=title, is_suggested=each.flag("is_suggested")))
    return found


def edit(dossier: Dossier, asked: RequestBody, grader: Grader) -> Sequence[Change]:
    """It undoes the old mark, and makes a new one in its place."""
    [old] = _standing(dossier, [asked.whole("number")], "Your text is kept as a draft.")
    if asked.comment == old.comment:
        return []
    return [undo_of([old]), replace(old, comment=asked.comment, is_suggested=False)]


def remove(dossier: Dossier, asked: RequestBody, grader: Grader) -> Sequence[Change]:
    return [undo_of(_standing(dossier, asked.several("numbers", int), "The screen now shows it."))]


def _standing(dossier: Dossier, numbers: Sequence[int], advice: str) -> list[Mark]:
    found = [each for each in all_of(dossier.student.decisions, Mark) if each.number in numbers]
    if not found or len(found) != len(set(numbers)):
        raise Conflict(f"somebody has changed or removed this mark meanwhile. {advice}")
    return found


def lines_now(dossier: Dossier, part: Part, digest: str, first: int, last: int) -> tuple[int, int] | None:
    """Where these lines of the source with this digest are in the part's present one, if they can be told."""
    present = digest_of_source(part.source)
    if digest == present or first == last == 0:
        return first, last
    old = next((each for each in _sources(dossier) if digest_of_source(each) == digest), None)
    return None if old is None else place_of(anchor_at(old, first, last), lines_in(part.source), present)


def _sources(dossier: Dossier) -> Iterator[str]:
    work = dossier.graded.work
    yield from (each.part.source for some in work.candidates.values() for each in some)
    yield from (work.handed_in.regraded(each).part.source for each in all_of(dossier.changes, Regrade))
