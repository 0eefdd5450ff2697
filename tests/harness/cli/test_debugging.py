"""The real gdb, valgrind and pdb, driven to the faulty line."""

import json
import os
import pty
import shutil
import subprocess
import sys
from subprocess import PIPE, STDOUT

import pytest

from tests.harness.assignments.minesweeper.test_recordings import GAMES, solver_for
from tests.harness.cli.test_starter import shell
from tests.support import FIXTURES, MSWEEP, msweep, needs

CASES = FIXTURES / "cases" / "c"
MINE_IN_THE_CORNER = "0x0000000000000001"
OVERRUNS = """#include "minefield.h"
int close;
void peek(int square) {
    open(square / 8, square % 8);
}
void solver(int n) {
    int *counts = malloc(8 * sizeof *counts);
    counts[8] = guess(7, 7);
    peek(0);
}
"""
IN_PYTHON = """from minefield import flag, open
def peek(square):
    return open(square // 8, square % 8)
def solver(n):
    for square in range(64):
        ACTION
"""


@pytest.fixture(scope="module")
def kit(tmp_path_factory):
    folder = tmp_path_factory.mktemp("my kit")
    msweep("init", folder)
    (folder / "P1-1.c").write_text(OVERRUNS)
    assert shell("make", folder).returncode == 0
    return folder


def debugged(*arguments, typed, cwd=None):
    ours, theirs = pty.openpty()
    try:
        os.write(ours, "".join(f"{line}\n" for line in typed).encode())
        command = [*MSWEEP, "debug", *map(str, arguments)]
        done = subprocess.run(command, stdin=theirs, stdout=PIPE, stderr=STDOUT, text=True, cwd=cwd, timeout=170)
    finally:
        os.close(ours)
        os.close(theirs)
    assert done.returncode == 0, done.stdout
    return done.stdout


@needs("gdb")
def test_gdb_stops_the_kits_program_inside_the_call_that_breaks_a_rule(kit):
    done = shell(f"gdb -q -batch -ex run -ex backtrace --args ./msweep --field {MINE_IN_THE_CORNER}", kit)
    assert "Move 2 opened (0, 0), which holds a mine" in done.stderr
    frames = [line.partition(" in ")[2] for line in done.stdout.splitlines() if line.startswith("#")]
    assert frames[:3] == ["open ()", "peek (square=0) at P1-1.c:4", "solver (n=1) at P1-1.c:9"]


@needs("valgrind")
def test_valgrind_finds_the_solvers_overrun_and_nothing_else(kit):
    done = shell(f"valgrind ./msweep --field {MINE_IN_THE_CORNER}", kit)
    assert done.returncode == 100
    assert "solver (P1-1.c:8)" in done.stderr
    assert "1 errors from 1 contexts" in done.stderr


def test_plain_gcc_links_minefield_o_with_the_sanitizers(kit):
    done = shell("gcc -g -fsanitize=address P1-1.c minefield.o -o checked && ./checked 0.25 1 0", kit)
    assert "heap-buffer-overflow" in done.stderr
    assert "P1-1.c:8" in done.stderr


def test_the_kits_program_plays_as_recorded_from_minefield_o(kit):
    cases = list({case["exit"]: case for case in GAMES}.values())
    (kit / "recorded.c").write_text(solver_for("c", cases)[1])
    assert shell("gcc recorded.c minefield.o -o recorded", kit).returncode == 0
    for case in cases:
        done = shell(f"./recorded {' '.join(case['args'])} --rules original", kit)
        assert (done.stdout, done.returncode, done.stderr) == (case["stdout"], case["exit"], "")


def test_the_kits_program_refuses_a_wrong_call_as_minefield_o_does(kit):
    done = shell("./msweep 0.25", kit)
    assert (done.returncode, done.stdout) == (255, "")
    assert "Missing argument 'S'" in done.stderr


def test_the_workspace_builds_and_debugs_the_kits_program_and_a_students_own_is_kept(kit, tmp_path):
    launch, tasks = (json.loads((kit / ".vscode" / f"{name}.json").read_text()) for name in ("launch", "tasks"))
    first = launch["configurations"][0]
    [task] = (each for each in tasks["tasks"] if each["label"] == first["preLaunchTask"])
    program = first["program"].replace("${workspaceFolder}", ".")
    assert "guessed" in shell(f"rm msweep && {task['command']} && {program} {' '.join(first['args'])}", kit).stdout

    (tmp_path / ".vscode").mkdir()
    (tmp_path / ".vscode" / "launch.json").write_text("mine")
    assert "kept .vscode/launch.json" in msweep("init", cwd=tmp_path).stdout
    assert (tmp_path / ".vscode" / "launch.json").read_text() == "mine"


@needs("gdb")
def test_debug_stops_gdb_at_the_bad_index_and_then_at_the_wrong_move():
    typed = ["print j", "delete", "continue", "quit"]
    out = debugged(CASES / "off-by-one.c", "--seed", 1, "--trials", 5, typed=typed)
    before, _, after = out.partition("$1 = 8")
    assert "runs unconfined" in before
    assert "at off-by-one.c:16" in before
    assert "msweep: opened-mine" in after or "msweep: unnecessary-guess" in after
    assert "at off-by-one.c:23" in after or "at off-by-one.c:30" in after


def test_debug_opens_the_game_that_fails_soonest_in_pdb_and_stops_at_a_breakpoint_first(tmp_path):
    (tmp_path / "mine.py").write_text(IN_PYTHON.replace("ACTION", "square or breakpoint(); peek(square)"))
    typed = ["p 'before', n > 0", "continue", "p 'at', square", "quit"]
    out = debugged("mine.py", "--seed", 1, "--trials", 12, typed=typed, cwd=tmp_path)
    before, _, after = out.partition("('before', True)")
    assert "This one fails soonest" in before
    assert "msweep: opened-mine: Move 1 opened (0, 0)" in after
    assert "mine.py(3)peek()" in after
    assert "('at', 0)" in after


@pytest.mark.parametrize(
    ("action", "words"),
    [("[0][square]", "IndexError"), ("flag(0, square + 1)", "wrong-flag"), ("while square: pass", "loop at line 6")],
)
def test_pdb_stops_on_the_faulty_line(action, words, tmp_path):
    (tmp_path / "msweep.toml").write_text("[limits]\ncpu_seconds = 0.1")
    (tmp_path / "mine.py").write_text(IN_PYTHON.replace("ACTION", action))
    out = debugged("mine.py", "--field", "0x0000000000000003", typed=["p 'at', square", "quit"], cwd=tmp_path)
    assert "mine.py(6)solver()" in out
    assert "('at', 1)" in out
    assert words in out


def test_debug_writes_the_replay_page_for_assembly(call, tmp_path):
    done = call("debug baseline.asm --seed 1 --trials 2")
    assert (done.status, done.out.splitlines()[-1]) == (0, "The replay is in replay.html: open it in a browser.")
    assert "baseline.asm" in (tmp_path / "replay.html").read_text(encoding="utf-8")


def test_without_a_terminal_or_gdb_one_line_says_what_to_use(call, monkeypatch):
    monkeypatch.setattr(sys.stdin, "isatty", lambda: False, raising=False)
    shutil.copy(FIXTURES / "solvers" / "one_square.py", "mine.py")
    in_python = call("debug mine.py --field 0x0000000000000081")
    advised = "run mine.py --field 0x0000000000000081 --html replay.html"
    assert call(advised).status == 0
    monkeypatch.setattr(shutil, "which", lambda name: None)
    in_c = call("debug one-square.c")
    assert (in_python.status, in_python.out, in_c.status, in_c.out) == (2, "", 3, "")
    assert in_python.err == f"msweep: pdb needs a terminal; without one, use: msweep {advised}\n"
    assert in_c.err == "msweep: gdb was not found: install it, or see the game with msweep run SOLVER --html FILE\n"
