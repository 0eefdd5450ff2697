"""The app's one way into the record. A request acts once however often it is sent, and asks before it harms."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from harness.classroom.checks import admitted
from harness.classroom.decisions.kinds import Decision, Item, Mark, Reviewed, StyleRuling, Verdict
from harness.classroom.grades.grade import Graded
from harness.classroom.grades.measuring import NOT_PLAYED
from harness.classroom.grades.state import ClassState
from harness.classroom.moves import note_moves
from harness.classroom.record import Proposal
from harness.classroom.store import Conflict
from harness.classroom.store.kept_files import key_of
from harness.classroom.store.log import Change, History, Undo, all_of
from harness.review.app_state import Grader, Json
from harness.review.dossier import authors_of, named_in, repeats
from harness.review.entries import words_of
from harness.support.errors import GraderError, InputError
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


class Saved(NamedTuple):
    # The number of its entry, or 0 if all was in force already.
    step: int
    # The decisions that it made, or else those that it undid or restored.
    about: Sequence[Change]
    # A sentence on what it did to the totals.
    effect: str


class _Totals(NamedTuple):
    """By id, of the students whom an entry names."""

    old: dict[str, str]
    new: dict[str, str]
    # Whether a total is unknown until a file has been played.
    needs_playing: bool


class _SentBefore(Exception):
    def __init__(self, state: ClassState, changes: Sequence[Change]) -> None:
        self.state, self.changes = state, changes


def save(proposal: Proposal, grader: Grader) -> Saved:
    desk, proposed = grader.desk, list[tuple[ClassState, Sequence[Change]]]()

    def checked(state: ClassState) -> Sequence[Change]:
        if grader.request and (made := [each for each in state.history.changes if each.request == grader.request]):
            raise _SentBefore(state, made)
        changes = [replace(each, request=grader.request) for each in proposal(state)]
        ask_first(changes, state, grader)
        proposed.append((state, changes))
        return changes

    with desk.outputs.saving:
        try:
            entry = desk.record.commit(checked, grader.name)
        except _SentBefore as earlier:
            return _as_first_answered(earlier.changes, earlier.state)
        (before, changes), totals = proposed[0], None
        # The entry is safe, and the next update notes any move that is missed here.
        with suppress(GraderError):
            totals = _totals(entry.changes, before, entry.state)
            if totals.new != totals.old:
                with entry.state.folder.writing() as opened:
                    note_moves(opened, entry.number, totals.old, totals.new)
    desk.outputs.soon(is_urgent=bool(totals and totals.needs_playing))
    about = _about(entry.changes or changes, entry.state)
    return Saved(entry.number, about, _effect(about, totals, entry.state) if entry.number else "Nothing has changed.")


def _as_first_answered(changes: Sequence[Change], state: ClassState) -> Saved:
    if undo := state.history.undone.get(changes[-1].number):
        raise Conflict(f"it was saved the first time, but {undo.author} has taken it back since")
    ends = changes[0].number - 1, changes[-1].number
    before, after = (ClassState(state.folder, History(state.history.changes[:end]), state) for end in ends)
    about = _about(changes, after)
    return Saved(changes[0].entry, about, _effect(about, _totals(changes, before, after), after))


def _about(changes: Sequence[Change], state: ClassState) -> list[Change]:
    return [each for each in changes if not isinstance(each, Undo)] or list(state.history.subjects(changes))


def _totals(changes: Sequence[Change], before: ClassState, after: ClassState) -> _Totals:
    graded = {key: after.graded(key) for key in named_in(changes, after) & before.roll.students.keys()}
    new = {key: each.grade.shown_total for key, each in graded.items() if not _waits(each)}
    return _Totals({key: before.graded(key).grade.shown_total for key in new}, new, len(new) < len(graded))


def _waits(graded: Graded) -> bool:
    return NOT_PLAYED in graded.work.failures.values()


def _effect(about: Sequence[Change], totals: _Totals | None, after: ClassState) -> str:
    if isinstance(about[0], Item):
        count = len(students_with(about, after))
        return f"Totals follow for those who have it: {count:,}." if count else "Nobody has it, so no total changes."
    if not totals or totals.needs_playing or any(each.is_for_all for each in about):
        return "The score follows in a moment."
    moves = [(totals.old[key], new) for key, new in totals.new.items()]
    if len(moves) != 1:
        return f"Totals changed: {sum(old != new for old, new in moves):,}." if moves else ""
    [(old, new)] = moves
    return f"The total stays {new}." if old == new else f"The total was {old}, and is now {new}."
