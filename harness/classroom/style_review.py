"""What staff made of one part's style: its marks, its points, and whether they still fit the file.

Points are either typed, in a sheet or in the review app, or counted from the items. Whichever was decided last holds.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from harness.classroom.anchors import digest_of_source, lines_in, place_of
from harness.classroom.decisions import MARK, PICK, REGRADE, REVIEWED, latest, most_for_style
from harness.classroom.history import Decision
from harness.classroom.style_items import items_in_force
from harness.model.kind import Kind
from harness.model.marks import Mark
from harness.model.parts import Part
from harness.model.scores import STYLE


class StyleReview(NamedTuple):
    # The decision that typed the points or had them counted. Without one, no points are awarded.
    ruling: Decision | None = None
    points: float | None = None
    # What the items leave of the part's style points.
    counted: float = 0
    marks: tuple[Mark, ...] = ()
    # Why a person should look again, if they should.
    doubt: str = ""

    @property
    def is_typed(self) -> bool:
        return self.ruling is not None and self.ruling.kind == STYLE


def ruling_on(decisions: Sequence[Decision], part: str) -> Decision | None:
    """A review that keeps typed points is no ruling of its own, so it lapses with them."""
    own = (each for each in reversed(decisions) if each.kind in (STYLE, REVIEWED) and each.part == part)
    return next((each for each in own if "keeps" not in each.values), None)


def review_of(kind: Kind, part: Part, decisions: Sequence[Decision], attempt: str) -> StyleReview:
    """`decisions` are the student's, with their items. `attempt` is their newest."""
    most, ruling = most_for_style(kind), ruling_on(decisions, part.name)
    made = [each for each in decisions if each.kind == MARK and each.part == part.name]
    if not made and not ruling:
        return StyleReview(counted=most)
    marks = list(_marks(kind, part, made, decisions))
    counted = round(max(0, most - sum(mark.points for mark in marks)), 9)
    if not ruling or ruling.kind == STYLE or not part.has_program:
        marks = [mark._replace(points=0) for mark in marks]
    if not ruling:
        return StyleReview(None, None, counted, tuple(marks))
    points = min(ruling.values["points"], most) if ruling.kind == STYLE else counted if part.has_program else 0
    look = next(each for each in reversed(decisions) if each is ruling or each.values.get("keeps") == ruling.number)
    doubt = ""
    if _has_changed(look, part, decisions, attempt):
        doubt = "the file has changed since it was reviewed"
    elif ruling.kind == REVIEWED and not set(_items_gone(marks)) <= set(look.values.get("without", ())):
        doubt = "an item that it was given is no longer listed"
    return StyleReview(ruling, points, counted, tuple(marks), doubt)


def confirmation(review: StyleReview, part: Part, student: str, by_items: bool = False) -> Decision:
    """Says that a person has read this very file. Typed points stay, unless `by_items`."""
    values: dict[str, object] = {"source": digest_of_source(part.source)}
    if review.ruling and review.is_typed and not by_items:
        values["keeps"] = review.ruling.number
    if gone := _items_gone(review.marks):
        values["without"] = gone
    return Decision(student, REVIEWED, part.name, values)


def _items_gone(marks: Sequence[Mark]) -> list[str]:
    return sorted({mark.item for mark in marks if mark.item and not mark.title})


def _has_changed(look: Decision, part: Part, decisions: Sequence[Decision], attempt: str) -> bool:
    if "source" in look.values:
        return bool(look.values["source"] != digest_of_source(part.source))
    # A sheet does not say which file it means.
    chosen = latest(decisions, REGRADE, PICK, part=part.name)
    return chosen.step > look.step if chosen else look.attempt not in ("", attempt)


def _marks(kind: Kind, part: Part, made: Sequence[Decision], decisions: Sequence[Decision]) -> Iterator[Mark]:
    """Those on the whole file first, and then by line. One whose item is gone has no title, and costs nothing."""
    lines, digest, items = lines_in(part.source), digest_of_source(part.source), items_in_force(kind, decisions)
    placed = [(place_of(each.values, lines, digest), each) for each in made]
    unpaid = dict(items)
    for place, each in sorted(placed, key=lambda pair: pair[0] or (0, 0)):
        key = each.values.get("item", "")
        title, points = items[key].title if key in items else "", unpaid.pop(key).points if key in unpaid else 0
        lost_line = "" if place else each.values["quote"] or "(a blank line)"
        yield Mark(each.number, key, title, points, each.comment, *(place or (0, 0)), lost_line)
