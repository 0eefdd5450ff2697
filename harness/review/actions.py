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
from harness.classroom.decisions import kinds
from harness.classroom.decisions.anchors import digest_of_source
from harness.classroom.decisions.kinds import Decision, Dismiss, Item, Refer, late_as_typed
from harness.classroom.grades.state import ClassState
from harness.classroom.grades.style import confirmation, items_in_force
from harness.classroom.inputs.regrade_files import check_owner, solvers_in
from harness.classroom.store import Conflict
from harness.classroom.store.log import Change
from harness.review import marks
from harness.review.app_state import Grader
from harness.review.dossier import Dossier
from harness.review.entries import place_of
from harness.review.evidence import group_of, pick_of
from harness.review.request_body import RequestBody
from harness.review.student_screen import open_cases
from harness.support.errors import InputError
from harness.support.text import one_line

_LONGEST_FILE_NAME = 60
_OF_MARKS = {"mark": marks.add, "edit": marks.edit, "remove": marks.remove}

# The decisions that need nothing but what was typed.
_PLAIN: dict[str, Callable[[RequestBody], Decision]] = {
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


def act_on(dossier: Dossier, asked: RequestBody, grader: Grader) -> Sequence[Change]:
    """Except for marks, raises Conflict unless the grader's screen showed the student as they are now."""
    if (action := asked.text("action")) in _OF_MARKS:
        return _OF_MARKS[action](dossier, asked, grader)
    if asked.text("version") != dossier.version:
        last = dossier.last_author
        who = f"{last}, or a run of msweep class," if last and last != grader.name else "A newer file or decision"
        raise Conflict(f"{who} has changed this student meanwhile. The screen now shows it: look, and save again.")
    if action == "upload":
        return _upload(dossier, asked, grader)
    return [replace(_decision(action, dossier, asked, grader), student=dossier.who.id, comment=asked.comment)]


def _decision(action: str, dossier: Dossier, asked: RequestBody, grader: Grader) -> Decision:
    if action in _PLAIN:
        return _PLAIN[action](asked)
    if action in (Dismiss.kind, Refer.kind):
        return _settling(action, dossier, asked.several("cases", str), grader)
    if action not in (kinds.Pick.kind, kinds.StylePoints.kind, "done"):
        raise InputError(f"there is no action called {one_line(action[:40])}")
    part = dossier.scored(asked.text("part")).part
    if action == kinds.Pick.kind:
        return pick_of(dossier, part.name, asked.whole("attempt"), asked.whole("file"))
    if action == kinds.StylePoints.kind:
        return kinds.StylePoints(part=part.name, points=asked.number("points"), source=digest_of_source(part.source))
    return confirmation(dossier.graded.reviews[part.name], part, dossier.who.id, asked.flag("by_items"))


def _settling(action: str, dossier: Dossier, places: Sequence[str], grader: Grader) -> Dismiss:
    found = [case for case in open_cases(dossier, grader.desk) if place_of(case) in places]
    if not places or {place_of(case) for case in found} != set(places):
        raise Conflict("that case has been settled, or has changed, meanwhile")
    keys = tuple(dict.fromkeys(case.key for case in found))
    others = tuple(sorted({each for case in found for each in case.students} - {dossier.who.id}))
    if action == Dismiss.kind:
        return Dismiss(cases=keys, others=others)
    groups = [group_of(case, grader) for case in found if case.evidence]
    members = {*others, *(each for group in groups for each in group.students)} - {dossier.who.id}
    evidence = tuple(kept_evidence(dossier.state.folder, group) for group in groups)
    return Refer(cases=keys, others=tuple(sorted(members)), evidence=evidence)


def _upload(dossier: Dossier, asked: RequestBody, grader: Grader) -> Sequence[Change]:
    name = re.sub(r"[^\w .()+-]", "_", re.split(r"[/\\]", asked.text("name"))[-1])[-_LONGEST_FILE_NAME:].lstrip(". ")
    try:
        data = base64.b64decode(asked.text("data"), validate=True)
    except (binascii.Error, ValueError):
        raise InputError("the file was damaged on its way") from None
    with TemporaryDirectory(prefix="msweep-") as folder:
        path = Path(folder, name or "upload")
        path.write_bytes(data)
        try:
            check_owner(path, dossier.who.id, dossier.state)
            solvers = solvers_in(path, asked.text("part") or None, dossier.state.course)
        except InputError as error:
            raise InputError(str(error).replace(f"{folder}/", "")) from None
    return grader.desk.record.regrades(dossier.who.id, solvers, asked.comment)


def dismiss_stray(asked: RequestBody, state: ClassState) -> list[Change]:
    keys = tuple(case.key for case in state.stray_cases if place_of(case) in asked.several("cases", str))
    if not keys:
        raise Conflict("that case has been settled meanwhile")
    return [Dismiss(cases=keys, comment=asked.comment)]


def change_item(asked: RequestBody, state: ClassState) -> list[Change]:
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
