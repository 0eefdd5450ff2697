"""Work that the roster has no row for must not turn into a zero for its owner."""

from pathlib import Path

import pytest

from harness.support.errors import InputError
from tests.classes import call, grades, outputs, padded, read_csv, read_tree, write_tree, zipped
from tests.downloads import Attempt, Person, write_download
from tests.rosters import ASSIGNMENT, Enrolled, grades_in, write_roster

pytestmark = pytest.mark.usefixtures("in_tmp_path")

OUT = Path("out")
RUBRIC = "trials = 1\n[p1-2]\nstatic_points = 10\nstatic_baseline = 100\ndynamic_points = 0\nstorage_points = 0\n"
ENROLLED = [Enrolled("71", "Ann", "Alpha"), Enrolled("72", "Robert", "Beta"), Enrolled("73", "Cy", "Gamma")]


def start(system):
    write_roster(system, Path("roster.csv"), ENROLLED)
    write_tree(Path(), {"given.toml": RUBRIC})
    options = ("--rubric", "given.toml", "--roster", "roster.csv", "--jobs", 1)
    column = () if system == "moodle" else ("--assignment", ASSIGNMENT)
    return call("class", "first.zip", "--out", OUT, *options, *column)


def start_with_a_nickname():
    names = {1: "Ann Alpha", 2: "Bob Beta"}
    people = [Person(name, number, "", (Attempt({"P1-2.asm": padded(number)}),)) for number, name in names.items()]
    write_download("brightspace", "first.zip", people)
    return start("brightspace")


def uploaded(system="brightspace"):
    return list(grades_in(system, (OUT / "upload/gradebook.csv").read_bytes()).values())


def test_nobody_absent_gets_a_zero_until_a_name_that_matches_nobody_is_matched():
    assert "2 held" in start_with_a_nickname()
    assert uploaded() == ["37.40", "", ""]
    cases = {(case["id"], case["kind"]) for case in read_csv(OUT / "cases.csv")}
    assert cases >= {("2", "unmatched"), ("72", "held"), ("73", "held")}
    assert "0.00" not in (OUT / "canvas.csv").read_text() and not (OUT / "feedback/72.txt").exists()
    before = outputs(OUT)
    call("decide", OUT, 2, "--same-as", 72)
    call("class", "first.zip", "--out", OUT, "--jobs", 1)
    assert uploaded() == ["37.40", "37.30", "0.00"]
    assert grades(OUT).keys() == {"1", "2", "73"}
    call("decide", OUT, 2, "--undo")
    assert outputs(OUT) == before


@pytest.mark.parametrize(
    ("decision", "cells"),
    [((2, "--exclude"), ["0.00", "0.00"]), ((2, "--dismiss"), ["", ""]), ((73, "--score", 0), ["", "0.00"])],
)
def test_a_held_zero_is_given_once_the_work_is_excluded_or_staff_set_it(decision, cells):
    start_with_a_nickname()
    call("decide", OUT, *decision)
    assert uploaded()[1:] == cells


def test_a_wrong_match_changes_nothing():
    start_with_a_nickname()
    before = read_tree(OUT)
    for student, key, message in [(2, 99, "nobody in roster.csv"), (2, 71, "already, as 1"), (72, 2, "nothing")]:
        with pytest.raises(InputError, match=message):
            call("decide", OUT, student, "--same-as", key)
    with pytest.raises(InputError, match=r"cannot be dismissed: .* --score 0"):
        call("decide", OUT, 72, "--dismiss")
    assert read_tree(OUT) == before


@pytest.mark.parametrize(("name", "others"), [("minesweepers", ""), ("alphaann", "0.00")])
def test_the_members_of_a_canvas_group_whom_the_download_does_not_name_get_no_zero(name, others):
    write_tree(Path(), {"first.zip": zipped({f"{name}_71_500_P1-2.asm": padded(1)})})
    start("canvas")
    assert uploaded("canvas") == ["37.40", others, others]


def test_the_members_of_a_moodle_group_get_no_zero():
    write_download("moodle", "first.zip", [Person("Team A", 900, "", (Attempt({"P1-2.asm": padded(1)}),))])
    start("moodle")
    assert uploaded("moodle") == ["", "", ""]


def test_a_feedback_upload_with_nobody_left_in_it_is_removed():
    write_tree(Path(), {"first.zip": zipped({"alphaann_71_500_P1-2.asm": padded(1)})})
    start("canvas")
    assert (OUT / "upload/feedback.zip").exists()
    call("decide", OUT, 71, "--exclude")
    assert not (OUT / "upload/feedback.zip").exists()


def test_a_decision_about_an_id_that_a_new_roster_lacks_is_named_in_the_summary():
    write_tree(Path(), {"first.zip": zipped({"alphaann_71_500_P1-2.asm": padded(1)})})
    start("canvas")
    call("decide", OUT, 73, "--excuse")
    assert "apply to nobody" not in (OUT / "summary.txt").read_text()
    write_roster("canvas", Path("new.csv"), [*ENROLLED[:2], Enrolled("93", "Cy", "Gamma")])
    assert "The decisions about 73 apply to nobody" in call("class", "--out", OUT, "--roster", "new.csv", "--jobs", 1)
