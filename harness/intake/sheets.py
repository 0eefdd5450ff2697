"""A table as spreadsheets save it: any separator, a `sep=` line, title rows, empty rows and cells of several lines."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from harness.support.errors import InputError
from harness.support.text import MIB, read_text

_LARGEST_SHEET = 16 * MIB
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


def read_table(path: Path, is_heading: Callable[[list[str]], bool], example_heading: str) -> Table:
    """The heading is the first row that `is_heading` accepts under any separator, and that separator is the file's."""
    lines = [f"{line}\n" for line in read_text(path, _LARGEST_SHEET).split("\n")]
    stated = _STATED_SEPARATOR.match(lines[0])
    filled = (index for index, line in enumerate(lines) if _HAS_CONTENT.search(line))
    starts = list(islice(filled, bool(stated), _MOST_TITLE_ROWS + 2))
    for count, start in enumerate(starts):
        for separator in (stated[1] if stated else "") + _SEPARATORS:
            heading = _row_at(path, lines, start, separator)
            if len(heading.cells) <= _MOST_COLUMNS and is_heading(heading.cells):
                titles = [_row_at(path, lines, above, separator) for above in starts[:count]]
                rows = (row for row in islice(_rows(path, lines, start, separator), 1, None) if any(row.cells))
                return Table(titles, heading, [_fitted(path, row, heading, separator) for row in rows])
    raise InputError(f"{path} needs a heading row such as: {example_heading}")


def _row_at(path: Path, lines: Sequence[str], start: int, separator: str) -> Row:
    """It has no cells if it cannot be read, as happens to a good row under another separator than its own."""
    with suppress(InputError, StopIteration):
        return next(_rows(path, lines, start, separator))
    return Row(start + 1, [])


def _rows(path: Path, lines: Sequence[str], start: int, separator: str) -> Iterator[Row]:
    reader = csv.reader(chain(islice(lines, start, None), [_END]), delimiter=separator, skipinitialspace=True)
    line = start + 1
    try:
        for cells in reader:
            if start + reader.line_num > len(lines):
                if cells != [_END]:
                    raise InputError(f"{path}, line {line}: a quotation mark is never closed")
                return
            yield Row(line, [cell.strip() for cell in cells])
            line = start + reader.line_num + 1
    except csv.Error:
        raise InputError(f"{path}, line {line}: a cell is too long, or a quotation mark is never closed") from None


def _fitted(path: Path, row: Row, heading: Row, separator: str) -> Row:
    width = len(heading.cells)
    if any(row.cells[width:]):
        raise InputError(
            f"{path}, line {row.line}: there are more cells than headings. "
            f"Put quotation marks around a cell that holds {separator!r}"
        )
    return row._replace(cells=row.cells[:width])
