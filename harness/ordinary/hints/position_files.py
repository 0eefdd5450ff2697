"""The files that `msweep hint` reads: a screenshot, JSMinesweeper's `.mine`, minesweepr's board or `play`'s grid."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

from harness.ordinary.hints.board import COUNTS, FLAG, QUESTION, SHOWN_MINE, UNMARKED, Board, check_size, joined_rows
from harness.ordinary.hints.phrases import place
from harness.ordinary.hints.played_text import is_from_play, read_played
from harness.support.errors import InputError
from harness.support.text import MIB, decode, one_line, plural, read_bytes, size_in_words

_HEADER = re.compile(r"([0-9]{1,9})\s*[xX\u00d7]\s*([0-9]{1,9})\s*[xX\u00d7]\s*([0-9]{1,9})")
_MINE_FILE_SYMBOLS = COUNTS + UNMARKED + FLAG + QUESTION + SHOWN_MINE
_CAPITALS = str.maketrans("fhx", "FHX")
_MINESWEEPR_SYMBOLS = {".": "0", "X": UNMARKED, "*": FLAG} | {count: count for count in COUNTS}

if TYPE_CHECKING:
    from harness.ordinary.hints.screenshot.reader import Screenshot

PICTURE_LIMIT, TEXT_LIMIT = 64 * MIB, MIB

_PNG_OR_JPEG = (b"\x89PNG", b"\xff\xd8\xff")
_OTHER_PICTURES = {".avif", ".bmp", ".gif", ".heic", ".jxl", ".svg", ".tif", ".tiff", ".webp"}


def parse_position(text: str, mines: int | None) -> Board:
    """`mines` overrides a header."""
    first, *rest = (line.strip() for line in text.strip().split("\n"))
    rows = ["".join(line.split()) for line in rest if line]
    if header := _HEADER.fullmatch(first):
        width, height, total = map(int, header.groups())
        # A first line such as 1x2x1 may also be a row of minesweepr's.
        all_alike = all(
            len(row) == len(first) and set(row.upper()) <= set(_MINESWEEPR_SYMBOLS) for row in (first, *rows)
        )
        header_fits = (width, height) == (len(first), len(rows)) and "x" not in "".join(rows)
        if header_fits or not all_alike or (not rows and mines is None):
            return _mine_file(width, height, total if mines is None else mines, rows)
    if is_from_play(text):
        return read_played(text, mines)
    if not set("".join(first.upper().split())) <= set(_MINESWEEPR_SYMBOLS):
        raise InputError(
            f"the first line, '{one_line(first[:40])}', is neither a .mine header such as 30x16x99 "
            "nor a row of minesweepr's . x * and 0 to 8, and no grid of msweep play follows"
        )
    return _minesweepr(text, mines)


def _mine_file(width: int, height: int, total: int, rows: list[str]) -> Board:
    check_size(width, height)
    if len(rows) != height:
        raise InputError(f"the header gives {plural(height, 'row')} (it is WIDTHxHEIGHTxMINES), not {len(rows)}")
    if any("I" in row or "O" in row for row in rows):
        raise InputError("I and O belong to JSMinesweeper's compressed form: write H, F, ? or a count for each square")
    symbols = joined_rows(rows, width, "the header gives").translate(_CAPITALS)
    notes = []
    if strays := list(re.finditer(f"[^{_MINE_FILE_SYMBOLS}]", symbols)):
        first = f"'{one_line(strays[0][0])}' at {place(strays[0].start(), width)}"
        notes.append(f"Read as hidden: {plural(len(strays), 'unknown symbol')}, starting with {first}.")
        symbols = re.sub(f"[^{_MINE_FILE_SYMBOLS}]", UNMARKED, symbols)
    return Board(width, total, symbols, notes=tuple(notes))


def _minesweepr(text: str, mines: int | None) -> Board:
    rows = text.split()
    if max(map(len, rows)) == 1:
        rows = ["".join(line.split()) for line in text.split("\n") if line.strip()]
    width = len(rows[0])
    check_size(width, len(rows))
    symbols = joined_rows(rows, width, "row 0 has").translate(_CAPITALS)
    for square, symbol in enumerate(symbols):
        if symbol not in _MINESWEEPR_SYMBOLS:
            raise InputError(
                f"'{one_line(symbol)}' at {place(square, width)} is not one of minesweepr's . x * and 0 to 8 "
                "(a .mine file starts with a header such as 30x16x99)"
            )
    if mines is None:
        raise InputError("minesweepr's text does not give the total of mines: add --mines N")
    known = frozenset(square for square, symbol in enumerate(symbols) if symbol == "*")
    return Board(width, mines, "".join(map(_MINESWEEPR_SYMBOLS.__getitem__, symbols)), known)


def read_board(path: Path, mines: int | None) -> "tuple[Board, Screenshot | None]":
    data = read_bytes(path, PICTURE_LIMIT)
    text = None
    if not data.startswith(_PNG_OR_JPEG):
        if path.suffix.lower() in _OTHER_PICTURES:
            raise InputError(f"{path}: a screenshot must be a PNG or a JPEG")
        if len(data) > TEXT_LIMIT:
            raise InputError(
                f"{path} is no PNG or JPEG, and larger than the limit of {size_in_words(TEXT_LIMIT)} for text"
            )
        text = decode(data, str(path))
    try:
        if text is not None:
            return parse_position(text, mines), None
        from harness.ordinary.hints.screenshot.reader import read_screenshot

        screenshot = read_screenshot(data, mines)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return screenshot.board, screenshot
