"""The log in words: what each entry did, and the totals that it moved."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from harness.classroom.decisions.attempts import Attempt
from harness.classroom.decisions.kinds import Decision
from harness.classroom.decisions.settings import Setting
from harness.classroom.grades.state import ClassState
from harness.classroom.store.database import Move
from harness.classroom.store.log import Change, Undo, all_of
from harness.intake.submission import listed
from harness.support.text import one_line, plural

_MOST_CHANGES = 20


def label_of(student: str, state: ClassState) -> str:
    who = state.roll.by_any_id.get(student)
    return who.label if who else one_line(student)


def change_words(change: Change, state: ClassState, with_comment: bool = True) -> str:
    """What a change does, in words that leave out its student."""
    if isinstance(change, Undo):
        taken = [state.history.change(number) for number in change.numbers]
        subjects = list(state.history.subjects(taken))
        verb = "restored" if _depth(change, state) % 2 == 0 else "undid"
        entries = ", ".join(map(str, dict.fromkeys(each.entry for each in subjects)))
        words = f"{verb} entry {entries} ({entry_words(subjects, state, False, False)})"
    elif isinstance(change, Attempt):
        words = f"handed in {listed(change.paths) or 'no files'}"
    else:
        words = f"{change.part} {change.words()}".strip() if isinstance(change, Decision) else change.words()
    return one_line(words + (f" ({change.comment})" if change.comment and with_comment else ""))


def _is_a_detail(change: Change) -> bool:
    """Whether the log leaves the change unlisted: a download stands for its attempts, and a sheet for its rows."""
    return isinstance(change, Attempt) or (isinstance(change, Decision) and bool(change.sheet))


def _is_within(setting: Setting, tables: Sequence[str]) -> bool:
    return any(setting.key.startswith(f"{table}.") for table in tables if table != setting.whole_table)


def _depth(change: Change, state: ClassState) -> int:
    depth = 0
    while isinstance(change, Undo) and change.numbers:
        change, depth = state.history.change(change.numbers[0]), depth + 1
    return depth


def entry_words(
    changes: Sequence[Change], state: ClassState, with_names: bool = True, with_comments: bool = True
) -> str:
    shown = [each for each in changes if not _is_a_detail(each)] or changes
    # A part or case that comes or goes stands for its keys.
    tables = [each.whole_table for each in all_of(shown, Setting) if each.whole_table]
    shown = [each for each in shown if not (isinstance(each, Setting) and _is_within(each, tables))]
    found: dict[str, list[str]] = {}
    for each in shown:
        if words := change_words(each, state, with_comments):
            found.setdefault(words, []).extend([label_of(each.student, state)] * bool(each.student))
    is_named = with_names or len({each.student for each in shown}) > 1
    told = [f"{listed(names)}: {words}" if names and is_named else words for words, names in found.items()]
    return "; ".join(told[:_MOST_CHANGES]) + (
        f"; and {len(told) - _MOST_CHANGES:,} more" if told[_MOST_CHANGES:] else ""
    )


def move_words(move: Move, state: ClassState) -> str:
    return f"{label_of(move.student, state)}: {move.before or 'new'} -> {move.after or 'not listed under this id'}"


def log_lines(state: ClassState, moves: Sequence[Move], ids: Sequence[str] = ()) -> Iterator[str]:
    """The text of `msweep log`. With `ids`, it has only what concerns that student."""
    history, by_entry = state.history, dict[int, list[Move]]()
    for move in moves:
        if not ids or move.student in ids:
            by_entry.setdefault(move.entry, []).append(move)
    for number, changes in history.entries.items():
        own = [each for each in changes if any(one.student in ids for one in history.subjects([each]))]
        if ids and not own and number not in by_entry:
            continue
        first, undos = changes[0], [history.undone.get(each.number) for each in own or changes]
        words = entry_words([each for each in changes if not ids or each in own or not each.student], state)
        gone = sorted({each.entry for each in undos if each})
        undone = f" [{'undone' if all(undos) else 'partly undone'} by {', '.join(map(str, gone))}]" if gone else ""
        yield f"{number}. {first.time[:16].replace('T', ' ')} UTC, {first.author}: {words or 'the defaults'}{undone}"
        inner = [each for each in own if _is_a_detail(each)]
        yield from (f"     {change_words(each, state)}" for each in inner)
        yield from (f"     {line}" for line in _move_lines(by_entry.get(number, ()), state, not ids))


def _move_lines(moves: Iterable[Move], state: ClassState, sums_up_the_new: bool = True) -> Iterator[str]:
    new = []
    for move in moves:
        if move.before or not sums_up_the_new:
            yield move_words(move, state)
        else:
            new.append(label_of(move.student, state))
    if new:
        yield f"New: {listed(new)}."


def moved_lines(moves: Sequence[Move], state: ClassState) -> Iterator[str]:
    """The lines that end a command: each total that moved, under its cause."""
    if not any(move.before for move in moves):
        yield "No total moved."
    for number, group in groupby(sorted(moves, key=lambda move: move.entry), lambda move: move.entry):
        own = list(group)
        if count := sum(bool(move.before) for move in own):
            cause = entry_words(state.history.entries[number], state)
            yield f"{plural(count, 'total')} moved by entry {number}, {cause}:"
        yield from (f"  {line}" if count else line for line in _move_lines(own, state))
