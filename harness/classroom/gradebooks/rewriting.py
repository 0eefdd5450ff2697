"""Some columns of a saved table, with cells of one changed and the others byte for byte."""

import csv
import io
import re
from collections.abc import Mapping, Sequence

from harness.intake.sheets import Table
from harness.support.text import text_and_encoding

# The line ends that support.text.tidy counts as one.
_LINE_END = re.compile(r"\r{0,3}\n|\r")
# The spaces and invisible characters that reading passes over before a quotation mark.
_PADDING = "[ \u00a0\u00ad\u2000-\u200b\u200e\u200f\u202f\u205f\u2060\u3000\ufeff]*"


def with_cells(
    data: bytes, name: str, table: Table, kept: Sequence[int], place: int, cells: Mapping[int, str]
) -> bytes:
    """`kept` are the columns to keep, in order, and `place` is among them. `cells` are by their row's line, and need
    no quoting. Title rows and empty rows are left out. A workbook becomes CSV, since no system imports one."""
    if not table.separator:
        return _as_csv(table, kept, place, cells)
    text, encoding = text_and_encoding(data, name)
    byte_order_mark = data[: len(data) - len(text.encode(encoding))]
    starts = [0, *(found.end() for found in _LINE_END.finditer(text))]
    pattern, ours, lines = _row_pattern(table.separator, kept), kept.index(place), []
    for row in (table.heading, *table.rows):
        found = pattern.match(text, starts[row.line - 1])
        assert found
        *saved, end = found.groups("")
        if value := cells.get(row.line):
            saved[ours] = f'"{value}"' if saved[ours].endswith('"') else value
        lines.append(table.separator.join(saved) + end)
    return byte_order_mark + "".join(lines).encode(encoding)


def _row_pattern(separator: str, kept: Sequence[int]) -> re.Pattern[str]:
    """Its groups are the kept cells and the line end. A row may stop short, so all is optional and none backtracks."""
    mark = re.escape(separator)
    cell = rf'(?:{_PADDING}"[^"]*(?:""[^"]*)*")?[^{mark}\r\n\x00\x1a]*'
    pattern, last = f"({cell})" if 0 in kept else cell, 0
    for column in filter(None, kept):
        pattern += f"(?:{mark}{cell}){{0,{column - last - 1}}}" * (column > last + 1) + f"(?:{mark}({cell}))?"
        last = column
    return re.compile(f"{pattern}(?:{mark}{cell})*({_LINE_END.pattern})?")


def _as_csv(table: Table, kept: Sequence[int], place: int, cells: Mapping[int, str]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(
        [cells[row.line] if column == place and row.line in cells else row.cell(column) for column in kept]
        for row in [table.heading, *table.rows]
    )
    return text.getvalue().encode(errors="backslashreplace")
