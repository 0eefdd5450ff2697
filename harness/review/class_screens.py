"""What the screens about the whole class show."""

from collections import Counter

from harness.classroom.decisions.kinds import Item, Mark, StyleRuling, most_for_style
from harness.classroom.grades.grade import HELD
from harness.classroom.grades.style import items_in_force
from harness.classroom.store.folder import RUBRIC
from harness.classroom.store.log import all_of
from harness.review.app_state import Grader, Json, Visit
from harness.review.entries import case_json, history_json, place_of, title_of
from harness.review.evidence import referral_json
from harness.review.exports import upload_json
from harness.review.names import handle_of
from harness.support.text import one_line

_MOST_COMMENTS, _MOST_DECIDED = 300, 40
_OF_STYLE = (Mark, StyleRuling, Item)


def class_json(since: int, visit: Visit, grader: Grader) -> Json:
    """With the rows that have changed since that version."""
    desk, names = grader.desk, grader.names()
    others = desk.presence.note(visit)
    desk.outputs.notice_edits()
    snapshot = desk.live.current()
    course, is_whole = snapshot.overview.course, since < snapshot.listed_at
    rows = [
        {
            **row._asdict(),
            **{"handle": handle_of(row.id), "name": names.name(row.id, row.name), "id": names.id(row.id)},
            "why_zero": row.why_zero and grader.names([row.id]).text(one_line(row.why_zero)),
        }
        for version, row in snapshot.rows.values()
        if version > since
    ]
    path = course.folder.path.resolve()
    has_points = any(map(most_for_style, course.rubric.parts_named(course.parts)))
    advice = f"Style earns no points yet. To give it some, set style_points for each part in {path.name}/{RUBRIC}."
    return {
        "version": snapshot.version,
        "is_whole": is_whole,
        # The order of names would give them away.
        "rows": sorted(rows, key=lambda row: row["handle"]) if grader.hides_names else rows,
        "title": one_line(course.assignment or path.name),
        "folder": handle_of(str(path)),
        "out_of": course.max_points,
        "open_cases": len(snapshot.queue),
        "others": [{"grader": each.grader, "at": each.at} for each in others],
        "advice": "" if has_points else one_line(advice),
        "trouble": desk.outputs.trouble,
    }


def queue_json(grader: Grader) -> Json:
    snapshot = grader.desk.live.current()
    decided = [each for each in snapshot.state.decisions if not (isinstance(each, _OF_STYLE) or each.sheet)]
    return {
        "cases": [case_json(case, grader) for case in snapshot.queue],
        "decided": history_json(decided[-_MOST_DECIDED:], snapshot.state, grader, with_names=True),
    }


def finish_json(grader: Grader) -> Json:
    snapshot = grader.desk.live.current()
    firsts = {case.kind: case for case in reversed(snapshot.queue)}
    return {
        "held": sum(grade.status == HELD for grade in snapshot.overview.grades),
        "cases": [
            {"title": title_of(kind), "count": count, "place": place_of(firsts[kind])}
            for kind, count in Counter(case.kind for case in snapshot.queue).items()
        ],
        "referred": [referral_json(each, grader) for each in reversed(snapshot.overview.referrals)],
        "upload": upload_json(snapshot.overview, grader),
    }


def items_json(part: str, grader: Grader) -> Json:
    state = grader.desk.record.state()
    kind = state.course.rubric.kind(part)
    changes = [each for each in all_of(state.history.changes, Item) if each.part == kind.name]
    marks = (each for each in all_of(state.decisions, Mark) if each.part == kind.name)
    counts = Counter(key for _, key in {(each.student, each.item) for each in marks})
    items = items_in_force(kind, state.items).values()
    return {
        "items": [{**item._asdict(), "students": counts[item.key]} for item in items],
        "history": history_json(changes, state, grader),
    }


def earlier_comments(kind: str, item: str, grader: Grader) -> list[str]:
    """Of one kind of decision, so that no note for staff is offered for a student. Those on this item come first."""
    earlier = [each for each in reversed(grader.desk.record.state().decisions) if each.kind == kind and each.comment]
    earlier = [each for each in earlier if not (isinstance(each, Mark) and each.is_suggested)]
    uses = Counter(each.comment for each in earlier)
    on_the_item = {each.comment for each in all_of(earlier, Mark) if each.item == item}
    return sorted(uses, key=lambda text: (text not in on_the_item, -uses[text]))[:_MOST_COMMENTS]
