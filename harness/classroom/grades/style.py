"""What staff made of one part's style: its items, its marks, its points, and whether they still fit the file.

Points are either typed, in a sheet or in the review app, or counted from the items. Whichever was decided last holds.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from harness.classroom.decisions import kinds
from harness.classroom.decisions.anchors import digest_of_source, lines_in, place_of
from harness.classroom.decisions.kinds import Decision, FileChoice, Item, Reviewed, StylePoints, StyleRuling
from harness.classroom.store.log import all_of
from harness.model.kind import Kind
from harness.model.parts import Part
from harness.model.style import Mark, StyleItem


class StyleReview(NamedTuple):
    # The decision that typed the points or had them counted. Without one, no points are awarded.
    ruling: StyleRuling | None = None
    points: float | None = None
    # What the items leave of the part's style points.
    counted: float = 0
    marks: tuple[Mark, ...] = ()
    # Why a person should look again, if they should.
    doubt: str = ""

    @property
    def is_typed(self) -> bool:
        return isinstance(self.ruling, StylePoints)


def items_in_force(kind: Kind, decisions: Sequence[Decision]) -> dict[str, StyleItem]:
    """The part's style items by key: the rubric's, with what staff have added and changed."""
    items = {item.key: item for item in kind.style_items}
    for each in all_of(decisions, Item):
        if each.part == kind.name and (each.is_new or each.key in items):
            old = items.get(each.key, StyleItem(each.key, "", 0))
            points = old.points if each.points is None else each.points
            items[each.key] = StyleItem(each.key, each.title or old.title, points)
    return items


def ruling_on(decisions: Sequence[Decision], part: str) -> StyleRuling | None:
    """The decision that sets the part's style points. A review that only confirms typed points does not count."""
    own = (each for each in reversed(all_of(decisions, StyleRuling)) if each.part == part)
    return next((each for each in own if not _kept_by(each)), None)


def _kept_by(ruling: StyleRuling) -> int:
    return ruling.keeps if isinstance(ruling, Reviewed) else 0


def review_of(kind: Kind, part: Part, decisions: Sequence[Decision], seen_in: Sequence[str]) -> StyleReview:
    """The state of a part's style. `seen_in` are the keys of the attempts and regraded files with this source."""
    most, ruling = kinds.most_for_style(kind), ruling_on(decisions, part.name)
    made = [each for each in all_of(decisions, kinds.Mark) if each.part == part.name]
    if not made and not ruling:
        return StyleReview(counted=most)
    marks = list(_marks(kind, part, made, decisions))
    counted = round(max(0, most - sum(mark.points for mark in marks)), 9)
    if not isinstance(ruling, Reviewed) or not part.has_program:
        marks = [mark._replace(points=0) for mark in marks]
    if not ruling:
        return StyleReview(None, None, counted, tuple(marks))
    points = min(ruling.points, most) if isinstance(ruling, StylePoints) else counted if part.has_program else 0
    confirmations = [each for each in all_of(decisions, Reviewed) if each.keeps == (ruling.origin or ruling.number)]
    doubt = ""
    if part.has_program and _has_changed([ruling, *confirmations][-1], part, decisions, seen_in):
        doubt = "the file has changed since it was reviewed"
    elif isinstance(ruling, Reviewed) and not set(_items_gone(marks)) <= set(ruling.without):
        doubt = "an item that it was given is no longer listed"
    return StyleReview(ruling, points, counted, tuple(marks), doubt)


def confirmation(review: StyleReview, part: Part, student: str, by_items: bool = False) -> Reviewed:
    """The decision that staff have read this very file. Typed points stay, unless `by_items`."""
    typed = review.ruling if review.is_typed and not by_items else None
    return Reviewed(
        student=student,
        part=part.name,
        source=digest_of_source(part.source),
        keeps=typed.origin or typed.number if typed else 0,
        without=_items_gone(review.marks),
    )


def _items_gone(marks: Sequence[Mark]) -> tuple[str, ...]:
    return tuple(sorted({mark.item for mark in marks if mark.item and not mark.title}))


def _has_changed(look: StyleRuling, part: Part, decisions: Sequence[Decision], seen_in: Sequence[str]) -> bool:
    if look.source:
        return look.source != digest_of_source(part.source)
    # A sheet does not say which file it means, so it is taken to mean the one that counted then.
    chosen = kinds.latest(decisions, FileChoice, part.name)
    if chosen and (chosen.origin or chosen.number) > (look.origin or look.number):
        return not (chosen.sheet and chosen.entry == look.entry)
    return not chosen and set(seen_in).isdisjoint(look.seen)


def _marks(kind: Kind, part: Part, made: Sequence[kinds.Mark], decisions: Sequence[Decision]) -> Iterator[Mark]:
    """The marks to show, those on the whole file first and then by line. One whose item is gone costs nothing."""
    lines, digest, items = lines_in(part.source), digest_of_source(part.source), items_in_force(kind, decisions)
    placed = [(place_of(each.anchor, lines, digest), each) for each in made]
    unpaid = dict(items)
    for place, each in sorted(placed, key=lambda pair: pair[0] or (0, 0)):
        key = each.item
        title, points = items[key].title if key in items else "", unpaid.pop(key).points if key in unpaid else 0
        lost_line = "" if place else each.anchor.quote or "(a blank line)"
        yield Mark(each.number, key, title, points, each.comment, *(place or (0, 0)), lost_line)
