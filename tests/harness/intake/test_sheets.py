import io
import zipfile
from datetime import date

import openpyxl
import pytest

from harness.intake.sheets import find_table, read_table
from harness.intake.workbooks import cell_name
from harness.support.errors import InputError

SHEET = "xl/worksheets/sheet1.xml"


def workbook(*sheets, number_format=None):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
        if number_format:
            sheet["B2"].number_format = number_format
    data = io.BytesIO()
    book.save(data)
    return data.getvalue()


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def with_row(xml):
    """A workbook whose stated size leaves the added row out."""
    with zipfile.ZipFile(io.BytesIO(workbook([["id", "points"]]))) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    return zipped(members | {SHEET: members[SHEET].replace(b"</sheetData>", f"{xml}</sheetData>".encode())})


def rows_of(data):
    return find_table(data, "s.xlsx", lambda cells, _: "id" in cells).rows


def test_a_workbook_gives_the_table_that_its_csv_gives(tmp_path):
    (tmp_path / "s.csv").write_text("Autumn\n\nid,points,comment\n101,2.5,García\n\n007,-1,late\n", encoding="utf-8")
    rows = [["Autumn"], [], ["id", "points", "comment"], [101.0, 2.5, " García\u00a0"], [], ["007", -1, "late"]]
    (tmp_path / "s.xlsx").write_bytes(workbook([["Notes"]], rows))
    text, binary = (read_table(tmp_path / name, lambda cells: "id" in cells, "id") for name in ("s.csv", "s.xlsx"))
    assert binary[:3] == text[:3] and len(binary.rows) == 2


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (-0.07, "0%", "-7%"),
        (0.125, "0.0%", "12.5%"),
        (10, '0"%"', "10%"),
        (42, "00000", "00042"),
        (903000123, "0.00E+00", "903000123"),
        (0.1 + 0.2, "General", "0.3"),
        (date(2026, 5, 4), "d.m", "2026-05-04"),
        (True, "General", "TRUE"),
    ],
)
def test_a_formatted_cell_has_the_value_that_it_stands_for(value, number_format, text):
    assert rows_of(workbook([["id", "points"], [1, value]], number_format=number_format))[0].cells == ["1", text]


def test_a_formula_has_its_saved_value():
    cells = '<c r="A2"><f>1+1</f><v>2</v></c><c r="B2" t="str"><f>""</f><v></v></c>'
    assert rows_of(with_row(f'<row r="2">{cells}</row>')) == [(2, ["2"])]


BAD = {
    "cell B2 of 'Sheet': its formula was never": lambda: workbook([["id", "points"], [1, "=2*2"]]),
    "in both 'Sheet' and 'Sheet1'": lambda: workbook([["id"], [1]], [["id"], [2]]),
    "old binary workbook": lambda: b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(504),
    "OpenDocument": lambda: zipped({"mimetype": "", "content.xml": ""}),
    "a zip archive": lambda: zipped({"a.csv": "id"}),
    "is damaged": lambda: with_row("<row"),
    "damaged, or": lambda: workbook([["id"]])[:-40],
    "unpacks to more than": lambda: zipped({"[Content_Types].xml": bytes(33 << 20)}),
    "2,000,000 cells": lambda: with_row("".join(f'<row r="{n}"><c r="XFD{n}"/></row>' for n in range(2, 200))),
}


@pytest.mark.parametrize("message", BAD)
def test_a_workbook_that_cannot_be_read_is_refused_with_its_cause(message):
    with pytest.raises(InputError, match=message):
        rows_of(BAD[message]())


def test_cells_are_named_as_spreadsheets_name_them():
    assert [cell_name(7, column) for column in (0, 25, 26, 701, 702)] == ["A7", "Z7", "AA7", "ZZ7", "AAA7"]
