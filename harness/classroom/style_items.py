"""The style items of a class: the rubric's, with what staff added and changed while grading."""

from collections.abc import Sequence

from harness.classroom.decisions import ITEM, MARK
from harness.classroom.history import Decision
from harness.model.kind import Kind
from harness.model.style import StyleItem


def items_in_force(kind: Kind, decisions: Sequence[Decision]) -> dict[str, StyleItem]:
    """By key. A change holds only what was changed, so the rest of the item still follows the rubric."""
    items = {item.key: item for item in kind.style_items}
    for each in decisions:
        if each.kind == ITEM and each.part == kind.name:
            given = {name: each.values[name] for name in StyleItem._fields if name in each.values}
            if each.values.get("is_new"):
                items[given["key"]] = StyleItem(**given)
            elif given["key"] in items:
                items[given["key"]] = items[given["key"]]._replace(**given)
    return items


def with_their_items(own: Sequence[Decision], of_the_class: Sequence[Decision]) -> list[Decision]:
    """One student's decisions, after the changes to the items that they have. Other changes leave their grade alone."""
    used = {(each.part, each.values.get("item")) for each in own if each.kind == MARK}
    changes = (each for each in of_the_class if used and each.kind == ITEM and (each.part, each.values["key"]) in used)
    return [*changes, *own]
