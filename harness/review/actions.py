"""What a grader asks for, as changes for the log. Each is worked out while nobody else can write."""

import base64
import binascii
import re
import secrets
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from harness.classroom.copies.findings import kept_evidence
from harness.classroom.deciding import late_as_typed
from harness.classroom.decisions import kinds
from harness.classroom.decisions.anchors import anchor_at, digest_of_source
from harness.classroom.decisions.kinds import Decision, Dismiss, Item, Mark, Refer
from harness.classroom.grades.state import ClassState
from harness.classroom.grades.style import confirmation, items_in_force
from harness.classroom.inputs.regrade_files import check_owner, solvers_in
from harness.classroom.store.errors import Conflict
from harness.classroom.store.log import Change, all_of
from harness.model.scores import ScoredPart
from harness.review.asked import Asked
from harness.review.desk import Grader
from harness.review.dossier import Dossier
from harness.review.entries import place_of
from harness.review.evidence import group_of, pick_of
from harness.review.student_screen import open_cases
from harness.review.undoing import undo_of
from harness.support.errors import InputError
from harness.support.text import one_line

_MOST_MARKS_AT_ONCE, _LONGEST_FILE_NAME = 500, 60

# The decisions that need nothing but what was typed.
_PLAIN: dict[str, Callable[[Asked], Decision]] = {
    "excuse": lambda asked: kinds.Excuse(),
    "exclude": lambda asked: kinds.Exclude(),
    "comment": lambda asked: kinds.Comment(),
    "keep": lambda asked: kinds.Keep(),
    "extend": lambda asked: kinds.Extend(days=asked.number("days")),
    "late": lambda asked: replace(late_as_typed(asked.text("late")), part=asked.text("part")),
    "score": lambda asked: kinds.SetScore(points=asked.number("points")),
    "adjust": lambda asked: kinds.Adjust(part=asked.text("part"), points=asked.number("points")),
    "rules": lambda asked: kinds.SetRules(rules=asked.text("rules")),
    "match": lambda asked: kinds.Match(key=asked.text("key").strip()),
}


def act_on(dossier: Dossier, asked: Asked, grader: Grader) -> Sequence[Change]:
    """Raises Conflict unless the grader's screen showed the student as they are now."""
    if asked.text("version") != dossier.version:
        last = dossier.last_author
        who = f"{last}, or a run of msweep class," if last and last != grader.name else "A newer file or decision"
        raise Conflict(f"{who} has changed this student meanwhile. The screen now shows it: look, and save again.")
    action = asked.text("action")
    if action == "upload":
        return _upload(dossier, asked, grader)
    if action == Mark.kind:
        return _marks(dossier, asked)
    return [replace(_decision(action, dossier, asked, grader), student=dossier.who.id, comment=asked.comment)]


def _decision(action: str, dossier: Dossier, asked: Asked, grader: Grader) -> Decision:
    if action in _PLAIN:
        return _PLAIN[action](asked)
    if action in (Dismiss.kind, Refer.kind):
        return _settling(action, dossier, asked.several("cases", str), grader)
    if action not in (kinds.Pick.kind, kinds.StylePoints.kind, "done"):
        raise InputError(f"there is no action called {one_line(action[:40])}")
    part = _scored(dossier, asked).part
    if action == kinds.Pick.kind:
        return pick_of(dossier, part.name, asked.whole("attempt"), asked.whole("file"))
    if action == kinds.StylePoints.kind:
        return kinds.StylePoints(part=part.name, points=asked.number("points"), source=digest_of_source(part.source))
    return confirmation(dossier.graded.reviews[part.name], part, dossier.who.id, asked.flag("by_items"))


def _scored(dossier: Dossier, asked: Asked) -> ScoredPart:
    found = next((each for each in dossier.graded.result.parts if each.part.name == asked.text("part")), None)
    if found is None:
        raise InputError(f"this student has no part {one_line(asked.text('part')[:40])}")
    return found


def _settling(action: str, dossier: Dossier, places: Sequence[str], grader: Grader) -> Dismiss:
    found = [case for case in open_cases(dossier, grader.desk) if place_of(case) in places]
    if not places or {place_of(case) for case in found} != set(places):
        raise Conflict("that case has been settled, or has changed, meanwhile")
    keys = tuple(dict.fromkeys(case.key for case in found))
    others = tuple(sorted({each for case in found for each in case.students} - {dossier.who.id}))
    if action == Dismiss.kind:
        return Dismiss(cases=keys, others=others)
    evidence = tuple(kept_evidence(dossier.state.folder, group_of(case, grader)) for case in found if case.evidence)
    return Refer(cases=keys, others=others, evidence=evidence)


def _marks(dossier: Dossier, asked: Asked) -> Sequence[Change]:
    """An edit undoes the old mark, and makes a new one in its place."""
    kind, part, *_ = _scored(dossier, asked)
    items, given = items_in_force(kind, dossier.state.items), list(map(Asked, asked.several("marks", dict)))
    old = [each for each in all_of(dossier.student.decisions, Mark) if each.number == asked.whole("replaces")]
    if asked.whole("replaces") and not old:
        raise Conflict("somebody has changed or removed this mark meanwhile. Copy your text into a new one.")
    if not part.source or not 0 < len(given) <= (1 if old else _MOST_MARKS_AT_ONCE):
        raise InputError(f"a source takes from 1 to {_MOST_MARKS_AT_ONCE} marks at a time")
    if old:
        return [undo_of(old), replace(old[0], comment=given[0].comment, is_suggested=False)]
    if any(each.text("item") not in ("", *items) for each in given):
        raise Conflict("that item is no longer listed")
    return [
        Mark(
            student=dossier.who.id,
            part=part.name,
            anchor=anchor_at(part.source, each.whole("first"), each.whole("last")),
            item=(key := each.text("item")),
            title=items[key].title if key else "",
            is_suggested=each.flag("is_suggested"),
            comment=each.comment,
        )
        for each in given
    ]


def _upload(dossier: Dossier, asked: Asked, grader: Grader) -> Sequence[Change]:
    name = re.sub(r"[^\w .()+-]", "_", re.split(r"[/\\]", asked.text("name"))[-1])[-_LONGEST_FILE_NAME:].lstrip(". ")
    try:
        data = base64.b64decode(asked.text("data"), validate=True)
    except (binascii.Error, ValueError):
        raise InputError("the file was damaged on its way") from None
    with TemporaryDirectory() as folder:
        path = Path(folder, name or "upload")
        path.write_bytes(data)
        try:
            check_owner(path, dossier.who.id, dossier.state)
            solvers = solvers_in(path, asked.text("part") or None, dossier.state.course)
        except InputError as error:
            raise InputError(str(error).replace(f"{folder}/", "")) from None
    return grader.desk.record.regrades(dossier.who.id, solvers, asked.comment)


def dismiss_stray(asked: Asked, state: ClassState) -> list[Change]:
    keys = tuple(case.key for case in state.stray_cases if place_of(case) in asked.several("cases", str))
    if not keys:
        raise Conflict("that case has been settled meanwhile")
    return [Dismiss(cases=keys, comment=asked.comment)]


def change_item(asked: Asked, state: ClassState) -> list[Change]:
    """Without a key it is a new one."""
    kind, key = state.course.rubric.kind(asked.text("part")), asked.text("key")
    title, points = " ".join(asked.text("title").split()), asked.number("points")
    if not key:
        return [Item(part=kind.name, key=f"added-{secrets.token_hex(4)}", title=title, points=points, is_new=True)]
    if not (old := items_in_force(kind, state.items).get(key)):
        raise Conflict("that item is no longer listed")
    if (old.title, old.points) != (asked.text("old_title"), asked.number("old_points")):
        raise Conflict(f'it has meanwhile become "{old.title}", for {old.points:g}. Save again to replace that.')
    new_title, new_points = None if title == old.title else title, None if points == old.points else points
    return [Item(part=kind.name, key=key, title=new_title, points=new_points, was=old.title)]
