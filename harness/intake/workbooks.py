"""The cells of an .xlsx workbook, as the text that a CSV of it would hold."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime
from typing import Any

from harness.support.errors import InputError
from harness.support.text import MIB, size_in_words, tidy

_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_LARGEST_UNPACKED, _MOST_CELLS = 32 * MIB, 2_000_000
_SAVE_AGAIN = "Save it as .xlsx or CSV"
_OTHER_FORMATS = {
    "content.xml": "an OpenDocument file (.ods)",
    "xl/workbook.bin": "a binary workbook (.xlsb)",
    "Index/Document.iwa": "a Numbers document",
    "word/document.xml": "a Word document",
}
# The parts of a number format that are shown as they are.
_LITERAL = re.compile(r'"[^"]*"|\\.')


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLD_OFFICE))


def cell_name(line: int, column: int) -> str:
    """B7 for line 7 and the column at index 1."""
    letters = ""
    while column >= 0:
        letters, column = chr(ord("A") + column % 26) + letters, column // 26 - 1
    return f"{letters}{line}"


def worksheets(data: bytes, name: str) -> dict[str, list[tuple[int, list[str]]]]:
    """By the title of each visible sheet, the number and cells of every row that holds anything."""
    if data.startswith(_OLD_OFFICE):
        raise InputError(f"{name} is an old binary workbook (.xls), or has a password. {_SAVE_AGAIN}, with no password")
    try:
        _check_archive(data, name)
        with warnings.catch_warnings():
            # openpyxl warns of every feature that it would drop on saving.
            warnings.simplefilter("ignore")
            return _read(data, name)
    except (InputError, MemoryError, ImportError):
        raise
    except Exception:
        # openpyxl has no error of its own for a damaged file, and lets those of zipfile, zlib and its parsers through.
        raise InputError(f"{name} is damaged, or is not a workbook. {_SAVE_AGAIN}") from None


def _check_archive(data: bytes, name: str) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = archive.infolist()
    for member in members:
        if what := _OTHER_FORMATS.get(member.filename):
            raise InputError(f"{name} is {what}. {_SAVE_AGAIN}")
    if not any(member.filename == "[Content_Types].xml" for member in members):
        raise InputError(f"{name} is a zip archive, not a sheet")
    if sum(member.file_size for member in members) > _LARGEST_UNPACKED:
        raise InputError(f"{name} unpacks to more than the limit of {size_in_words(_LARGEST_UNPACKED)}")


def _read(data: bytes, name: str) -> dict[str, list[tuple[int, list[str]]]]:
    sheets: dict[str, list[tuple[int, list[str]]]] = {}
    count = 0
    # openpyxl gives a cell's formula or its saved value, never both.
    for (title, line, values), (_, _, formulas) in zip(_rows(data, True), _rows(data, False), strict=True):
        count += 1 + len(values)
        if count > _MOST_CELLS:
            raise InputError(f"{name} has more than the limit of {_MOST_CELLS:,} cells")
        for value, formula in zip(values, formulas, strict=True):
            # The type "str" marks a formula that came to empty text.
            if formula.data_type == "f" and value.value is None and value.data_type != "str":
                raise InputError(
                    f"{name}, cell {formula.coordinate} of {title!r}: its formula was never worked out. "
                    "Open the file in a spreadsheet and save it again"
                )
        cells = [_text(cell, name) for cell in values]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            sheets.setdefault(title, []).append((line, cells))
    return sheets


def _rows(data: bytes, saved_values: bool) -> Iterator[tuple[str, int, Any]]:
    from openpyxl import load_workbook

    with closing(load_workbook(io.BytesIO(data), read_only=True, data_only=saved_values, keep_links=False)) as book:
        sheet: Any
        for sheet in book.worksheets:
            if sheet.sheet_state == "visible":
                # Some programs state too small a size, and the rows past it would be lost.
                sheet.reset_dimensions()
                yield from ((sheet.title, line, row) for line, row in enumerate(sheet.iter_rows(), 1))


def _text(cell: Any, name: str) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, int | float):
        return _number(value, cell.number_format or "")
    # The dot keeps a cell of nothing but spaces from being refused as an empty file.
    return tidy("." + str(value).replace("_x000D_", "\r"), f"{name}, cell {cell.coordinate},")[1:].strip()


def _number(value: float, number_format: str) -> str:
    if "%" in number_format:
        return f"{value * 100 if '%' in _LITERAL.sub('', number_format) else value:.15g}%"
    # A format such as 000000 puts back the zeros that an id lost.
    return f"{value:.15g}".zfill(len(number_format) if set(number_format) == {"0"} else 0)
