"""A table as a workbook, which Excel opens with its accents and leading zeros.

It is written at every decision, and the libraries take a second for a large class, so its XML is written here.
"""

import io
import math
import re
import zipfile
from collections.abc import Iterable, Sequence
from functools import cache
from html import escape
from itertools import zip_longest

from harness.intake.workbooks import cell_name
from harness.support.text import printable

_WIDEST_COLUMN, _LONGEST_TEXT = 40, 32_767
# Excel reads _x0041_ as A, unless the first underscore is itself written in that way.
_LOOKS_ESCAPED = re.compile("_(?=x[0-9A-Fa-f]{4}_)")
_MAY_CHANGE_WHEN_EDITED = re.compile(r"[-=+@#0-9]")

_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main"'
_RELATIONS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_TYPE = "application/vnd.openxmlformats-"
_PARTS = {"workbook": "sheet.main", "worksheets/sheet1": "worksheet", "styles": "styles"}


def _relations(**targets: str) -> str:
    each = (f'<Relationship Id="{to}" Type="{_RELATIONS}/{to}" Target="{path}"/>' for to, path in targets.items())
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{"".join(each)}</Relationships>'


_AROUND_THE_SHEET = {
    "[Content_Types].xml": f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
    f'<Default Extension="rels" ContentType="{_TYPE}package.relationships+xml"/>'
    '<Default Extension="xml" ContentType="application/xml"/>'
    + "".join(
        f'<Override PartName="/xl/{part}.xml" ContentType="{_TYPE}officedocument.spreadsheetml.{sort}+xml"/>'
        for part, sort in _PARTS.items()
    )
    + "</Types>",
    "_rels/.rels": _relations(officeDocument="xl/workbook.xml"),
    "xl/_rels/workbook.xml.rels": _relations(worksheet="worksheets/sheet1.xml", styles="styles.xml"),
    "xl/workbook.xml": f'<workbook {_MAIN} xmlns:r="{_RELATIONS}"><bookViews><workbookView/></bookViews>'
    '<sheets><sheet name="Grades" sheetId="1" r:id="worksheet"/></sheets></workbook>',
    # Style 1 has the number format for text.
    "xl/styles.xml": f'<styleSheet {_MAIN}><fonts><font><sz val="11"/><name val="Calibri"/></font></fonts>'
    '<fills><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>'
    "<borders><border/></borders><cellStyleXfs><xf/></cellStyleXfs>"
    '<cellXfs><xf xfId="0"/><xf xfId="0" numFmtId="49" applyNumberFormat="1"/></cellXfs>'
    '<cellStyles><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>',
}
_FROZEN_HEADING = '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>'


def xlsx_bytes(rows: Iterable[Sequence[str | float | None]]) -> bytes:
    """The rows as a workbook. The first is the heading, and a str stays text whatever it looks like."""
    table, widths, starts, cell = list(rows), [], [], cache(_cell)
    for place, values in enumerate(zip_longest(*table)):
        longest = max((len(value) for value in set(values) if isinstance(value, str)), default=0)
        width = min(max(longest, 7) + 2, _WIDEST_COLUMN)
        widths.append(f'<col min="{place + 1}" max="{place + 1}" width="{width}" customWidth="1"/>')
        starts.append(f'<c r="{cell_name(1, place)[:-1]}')
    sheet = [
        f'<worksheet {_MAIN}><sheetViews><sheetView workbookViewId="0">{_FROZEN_HEADING}</sheetView></sheetViews>',
        f"<cols>{''.join(widths)}</cols>" if widths else "",
        "<sheetData>",
    ]
    for line, row in enumerate(table, 1):
        number = str(line)
        cells = [f"{start}{number}{rest}" for start, rest in zip(starts, map(cell, row), strict=False) if rest]
        sheet.append(f'<row r="{number}">{"".join(cells)}</row>')
    parts = _AROUND_THE_SHEET | {"xl/worksheets/sheet1.xml": "".join([*sheet, "</sheetData></worksheet>"])}
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, xml in parts.items():
            archive.writestr(zipfile.ZipInfo(name), _DECLARATION + xml, zipfile.ZIP_DEFLATED, compresslevel=1)
    return packed.getvalue()


def _cell(value: str | float | None) -> str:
    """The XML of a cell, from just after its name."""
    if value is None or value == "":
        return ""
    if not isinstance(value, str) and math.isfinite(value):
        return f'"><v>{value:.16g}</v></c>'
    text = _LOOKS_ESCAPED.sub("_x005F_", printable(str(value))[:_LONGEST_TEXT])
    style = ' s="1"' if _MAY_CHANGE_WHEN_EDITED.match(text) else ""
    return f'"{style} t="inlineStr"><is><t xml:space="preserve">{escape(text, quote=False)}</t></is></c>'
