"""Decisions and cases as a page lists them."""

from collections.abc import Sequence

from harness.classroom import decisions as kinds
from harness.classroom.cases import TITLES, Case
from harness.classroom.history import UNDO, Decision
from harness.review.desk import Grader, Json
from harness.review.names import handle_of
from harness.support.text import printable


def words_of(decision: Decision, grader: Grader) -> str:
    words = kinds.in_words(decision)
    if decision.kind not in (kinds.MARK, kinds.ITEM):
        words = grader.names([decision.student]).text(words)
    return f"{decision.part}: {words}" if decision.part else words


def history_json(entries: Sequence[Decision], grader: Grader, with_names: bool = False) -> list[Json]:
    """Newest first. An undo shows on the decision that it undid."""
    undone_by = {each.values["number"]: each.author for each in entries if each.kind == UNDO}
    return [
        {
            "number": each.number,
            "time": each.time,
            "author": each.author,
            "from_sheet": each.from_sheet,
            "name": names_of([each.student, *each.values.get("others", ())], grader) if with_names else "",
            "words": words_of(each, grader),
            "comment": grader.names([each.student]).text(printable(each.comment)),
            "undone_by": undone_by.get(each.number),
        }
        for each in reversed(entries)
        if each.kind != UNDO
    ]


def names_of(ids: Sequence[str], grader: Grader) -> str:
    known, names = grader.desk.live.last.by_any_id, grader.names()
    return " · ".join(names.name(known[each].id, known[each].name) for each in ids if each in known)


def title_of(kind: str) -> str:
    """Without the advice for the command line."""
    return TITLES[kind].partition(";")[0]


def place_of(case: Case) -> str:
    """Names it in an address."""
    return handle_of(f"{case.student} {case.key} {case.message}")


def case_json(case: Case, grader: Grader) -> Json:
    message = grader.names(case.students).text(printable(case.message))
    if case.evidence:
        message = f"{case.part} of {names_of(case.students, grader)}{' · a known solution' * (not case.others)}. "
        message += "Similarity is not proof."
    elif grader.hides_names and not case.student:
        message = "Show names to see which file."
    return {
        "place": place_of(case),
        "handle": handle_of(case.student) if case.student else "",
        "name": names_of(case.students, grader),
        "kind": case.kind,
        "title": title_of(case.kind),
        "part": case.part,
        "message": message,
        "is_shared": bool(case.evidence),
    }
