"""The pieces of a text report that show where: a source line with a caret, and a board with marks."""

import unicodedata

from backend.field import SIDE, Field
from harness.result import Diagnostic, Fault, Part, Trial
from harness.terminal import Paint, plain
from harness.text import one_line, printable

_WIDEST_LINE = 100
_COLOURS = {"error": "red", "warning": "yellow", "note": "cyan"}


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


def diagnostic_lines(part: Part, diagnostic: Diagnostic, paint: Paint = plain) -> list[str]:
    kind, message, line, column, width, tip, _ = diagnostic
    place = ":".join(str(each) for each in (one_line(part.file), line, column) if each)
    lines = [f"{place}: {paint(kind, _COLOURS[kind])}: {printable(message)}"]
    lines += quoted_line(part, line, column, width, paint)
    return [*lines, f"{'':>6} = tip: {printable(tip)}"] if tip else lines


def board_lines(cells: str, mines: int, fault: Fault | None = None, paint: Paint = plain) -> list[str]:
    """The board as the solver saw it, with the hidden mines shown, and a key beside it."""
    field = Field(mines)
    key = ["- hidden    * hidden mine", "x flagged or guessed mine"]
    brackets: dict[int, tuple[str, str]] = {}
    if fault and fault.witness is not None:
        brackets = dict.fromkeys(fault.settled, ("<>", "green")) | {fault.witness: ("()", "green")}
        key += ["( ) the count that allowed a move", "< > the squares that it settled"]
    if fault and fault.square is not None:
        brackets[fault.square] = ("[]", "red")
        key.append("[ ] the move at fault")

    def cell(square: int) -> str:
        shown = cells[square]
        if field.is_mine(square) != (shown == "x"):
            shown = "*" if shown == "-" else "!"
        pair, colour = brackets.get(square, ("  ", ""))
        return paint(f"{pair[0]}{shown}{pair[1]}", colour)

    rows = ["".join(cell(row * SIDE + column) for column in range(SIDE)) for row in range(SIDE)]
    if any("!" in row for row in rows):
        key.insert(2, "! flag on a safe square")
    key += [""] * SIDE
    heading = "   " + "".join(f" {column} " for column in range(SIDE))
    return [
        paint(heading.rstrip(), "dim"),
        *(f"{paint(str(row), 'dim')}  {rows[row]}   {key[row]}".rstrip() for row in range(SIDE)),
    ]


def fault_board(trial: Trial, fault: Fault, paint: Paint = plain) -> list[str]:
    return (
        board_lines(fault.board, trial.mines, fault, paint)
        if fault.board and (fault.moves_before or fault.move)
        else []
    )
