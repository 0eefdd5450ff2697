"""What a report says of a failed part, and whether its commands reproduce the failure."""

import json
import resource
import shlex
import subprocess
from pathlib import Path

import pytest

import harness
from tests.support import FIXTURES, MSWEEP, ROOT, msweep

BASELINE = (ROOT / "solvers" / "baseline.asm").read_text()
TIGHT_RUBRIC = "seed = 987654321\n[limits]\nexecuted_instructions = 2000\n"


def replayed(command, *options):
    return msweep(*shlex.split(command)[1:], *options)


def kinds_in(trial):
    return [fault["kind"] for fault in trial["faults"]]


@pytest.mark.parametrize("form", ["text", "gradescope"])
def test_a_trial_that_failed_under_a_custom_limit_fails_again_in_its_replay(in_tmp_path, form):
    Path("P1-2.asm").write_text(BASELINE)
    Path("my rubric.toml").write_text(TIGHT_RUBRIC)
    report = msweep("grade", "P1-2.asm", "--rubric", "my rubric.toml", "--format", form).stdout
    if form == "gradescope":
        report = json.loads(report)["tests"][-1]["output"]
        assert "987654321" not in report
        Path("my rubric.toml").unlink()
    [command] = [line.partition("Replay: ")[2] for line in report.splitlines() if "Replay: " in line]
    assert kinds_in(json.loads(replayed(command, "--format", "json").stdout)["parts"][0]["trials"][0]) == ["step-limit"]


def test_the_replay_of_the_courses_game_keeps_the_solvers_random_numbers(in_tmp_path):
    Path("P1-1.c").write_text('#include "minefield.h"\nvoid solver(int n) { guess(rand() % 8, rand() % 8); abort(); }')
    first = msweep("0.25", "77", "1", "--solver", "P1-1.c")
    again = replayed(first.stderr.partition("Replay: ")[2].splitlines()[0])
    assert (again.returncode, again.stdout) == (107, first.stdout)


def test_grade_shows_a_trials_first_fault_and_the_one_that_stopped_it():
    report = msweep("grade", FIXTURES / "cases/assembly/late-symptom.asm", "--seed", 1, "--trials", 5).stdout
    assert report.index("Move 5 opened square 30") < report.index("Then step-limit")


def test_trials_that_are_not_run_take_no_memory(in_tmp_path):
    Path("P1-2.asm").write_text("Again: j Again\n")
    done = subprocess.run(
        [*MSWEEP, "grade", "P1-2.asm", "--trials", "10000000", "--jobs", "1"],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (900 << 20, 900 << 20)),
    )
    assert (done.returncode, done.stderr) == (1, "")
    assert "9,999,990 not-run, 10 step-limit" in done.stdout


def test_json_lists_the_trials_that_were_not_run_with_their_own_fields(in_tmp_path):
    Path("P1-2.asm").write_text("Again: j Again\n")
    printed = json.loads(msweep("grade", "P1-2.asm", "--trials", 1200, "--seed", 3, "--format", "json").stdout)
    assert printed == harness.grade("P1-2.asm", trials=1200, seed=3)
    trials = printed["parts"][0]["trials"]
    assert list(map(kinds_in, trials)) == [["step-limit"]] * 10 + [["not-run"]] * 1190
    played = harness.grade("baseline.asm", trials=1200, seed=3)["parts"][0]["trials"]
    assert [trial["field"] for trial in trials] == [trial["field"] for trial in played]


@pytest.mark.parametrize("command", ["grade", "run"])
def test_a_file_that_misasim_would_refuse_says_so_once(in_tmp_path, command):
    Path("P1-2.asm").write_text(BASELINE.replace("$31", "$ra").replace("$0", "$zero"))
    done = msweep(command, "P1-2.asm", "--seed", 1)
    assert (done.returncode, done.stdout.count("MiSaSiM would refuse this file")) == (0, 1)
    assert "would refuse" not in msweep(command, "baseline.asm", "--seed", 1).stdout
