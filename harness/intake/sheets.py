"""A table as spreadsheets save it: .xlsx or any separator, a `sep=` line, title rows, empty rows and tall cells."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from harness.intake.workbooks import is_workbook, worksheets
from harness.support.errors import InputError
from harness.support.text import MIB, decode, read_bytes, size_in_words

LARGEST_SHEET = 16 * MIB
_SEPARATORS = ",;\t|"
_STATED_SEPARATOR = re.compile(r'"?sep=([^\w"])', re.IGNORECASE)
_MOST_TITLE_ROWS, _MOST_COLUMNS = 20, 16_384
_HAS_CONTENT = re.compile(rf'[^\s"{_SEPARATORS}]')
# Follows the last line. It ends up inside a cell only if that cell swallowed all the rows after it.
_END = "\ufffe"


class Row(NamedTuple):
    # Where it starts in the file, counting from 1.
    line: int
    # Without spaces around them.
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


class Table(NamedTuple):
    titles: list[Row]
    heading: Row
    # None of them is empty, or has more cells than the heading.
    rows: list[Row]
    # Empty for a workbook.
    separator: str = ""


# Is given a row and the next one that holds anything.
HeadingTest = Callable[[list[str], list[str]], bool]


def read_table(path: Path, is_heading: Callable[[list[str]], bool], example_heading: str) -> Table:
    table = find_table(read_bytes(path, LARGEST_SHEET), str(path), lambda cells, _: is_heading(cells))
    if table is None:
        raise InputError(f"{path} needs a heading row such as: {example_heading}")
    return table


def find_table(data: bytes, name: str, is_heading: HeadingTest) -> Table | None:
    """The heading is the first row that `is_heading` accepts under any separator, and that separator is the file's."""
    if len(data) > LARGEST_SHEET:
        raise InputError(f"{name} is larger than the limit of {size_in_words(LARGEST_SHEET)}")
    if is_workbook(data):
        return _in_workbook(data, name, is_heading)
    lines = [f"{line}\n" for line in decode(data, name).split("\n")]
    stated = _STATED_SEPARATOR.match(lines[0])
    filled = (index for index, line in enumerate(lines) if _HAS_CONTENT.search(line))
    starts = list(islice(filled, bool(stated), _MOST_TITLE_ROWS + 3))
    for count, start in enumerate(starts[: _MOST_TITLE_ROWS + 2 - bool(stated)]):
        for separator in (stated[1] if stated else "") + _SEPARATORS:
            heading = _row_at(name, lines, start, separator)
            below = _row_at(name, lines, starts[count + 1], separator).cells if count + 1 < len(starts) else []
            if len(heading.cells) <= _MOST_COLUMNS and is_heading(heading.cells, below):
                titles = [_row_at(name, lines, above, separator) for above in starts[:count]]
                rows = (row for row in islice(_rows(name, lines, start, separator), 1, None) if any(row.cells))
                return Table(titles, heading, [_fitted(name, row, heading, separator) for row in rows], separator)
    return None


def _in_workbook(data: bytes, name: str, is_heading: HeadingTest) -> Table | None:
    tables = {}
    for title, numbered in worksheets(data, name).items():
        rows = [Row(*row) for row in numbered]
        for count, heading in enumerate(rows[: _MOST_TITLE_ROWS + 2]):
            if is_heading(heading.cells, rows[count + 1].cells if count + 1 < len(rows) else []):
                # As in the CSV that a spreadsheet would save, a column may lack a heading.
                blanks = [""] * (max(len(row.cells) for row in rows[count:]) - len(heading.cells))
                tables[title] = Table(rows[:count], Row(heading.line, heading.cells + blanks), rows[count + 1 :])
                break
    filled = [title for title, table in tables.items() if table.rows] or list(tables)[:1]
    if len(filled) > 1:
        raise InputError(f"{name} has a table in both {filled[0]!r} and {filled[1]!r}. Save each as a file of its own")
    return tables[filled[0]] if filled else None


def _row_at(name: str, lines: Sequence[str], start: int, separator: str) -> Row:
    """It has no cells if it cannot be read, as happens to a good row under another separator than its own."""
    with suppress(InputError, StopIteration):
        return next(_rows(name, lines, start, separator))
    return Row(start + 1, [])


def _rows(name: str, lines: Sequence[str], start: int, separator: str) -> Iterator[Row]:
    reader = csv.reader(chain(islice(lines, start, None), [_END]), delimiter=separator, skipinitialspace=True)
    line = start + 1
    try:
        for cells in reader:
            if start + reader.line_num > len(lines):
                if cells != [_END]:
                    raise InputError(f"{name}, line {line}: a quotation mark is never closed")
                return
            yield Row(line, list(map(str.strip, cells)))
            line = start + reader.line_num + 1
    except csv.Error:
        raise InputError(f"{name}, line {line}: a cell is too long, or a quotation mark is never closed") from None


def _fitted(name: str, row: Row, heading: Row, separator: str) -> Row:
    width = len(heading.cells)
    if len(row.cells) <= width:
        return row
    if any(row.cells[width:]):
        raise InputError(
            f"{name}, line {row.line}: there are more cells than headings. "
            f"Put quotation marks around a cell that holds {separator!r}"
        )
    return row._replace(cells=row.cells[:width])
