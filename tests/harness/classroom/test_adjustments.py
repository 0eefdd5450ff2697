import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.classroom.grades.totals import effects, rounded_to_fit
from harness.classroom.inputs.sheet_file import read_sheet
from harness.support.errors import InputError
from tests.classes import OPENS_A_MINE, call, grades, write_tree
from tests.support import FIXTURES, msweep


def read(tmp_path, content):
    path = tmp_path / "sheet.csv"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return [row[1:7] for row in read_sheet(path, ["7"], ["P1-1", "P1-2"]).rows]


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
    rows = [(*row[:2], row[2] or 0, *row[3:]) for row in read(tmp_path, content)]
    assert rows == [("7", "P1-2", 2.5, None, 'née, "x"', ""), ("7", "", 0, -10, "", "")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("7,P1-2,3", "needs a heading row"),
        (b"PK\3\4", "zip|workbook"),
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
        ("id,points,style\n7,1,4 of 5", "style must be a number"),
        ("id,points,style mark\n7,1,4 of 5", "lost in the column 'style mark'"),
        ("id,attempt\n7,0", "attempt must be 1 for the oldest"),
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
    assert read(tmp_path, content) == [("7", "", 0, None, comment, "") for comment in comments]


def test_a_class_reads_semicolons_names_unread_columns_and_refuses_lost_points(tmp_path):
    write_tree(tmp_path, {f"download/{student}/P1-2.asm": OPENS_A_MINE for student in (1234, 5678)})
    write_tree(tmp_path, {"wide.csv": "Name,id,Section,points,seen by,empty\nMade Up,1234,2,3,staff,\n"})

    def adjusted(sheet):
        return msweep("class", "download", "--out", "out", "--trials", 1, "--adjust", sheet, cwd=tmp_path)

    done = adjusted(FIXTURES / "cases/host/other-heading.csv")
    assert done.returncode == 2 and "line 2: the rubric has no style points" in done.stderr
    assert not (tmp_path / "out").exists()
    adjusted(FIXTURES / "cases/host/semicolons.csv")
    assert grades(tmp_path / "out")["1234"]["total"] == "2.00"
    assert "Good; thanks," in (tmp_path / "out/feedback/1234.txt").read_text()
    unread = "Not read from wide.csv: the column 'Name', the column 'Section', the column 'seen by'."
    assert unread in adjusted("wide.csv").stdout and grades(tmp_path / "out")["1234"]["total"] == "5.00"


def test_ids_survive_a_spreadsheet_but_a_wrong_one_is_refused(tmp_path):
    write_tree(tmp_path, {f"download/{name}/P1-2.asm": "x" for name in ("007", "=x", "Ann", "aB3x9", "Ab3x9")})

    def adjusted(rows):
        write_tree(tmp_path, {"sheet.csv": f"id,points,part\n{rows}"})
        options = ("--part", "P1-2", "--jobs", 1, "--adjust", tmp_path / "sheet.csv")
        call("class", tmp_path / "download", "--out", tmp_path / "out", *options)
        return {student: float(row["total"]) for student, row in grades(tmp_path / "out").items()}

    assert adjusted("7,1\n7.0,1\n'=x,1\nann,1\naB3x9,1") == {"007": 2, "'=x": 1, "Ann": 1, "aB3x9": 1, "Ab3x9": 0}
    for bad, message in (("8,1", "no student"), ("ab3x9,1", "several"), ("7,1,P1-1", "--part")):
        with pytest.raises(InputError, match=f"line 2: .*{message}"):
            adjusted(bad)


def test_percents_are_of_the_sum_after_points_whatever_the_order_of_rows():
    assert effects(40, [(0, -10), (0, -10), (10, 0)]) == [-5, -5, 10]


@given(st.lists(st.integers(-60, 60)), st.lists(st.integers(-150, 50)), st.integers(0, 50))
def test_penalties_stop_at_zero(points, percents, earned):
    changes = [*((each, 0) for each in points), *((0, each) for each in percents)]
    expected = max(0, earned + sum(points)) * max(0, 1 + sum(percents) / 100)
    assert earned + sum(effects(earned, changes)) == pytest.approx(expected, abs=1e-6)


@given(st.lists(st.floats(-100, 100) | st.sampled_from([0, 25, 0.005, 1.115]), max_size=8))
def test_rounded_figures_add_up_to_the_rounded_total_and_whole_ones_stay(values):
    shown = rounded_to_fit(values, sum(values))
    assert round(sum(shown), 2) == round(sum(values), 2)
    assert all(abs(a - b) < 0.010001 and (b % 1 or a == b) for a, b in zip(shown, values, strict=True))
