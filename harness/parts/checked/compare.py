"""Where a program's text first differs from the expected one, under each way to compare."""

import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from itertools import zip_longest
from typing import NamedTuple

_WORD = re.compile(r"\S+")
_NUMBER = r"[-+]?(?:[0-9]{1,400}(?:\.[0-9]{0,400})?|\.[0-9]{1,400})(?:[eE][-+]?[0-9]{1,3})?"
_NUMBER_OR_SIGN = re.compile(rf"(?P<number>{_NUMBER})|[^\W\d]+|\S")
_TRAILING = " \t\r"
_WIDEST, _LEAD = 100, 40

# An offset in the expected text, and one in the printed text.
_Offsets = tuple[int, int]


class Difference(NamedTuple):
    # Follows "the output", as in "ends before line 3".
    words: str
    tip: str
    # The two lines, cut down to what is near the difference.
    expected: str
    printed: str
    # Of the difference in `printed`, from 1.
    column: int
    # Of the printed character to blame, in the whole text. None if the text ended too soon.
    offset: int | None
    # Of the printed text, or of the expected one if that ended too soon. It counts from 1.
    line: int


def first_difference(expected: str, printed: str, mode: str = "lines", tolerance: float = 0) -> Difference | None:
    if expected == printed:
        return None
    expected = expected.removeprefix("\ufeff").replace("\r\n", "\n")
    if mode == "exact":
        offsets = None if expected == printed else (_common_start(expected, printed),) * 2
    elif mode == "lines":
        offsets = _by_lines(expected, printed)
    elif mode == "words":
        offsets = _by_tokens(_WORD, expected, printed, lambda ours, theirs: ours[0] == theirs[0])
    else:
        offsets = _by_tokens(_NUMBER_OR_SIGN, expected, printed, _within(Decimal(str(tolerance))))
    return offsets and _described(expected, printed, *offsets)


def _common_start(ours: str, theirs: str) -> int:
    unlike = (place for place, (one, other) in enumerate(zip(ours, theirs, strict=False)) if one != other)
    return next(unlike, min(len(ours), len(theirs)))


def _lines(text: str) -> Iterator[tuple[int, str]]:
    offset = 0
    for line in text.rstrip(f"{_TRAILING}\n").split("\n") if text.strip(f"{_TRAILING}\n") else ():
        yield offset, line.rstrip(_TRAILING)
        offset += len(line) + 1


def _by_lines(expected: str, printed: str) -> _Offsets | None:
    for ours, theirs in zip_longest(_lines(expected), _lines(printed)):
        # Past the end of one text, the other's first line that is not blank is the one to show.
        if not (ours and theirs):
            if (ours or theirs)[1]:
                return ours[0] if ours else len(expected), theirs[0] if theirs else len(printed)
        elif ours[1] != theirs[1]:
            same = _common_start(ours[1], theirs[1])
            return ours[0] + same, theirs[0] + same
    return None


_AreAlike = Callable[[re.Match[str], re.Match[str]], bool]


def _by_tokens(token: re.Pattern[str], expected: str, printed: str, are_alike: _AreAlike) -> _Offsets | None:
    for ours, theirs in zip_longest(token.finditer(expected), token.finditer(printed)):
        if not (ours and theirs and are_alike(ours, theirs)):
            return ours.start() if ours else len(expected), theirs.start() if theirs else len(printed)
    return None


def _within(tolerance: Decimal) -> _AreAlike:
    def are_alike(ours: re.Match[str], theirs: re.Match[str]) -> bool:
        if ours["number"] and theirs["number"]:
            return abs(Decimal(ours[0]) - Decimal(theirs[0])) <= tolerance
        return ours[0] == theirs[0]

    return are_alike


def _line_at(text: str, offset: int) -> tuple[str, int]:
    """The line with its end, and the place of `offset` in it."""
    start = text.rfind("\n", 0, offset) + 1
    return text[start : text.find("\n", offset) + 1 or None], offset - start


def _excerpt(line: str, place: int) -> tuple[str, int]:
    start = place - _LEAD if len(line) > _WIDEST and place > _LEAD else 0
    lead, tail = "…" * bool(start), "…" * (len(line) > start + _WIDEST)
    return f"{lead}{line[start : start + _WIDEST]}{tail}", place - start + len(lead)


def _described(expected: str, printed: str, ours_at: int, theirs_at: int) -> Difference:
    (ours, our_place), (theirs, place) = _line_at(expected, ours_at), _line_at(printed, theirs_at)
    number = printed.count("\n", 0, theirs_at) + 1
    # A text that stops within a line differs in that line.
    is_short = theirs_at == len(printed) and not (theirs and our_place)
    is_long = ours_at == len(expected) and not (ours and place)
    tip = ""
    if is_short:
        number = expected.count("\n", 0, ours_at) + 1
        words, theirs, place = f"ends too soon, at line {number} of what is expected" if printed else "is empty", "", 0
    elif is_long:
        words, ours = f"goes on too long, at line {number}", ""
        tip = "Print only what is asked for."
    else:
        words, tip = f"differs at line {number}, column {place + 1}", _tip(ours, theirs)
    if ours.removesuffix("\n") != theirs.removesuffix("\n") and ours.strip("\n") + theirs.strip("\n"):
        ours, theirs = (line if line == "\n" else line.removesuffix("\n") for line in (ours, theirs))
    shown, place = _excerpt(theirs, place)
    offset = None if is_short else min(theirs_at, len(printed) - 1)
    return Difference(words, tip, _excerpt(ours, our_place)[0], shown, place + 1, offset, number)


def _tip(ours: str, theirs: str) -> str:
    if ours.rstrip("\r\n") == theirs.rstrip("\r\n"):
        return "Only the end of the line differs."
    if "".join(ours.split()) == "".join(theirs.split()):
        return "Only the spacing differs."
    if ours.strip().lower() == theirs.strip().lower():
        return "Only capital and small letters differ."
    if ours.strip() and theirs.strip().endswith(ours.strip()) and not ours.strip()[0].isdigit():
        return "Something is printed before the expected text, such as a prompt."
    return ""
