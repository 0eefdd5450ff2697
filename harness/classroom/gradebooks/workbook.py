"""A table as a workbook, which Excel opens with its accents and leading zeros."""

import io
import math
import re
import zipfile
from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import zip_longest
from typing import Any

from harness.classroom.gradebooks.archives import zip_of
from harness.support.text import printable

_NO_DATE = datetime(1980, 1, 1)
_WIDEST_COLUMN = 40
# Excel reads _x0041_ as A, unless the first underscore is itself written in that way.
_LOOKS_ESCAPED = re.compile("_(?=x[0-9A-Fa-f]{4}_)")
_MAY_CHANGE_WHEN_EDITED = re.compile(r"[-=+@#0-9]")


def xlsx_bytes(rows: Iterable[Sequence[str | float | None]]) -> bytes:
    """The first row is the heading. A str stays text, whatever it looks like."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.utils import get_column_letter
    from openpyxl.writer.excel import ExcelWriter

    book = Workbook(write_only=True)
    book.properties.creator = "msweep"
    book.properties.created = book.properties.modified = _NO_DATE
    sheet = book.create_sheet("Grades")
    sheet.freeze_panes = "A2"

    def cell(value: str | float | None) -> Any:
        if not isinstance(value, str):
            return value if value is None or math.isfinite(value) else str(value)
        text = _LOOKS_ESCAPED.sub("_x005F_", printable(value))
        if not _MAY_CHANGE_WHEN_EDITED.match(text):
            return text or None
        marked = WriteOnlyCell(sheet, text)
        marked.data_type, marked.number_format = "s", "@"
        return marked

    table = list(rows)
    for number, values in enumerate(zip_longest(*table), 1):
        longest = max((len(value) for value in values if isinstance(value, str)), default=0)
        sheet.column_dimensions[get_column_letter(number)].width = min(max(longest, 7) + 2, _WIDEST_COLUMN)
    for row in table:
        sheet.append([cell(value) for value in row])
    # Workbook.save would put the time of day into the properties, and the writer puts it on every member.
    saved = io.BytesIO()
    ExcelWriter(book, zipfile.ZipFile(saved, "w")).save()
    with zipfile.ZipFile(saved) as archive:
        return zip_of({name: archive.read(name) for name in archive.namelist()})
