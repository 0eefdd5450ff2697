"""Findings on style for a terminal, where they get only the room that faults leave."""

from collections.abc import Sequence

from harness.model.style import Finding
from harness.support.terminal import Paint
from harness.support.text import plural

_MOST_SHOWN = 4


def style_lines(findings: Sequence[Finding], paint: Paint, has_room: bool, in_full: bool) -> list[str]:
    if not findings:
        return []
    count = plural(len(findings), "note")
    if not (has_room or in_full):
        return [paint(f"Style: {count}, at no cost; --html lists {'them' if findings[1:] else 'it'}.", "dim")]
    # The first of each item comes before any second.
    firsts = {finding.item: finding for finding in reversed(findings)}
    shown = sorted(findings, key=lambda each: firsts[each.item] is not each)[: None if in_full else _MOST_SHOWN]
    lines = [f"  {finding.place}: {finding.message}" for finding in findings if finding in shown]
    if more := len(findings) - len(shown):
        lines.append(f"  ... and {more} more, which --html lists.")
    return ["", paint("Style (these notes change no score):", "dim"), *lines]
