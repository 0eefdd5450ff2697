"""The staff's sheets as changes for the log. A sheet adds to the others, and replaces its namesake."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from harness.classroom.checks import part_with_style
from harness.classroom.decisions.kinds import Adjust, Comment, Decision, Pick, StylePoints
from harness.classroom.decisions.settings import Sheet
from harness.classroom.grades.state import ClassState
from harness.classroom.inputs.sheet_file import SheetRow, read_sheet
from harness.classroom.store.log import Change, all_of
from harness.support.errors import InputError
from harness.support.text import plural


def sheet_changes(paths: Sequence[Path], drops_others: bool, state: ClassState) -> list[Change]:
    """The sheets as changes. An unchanged row keeps its place in the order, so it overrides nothing newer."""
    by_name: dict[str, Path] = {}
    for path in paths:
        if by_name.setdefault(path.name.casefold(), path).resolve() != path.resolve():
            raise InputError(f"two sheets are called {path.name}, and one would replace the other. Rename one")
    dropped = [sheet for name, sheet in state.sheets.items() if drops_others and sheet.rows and name not in by_name]
    going = {*by_name, *(sheet.name.casefold() for sheet in dropped)}
    old: dict[Decision, list[Decision]] = defaultdict(list)
    for each in state.decisions:
        if each.sheet.casefold() in going:
            old[_as_now(each, state)].append(each)
    changes: list[Change] = [Sheet(name=sheet.name) for sheet in dropped]
    for name, path in by_name.items():
        sheet, rows = _read(path, state)
        rows = [_carried(row, old[row].pop(0)) if old[row] else row for row in rows]
        before = [each.origin or each.number for each in state.decisions if each.sheet.casefold() == name]
        if state.sheets.get(name) != sheet or sorted(row.origin for row in rows) != before:
            changes += [replace(sheet, replaces=bool(before)), *rows]
    return changes


def _as_now(row: Decision, state: ClassState) -> Decision:
    """Brings a row's student id up to date, since an absent student may get another id once they hand in."""
    who = state.roll.by_any_id.get(row.student)
    return replace(row, student=who.id) if who else row


def _carried(row: Decision, old: Decision) -> Decision:
    return replace(old, sheet=row.sheet, place=row.place, origin=old.origin or old.number)


def _read(path: Path, state: ClassState) -> tuple[Sheet, list[Decision]]:
    found = read_sheet(path, state.roll.students, [kind.name for kind in state.course.rubric.kinds])
    decisions, only_once = [], dict[tuple[str, str, str], Decision]()
    for row in found.rows:
        try:
            for each in _decisions_of(row, state):
                decisions.append(each := replace(each, sheet=path.name, place=row.place))
                if isinstance(each, Pick | StylePoints):
                    earlier = only_once.setdefault((each.student, each.kind, each.part), each)
                    if replace(earlier, comment=each.comment) != each:
                        what = "chose another file" if isinstance(each, Pick) else "gave other style points"
                        whose = f"{each.part or 'all parts'} of {row.id}"
                        raise InputError(f"an earlier row {what} for {whose} ({earlier.place})")
        except InputError as error:
            raise InputError(f"{row.place}: {error}") from None
    rows = list(_without_the_undone(decisions, path.name, state))
    if undone := len(decisions) - len(rows):
        found.remarks.append(f"Left out of {path.name}, since staff undid it: {plural(undone, 'row')}.")
    return Sheet(name=path.name, rows=len(found.rows), remarks=tuple(found.remarks)), rows


def _decisions_of(row: SheetRow, state: ClassState) -> list[Decision]:
    student, found = state.roll.find(row.id).id, list[Decision]()
    if row.points is not None or row.percent is not None:
        found.append(Adjust(student=student, part=row.part, points=row.points or 0, percent=row.percent))
    if row.style is not None:
        found.append(StylePoints(student=student, part=row.part or part_with_style(state.course), points=row.style))
    if row.file or row.attempt:
        found.append(Pick(student=student, part=row.part, file=row.file, attempt_number=row.attempt))
    first, *rest = found or [Comment(student=student, part=row.part)]
    return [replace(first, comment=row.comment), *rest]


def _without_the_undone(rows: Sequence[Decision], name: str, state: ClassState) -> Iterator[Decision]:
    """Leaves out the rows that staff have undone one by one, so that the same sheet does not bring them back."""
    history, name = state.history, name.casefold()
    sheets = (each for each in all_of(state.settings, Sheet) if each.is_unnamed or each.name.casefold() == name)
    versions = {(each.entry, each.name.casefold()) for each in sheets}
    gone = all_of(map(history.change, history.undone), Decision)
    undone = Counter(_as_now(each, state) for each in gone if (each.entry, each.sheet.casefold()) in versions)
    for row in rows:
        undone[row] -= 1
        if undone[row] < 0:
            yield row
