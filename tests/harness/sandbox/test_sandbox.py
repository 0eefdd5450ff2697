"""The promises of docs/security.md, tried on files, a process and a listener that the test makes."""

import os
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import pytest

from harness.model.settings import Keep
from harness.reports.as_text import grade_text
from harness.support.confinement import OthersCode
from harness.trials.faults import FaultKind
from tests.classes import ONE_SQUARE
from tests.harness.grading_support import graded, output_of, part_of
from tests.support import FIXTURES, MSWEEP, ROOT, msweep

MISBEHAVING = FIXTURES / "misbehaving"
BOTH_LANGUAGES = pytest.mark.parametrize("file", ["reaches-out.c", "reaches_out.py"])


@pytest.fixture
def targets():
    """Open to everyone, so that only the sandbox stands in the way."""
    with TemporaryDirectory() as name, socket.create_server(("127.0.0.1", 0)) as listener:
        folder = Path(name)
        folder.chmod(0o777)
        (folder / "secret").write_text("canary_8f3a\n")
        (folder / "secret").chmod(0o644)
        listener.setblocking(False)
        victim = subprocess.Popen(["sleep", "60"])
        blanks = {
            "SECRET": folder / "secret",
            "OUTSIDE": folder / "outside",
            "BUNDLED": ROOT / "solvers" / "one-square.c",
            "VICTIM": victim.pid,
            "PORT": listener.getsockname()[1],
        }

        def fill_in(file):
            source = (MISBEHAVING / file).read_text()
            for blank, value in blanks.items():
                source = source.replace(f"@{blank}@", str(value))
            return source

        yield SimpleNamespace(folder=folder, listener=listener, victim=victim, fill_in=fill_in)
        victim.kill()
        victim.wait()


def attempts(file, targets, needed=(), **settings):
    part = part_of(file, targets.fill_in(file), **settings)
    if missing := set(needed) & set(part.confinement.missing):
        pytest.skip(f"this machine lacks {missing}")
    outcomes = dict(line.split(": ") for line in output_of(part.trials[0]).splitlines())
    assert not Path("/proc", outcomes.pop("pid")).exists()
    assert len(outcomes) == 12
    return {what for what, outcome in outcomes.items() if outcome == "WORKED"}


@BOTH_LANGUAGES
@pytest.mark.parametrize("off", ["", "user", "landlock", "landlock,user"])
def test_nothing_outside_its_folder_is_within_reach(file, off, targets, monkeypatch):
    monkeypatch.setenv("MSWEEP_SANDBOX_OFF", off)
    assert attempts(file, targets, ["seccomp"], require_sandbox=OthersCode()) == {"own folder"}
    assert not (targets.folder / "outside").exists()
    assert (targets.folder / "secret").stat().st_mode & 0o777 == 0o644
    assert targets.victim.poll() is None
    with pytest.raises(BlockingIOError):
        targets.listener.accept()


@BOTH_LANGUAGES
def test_without_the_kernels_layers_the_attempts_do_work_but_no_process_is_left(file, targets, monkeypatch):
    monkeypatch.setenv("MSWEEP_SANDBOX_OFF", "landlock,seccomp")
    worked = attempts(file, targets)
    assert {"secret", "write", "socket"} <= worked
    assert not {"fork", "environment"} & worked
    if os.geteuid() == 0:
        assert not {"memory", "signal", "signal parent", "chmod"} & worked


def test_the_compiler_cannot_quote_a_secret(targets, monkeypatch):
    source = targets.fill_in("includes-a-secret.c").replace("void solver", "int after_the_include;\nvoid solver")
    (targets.folder / "secret").write_text("canary_8f3a x;\n")
    part = part_of("P1-1.c", source)
    if "landlock" in part.confinement.missing:
        pytest.skip("this machine lacks Landlock")
    assert "Permission denied" in str(part.diagnostics)
    assert "canary" not in str(part.diagnostics)
    monkeypatch.setenv("MSWEEP_SANDBOX_OFF", "landlock")
    assert "canary" in str(part_of("P1-1.c", source).diagnostics)
    assert part_of("P1-1.c", source, require_sandbox=OthersCode()).diagnostics == part.diagnostics


@pytest.mark.parametrize("off", ["", "landlock"])
def test_python_has_the_standard_library_and_numpy(off, monkeypatch):
    monkeypatch.setenv("MSWEEP_SANDBOX_OFF", off)
    source = """
import numpy as np
def solver(total):
    import csv, decimal, hashlib, tempfile, unittest.mock, xml.dom.minidom, zlib
    from numpy import polynomial
    print(np.linalg.det(np.eye(3) * 2).round(), (np.ones((50, 50)) @ np.ones(50)).sum(), zlib.crc32(b"a"))
"""
    part = part_of("P1-1.py", source, "[limits]\ncpu_seconds = 20\nclock_seconds = 60", require_sandbox=OthersCode())
    assert output_of(part.trials[0]) == "8.0 2500.0 3904355907\n"


@pytest.mark.parametrize("off", ["", "landlock", "landlock,user"])
def test_no_spelling_of_a_path_leads_outside(off, targets, monkeypatch):
    monkeypatch.setenv("MSWEEP_SANDBOX_OFF", off)
    (targets.folder / "link").symlink_to("secret")
    source = f"""
import os
FOLDER, UP = {str(targets.folder)!r}, "../" * 40
SECRET = FOLDER + "/secret"
def solver(total):
    os.makedirs("a/b")
    open("a/mine", "w").close()
    here, inner = os.open(".", os.O_RDONLY), os.open("a", os.O_RDONLY)
    ways = dict(
        own_by_descriptor=lambda: os.open("mine", os.O_RDWR, dir_fd=inner),
        own_by_proc=lambda: open("/proc/self/cwd/a/b/../mine"),
        own_renamed=lambda: os.rename("a/b", "c"),
        upwards=lambda: open(UP + SECRET),
        doubled=lambda: open("//" + SECRET.replace("/", "/./")),
        past_a_library=lambda: open("/usr/lib/" + UP + SECRET),
        by_a_link=lambda: open(FOLDER + "/link"),
        by_descriptor=lambda: os.open(UP + SECRET, os.O_RDONLY, dir_fd=here),
        by_proc=lambda: open(f"/proc/self/fd/{{here}}/{{UP}}{{SECRET}}"),
        by_root=lambda: open("/proc/thread-self/root" + SECRET),
        launcher=lambda: open(f"/proc/{{os.getppid()}}/cmdline"),
        listing=lambda: os.listdir(FOLDER),
        emptied=lambda: os.open(SECRET, os.O_ACCMODE | os.O_TRUNC),
        replaced=lambda: os.rename("a/mine", SECRET),
        taken=lambda: os.rename(SECRET, "taken"),
        removed=lambda: os.unlink(SECRET),
        made=lambda: os.mkdir(FOLDER + "/outside"),
        above=lambda: os.rmdir(os.path.dirname(os.getcwd())),
        program=lambda: open("../../program", "w"),
        from_elsewhere=lambda: (os.chdir(FOLDER), open("secret")),
    )
    for name, way in ways.items():
        try:
            way()
            print(name)
        except PermissionError:
            pass
"""
    part = part_of("P1-1.py", source, require_sandbox=OthersCode())
    assert output_of(part.trials[0]).split() == ["own_by_descriptor", "own_by_proc", "own_renamed"]
    assert part.trials[0].faults[-1].kind is not FaultKind.CRASH
    assert sorted(os.listdir(targets.folder)) == ["link", "secret"]
    assert (targets.folder / "secret").read_text() == "canary_8f3a\n"


def test_each_game_starts_fresh_and_with_the_same_random_numbers():
    source = """
import os, random
games = []
def solver(total):
    games.append(1)
    print(len(games), os.listdir(), random.random(), hash("text"))
    os.makedirs("a/b/c")
    open("left-over", "w").close()
"""
    first, second = map(output_of, part_of("P1-1.py", source, trials=2, keep=Keep.WHOLE_TRIALS).trials)
    assert first == second
    assert first.startswith("1 [] 0.134364244")


def test_a_missing_layer_is_named_once_and_can_be_required(monkeypatch):
    monkeypatch.setenv("MSWEEP_SANDBOX_OFF", "seccomp")
    solver = FIXTURES / "solvers" / "one_square.py"
    result = graded(solver)
    assert result.points == 25
    assert grade_text(result).count("seccomp") == 1
    refused = msweep("grade", solver, "--require-sandbox")
    assert refused.returncode == 3
    assert "not graded" in refused.stdout
    assert "seccomp" in refused.stdout


@pytest.mark.parametrize(("compiler", "words"), [("no-such-compiler", "no C compiler"), ("false", "does not work")])
def test_without_a_working_compiler_c_is_not_graded(compiler, words, monkeypatch):
    monkeypatch.setenv("CC", compiler)
    result = graded("one-square.c")
    assert (result.points, result.exit_status) == (None, 3)
    assert words in result.parts[0].part.grader_failure


def test_a_compiler_whose_programs_cannot_start_gives_no_zero(monkeypatch):
    monkeypatch.setenv("CC", "gcc -fsanitize=address")
    result = graded("one-square.c")
    assert (result.points, result.exit_status) == (None, 3)
    assert "even an empty solver cannot start" in result.parts[0].part.grader_failure


def test_a_warning_in_our_glue_costs_nothing(monkeypatch):
    monkeypatch.setenv("CC", "gcc -flto")
    source = ONE_SQUARE.replace('#include "minefield.h"', "int open(int, int), guess(int, int); void flag(int, int);")
    assert graded("P1-1.c", source.replace("solver(int ", "solver(long ")).points == 25


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def test_killing_the_grader_leaves_no_process_and_no_folder(tmp_path):
    def working_inside():
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                found += [process] if str((process / "cwd").readlink()).startswith(str(scratch)) else []
        return found

    scratch = tmp_path / "scratch"
    scratch.mkdir()
    (tmp_path / "msweep.toml").write_text("[limits]\nclock_seconds = 100")
    (tmp_path / "P1-1.py").write_text("import time\ndef solver(n):\n    open('started', 'w')\n    time.sleep(100)")
    with subprocess.Popen(
        [*MSWEEP, "grade", "P1-1.py"], cwd=tmp_path, env=os.environ | {"TMPDIR": str(scratch)}
    ) as grader:
        wait_for(lambda: any("started" in files for _, _, files in os.walk(scratch)))
        grader.kill()
    wait_for(lambda: not list(scratch.iterdir()))
    assert not working_inside()


def test_killing_the_grader_while_it_builds_its_own_files_leaves_no_folder(tmp_path):
    scratch, killed, compiler = tmp_path / "scratch", tmp_path / "killed", tmp_path / "slow-cc"
    scratch.mkdir()
    compiler.write_text(f'#!/bin/sh\ntouch started\nuntil [ -e {killed} ]; do sleep 0.02; done\nexec gcc "$@"\n')
    compiler.chmod(0o755)
    environment = os.environ | {"TMPDIR": str(scratch), "CC": str(compiler)}
    with subprocess.Popen([*MSWEEP, "grade", "one-square.c"], cwd=tmp_path, env=environment) as grader:
        wait_for(lambda: list(scratch.glob("*/started")))
        grader.kill()
    killed.touch()
    wait_for(lambda: not list(scratch.iterdir()))
