"""What a grader asks for, as decisions in the record."""

import base64
import binascii
import re
import secrets
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from harness.classroom import decisions as kinds
from harness.classroom.anchors import anchor_at, digest_of_source
from harness.classroom.fixes import solvers_in
from harness.classroom.history import Decision, in_force
from harness.classroom.record import Conflict, Student
from harness.classroom.style_items import items_in_force
from harness.classroom.style_review import confirmation, review_of
from harness.model.scores import STYLE, ScoredPart
from harness.review.asked import Asked
from harness.review.desk import Grader
from harness.review.entries import place_of
from harness.review.evidence import pick_of
from harness.review.student_screen import open_cases, version_of
from harness.support.errors import InputError
from harness.support.text import one_line

_MOST_MARKS_AT_ONCE, _LONGEST_TITLE, _LONGEST_FILE_NAME = 500, 200, 60

# The values of the decisions that need nothing but what was typed.
_PLAIN: dict[str, Callable[[Asked], dict[str, object]]] = {
    kinds.EXCUSE: lambda asked: {},
    kinds.EXCLUDE: lambda asked: {},
    kinds.COMMENT: lambda asked: {},
    kinds.EXTEND: lambda asked: {"days": asked.number("days")},
    kinds.SCORE: lambda asked: {"points": asked.number("points")},
    kinds.RULES_PICKED: lambda asked: {"rules": asked.text("rules")},
    kinds.MATCH: lambda asked: {"key": asked.text("key").strip()},
}


def act_on(student: Student, asked: Asked, grader: Grader) -> list[Decision]:
    """Raises Conflict unless the grader's screen showed the student as they are now."""
    if asked.text("version") != version_of(student):
        last = student.history[-1].author if student.history else ""
        who = f"{last}, or a run of msweep class," if last and last != grader.name else "A newer file or decision"
        raise Conflict(f"{who} has changed this student meanwhile. The screen now shows it: look, and save again.")
    action, record = asked.text("action"), grader.desk.record
    if action == "upload":
        return _upload(student, asked, grader)
    undoing: list[Decision] = []
    if action == kinds.MARK:
        decisions, undoing = _marks(student, asked, grader)
    else:
        decisions = [_decision(action, student, asked, grader)._replace(comment=asked.comment)]
    return record.decide(decisions, grader.name, student.last_entry, undoing)


def _decision(action: str, student: Student, asked: Asked, grader: Grader) -> Decision:
    who = student.grade.who
    if action == kinds.COMMENT and not asked.comment:
        raise InputError("the comment is empty")
    if action in _PLAIN:
        return Decision(who.id, action, values=_PLAIN[action](asked))
    if action == kinds.ADJUST:
        name, points = asked.text("part") and _scored(student, asked).part.name, asked.number("points")
        if not 0 < abs(points) <= (most := student.grade.max_points):
            raise InputError(f"add or take more than 0 and at most {most:g} points, not {points:g}")
        return Decision(who.id, action, name, {"points": points, "percent": 0})
    if action == kinds.PICK:
        return pick_of(student, _scored(student, asked).part.name, asked.whole("attempt"), asked.whole("file"))[0]
    if action in (kinds.DISMISS, kinds.REFER):
        return _settling(action, student, asked.several("cases", str), grader)
    if action not in (STYLE, "done"):
        raise InputError(f"there is no action called {one_line(action[:40])}")
    kind, part, *_ = _scored(student, asked)
    if action == STYLE:
        return Decision(
            who.id, STYLE, part.name, {"points": asked.number("points"), "source": digest_of_source(part.source)}
        )
    return confirmation(review_of(kind, part, student.job.decisions, who.attempt), part, who.id, asked.flag("by_items"))


def _scored(student: Student, asked: Asked) -> ScoredPart:
    found = next((each for each in student.result.parts if each.part.name == asked.text("part")), None)
    if found is None:
        raise InputError(f"this student has no part {one_line(asked.text('part')[:40])}")
    return found


def _settling(action: str, student: Student, places: Sequence[str], grader: Grader) -> Decision:
    grader.desk.live.current()
    found = [case for case in open_cases(student, grader.desk) if place_of(case) in places]
    if not places or {place_of(case) for case in found} != set(places):
        raise Conflict("that case has been settled, or has changed, meanwhile")
    values = {"cases": list(dict.fromkeys(case.key for case in found))}
    if others := [each for case in found for each in case.students if each != student.grade.who.id]:
        values["others"] = others
    return Decision(student.grade.who.id, action, values=values)


def _marks(student: Student, asked: Asked, grader: Grader) -> tuple[list[Decision], list[Decision]]:
    """The new ones, and the one that they replace."""
    kind, part, *_ = _scored(student, asked)
    items, given = items_in_force(kind, in_force(grader.desk.record.history(""))), asked.several("marks", dict)
    old = [each for each in student.job.decisions if each.kind == kinds.MARK and each.number == asked.whole("replaces")]
    if asked.whole("replaces") and not old:
        raise Conflict("somebody has changed or removed this mark meanwhile. Copy your text into a new one.")
    if not part.source or not 0 < len(given) <= (1 if old else _MOST_MARKS_AT_ONCE):
        raise InputError(f"a source takes from 1 to {_MOST_MARKS_AT_ONCE} marks at a time")
    marks = []
    for each in map(Asked, given):
        key = each.text("item")
        if old:
            values = {name: value for name, value in old[0].values.items() if name != "is_suggested"}
        elif key and key not in items:
            raise Conflict("that item is no longer listed")
        else:
            values = anchor_at(part.source, each.whole("first"), each.whole("last"))
            values |= {"item": key, "title": items[key].title} if key else {}
            values |= {"is_suggested": True} if each.flag("is_suggested") else {}
        if "item" not in values and not each.comment:
            raise InputError("the comment is empty")
        marks.append(
            Decision(student.grade.who.id, kinds.MARK, old[0].part if old else part.name, values, each.comment)
        )
    return marks, old


def _upload(student: Student, asked: Asked, grader: Grader) -> list[Decision]:
    name = re.sub(r"[^\w .()+-]", "_", re.split(r"[/\\]", asked.text("name"))[-1])[-_LONGEST_FILE_NAME:].lstrip(". ")
    try:
        data = base64.b64decode(asked.text("data"), validate=True)
    except (binascii.Error, ValueError):
        raise InputError("the file was damaged on its way") from None
    with TemporaryDirectory() as folder:
        path = Path(folder, name or "upload")
        path.write_bytes(data)
        try:
            solvers = solvers_in(path, asked.text("part") or None, student.job.course)
        except InputError as error:
            raise InputError(str(error).replace(f"{folder}/", "")) from None
    return grader.desk.record.regrade(student.grade.who.id, solvers, grader.name, asked.comment, student.last_entry)


def dismiss_stray(asked: Asked, grader: Grader) -> list[Decision]:
    queue = grader.desk.live.current().queue
    keys = [case.key for case in queue if not case.student and place_of(case) in asked.several("cases", str)]
    if not keys:
        raise Conflict("that case has been settled meanwhile")
    return grader.desk.record.decide([Decision("", kinds.DISMISS, "", {"cases": keys}, asked.comment)], grader.name)


def change_item(asked: Asked, grader: Grader) -> list[Decision]:
    """Without a key it is a new one."""
    record, key, title = grader.desk.record, asked.text("key"), " ".join(asked.text("title").split())
    kind, entries, points = record.course().rubric.kind(asked.text("part")), record.history(""), asked.number("points")
    if not 0 < len(title) <= _LONGEST_TITLE or not title.isprintable():
        raise InputError(f"an item needs words: one line of at most {_LONGEST_TITLE} characters")
    if points < 0:
        raise InputError("the points are what the item takes away, so type them without the minus sign")
    items = items_in_force(kind, in_force(entries))
    if any(each.title.casefold() == title.casefold() and each.key != key for each in items.values()):
        raise InputError("there is an item with these words already")
    values: dict[str, object] = {
        "key": f"added-{secrets.token_hex(4)}",
        "title": title,
        "points": points,
        "is_new": True,
    }
    if key:
        if not (old := items.get(key)):
            raise Conflict("that item is no longer listed")
        if (old.title, old.points) != (asked.text("old_title"), asked.number("old_points")):
            raise Conflict(f'it has meanwhile become "{old.title}", for {old.points:g}. Save again to replace that.')
        changes = {name: new for name, new in (("title", title), ("points", points)) if new != getattr(old, name)}
        if not changes:
            raise InputError("nothing was changed")
        values = {"key": key, "was": old.title, **changes}
    seen = entries[-1].number if entries else 0
    return record.decide([Decision("", kinds.ITEM, kind.name, values)], grader.name, seen)
