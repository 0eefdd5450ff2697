"""What each system's import needs, from its download to the upload."""

import csv
import io
from pathlib import Path

import pytest

from tests.classes import BASELINE, write_tree, zipped
from tests.rosters import ASSIGNMENT, Enrolled, grades_in, roster_rows, write_roster
from tests.support import msweep

pytestmark = pytest.mark.usefixtures("in_tmp_path")

UPLOAD = Path("out/upload/gradebook.csv")
BROKEN = "jr $31\n"
ANA, BO, CY, DI = (
    Enrolled(str(number), *name.split())
    for number, name in enumerate(["Ana Alba", "Bo Berg", "Cy Cole", "Di Dorn"], 11)
)


def graded(system, files, people=None):
    """The grades of the upload."""
    write_tree(Path("download"), files)
    if people:
        write_roster(system, Path("roster.csv"), people)
    options = ("--roster", "roster.csv", "--assignment", ASSIGNMENT, "--trials", 2, "--seed", 1)
    done = msweep("class", "download", "--out", "out", *options)
    assert done.returncode == 0, done.stderr
    return grades_in(system, UPLOAD.read_bytes().decode(errors="replace").encode())


def test_the_upload_holds_no_other_assignments_grades_and_no_zero_for_work_not_assigned():
    grades = graded("canvas", {"albaana_11_9001_P1-2.asm": BROKEN}, [ANA, BO, CY._replace(grade="N/A")])
    assert grades == {"11": "0.00", "12": "0.00", "13": "N/A"}
    assert UPLOAD.read_text().splitlines()[0] == "Student,ID,SIS User ID,SIS Login ID,Section,Project 1 (5501)"


def test_the_absent_are_held_while_there_is_work_under_an_id_that_canvas_lacks():
    files = {"albaana_11_9001_P1-2.asm": BROKEN, "newname_99_9002_P1-2.asm": BASELINE}
    assert graded("canvas", files, [ANA, BO]) == {"11": "0.00", "12": ""}


def test_every_member_of_a_moodle_group_gets_its_grade():
    groups = ["Team Red", "Team Blue", "Team Red", "Default group"]
    people = [person._replace(section=group) for person, group in zip([ANA, BO, CY, DI], groups, strict=True)]
    folders = {"Team Red_12": BASELINE, "Team Blue_13": BROKEN, "Default group": BASELINE}
    grades = graded(
        "moodle", {f"{name}_assignsubmission_file/P1-2.asm": text for name, text in folders.items()}, people
    )
    assert grades["11"] == grades["13"] == grades["14"] and float(grades["11"]) > 0 and grades["12"] == "0.00"


def test_a_bonus_is_cut_to_moodles_maximum():
    roster = write_roster("moodle", Path("roster.csv"), [ANA])
    roster.write_bytes(roster.read_bytes().replace(b"100.00", b"75.00"))
    assert graded("moodle", {"Ana Alba_11_assignsubmission_file/P1-2.asm": BASELINE}) == {"11": "75.00"}


def test_autolabs_newest_version_counts_when_the_hand_in_has_an_underscore():
    attempts = {"1_u11": BROKEN, "2_u11": BASELINE, "1_u12": BROKEN}
    files = {f"{start}@example.edu_p1_handin.zip": zipped({"P1-2.asm": text}) for start, text in attempts.items()}
    grades = graded("canvas", files, [ANA, BO])
    assert float(grades["11"] or 0) > 0 and grades["12"] == "0.00"


def test_a_roster_in_windows_1251_gives_the_names_as_typed():
    text = io.StringIO()
    csv.writer(text).writerows(roster_rows("canvas", [("11", "Иван", "Петров"), ("12", "Анна", "Смирнова")]))
    Path("roster.csv").write_bytes(text.getvalue().encode("cp1251"))
    graded("canvas", {"петровиван_11_9001_P1-2.asm": BROKEN})
    assert "Смирнова, Анна" in Path("out/grades.csv").read_text(encoding="utf-8-sig")
