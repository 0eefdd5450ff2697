"""`class` and a bundle's call of `grade` run a student's C or Python only where it is confined."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from tests.classes import BASELINE, ONE_SQUARE, PYTHON_SOLVER, grades, read_tree, write_tree
from tests.support import MSWEEP, msweep, needs

NO_LAYERS = {"MSWEEP_SANDBOX_OFF": "landlock,seccomp,user"}
LAYERS = re.compile("landlock|seccomp|file guard|sandbox:|lacks", re.IGNORECASE)


@pytest.fixture
def open_folder():
    with TemporaryDirectory() as name:
        os.chmod(name, 0o777)
        yield Path(name)


def run_class(folder, *options, env=NO_LAYERS):
    return msweep("class", folder / "download", "--out", folder / "out", "--trials", 1, "--jobs", 1, *options, env=env)


def feedback(folder):
    found = read_tree(folder / "out" / "feedback")
    assert found
    return b"\n".join(found.values()).decode()


def test_with_no_layers_a_class_is_not_graded_until_staff_accept_that(open_folder):
    mark = open_folder / "ran"
    files = {"ada/P1-1.py": f"open({str(mark)!r}, 'w')\n{PYTHON_SOLVER}", "bo/P1-1.c": ONE_SQUARE}
    write_tree(open_folder / "download", files)
    refused = run_class(open_folder)
    assert refused.returncode == 3
    assert not mark.exists()
    assert {(row["status"], row["total"]) for row in grades(open_folder / "out").values()} == {("not-graded", "")}
    [line] = [line for line in refused.stdout.splitlines() if "--unconfined" in line]
    assert "seccomp" in line
    assert not LAYERS.search(feedback(open_folder))

    assert run_class(open_folder, "--unconfined").returncode == 0
    assert mark.exists()
    assert not LAYERS.search(feedback(open_folder))
    remembered = run_class(open_folder)
    assert (remembered.returncode, "--confined" in remembered.stdout) == (0, True)
    # What was played unconfined does not stand once that is no longer accepted.
    assert run_class(open_folder, "--confined").returncode == 3


def test_require_sandbox_is_remembered_and_a_regrade_obeys_it(tmp_path):
    write_tree(tmp_path, {"download/ada/P1-1.py": PYTHON_SOLVER, "P1-1.py": f"{PYTHON_SOLVER}# fixed\n"})
    no_landlock = {"MSWEEP_SANDBOX_OFF": "landlock"}
    assert run_class(tmp_path, "--require-sandbox", env=no_landlock).returncode == 3
    assert run_class(tmp_path, env=no_landlock).returncode == 3
    assert run_class(tmp_path, "--confined", env=no_landlock).returncode == 0
    regraded = msweep("regrade", tmp_path / "out", "ada", tmp_path / "P1-1.py", env=NO_LAYERS)
    assert grades(tmp_path / "out")["ada"]["status"] == "not-graded"
    assert (regraded.returncode, "--unconfined" in regraded.stdout + regraded.stderr) == (3, True)


def test_assembly_and_ones_own_file_need_no_layers(tmp_path):
    write_tree(tmp_path, {"download/ada/P1-2.asm": BASELINE})
    assert run_class(tmp_path).returncode == 0
    assert msweep("grade", "one-square.c", "--trials", 1, env=NO_LAYERS).returncode == 0


@pytest.mark.parametrize("platform", ["gradescope", "autolab", "prairielearn", "github", "junit"])
def test_a_platform_is_told_no_layer(platform, tmp_path):
    write_tree(tmp_path, {"P1-1.py": PYTHON_SOLVER})
    done = msweep("grade", tmp_path, "--trials", 1, "--format", platform, "--others-code", env=NO_LAYERS)
    assert "not a zero" in done.stdout
    assert done.stderr.count("--unconfined") == 1
    assert not LAYERS.search(done.stdout + done.stderr)


@pytest.mark.parametrize("off", ["", "landlock"])
def test_work_that_is_kept_beside_the_compiler_cannot_be_included(off, open_folder):
    kept = open_folder / "lib"
    files = {"download/ada/P1-1.c": ONE_SQUARE, "download/bo/P1-1.c": f'#include "{kept}/download/ada/P1-1.c"\n'}
    write_tree(kept, files)
    (open_folder / "bin").mkdir()
    (open_folder / "bin" / "gcc").symlink_to(shutil.which("gcc"))
    run_class(kept, env={"CC": str(open_folder / "bin" / "gcc"), "MSWEEP_SANDBOX_OFF": off})
    assert {name: row["total"] for name, row in grades(kept / "out").items()} == {"ada": "25.00", "bo": "0.00"}


@needs("setpriv")
@pytest.mark.skipif(os.geteuid(), reason="needs root")
def test_the_file_guard_works_for_a_root_that_may_not_trace_others_as_in_docker(tmp_path):
    source = f"import csv, io\nio.open('notes', 'w').close()\n{PYTHON_SOLVER}"
    write_tree(tmp_path, {"P1-1.py": source})
    call = [
        "setpriv",
        "--bounding-set=-sys_ptrace,-sys_admin",
        *MSWEEP,
        "grade",
        tmp_path,
        "--trials=1",
        "--format=json",
    ]
    environment = os.environ | {"MSWEEP_SANDBOX_OFF": "landlock"}
    [part] = json.loads(subprocess.check_output([*call, "--others-code"], env=environment))["parts"]
    assert part["score"] == 25
    assert {"user", "file guard"} <= set(part["sandbox"]["active"])
