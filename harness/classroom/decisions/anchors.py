"""Where a mark stands in a source, in a form that finds the same lines in a later version of the file."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from harness.classroom.store.kept_files import digest_of
from harness.support.errors import InputError

_LONGEST_QUOTE, _MOST_CANDIDATES = 200, 200
# How many lines on each side must be the same too, at the first try and at the second.
_MARGINS = (2, 0)


class Anchor(NamedTuple):
    """The lines that a mark is on. With the defaults, it is on the whole file."""

    first: int = 0
    last: int = 0
    # The digest of the source, its first marked line, and the digests of the marked lines with each margin.
    source: str = ""
    quote: str = ""
    digests: tuple[str, ...] = ()


def digest_of_source(source: str) -> str:
    return digest_of([source.encode(errors="backslashreplace")])[:16]


def lines_in(source: str) -> list[str]:
    return source.removesuffix("\n").split("\n")


def anchor_at(source: str, first: int, last: int) -> Anchor:
    if first == last == 0:
        return Anchor()
    lines = lines_in(source)
    if not 1 <= first <= last <= len(lines):
        raise InputError(f"the file has lines 1 to {len(lines):,}, and not {first} to {last}")
    digests = tuple(_digest(lines, first, last, margin) for margin in _MARGINS)
    return Anchor(first, last, digest_of_source(source), _quote(lines[first - 1]), digests)


def place_of(anchor: Anchor, lines: Sequence[str], digest: str) -> tuple[int, int] | None:
    """The first and last of the anchor's lines in this version of the file. None if they are gone or ambiguous."""
    first, last = anchor.first, anchor.last
    if not first or anchor.source == digest:
        return first, last
    starts = (number for number, line in enumerate(lines, 1) if _quote(line) == anchor.quote)
    places = [(start, start + last - first) for start in islice(starts, _MOST_CANDIDATES + 1)]
    if len(places) > _MOST_CANDIDATES:
        return None
    for margin, wanted in zip(_MARGINS, anchor.digests, strict=True):
        found = [place for place in places if place[1] <= len(lines) and _digest(lines, *place, margin) == wanted]
        if len(found) == 1:
            return found[0]
    return None


def _quote(line: str) -> str:
    return line.strip()[:_LONGEST_QUOTE]


def _digest(lines: Sequence[str], first: int, last: int, margin: int) -> str:
    return digest_of_source("\n".join(line.strip() for line in lines[max(0, first - 1 - margin) : last + margin]))
