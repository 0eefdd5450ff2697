"""What the rows of the staff's sheet do to each student's score."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from harness.classroom.adjust_sheet import SheetRow, as_a_spreadsheet_keeps_it
from harness.intake.submission import listed
from harness.model.scores import Result
from harness.reports.as_html import Adjustment
from harness.support.errors import InputError


def by_student(rows: Sequence[SheetRow], ids: Collection[str], parts: Collection[str]) -> dict[str, list[SheetRow]]:
    """Refuses a row that would have no effect, since a penalty must not vanish with a slip of the finger."""
    alike: dict[str, list[str]] = {}
    for each in ids:
        alike.setdefault(as_a_spreadsheet_keeps_it(each), []).append(each)
    found: dict[str, list[SheetRow]] = {}
    for row in rows:
        matches = [row.id] if row.id in ids else alike.get(as_a_spreadsheet_keeps_it(row.id), [])
        if len(matches) != 1:
            raise InputError(f"{row.place}: {'several students have' if matches else 'no student has'} the id {row.id}")
        if row.part and parts and row.part not in parts:
            raise InputError(f"{row.place}: {row.part} is not among the parts named by --part")
        earlier = found.setdefault(matches[0], [])
        if row.file and any(other.part == row.part and other.file not in ("", row.file) for other in earlier):
            raise InputError(f"{row.place}: an earlier row chose another file for {row.part} of {row.id}")
        earlier.append(row)
    return found


def waiting_lines(rows: Mapping[str, Sequence[SheetRow]], not_graded: Collection[str]) -> list[str]:
    waiting = [student for student in rows if student in not_graded]
    return [f"Adjustments count only once these are graded: {listed(waiting)}."] if waiting else []


def applied(rows: Sequence[SheetRow], result: Result) -> list[Adjustment]:
    """Each part and then the total: first the points, then every percent of that sum. Nothing goes below zero."""
    adjustments: list[Adjustment] = []
    for _, part, score, _ in result.parts:
        if score.points is not None:
            adjustments += _applied_to(score.points, [row for row in rows if row.part == part.name])
    if result.points is not None:
        total = result.points + sum(each.points for each in adjustments)
        adjustments += _applied_to(total, [row for row in rows if not row.part])
    return adjustments


def _applied_to(points: float, rows: list[SheetRow]) -> Iterator[Adjustment]:
    base = max(0.0, points + sum(row.points for row in rows))
    changes = [(row, row.points + base * row.percent / 100) for row in rows]
    # A penalty takes only what is there.
    excess = max(0.0, -points - sum(change for _, change in changes))
    for row, change in changes:
        spared = min(excess, max(0.0, -change))
        excess -= spared
        remarks = [row.comment, row.percent and f"({row.percent:+g}%)", row.file and f"({row.file} was graded)"]
        if row.points or any(remarks):
            yield Adjustment(row.part, change + spared, " ".join(str(remark) for remark in remarks if remark))
