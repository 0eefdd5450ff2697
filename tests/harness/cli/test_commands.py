"""`msweep P S V`, `run`, `grade` and `asm`, from outside."""

import json
import shlex
import shutil
from itertools import islice

import pytest

import harness
from backend.rand import macos
from tests.support import FIXTURES, msweep

MIPS = FIXTURES / "recordings" / "mips"


def test_the_course_command_plays_a_game():
    assert msweep("0.25", "-1", "0").stdout == "0\n"
    solved = msweep("0.25", "2046", "1", env={"MSWEEP_RULES": "original"})
    assert (solved.returncode, solved.stderr) == (234, "")
    assert "Congratulations - problem solved!" in solved.stdout


@pytest.mark.parametrize("arguments", ["0.25", "1 1 1", "0.25 x 1", "-0.5 1 1"])
def test_the_course_command_shows_its_usage_for_bad_arguments(arguments):
    done = msweep(*arguments.split())
    assert (done.returncode, done.stdout) == (255, "")
    assert "Usage" in done.stderr


def test_prints_fall_between_the_transcripts_lines_and_rand_goes_on(tmp_path):
    (tmp_path / "a.c").write_text(r"""#include "minefield.h"
void solver(int n) { printf("one %d\n", rand()); guess(0, 0);
    fputs("aside", stderr); puts("two \033[2J"); abort(); }""")
    done = msweep("0.25", "5", "1", "--solver", "a.c", "--rand", "macos", cwd=tmp_path)
    first, *moves, last, verdict = done.stdout.splitlines()
    assert first == f"one {next(islice(macos(5), 64, None))}"
    assert [line[:10] for line in moves] == ["(  0,   0)"] * 2
    assert (last, verdict, done.returncode) == ("two \\x1b[2J", "-1", 107)
    assert done.stderr.startswith("aside")
    assert "SIGABRT" in done.stderr


def test_a_failure_fits_one_screen_and_its_command_replays_it(tmp_path):
    shutil.copy(MIPS / "sweep-guesses-early.asm", tmp_path / "-it's $HOME.asm")
    done = msweep("grade", "--seed", "3", "--", "-it's $HOME.asm", cwd=tmp_path)
    lines = done.stdout.splitlines()
    assert (done.returncode, done.stderr) == (1, "")
    assert sum(not line.startswith("Suspect line ") for line in lines) < 30
    assert "( ) the count that allowed a move" in done.stdout
    [command] = [line.partition("Replay: ")[2] for line in lines if "Replay: " in line]
    replayed = msweep(*shlex.split(command)[1:], "--format", "json", cwd=tmp_path)
    fault = json.loads(replayed.stdout)["parts"][0]["trials"][0]["faults"][0]
    assert " ".join(fault["message"].split()) in " ".join(done.stdout.split())


def test_both_parts_make_one_hundred_and_the_api_gives_the_same():
    done = msweep("grade", "baseline.asm", "one-square.c", "--trials", "4", "--seed", "7", "--format", "json")
    result = json.loads(done.stdout)
    assert (done.returncode, result["format"], result["seed"], result["max_score"]) == (0, 1, 7, 100)
    assert [part["language"] for part in result["parts"]] == ["c", "mips"]
    assert result == harness.grade("baseline.asm", "one-square.c", trials=4, seed=7)


def test_run_with_a_seed_is_trial_zero():
    [played] = harness.play("baseline.asm", seed=5)["parts"][0]["trials"]
    first = harness.grade("baseline.asm", trials=2, seed=5)["parts"][0]["trials"][0]
    assert first.items() < played.items()
    assert played["final_registers"]["1"] == 0


def test_a_local_rubric_is_used_and_named_and_a_missing_part_is_zero(tmp_path):
    (tmp_path / "msweep.toml").write_text("trials = 2\n[p1-1]\npoints = 40")
    done = msweep("grade", "one-square", "--part", "P1-1", "--part", "P1-2", cwd=tmp_path)
    assert done.returncode == 1
    assert "Total: 40.00 / 115" in done.stdout
    assert "Rubric: msweep.toml" in done.stdout


def test_an_existing_file_wins_over_a_bundled_name(in_tmp_path):
    (in_tmp_path / "baseline.asm").write_text("jr $31")
    assert harness.assemble("baseline.asm")["static"] == 1


def test_asm_draws_carets_under_wide_text_and_tabs(tmp_path):
    (tmp_path / "a.asm").write_text("\u5730\u96f7:\tadid $1, $0, 1 # \x1b[31m\n", encoding="utf-8")
    done = msweep("asm", "a.asm", cwd=tmp_path)
    assert done.returncode == 1
    assert "       |           ^^^^\n       = tip: did you mean 'addi'?" in done.stdout
    assert "\x1b" not in done.stdout


def test_asm_lists_a_good_program():
    done = msweep("asm", MIPS / "sweep.asm")
    assert done.returncode == 0
    assert "   1000     9  Solve:  swi   567" in done.stdout
    assert "static size 69" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("grade nothing.asm", "no file nothing.asm"),
        ("grade empty.asm", "is empty"),
        ("run big.asm", "limit of 1 MiB"),
        ("run notes.txt", "cannot tell the language"),
        ("run baseline.asm --field ..*", "64 squares, not 3"),
        ("run baseline.asm --field 0x0000000000000001 --seed 1", "not both"),
        ("grade baseline.asm --rubric notes.txt", "notes.txt: "),
        ("grade one-square one-square.c", "both P1-1"),
    ],
)
def test_bad_input_gets_one_line(arguments, words, tmp_path):
    for name, text in {"empty.asm": "", "big.asm": "#" * 2**20 + "\n", "notes.txt": "hello"}.items():
        (tmp_path / name).write_text(text)
    done = msweep(*arguments.split(), cwd=tmp_path)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert words in done.stderr


@pytest.mark.parametrize(
    "arguments", [{"trials": 0}, {"seed": -1}, {"rules": "lax"}, {"fields": []}, {"fields": ["x"]}]
)
def test_the_api_raises_input_error(arguments):
    with pytest.raises(harness.InputError):
        harness.grade("baseline.asm", **arguments)
