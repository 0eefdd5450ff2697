"""A loop is ended early only when it is proved endless, and a solver that is caught in one is told its line."""

import os
import platform
import pty
import subprocess

import pytest

from harness.sandbox import box
from tests.classes import ONE_SQUARE
from tests.harness.grading_support import QUICK_LIMITS, output_of, part_of
from tests.support import FIXTURES, MSWEEP

can_prove = pytest.mark.skipif(platform.machine() != "x86_64", reason="the proof needs the breakpoints of x86-64")

ENDLESS = FIXTURES / "cases" / "c" / "endless.c"
# Its first two rows are safe, and no one count settles it.
FIELD = (0x81C3001800A50000,)
PATIENT = "[limits]\ncpu_seconds = 20\nclock_seconds = 600\nmoves = 1000000\n"
HEADER = '#include "minefield.h"\n'
STALLS_LATER = ENDLESS.read_text().replace("progress == 2", "!progress && b[0][0] == HID")


def played(source, rubric=PATIENT, **settings):
    return part_of("P1-1.c", source, rubric, fields=FIELD, explains=False, **settings).trials[0]


def solver_of(body, before=""):
    return f"{HEADER}{before}\nvoid solver(int n) {{ {body} }}"


@can_prove
@pytest.mark.parametrize(
    "source",
    [
        STALLS_LATER.replace("int found = 0;", "int found = 0, passes = 0; srand(time(NULL));").replace(
            "int progress = 0;", "int progress = 0; passes++;"
        ),
        solver_of("for (;;) {}"),
        solver_of("for (volatile int side = 0;; side = !side) {}"),
    ],
    ids=["a stalled sweep with a counter that nothing reads", "an empty loop", "a loop with two states"],
)
def test_a_loop_whose_state_repeats_is_ended_at_once(source):
    [fault] = played(source).faults
    assert fault.kind == "timeout"
    assert "was in an endless loop" in fault.message


@can_prove
def test_a_proved_loop_keeps_its_last_output():
    assert output_of(played(solver_of('printf("still here"); for (;;) {}'))) == "still here"


@can_prove
def test_a_loop_that_repeats_harmless_moves_is_ended_at_once_and_always_reads_the_same():
    trial = played(solver_of("for (;;) open(0, 0), open(0, 1);"), rules="original")
    assert (trial.faults[0].kind, len(trial.replay.moves)) == ("timeout", 3)
    assert "repeats moves that change nothing" in trial.faults[0].tip


SPIN = "for (volatile long i = 0; i < 30000000; i++) {}"


@pytest.mark.parametrize(
    ("before", "body"),
    [
        ("", SPIN),
        ("", "unsigned mix = n; for (int i = 0; i < 60000000; i++) mix = mix * mix + i; n = mix;"),
        ("volatile double x;", "double sum = 0; while (sum < 2e8) sum += 1 + x; x = sum;"),
        # This clock stands still for milliseconds at a time, so the state does repeat.
        (
            "long tenths(void) { struct timespec now; clock_gettime(CLOCK_MONOTONIC_COARSE, &now);"
            "return now.tv_sec * 10 + now.tv_nsec / 100000000; }",
            "long end = tenths() + 4; while (tenths() < end) {}",
        ),
        ("", "time_t start = time(NULL); while (time(NULL) == start) {}"),
        ("", "while (clock() < CLOCKS_PER_SEC / 10) {}"),
        (
            "#include <signal.h>\n#include <unistd.h>\nvolatile int rung; void ring(int number) { rung = 1; }",
            "signal(SIGALRM, ring); ualarm(200000, 0); while (!rung) {}",
        ),
    ],
    ids=["in memory", "in a register", "in a vector register", "clock_gettime", "time", "clock", "an alarm"],
)
def test_a_solver_that_counts_or_waits_and_then_finishes_is_never_called_endless(before, body):
    source = ONE_SQUARE.replace("void solver", f"{before}\nvoid solver").replace(
        "(void)total_mine_num;", f'{{ int n = total_mine_num; {body} if (n == 12345) puts(""); }}'
    )
    assert played(source).solved


def test_a_solver_that_repeats_harmless_moves_and_then_finishes_is_never_called_endless():
    trial = played(solver_of("for (int i = 0; i < 12000; i++) open(0, 0);"), rules="original")
    assert (trial.faults[0].kind, len(trial.replay.moves)) == ("unfinished", 12000)


@can_prove
def test_a_game_that_runs_out_of_time_after_a_failed_proof_gets_its_time_again_undisturbed(monkeypatch):
    endings, start = [], box.Process.finish

    def finish(process):
        if (ending := start(process)) not in endings:
            endings.append(ending)
        return ending

    monkeypatch.setattr(box.Process, "finish", finish)
    source = solver_of("for (volatile unsigned long passes = 0;; passes++) {}")
    trials = part_of("P1-1.c", source, QUICK_LIMITS, trials=2, explains=False).trials
    assert all("used up the limit of 0.25 s of CPU" in trial.faults[0].message for trial in trials)
    first, *later = (ending.evidence.examined for ending in endings if ending.limit)
    assert (first, later[:2], any(later)) == (True, [False, False], False)


def test_the_endless_sweep_is_told_the_line_of_its_loop():
    [fault] = part_of(ENDLESS).trials[0].faults
    assert (fault.kind, fault.line, fault.callers) == ("timeout", 9, ())


C_LOOP = """#include "minefield.h"
int hidden(int square) { return square == 64; }
void sweep(void) {
    while (1) {
        int seen;
        for (int square = 0; square < 64; square++)
            if (!hidden(square)) printf("%d\\n", seen = square);
    }
}
void solver(int n) {
    guess(0, 0);
    sweep();
}
"""
PYTHON_LOOP = """from minefield import *
def hidden(square): return square == 64
def sweep():
    while True:
        seen = []
        for square in range(64):
            seen += [hidden(square) for _ in range(2)]


def solver(n):
    guess(0, 0)
    sweep()
"""


@pytest.mark.parametrize(
    ("file", "source", "kind"),
    [("P1-1.c", C_LOOP, "output-limit"), ("P1-1.py", PYTHON_LOOP, "timeout")],
    ids=["c", "python"],
)
def test_the_loop_that_never_ends_is_named_and_not_one_inside_it(file, source, kind):
    [fault] = part_of(file, source, QUICK_LIMITS, fields=FIELD).trials[0].faults
    assert (fault.kind, fault.line, fault.callers) == (kind, 4, (12,))


@pytest.mark.parametrize("jobs", [1, 2])
def test_on_a_terminal_the_first_failure_shows_while_later_games_still_run(jobs, tmp_path):
    (tmp_path / "msweep.toml").write_text(PATIENT)
    (tmp_path / "fields").write_text("0x0000000000000001\n" + "0x0000000000000006\n" * 3)
    (tmp_path / "P1-1.py").write_text("import time\ndef solver(n):\n    time.sleep(3600 * (n - 1))\n")
    ours, theirs = pty.openpty()
    command = [*MSWEEP, "grade", "P1-1.py", "--fields", "fields", "--jobs", str(jobs)]
    with subprocess.Popen(command, cwd=tmp_path, stderr=theirs) as grader, open(ours, errors="replace") as terminal:
        os.close(theirs)
        try:
            assert terminal.readline().startswith("P1-1.py: trial 0 failed, unfinished: The solver returned")
            assert grader.poll() is None
        finally:
            grader.terminate()
