"""A comparison as JSON and as text for the terminal."""

from typing import Any

from harness.similarity.comparison import Comparison, Group, Pair
from harness.support.text import one_line, plural

CAUTION = "Similarity is not proof of copying. This is for staff alone, and changes no grade."
_MOST_PAIRS_OF_A_GROUP = 10


def comparison_json(comparison: Comparison, *, every_pair: bool = False) -> dict[str, Any]:
    return {
        "format": 1,
        "pairs": [_pair_json(pair) for pair in (comparison.pairs if every_pair else comparison.leading_pairs())],
        "groups": [
            {"part": each.part, "members": [member.id for member in each.members]} for each in comparison.groups
        ],
    }


def _pair_json(pair: Pair) -> dict[str, Any]:
    return {
        "part": pair.part,
        "a": pair.a.id,
        "b": pair.b.id,
        "score": pair.score,
        "flagged": pair.flagged,
        "regions": [{"a": list(region.a), "b": list(region.b)} for region in pair.regions],
        "known": pair.b_is_known,
        "reasons": pair.reasons,
    }


def headline(comparison: Comparison) -> str:
    if not comparison.pairs:
        return "No two programs of one part and language were found to compare."
    if not comparison.groups:
        return "No pair stands out from its class."
    flagged = sum(len(group.pairs) for group in comparison.groups)
    return f"Flagged: {plural(flagged, 'pair')} in {plural(len(comparison.groups), 'group')}."


def comparison_text(comparison: Comparison, *, every_pair: bool = False) -> str:
    lines = [headline(comparison)]
    for number, group in enumerate(comparison.groups, 1):
        lines += ["", *_group_lines(number, group, len(group.pairs) if every_pair else _MOST_PAIRS_OF_A_GROUP)]
    if others := [
        pair for pair in (comparison.pairs if every_pair else comparison.leading_pairs()) if not pair.flagged
    ]:
        lines += ["", "Not flagged:", *(f"{_pair_line(pair)} ({pair.part})" for pair in others)]
    return "".join(f"{one_line(line)}\n" for line in (*lines, "", CAUTION))


def _group_lines(number: int, group: Group, most: int) -> list[str]:
    lines = [f"Group {number} ({group.part}): {', '.join(member.label for member in group.members)}"]
    lines += map(_pair_line, group.pairs[:most])
    if len(group.pairs) > most:
        lines.append(f"  and {plural(len(group.pairs) - most, 'more pair')}")
    return lines


def _pair_line(pair: Pair) -> str:
    return f"  {pair.score:.2f}  {pair.a.label} and {pair.b.label}{', a known solution' if pair.b_is_known else ''}"
