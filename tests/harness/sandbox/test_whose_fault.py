"""The host's trouble is never the student's, and the student's is never put down to the host."""

import errno
import os
import resource
import signal
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from click.testing import CliRunner

from harness.assignments.minesweeper import python
from harness.assignments.minesweeper.c import CRunner
from harness.assignments.registry import read_rubric
from harness.classroom.grades import measuring
from harness.cli.classroom import command
from harness.languages.c.compiler import compile_c
from harness.model.parts import Diagnostic
from harness.sandbox import process as processes
from harness.sandbox.blame import trouble_of_the_host
from harness.sandbox.box import Sandbox
from harness.sandbox.protocol import Task
from harness.support.errors import GraderError
from harness.support.workers import map_in_order
from tests.classes import ONE_SQUARE, PYTHON_SOLVER, grades, write_tree
from tests.harness.grading_support import graded, part_of
from tests.harness.hosts import (
    PATIENT,
    descendants,
    is_at_the_gate,
    is_confined,
    outcome,
    signal_descendants,
    start_msweep,
)
from tests.support import FIXTURES, msweep

LIMITS = read_rubric().limits
ONE_TRIAL = ("--trials", 1, "--seed", 1)
AS_JSON = (*ONE_TRIAL, "--format", "json")
CONSOLE_GAME = (FIXTURES / "console" / "apsc143project.c").read_text()
PLAYER = (FIXTURES / "arena" / "player.py").read_text()

# Each of these says that it is waiting, and goes on once the gate exists. The first does so before main.
WAIT_IN_C = """
#include <unistd.h>
__attribute__((constructor)) static void wait_for_the_gate(void) {
    fclose(fopen("waiting", "w"));
    while (access("GATE", F_OK)) usleep(20000);
}
"""
WAIT_IN_PYTHON = """
import os, time
os.mkdir("waiting")
while not os.path.exists("GATE"):
    time.sleep(0.02)
"""
WAITING = {
    "P1-1.c": ONE_SQUARE + WAIT_IN_C,
    "P1-1.py": PYTHON_SOLVER + WAIT_IN_PYTHON,
    "apsc143project.c": CONSOLE_GAME + WAIT_IN_C,
    "player.py": PLAYER + WAIT_IN_PYTHON,
}


@pytest.fixture
def folder():
    """Open to the sandbox's user, with limits that no test reaches however slow the machine is."""
    with TemporaryDirectory() as name:
        Path(name).chmod(0o755)
        yield write_tree(Path(name), {"msweep.toml": PATIENT})


def write_waiting(folder, file, inside=""):
    write_tree(folder / inside, {file: WAITING[file].replace("GATE", str(folder / "gate"))})


def assert_not_graded(grader, words):
    status, part = outcome(grader)
    assert (status, part["status"], part["score"]) == (3, "not-graded", None)
    assert words in str(part)


def assert_full_marks(grader):
    status, part = outcome(grader)
    assert (status, part["score"]) == (0, part["max_score"])


@pytest.mark.parametrize(
    ("file", "name"),
    [
        ("P1-1.c", "SIGSEGV"),
        ("P1-1.py", "SIGINT"),
        ("P1-1.py", "SIGPROF"),
        ("apsc143project.c", "SIGABRT"),
    ],
)
def test_a_game_that_is_always_killed_from_outside_is_not_graded(file, name, folder):
    write_waiting(folder, file)
    grader = start_msweep("grade", file, *AS_JSON, cwd=folder)
    assert len(signal_descendants(grader, is_at_the_gate, signal.Signals[name])) == 3
    assert_not_graded(grader, name)


@pytest.mark.parametrize(("name", "times"), [("SIGTERM", 1), ("SIGSTOP", 2)])
def test_a_game_that_is_killed_once_or_stopped_for_good_still_gets_its_points(name, times, folder):
    write_waiting(folder, "P1-1.py")
    grader = start_msweep("grade", "P1-1.py", *AS_JSON, cwd=folder)
    [first] = signal_descendants(grader, is_at_the_gate, signal.Signals[name], most=1)
    signal_descendants(grader, lambda pid: pid != first and is_at_the_gate(pid), signal.Signals[name], times - 1)
    while Path(f"/proc/{first}").exists():
        time.sleep(0.02)
    (folder / "gate").touch()
    assert_full_marks(grader)


@pytest.mark.parametrize("name", ["SIGKILL", "SIGTERM", "SIGSEGV"])
def test_a_watch_never_misses_a_signal_from_outside_however_soon_it_comes(name):
    task = Task(20, 100, 64 << 20, 1 << 16, ("/bin/sleep", "100"), watched=True)
    with Sandbox(False, compiler_paths=["/bin", "/usr/bin"]) as sandbox:
        for step in range(15):
            with sandbox.start(task) as process:
                time.sleep(step / 2000)
                os.kill(process._pid, signal.Signals[name])
                process.wait()
            assert name in trouble_of_the_host(process)


def test_an_arena_player_that_is_killed_from_outside_forfeits_nothing(folder):
    write_waiting(folder, "player.py")
    grader = start_msweep("arena", "player.py", "--games", 1, "--timeout", 60, cwd=folder)
    assert signal_descendants(grader, is_at_the_gate, signal.SIGKILL)
    assert (grader.communicate()[0], grader.returncode) == ("", 3)


@pytest.mark.parametrize(
    ("stage", "name", "line"),
    [
        ("gcc", "SIGTERM", '#include "GATE"'),
        ("cc1", "SIGSEGV", '#include "GATE"'),
        ("as", "SIGKILL", 'asm(".include \\"GATE\\"");'),
    ],
)
def test_a_compiler_that_is_killed_gives_no_zero(stage, name, line, folder, monkeypatch):
    monkeypatch.setenv("MSWEEP_SANDBOX_OFF", "landlock")
    # Opening a pipe that nobody writes to holds the stage until it is killed.
    os.mkfifo(folder / "gate", 0o644)
    write_tree(folder, {"P1-1.c": f"{line.replace('GATE', str(folder / 'gate'))}\n{ONE_SQUARE}"})
    grader = start_msweep("grade", "P1-1.c", *AS_JSON, cwd=folder)

    def is_target(pid):
        return is_confined(stage)(pid) and (stage != "gcc" or any(map(is_confined("cc1"), descendants(pid))))

    assert signal_descendants(grader, is_target, signal.Signals[name])
    assert_not_graded(grader, name)


def test_pythons_compile_step_that_is_killed_gives_no_error_in_the_file(monkeypatch):
    wait = processes.Process.wait
    monkeypatch.setattr(processes.Process, "wait", lambda self: os.kill(self._pid, signal.SIGKILL) or wait(self))
    # Its code is larger than a pipe, so the step cannot end before it is killed.
    result = graded("P1-1.py", f"{PYTHON_SOLVER}\ntext = {'x' * 200_000!r}")
    assert (result.points, result.exit_status) == (None, 3)
    assert "killed from outside" in result.parts[0].part.grader_failure


def grade_class(folder, **host):
    return start_msweep("class", "download", "--out", "out", "--part", "P1-1", *ONE_TRIAL, cwd=folder, **host)


def assert_a_rerun_mends(grader, folder):
    grader.communicate(timeout=150)
    assert grader.returncode == 3
    assert [row["P1-1 points"] for row in grades(folder / "out").values()] == [""]
    (folder / "gate").touch()
    again = grade_class(folder)
    again.communicate(timeout=150)
    assert again.returncode == 0
    assert [float(row["P1-1 points"]) for row in grades(folder / "out").values()] == [25]


def test_a_class_mends_a_killed_game_in_its_next_run(folder):
    write_waiting(folder, "P1-1.py", "download/ada")
    grader = grade_class(folder)
    assert signal_descendants(grader, is_at_the_gate, signal.SIGKILL)
    assert_a_rerun_mends(grader, folder)


def test_a_class_mends_a_linker_that_met_the_hosts_limit_on_files_in_its_next_run(folder):
    write_tree(folder, {"download/ada/P1-1.c": ONE_SQUARE + "char table[300000] = {1};"})
    assert_a_rerun_mends(grade_class(folder, limits={resource.RLIMIT_FSIZE: 200 << 10}), folder)


def test_a_class_plays_again_a_zero_that_an_earlier_version_stored(folder, monkeypatch):
    write_tree(folder, {"download/ada/P1-1.py": PYTHON_SOLVER})
    arguments = ["download", "--out", "out", "--part", "P1-1", "--jobs", "1", *map(str, ONE_TRIAL)]
    monkeypatch.chdir(folder)
    monkeypatch.setattr(measuring, "VERSION", "0.1.1")
    with monkeypatch.context() as earlier:
        earlier.setattr(python, "compile_python", lambda *_: Diagnostic("error", "Python could not compile the file"))
        CliRunner().invoke(command, arguments, catch_exceptions=False)
    CliRunner().invoke(command, arguments, catch_exceptions=False)
    assert [float(row["P1-1 points"]) for row in grades(folder / "out").values()] == [0]
    assert msweep("class", *arguments, cwd=folder).returncode == 0
    assert [float(row["P1-1 points"]) for row in grades(folder / "out").values()] == [25]


TAKES_400_MIB = (
    "__attribute__((constructor)) static void take(void) { void *volatile p = malloc(400 << 20); if (!p) exit(0); }"
)


@pytest.mark.parametrize(
    ("which", "value", "file", "source", "words"),
    [
        (resource.RLIMIT_FSIZE, 16 << 10, "P1-1.c", ONE_SQUARE, "ulimit -f"),
        (resource.RLIMIT_AS, 380 << 20, "P1-1.c", ONE_SQUARE + TAKES_400_MIB, "ulimit -v"),
        (resource.RLIMIT_AS, 380 << 20, "P1-1.c", ONE_SQUARE + "volatile char table[400 << 20];", "ulimit -v"),
        (resource.RLIMIT_DATA, 380 << 20, "P1-1.py", PYTHON_SOLVER + "table = bytes(400 << 20)", "ulimit -d"),
        (
            resource.RLIMIT_NOFILE,
            110,
            "P1-1.py",
            PYTHON_SOLVER + "import os\nfor _ in range(110): os.dup(1)",
            "ulimit -n",
        ),
    ],
    ids=["-f", "-v and malloc", "-v and a global array", "-d", "-n"],
)
def test_what_meets_a_limit_of_the_host_is_not_graded(which, value, file, source, words, folder):
    write_tree(folder, {file: source})
    assert_not_graded(start_msweep("grade", file, *AS_JSON, cwd=folder, limits={which: value}), words)


def in_a_fork_with(limits, action):
    """The message of the GraderError that `action` raises under these limits."""
    reading, writing = os.pipe()
    if not (pid := os.fork()):
        try:
            for which, value in limits.items():
                resource.setrlimit(which, (value, value))
            action()
        except GraderError as error:
            os.write(writing, str(error).encode())
        finally:
            os._exit(0)
    os.close(writing)
    os.waitpid(pid, 0)
    with open(reading) as message:
        return message.read()


def test_a_game_that_meets_the_hosts_limit_on_cpu_time_is_not_graded(monkeypatch):
    monkeypatch.setattr("harness.sandbox.box._MOST_TRIES", 1)
    source = "def solver(n):\n    while True: pass"

    def grade():
        raise GraderError(graded("P1-1.py", source, PATIENT).parts[0].part.grader_failure)

    assert "ulimit -t" in in_a_fork_with({resource.RLIMIT_CPU: 1}, grade)


@pytest.mark.skipif(os.geteuid() != 0, reason="only the sandbox's own user has a known number of processes")
def test_a_compiler_that_may_start_no_linker_gives_no_error_in_the_file(monkeypatch):
    # Unlike gcc, a shell does not wait and try again for seconds.
    def start_a_stage():
        with Sandbox(False, compiler_paths=["/bin", "/usr/bin"]) as sandbox:
            sandbox.run(
                Task(20, 60, 1 << 30, 1 << 16, ("/bin/sh", "-c", "/bin/true; /bin/true")), processes.Process.wait
            )

    assert "ulimit -u" in in_a_fork_with({resource.RLIMIT_NPROC: 1}, start_a_stage)


def test_a_compiler_that_finds_the_disk_full_gives_no_error_in_the_file(monkeypatch):
    monkeypatch.setenv("MSWEEP_SANDBOX_OFF", "landlock")
    with pytest.raises(GraderError, match=os.strerror(errno.ENOSPC)):
        compile_c({"a.c": "int main(void) { return 0; }"}, ["a.c", "-MD", "-MF", "/dev/full"], LIMITS, False)


def test_low_limits_that_are_not_met_change_no_grade(folder):
    limits = {resource.RLIMIT_AS: 400 << 20, resource.RLIMIT_FSIZE: 1 << 20, resource.RLIMIT_CPU: 15}
    write_tree(folder, {"P1-1.c": ONE_SQUARE, "wrong.c": ONE_SQUARE + "int broken = ;"})
    assert_full_marks(start_msweep("grade", "P1-1.c", *AS_JSON, cwd=folder, limits=limits))
    status, part = outcome(start_msweep("grade", "wrong.c", *AS_JSON, cwd=folder, limits=limits))
    assert (status, part["score"]) == (1, 0)


def test_a_correct_solver_that_is_starved_of_cpu_gets_its_points(folder):
    # A fifth of the thinking, and a tenth of the clock: the sixteen games together need three times that limit.
    source = (FIXTURES / "cases" / "host" / "slow-but-right.py").read_text().replace("< 0.45", "< 0.09")
    write_tree(folder, {"P1-1.py": source, "msweep.toml": "[limits]\nclock_seconds = 0.5"})
    arguments = ("--trials", 16, "--jobs", 16, "--format", "json")
    assert_full_marks(start_msweep("grade", "P1-1.py", *arguments, cwd=folder, one_core=True))


def test_a_game_is_not_charged_for_a_referee_that_is_held_up():
    def slow_referee(process):
        while process.receive():
            time.sleep(0.15)
            process.send(b"\n")
        return process.finish()

    task = Task(5, 0.2, 64 << 20, 1 << 16, ("/bin/sh", "-c", "for n in 1 2 3; do echo >&3; read x <&4; done"))
    with Sandbox(False, compiler_paths=["/bin", "/usr/bin"]) as sandbox:
        ending = sandbox.run(task, slow_referee)
    assert (ending.status, ending.limit) == (0, "")


@pytest.mark.parametrize(
    ("file", "action", "kind", "words"),
    [
        ("P1-1.c", "raise(SIGKILL);", "crash", "SIGKILL"),
        ("P1-1.py", "os.kill(os.getpid(), signal.SIGKILL)", "crash", "killed itself"),
        ("P1-1.py", "raise KeyboardInterrupt", "crash", "raised KeyboardInterrupt"),
        ("P1-1.py", "signal.raise_signal(signal.SIGSTOP)", "timeout", "on the clock"),
        ("P1-1.py", "os.read(os.pipe()[0], 1)", "timeout", "on the clock"),
        ("P1-1.py", "while True: time.sleep(0.005); print(flush=True)", "timeout", "on the clock"),
    ],
)
def test_a_solver_that_ends_or_blocks_itself_is_at_fault(file, action, kind, words, monkeypatch):
    monkeypatch.setattr(CRunner, "look_closer", lambda self, trial: trial)
    in_c = f"#include <signal.h>\nvoid solver(int n) {{ {action} }}"
    in_python = f"import os, signal, time\ndef solver(n):\n    {action}"
    limits = "[limits]\nclock_seconds = 0.2" if kind == "timeout" else ""
    [first, second] = part_of(file, in_c if file.endswith(".c") else in_python, limits, trials=2).trials
    assert [fault.kind for fault in (*first.faults, *second.faults)] == [kind, kind]
    assert words in first.faults[0].text


def test_workers_that_cannot_start_end_the_run_instead_of_hanging_it(monkeypatch):
    def refuse(thread):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr("threading.Thread.start", refuse)
    with pytest.raises(GraderError):
        list(map_in_order(abs, [1, 2], jobs=2))


@pytest.mark.parametrize(("name", "points"), [("SIGSEGV", 0), ("SIGKILL", None)])
def test_where_no_watch_is_allowed_only_the_signal_of_a_fault_costs_points(name, points, monkeypatch):
    start = Sandbox.start
    monkeypatch.setattr(Sandbox, "start", lambda box, task, *rest: start(box, task._replace(watched=False), *rest))
    assert graded("P1-1.py", f"import signal\ndef solver(n): signal.raise_signal(signal.{name})").points == points
