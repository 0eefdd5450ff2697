"""Records each move of a student's total, with the entry of the log that caused it."""

from collections.abc import Collection, Mapping, Sequence

from harness.classroom.decisions.settings import Baseline, PlayedAgain
from harness.classroom.grades.state import ClassState
from harness.classroom.store.database import Database, Move
from harness.classroom.store.log import Change, History
from harness.support.version import VERSION

# The last entry whose moves have all been noted.
_SETTLED = "settled"
# Set only while some moves are not yet in the outputs: how many moves came before those.
_UNTOLD = "untold after"


def note_all_moves(
    opened: Database, state: ClassState, totals: Mapping[str, str], replayed: Mapping[str, Collection[str]]
) -> None:
    """Records a move for each of the class's `totals` that differs from the last one recorded. `replayed` names, by
    student, the new tools that played their files again, which explains a move that no entry does."""
    history = opened.history(state.history)
    later = list(history.subjects(history.changes[len(state.history.changes) :]))
    if any(each.is_for_all for each in later):
        return
    known, settled = opened.totals(), int(opened.note(_SETTLED) or 0)
    passed_over = {_owner(each, state) for each in later}
    moved = [key for key in {**totals, **known} if totals.get(key) != known.get(key) and key not in passed_over]
    by_student, for_all, last = _causes(state, settled) if moved else ({}, 0, 0)
    causes = {key: by_student.get(key) or for_all or (0 if key in replayed else last) for key in moved}
    if unexplained := [key for key in moved if not causes[key]]:
        tools = {each for key in unexplained for each in replayed.get(key, [f"msweep {VERSION}"])}
        history = history.with_entry([PlayedAgain(tools=tuple(sorted(filter(None, tools))))], "msweep")
        opened.append(history.changes[-1:])
    if moved:
        opened.put_note(_UNTOLD, str(count_of_reported_moves(opened)))
    opened.add_moves(
        Move(causes[key] or history.last_entry, key, known.get(key, ""), totals.get(key, "")) for key in moved
    )
    opened.put_note(_SETTLED, str(state.history.last_entry if later else history.last_entry))


def count_of_reported_moves(opened: Database) -> int:
    """How many moves staff have been shown. A command that was cut short leaves its moves to the next one."""
    return int(opened.note(_UNTOLD) or opened.count_of_moves())


def mark_moves_reported(opened: Database) -> None:
    if opened.note(_UNTOLD):
        opened.put_note(_UNTOLD, "")


def note_moves(opened: Database, entry: int, before: Mapping[str, str], after: Mapping[str, str]) -> None:
    """Records the moves of one entry, given some students' totals just before and just after it."""
    known = opened.totals(after)
    opened.add_moves(
        Move(entry, key, before[key], after[key]) for key in after if after[key] != before[key] == known.get(key)
    )


def _owner(change: Change, state: ClassState) -> str:
    who = state.roll.by_any_id.get(change.student)
    return who.id if who else change.student


def _causes(state: ClassState, settled: int) -> tuple[dict[str, int], int, int]:
    """Among the entries after `settled`: the last about each student, the last about everybody, and the very last."""
    history: History = state.history
    recent: Sequence[Change] = [each for each in history.changes if each.entry > settled]
    by_student, for_all = {}, 0
    for change in recent:
        for each in history.subjects([change]):
            by_student[_owner(each, state)] = change.entry
            for_all = change.entry if each.is_for_all and not (for_all and isinstance(each, Baseline)) else for_all
    return by_student, for_all, recent[-1].entry if recent else 0
