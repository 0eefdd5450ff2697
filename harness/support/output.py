"""What a program printed."""

from collections.abc import Sequence
from typing import NamedTuple


class Printed(NamedTuple):
    moves_before: int
    text: str
    to_stderr: bool = False


def head_and_tail(printed: Sequence[Printed], most: int) -> list[Printed]:
    """Cuts output down to `most` characters, with a line in place of those left out of the middle."""
    total = sum(len(each.text) for each in printed)
    if total <= most:
        return list(printed)
    cut_from, cut_to = most // 2, total - most // 2
    kept, start = [], 0
    for each in printed:
        end = start + len(each.text)
        gap = f"\n[... {cut_to - cut_from:,} characters left out ...]\n" if start <= cut_from < end else ""
        if text := each.text[: max(0, cut_from - start)] + gap + each.text[max(0, cut_to - start) :]:
            kept.append(each._replace(text=text))
        start = end
    return kept
