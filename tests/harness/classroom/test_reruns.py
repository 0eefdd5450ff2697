import errno
import json
import multiprocessing
import os
import shutil
import signal
import sqlite3
import subprocess
import time
from contextlib import closing
from pathlib import Path

import pytest

from harness.assignments.registry import read_rubric
from harness.classroom.class_command import Request, grade_class
from harness.classroom.grades import measuring
from harness.classroom.inputs.rubric_file import Overrides
from harness.classroom.store import folder as class_folder
from harness.support.errors import GraderError, InputError
from tests.classes import (
    OPENS_A_MINE,
    cases_besides_copies,
    grades,
    outputs,
    padded,
    read_csv,
    read_tree,
    write_tree,
    zipped,
)
from tests.support import FIXTURES, MSWEEP, msweep

pytestmark = pytest.mark.usefixtures("in_tmp_path")

OUT = Path("out")
LOW_BASELINE = "trials = 2\nseed = 5\n[p1-2]\ndynamic_baseline = 5000\n"


def hand_in(files):
    write_tree(Path("download"), files)


def hand_in_again(files):
    """A folder's files are told apart by their dates."""
    later = max(path.stat().st_mtime for path in Path("download").rglob("*")) + 60
    hand_in(files)
    for name in files:
        os.utime(Path("download", name), (later, later))


def students(count, padding=100):
    return {f"s{number}/P1-2.asm": padded(padding + number) for number in range(count)}


def run(rubric=None, download="download", out=OUT, sheet=None, overrides=None, **options):
    write_tree(Path(), {"given.toml": rubric or "", "sheet.csv": sheet or ""})
    overrides = Overrides(rubric and Path("given.toml"), **overrides or {})
    sheets = [Path("sheet.csv")] if sheet else []
    return grade_class(Request([Path(download)], Path(out), "Pat", overrides, sheets=sheets, **options)).text


def totals():
    return {student: row["total"] for student, row in grades(OUT).items()}


def baseline():
    return read_rubric(OUT / "rubric.toml").kind("P1-2").race.baseline


def test_the_baseline_is_pinned_until_asked():
    hand_in(students(5) | {"failing/P1-2.asm": OPENS_A_MINE})
    run(LOW_BASELINE)
    published, first = totals(), baseline()
    assert first == float(grades(OUT)["s2"]["P1-2 dynamic"])

    hand_in({"late/P1-2.asm": padded(4)})
    for rubric in (None, LOW_BASELINE):
        text = run(rubric)
        assert (baseline(), totals().items() > published.items()) == (first, True)
        assert "No total moved." in text and "--rebaseline would make it" in text

    text = run(rebaseline=True)
    assert baseline() == first - 20
    assert "Played 0 files" in text and "6 totals moved" in text
    assert f"s0: {published['s0']} -> {totals()['s0']}" in text


@pytest.mark.parametrize(("count", "rubric"), [(4, ""), (5, "fastest = 0"), (5, "fastest = 6")])
def test_too_few_correct_programs_leave_the_rubrics_baseline(count, rubric):
    hand_in(students(count) | {"failing/P1-2.asm": OPENS_A_MINE})
    run(LOW_BASELINE + rubric)
    assert baseline() == 5000


def test_the_baseline_never_falls_below_the_rubrics_even_one_edited_in_place():
    hand_in(students(5))
    run(LOW_BASELINE)
    pinned = OUT / "rubric.toml"
    pinned.write_text(pinned.read_text().replace(f"= {baseline()}", "= 90000"))
    run(rebaseline=True)
    assert baseline() == 90000


def test_only_a_change_of_what_is_measured_plays_again(monkeypatch):
    hand_in(students(2, padding=1))
    assert "Played 2 files" in run(overrides={"trials": 1})
    first = outputs(OUT)
    assert "Played 0 files" in run()
    assert outputs(OUT) == first

    seed = read_rubric(OUT / "rubric.toml").seed
    text = run("[p1-2]\ncorrect_points = 35\n[limits]\narchive_mib = 9")
    assert "Played 0 files" in text and "2 totals moved" in text
    pinned = read_rubric(OUT / "rubric.toml")
    assert (pinned.rules, pinned.trials, pinned.seed) == ("handout", 1, seed)

    hand_in_again({"s1/P1-2.asm": padded(9)})
    assert "Played 1 file;" in run()
    for change in ({"seed": 1}, {"trials": 2}, {"rules": "original"}):
        assert "Played 2 files" in run(overrides=change)
    for more in ("", "mines = 9"):
        assert "Played 2 files" in run(f"[limits]\narchive_mib = 9\nmoves = 999\n[p1-2]\ncorrect_points = 35\n{more}")
    monkeypatch.setattr(measuring, "VERSION", "99")
    assert "Played 2 files" in run()
    monkeypatch.setattr(measuring, "_compiler", lambda language: "another")
    assert "Played 2 files" in run()


def test_a_grader_failure_is_no_zero_and_is_tried_again(monkeypatch):
    hand_in(students(1) | {"c/P1-1.c": "void solver(int total) {}"})
    done = msweep("class", "download", "--out", OUT, "--trials", 1, env={"CC": "/no/such/compiler"})
    assert done.returncode == 3 and "Not graded" in done.stdout
    assert (grades(OUT)["c"]["status"], totals()["c"]) == ("not-graded", "")
    assert [row["Student"] for row in read_csv(OUT / "canvas.csv")] == ["s0"]

    monkeypatch.setenv("MSWEEP_RULES", "original")
    done = msweep("class", "download", "--out", OUT)
    assert done.returncode == 0 and "Played 1 file;" in done.stdout and "c: not graded -> 0.00" in done.stdout


def test_a_student_who_kills_a_worker_costs_nobody_else(monkeypatch):
    hand_in(students(4, padding=1))
    real = measuring.measure

    def deadly(solver, plan, **options):
        return os._exit(9) if solver.source == padded(2) else real(solver, plan, **options)

    monkeypatch.setattr(measuring, "measure", deadly)
    run(LOW_BASELINE, jobs=2)
    assert [student for student, total in totals().items() if not total] == ["s1"]
    monkeypatch.setattr(measuring, "measure", real)
    assert "Played 1 file;" in run()
    assert all(totals().values())


def test_a_damaged_download_is_not_the_students_fault():
    data = bytearray(zipped({"a_1_10_P1-2.asm": padded(1), "b_2_11_P1-2.asm": padded(2)}))
    data[200] ^= 0xFF
    Path("download.zip").write_bytes(data)
    assert "the archive that holds it is damaged" in run(LOW_BASELINE, "download.zip")
    assert [row["status"] for row in grades(OUT).values()] == ["not-graded", "graded"]


def count_of_measurements():
    if not (OUT / "record.db").exists():
        return 0
    with closing(sqlite3.connect(OUT / "record.db", timeout=60)) as connection:
        return connection.execute("SELECT count(*) FROM measurements").fetchone()[0]


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_a_run_that_is_stopped_half_way_resumes_to_the_same_files(ending):
    hand_in(students(12))
    Path("given.toml").write_text("trials = 8\n[p1-2]\ndynamic_baseline = 5000\n")
    command = [*MSWEEP, "class", "download", "--out", "out", "--rubric", "given.toml", "--jobs", "2"]

    def hear_interrupts():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    (scratch := Path("scratch").resolve()).mkdir()
    environment = os.environ | {"TMPDIR": str(scratch)}
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, preexec_fn=hear_interrupts, env=environment) as process:
        while not count_of_measurements() and process.poll() is None:
            time.sleep(0.001)
        process.send_signal(ending)
    assert not read_tree(scratch)
    assert process.returncode in (-signal.SIGKILL, 130) and not (OUT / "grades.csv").exists()
    seed = read_rubric(OUT / "rubric.toml").seed

    assert "Played 12 files" not in run("trials = 8\n[p1-2]\ndynamic_baseline = 5000\n")
    run("trials = 8\n[p1-2]\ndynamic_baseline = 5000\n", out="undisturbed", overrides={"seed": seed})
    assert outputs(OUT) == outputs(Path("undisturbed"))


def test_a_kept_file_that_was_half_written_at_a_kill_is_cleared():
    hand_in(students(1))
    run(LOW_BASELINE)
    whole = outputs(OUT)
    killed = multiprocessing.get_context("fork").Process(
        target=lambda: class_folder.ClassFolder(OUT).files.keep(map(os._exit, [9]))
    )
    killed.start()
    killed.join()
    assert len(outputs(OUT)) == len(whole) + 1
    run()
    assert outputs(OUT) == whole


def test_a_disk_that_fills_at_any_write_loses_nothing(monkeypatch):
    rubric = LOW_BASELINE.replace("= 2", "= 1") + "fastest = 1"
    hand_in(students(1))
    run(rubric, out="before")
    hand_in_again({"s0/P1-2.asm": padded(1)})
    shutil.copytree("before", "undisturbed")
    real = class_folder.write_atomically
    room = multiprocessing.Value("i", 1000)

    def write_until_full(path, content):
        room.value -= 1
        if room.value < 0:
            path.with_name(f".{path.name}.1.partial").touch()
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        real(path, content)

    with monkeypatch.context() as patch:
        patch.setattr(class_folder, "write_atomically", write_until_full)
        run(out="undisturbed", rebaseline=True)
    needed = 1000 - room.value
    assert needed > 10
    for writes in range(needed):
        out, room.value = shutil.copytree("before", f"full-{writes}"), writes
        with monkeypatch.context() as patch, pytest.raises(GraderError, match="No space left on device"):
            patch.setattr(class_folder, "write_atomically", write_until_full)
            run(out=out, rebaseline=True)
        assert "1 total moved" in run(out=out, rebaseline=True), writes
        assert outputs(Path(out)) == outputs(Path("undisturbed")), writes


def test_a_download_of_the_late_students_does_not_list_all_the_others():
    on_time = {f"a{number}_{number}_{number}_P1-2.asm": padded(1, number) for number in range(1, 12)}
    write_tree(Path(), {"first.zip": zipped(on_time), "late.zip": zipped({"b_LATE_20_30_P1-2.asm": padded(3)})})
    run(LOW_BASELINE, "first.zip")
    run(download="late.zip")
    assert cases_besides_copies(OUT) == [("20", "marked late")]
    assert len(totals()) == 12


def test_a_second_download_adds_to_the_first_and_the_newest_file_wins():
    first = zipped({"a_1_10_P1-2.asm": padded(1), "b_2_11_P1-2.asm": padded(2)})
    write_tree(Path(), {"first.zip": first, "late.zip": zipped({"b_LATE_2_12_P1-2-1.asm": padded(3)})})
    run(LOW_BASELINE, "first.zip", assignment="P1 (7)")
    run(download="late.zip")
    assert cases_besides_copies(OUT) == [("2", "marked late")]
    assert "No total moved" in run(download="first.zip")
    assert [(row["P1-2 static"], row["late"]) for row in grades(OUT).values()] == [("76", "no"), ("78", "yes")]
    assert "P1 (7)" in read_csv(OUT / "canvas.csv")[0]

    with pytest.raises(InputError, match=r"there is no file other\.asm among a_1_10_P1-2\.asm"):
        run(download="late.zip", sheet="id,part,file\n1,P1-2,other.asm")

    before = totals()
    with closing(sqlite3.connect(OUT / "record.db")) as connection, connection:
        connection.execute("DELETE FROM measurements")
    assert "Played 2 files" in run(download="late.zip") and totals() == before


def test_expected_parts_score_zero_and_others_are_left_out():
    hand_in({"a/P1-2.asm": padded(1), "a/P1-1.c": "never compiled", "b/P1-1.c": "never compiled"})
    run(LOW_BASELINE, parts=("P1-2",))
    run()
    rows = grades(OUT)
    assert "P1-1 points" not in rows["a"] and (rows["b"]["P1-2 points"], rows["b"]["out of"]) == ("0.00", "75")
    assert "missing: no file for P1-2; handed in: P1-1.c" in rows["b"]["attention"]


def test_a_console_game_is_stored_and_rescored():
    hand_in(
        {"a_1_2_main.c": (FIXTURES / "console/apsc143project.c").read_bytes(), "b_2_3_apsc143project.c": "nonsense"}
    )
    assert "1  console does not build" in run(parts=("console",))
    assert totals() == {"1": "100.00", "2": "0.00"}
    assert "Played 0 files" in run("[console]\nplay_points = 10")
    assert totals() == {"1": "40.00", "2": "0.00"}


def test_warnings_that_cost_nothing_are_no_common_fault():
    hand_in({"a/apsc143project.c": "int main(void) { int unused; return 0; }\n"})
    text = run(parts=("console",))
    assert "warning" in (OUT / "feedback/a.txt").read_text() and "console warning" not in text


def test_adjustments_apply_last_and_show_in_the_feedback():
    hand_in({"a/P1-2.asm": padded(1), "b/P1-2.asm": OPENS_A_MINE, "b/old/mine.txt": padded(1, mark=2)})
    run(LOW_BASELINE)
    earned = json.loads((OUT / "results/a.json").read_text())["score"]
    sheet = "id,part,points,percent,comment,file\na,P1-2,4,,<tidy>,\na,,,-10,A day late,\nb,P1-2,,,Appeal,mine.txt\n"
    assert "Played 1 file;" in run(sheet=sheet)
    assert totals() == {"a": f"{(earned + 4) * 0.9:.2f}", "b": f"{earned:.2f}"}
    assert grades(OUT)["a"]["P1-2 points"] == f"{earned + 4:.2f}"
    text, page = ((OUT / f"feedback/a.{kind}").read_text() for kind in ("txt", "html"))
    assert text.startswith(f"a: {totals()['a']} / 75") and "+4.00  <tidy>" in text and "A day late (-10%)" in text
    assert "&lt;tidy&gt;" in page and "A day late" in page
    assert "Appeal (mine.txt was graded)" in (OUT / "feedback/b.txt").read_text()

    before = read_tree(OUT)
    with pytest.raises(InputError, match=r"line 2: there is no file gone\.asm among P1-2\.asm"):
        run(sheet="id,part,file\na,P1-2,gone.asm")
    assert read_tree(OUT) == before
    assert "No total moved" in run()


def test_the_folder_may_lie_inside_the_download_but_must_be_msweeps_own():
    hand_in(students(1))
    for _ in range(2):
        run(LOW_BASELINE, out="download/out")
    assert list(grades(Path("download/out"))) == ["s0"]

    rubric = Path("download/out/rubric.toml")
    before = rubric.read_text()
    rubric.unlink()
    assert "written again from the log" in run(out="download/out") and rubric.read_text() == before
    write_tree(OUT, {"grades.csv": "my own"})
    with pytest.raises(InputError, match=r"holds grades\.csv but no record\.db"):
        run()
    assert read_tree(OUT) == {"grades.csv": b"my own"}


def test_a_second_run_waits_for_its_turn():
    hand_in(students(1))
    command = [*MSWEEP, "class", "download", "--out", "out", "--trials", "1"]
    with class_folder.ClassFolder(OUT).lock():
        process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        assert process.stderr.readline().startswith("Waiting for another msweep command")
        assert os.listdir(OUT) == [".lock"]
    process.communicate()
    assert process.returncode == 0 and grades(OUT)["s0"]["status"] == "graded"
