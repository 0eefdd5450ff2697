"""Closed pipes and closed streams."""

import os
import shlex
import subprocess

import pytest

from tests.classes import BASELINE, write_tree
from tests.support import MSWEEP

LARGE = [*MSWEEP, "grade", "baseline.asm", "--trials", "999", "--format", "json"]


def into_closed_pipe(line, cwd, also_stderr=False):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        stderr = pipe if also_stderr else subprocess.PIPE
        return subprocess.run([*MSWEEP, *line.split()], cwd=cwd, input=b"c 0 0\n", stdout=pipe, stderr=stderr)


@pytest.mark.parametrize(
    "line",
    [
        "--help",
        "0.25 2046 1",
        "run baseline.asm",
        "asm baseline.asm",
        "init",
        "class download --out marks --trials 1 --jobs 1",
        "bundle student --out .",
        "play",
        "arena knowledge --games 1",
        "hint position.mine",
    ],
)
def test_a_closed_pipe_ends_a_command_quietly_with_141(line, tmp_path):
    files = {"download/ada/P1-2.asm": BASELINE, "download/bo/P1-2.asm": BASELINE, "position.mine": "2x2x1\n1H\nHH\n"}
    done = into_closed_pipe(line, write_tree(tmp_path, files))
    assert (done.returncode, done.stderr) == (141, b"")


def test_the_page_is_written_although_the_pipe_is_closed(tmp_path):
    assert into_closed_pipe("grade baseline.asm --trials 1 --html page.html", tmp_path).returncode == 141
    assert (tmp_path / "page.html").read_text().startswith("<!doctype html>")


def test_an_error_message_into_a_closed_pipe_exits_141(tmp_path):
    assert into_closed_pipe("grade --nonsense", tmp_path, also_stderr=True).returncode == 141


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_reader_that_leaves_halfway_through_a_large_result_gives_141(unbuffered):
    environment = os.environ | {"PYTHONUNBUFFERED": unbuffered}
    with subprocess.Popen(LARGE, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.read(5000)
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@pytest.mark.parametrize(
    ("line", "status"),
    [("run baseline.asm >&-", 0), ("0.25 2046 1 --solver one-square.c <&- >&- 2>&-", 0), ("grade nothing 2>&-", 2)],
)
def test_a_closed_stream_changes_no_exit_status(line, status):
    done = subprocess.run(f"{shlex.join(MSWEEP)} {line}", shell=True, capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (status, b"", b"")


def test_a_full_disk_under_stdout_is_the_graders_failure():
    done = subprocess.run(f"{shlex.join(MSWEEP)} asm baseline.asm > /dev/full", shell=True, capture_output=True)
    assert (done.returncode, done.stderr.count(b"\n")) == (3, 1) and b"No space left" in done.stderr
