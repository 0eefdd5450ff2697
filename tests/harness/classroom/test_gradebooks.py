import csv
import io
import zipfile

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.classroom.gradebooks.columns import find_column
from harness.classroom.gradebooks.filling import EXCUSED, fill_gradebook
from harness.classroom.gradebooks.matching import Submitter, match_students
from harness.classroom.gradebooks.reading import read_gradebook
from harness.classroom.gradebooks.workbook import xlsx_bytes
from harness.support.errors import InputError
from tests.rosters import ASSIGNMENT, HEADINGS, SYSTEMS, Enrolled, grades_in, roster_bytes, roster_rows, upload_rows

PEOPLE = [
    Enrolled("101", "Jane", "Doe"),
    Enrolled("102", "Ana María", "Fictícia-Øst", "B02"),
    Enrolled("103", "Sean", "O'Made", grade="12.5"),
]
each_system = pytest.mark.parametrize("system", SYSTEMS)


def book_of(system, people=PEOPLE):
    return read_gradebook(roster_bytes(system, people), "roster.csv")


def saved(rows, encoding="utf-8", **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue().encode(encoding)


def filled(book, grades, out_of=100):
    return fill_gradebook(book, find_column(book, ASSIGNMENT), dict(zip(book.people, grades, strict=False)), out_of)


def lines_matched(book, *students):
    first = book.people[0].line
    return {key: person.line - first for key, person in match_students(book, students).people.items()}


@each_system
def test_an_export_gives_its_system_and_only_its_real_people(system):
    book = book_of(system)
    names = ["Jane Doe", "Ana María Fictícia-Øst", "Sean O'Made"]
    if system == "canvas":
        names = ["Doe, Jane", "Fictícia-Øst, Ana María", "O'Made, Sean"]
    assert book.system == system
    assert [(each.name, each.section) for each in book.people] == list(zip(names, ["A01", "B02", "A01"], strict=True))


@each_system
def test_the_upload_says_who_is_who_and_holds_no_grades_but_ours(system):
    upload = filled(book_of(system), [74.8351, 0, None])
    after = [PEOPLE[0]._replace(grade="74.84"), PEOPLE[1]._replace(grade="0.00"), PEOPLE[2]]
    assert (upload.data, upload.warnings) == (roster_bytes(system, after, upload_rows), [])
    assert list(upload.cells.values()) == ["74.84", "0.00"]


@pytest.mark.parametrize(
    ("system", "assignment"),
    [
        *HEADINGS.items(),
        ("canvas", "5501"),
        ("canvas", " project  1"),
        ("canvas", "Its old title (5501)"),
        ("blackboard", "88201"),
        ("brightspace", "Project 1 Points Grade"),
        ("moodle", ""),
    ],
)
def test_a_column_is_found_by_heading_title_or_id(system, assignment):
    column = find_column(book_of(system), assignment)
    assert (column.heading, column.maximum) == (HEADINGS[system], 100)


@pytest.mark.parametrize("system", ["canvas", "brightspace", "blackboard"])
@pytest.mark.parametrize("assignment", ["", "Project", "Project 1 (1)", "Current Score", "Total", "Username"])
def test_an_unclear_column_is_refused_with_the_choices(system, assignment):
    with pytest.raises(InputError) as refusal:
        find_column(book_of(system), assignment)
    choices = str(refusal.value).split("--assignment")[1]
    assert "Quiz 1" in choices and HEADINGS[system] in choices and "Current" not in choices and "up to" not in choices


def test_the_only_column_is_taken_unless_another_is_named():
    book = read_gradebook(b"Student,ID,Section,Lab (7),Final Score\nDoe,1,A,,\n", "r.csv")
    assert find_column(book).heading == "Lab (7)"
    with pytest.raises(InputError, match="no column for 'Project 1'"):
        find_column(book, ASSIGNMENT)


@pytest.mark.parametrize("assignment", ["", "Lab", "7", "Lab (7)", "Lab \uff08\uff17\uff09"])
def test_a_heading_with_full_width_brackets_is_filled_with_a_warning(assignment):
    heading = "Student,ID,Section,Lab \uff087\uff09\n"
    book = read_gradebook(f"{heading}Doe,1,A,\n".encode(), "r.csv")
    data, [warning], _ = fill_gradebook(book, find_column(book, assignment), {book.people[0]: 5})
    assert (data.decode(), "full-width" in warning) == (f"{heading}Doe,1,A,5.00\n", True)


def test_a_heading_with_full_width_brackets_does_not_leave_another_as_the_only_column():
    book = read_gradebook("Student,ID,Section,Quiz (6),Lab\uff087\uff09\nDoe,1,A,,\n".encode(), "r.csv")
    with pytest.raises(InputError, match="does not say which column"):
        find_column(book)


def test_two_columns_of_one_title_need_the_id():
    book = read_gradebook(b"Student,ID,Section,Lab (7),Lab (8)\nDoe,1,A,,\n", "r.csv")
    assert find_column(book, "8").place == 4
    with pytest.raises(InputError, match="several columns"):
        find_column(book, "Lab")


@pytest.mark.parametrize(("word", "grade"), [("Teilnehmer/in", "Bewertung"), ("Résztvevő ", "Pont"), ("参加者", "点")])
@pytest.mark.parametrize("before", ["", "5,00"])
def test_moodles_worksheet_is_read_in_any_language(word, grade, before):
    def worksheet(first, without=()):
        heading = ["ID", "Név", "Cím", "Állapot", grade, "Legtöbb", "Módosítható", "Módosítva"]
        rows = [[f"{word}{n}", "Jane Doe", f"j{n}@example.edu", "-", before, "100,00", "Ja", "-"] for n in (41, 42)]
        rows[0][4] = first
        return saved([[cell for n, cell in enumerate(row) if n not in without] for row in [heading, *rows]])

    book = read_gradebook(worksheet(before), "r.csv")
    assert [(person.id, person.email) for person in book.people] == [(f"{n}", f"j{n}@example.edu") for n in (41, 42)]
    assert filled(book, [80]).data == worksheet("80,00" if before else "80.00", [3]).replace(b"80,00", b"80.00")


@each_system
def test_an_excuse_is_ex_in_canvas_and_a_warning_elsewhere(system):
    upload = filled(book_of(system), [EXCUSED])
    assert grades_in(system, upload.data)["101"] == ("EX" if system == "canvas" else "")
    assert ["excuse these there: Jane Doe" in each for each in upload.warnings] == [True] * (system != "canvas")


def test_a_zero_leaves_canvass_own_excuse_and_a_replaced_grade_is_named():
    upload = filled(book_of("canvas", [PEOPLE[0]._replace(grade="EX"), *PEOPLE[1:]]), [0, 1, 50])
    assert grades_in("canvas", upload.data) == {"101": "EX", "102": "1.00", "103": "50.00"}
    assert "Doe, Jane" in upload.warnings[0] and "O'Made, Sean (12.5)" in upload.warnings[1]


@pytest.mark.parametrize(
    ("system", "out_of", "cell", "words"),
    [
        ("brightspace", 100, "104.00", "Can Exceed"),
        ("moodle", 100, "100.00", "gives these the maximum"),
        ("moodle", 200, "104.00", "pass over"),
    ],
)
def test_a_grade_above_the_maximum_is_cut_only_if_it_is_a_bonus_in_moodle(system, out_of, cell, words):
    upload = filled(book_of(system), [104, 100], out_of)
    assert grades_in(system, upload.data)["101"] == cell
    assert words in upload.warnings[0] and upload.warnings[0].endswith(": Jane Doe.")


@each_system
def test_another_maximum_than_the_columns_is_warned_of(system):
    assert "out of 100 in" in filled(book_of(system), [1], out_of=25).warnings[0]


def test_a_worksheet_that_moodle_would_refuse_is_warned_of():
    rows = [row[:7] for row in roster_rows("moodle", PEOPLE)]
    warnings = filled(read_gradebook(saved(rows, delimiter=";"), "r.csv"), [1]).warnings
    assert "UTF-8 with commas" in warnings[0] and "Last modified (grade)" in warnings[1]


@settings(max_examples=120, deadline=None, derandomize=True)
@given(
    system=st.sampled_from(SYSTEMS),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"]),
    separator=st.sampled_from(",;\t|"),
    line_end=st.sampled_from(["\n", "\r\n", "\r", "\r\r\n"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    above=st.sampled_from([[], [["Grades, autumn"], []], [["", "", ""]]]),
    sections=st.lists(st.text('a,;\t|" \u00a0é\r\n', max_size=6), min_size=3, max_size=3),
    grades=st.lists(st.none() | st.integers(0, 10_000), min_size=3, max_size=3),
    last_end=st.booleans(),
)
def test_however_a_roster_is_saved_the_upload_is_saved_alike(
    system, encoding, separator, line_end, quoting, above, sections, grades, last_end
):
    def as_saved(rows):
        lines = [saved([row], delimiter=separator, quoting=quoting).decode().removesuffix("\r\n") for row in rows]
        return (line_end.join(lines) + line_end * last_end).encode(encoding)

    people = [person._replace(section=section) for person, section in zip(PEOPLE, sections, strict=True)]
    rows = roster_rows(system, people)
    book = read_gradebook(as_saved([*above, *rows[:2], [], *rows[2:]]), "r.csv")
    assert [each[3:] for each in book.people] == [each[3:] for each in book_of(system).people]
    # One name of several languages does not tell which code page it is in.
    assert encoding == "cp1252" or [each.name for each in book.people] == [each.name for each in book_of(system).people]
    after = [p if g is None else p._replace(grade=f"{g / 100:.2f}") for p, g in zip(people, grades, strict=True)]
    assert filled(book, [g and g / 100 for g in grades]).data == as_saved(upload_rows(system, after))


@each_system
@pytest.mark.parametrize("change", ["upper case", "columns reversed", "total row", "heading repeated"])
def test_a_roster_that_staff_rearranged_gives_the_same_people_and_column(system, change):
    rows = roster_rows(system, PEOPLE)
    rows = {
        "upper case": [[cell.upper() for cell in rows[0]], *rows[1:]],
        "columns reversed": [row[::-1] for row in rows],
        "total row": [*rows, ["Total", "", "306" * (system == "blackboard")]],
        "heading repeated": [*rows, rows[0]],
    }[change]
    book = read_gradebook(saved(rows), "r.csv")
    assert (book.system, book.people) == (system, book_of(system).people)
    assert find_column(book, ASSIGNMENT).heading.lower() == HEADINGS[system].lower()


def test_a_row_that_stops_short_of_the_column_is_made_longer():
    book = read_gradebook(b"Student,ID,Section,Q (1),Project 1 (2)\nDoe,1\nRoe,2,A,3", "r.csv")
    assert filled(book, [5, 6]).data == b"Student,ID,Section,Project 1 (2)\nDoe,1,,5.00\nRoe,2,A,6.00"


@each_system
def test_a_roster_saved_as_a_workbook_is_filled_as_csv(system):
    rows = roster_rows(system, PEOPLE)
    book = read_gradebook(xlsx_bytes([["Autumn"], [], *rows]), "r.xlsx")
    expected = upload_rows(system, [PEOPLE[0]._replace(grade="7.00"), *PEOPLE[1:]])
    assert filled(book, [7]).data == saved([[cell.strip() for cell in row] for row in expected])


@pytest.mark.parametrize("cell", ["00903000123", "903000123", "903000123.0", "9.03000123E+08", "903,000,123"])
def test_an_id_that_a_spreadsheet_changed_still_matches(cell):
    book = book_of("canvas", [PEOPLE[0], PEOPLE[1]._replace(number=cell)])
    assert lines_matched(book, Submitter("00903000123", "Somebody", "gradescope")) == {"00903000123": 1}


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (roster_bytes("canvas", [PEOPLE[0]._replace(number="9.03E+08")]), "cell C4: a spreadsheet has rounded"),
        (roster_bytes("canvas", [PEOPLE[0], PEOPLE[0]]), "cells B4 and B5 hold the same id, 101"),
        (roster_bytes("canvas", []), "lists no students"),
        (b"login,name,grade\njdoe3,Jane,\nrroe4,Rick,\n", "not a gradebook"),
        (b"First name,Last name,Email address\nJane,Doe,j@example.edu\n", "Download grading worksheet"),
        (b"", "is empty"),
    ],
    ids=["rounded", "repeated", "nobody", "own list", "other export", "empty"],
)
def test_a_bad_roster_is_refused_with_its_cause(data, message):
    with pytest.raises(InputError, match=message):
        read_gradebook(data, "r.csv")


@pytest.mark.parametrize("system", ["canvas", "moodle", "blackboard"])
def test_a_systems_own_id_decides_and_a_namesake_gets_nothing(system):
    students = [Submitter("102", "Changed Name", system), Submitter("555", "Jane Doe", system)]
    matching = match_students(book_of(system), students)
    assert lines_matched(book_of(system), *students) == {"102": 1}
    assert "has the name" in matching.problems["555"] and list(matching.absent) == ["103"]


@each_system
@pytest.mark.parametrize(
    "name", ["Ana Maria Ficticia Ost", "FICTÍCIA-ØST, Ana María", "fictíciaøstanamaría", "ficticiaostanamaria"]
)
def test_a_name_matches_whatever_its_accents_order_and_spaces(system, name):
    layout = "canvas" if system == "brightspace" else "brightspace"
    # Its id is another person's key by chance.
    assert lines_matched(book_of(system), Submitter("101", name, layout)) == {"101": 1}


@pytest.mark.parametrize(
    "student",
    [
        Submitter("7002", "", "gradescope"),
        Submitter("U102@example.edu", "", "autolab"),
        Submitter("u102", "u102", "folder"),
        Submitter("9", "Jane Doe", "brightspace", ["007002"]),
    ],
)
def test_another_systems_student_is_matched_by_number_login_or_email(student):
    assert lines_matched(book_of("canvas"), student) == {student.id: 1}


def test_a_name_that_fits_nobody_or_two_people_is_listed_and_gives_nobody_a_row():
    book = book_of("brightspace", [*PEOPLE, Enrolled("104", "Jane", "Doe")])
    matching = match_students(book, [Submitter("1", "Jane Doe", "brightspace"), Submitter("2", "Al", "brightspace")])
    assert not matching.people and list(matching.absent) == ["102", "103"]
    assert "2 people in roster.csv fit, on lines 2, 5" in matching.problems["1"] and "nobody" in matching.problems["2"]


def test_two_students_of_one_name_do_not_share_a_row():
    matching = match_students(book_of("brightspace"), [Submitter(key, "Jane Doe", "brightspace") for key in "12"])
    assert not matching.people and list(matching.problems) == ["1", "2"] and "101" not in matching.absent


def test_only_a_name_with_its_accents_tells_two_spellings_apart():
    book = book_of("brightspace", [Enrolled("1", "Jose", "Made"), Enrolled("2", "José", "Made")])
    assert lines_matched(book, Submitter("8", "José Made", "brightspace")) == {"8": 1}
    assert lines_matched(book, Submitter("8", "Jose Made", "brightspace")) == {}


def test_an_anonymous_download_makes_nobody_absent():
    matching = match_students(book_of("canvas"), [Submitter("aB3", "anon_aB3", "anonymous")])
    assert not matching.people and not matching.absent and "anonymous" in matching.problems["aB3"]


@pytest.mark.parametrize(
    ("system", "student", "ids"),
    [
        ("canvas", Submitter("101", "doejane", "canvas"), ["102", "103"]),
        ("canvas", Submitter("007001", "", "gradescope"), ["007002", "007003"]),
        ("moodle", Submitter("u101@example.edu", "", "autolab"), ["u102@example.edu", "u103@example.edu"]),
        ("brightspace", Submitter("102", "Jane Doe", "brightspace"), ["u102", "103"]),
    ],
)
def test_who_handed_in_nothing_gets_a_free_id_of_the_downloads_sort(system, student, ids):
    assert list(match_students(book_of(system), [student]).absent) == ids


def test_the_workbook_keeps_text_as_text_and_numbers_as_numbers():
    data = xlsx_bytes([["Fictícia", "007", "=1+1", "#N/A", "a\x00\x1b\ud800", 74.84, 3, None]])
    cells = next(openpyxl.load_workbook(io.BytesIO(data)).active.iter_rows(max_col=7))
    assert [cell.value for cell in cells] == ["Fictícia", "007", "=1+1", "#N/A", r"a\x00\x1b\ud800", 74.84, 3]
    assert "".join(cell.data_type for cell in cells) == "sssssnn"


def test_the_workbook_holds_no_time_of_day():
    data = xlsx_bytes([["a", 1]])
    archive = zipfile.ZipFile(io.BytesIO(data))
    assert {member.date_time[0] for member in archive.infolist()} == {1980}
    assert data == xlsx_bytes([["a", 1]])


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.text("a<&>\"' \n\t=0é山", min_size=1) | st.integers(-(10**9), 10**9) | st.none(), max_size=60))
def test_any_cells_come_back_from_the_workbook(values):
    rows = [[*values, "end"], [0.1, *values]]
    sheet = openpyxl.load_workbook(io.BytesIO(xlsx_bytes(rows))).active
    assert ([list(row) for row in sheet.values], sheet.freeze_panes) == (rows, "A2")


def test_canvass_upload_keeps_every_key_that_its_import_reads():
    keys = "Student,ID,SIS User ID,SIS Login ID,Integration ID,Root Account,Section"
    book = read_gradebook(f"{keys},Notes,Project 1 (2),Q (1)\nDoe,1,2,d,i,r,A,ill,,3\n".encode(), "r.csv")
    assert filled(book, [5]).data.decode() == f"{keys},Project 1 (2)\nDoe,1,2,d,i,r,A,5.00\n"


def test_work_that_canvas_has_not_assigned_gets_no_zero():
    upload = filled(book_of("canvas", [person._replace(grade="N/A") for person in PEOPLE]), [0, EXCUSED, 50])
    assert grades_in("canvas", upload.data) == {"101": "N/A", "102": "N/A", "103": "50.00"}
    assert [each.rpartition(": ")[2] for each in upload.warnings] == ["O'Made, Sean."]


def test_moodles_locked_rows_are_named():
    rows = roster_rows("moodle", PEOPLE)
    rows[1][7] = "No"
    [warning] = filled(read_gradebook(saved(rows), "r.csv"), [1, 2]).warnings
    assert "locked" in warning and warning.endswith(": Jane Doe.")


@pytest.mark.parametrize("heading", ["Scale", "Skala"])
def test_a_worksheet_with_a_scale_is_refused(heading):
    rows = [[*row[:6], "Fail\nPass", *row[7:]] for row in roster_rows("moodle", PEOPLE)]
    rows[0][6] = heading
    with pytest.raises(InputError, match="on a scale"):
        find_column(read_gradebook(saved(rows), "r.csv"))


def in_groups(*groups):
    names = ["Ana Alba", "Bo Berg", "Cy Cole", "Di Dorn", "Ed Eng"]
    return [Enrolled(str(11 + n), *names[n].split(), group) for n, group in enumerate(groups)]


def member_ids(matching):
    return {key: [person.id for person in rows] for key, rows in matching.members.items()}


@pytest.mark.parametrize(
    ("red", "folder", "blue"),
    [("Team Red", "Team Red", "Team Blue"), ("a_b: c/d", "a b cd", "x"), ("C++", "C++", "C"), ("Berg", "Berg", "Cole")],
)
def test_a_moodle_group_is_its_members_and_never_the_participant_with_its_id(red, folder, blue):
    book = book_of("moodle", in_groups(red, blue, red, blue, "Idle"))
    matching = match_students(book, [Submitter("12", folder, "moodle"), Submitter("13", blue, "moodle")])
    assert member_ids(matching) == {"12": ["11", "13"], "13": ["12", "14"]}
    assert (matching.people, matching.problems, matching.strangers, list(matching.absent)) == ({}, {}, [], ["15"])


def test_a_renamed_group_matches_nobody_until_staff_name_a_member():
    book = book_of("moodle", in_groups("Red", "Blue", "Red", "Blue"))
    red, renamed = Submitter("12", "Red", "moodle"), Submitter("13", "Navy", "moodle")
    matching = match_students(book, [red, renamed])
    assert (member_ids(matching), matching.strangers) == ({"12": ["11", "13"]}, ["13"])
    assert member_ids(match_students(book, [red, renamed._replace(row_key="14")]))["13"] == ["12", "14"]


def test_groups_match_nobody_if_the_worksheet_does_not_name_them():
    book = book_of("moodle", in_groups("", "", ""))
    matching = match_students(book, [Submitter("12", "Red", "moodle"), Submitter("13", "Blue", "moodle")])
    assert (matching.members, matching.strangers) == ({}, ["12", "13"])


def test_two_groups_of_one_name_get_no_rows():
    matching = match_students(book_of("moodle", in_groups("Red", "Red")), [Submitter(n, "Red", "moodle") for n in "12"])
    assert (matching.members, matching.absent, list(matching.problems)) == ({}, {}, ["1", "2"])


@pytest.mark.parametrize("name", ["Participant", "bberg Bo Berg", "Bo Married"])
def test_a_participant_under_another_name_is_no_group(name):
    matching = match_students(book_of("moodle", in_groups("A", "A")), [Submitter("12", name, "moodle")])
    assert (member_ids(matching), matching.people["12"].id, matching.strangers) == ({"12": ["12"]}, "12", [])


@pytest.mark.parametrize(("other", "strangers"), [("555", ["555"]), ("99999", [])])
def test_work_under_an_id_that_canvas_lacks_may_be_anybodys_unless_it_is_the_test_students(other, strangers):
    students = [Submitter("101", "doejane", "canvas"), Submitter(other, "roerick", "canvas")]
    assert match_students(book_of("canvas"), students).strangers == strangers


@pytest.mark.parametrize("system", ["canvas", "moodle"])
@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1251", "Иван Петров,Анна Смирнова,Олег Кузнецов"),
        ("cp932", "太郎 山田,花子 佐藤,健 鈴木,さくら 高橋,翔太 田中"),
        ("gbk", "建国 王,小明 李,秀英 张,文华 刘,国强 陈,丽华 杨,志强 黄,海燕 周"),
        ("cp949", "민준 김,서연 이,지훈 박"),
        ("cp1250", "Łukasz Wiśniewski,Małgorzata Dąbrowska,Paweł Żak"),
        ("cp1250", "Jiří Dvořák,Tomáš Černý,Petr Němec"),
        ("cp1252", "Jane Doe,José Muñoz"),
    ],
)
def test_a_roster_in_a_regions_own_encoding_gives_the_names_as_typed(system, encoding, names):
    people = [Enrolled(str(n), *name.split()) for n, name in enumerate(names.split(","), 1)]
    book = read_gradebook(saved(roster_rows(system, people), encoding), "r.csv")
    assert book.people == book_of(system, people).people
    assert filled(book, []).data == saved(upload_rows(system, people), encoding)
