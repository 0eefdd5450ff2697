"""Staff's marks on their lines, for a student's feedback as text and as a page."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from harness.model.result import ScoredPart
from harness.model.style import Mark
from harness.reports import wording
from harness.reports.excerpts import clipped
from harness.support.text import one_line, printable

# A long selection is shown by this many lines from each of its ends.
_LINES_AT_AN_END = 4
_LINES_AROUND_ON_A_PAGE = 2


class MarkedLine(NamedTuple):
    number: int
    # As `coloured_lines` gives them.
    tokens: Sequence[tuple[str, str]]
    is_marked: bool
    # Those that end here.
    marks: Sequence[Mark]
    follows_a_gap: bool


def told(scored: ScoredPart) -> list[Mark]:
    """The marks that the student sees. One that two graders made alike is shown once."""
    distinct: dict[object, Mark] = {}
    for mark in scored.marks:
        distinct.setdefault((mark.item, mark.comment, mark.first_line, mark.last_line, mark.lost_line), mark)
    return [mark for mark in distinct.values() if mark.title or mark.comment]


def heading(mark: Mark) -> str:
    """Where it is, its item and what that takes."""
    first, last = mark.first_line, mark.last_line
    place = f"Line {first}" if first == last else f"Lines {first}-{last}"
    if not first:
        place = f'In an earlier version, at "{clipped(mark.lost_line)}"' if mark.lost_line else "Whole file"
    cost = f" ({wording.points(-mark.points)})" if mark.points else ""
    return f"{place}: {mark.title}{cost}" if mark.title else place


def floor_sentence(scored: ScoredPart) -> str:
    taken, most = sum(mark.points for mark in scored.marks), scored.kind.table.style_points
    return f"Style is worth {most:g}, so the items take no more than that." if round(taken, 9) > most else ""


def marked_lines(scored: ScoredPart) -> Iterator[MarkedLine]:
    from harness.support.syntax import coloured_lines

    on_lines = [mark for mark in told(scored) if mark.first_line]
    if not on_lines:
        return
    lines = coloured_lines(scored.part.source.removesuffix("\n"), scored.part.language)
    ending = defaultdict(list)
    for mark in on_lines:
        ending[mark.last_line].append(mark)
    margin = range(-_LINES_AROUND_ON_A_PAGE, _LINES_AROUND_ON_A_PAGE + 1)
    shown = {number + step for mark in on_lines for number in _ends(mark) for step in margin}
    for number in sorted(shown.intersection(range(1, len(lines) + 1))):
        is_marked = any(mark.first_line <= number <= mark.last_line for mark in on_lines)
        yield MarkedLine(number, lines[number - 1], is_marked, ending[number], number > 1 and number - 1 not in shown)


def mark_lines(scored: ScoredPart) -> list[str]:
    """Staff's marks on a part, as lines of the text feedback."""
    lines, source = [], scored.part.source.split("\n")
    for mark in told(scored):
        lines += ["", f"  {one_line(heading(mark))}"]
        numbers = _ends(mark) if mark.first_line else []
        for number in numbers:
            gap = [f"  {'...':>6}"] if number != numbers[0] and number - 1 not in numbers else []
            lines += [*gap, f"  {number:>6} | {clipped(source[number - 1])}".rstrip()]
        lines += (f"    {line}".rstrip() for line in printable(mark.comment).split("\n") if mark.comment)
    if floor := floor_sentence(scored) if lines else "":
        lines += ["", f"  {floor}"]
    return ["", f"From the course staff, on {one_line(scored.part.file)}:", *lines] if lines else []


def _ends(mark: Mark) -> list[int]:
    numbers = range(mark.first_line, mark.last_line + 1)
    return sorted({*numbers[:_LINES_AT_AN_END], *numbers[-_LINES_AT_AN_END:]})
