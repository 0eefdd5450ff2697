"""What goes wrong for one student costs that row alone, and what staff must look at is listed."""

import json
import os
import resource
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from harness.assignments.registry import read_rubric
from harness.classroom.class_command import Request, grade_class
from harness.classroom.exports import feedback
from harness.classroom.grades import file_selection, measuring
from harness.classroom.grades import grade as grading
from harness.classroom.inputs.rubric_file import Overrides
from harness.intake.entries import Entry
from harness.support.errors import GraderError
from tests.classes import call, grades, padded, read_csv, read_tree, tarred, write_tree
from tests.support import FIXTURES, MSWEEP, ROOT, msweep

pytestmark = pytest.mark.usefixtures("in_tmp_path")

OUT = Path("out")
UNLUCKY = padded(2)


def holds_the_unlucky_file(files, *_):
    return len(UNLUCKY) in [file.entry.size for file in files]


# Where a failure is put, and how the arguments there show that it is the unlucky student's turn.
PLACES = {
    "choosing": (file_selection, "choose_files", holds_the_unlucky_file),
    "playing": (measuring, "measure", lambda solver, _: solver.source == UNLUCKY),
    "keeping": (Entry, "content", lambda entry, *_: entry.size == len(UNLUCKY)),
    "storing": (measuring, "stored_text", lambda measurement: measurement.part.source == UNLUCKY),
    "marking": (grading, "add_notes", lambda parts, _: UNLUCKY in [each.source for each in parts]),
    "writing": (feedback, "grade_page", lambda result, _: result.parts[0].part.source == UNLUCKY),
}


def graded(jobs=1, **options):
    return grade_class(Request([Path("download")], OUT, "Pat", Overrides(trials=1, seed=5), jobs=jobs, **options))


def exception():
    raise KeyError("made up")


def no_memory():
    raise MemoryError


def death():
    os.kill(os.getpid(), signal.SIGKILL)


@pytest.mark.parametrize(
    ("place", "trouble", "cause"),
    [
        *((place, exception, "internal error: KeyError('made up')") for place in PLACES),
        *((place, no_memory, "ran out of memory") for place in ("choosing", "playing", "writing")),
        *((place, death, "killed") for place in ("playing", "storing", "marking", "writing")),
    ],
)
def test_a_failure_in_any_pass_costs_one_row_until_the_next_run(monkeypatch, place, trouble, cause):
    write_tree(Path("download"), {f"{name}/P1-2.asm": padded(1) for name in ("ann", "bo", "cy")})
    graded()
    write_tree(Path(), {"download/bo/P1-2.asm": UNLUCKY, "sheet.csv": "id,points\nbo,1"})
    module, name, is_unlucky = PLACES[place]
    real = getattr(module, name)

    def failing(*arguments, **options):
        if is_unlucky(*arguments):
            trouble()
        return real(*arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(module, name, failing)
        outcome = graded(jobs=2 if trouble is death else 1, sheets=[Path("sheet.csv")])
    assert not outcome.all_graded
    assert [row["status"] for row in grades(OUT).values()] == ["graded", "not-graded", "graded"]
    assert [row["Student"] for row in read_csv(OUT / "canvas.csv")] == ["ann", "cy"]
    assert cause in outcome.text.partition("    bo: P1-2: ")[2].splitlines()[0]
    assert "Adjustments count only once these are graded: bo." in outcome.text
    assert all(json.loads(path.read_text())["score"] is None for path in OUT.glob("results/bo.json"))
    assert graded().all_graded and grades(OUT)["bo"]["P1-2 static"] == "77"


def test_a_folder_that_a_worker_cannot_write_stops_the_run():
    write_tree(Path(), {"download/ann/P1-2.asm": padded(1), "download/bo/P1-2.asm": padded(2)})
    graded()
    (OUT / "feedback/bo.txt").unlink()
    (OUT / "feedback/bo.txt").mkdir()
    with pytest.raises(GraderError, match=r"cannot write out/feedback/bo\.txt"):
        graded(jobs=2)


def test_no_room_to_unpack_is_not_the_students_fault():
    files = {"P1-2.asm": padded(1), **{f"log{number}": bytes(900_000) for number in range(4)}}
    write_tree(Path("download"), {"ann.tgz": tarred(files), "bo/P1-2.asm": padded(2)})
    done = subprocess.run(
        [*MSWEEP, "class", "download", "--out", "out", "--trials", "1"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2 << 20, 2 << 20)),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 3 and "ann: P1-2: cannot unpack into the folder for temporary files" in done.stdout
    assert grades(OUT)["bo"]["status"] == "graded" and graded().all_graded


def test_replay_commands_keep_the_limits_of_the_class_and_nothing_but_the_record_holds_the_seed():
    seed = 8_675_309_123
    rubric = f"seed = {seed}\ntrials = 9\n[limits]\nexecuted_instructions = 300\nin_a_row = 2"
    write_tree(Path(), {"download/ann/P1-2.asm": padded(1), "P1-2.asm": padded(1), "given.toml": rubric})
    msweep("class", "download", "--out", OUT, "--rubric", "given.toml")
    files = read_tree(OUT)
    assert {name for name, data in files.items() if str(seed).encode() in data} == {"record.db", "rubric.toml"}
    [command] = [line for line in files["feedback/ann.txt"].decode().splitlines() if "Replay: " in line]
    assert "step-limit" in msweep(*shlex.split(command)[2:]).stdout
    assert "--limit" in files["feedback/ann.html"].decode()

    [in_class] = json.loads(files["results/ann.json"])["parts"]
    [alone] = json.loads(msweep("grade", "P1-2.asm", "--rubric", "given.toml", "--format", "json").stdout)["parts"]
    assert [trial["field"] for trial in in_class["trials"]] == [trial["field"] for trial in alone["trials"]]
    assert len(in_class["trials"]) == 9


def test_an_own_header_and_a_wrong_seed_are_listed_for_staff():
    header = {f"ann/{path.name}": path.read_bytes() for path in (FIXTURES / "cases/c/own-header").iterdir()}
    clock = {"bo/apsc143project.c": (FIXTURES / "cases/console/clock-seed.c").read_bytes()}
    write_tree(Path("download"), header | clock)
    attention = graded().text.partition("Needs a person")[2]
    rows, page = grades(OUT), (OUT / "index.html").read_text()
    assert "own header: P1-1: " in rows["ann"]["attention"] and "wrong seed: console: " in rows["bo"]["attention"]
    assert "other score" not in rows["bo"]["attention"]
    for words in ("sizes.h", "It scores 100.00 with srand(2), against "):
        assert words in attention and words in page


def test_a_given_rubric_states_its_keys_in_any_form_that_toml_allows():
    write_tree(Path(), {"download/ann/P1-2.asm": padded(1), "given.toml": '"tri\\u0061ls" = 2'})
    graded()
    grade_class(Request([Path("download")], OUT, "Pat", Overrides(Path("given.toml"))))
    assert (read_rubric(OUT / "rubric.toml").trials, read_rubric(OUT / "rubric.toml").seed) == (2, 5)


def test_grading_a_folder_does_not_load_the_library_that_stores_a_class():
    write_tree(Path(), {"mine/P1-2.asm": padded(1)})
    command = [sys.executable, "-X", "importtime", "-m", "harness", "grade", "mine", "--trials", "1"]
    imports = subprocess.run(command, capture_output=True, text=True).stderr
    assert "harness.intake" in imports and "cattrs" not in imports


def test_a_puzzles_picture_that_fails_for_one_student_costs_that_row_alone():
    puzzle = (ROOT / "harness/assignments/puzzles/median.py").read_text().replace("10, self.base)", "10, +self.base)")
    asks = ".data\nNumbers: .alloc 100\n.text\naddi $1, $0, Numbers\nswi 542\njr $31\n"
    write_tree(Path(), {"mine.py": puzzle, "download/ann/HW2-2.asm": asks, "download/bo/HW2-2.asm": "jr $31\n"})
    call("class", "download", "--out", "out", "--puzzle", "mine.py", "--trials", 1, "--jobs", 1)
    ann, bo = grades(Path("out")).values()
    assert (ann["status"], bo["status"], bo["total"]) == ("graded", "not-graded", "")
    assert "mine.py" in bo["attention"] and "TypeError" in bo["attention"]
