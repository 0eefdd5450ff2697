"""Changing cells of a saved table, and no other byte of it."""

import csv
import io
import re
from collections.abc import Mapping

from harness.intake.sheets import Table
from harness.support.text import text_and_encoding

# The line ends that support.text.tidy counts as one.
_LINE_END = re.compile(r"\r{0,3}\n|\r")
# The spaces and invisible characters that reading passes over before a quotation mark.
_PADDING = "[ \u00a0\u00ad\u2000-\u200b\u200e\u200f\u202f\u205f\u2060\u3000\ufeff]*"


def with_cells(data: bytes, name: str, table: Table, place: int, cells: Mapping[int, str]) -> bytes:
    """`cells` are by their row's line, and need no quoting. A workbook becomes CSV, since no system imports one."""
    if not table.separator:
        return _as_csv(table, place, cells)
    text, encoding = text_and_encoding(data, name)
    byte_order_mark = data.removesuffix(text.encode(encoding))
    starts = [0, *(found.end() for found in _LINE_END.finditer(text))]
    cell = re.compile(rf'(?P<quoted>{_PADDING}"[^"]*(?:""[^"]*)*")?[^{re.escape(table.separator)}\r\n\x00\x1a]*')
    pieces, copied = [], 0
    for line, value in sorted(cells.items()):
        found, left = cell.match(text, starts[line - 1]), place
        assert found
        while left and text.startswith(table.separator, found.end()):
            found, left = cell.match(text, found.end() + 1), left - 1
            assert found
        # A row may stop short of the column.
        pieces.append(text[copied : found.end()] + table.separator * left if left else text[copied : found.start()])
        pieces.append(f'"{value}"' if found["quoted"] else value)
        copied = found.end()
    return byte_order_mark + "".join([*pieces, text[copied:]]).encode(encoding)


def _as_csv(table: Table, place: int, cells: Mapping[int, str]) -> bytes:
    text = io.StringIO()
    columns = range(len(table.heading.cells))
    csv.writer(text).writerows(
        [cells[row.line] if column == place and row.line in cells else row.cell(column) for column in columns]
        for row in [table.heading, *table.rows]
    )
    return text.getvalue().encode(errors="backslashreplace")
