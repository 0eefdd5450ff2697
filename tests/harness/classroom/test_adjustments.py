import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.assignments.registry import read_rubric
from harness.classroom.adjust_sheet import SheetRow, read_sheet
from harness.classroom.adjustments import applied, by_student
from harness.model.parts import Part
from harness.model.scores import Result, Score, ScoredPart
from harness.support.errors import InputError
from tests.classes import OPENS_A_MINE, grades, write_tree
from tests.support import FIXTURES, msweep


def read(tmp_path, content):
    path = tmp_path / "sheet.csv"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return [row[1:] for row in read_sheet(path, ["7"]).rows]


def row(part="", points=0, percent=0, student="7"):
    return SheetRow("line 2", student, part, points, percent, "", "")


def result(*points):
    parts = [
        ScoredPart(Part(name, "", ""), Score(each, 50)) for name, each in zip(("P1-1", "P1-2"), points, strict=True)
    ]
    return Result(read_rubric(), parts)


@pytest.mark.parametrize(
    "content",
    [
        'id,part,points,percent,comment\n7,P1-2,2.5,,"née, ""x"""\n7,,,-10,\n',
        '\ufeffID;Part;Points;Comment;;\r\n7;p1-2;2,5;"née, ""x""";;\r\n;;;;;\r\n7;Total;-10%;;;\r\n',
        'W3\n\nName\tComment\tid\tpart\tPoints or percent\n\t"née, ""x"""\t7\tP1-2\t+2.5\nA\t\t7\t\t\u221210 %'.encode(
            "utf-16"
        ),
        'sep=,\rid, part, points, percent, comment\r7, P1-2, 2.50, , "née, ""x"""\r7,,0,(10%)'.encode("cp1252"),
    ],
)
def test_sheets_as_spreadsheets_save_them(tmp_path, content):
    assert read(tmp_path, content) == [("7", "P1-2", 2.5, 0, 'née, "x"', ""), ("7", "", 0, -10, "", "")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("7,P1-2,3", "needs a heading row"),
        (b"PK\3\4", "is a zip archive"),
        ("id,pionts,comment\n7,3,x", "did you mean points"),
        ("id,penalty,comment\n7,3,x", "line 2: '3' would be lost in the column 'penalty'"),
        ("id,points,Points\n7,3,4", "two columns for points"),
        ("id,points\n\n7,three", "line 3: points must be a number"),
        ("id,points\n7,nan", "must be a number"),
        ("id,points\n7,2,5", "more cells than headings"),
        ("id,points\n,2", "the id is missing"),
        ("id,part,points\n7,P2,2", "the part must be P1-1, P1-2"),
        ("id,points,percent\n7,2,3", "not both"),
        ("id,bonus\n7,3", "'3' would be lost in the column 'bonus'"),
        ("id,points,days late\n7,1,\n7,1,2", "line 3: '2' would be lost in the column 'days late'"),
        ("id,points,style\n7,1,4 of 5", "lost in the column 'style'"),
        ("id,,points\n7,-3,1", "lost in column 2, which has no heading"),
        ("id,part,points\n7,P1-2,", "line 2: the row of 7 has no effect"),
        ("id,points,verdict\n7,,late", "has no effect.* the column 'verdict' is not read"),
        ("7,-5\nid,points\n7,1", "line 1: this row is above the heading"),
        ('id;points;comment\n\n7;1;"two\nlines"\n7;x;', "line 5: points must be"),
        pytest.param("id,points\n7," + "1" * 100_000 + "x", "must be a number", id="a very long number"),
        ("id,file\n7,a.c", "say which part"),
        ('id,points,comment\n7,2,"open\n8,-5,x', "line 2: a quotation mark is never closed"),
    ],
)
def test_a_bad_sheet_names_the_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


@given(
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["", "sep={}\n", "Project 1{}2025\n\n", '"Late, by hand\n', "{}\n" * 30]),
    st.lists(st.text('a,;|\t"\n ').map(str.strip), min_size=1, max_size=4),
)
def test_any_comment_is_read_under_any_separator_and_title(tmp_path, separator, quoting, title, comments):
    text = io.StringIO()
    rows = [["id", "points", "comment"], *(["7", "0", comment] for comment in comments)]
    csv.writer(text, delimiter=separator, quoting=quoting).writerows(rows)
    content = title.replace("{}", separator) + text.getvalue()
    assert read(tmp_path, content) == [("7", "", 0, 0, comment, "") for comment in comments]


def test_a_class_reads_semicolons_names_unread_columns_and_refuses_lost_points(tmp_path):
    write_tree(tmp_path, {f"download/{student}/P1-2.asm": OPENS_A_MINE for student in (1234, 5678)})
    write_tree(tmp_path, {"wide.csv": "Name,id,Section,points,seen by,empty\nMade Up,1234,2,3,staff,\n"})

    def adjusted(sheet):
        return msweep("class", "download", "--out", "out", "--trials", 1, "--adjust", sheet, cwd=tmp_path)

    done = adjusted(FIXTURES / "cases/host/other-heading.csv")
    assert done.returncode == 2 and "line 2: '4.5' would be lost in the column 'style points'" in done.stderr
    assert not (tmp_path / "out").exists()
    adjusted(FIXTURES / "cases/host/semicolons.csv")
    assert grades(tmp_path / "out")["1234"]["total"] == "2.00"
    assert "Good; thanks," in (tmp_path / "out/feedback/1234.txt").read_text()
    unread = "Not read from wide.csv: the column 'Name', the column 'Section', the column 'seen by'."
    assert unread in adjusted("wide.csv").stdout and grades(tmp_path / "out")["1234"]["total"] == "3.00"


def test_ids_survive_a_spreadsheet_but_a_wrong_one_is_refused():
    ids = {"007", "=x", "Ann", "aB3x9", "Ab3x9"}
    rows = [row(student=each) for each in ("7", "7.0", "'=x", "ann", "aB3x9")]
    counts = {student: len(found) for student, found in by_student(rows, ids, ()).items()}
    assert counts == {"007": 2, "=x": 1, "Ann": 1, "aB3x9": 1}
    for bad, message in ((row(student="8"), "no student"), (row(student="ab3x9"), "several"), (row("P1-1"), "--part")):
        with pytest.raises(InputError, match=message):
            by_student([bad], ids, ["P1-2"])


def test_percents_are_of_the_sum_after_points_whatever_the_order_of_rows():
    rows = [row(percent=-50), row("P1-2", percent=-10), row("P1-2", percent=-10), row("P1-2", 10)]
    assert [each.points for each in applied(rows, result(20, 40))] == [-5, -5, 10, -30]


def test_what_is_not_graded_is_not_adjusted():
    assert applied([row("P1-1", 1), row("P1-2", 2), row("", 3)], result(None, 40)) == [("P1-2", 2, "")]


@given(st.lists(st.integers(-60, 60)), st.lists(st.integers(-150, 50)), st.integers(0, 50))
def test_a_part_stops_at_zero_and_takes_nothing_from_the_other(points, percents, earned):
    rows = [*(row("P1-2", each) for each in points), *(row("P1-2", percent=each) for each in percents)]
    expected = max(0, earned + sum(points)) * max(0, 1 + sum(percents) / 100)
    assert earned + sum(each.points for each in applied(rows, result(25, earned))) == pytest.approx(expected, abs=1e-6)
