"""Real programs, built and played in the sandbox."""

import json
import shutil
import subprocess

import pytest

import harness
from harness.assignments.registry import parse_rubric
from harness.intake.solvers import solver_from_text
from harness.reports.as_text import grade_text
from tests.console_games import CORRECT, FOLDER, edited
from tests.harness import grading_support
from tests.support import msweep

LIMITS = "[limits]\ncpu_seconds = 0.1\noutput_kib = 64"


def graded(source, name="apsc143project.c"):
    return grading_support.graded(name, source, LIMITS)


@pytest.mark.parametrize("name", ["numbers-and-a-queue.c", "bordered-and-terse.c"])
def test_correct_console_games_get_every_point(name):
    result = graded((FOLDER / name).read_text(), name)
    assert (result.points, result.max_points, result.exit_status) == (100, 100, 0)


def test_the_command_takes_any_c_file_for_the_part_named_and_its_rubric(tmp_path):
    shutil.copy(CORRECT, tmp_path / "P1-1.c")
    (tmp_path / "msweep.toml").write_text("[console]\nplay_points = 7\nstyle_points = 5")
    done = msweep("grade", "P1-1.c", "--part", "console", "--format", "json", cwd=tmp_path)
    (part,) = json.loads(done.stdout)["parts"]
    assert (done.returncode, part["part"], part["score"], part["max_score"]) == (0, "console", 37, 42)
    assert [check["passed"] for check in part["checks"]] == [True] * 20


@pytest.mark.parametrize(
    ("fault", "points", "kind", "words"),
    [
        ("column first", 10, "column-first", "the column was drawn first"),
        ("doubled prompt", 80, "doubled-prompt", "it came 19 times for 10 moves"),
        ("endless flood", 32.5, "crash", "SIGSEGV (a bad memory access) at move 1 (c "),
        ("never wins", 66.25, "no-outcome", "did not say that the game had ended"),
        ("plays on after a loss", 43.75, "does-not-stop", "asks for another move"),
        ("hangs", 10, "timeout", "0.1 s of CPU time before its first grid"),
        ("functions in name only", 95, "missing-function", "Rename check_win"),
    ],
)
def test_a_console_games_fault_is_named_and_costs_its_points(fault, points, kind, words):
    result = graded(edited(fault))
    assert (result.points, result.exit_status) == (points, 1)
    assert next(check.kind for check in result.parts[0].part.checks if check.kind) == kind
    assert words in " ".join(grade_text(result).split())


def test_what_a_terminal_would_have_shown_counts_and_the_rest_is_noted():
    result = graded(edited("altered header").replace("    return 0;\n}", "    abort();\n}"))
    header, crash = result.parts[0].part.diagnostics
    assert result.points == 100
    assert (header.line, header.message) == (54, "the handout fixes this header as int checkWin()")
    assert "had ended, the program crashed with SIGABRT" in crash.message


def test_a_last_prompt_that_reads_nothing_is_only_wrong_text():
    assert graded(edited("prompts in printGrid")).points == 80


def test_the_replay_command_shows_the_difference(tmp_path):
    (tmp_path / "it's.c").write_text(edited("flags a revealed cell"))
    done = msweep("grade", "it's.c", "--format", "json", cwd=tmp_path)
    check = next(check for check in json.loads(done.stdout)["parts"][0]["checks"] if not check["passed"])
    assert check["message"].startswith(f"After move 3 ({check['input'][2]})")
    assert check["message"].endswith("Only a hidden cell can be flagged.")
    replayed = subprocess.run(check["replay"], shell=True, cwd=tmp_path, capture_output=True, text=True).stdout
    assert "".join(check["printed"].split()) in "".join(replayed.split())


def test_a_program_that_does_not_build_scores_zero():
    result = graded(edited("for Windows"))
    assert (result.points, result.max_points) == (0, 100)
    assert "conio.h exists only on Windows" in grade_text(result)


def test_a_missing_game_scores_zero_and_a_missing_compiler_does_not(monkeypatch):
    assert json.loads(msweep("grade", "baseline.asm", "--part", "console", "--format", "json").stdout)["score"] == 0
    monkeypatch.setenv("CC", "no-such-compiler")
    assert graded(CORRECT.read_text()).points is None


def test_run_refuses_a_console_game_and_points_to_grade(in_tmp_path):
    shutil.copy(CORRECT, "game.c")
    with pytest.raises(harness.InputError, match=r"grade it with: msweep grade game\.c"):
        harness.play("game.c")


@pytest.mark.parametrize(
    ("name", "source", "part"),
    [
        ("work/APSC143project (2).c.txt", "int main() {}", "console"),
        ("main.c", "void printGrid() {}", "console"),
        ("main.c", "void printGrid() {} void solver(int mines) {}", "P1-1"),
        ("P1-1.c", "void printGrid() {}", "P1-1"),
        ("apsc143project/mine.c", "int main() {}", "P1-1"),
        ("apsc143project.py", "printGrid()", "P1-1"),
    ],
)
def test_which_files_are_console_games(name, source, part):
    assert solver_from_text(name, source, parse_rubric("")).part == part
