"""What a grader must see and confirm first: the loss of another grader's words, and an undo that reaches further."""

from collections.abc import Collection, Iterator, Sequence

from harness.classroom.checks import admitted
from harness.classroom.decisions.kinds import Decision, Item, Mark, Reviewed, StyleRuling, Verdict
from harness.classroom.grades.state import ClassState
from harness.classroom.store.kept_files import key_of
from harness.classroom.store.log import Change, Undo, all_of
from harness.review.desk import Grader, Json
from harness.review.dossier import authors_of, named_in, repeats
from harness.review.entries import words_of
from harness.support.errors import InputError
from harness.support.text import printable

_MOST_NAMED = 200


class Unconfirmed(InputError):
    def __init__(self, question: Json) -> None:
        super().__init__("that needs to be confirmed")
        self.question = question


def ask_first(changes: Sequence[Change], state: ClassState, grader: Grader) -> None:
    """Raises Unconfirmed unless the grader has confirmed these very consequences."""
    words = [
        {
            "author": " and ".join(authors),
            "about": words_of(each, grader),
            "comment": grader.names([each.student]).text(printable(each.comment)),
        }
        for each, authors in _lost_words(changes, state, grader.name)
    ]
    students = sorted(_reached(changes, state, grader), key=lambda each: each["name"])
    if (words or students) and grader.confirmed != (token := key_of(words, students)):
        more = len(students[_MOST_NAMED:])
        raise Unconfirmed({"words": words, "students": students[:_MOST_NAMED], "more": more, "token": token})


def students_with(items: Sequence[Change], state: ClassState) -> set[str]:
    keys = {(each.part, each.key) for each in all_of(items, Item)}
    return named_in((each for each in all_of(state.decisions, Mark) if (each.part, each.item) in keys), state)


def _lost_words(changes: Sequence[Change], state: ClassState, name: str) -> Iterator[tuple[Decision, list[str]]]:
    """Others' marks and comments that the changes take back or take the place of, each with its authors."""
    # Without an undo, only points and verdicts take each other's place.
    at_risk = (Decision,) if all_of(changes, Undo) else (StyleRuling, Verdict)
    ids = {each.student for each in state.history.subjects(changes)}
    ids |= {key for each in named_in(changes, state) for key in state.roll.students[each].ids}
    worded = (
        each for each in _in_force(ids, state) if isinstance(each, at_risk) and (each.comment or isinstance(each, Mark))
    )
    others = [(each, authors) for each in worded if (authors := authors_of(each, state.history)) != [name]]
    left = _in_force(ids, state.after(admitted(changes, state))) if others else []
    for each, authors in others:
        if not any(each.number == other.number or repeats(other, each) for other in left):
            yield each, authors


def _in_force(ids: Collection[str], state: ClassState) -> list[Decision]:
    """Without the points and verdicts whose place a later one has taken."""
    found: dict[object, Decision] = {}
    for each in (each for each in state.decisions if each.student in ids):
        is_ruling = isinstance(each, StyleRuling) and not (isinstance(each, Reviewed) and each.keeps)
        found[
            (each.student, each.part) if is_ruling else each.student if isinstance(each, Verdict) else each.number
        ] = each
    return list(found.values())


def _reached(changes: Sequence[Change], before: ClassState, grader: Grader) -> Iterator[Json]:
    """For an undo that is not about one student alone: those whose totals move, or who have its item."""
    subjects = list(before.history.subjects(all_of(changes, Undo)))
    if not any(each.is_for_all for each in subjects) and len({each.student for each in subjects}) < 2:
        return
    after, users = before.after(changes), students_with(subjects, before)
    both = before, after
    for key, who in {**after.roll.students, **before.roll.students}.items():
        if len({key in each.roll.students and each.key_of(each.student(key)) for each in both}) > 1:
            old, new = (_total(key, each) for each in both)
            if old != new or key in users:
                yield {"name": grader.names().name(key, who.name), "before": old, "after": new}


def _total(key: str, state: ClassState) -> str:
    return state.graded(key).grade.shown_total if key in state.roll.students else "not listed under this id"
