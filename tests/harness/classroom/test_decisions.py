"""`regrade`, `decide`, remembered sheets, and the record as the review app calls it."""

import errno
import json
import os
import re
import resource
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import openpyxl
import pytest

from harness.classroom.decisions.kinds import Adjust, Dismiss
from harness.classroom.record import ClassRecord
from harness.classroom.staff_command import StaffCommand
from harness.classroom.store import Conflict
from harness.classroom.store import folder as class_folder
from harness.classroom.update import UpdateOptions, update
from harness.support.errors import GraderError, InputError
from tests import classes
from tests.classes import call, grades, outputs, padded, read_csv, read_tree, write_tree, zipped
from tests.downloads import NOON, Attempt, Person, write_download
from tests.rosters import ASSIGNMENT, grades_in, write_roster
from tests.support import MSWEEP, ROOT

pytestmark = pytest.mark.usefixtures("in_tmp_path")

OUT = Path("out")
# A correct program earns 37.5 less a tenth for each line of padding.
POINTS = "[p1-2]\nstatic_points = 10\nstatic_baseline = 100\ndynamic_points = 0\nstorage_points = 0\n"


def run(*arguments):
    return call("class", *arguments, "--out", OUT, "--jobs", 1)


def start(files=None, rubric=POINTS, *options, download="first.zip"):
    files = files or {"ann_1_11_P1-2.asm": padded(1), "bo_2_12_P1-2.asm": "broken"}
    write_tree(Path(), {"first.zip": zipped(files), "given.toml": rubric, "fix.asm": padded(5)})
    return run(download, "--rubric", "given.toml", "--trials", 1, "--seed", 5, *options)


def decide(*arguments):
    return call("decide", OUT, *arguments)


def adjust(*sheets):
    write_tree(Path(), {f"{number}.csv": sheet for number, sheet in enumerate(sheets)})
    return run(*(word for number in range(len(sheets)) for word in ("--adjust", f"{number}.csv")))


def totals():
    return [row["total"] for row in grades(OUT).values()]


def cases():
    return classes.cases_besides_copies(OUT)


def test_a_regrade_outlasts_later_downloads_until_it_is_undone():
    start()
    assert "bo (2): 0.00 -> 37.00 / 35" in call("regrade", OUT, 2, "fix.asm", "--comment", "Accepted", "--by", "Pat")
    write_tree(Path(), {"late.zip": zipped({"bo_LATE_2_20_P1-2.asm": padded(2)})})
    Path("fix.asm").unlink()
    run("first.zip")
    assert (totals(), cases()) == (["37.40", "37.00"], [])
    run("late.zip")
    assert (totals(), cases()) == (["37.40", ""], [("2", "newer attempt")])
    assert grades(OUT)["2"]["so far"] == "37.00"
    decide(2, "--undo", "--comment", "Superseded", "--by", "Kim")
    assert totals() == ["37.40", "37.30"] and "Accepted" not in (OUT / "feedback/2.txt").read_text()
    assert re.search(
        r"(?s)2\. 20[^,]+, Pat: .*\(Accepted\).*4\. 20[^,]+, Kim: .*undid entry 2 .*\(Superseded\)", decide(2)
    )


def test_feedback_calls_no_sum_the_total_unless_it_is_the_students_grade():
    start(None, POINTS, "--part", "P1-1", "--part", "P1-2")
    adjust("id,points\n1,-2\n")
    adjusted, untouched = ((OUT / f"feedback/{each}.txt").read_text() for each in (1, 2))
    assert adjusted.startswith("ann (1): 35.40 / 60") and "Total:" not in adjusted
    assert "Before adjustments: 37.40 / 60" in adjusted and "Total: 0.00 / 60" in untouched


def test_the_case_of_canvass_test_student_names_the_decision_that_closes_it():
    Path("r.csv").write_text('Student,ID,Section,Lab (7)\nAnn,1,A,\n"Student, Test",2,A,\n')
    assert "the test student of r.csv, which decide --exclude leaves out" in start(None, POINTS, "--roster", "r.csv")
    decide(2, "--exclude")
    assert cases() == []


def test_each_decision_shows_in_the_exports_and_is_undone_without_a_trace():
    start({"ann_1_11_P1-2.asm": padded(1), "bo_2_12_P1-2.asm": classes.OPENS_TWICE})
    before = outputs(OUT)
    for options, exported in (
        (["--exclude"], None),
        (["--excuse"], "EX"),
        (["--score", 12.5], "12.50"),
        (["--rules", "original"], "37.30"),
        (["--dismiss"], "0.00"),
    ):
        decide(2, *options)
        assert {row["ID"]: row["Minesweeper"] for row in read_csv(OUT / "canvas.csv")}.get("2") == exported
        assert cases() == [] and "Zeros" not in (OUT / "summary.txt").read_text()
        decide(2, "--undo")
        assert outputs(OUT) == before
    decide(2, "--exclude")
    decide(2, "--score", 3)
    assert "Already recorded" in decide(2, "--score", 3)
    decide(2, "--undo", "--exclude")
    assert totals()[1] == "3.00"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["decide", OUT, 9, "--excuse"], "no student has the id 9; the ids are in"),
        (["decide", OUT, 1, "--score", 350], "must be from 0 to 70"),
        (["decide", OUT, 1, "--score", "nan"], "must be from 0 to 70"),
        (["decide", OUT, 1, "--rules", "original", "--extend", -1], "an extension is more than 0"),
        (["decide", OUT, 1, "--excuse", "--exclude"], "only one of"),
        (["decide", OUT, 1, "--undo", "--excuse"], "there is no excuse decision to undo"),
        (["decide", OUT, 1, "--dismiss"], "has no open case"),
        (["decide", "elsewhere", 1, "--excuse"], "holds no class"),
        (["regrade", OUT, 1, "baseline.asm"], "there is no file"),
        (["regrade", OUT, 1, "scan.asm"], "is a PDF"),
        (["regrade", OUT, 1, "P1-1.c"], "is P1-1, and not P1-2"),
        (["regrade", OUT, 9, "fix.asm"], "no student has the id 9"),
        (["class", "--out", OUT, "--part", "P1-1"], "Give --assignment again"),
        (["class", "--out", OUT, "--adjust", "style.csv"], "line 2: style for P1-2 must be from 0 to 5, not 45"),
        (["class", "--out", OUT, "--adjust", "attempt.csv"], r"line 2: ann \(1\) has no attempt 2"),
        (["class", "--out", "elsewhere"], "name a download"),
    ],
)
def test_a_wrong_call_names_its_cause_and_changes_nothing(arguments, message):
    start(
        {"ann_1_11_P1-2.asm": padded(1)},
        "cap = 70\n" + POINTS + "style_points = 5",
        "--part",
        "P1-2",
        "--assignment",
        "P (1)",
    )
    decide(1, "--dismiss")
    decide(1, "--style", 5)
    sheets = {"style.csv": "id,style\n1,45", "attempt.csv": "id,attempt\n1,2"}
    write_tree(Path(), {"scan.asm": classes.PDF, "P1-1.c": classes.ONE_SQUARE, **sheets})
    before = read_tree(Path())
    with pytest.raises(InputError, match=message):
        call(*arguments)
    assert read_tree(Path()) == before


def test_sheets_add_up_are_remembered_and_are_replaced_by_name_or_dropped_together():
    start()
    workbook = openpyxl.Workbook()
    for row in (["Bonus"], [], ["id", "points"], [2.0, 1.5]):
        workbook.active.append(row)
    workbook.save("bonus.xlsx")
    write_tree(Path(), {"late.csv": "id,points\n1,-1\n1,-1"})
    run("--adjust", "late.csv", "--adjust", "bonus.xlsx", "--adjust", "./late.csv")
    run()
    assert totals() == ["35.40", "1.50"]
    run("--adjust", "late.csv")
    assert totals() == ["35.40", "1.50"] and len(ClassRecord(OUT).state().student("1").decisions) == 2
    write_tree(Path(), {"late.csv": "id,points\n1,-1"})
    run("--adjust", "late.csv")
    assert totals() == ["36.40", "1.50"]
    run("--no-adjust")
    assert totals() == ["37.40", "0.00"]


def test_a_sheet_picks_an_earlier_attempt_which_is_then_on_time_and_an_extension_forgives_days():
    attempts = [Attempt({"P1-2.asm": padded(5 - days)}, NOON + timedelta(days)) for days in (0, 2, 4)]
    write_download("blackboard", "board.zip", [Person("Al Alpha", 1, "al", attempts)])
    late = "[late]\ndue = 2026-10-12T23:59:00Z\npercent_a_day = 10\ncutoff_days = 3\n"
    start(None, POINTS + late, download="board.zip")
    assert totals() == ["37.00"]
    assert "0.00" in decide("al", "--attempt", 3) and "(al): 4 days late" in run()
    decide("al", "--extend", 3)
    assert totals() == ["33.66"] and "with your extension of 3 days" in (OUT / "feedback/al.txt").read_text()
    decide("al", "--undo")
    adjust("id,attempt\nal,1")
    assert (totals(), grades(OUT)["al"]["late"], cases()) == (["37.00"], "no", [])
    adjust("id,part,file\nal,P1-2,Project_1_al_attempt_2026-10-14-12-00-00_P1-2.asm")
    assert totals() == ["29.76"]


@pytest.mark.parametrize(
    ("name", "rule", "warns"),
    [
        ("ann_1_11_P1-2.asm", "", False),
        ("ann_LATE_1_11_P1-2.asm", "", True),
        ("ann_1_11_P1-2.asm", "[late]\ndue = 2026-10-12T23:59:00Z\npercent_a_day = 10\n", True),
        ("ann/P1-2.asm", "[late]\ndue = 2026-10-12T23:59:00Z\npercent_a_day = 10\n", False),
    ],
)
def test_canvass_own_late_policy_is_warned_of_where_it_could_deduct(name, rule, warns):
    assert ("late policy in Canvas" in start({name: padded(1)}, POINTS + rule)) == warns


def test_the_cap_comes_before_a_penalty_and_after_a_bonus():
    start({"ann_1_11_P1-2.asm": padded(1), "bo_2_12_P1-2.asm": padded(2)}, "cap = 30\n" + POINTS)
    adjust("id,points\n1,-5\n2,5")
    assert totals() == ["25.00", "30.00"] and grades(OUT)["1"]["out of"] == "30"
    assert json.loads((OUT / "results/1.json").read_text())["max_score"] == 30


def test_what_is_shown_adds_up_and_a_missing_part_is_out_of_the_same_maximum():
    files = {"ann_1_11_P1-2.asm": padded(1), "ann_1_12_P1-1.py": classes.PYTHON_SOLVER, "bo_2_13_P1-2.asm": padded(2)}
    start(files, POINTS + "correct_points = 25.004\n[p1-1]\npoints = 25.004")
    ann, bo = grades(OUT).values()
    assert (ann["total"], round(float(ann["P1-1 points"]) + float(ann["P1-2 points"]), 2)) == ("62.41", 62.41)
    assert all(f": {ann[f'{part} points']} / " in (OUT / "feedback/1.txt").read_text() for part in ("P1-1", "P1-2"))
    assert ann["out of"] == bo["out of"] and "no file was submitted for P1-1" in (OUT / "feedback/2.txt").read_text()
    adjust("id,part,percent,points\n2,P1-2,-200,\n2,P1-1,,20")
    assert (totals()[1], cases()) == ("20.00", [])


def test_style_misasim_a_rare_language_and_a_stray_file_are_cases_until_they_are_settled():
    files = {f"s_{number}_{number}_P1-1.c": "broken " * number for number in range(1, 5)}
    files |= {"s_5_5_P1-1.py": classes.PYTHON_SOLVER, "notes.txt": "?"}
    files |= {"s_5_6_P1-2.asm": padded(1).replace("$31", "$ra")}
    start(files, POINTS + "style_points = 5")
    mine = [kind for student, kind in cases() if student in ("5", "")]
    assert mine == ["extra part", "MiSaSiM", "language", "style", "nobody's file"]
    decide("notes.txt", "--dismiss")
    adjust("id,part,style\n5,P1-2,5")
    run("first.zip")
    assert [kind for student, kind in cases() if student in ("5", "")] == ["extra part", "MiSaSiM", "language"]


def test_a_dismissed_case_comes_back_with_a_new_attempt():
    start()
    decide(2, "--dismiss", "--comment", "For staff")
    run("first.zip")
    assert cases() == [] and "For staff" not in (OUT / "feedback/2.txt").read_text()
    write_tree(Path(), {"late.zip": zipped({"bo_2_20_P1-2.asm": "still broken"})})
    run("late.zip")
    assert cases() == [("2", "zero")]


def test_an_exclusion_leaves_the_fastest_but_moves_the_baseline_only_when_asked():
    files = {f"s_{number}_{number}_P1-2.asm": padded(100 * number) for number in (0, 1)}
    start(files, "[p1-2]\ndynamic_baseline = 5000\nfastest = 1\nstatic_points = 0")
    published = totals()[1]
    assert [(row["id"], row["kind"]) for row in read_csv(OUT / "cases.csv")][-1] == ("0", "fastest")
    decide(0, "--exclude")
    assert "(0)" not in run().partition("Needs a person")[0] and totals()[1] == published
    run("--rebaseline")
    assert float(totals()[1]) > float(published)


def test_what_was_decided_for_an_absent_student_holds_once_they_hand_in_under_another_id():
    al, bo = (
        Person(name, number, "x", (Attempt({"P1-2.asm": padded(number)}),))
        for name, number in (("Al A", 1), ("Bo B", 2))
    )
    write_roster("brightspace", Path("roster.csv"), [("701", "Al", "A"), ("702", "Bo", "B")])
    write_download("brightspace", "one.zip", [al, al._replace(name="No Body", number=3)])
    write_download("brightspace", "two.zip", [bo])
    late = "[late]\ndue = 2026-10-11T23:59:00Z\npercent_a_day = 50\n"
    start(None, POINTS + late, "--roster", "roster.csv", "--assignment", ASSIGNMENT, download="one.zip")
    assert ("3", "unmatched") in cases()
    decide(702, "--extend", 1)
    run("two.zip")
    assert grades_in("brightspace", (OUT / "upload/gradebook.csv").read_bytes()) == {"701": "18.70", "702": "37.30"}
    assert list(grades(OUT)) == ["1", "2", "3"]


@pytest.mark.parametrize("layout", ["canvas", "moodle"])
def test_several_downloads_are_one_class_in_any_order(layout):
    for name, number, days in (("a.zip", 1, 1), ("b.zip", 9, 0)):
        attempt = Attempt({"P1-2.asm": padded(number)}, NOON + timedelta(days))
        write_download(
            layout, name, [Person("Al A", 1, "a", (attempt,)), Person(f"Bo {name[0]}", number + 1, "b", (attempt,))]
        )
    write_tree(Path(), {"given.toml": "trials = 1\nseed = 5\n[p1-2]\ndynamic_baseline = 5000\nfastest = 3"})
    for out, names in (("x", ["a.zip", "b.zip"]), ("y", ["b.zip", "a.zip"])):
        call("class", *names, "--out", out, "--rubric", "given.toml", "--jobs", 1)
    assert outputs(Path("x")) == outputs(Path("y")) and grades(Path("x"))["1"]["P1-2 static"] == "76"


def test_a_group_shares_its_grade_and_is_no_copy():
    people = "".join(f"  - :name: {name}\n    :sid: '{name}1'\n" for name in ("al", "bo"))
    metadata = f"submission_1:\n  :submitters:\n{people}"
    text = start({"submission_metadata.yml": metadata, "submission_1/P1-1.py": classes.PYTHON_SOLVER})
    assert totals() == ["25.00", "25.00"] and "Nothing needs a person" in text


def test_a_puzzle_file_is_kept_and_one_that_is_broken_leaves_parts_not_graded_until_it_is_mended():
    puzzle = (ROOT / "harness/assignments/puzzles/median.py").read_text()
    write_tree(Path(), {"staff/mine.py": "1 / 0", "download/ann/HW2-2.asm": "jr $31\n"})
    assert "ZeroDivisionError" in run("download", "--puzzle", "staff/mine.py", "--trials", 1) and totals() == [""]
    write_tree(Path(), {"staff/mine.py": puzzle})
    run("--puzzle", "staff/mine.py")
    call("class", "download", "--out", "fresh", "--puzzle", "staff/mine.py", "--trials", 1, "--jobs", 1)
    Path("staff/mine.py").unlink()
    write_tree(Path(), {"given.toml": "trials = 2"})
    for options in ((), ("--rubric", "given.toml")):
        run(*options)
        assert grades(OUT) == grades(Path("fresh")) and totals() == ["0.00"]
    assert re.search(r"Replay: .* --puzzle mine\.py", (OUT / "feedback/ann.txt").read_text())


def test_a_puzzle_that_was_forgotten_at_first_gives_the_grades_of_a_fresh_run():
    write_tree(Path(), {"download/ann/HW2-2.asm": "jr $31\n"})
    run("download", "--trials", 1, "--seed", 1)
    run("--puzzle", "median")
    call("class", "download", "--out", "fresh", "--puzzle", "median", "--trials", 1, "--seed", 1, "--jobs", 1)
    assert grades(OUT) == grades(Path("fresh"))


def test_a_decision_rewrites_only_that_students_reports():
    start()
    before = {path: path.stat().st_ino for path in OUT.glob("*/[12].*")}
    decide(2, "--score", 1)
    assert {path.name for path in before if path.stat().st_ino != before[path]} == {"2.txt", "2.html", "2.json"}


def test_a_full_disk_either_refuses_a_decision_or_keeps_it(monkeypatch):
    start()
    done = subprocess.run(
        [*MSWEEP, "decide", "out", "2", "--score", "7"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stdout, ClassRecord(OUT).state().decisions) == (3, "", [])

    def full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch, pytest.raises(GraderError, match="the decision is safe"):
        patch.setattr(class_folder, "write_atomically", full)
        decide(2, "--score", 8)
    run()
    assert totals()[1] == "8.00"


def test_threads_and_a_process_decide_side_by_side_and_lose_nothing():
    start()
    record = ClassRecord(OUT)

    def work(number):
        record.commit([Adjust(student="2", points=1)], f"grader {number}")
        assert record.state().graded("2").grade.total >= 1
        with record.folder.lock():
            update(record, UpdateOptions(f"grader {number}"))

    command = [*MSWEEP, "decide", "out", "1", "--score", "9"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as other, ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(8)))
    assert (other.returncode, totals()) == (0, ["9.00", "8.00"])


def test_deciding_and_reading_do_not_wait_for_a_run_and_nothing_is_undone_twice():
    start({"bo_2_12_P1-2.asm": "broken"})
    record = ClassRecord(OUT)
    with record.folder.lock():
        command = StaffCommand(OUT, "Pat", print)
        [case] = command.overview().cases
        made = record.commit([Dismiss(student="2", cases=(case.key,))], "Pat")
        assert command.overview().cases == []
        record.undo(made.number, "Kim")
        with pytest.raises(Conflict, match="undone already"):
            record.undo(made.number, "Pat")
        assert command.overview().cases == [case]


def test_a_kind_of_decision_from_a_later_version_is_kept_and_stops_the_command():
    start()
    with closing(sqlite3.connect(OUT / "record.db")) as connection, connection:
        connection.execute("INSERT INTO changes VALUES (NULL, 2, '', 'Pat', 'made up', '{}')")
    before = read_tree(OUT)
    with pytest.raises(InputError, match="holds a 'made up', which needs a later version"):
        run()
    assert read_tree(OUT) == before


def test_a_regrade_names_the_points_that_still_count_and_never_picks_among_several_files():
    start()
    adjust("id,part,points,comment\n2,P1-2,10,For effort")
    write_tree(Path(), {"all.zip": zipped({"ann_1_11_P1-2.asm": padded(1), "bo_2_12_P1-2.asm": padded(2)})})
    with pytest.raises(InputError, match="holds several files for P1-2"):
        call("regrade", OUT, 2, "all.zip")
    assert "Still counts: P1-2 +10 points (For effort)" in call("regrade", OUT, 2, "fix.asm")


def test_a_baseline_that_is_edited_and_put_back_around_a_decision_is_as_it_was():
    start(None, "[p1-2]\ndynamic_baseline = 20000\n")
    rubric, before = (OUT / "rubric.toml").read_text(), totals()[0]
    (OUT / "rubric.toml").write_text(rubric.replace("dynamic_baseline = 20000", "dynamic_baseline = 200000"))
    decide(2, "--score", 1)
    assert totals()[0] != before
    (OUT / "rubric.toml").write_text(rubric)
    run()
    assert (totals()[0], (OUT / "rubric.toml").read_text()) == (before, rubric)


def test_a_decision_writes_again_the_feedback_that_was_deleted():
    start()
    before = (OUT / "feedback/1.txt").read_text()
    (OUT / "feedback/1.txt").unlink()
    decide(2, "--score", 1)
    assert totals() == ["37.40", "1.00"] and (OUT / "feedback/1.txt").read_text() == before
