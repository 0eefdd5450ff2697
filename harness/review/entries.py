"""Decisions and cases as JSON, for the lists of the review app."""

from collections.abc import Sequence

from harness.classroom.copies.findings import FlaggedGroup
from harness.classroom.decisions.kinds import Decision, Dismiss, Item, Mark, Match
from harness.classroom.grades.cases import CASE_KINDS, MAYBE_ABSENT, Case
from harness.classroom.grades.state import ClassState
from harness.classroom.store.log import Change, all_of
from harness.review.app_state import Grader, Json
from harness.review.dossier import edit_with
from harness.review.names import handle_of
from harness.support.text import one_line, printable

_MOST_NAMES = 12


def words_of(change: Change, grader: Grader) -> str:
    is_telling = isinstance(change, Match) and grader.hides_names
    words = "matched to a row of the roster" if is_telling else one_line(change.words())
    if not isinstance(change, Mark | Item):
        words = grader.names(_students_of(change)).text(words)
    return f"{change.part}: {words}" if isinstance(change, Decision) and change.part else words


def _students_of(change: Change) -> list[str]:
    return [change.student, *(change.others if isinstance(change, Dismiss) else ())]


def _undone_by(decision: Decision, state: ClassState) -> str | None:
    if undo := state.history.undone.get(decision.number):
        return undo.author
    if state.is_current(decision):
        return None
    return state.sheets.get(decision.sheet.casefold(), decision).author


def _restoring(decision: Decision, state: ClassState) -> int:
    """The change to undo to bring it back, or 0. An earlier text comes back only in place of its edit."""
    history = state.history
    if not (undo := history.undone.get(decision.number)) or not state.is_current(decision):
        return 0
    edit = edit_with(undo, history)
    return 0 if edit and edit[1].number in history.undone else undo.number


def history_json(changes: Sequence[Change], state: ClassState, grader: Grader, with_names: bool = False) -> list[Json]:
    """Newest first. An undo shows on the decision that it undid, and a row that several sheets had shows once."""
    rows = {each.origin or each.number: each for each in all_of(changes, Decision)}
    rows |= {each.origin or each.number: each for each in all_of(changes, Decision) if not _undone_by(each, state)}
    return [
        {
            "number": each.number,
            "time": each.time,
            "author": each.author,
            "from_sheet": bool(each.sheet),
            "name": names_of(_students_of(each), grader) if with_names else "",
            "words": words_of(each, grader),
            "comment": grader.names([each.student]).text(printable(each.comment)),
            "undone_by": _undone_by(each, state),
            "restore": _restoring(each, state),
        }
        for each in reversed(rows.values())
    ]


def names_of(ids: Sequence[str], grader: Grader) -> str:
    known, names, more = grader.desk.live.last.state.roll.by_any_id, grader.names(), len(ids) - _MOST_NAMES
    shown = [names.name(known[each].id, known[each].name) for each in ids[:_MOST_NAMES] if each in known]
    return " · ".join(shown + [f"{more:,} more"] * (more > 0))


def _group_of(case: Case, grader: Grader) -> FlaggedGroup | None:
    """Its members include the excluded, whom the case leaves out."""
    return next((each for each in grader.desk.live.last.overview.search.groups if each.page == case.evidence), None)


def title_of(kind: str) -> str:
    """The case's text for a page, less its advice for the command line."""
    return CASE_KINDS[kind].title.partition(";")[0]


def place_of(case: Case) -> str:
    """The key that stands for the case in a URL."""
    return handle_of(f"{case.student} {case.key} {case.message}")


def case_json(case: Case, grader: Grader) -> Json:
    group = _group_of(case, grader) if case.evidence else None
    members = group.students if group else case.students
    if case.evidence:
        known = " · a known solution" * bool(group and group.known)
        message = f"{case.part} of {names_of(members, grader)}{known}. Similarity is not proof."
    elif grader.hides_names and (not case.student or case.kind == MAYBE_ABSENT):
        message = "Show names to see which file."
    else:
        message = grader.names(members).text(printable(case.message))
    return {
        "place": place_of(case),
        "handle": handle_of(case.student) if case.student else "",
        "name": names_of(members, grader),
        "kind": case.kind,
        "title": title_of(case.kind),
        "part": case.part,
        "message": message,
        "holds": case.holds,
        "can_be_dismissed": case.can_be_dismissed,
        "is_shared": bool(case.evidence),
    }
