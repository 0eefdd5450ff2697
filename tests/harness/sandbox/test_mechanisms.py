"""Hosts that refuse a mechanism, or accept it and do nothing, give the usual verdict or none."""

import json
import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from harness.sandbox import clock, host_probes, ptrace
from tests.classes import ONE_SQUARE, PYTHON_SOLVER
from tests.harness.grading_support import QUICK_LIMITS, part_of
from tests.support import MSWEEP

HOST = [sys.executable, Path(__file__).with_name("refusing.py")]


def grade_on_host(refused, folder, file, source, *options):
    (folder / file).write_text(source)
    (folder / "msweep.toml").write_text(QUICK_LIMITS)
    call = [*HOST, refused, *MSWEEP, "grade", file, "--seed", "1", "--trials", "1", "--format", "json", *options]
    done = subprocess.run(call, cwd=folder, capture_output=True, text=True, timeout=170)
    return done.returncode, json.loads(done.stdout)["parts"][0]


@pytest.mark.parametrize(("file", "source"), [("P1-1.c", ONE_SQUARE), ("P1-1.py", PYTHON_SOLVER)], ids=["c", "python"])
def test_without_a_cpu_timer_a_solver_is_graded(file, source, tmp_path):
    status, part = grade_on_host("setitimer", tmp_path, file, source)
    assert (status, part["score"]) == (0, 25)


@pytest.mark.parametrize("refused", ["setitimer", "setitimer=0", "ptrace", "ptrace=0"])
@pytest.mark.parametrize(
    ("file", "source"),
    [("P1-1.c", "void solver(int total) { for (;;) {} }"), ("P1-1.py", "def solver(total):\n    while True: pass")],
    ids=["c", "python"],
)
def test_an_endless_loop_meets_its_limit_of_cpu_time_all_the_same(refused, file, source, tmp_path):
    # A host that is starved and cannot watch rightly gives no grade, so the test tries again as staff would.
    tries = (grade_on_host(refused, tmp_path, file, source)[1] for _ in range(3))
    part = next(each for each in tries if each["score"] is not None)
    assert part["score"] == 0
    assert "limit of 0.25 s of CPU time" in json.dumps(part)


def test_without_a_cpu_timer_the_arena_names_the_cure_and_blames_no_player():
    call = [*HOST, "setitimer", *MSWEEP, "arena", "one-square", "--games", "1", "--jobs", "1"]
    done = subprocess.run(call, capture_output=True, text=True, timeout=170)
    assert (done.returncode, "WSL 2" in done.stderr) == (3, True)


def test_a_limit_on_memory_that_does_nothing_is_not_trusted(monkeypatch):
    check = "from harness.sandbox.host_probes import caps_memory; assert caps_memory()"
    subprocess.run([sys.executable, "-c", check], check=True)
    monkeypatch.setattr(resource, "setrlimit", lambda *_: None)
    assert not host_probes.caps_memory()


def test_a_ptrace_that_does_nothing_is_not_trusted_to_watch(tmp_path):
    source = "import os\ndef solver(total):\n    os.kill(os.getpid(), 15)"
    status, part = grade_on_host("ptrace=0", tmp_path, "P1-1.py", source)
    assert (status, part["score"]) == (3, None)
    assert "does not show who sent it" in part["message"]


def test_a_landlock_that_does_nothing_counts_as_missing(tmp_path):
    _, part = grade_on_host("landlock_restrict_self=0", tmp_path, "P1-1.py", PYTHON_SOLVER)
    assert "landlock" in part["sandbox"]["missing"]


@pytest.mark.parametrize(
    ("refused", "status", "score"), [("landlock", 0, 25), ("landlock,ptrace", 3, None), ("landlock,ptrace=0", 3, None)]
)
def test_others_code_needs_landlock_or_a_ptrace_that_works(refused, status, score, tmp_path):
    found, part = grade_on_host(refused, tmp_path, "P1-1.py", PYTHON_SOLVER, "--others-code")
    assert (found, part["score"]) == (status, score)


@pytest.mark.parametrize("until_next_call", [False, True])
def test_a_stop_that_is_reported_as_gvisor_does_is_still_understood(until_next_call):
    command = [sys.executable, "-Sc", "import os; input(); os.kill(os.getpid(), 10)"]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as child:
        assert ptrace.seize(child.pid)
        child.stdin.write(b"\n")
        child.stdin.close()
        seen = set()
        while (event := os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT)).si_code == os.CLD_TRAPPED:
            assert ptrace.stop_status(os.waitid_result((*event[:3], 127, os.CLD_KILLED))) == event.si_status
            seen.add(event.si_status)
            ptrace.resume(child.pid, signal.SIGUSR1 * (event.si_status == signal.SIGUSR1), until_next_call)
        assert ptrace.stop_status(event) is None
    assert signal.SIGUSR1 in seen
    assert (ptrace.CALL_STOP in seen) == until_next_call


def test_where_proc_lists_no_children_the_clock_still_sees_them(monkeypatch):
    def without_lists(path):
        raise FileNotFoundError(path)

    monkeypatch.setattr(clock, "open", without_lists, raising=False)
    command = ["sh", "-c", "sleep 60 & echo $!; wait"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, start_new_session=True) as shell:
        try:
            sleeper, watch = int(shell.stdout.readline()), clock.Clock(shell.pid)
            os.kill(sleeper, signal.SIGSTOP)
            while "(stopped)" not in Path(f"/proc/{sleeper}/status").read_text():
                os.sched_yield()
            watch.look(lambda: False)
        finally:
            os.killpg(shell.pid, signal.SIGKILL)
    assert watch.is_stopped


@pytest.mark.parametrize(("count", "size"), [(9, 8 << 20), (5000, 0)])
def test_a_game_cannot_fill_the_disk(count, size):
    source = f"def solver(total):\n    for n in range({count}):\n        open(str(n), 'wb').truncate({size})"
    part = part_of("P1-1.py", source, "[limits]\ncpu_seconds = 20\nclock_seconds = 60")
    assert "more files than the limit of 64 MiB" in part.trials[0].faults[-1].message
