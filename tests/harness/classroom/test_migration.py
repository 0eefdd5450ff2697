"""Releases of msweep wrote the folders fixtures/class-format-*. Never write them again: later ones must open them."""

import json
import os
import re
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from itertools import count
from pathlib import Path

import pytest

from harness.classroom.decisions import kinds
from harness.classroom.decisions.anchors import anchor_at
from harness.classroom.decisions.settings import Baseline, KnownSolutions
from harness.classroom.migration.convert import is_outdated
from harness.classroom.record import ClassRecord
from harness.classroom.store import FolderError
from harness.classroom.store.database import Database
from harness.classroom.store.log import all_of, last_of
from harness.classroom.store.stored import stored_text
from harness.support.errors import InputError
from tests.classes import call, cases_besides_copies, grades, padded, read_tree, write_tree
from tests.support import FIXTURES

pytestmark = pytest.mark.usefixtures("in_tmp_path")

OUT = Path("out")
OLD_FOLDERS = ["1", "1-adjusted", "2", "2-from-1", "2-reviewed"]
# By folder and id, the totals that a corrected rule moves: style that is not yet awarded now holds a student.
MOVED = {"2": {"2": "held at 77.10"}}


def fixture(name):
    return FIXTURES / f"class-format-{name}"


def copy_of(name):
    shutil.copytree(fixture(name), OUT)
    if name == "2-from-1":
        shutil.copytree(fixture("1-adjusted"), OUT / "format-1")


def run(*arguments):
    return call("class", *arguments, "--out", OUT, "--jobs", 1)


def totals(folder=OUT):
    """As `Grade.shown_total` has them."""
    return {
        key: f"held at {row['so far']}" if row["status"] == "held" else row["total"] or row["status"]
        for key, row in grades(folder).items()
    }


def unplayed_totals():
    state = ClassRecord(OUT).state()
    return {key: state.graded(key).grade.shown_total for key in state.roll.students}


def decisions():
    """Those in force, in their turn."""
    return [(each.student, each.part, each.words(), each.comment) for each in ClassRecord(OUT).state().decisions]


def old_files():
    return {name: data for name, data in read_tree(OUT).items() if name != ".lock"}


def edit_json(name, change):
    document = json.loads((OUT / name).read_text())
    change(document)
    (OUT / name).write_text(json.dumps(document))


def edit_rubric(old, new):
    text = (OUT / "rubric.toml").read_text()
    assert old in text
    (OUT / "rubric.toml").write_text(text.replace(old, new))


def sheet(name, *rows):
    write_tree(Path(), {name: "\n".join(["id,part,style,points,percent,comment,file", *rows, ""])})
    return "--adjust", name


@pytest.mark.parametrize("name", OLD_FOLDERS)
def test_an_old_folder_gives_its_totals_or_lists_those_that_move_and_a_copy_is_kept(name):
    copy_of(name)
    printed, before, moved = run(), totals(fixture(name)), MOVED.get(name, {})
    assert totals() == before | moved
    assert re.findall(r"\((\w+)\): (.*) -> (held at [\d.]+|\S+)", printed) == [
        (key, before[key], after) for key, after in moved.items()
    ]
    assert f"format-{name[0]}/" in printed and read_tree(OUT / f"format-{name[0]}") == read_tree(fixture(name))
    assert not {"class.json", "decisions.db", "measurements", ".converting"} & set(os.listdir(OUT))
    assert "converted" not in run() and totals() == before | moved


@pytest.mark.parametrize("name", OLD_FOLDERS[1:])
def test_assembly_need_not_be_played_again(name):
    copy_of(name)
    assert unplayed_totals() == totals(fixture(name)) | MOVED.get(name, {})


@pytest.mark.parametrize("name", ["1-adjusted", "2"])
def test_an_edit_of_the_rubric_since_the_last_run_is_in_force_and_no_measurement_outlives_it(name):
    copy_of(name)
    edit_rubric("trials = 2", "trials = 3")
    assert (unplayed_totals()["1"], ClassRecord(OUT).state().course.rubric.trials) == ("not graded", 3)


def test_format_2_keeps_its_history_its_attempts_and_its_roster():
    copy_of("2")
    assert decisions() == [
        ("1", "P1-2", "4.5 for style", "Clear comments"),
        ("1", "", "-10%", "A day late"),
        ("2", "P1-2", "fixed.asm was graded", "Appeal granted"),
        ("3", "", "extended by 2 days", ""),
        ("3", "", "graded under the original rules", ""),
        ("3", "", "total set to 60", ""),
        ("4", "", "excused", ""),
        ("5", "", "excluded", ""),
        ("", "", "no action on nobody's file readme.txt", ""),
    ]
    state = ClassRecord(OUT).state()
    [regrade], [undone] = all_of(state.decisions, kinds.Regrade), map(state.history.change, state.history.undone)
    assert (regrade.author, regrade.time) == ("made-up staff", "2026-12-25T20:03:56+00:00")
    assert undone == kinds.Exclude(student="3")
    assert (len(state.student("2").attempts), state.course.assignment) == (2, "Project 1 (5501)")
    assert not state.stray_cases and any(each.strays == ("readme.txt",) for each in state.downloads)
    call("undo", OUT, regrade.entry)
    assert (grades(OUT)["2"]["student"], grades(OUT)["2"]["P1-2 static"]) == ("Beta, Bo", "78")


def test_format_2_keeps_every_mark_item_and_review():
    copy_of("2-reviewed")
    assert decisions() == [
        ("2", "P1-2", "4 for style", "Tidy"),
        ("2", "", "-10%", "A day late"),
        ("3", "P1-2", "mine.txt was graded", "Appeal"),
        ("", "P1-2", 'new item "Magic numbers" takes 1', ""),
        ("", "P1-2", 'item "Magic numbers" takes 1.5', ""),
        ("1", "P1-2", "Magic numbers at lines 3-4", "Name it"),
        ("1", "P1-2", "comment", "Well laid out"),
        ("1", "P1-2", "reviewed", ""),
        ("2", "P1-2", "reviewed", ""),
        ("3", "P1-2", "3 for style", ""),
        ("3", "P1-2", "+2 points", "For effort"),
        ("1", "", "+1 points", "Bonus"),
        ("4", "", "comment", "See me"),
        ("99", "", "matched to 6 of the roster", ""),
        ("99", "", "total set to 10", ""),
        ("4", "", "total set to 20", "By hand"),
        ("4", "", "no action on zero P1-2, newer attempt, style P1-2", ""),
        ("4", "", "the decisions stand for the new work too", ""),
        ("1", "", "comment", "Good work"),
        ("1", "", "referred same code similar/P1-2-1-5c66116c.html", "To the dean"),
    ]
    state = ClassRecord(OUT).state()
    mark, typed = all_of(state.decisions, kinds.Mark)[0], all_of(state.decisions, kinds.StylePoints)[0]
    assert (mark.anchor, mark.is_suggested, mark.author) == (anchor_at(padded(2), 3, 4), True, "made-up grader")
    assert [each.keeps for each in all_of(state.decisions, kinds.Reviewed)] == [0, typed.origin]
    assert (state.course.named_parts, last_of(state.settings, KnownSolutions).origins) == (("P1-2",), ("known",))
    run()
    assert all(each in (OUT / "feedback/1.txt").read_text() for each in ("Name it", "Well laid out", "Good work"))
    assert cases_besides_copies(OUT) == [("5", "missing")] and "same code" not in (OUT / "cases.csv").read_text()


def test_the_evidence_of_a_referral_is_kept():
    copy_of("2-reviewed")
    write_tree(OUT, {"similar/P1-2-1-5c66116c.html": "the page", ".similar/P1-2-1-5c66116c.json": "the pairs"})
    state = ClassRecord(OUT).state()
    [(page, *digests)] = all_of(state.decisions, kinds.Refer)[0].evidence
    assert page == "similar/P1-2-1-5c66116c.html"
    assert [state.folder.files.read(each, page) for each in digests] == [b"the page", b"the pairs"]


def test_the_caches_and_the_uploads_leave_with_the_old_record():
    copy_of("2")
    stale = {".grades.json": "{}", ".similar/groups.json": "{}", "upload/gradebook.csv": "old", "canvas.csv": "old"}
    write_tree(OUT, stale | {"notes.txt": "mine", "format-2/notes.txt": "mine too"})
    edit_json("class.json", lambda state: state.update(unconfined=True))
    record = ClassRecord(OUT)
    assert "format-2-2/" in record.remarks[0] and record.state().course.demand.unconfined
    assert stale.keys() <= read_tree(OUT / "format-2-2").keys() and not stale.keys() & read_tree(OUT).keys()
    assert [(OUT / name).read_text() for name in ("notes.txt", "format-2/notes.txt")] == ["mine", "mine too"]


@pytest.mark.parametrize("name", ["1-adjusted", "2-from-1"])
def test_the_last_sheet_of_format_1_comes_back_with_its_percent_and_its_pick(name):
    copy_of(name)
    assert decisions() == [
        ("1", "P1-2", "+4.5 points", "Clear comments"),
        ("1", "", "-10%", "A day late"),
        ("2", "P1-2", "mine.txt was graded", "Appeal"),
        ("3", "", "comment", "See me"),
    ]
    assert read_tree(OUT / "format-1") == read_tree(fixture("1-adjusted"))


@pytest.mark.parametrize(
    "end, took, comment, expected",
    [
        (70, -10, "Late (-10%)", kinds.Adjust(student="3", points=-10, comment="Late (-10%)")),
        (0, 0, "Late (-10%)", kinds.Adjust(student="3", percent=-10, comment="Late")),
        (0, -77.2, "Copied", kinds.Adjust(student="3", points=-77.2, comment="Copied", is_cut_short=True)),
        (0, 0, "", kinds.Adjust(student="3", is_cut_short=True)),
    ],
)
def test_a_row_of_format_1_is_told_by_what_it_took(end, took, comment, expected):
    copy_of("1-adjusted")
    rows = [{"part": None, "points": took, "comment": comment}]
    edit_json("results/3.json", lambda result: result.update(score=end, adjustments=rows))
    assert ClassRecord(OUT).state().student("3").decisions == [expected]


def test_a_file_that_format_1_graded_still_counts_though_its_sheet_is_gone():
    copy_of("1-adjusted")
    edit_json("results/2.json", lambda result: result.update(adjustments=[]))
    assert unplayed_totals() == totals(fixture("1-adjusted"))


@pytest.mark.parametrize("damage, total", [("", "0.00"), ("the download is damaged", "not graded")])
def test_a_student_of_format_1_without_a_source_stays_in_the_class_and_may_hand_in(damage, total):
    copy_of("1-adjusted")
    edit_json("measurements/3.json", lambda student: student.update(measurements=[], damage=damage))
    assert unplayed_totals()["3"] == total
    run(write_tree(Path("again"), {"gamma_3_14_P1-2.asm": padded(4)}))
    assert totals() == totals(fixture("1-adjusted"))


@pytest.mark.parametrize("name, fastest", [("1", ("1", "3")), ("2-reviewed", ("1", "2"))])
def test_a_pinned_baseline_stays_so_that_a_late_submission_moves_nothing(name, fastest):
    copy_of(name)
    run(write_tree(Path("late"), {"omega_LATE_77_17_P1-2.asm": padded(0)}))
    state = ClassRecord(OUT).state()
    assert [(each.entry, each.fastest) for each in all_of(state.settings, Baseline)] == [(1, fastest)]
    assert state.plain_rubric.kind("P1-2").race.baseline == 5000
    assert all(totals()[key] == total for key, total in totals(fixture(name)).items() if total != "0.00")


@pytest.mark.parametrize("name", ["1-adjusted", "2"])
@pytest.mark.parametrize("row", ["1,,,,-10,A day late,", "1,,,,-20,Two days late,", "1,P1-2,,-8,,,"])
def test_a_penalty_of_an_old_sheet_is_not_taken_twice_even_if_its_row_was_edited(name, row):
    copy_of(name)
    with pytest.raises(InputError, match=r"would count twice.*--no-adjust"):
        run(*sheet("late.csv", row))
    run("--no-adjust", *sheet("late.csv", row))
    assert [each.sheet for each in all_of(ClassRecord(OUT).state().decisions, kinds.Adjust)] == ["late.csv"]


def test_the_old_sheet_given_again_in_place_of_the_earlier_ones_moves_nothing():
    """Its row for -5 points was undone by hand, and its bonus was undone and brought back."""
    copy_of("2-reviewed")
    rows = ["2,P1-2,4,,,Tidy,", "2,,,,-10,A day late,", "3,P1-2,,,,Appeal,mine.txt", "3,,,-5,,Undone by hand,"]
    run("--no-adjust", *sheet("a.csv", *rows, "1,,,1,,Bonus,", "4,,,,,See me,"))
    assert totals() == totals(fixture("2-reviewed"))


def record_of(name):
    names = set(read_tree(fixture(name))) - {"grades.csv"}
    return [(name, each) for each in sorted(names)]


@pytest.mark.parametrize("name, file", [*record_of("1-adjusted"), *record_of("2"), *record_of("2-reviewed")])
def test_a_file_that_is_missing_emptied_or_cut_stops_the_conversion_and_is_named(name, file):
    copy_of(name)
    data = (OUT / file).read_bytes()
    at_a_line = data.rfind(b"\n", 0, len(data) // 2) + 1
    for length in (0, at_a_line, len(data) // 2, len(data) - 2, None):
        (OUT / file).unlink() if length is None else (OUT / file).write_bytes(data[:length])
        before = old_files()
        with pytest.raises(FolderError, match=re.escape(str(OUT / file))):
            ClassRecord(OUT)
        assert old_files() == before
    (OUT / file).write_bytes(data)
    assert unplayed_totals() == totals(fixture(name)) | MOVED.get(name, {})


def test_a_lost_record_is_not_made_again_from_the_copy():
    copy_of("2")
    call("decide", OUT, 1, "--excuse")
    (OUT / "record.db").unlink()
    with pytest.raises(FolderError, match=r"record\.db is missing"):
        run()


class Killed(BaseException):
    pass


@pytest.mark.parametrize("name", ["1-adjusted", "2"])
def test_a_conversion_that_is_killed_at_any_step_is_finished_by_the_next_command(name, monkeypatch):
    """From the kill on every such call fails, so nothing is cleared away."""
    steps = [*((os, each) for each in ("rename", "replace", "mkdir", "unlink", "rmdir")), (shutil, "copyfile")]
    steps += [(Database, "append"), (Database, "put_note")]
    for room in count():
        copy_of(name)
        calls = count()

        def until_killed(real, calls=calls, room=room):
            def step(*given, **named):
                if next(calls) >= room:
                    raise Killed
                return real(*given, **named)

            return step

        with monkeypatch.context() as patch:
            for owner, each in steps:
                patch.setattr(owner, each, until_killed(getattr(owner, each)))
            try:
                ClassRecord(OUT)
                break
            except Killed:
                pass
        assert is_outdated(OUT) or not {"class.json", "measurements"} & set(os.listdir(OUT))
        assert unplayed_totals() == totals(fixture(name)) | MOVED.get(name, {})
        assert [each.name for each in OUT.glob("format-*")] == [f"format-{name[0]}"]
        assert read_tree(OUT / f"format-{name[0]}") == read_tree(fixture(name))
        shutil.rmtree(OUT)
    assert room > 20


def test_a_later_format_is_left_alone():
    write_tree(OUT, {"class.json": '{"format": 4}'})
    with pytest.raises(InputError, match="needs a later version of msweep"):
        run()
    assert old_files() == {"class.json": b'{"format": 4}'}


def test_a_folder_of_format_3_opens_with_every_kind_of_change_and_gives_its_totals():
    copy_of("3")
    assert unplayed_totals() == totals(fixture("3"))
    state = ClassRecord(OUT).state()
    with closing(sqlite3.connect(OUT / "record.db")) as connection:
        stored = [(kind, json.loads(body)) for kind, body in connection.execute("SELECT kind, body FROM changes")]
    blank = {"number": 0, "entry": 0, "time": "", "author": ""}
    # No field has been renamed or dropped, which would lose its value in silence.
    assert [(each.kind, json.loads(stored_text(replace(each, **blank)))) for each in state.history.changes] == stored
    assert len({kind for kind, _ in stored}) == 32
    assert ("7", "", "1 day late", "Canvas has the time") in decisions()
    assert "converted" not in run() and totals() == totals(fixture("3"))
