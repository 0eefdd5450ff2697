"""The pieces of a text report: wrapped sentences, and source lines with their carets."""

import textwrap
import unicodedata
from collections.abc import Iterable

from harness.model.parts import Diagnostic, Part
from harness.support.terminal import Paint, plain
from harness.support.text import one_line, printable

WIDTH = 80

_WIDEST_LINE = 100
_WIDEST_LISTED_LINE = 300
_BLANKS = str.maketrans({" ": "·", "\t": "→", "\n": "↵"})
_COLOURS = {"error": "red", "warning": "yellow", "note": "cyan"}


def indented(lines: Iterable[str]) -> list[str]:
    return [line and f"  {line}" for line in lines]


def wrapped(*sentences: str) -> list[str]:
    paragraphs = printable("\n".join(sentences)).split("\n")
    return [line for each in paragraphs for line in textwrap.wrap(each, WIDTH - 2, break_on_hyphens=False)]


def clipped(line: str) -> str:
    return printable(line[:_WIDEST_LISTED_LINE].expandtabs()).rstrip() + ("…" if line[_WIDEST_LISTED_LINE:] else "")


def _display_width(text: str) -> int:
    return sum(
        0 if unicodedata.combining(each) else 2 if unicodedata.east_asian_width(each) in "WF" else 1 for each in text
    )


def quoted_line(
    part: Part, line: int | None, column: int | None = None, width: int = 1, paint: Paint = plain
) -> list[str]:
    text = part.source_line(line)
    if not text.strip():
        return []
    start = max(0, (column or 0) - _WIDEST_LINE + 20)
    text, cut = text[start : start + _WIDEST_LINE], "..." if text[start + _WIDEST_LINE :] else ""

    def shown(end: int) -> str:
        return printable(("..." if start else "") + text[:end]).expandtabs()

    lines = [f"{line:>6} | {shown(len(text)).rstrip()}{cut}"]
    if column:
        before, through = (_display_width(shown(column - 1 - start + extra)) for extra in (0, width))
        lines.append(f"{'':>6} | {' ' * before}{paint('^' * max(1, through - before), 'red')}")
    return lines


def difference_lines(expected: str, printed: str, column: int | None = None, paint: Paint = plain) -> list[str]:
    """Two lines of output with their spaces made visible, and a caret under that column of the second."""

    def shown(text: str) -> str:
        signs = text.translate(_BLANKS)
        return "".join(each if each.isprintable() else each.encode("unicode_escape").decode() for each in signs)

    sides = (("expected:", expected), ("printed: ", printed))
    lines = [f"{paint(side, 'dim')} {shown(text) or '(nothing)'}" for side, text in sides]
    if column and expected and printed:
        lines.append(" " * _display_width(f"expected: {shown(printed[: column - 1])}") + paint("^", "red"))
    return lines


def diagnostic_lines(part: Part, diagnostic: Diagnostic, paint: Paint = plain) -> list[str]:
    kind, message, line, column, width, tip, _ = diagnostic
    place = ":".join(str(each) for each in (one_line(part.file), line, column) if each)
    lines = [f"{place}: {paint(kind, _COLOURS[kind])}: {printable(message)}"]
    lines += quoted_line(part, line, column, width, paint)
    return [*lines, f"{'':>6} = tip: {printable(tip)}"] if tip else lines
