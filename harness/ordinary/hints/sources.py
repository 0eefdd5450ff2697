"""Reads the file that `msweep hint` is given, whichever kind it is."""

from pathlib import Path
from typing import TYPE_CHECKING

from harness.ordinary.hints.board import Board
from harness.ordinary.hints.position_files import parse_position
from harness.support.errors import InputError
from harness.support.text import MIB, decode, read_bytes, size_in_words

if TYPE_CHECKING:
    from harness.ordinary.hints.screenshot.reader import Screenshot

PICTURE_LIMIT, TEXT_LIMIT = 64 * MIB, MIB

_PNG_OR_JPEG = (b"\x89PNG", b"\xff\xd8\xff")
_OTHER_PICTURES = {".avif", ".bmp", ".gif", ".heic", ".jxl", ".svg", ".tif", ".tiff", ".webp"}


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
