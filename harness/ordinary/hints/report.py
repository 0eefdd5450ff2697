"""Advice as text, JSON or a page."""

import json
from pathlib import Path

import click

from backend.field import Square
from harness.ordinary.hints.advice import Advice, State
from harness.ordinary.hints.board import COUNTS, FLAG
from harness.ordinary.hints.phrases import percent, place, whole_percent
from harness.support.text import plural

_LEGEND = (
    "23% chance of a mine   ok safe   * mine   > best move\nF right flag   F! wrong flag   F23 flag at 23%   . empty"
)


def headline(advice: Advice) -> str:
    board = advice.board
    flags = board.symbols.count(FLAG)
    return f"{board.width}x{board.height}, {plural(board.total_mines, 'mine')}, {plural(flags, 'flag')}"


def as_text(advice: Advice) -> str:
    """With colour codes, for `click.echo` to keep or strip."""
    board = advice.board
    grid = [click.style("    " + "".join(f"{column:3} " for column in range(board.width)).rstrip(), dim=True)]
    for row in range(board.height):
        cells = (_text_cell(advice, row * board.width + column) for column in range(board.width))
        grid.append(click.style(f"{row:3} ", dim=True) + "".join(cells).rstrip())
    moves = ["Sure moves, as (row, column):", *(f"  {advice.describe(move)}" for move in advice.moves)]
    playing = advice.state is State.PLAYING
    paragraphs = [
        [headline(advice), *advice.notes()],
        grid,
        [_LEGEND] * playing,
        moves if advice.moves else ["There is no sure move."] * (playing and advice.exact),
        advice.flag_warnings(),
        [click.style(advice.verdict(), bold=True)],
    ]
    return "\n\n".join("\n".join(lines) for lines in paragraphs if lines)


def _text_cell(advice: Advice, square: Square) -> str:
    symbol, chance = advice.board.symbols[square], advice.chances[square]
    if square in advice.wrong_flags:
        label, colour = "F!", "magenta"
    elif chance is None or advice.state is not State.PLAYING:
        return f"  {'.' if symbol == '0' else symbol} "
    elif chance in (0, 1):
        label, colour = ("ok", "green") if chance == 0 else (FLAG if symbol == FLAG else "*", "red")
    else:
        label, colour = f"F{whole_percent(chance)}" if symbol == FLAG else f"{whole_percent(chance)}%", "yellow"
    best = square == advice.best
    after = " " * (len(label) == 1)
    label = ">" * best + label
    return " " * (4 - len(label + after)) + click.style(label, fg=colour, reverse=best) + after


def as_json(advice: Advice) -> str:
    board, playing = advice.board, advice.state is State.PLAYING

    def pairs(squares: list[Square]) -> list[tuple[int, int]]:
        return [divmod(square, board.width) for square in squares]

    chances = [advice.chances[start : start + board.width] for start in range(0, len(board.symbols), board.width)]
    moves = [
        {
            "action": "flag" if move.mined else "open",
            "squares": pairs(move.squares),
            "reason": move.reason.name.lower().replace("_", "-"),
            "counts": pairs(move.counts),
            "message": advice.describe(move),
        }
        for move in advice.moves
    ]
    return json.dumps(
        {
            "format": 1,
            "grid": board.rows,
            "probabilities": chances if playing else None,
            "best": None if advice.best is None else divmod(advice.best, board.width),
            "mines": board.total_mines,
            "state": advice.state.value,
            "exact": advice.exact,
            "moves": moves,
            "wrong_flags": pairs(sorted(advice.wrong_flags)),
            "notes": advice.notes(),
        }
    )


def as_html(advice: Advice, name: str) -> str:
    from harness.support.pages import render_page

    board = advice.board
    reasons: dict[Square, str] = {}
    for move in advice.moves:
        reasons |= dict.fromkeys(move.squares, advice.describe(move))
    cells = [_page_cell(advice, square, reasons.get(square)) for square in range(len(board.symbols))]
    rows = [cells[start : start + board.width] for start in range(0, len(cells), board.width)]
    return render_page(
        Path(__file__).with_name("page.html"), name=name, headline=headline(advice), advice=advice, rows=rows
    )


def _page_cell(advice: Advice, square: Square, reason: str | None) -> dict[str, object]:
    symbol, chance = advice.board.symbols[square], advice.chances[square]
    title = place(square, advice.board.width)
    if square in advice.wrong_flags:
        kind, label = "wrong", "\u2691\u2717"
    elif symbol in COUNTS:
        kind, label = "count", symbol.strip("0")
    elif chance is None or advice.state is not State.PLAYING:
        kind, label = "closed", {FLAG: "\u2691", "*": "\u2739", "?": "?"}.get(symbol, "")
    elif chance in (0, 1):
        kind, label = ("safe", "\u2713") if chance == 0 else ("mine", "\u2691" if symbol == FLAG else "\u2739")
    else:
        kind, label = "chance", "\u2691" * (symbol == FLAG) + f"{whole_percent(chance)}%"
    if chance is not None and advice.best is not None:
        title = reason or f"{title}: {percent(chance)}"
    return {"kind": kind, "label": label, "title": title, "chance": chance, "best": square == advice.best}
