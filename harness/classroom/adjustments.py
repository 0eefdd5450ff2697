"""The rows of the staff's sheets as decisions, which replace those of the sheets before."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from harness.classroom.adjust_sheet import SheetRow
from harness.classroom.attempts import Store
from harness.classroom.choosing import picked_files
from harness.classroom.course import Course, Identity
from harness.classroom.decisions import ADJUST, COMMENT, PICK, check_decision, most_for_style
from harness.classroom.folder import HISTORY, ClassFolder
from harness.classroom.history import Decision, in_force, writing
from harness.classroom.records import StudentRecord
from harness.classroom.roll import Finder, Roll
from harness.model.scores import STYLE
from harness.support.errors import InputError

# A student's record as it will be once the downloads are in, and where its files are.
RecordFinder = Callable[[Identity], tuple[StudentRecord, Store]]


def decisions_of(rows: Iterable[SheetRow], roll: Roll, course: Course, record_of: RecordFinder) -> list[Decision]:
    """Refuses a row that would have no effect, since a penalty must not vanish with a slip of the finger."""
    finder, decisions = Finder(roll), []
    only_once: dict[tuple[str, str, str], tuple[Decision, str]] = {}
    for row in rows:
        try:
            who = finder.find(row.id)
            if row.part and course.named_parts and row.part not in course.named_parts:
                raise InputError(f"{row.part} is not among the parts named by --part")
            for each in _of_a_row(row, who, course, record_of):
                check_decision(each, course.rubric, 0)
                if each.kind in (PICK, STYLE):
                    earlier, place = only_once.setdefault((who.id, each.kind, each.part), (each, row.place))
                    if earlier.values != each.values:
                        what = "chose another file" if each.kind == PICK else "gave other style points"
                        raise InputError(f"an earlier row {what} for {each.part or 'all parts'} of {row.id} ({place})")
                decisions.append(each._replace(from_sheet=True))
        except InputError as error:
            raise InputError(f"{row.place}: {error}") from None
    return decisions


def _of_a_row(row: SheetRow, who: Identity, course: Course, record_of: RecordFinder) -> list[Decision]:
    found = []
    if row.has_points:
        found.append(Decision(who.id, ADJUST, row.part, {"points": row.points, "percent": row.percent}))
    if row.style is not None:
        found.append(
            Decision(who.id, STYLE, row.part or _part_with_style(course), {"points": row.style}, attempt=who.attempt)
        )
    if row.file or row.attempt:
        found.append(_pick(row, *record_of(who), course))
    first, *rest = found or [Decision(who.id, COMMENT, row.part)]
    return [first._replace(comment=row.comment), *rest]


def _part_with_style(course: Course) -> str:
    kinds = course.rubric.parts_named(course.parts)
    names = [kind.name for kind in kinds if most_for_style(kind)]
    if names[1:]:
        raise InputError(f"say which part the style points are for: {' or '.join(names)}")
    return names[0] if names else kinds[0].name


def _pick(row: SheetRow, record: StudentRecord, store: Store, course: Course) -> Decision:
    values: dict[str, object] = {"file": row.file} if row.file else {}
    if row.attempt > len(record.attempts):
        raise InputError(f"{row.id} has no attempt {row.attempt}, only {len(record.attempts)}")
    if row.attempt:
        values |= {"attempt": record.attempts[row.attempt - 1].key, "number": row.attempt}
    pick = Decision(record.id, PICK, row.part, values)
    picked_files(pick, record, course, store)
    return pick


def replace_sheets(folder: ClassFolder, rows: Sequence[Decision], author: str) -> None:
    """A row that has not changed keeps its place in the history, so it overrides nothing that was decided since."""
    if rows or (folder.path / HISTORY).exists():
        with writing(folder.path / HISTORY) as history:
            # A row that a person has undone is still among these, so the same sheet does not bring it back.
            before = in_force([each for each in history.entries() if each.from_sheet])
            gone = _without(before, rows)
            undone = [each.undone("it is no longer in the sheets")._replace(from_sheet=True) for each in gone]
            history.append([*undone, *_without(rows, before)], author)


def _without(decisions: Sequence[Decision], others: Sequence[Decision]) -> Iterator[Decision]:
    """Two equal rows count twice."""
    counts = Counter(each.content for each in others)
    for each in decisions:
        counts[each.content] -= 1
        if counts[each.content] < 0:
            yield each
