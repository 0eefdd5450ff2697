"""A term in each system's layout, from the first download to the returned feedback."""

import shutil
import zipfile
from datetime import timedelta
from pathlib import Path

import openpyxl
import pytest

from tests.classes import call, cases_besides_copies, grades, outputs, padded, read_tree, write_tree
from tests.downloads import NOON, Attempt, Person, id_in, write_download
from tests.rosters import ASSIGNMENT, SYSTEMS, Enrolled, grades_in, write_roster

pytestmark = pytest.mark.usefixtures("in_tmp_path")

OUT, SEED = Path("out"), 8_675_309_123
# A correct program earns 25 + 10 * (2 - static / 100), which is 37.5 less a tenth for each line of padding.
RUBRIC = f"""trials = 1
seed = {SEED}
[p1-2]
static_points = 10
static_baseline = 100
dynamic_points = 0
storage_points = 0
style_points = 5
[late]
due = 2026-10-12T23:59:00Z
percent_a_day = 10
"""
ON_TIME = [
    Person("Ana Fictícia", 4101, "aficticia", (Attempt({"P1-2.asm": padded(1)}),)),
    Person("Bo Beta", 4102, "bbeta", (Attempt({"P1-2.asm": "broken"}),)),
    Person("Cy Gamma", 4103, "cgamma", (Attempt({"P1-2.asm": "also broken"}),)),
    Person("Di Delta", 4104, "ddelta", (Attempt({"P1-2.asm": padded(1)}),)),
]
ABSENT = Person("Ed Epsilon", 4105, "eepsilon")
AGAIN = Attempt({"P1-2.asm": padded(5)}, NOON + timedelta(days=1), late=True)
WITH_TIMES = ("brightspace", "blackboard", "gradescope")


@pytest.mark.parametrize("layout", [*SYSTEMS, "gradescope", "autolab", "prairielearn", "folders"])
def test_a_whole_term(layout):
    everyone, system = [*ON_TIME, ABSENT], layout if layout in SYSTEMS else "canvas"
    ana, bo, cy, di = (id_in(layout, person) for person in ON_TIME)
    keys = [person.login if system == "blackboard" else str(person.number) for person in everyone]
    enrolled = [
        Enrolled(key, *person.name.split(), f"S{person.number % 2}", login=person.login, number=str(person.number))
        for key, person in zip(keys, everyone, strict=True)
    ]
    write_roster(system, Path("roster.csv"), enrolled)
    write_download(layout, "first.zip", ON_TIME)
    write_download(layout, "late.zip", [ON_TIME[1]._replace(attempts=(*ON_TIME[1].attempts, AGAIN))])
    style = f"id,style,comment\n{ana},4.5,Clear comments\n{bo},3,\n{cy},0,\n"
    write_tree(Path(), {"given.toml": RUBRIC, "mail/fix.asm": padded(10), "style.csv": style})

    def run(*arguments):
        return call("class", *arguments, "--out", OUT, "--jobs", 1)

    assert f"Layout: {layout}." in run("first.zip", "--rubric", "given.toml")
    run("--roster", "roster.csv", *([] if system == "moodle" else ["--assignment", ASSIGNMENT]))
    assert "1 total moved" in run("late.zip")
    call("regrade", OUT, cy, "mail/fix.asm", "--comment", "Appeal accepted")
    call("decide", OUT, di, "--exclude", "--comment", "A copy of the file of Ana Fictícia")
    run("--adjust", "style.csv")
    if layout not in WITH_TIMES:
        in_question = {bo} if layout == "canvas" else {ana, bo, cy}
        assert {key for key, row in grades(OUT).items() if row["status"] == "held"} == in_question
        call("decide", OUT, "--case", "late", "--late", 0)
    assert "Played 0 files" in (text := run("first.zip")) and "No total moved" in text

    finished = outputs(OUT)
    for name in ("first.zip", "late.zip", "roster.csv", "style.csv", "given.toml", "mail/fix.asm", "out/grades.csv"):
        Path(name).unlink()
    for name in ("feedback", "results", "upload"):
        shutil.rmtree(OUT / name)
    run()
    assert outputs(OUT) == finished

    totals = ["41.90", "36.00" if layout in WITH_TIMES else "40.00", "36.50", "", "0.00"]
    rows = grades(OUT)
    [ed] = rows.keys() - {ana, bo, cy, di}
    ids = [ana, bo, cy, di, ed]
    assert [rows[each]["total"] for each in ids] == totals
    assert [rows[each]["style"] for each in ids] == ["4.50", "3.00", "0.00", "", ""]
    assert [rows[each]["status"] for each in ids] == ["graded", "graded", "graded", "excluded", "graded"]
    assert [rows[each]["section"] for each in ids] == ["S1", "S0", "S1", "S0", "S1"]
    assert {row["out of"] for row in rows.values()} == {"40"} and "Fictícia" in rows[ana]["student"]
    assert grades_in(system, (OUT / "upload/gradebook.csv").read_bytes()) == dict(zip(keys, totals, strict=True))
    assert cases_besides_copies(OUT) == [(ed, "missing")]
    in_workbook = {row[1]: (row[0], row[4]) for row in openpyxl.load_workbook(OUT / "grades.xlsx").active.values}
    assert in_workbook[ana] == (rows[ana]["student"], 41.9)

    sent = read_tree(OUT / "feedback")
    assert sent.keys() == {f"{each}.{form}" for each in (ana, bo, cy, ed) for form in ("txt", "html")}
    assert b"Appeal accepted (fix.asm was graded)" in sent[f"{cy}.txt"] and b"4.50 / 5" in sent[f"{ana}.txt"]
    for name, data in sent.items():
        others = [person for each, person in zip(ids, everyone, strict=True) if not name.startswith(f"{each}.")]
        assert not any(word.encode() in data for word in (str(SEED), *(each.name.split()[1] for each in others)))
    check_returned_feedback(layout)


def check_returned_feedback(layout):
    if layout not in ("canvas", "moodle"):
        assert not (OUT / "upload/feedback.zip").exists()
        return
    write_download(layout, "latest.zip", [ON_TIME[0], ON_TIME[1]._replace(attempts=(AGAIN,)), ON_TIME[2]])
    with zipfile.ZipFile("latest.zip") as download, zipfile.ZipFile(OUT / "upload/feedback.zip") as returned:
        assert {name.split("/")[0] for name in returned.namelist()} == {
            name.split("/")[0] for name in download.namelist()
        }
        [cys] = [name for name in returned.namelist() if "4103" in name]
        assert b"Appeal accepted" in returned.read(cys)
