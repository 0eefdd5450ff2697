"""A class that was set a teacher's own parts."""

import json
import re
import shutil
import zipfile

import pytest

from harness.classroom.decisions.rubric_keys import keys_of_text
from harness.classroom.record import ClassRecord
from harness.review.app import make_app
from harness.review.app_state import AppState
from harness.review.names import handle_of
from harness.support.errors import InputError
from tests.classes import call, grades, outputs, read_csv, read_tree, write_tree, zipped
from tests.homework import (
    DOUBLE_C,
    DOUBLE_PY,
    NEGATE_C,
    RIGHT,
    TELLS,
    TELLS_POINTS,
    homework,
    leaks,
    readers_of,
)

STUDENTS = {1: RIGHT, 2: TELLS, 3: {"hw-2.c": NEGATE_C, "mine.c": DOUBLE_C, "notes.pdf": "%PDF"}}
PYTHON_ONLY = """\
[[part]]
name = "py"
file = "twice.py"
points = 10
reference = "staff/double.py"
case = [{ name = "small", stdin_file = "cases/small.txt" }, { name = "five", stdin = "5", stdout = "10" }]
"""


def download(folder, students):
    files = {
        f"student{id}_{id}_{10 * id + place}_{name}": text
        for id, own in students.items()
        for place, (name, text) in enumerate(own.items())
    }
    return write_tree(folder, {"all.zip": zipped(files)}) / "all.zip"


def totals(out):
    return [float(row["so far"]) if row["so far"] else None for row in grades(out).values()]


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    root = tmp_path_factory.mktemp("homework")
    call("class", download(root, STUDENTS), "--out", root / "out", "--rubric", homework(root / "teacher"))
    shutil.rmtree(root / "teacher")
    return root / "out"


@pytest.fixture
def out(graded, tmp_path):
    return shutil.copytree(graded, tmp_path / "out")


@pytest.fixture
def small(tmp_path):
    students = {1: {"twice.py": DOUBLE_PY}, 2: {"twice.py": "print(6)\n"}}
    call("class", download(tmp_path, students), "--out", tmp_path / "out", "--rubric", homework(tmp_path, PYTHON_ONLY))
    assert totals(tmp_path / "out") == [10, 5]
    return tmp_path / "out"


def test_every_part_is_expected_of_everybody_and_no_file_is_guessed_at(graded):
    assert totals(graded) == [90, TELLS_POINTS, 10]
    third = grades(graded)["3"]
    assert (third["out of"], third["Part 1 points"], third["HW-2 file"]) == ("90", "0.00", "hw-2.c")
    for text in (third["attention"], (graded / "feedback/3.txt").read_text()):
        assert "mine.c" in text and "notes.pdf" in text
    assert "Homework 9" in read_csv(graded / "canvas.csv")[0]


def test_feedback_holds_no_hidden_case_and_no_reference(graded):
    with zipfile.ZipFile(graded / "upload/feedback.zip") as archive:
        returned = [archive.read(name) for name in archive.namelist()]
    assert returned and not leaks(*returned, *read_tree(graded / "feedback").values())
    assert "Hidden case 'large' failed" in (graded / "feedback/2.txt").read_text()


def test_the_folder_needs_nothing_outside_it(out, tmp_path):
    before = outputs(out)
    assert "Ran 0 files" in call("class", "--out", out) and outputs(out) == before
    write_tree(tmp_path, {"mine.c": DOUBLE_C})
    with pytest.raises(InputError, match=r"mine\.c"):
        call("regrade", out, 3, tmp_path / "mine.c")
    assert "10.00 -> 50.00" in call("regrade", out, 3, tmp_path / "mine.c", "--part", "Part 1")
    report = call("grade", tmp_path / "mine.c", "--part", "Part 1", "--rubric", out / "rubric.toml", "--format", "json")
    assert json.loads(report)["score"] == 40


def test_a_program_cannot_read_the_folder(out, tmp_path):
    files = readers_of(out / "staff/double.c", out / "cases/deep/large.txt", out / "rubric.toml", out / "record.db")
    call("class", download(tmp_path, {4: files}), "--out", out)
    assert (grades(out)["4"]["py points"], grades(out)["4"]["Part 1 points"]) == ("5.00", "0.00")
    assert not leaks((out / "feedback/4.txt").read_text(), (out / "feedback/4.html").read_text())


def test_the_review_app_tells_staff_why_a_hidden_case_failed(out):
    client = make_app(AppState(ClassRecord(out)), "token").test_client()
    assert client.get("/token/api/class").status_code == 200
    parts = client.get(f"/token/api/students/{handle_of('2')}").json["parts"]
    assert [part["name"] for part in parts] == ["Part 1", "HW-2", "py", "asm"]
    (fault,) = parts[0]["faults"]
    assert fault["title"] == "hidden case 'large', wrong-output" and "141826" in fault["message"]
    page = client.get(f"/token/students/{handle_of('2')}/report")
    assert page.status_code == 200 and not leaks(page.text)


def test_an_edited_file_is_an_entry_that_can_be_undone(small):
    (small / "cases/small.txt").write_text("4\n")
    before = read_tree(small)
    assert "5.00 -> 0.00" in call("class", "--out", small, "--dry-run") and read_tree(small) == before
    assert "a new version of cases/small.txt" in call("log", small) and totals(small) == [10, 0]
    edit(small / "staff/double.py", "2 *", "2 +")
    call("class", "--out", small)
    assert totals(small) == [5, 5]
    call("undo", small, 2)
    assert (small / "cases/small.txt").read_text() == "3\n" and totals(small) == [5, 0]
    call("undo", small, 3)
    assert "2 *" in (small / "staff/double.py").read_text() and totals(small) == [10, 5]


def test_each_key_of_a_case_is_undone_by_itself(small):
    edit(small / "rubric.toml", 'stdout = "10"', 'stdout = "6"')
    assert 'part.py.case.five.stdout = "6" (was "10")' in call("log", small) and totals(small) == [5, 10]
    write_tree(small, {"new.txt": "1\n"})
    edit(small / "rubric.toml", "[late]", '[[part.case]]\nname = "a.b"\nweight = 2\nstdin_file = "new.txt"\n[late]')
    call("log", small)
    edit(small / "rubric.toml", "weight = 2", "weight = 8")
    assert "Ran 0 files" in call("class", "--out", small) and totals(small) == [9, 2]
    call("undo", small, 2)
    assert totals(small) == [10, 1]
    call("undo", small, 3)
    assert totals(small) == [10, 5] and "a.b" not in (small / "rubric.toml").read_text()


def test_a_case_keeps_the_type_of_its_numbers():
    assert keys_of_text('[[part]]\nname = "p"\n[[part.case]]\narguments = [2.0, 2]')[
        'part.p.case."case 1".arguments'
    ] == ("[2.0, 2]")


@pytest.mark.parametrize("left", [None, b"", b"# staff-only\nprint(2 * i"])
def test_damage_is_named_and_mended(small, left):
    whole = (small / "staff/double.py").read_bytes()
    shutil.rmtree(small / "staff") if left is None else (small / "staff/double.py").write_bytes(left)
    assert "staff/double.py was missing or cut short" in call("class", "--out", small)
    assert (small / "staff/double.py").read_bytes() == whole and totals(small) == [10, 5]


def test_a_failing_reference_gives_no_zero(small):
    (small / "staff/double.py").write_text("raise ValueError('staff-only')\n")
    call("class", "--out", small)
    assert totals(small) == [None, None] and not leaks(*read_tree(small / "feedback").values())
    call("undo", small)
    assert totals(small) == [10, 5]


def test_the_teachers_rubric_can_be_given_again(small, tmp_path):
    rubric = homework(tmp_path, PYTHON_ONLY)
    assert "Recorded" not in call("class", "--out", small, "--rubric", rubric)
    homework(tmp_path, PYTHON_ONLY.replace(', { name = "five", stdin = "5", stdout = "10" }', ""))
    call("class", "--out", small, "--rubric", rubric)
    assert totals(small) == [10, 10]


def test_the_parts_outlast_the_undoing_of_the_first_download(small, tmp_path):
    call("class", download(tmp_path, {5: {"twice.py": DOUBLE_PY}}), "--out", small)
    call("undo", small, 1)
    assert totals(small) == [10]


def test_a_part_with_a_decision_cannot_be_renamed(small):
    call("decide", small, 2, "--part", "py", "--comment", "Read the input")
    edit(small / "rubric.toml", 'name = "py"', 'name = "python"')
    with pytest.raises(InputError, match="entry 2 is about py"):
        call("class", "--out", small)


def test_a_file_among_the_outputs_is_refused(tmp_path):
    rubric = homework(tmp_path, PYTHON_ONLY.replace("cases/", "feedback/"), **{"feedback/small.txt": "3\n"})
    with pytest.raises(InputError, match=r"feedback/small\.txt"):
        call("class", download(tmp_path, {1: RIGHT}), "--out", tmp_path / "out", "--rubric", rubric)
    assert not (tmp_path / "out").exists()


def test_each_part_has_its_own_due_time_and_style_points(out):
    edit(out / "rubric.toml", 'file = "twice.py"', 'file = "twice.py"\nstyle_points = 4\ndue = 2026-10-01T00:00:00Z')
    (out / "rubric.toml").write_text(re.sub("(?m)^(percent_a_day =).*", r"\1 50", (out / "rubric.toml").read_text()))
    call("decide", out, 1, "--style", 2)
    assert grades(out)["1"]["total"] == "92.00"
    call("decide", out, 1, "--late", 1, "--part", "py")
    assert [grades(out)["1"][key] for key in ("total", "out of", "py style")] == ["86.00", "94", "2.00"]


def test_a_starter_is_no_evidence_and_is_not_blamed(tmp_path):
    steps = "".join(
        f"    total = total * {n} + len(words[{n % 5}:]) - sum(map(len, words)) % {n + 2}\n" for n in range(70)
    )
    starter = f"def given(words):\n    total = 0\n{steps}    return total\n"
    students = {id: {"twice.py": f"{starter}print({id} * int(input()))\n"} for id in (1, 2)}
    students |= {id: {"twice.py": f"print({id})\n"} for id in range(3, 9)}
    found = []
    for name, key in (("with", 'starter = "given.py"\n'), ("without", "")):
        rubric = homework(tmp_path / name, PYTHON_ONLY + key, **{"given.py": starter})
        call("class", download(tmp_path, students), "--out", tmp_path / name / "out", "--rubric", rubric)
        is_flagged = any(row["kind"] == "same code" for row in read_csv(tmp_path / name / "out/cases.csv"))
        feedback = (tmp_path / name / "out/feedback/1.txt").read_text()
        assert "Read 8 programs" in call("similar", tmp_path / "all.zip", "--rubric", rubric)
        found.append((is_flagged, "no header" in feedback, "lines of" in feedback))
    assert found == [(False, False, False), (True, True, True)]
