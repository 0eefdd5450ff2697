"""The short cuts that start a C game sooner must not change what the game finds."""

import os
import re
import shutil
import signal
from pathlib import Path

import pytest

from harness.assignments.minesweeper.c import build
from harness.assignments.registry import read_rubric
from harness.languages.c.compiler import compile_c
from harness.languages.c.prebuilt import built_spawner, prebuilt
from harness.model.settings import Keep, Settings
from harness.sandbox.box import PROGRAM, Sandbox
from harness.sandbox.protocol import Task
from harness.sandbox.startup import forking_launchers
from harness.support.errors import GraderError
from tests.classes import ONE_SQUARE, marked_c
from tests.harness.grading_support import graded, output_of, part_of
from tests.harness.hosts import children

LIMITS = read_rubric().limits
TASK = Task(20, 60, 64 << 20, 1 << 16, (PROGRAM, "an argument"), (("NAME", "a=b"),))
WAITS = """
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <unistd.h>
int main(void) {
    struct itimerval timer;
    int death_signal = -1;
    getitimer(ITIMER_PROF, &timer);
    prctl(PR_GET_PDEATHSIG, &death_signal);
    dprintf(3, "%d timer %.0f, on death %d, reads %d, signals itself %d, signals its parent %d", getpid(),
            timer.it_value.tv_sec + timer.it_value.tv_usec / 1e6, death_signal,
            close(open("/bin/sh", O_RDONLY)) == 0, !kill(getpid(), 0), !kill(getppid(), 0));
    pause();
}
"""
STATUS = "Umask|Groups|SigBlk|SigIgn|Cap[A-Za-z]+|NoNewPrivs|Seccomp|Seccomp_filters|Cpus_allowed_list"


@pytest.fixture(scope="module")
def waits():
    return compile_c({"waits.c": WAITS}, ["waits.c"], LIMITS, False).program


def surroundings(program, spawner):
    task = TASK._replace(core=max(os.sched_getaffinity(0)))
    with Sandbox(False, program, spawner=spawner) as sandbox, sandbox.start(task) as process:
        pid, _, seen_inside = process.receive().decode().partition(" ")
        facts = Path("/proc", pid)
        status = (facts / "status").read_text()
        ids = {each for line in re.findall(r"^[UG]id:(.*)", status, re.MULTILINE) for each in line.split()}
        owner = Path(process.folder).stat()
        assert ids == {str(owner.st_uid), str(owner.st_gid)}
        assert (facts / "cwd").readlink() == Path(process.folder)
        assert os.getsid(int(pid)) == int(pid)
        return {
            "inside": seen_inside,
            "is the grader's user": owner.st_uid == os.geteuid(),
            "status": re.findall(rf"^(?:{STATUS}):.*", status, re.MULTILINE),
            "descriptors": sorted(os.listdir(facts / "fd")),
            **{name: (facts / name).read_text() for name in ("limits", "cmdline", "environ", "personality")},
        }


@pytest.mark.parametrize("off", ["", "user", "seccomp", "landlock,seccomp,user"])
def test_the_spawner_and_a_fork_leave_a_program_in_the_same_state(off, waits, monkeypatch):
    monkeypatch.setenv("MSWEEP_SANDBOX_OFF", off)
    spawned, forked = (surroundings(waits, spawner) for spawner in (built_spawner(), b""))
    assert spawned == forked
    assert spawned["descriptors"] == list("01234")
    assert spawned["inside"].startswith("timer 20,")


def test_a_forked_launcher_and_a_fresh_one_leave_a_program_in_the_same_state(waits):
    fresh = surroundings(waits, built_spawner())
    with forking_launchers():
        assert [surroundings(waits, built_spawner()) for _ in range(2)] == [fresh, fresh]


def test_launchers_come_from_one_interpreter_that_ends_with_the_work(waits):
    before = children(os.getpid())
    with forking_launchers(), Sandbox(False, waits), Sandbox(False, waits):
        assert len(children(os.getpid()) - before) == 1
    assert children(os.getpid()) <= before


def test_a_sandbox_starts_its_own_launcher_when_the_shared_interpreter_is_killed(waits):
    before = children(os.getpid())
    with forking_launchers():
        (interpreter,) = children(os.getpid()) - before
        os.kill(interpreter, signal.SIGKILL)
        os.waitid(os.P_PID, interpreter, os.WEXITED | os.WNOWAIT)
        assert surroundings(waits, b"")["inside"].startswith("timer 20,")


def complaint_about_a_missing_program(spawner):
    task = TASK._replace(command=("absent",))
    with pytest.raises(GraderError) as raised, Sandbox(False, spawner=spawner) as box, box.start(task) as process:
        process.wait()
    return str(raised.value).removeprefix("could not start a confined process: ")


def test_the_spawner_is_used_and_names_the_step_that_failed():
    assert complaint_about_a_missing_program(built_spawner()) == "execve: No such file or directory"


def test_a_spawner_that_does_not_load_gives_way_to_a_fork(tmp_path):
    (tmp_path / "fatal.c").write_text("#include <stdlib.h>\n__attribute__((constructor)) void f(void) { abort(); }")
    for spawner in (b"no library", prebuilt(tmp_path / "fatal.c", "-shared", "-fPIC")):
        assert spawner
        assert complaint_about_a_missing_program(spawner).startswith("[Errno 2]")


@pytest.fixture
def wrap_compiler(tmp_path, monkeypatch):
    def wrap(line):
        path = tmp_path / "wrapped-cc"
        path.write_text(f'#!/bin/sh\n{line}\nexec {shutil.which("gcc")} "$@"\n')
        path.chmod(0o755)
        monkeypatch.setenv("CC", str(path))

    return wrap


def test_a_compiler_that_builds_only_whole_programs_gives_the_same_program_and_grade(wrap_compiler):
    settings = Settings("handout", LIMITS)
    usual = build(ONE_SQUARE, settings, optimised=True).runner.program
    wrap_compiler('case " $* " in *" -c "* | *" -shared "*) exit 1;; esac')
    assert not built_spawner()
    assert build(ONE_SQUARE, settings, optimised=True).runner.program == usual
    assert graded("P1-1.c", ONE_SQUARE, trials=3).points == 25


def test_our_files_are_built_once_for_all_students(wrap_compiler, tmp_path, monkeypatch):
    monkeypatch.setenv("MSWEEP_SANDBOX_OFF", "landlock,user")
    wrap_compiler(f'echo "$*" >> {tmp_path}/log')
    for mark in (1, 2):
        assert graded("P1-1.c", marked_c(mark)).points == 25
    compiled = re.findall(r"\S+\.c\b", (tmp_path / "log").read_text())
    assert sorted(compiled) == [*["P1-1.c"] * 2, "glue.c", "spawner.c"]


@pytest.mark.parametrize(
    "action",
    [
        "",
        'fclose(fopen("left-over", "w"));',
        'mkdir("a", 0700); mkdir("a/b", 0700); mkdir("a/b/c", 0700); mkdir("a/b/c/d", 0);',
        'mkdir("../beside", 0700);',
        'chmod(".", 0500);',
        'chmod("..", 0);',
        "rmdir(getcwd(NULL, 0));",
        'rename(getcwd(NULL, 0), "../moved");',
        'char *here = getcwd(NULL, 0); rmdir(here); symlink(".", here);',
    ],
)
def test_whatever_a_game_does_to_its_folder_the_next_finds_an_empty_one(action, monkeypatch):
    monkeypatch.setenv("MSWEEP_SANDBOX_OFF", "landlock,seccomp,user")
    source = f"""
#include <dirent.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
static int entries(const char *path) {{ struct dirent **names; return scandir(path, &names, NULL, NULL) - 2; }}
void solver(int total) {{
    struct stat folder;
    stat(".", &folder);
    printf("%d inside, %d beside, mode %o", entries("."), entries("..") - 1, folder.st_mode & 0777);
    {action}
}}"""
    trials = part_of("P1-1.c", source, trials=3, keep=Keep.WHOLE_TRIALS).trials
    assert list(map(output_of, trials)) == ["0 inside, 0 beside, mode 700"] * 3
