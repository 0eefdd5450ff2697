"""Ordinary sequences of commands that could put a wrong grade in a gradebook, through the command line alone."""

import json
import os
import re
import shutil
import subprocess
import zipfile
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from harness.support.errors import GraderError, InputError
from tests.classes import (
    BASELINE,
    ONE_SQUARE,
    PDF,
    PYTHON_SOLVER,
    call,
    grades,
    padded,
    read_csv,
    read_tree,
    write_tree,
    zipped,
)
from tests.downloads import Attempt, Person, write_download
from tests.rosters import grades_in, write_roster
from tests.support import FIXTURES, MSWEEP, needs

pytestmark = pytest.mark.usefixtures("in_tmp_path")

OUT = Path("out")
NAMES = {101: "Ann Alpha", 102: "Bob Beta", 103: "Cy Gamma", 104: "Di Delta", 109: "Zed Omega"}
BEST, GOOD, SLOW, BROKEN = padded(2), padded(10), padded(30), "not assembly\n"
NEEDS_SIGNED_SLTU = BASELINE.replace(
    "        swi   567", "addi $8, $0, -1\nsltu $8, $8, $0\nbne $8, $0, Fine\nlw $8, 1($0)\nFine: swi 567"
)
PLAIN = "trials = 1\nseed = 5\n"
DUE = datetime(2026, 10, 12, 23, 59)
LATE_RULE = f"[late]\ndue = {DUE.isoformat()}-04:00\npercent_a_day = 10\ncutoff_days = 3\n"
STYLE = "[p1-2]\nstyle_points = 5\n"
# What the roster has in our column, so that a cell that is left alone can be told from one that is emptied.
UNTOUCHED = "0.77"


@cache
def score(source, rubric=PLAIN):
    with TemporaryDirectory() as name:
        folder = write_tree(Path(name), {"P1-2.asm": source, "rubric.toml": rubric})
        printed = call("grade", folder / "P1-2.asm", "--rubric", folder / "rubric.toml", "--format", "json")
    return json.loads(printed[printed.index("{") :])["score"]


def cell(points):
    return f"{points:.2f}"


def work(files, days=-1.0, late=False):
    """An attempt, `days` after the due time. A bare source is P1-2.asm."""
    return Attempt(files if isinstance(files, dict) else {"P1-2.asm": files}, DUE + timedelta(days), late)


def download(name, attempts, layout="canvas"):
    """`attempts` has an attempt, or a list of them, by id."""
    lists = {key: each if isinstance(each, list) else [each] for key, each in attempts.items()}
    people = [Person(NAMES[key], key, f"u{key}", tuple(each)) for key, each in lists.items()]
    return write_download(layout, name, people)


def roster(*ids):
    people = [(str(key), *NAMES[key].split(), "A01", UNTOUCHED) for key in ids]
    return "--roster", write_roster("canvas", Path("roster.csv"), people), "--assignment", "Project 1"


def written(name, text):
    return write_tree(Path(), {name: text}) / name


def run(*arguments, out=OUT):
    return call("class", *arguments, "--out", out, "--jobs", 1)


def start(attempts, rubric="", layout="canvas", absent=(), options=()):
    given = written("given.toml", PLAIN + rubric)
    return run(download("first.zip", attempts, layout), "--rubric", given, *roster(*attempts, *absent), *options)


def decide(*arguments):
    return call("decide", OUT, *arguments)


def regrade(student, source):
    return call("regrade", OUT, student, written("fix/P1-2.asm", source))


def sheet(name, *rows, heading="id,part,points,percent"):
    return run("--adjust", written(name, "\n".join([heading, *rows, ""])))


def uploads():
    return grades_in("canvas", (OUT / "upload/gradebook.csv").read_bytes())


def uploaded(student):
    return uploads().get(str(student), UNTOUCHED)


def totals(out=OUT):
    return {student: row["total"] for student, row in grades(out).items()}


def cases(student):
    rows = read_csv(OUT / "cases.csv")
    return {row["kind"] for row in rows if str(student) in (row["id"], *row["other ids"].split(", "))}


def assert_held(student, case):
    row = grades(OUT)[str(student)]
    assert (uploaded(student), row["status"], row["total"]) == (UNTOUCHED, "held", "")
    assert case in cases(student) and row["so far"]
    assert not (OUT / f"feedback/{student}.txt").exists()


def refused(command, *arguments):
    """Gives the message of a refusal that changed nothing."""
    before = read_tree(OUT)
    with pytest.raises(InputError) as refusal:
        command(*arguments)
    assert read_tree(OUT) == before
    return str(refusal.value)


def outputs():
    files = read_tree(OUT)
    return {name: data for name, data in files.items() if not re.match(r"record\.db|files/|\.", name)}


def entries(*student):
    return [int(number) for number in re.findall(r"^(\d+)\. ", call("log", OUT, *student), re.MULTILINE)]


# Which file counts.


@pytest.mark.parametrize("layout", ["canvas", "brightspace"])
@pytest.mark.parametrize("stray", ["scratch.asm", "P1-2.pdf", "P1-2-shell.asm", "P1-2.asm"])
def test_a_stray_newer_file_does_not_replace_a_good_one(layout, stray):
    call("init", "kit")
    content = {"scratch.asm": BROKEN, "P1-2.pdf": PDF}.get(stray) or Path("kit/P1-2-shell.asm").read_text()
    start({101: work(GOOD, -2)}, layout=layout)
    run(download("second.zip", {101: work({stray: content})}, layout))
    assert uploaded(101) == cell(score(GOOD))


@pytest.mark.parametrize("stray", [{"scratch.asm": BROKEN}, {"P1-2.pdf": PDF}])
@pytest.mark.parametrize("layout", ["moodle", "folders"])
def test_a_stray_file_does_not_replace_a_good_one_where_a_download_has_only_the_last_attempt(layout, stray):
    run(download("first.zip", {101: work(GOOD, -2)}, layout), "--rubric", written("given.toml", PLAIN))
    run(download("second.zip", {101: work(stray)}, layout))
    assert list(totals().values()) == [cell(score(GOOD))]


@pytest.mark.parametrize("layout", ["moodle", "folders"])
def test_the_newer_files_count_when_the_older_download_is_given_last(layout):
    older, newer = download("older.zip", {101: work(BEST, -3)}, layout), download("new.zip", {101: work(SLOW)}, layout)
    run(newer, "--rubric", written("given.toml", PLAIN))
    run(older)
    assert list(totals().values()) == [cell(score(SLOW))]


def test_canvas_downloads_that_were_unpacked_into_one_folder_are_still_two_attempts():
    start(
        {101: [work(GOOD), work(BROKEN, 1, late=True)], 102: [work(GOOD, -2), work({"P1-2-1.asm": BROKEN})]}, LATE_RULE
    )
    assert uploaded(101) == cell(score(GOOD))
    assert_held(102, "which attempt")


def test_totals_that_move_because_files_were_played_again_are_listed_and_uploaded(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("CC", "no-such-compiler")
        given = download("first.zip", {101: work({"P1-1.c": ONE_SQUARE})})
        command = [*MSWEEP, "class", given, "--out", OUT, "--trials", "1", *roster(101)]
        assert subprocess.run(command, capture_output=True).returncode == 3
    assert re.search(r"played again.*\n.*not graded -> 25.00", run())
    assert uploaded(101) == "25.00"


def test_under_a_cap_a_part_that_is_too_late_costs_the_other_nothing():
    start({101: [work(BEST), work({"P1-1.py": PYTHON_SOLVER}, 9)]}, "cap = 90\n" + LATE_RULE, "brightspace")
    assert uploaded(101) == cell(score(BEST)) and 65 < score(BEST) < 90


def test_work_under_another_title_is_held_even_if_its_files_have_the_right_names():
    def blackboard(title, user):
        return written(f"{title}.zip", zipped({f"{title}_{user}_attempt_2026-10-01-10-00-00_P1-2.asm": GOOD}))

    run(blackboard("Project", "u101"), "--trials", 1)
    run(blackboard("Practice", "u102"))
    assert [row["status"] for row in grades(OUT).values()] == ["graded", "held"] and "other assignment" in cases("u102")


def test_a_renamed_sheet_whose_comments_were_reworded_does_not_count_twice():
    start({101: work(GOOD)})
    sheet("a.csv", "101,-5,Late", heading="id,points,comment")
    assert "a.csv" in refused(lambda: sheet("a-v2.csv", "101,-5,One day late", heading="id,points,comment"))


def test_a_refusal_says_that_an_edit_of_the_rubric_took_effect():
    start({101: work(GOOD)})
    written(OUT / "rubric.toml", PLAIN + "cap = 50\n")
    with pytest.raises(InputError, match="in force all the same, as entry 2"):
        sheet("a.csv", "999,,5,")


def test_another_students_file_is_not_regraded_by_a_slip():
    start({101: work(GOOD), 102: work(BROKEN)})
    with zipfile.ZipFile("first.zip") as archive:
        [path] = [archive.extract(name, "unpacked") for name in archive.namelist() if "_101_" in name]
    assert "(101)" in refused(call, "regrade", OUT, 102, path)
    call("regrade", OUT, 101, path)


def test_a_grade_that_leaves_the_upload_with_a_shorter_roster_is_listed():
    start({101: work(GOOD), 102: work(GOOD)})
    assert re.search(r"\(102\): [\d.]+ -> [\d.]+ \(not in the roster\)", run(*roster(101)))


def test_the_log_can_be_read_while_the_rubric_has_a_slip():
    start({101: work(GOOD)})
    written(OUT / "rubric.toml", "trails = 3\n")
    assert "trails" in call("log", OUT) and entries() == [1]


def test_without_a_late_rule_another_late_attempt_does_not_escape_a_percent():
    start({101: [work(GOOD, 2, late=True), work(SLOW, 3, late=True)]})
    decide(101, "--late", "15%")
    assert uploaded(101) == cell(score(SLOW) * 0.85)
    run(download("more.zip", {101: work(BEST, 4, late=True)}))
    assert_held(101, "late")


def test_parts_from_two_folders_both_count():
    write_tree(Path(), {"d/bob/P1-2.asm": GOOD, "late/bob/P1-1.py": PYTHON_SOLVER})
    run("d", "--rubric", written("given.toml", PLAIN))
    run("late")
    assert totals() == {"bob": cell(score(GOOD) + 25)}


def test_another_assignments_download_holds_and_one_undo_takes_it_back():
    start({101: work(GOOD, -9), 102: work(SLOW, -9)}, absent=[103])
    before = outputs()
    run(download("homework.zip", {key: work({"HW3.asm": "addi $1, $0, 1\njr $31\n"}) for key in (101, 102, 103)}))
    assert uploaded(101) in (UNTOUCHED, cell(score(GOOD))) and uploaded(102) in (UNTOUCHED, cell(score(SLOW)))
    assert_held(103, "other assignment")
    call("undo", OUT)
    assert outputs() == before


def test_keep_releases_work_that_looked_like_another_assignments():
    start({101: work(GOOD)}, absent=[102])
    run(download("second.zip", {102: work({"HW3.asm": BROKEN})}))
    assert_held(102, "other assignment")
    decide(102, "--keep")
    assert uploaded(102) == "0.00"


def test_a_second_assignment_is_refused_until_the_first_is_forgotten():
    start({101: work(GOOD)})
    quiz = download("quiz.zip", {101: work({"P1-1.py": PYTHON_SOLVER})})
    assert "Project 1" in refused(run, quiz, "--assignment", "Quiz 1")
    run("--assignment", "Project 1 (5501)")
    run("--no-assignment")
    run("--assignment", "Quiz 1")
    assert read_csv(OUT / "upload/gradebook.csv")[-1].keys() >= {"Quiz 1 (5500)"}


def test_a_newer_zero_is_held_until_an_attempt_is_chosen():
    start({key: [work(GOOD, -2), work(BROKEN)] for key in (101, 102)}, layout="brightspace")
    assert_held(101, "which attempt")
    decide(101, "--attempt", 1)
    decide(102, "--attempt", 2)
    assert uploads() == {"101": cell(score(GOOD)), "102": "0.00"}


def test_a_file_with_another_name_that_scores_more_is_held():
    start({101: [work(SLOW, -2), work({"final.asm": BEST})]}, layout="brightspace")
    assert_held(101, "which attempt")
    decide(101, "--attempt", 2)
    assert uploaded(101) == cell(score(BEST))


def test_files_whose_dates_do_not_tell_which_is_newer_are_held():
    run(download("one.zip", {101: work(GOOD)}, "moodle"), "--rubric", written("given.toml", PLAIN))
    run(download("two.zip", {101: work(SLOW)}, "moodle"))
    assert totals() == {"101": ""} and "which attempt" in cases(101)


# Lateness.


@pytest.mark.parametrize(
    ("later", "days", "expected"),
    [
        (GOOD, 5, lambda: score(GOOD)),
        (BEST, 5, lambda: score(GOOD)),
        (BEST, 0.5, lambda: score(GOOD)),
    ],
    ids=["the same file", "past the cut-off", "not worth its penalty"],
)
def test_a_late_attempt_never_costs_the_work_that_was_on_time(later, days, expected):
    start({101: [work(GOOD), work(later, days)]}, LATE_RULE, "brightspace")
    assert uploaded(101) == cell(expected())


def test_a_late_attempt_counts_when_it_is_worth_its_penalty():
    start({101: [work(padded(90)), work(BEST, 0.5)]}, LATE_RULE, "brightspace")
    assert score(BEST) * 0.9 > score(padded(90))
    assert uploaded(101) == cell(score(BEST) * 0.9)


def test_going_back_to_an_earlier_file_after_the_due_time_costs_nothing():
    start({101: [work(SLOW, -2), work(BEST), work(SLOW, 1.5)]}, LATE_RULE, "brightspace")
    assert uploaded(101) == cell(score(BEST))


def test_a_late_part_does_not_cost_the_other():
    start({101: [work({"P1-1.py": PYTHON_SOLVER}), work(GOOD, 1.5)]}, LATE_RULE, "brightspace")
    assert uploaded(101) == cell(25 + score(GOOD) * 0.8)


def test_each_part_is_late_by_its_own_date_and_has_its_own_extension():
    rubric = f"{LATE_RULE}[p1-1]\ndue = {(DUE - timedelta(14)).isoformat()}-04:00\n"
    start({101: [work({"P1-1.py": PYTHON_SOLVER}, -12.5), work(GOOD, 0.5)]}, rubric, "brightspace")
    assert uploaded(101) == cell(25 * 0.8 + score(GOOD) * 0.9)
    decide(101, "--extend", 2, "--part", "P1-1")
    assert uploaded(101) == cell(25 + score(GOOD) * 0.9)


@pytest.mark.parametrize("then", ["nothing", "a bonus", "an extension", "a dismissal"])
def test_a_canvas_file_that_is_late_is_held_until_its_lateness_is_decided(then):
    start({101: work(GOOD, 1, late=True), 102: work(SLOW)}, LATE_RULE)
    if then == "a bonus":
        sheet("bonus.csv", "101,,,5")
    elif then != "nothing":
        decide(101, *(["--extend", 1] if then == "an extension" else ["--dismiss"]))
    assert_held(101, "late")
    assert uploaded(102) == cell(score(SLOW))


def test_lateness_is_decided_in_days_in_percent_or_in_a_sheet():
    start({key: work(GOOD, 1, late=True) for key in (101, 102, 103, 104)}, LATE_RULE)
    decide(101, "--late", 2)
    decide(102, "--late", "15%")
    decide(103, "--late", 0)
    sheet("late.csv", "104,,,-30")
    assert list(uploads().values()) == [cell(score(GOOD) * share) for share in (0.8, 0.85, 1, 0.7)]


def test_a_canvas_file_that_is_late_without_a_rule_is_a_case_and_holds_nobody():
    start({101: work(GOOD, 1, late=True)})
    assert "marked late" in cases(101) and uploaded(101) == cell(score(GOOD))
    decide(101, "--late", "10%")
    assert "marked late" not in cases(101) and uploaded(101) == cell(score(GOOD) * 0.9)


def test_a_download_without_times_is_held_under_a_late_rule():
    run(download("in.zip", {101: work(GOOD)}, "moodle"), "--rubric", written("given.toml", PLAIN + LATE_RULE))
    assert totals() == {"101": ""} and "late" in cases(101)


def test_a_fix_is_as_late_as_the_file_that_it_replaces():
    start({101: work(BROKEN, 1.5)}, LATE_RULE, "brightspace")
    regrade(101, GOOD)
    assert uploaded(101) == cell(score(GOOD) * 0.8)


# The baseline.

LOW_BASELINE = "[p1-2]\ndynamic_baseline = 5000\n"


def programs(extras, late=False):
    name = "s{0}_LATE_{0}_{0}00_P1-2.asm" if late else "s{0}_{0}_{0}00_P1-2.asm"
    return zipped({name.format(extra): padded(extra) for extra in extras})


def test_a_preview_does_not_fix_the_baseline():
    given, everyone = written("given.toml", PLAIN + LOW_BASELINE), written("all.zip", programs(range(11, 17)))
    run(written("preview.zip", programs([16])), "--rubric", given)
    run(everyone)
    run(everyone, "--rubric", given, out="fresh")
    assert totals() == totals(Path("fresh")) and float(totals()["16"]) > 70


def test_a_few_late_students_move_nobodys_grade():
    run(written("all.zip", programs(range(41, 47))), "--rubric", written("given.toml", PLAIN + LOW_BASELINE))
    before = totals()
    run(written("late.zip", programs([1, 2, 3], late=True)))
    assert totals().items() > before.items()
    run("--rebaseline")
    assert float(totals()["41"]) < float(before["41"])


def test_the_case_of_the_fastest_names_those_who_set_the_baseline():
    run(written("all.zip", programs(range(41, 48))), "--rubric", written("given.toml", PLAIN + LOW_BASELINE))
    regrade(47, padded(1))
    regrade(46, padded(2))
    run()
    assert [key for key in range(41, 48) if "fastest" in cases(key)] == [41, 42, 43, 44, 45]


# Sheets and rubrics.


def test_a_sheet_adds_to_the_others_and_replaces_its_namesake():
    start({101: work(GOOD)})
    sheet("style.csv", "101,P1-2,4,")
    sheet("late.csv", "101,,,-10")
    assert uploaded(101) == cell((score(GOOD) + 4) * 0.9)
    sheet("style.csv", "101,P1-2,2,")
    assert uploaded(101) == cell((score(GOOD) + 2) * 0.9)
    run("--no-adjust")
    assert uploaded(101) == cell(score(GOOD))


def test_a_sheet_that_repeats_anothers_row_is_refused():
    start({101: work(GOOD), 102: work(SLOW)})
    sheet("late.csv", "101,,,-10")
    assert "late.csv" in refused(sheet, "late (1).csv", "101,,,-10", "102,,,-20")


@pytest.mark.parametrize(("rubric", "key"), [("cap = 60\n", "cap"), (LATE_RULE, "late")], ids=["cap", "late"])
def test_a_given_rubric_that_drops_a_key_and_so_moves_totals_is_refused(rubric, key):
    start({101: work(GOOD, 0.5)}, rubric, "brightspace")
    assert key in refused(run, "--rubric", written("other.toml", "[p1-2]\ncorrect_points = 26\n"))


def test_a_given_rubric_may_drop_a_key_that_moves_no_total():
    start({101: work(GOOD)}, "cap = 500\n")
    run("--rubric", written("other.toml", "[p1-2]\ncorrect_points = 26\n"))
    assert uploaded(101) == cell(score(GOOD) + 1)


def test_a_seed_that_replaced_a_drawn_one_can_be_undone():
    run(download("in.zip", {101: work(GOOD)}), "--trials", 1)
    before = outputs()
    run("--seed", 1)
    assert (OUT / "rubric.toml").read_bytes() != before["rubric.toml"]
    call("undo", OUT)
    assert outputs() == before


def test_an_edit_of_the_rubric_is_an_entry_of_its_own():
    start({101: work(GOOD), 102: work(SLOW)})
    written("out/rubric.toml", PLAIN + "cap = 60\n")
    decide(102, "--score", 7)
    assert uploads() == {"101": "60.00", "102": "7.00"} and entries() == [1, 2, 3]
    call("undo", OUT, 2)
    assert uploads() == {"101": cell(score(GOOD)), "102": "7.00"}


# Held students.


def test_style_that_is_not_awarded_holds_and_so_does_a_new_file_after_it():
    start({101: work(GOOD, -2), 102: work(SLOW)}, STYLE, absent=[103])
    assert_held(101, "style")
    assert uploaded(103) == "0.00"
    decide(101, "--style", 4)
    sheet("style.csv", "102,P1-2,0", heading="id,part,style")
    assert uploads() == {"101": cell(score(GOOD) + 4), "102": cell(score(SLOW)), "103": "0.00"}
    run(download("second.zip", {101: work(BEST)}))
    assert_held(101, "review again")
    decide(101, "--style", 3)
    assert uploaded(101) == cell(score(BEST) + 3)


def test_the_last_style_points_count_whether_from_a_sheet_or_a_decision():
    start({101: work(GOOD)}, STYLE)
    sheet("style.csv", "101,P1-2,1", heading="id,part,style")
    decide(101, "--style", 4)
    assert uploaded(101) == cell(score(GOOD) + 4)
    sheet("again.csv", "101,P1-2,2", heading="id,part,style")
    assert uploaded(101) == cell(score(GOOD) + 2)


def test_dismissing_a_similar_pair_leaves_their_style_to_be_reviewed():
    start({101: work(GOOD), 102: work(GOOD)}, STYLE)
    assert {"same code", "style"} <= cases(101)
    decide(101, "--dismiss")
    assert "same code" not in cases(101)
    assert_held(101, "style")


@pytest.mark.parametrize(
    ("decision", "expected"),
    [((109, "--same-as", 102), lambda: score(SLOW)), ((109, "--exclude"), lambda: 0), ((102, "--score", 0), lambda: 0)],
    ids=["same-as", "exclude", "score"],
)
def test_an_absent_student_is_held_while_canvas_has_work_that_the_roster_lacks(decision, expected):
    given = written("given.toml", PLAIN)
    run(download("in.zip", {101: work(GOOD), 103: work(BEST), 109: work(SLOW)}), "--rubric", given)
    run(*roster(101, 102, 103))
    assert_held(102, "held")
    decide(*decision)
    assert uploaded(102) == cell(expected())


@pytest.mark.parametrize("rules", ["original", "handout"])
def test_a_zero_that_misasims_arithmetic_would_lift_is_held(rules):
    start({101: work(NEEDS_SIGNED_SLTU)})
    assert_held(101, "arithmetic")
    decide(101, "--rules", rules)
    expected = score(NEEDS_SIGNED_SLTU, f'{PLAIN}rules = "{rules}"\n')
    assert uploaded(101) == cell(expected) and (expected > 70) == (rules == "original")


STAND_INS = {
    "points": (lambda: sheet("mercy.csv", "101,P1-2,20,"), lambda: cell(score(GOOD) + 20)),
    "excuse": (lambda: decide(101, "--excuse"), lambda: "EX"),
    "score": (lambda: decide(101, "--score", 30), lambda: "30.00"),
    "fix": (lambda: regrade(101, SLOW), lambda: cell(score(SLOW))),
}


@pytest.mark.parametrize("kind", STAND_INS)
def test_new_work_under_a_stand_in_is_held_until_it_is_kept_or_undone(kind):
    give, kept = STAND_INS[kind]
    start({101: work(BROKEN, -2)})
    give()
    run(download("second.zip", {101: work(GOOD)}))
    assert_held(101, "newer attempt")
    decide(101, "--keep")
    assert uploaded(101) == kept()
    call("undo", OUT)
    assert_held(101, "newer attempt")
    call("undo", OUT, 2)
    assert uploaded(101) == cell(score(GOOD))


def test_a_fix_under_points_for_a_part_that_did_not_build_does_not_earn_both():
    start({101: work(BROKEN)})
    sheet("mercy.csv", "101,P1-2,20,")
    regrade(101, GOOD)
    assert_held(101, "newer attempt")


def test_the_same_download_again_is_no_new_work():
    start({101: work(BROKEN)})
    decide(101, "--excuse")
    run("first.zip")
    assert uploaded(101) == "EX"


@pytest.mark.parametrize(("standing", "word"), [(["--score", 30], "score|total"), (["--excuse"], "excuse")])
def test_points_and_fixes_that_would_change_nothing_are_refused_with_the_reason(standing, word):
    start({101: work(SLOW, 0.5)}, LATE_RULE, "brightspace")
    decide(101, *standing)
    assert re.search(word, refused(sheet, "bonus.csv", "101,,5,"))
    assert re.search(word, refused(regrade, 101, BEST))
    assert re.search(word, refused(decide, 101, "--extend", 1))


def test_a_score_replaces_an_excuse_and_undoing_it_brings_the_excuse_back():
    start({101: work(GOOD)})
    decide(101, "--excuse")
    decide(101, "--score", 30)
    assert uploaded(101) == "30.00"
    decide(101, "--undo")
    assert uploaded(101) == "EX"


def test_so_far_uploads_held_totals_only_once():
    start({101: work(GOOD)}, STYLE)
    assert grades(OUT)["101"]["so far"] == cell(score(GOOD))
    run("--so-far")
    assert uploaded(101) == cell(score(GOOD))
    run()
    assert_held(101, "style")


def test_one_command_settles_a_case_for_everybody_who_has_it():
    printed = start({101: work(GOOD, 1, late=True), 102: work(SLOW, 1, late=True), 103: work(BEST)}, LATE_RULE)
    assert "--case late" in printed
    before = outputs()
    decide("--case", "late", "--late", 1)
    assert list(uploads().values()) == [cell(score(GOOD) * 0.9), cell(score(SLOW) * 0.9), cell(score(BEST))]
    assert entries() == [1, 2]
    call("undo", OUT)
    assert outputs() == before


def test_a_wrong_id_among_several_decides_for_nobody():
    start({101: work(GOOD), 102: work(SLOW)})
    assert "777" in refused(decide, 101, 777, "--excuse")
    decide(101, 102, "--excuse")
    assert uploads() == {"101": "EX", "102": "EX"}


def test_a_held_student_is_in_no_upload():
    start({101: work(GOOD, 1, late=True), 102: work(SLOW)}, LATE_RULE)
    with zipfile.ZipFile(OUT / "upload/feedback.zip") as archive:
        assert [name.split("_")[1] for name in archive.namelist()] == ["102"]
    assert cell(score(GOOD)) not in (OUT / "canvas.csv").read_text()
    assert (OUT / "held/101.txt").exists()


def test_the_feedback_on_work_that_came_only_by_regrade_is_returned_or_listed():
    start({101: work(GOOD)}, absent=[102])
    regrade(102, SLOW)
    assert uploaded(102) == cell(score(SLOW))
    with zipfile.ZipFile(OUT / "upload/feedback.zip") as archive:
        is_returned = any("_102_" in name for name in archive.namelist())
    summary = " ".join((OUT / "summary.txt").read_text().split())
    assert is_returned or re.search(r"by hand[^.]*\b102\b", summary)


# The log.


def test_the_log_says_who_did_what_and_which_totals_moved():
    start({101: work(GOOD), 102: work(SLOW)})
    decide(101, "--score", 30, "--by", "pat", "--comment", "Agreed in person")
    decide(102, "--excuse")
    assert entries() == [1, 2, 3] and 2 in entries(101) and 3 not in entries(101)
    told = call("log", OUT, 101)
    assert "pat" in told and "Agreed in person" in told and f"{cell(score(GOOD))} -> 30.00" in told


def test_undo_takes_any_entry_and_a_second_undo_puts_it_back():
    start({101: work(GOOD, -2), 102: work(SLOW)})
    run(download("second.zip", {101: work(BEST)}))
    decide(102, "--score", 30)
    before = outputs()
    assert f"{cell(score(BEST))} -> {cell(score(GOOD))}" in call("undo", OUT, 2)
    assert uploads() == {"101": cell(score(GOOD)), "102": "30.00"}
    refused(call, "undo", OUT, 2)
    assert "99" in refused(call, "undo", OUT, 99)
    call("undo", OUT)
    assert outputs() == before


def test_an_undone_download_can_be_given_again():
    start({101: work(GOOD, -2)})
    run(download("second.zip", {101: work(BEST)}))
    call("undo", OUT)
    run("second.zip")
    assert uploaded(101) == cell(score(BEST))


def test_undoing_the_first_entry_leaves_no_grade_to_upload():
    start({101: work(GOOD)})
    call("undo", OUT, 1)
    assert not (OUT / "upload/gradebook.csv").exists()
    call("undo", OUT)
    assert uploaded(101) == cell(score(GOOD))


def test_a_dry_run_shows_what_would_move_and_changes_no_byte():
    start({101: work(GOOD, -2), 102: work(SLOW)})
    written("out/rubric.toml", PLAIN + "cap = 500\n")
    before = read_tree(OUT)
    rows = written("late.csv", "id,percent\n102,-10\n")
    printed = run(download("second.zip", {101: work(BEST)}), "--adjust", rows, "--dry-run")
    assert f"{cell(score(GOOD))} -> {cell(score(BEST))}" in printed
    assert f"{cell(score(SLOW))} -> {cell(score(SLOW) * 0.9)}" in printed
    assert read_tree(OUT) == before


def test_a_dry_run_makes_no_folder():
    run(download("in.zip", {101: work(GOOD)}), "--trials", 1, "--dry-run")
    assert not OUT.exists()


# The record.

DAMAGE = {
    "deleted": Path.unlink,
    "emptied": lambda path: path.write_bytes(b""),
    "cut in half": lambda path: path.write_bytes(path.read_bytes()[: path.stat().st_size // 2]),
    "cut at a line": lambda path: path.write_bytes(path.read_bytes().rpartition(b"\ncap")[0] or path.read_bytes()[:-9]),
}


@pytest.mark.parametrize("how", DAMAGE)
def test_damage_to_any_file_of_the_record_is_named_and_changes_no_grade(how):
    start({101: work(GOOD), 102: work(SLOW)}, "cap = 76\n")
    decide(102, "--score", 30)
    sound, before = shutil.copytree(OUT, "sound"), uploads()
    record = [*OUT.glob("*.db"), OUT / "rubric.toml", *filter(Path.is_file, (OUT / "files").rglob("*"))]
    assert len(record) >= 5
    for path in record:
        DAMAGE[how](path)
        try:
            said = run()
        except (InputError, GraderError) as refusal:
            said = str(refusal)
        assert uploads() == before, path
        assert path.name in said
        shutil.rmtree(OUT)
        shutil.copytree(sound, OUT)


def test_a_damaged_file_is_mended_by_giving_its_download_again():
    start({101: work(GOOD)})
    [kept] = [path for path in (OUT / "files").rglob("*") if path.is_file() and path.read_bytes() == GOOD.encode()]
    DAMAGE["cut in half"](kept)
    with pytest.raises((InputError, GraderError), match=kept.name):
        run("--seed", 6)
    run("first.zip", "--seed", 6)
    assert uploaded(101) == cell(score(GOOD, "trials = 1\nseed = 6\n"))


def test_a_penalty_on_a_zero_of_format_1_is_not_lost_by_a_fix():
    """Format 1 kept what a row took, which from a zero is nothing. So only its sheet can tell the amount."""
    shutil.copytree(FIXTURES / "class-format-1", OUT)
    result = json.loads((OUT / "results/2.json").read_text())
    assert result["score"] == 0
    result["adjustments"] = [{"part": None, "points": 0.0, "comment": "Shared code"}]
    written("out/results/2.json", json.dumps(result))
    written("out/class.json", json.dumps(json.loads((OUT / "class.json").read_text()) | {"was_adjusted": True}))
    run()
    regrade(2, GOOD)
    assert (grades(OUT)["2"]["status"], totals()["2"]) == ("held", "")
    sheet("penalties.csv", "2,-20,Shared code", heading="id,points,comment")
    assert totals()["2"] == cell(score(GOOD, (OUT / "rubric.toml").read_text()) - 20)


NO_LOCKS = """
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>

static int no_locks(void) { errno = ENOLCK; return -1; }
int flock(int file, int how) { return no_locks(); }

#define WITHOUT_LOCKS(name) int name(int file, int command, ...) { \\
    va_list rest; \\
    va_start(rest, command); \\
    void *argument = va_arg(rest, void *); \\
    va_end(rest); \\
    if (command == F_SETLK || command == F_SETLKW || command == F_OFD_SETLK || command == F_OFD_SETLKW) \\
        return no_locks(); \\
    return ((int (*)(int, int, ...))dlsym(RTLD_NEXT, #name))(file, command, argument); \\
}
WITHOUT_LOCKS(fcntl)
WITHOUT_LOCKS(fcntl64)
"""


@needs("gcc")
@pytest.mark.skipif(not Path("/proc/self").exists(), reason="needs LD_PRELOAD")
@pytest.mark.parametrize("command", ["class --out out", "decide out 101 --excuse", "class first.zip --out new"])
def test_a_file_system_without_locks_is_named(command):
    start({101: work(GOOD)})
    subprocess.run(["gcc", "-shared", "-fPIC", "-o", "no-locks.so", written("no-locks.c", NO_LOCKS)], check=True)
    environment = os.environ | {"LD_PRELOAD": str(Path("no-locks.so").resolve())}
    done = subprocess.run([*MSWEEP, *command.split()], env=environment, capture_output=True, text=True, timeout=30)
    assert done.returncode in (2, 3) and "file system" in done.stderr and "lock" in done.stderr
    assert "another" not in done.stderr and uploaded(101) == cell(score(GOOD))
