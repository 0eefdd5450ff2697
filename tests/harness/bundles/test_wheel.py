import base64
import csv
import hashlib
import io
import subprocess
import sys
import sysconfig
import zipfile

import pytest

from harness.bundles.wheel import WHEEL_NAME, student_wheel
from solvers import catalog
from tests.classes import BASELINE, ONE_SQUARE, write_tree
from tests.support import msweep


@pytest.fixture(scope="module")
def as_student(tmp_path_factory):
    """Runs the unpacked wheel. Without `site`, the msweep under test is out of its reach."""
    folder = tmp_path_factory.mktemp("student")
    assert msweep("bundle", "student", "--out", folder).returncode == 0
    zipfile.ZipFile(folder / WHEEL_NAME).extractall(folder / "lib")
    paths = [str(folder / "lib"), sysconfig.get_path("purelib")]
    start = f"import sys; sys.path += {paths}; sys.modules['numba'] = None; from harness.cli import main; main()"
    write_tree(folder, {"P1-2.asm": BASELINE, "position.txt": "3x2x2\n1HH\nHHH\n"})

    def run(*arguments, stdin=""):
        command = [sys.executable, "-I", "-S", "-c", start, *arguments]
        return subprocess.run(command, cwd=folder, input=stdin, capture_output=True, text=True)

    return run


def test_the_wheel_is_whole_and_holds_no_answer():
    wheel = zipfile.ZipFile(io.BytesIO(student_wheel()))
    files = {name: wheel.read(name) for name in wheel.namelist()}
    (record,) = (name for name in files if name.endswith("/RECORD"))
    listed = {name: digest for name, digest, _ in csv.reader(files.pop(record).decode().splitlines()) if digest}
    digests = {name: base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode() for name, data in files.items()}
    assert listed == {name: f"sha256={digest.rstrip('=')}" for name, digest in digests.items()}
    assert not {BASELINE.encode(), ONE_SQUARE.encode()} & set(files.values())
    in_solvers = {name for name in files if name.startswith("solvers/") and not name.startswith("solvers/exact/")}
    assert in_solvers == {"solvers/__init__.py", "solvers/catalog.py"}
    assert not any(b"-> Iterator[Move]" in data for name, data in files.items() if name.startswith("solvers/"))
    assert b"numba" not in files[record.replace("RECORD", "METADATA")]


def test_a_student_can_grade_and_ask_for_hints(as_student):
    assert as_student("grade", "P1-2.asm", "--trials", "1").returncode == 0
    hint = as_student("hint", "position.txt")
    assert (hint.returncode, hint.stderr) == (0, "")


def test_no_bundled_solver_is_there(as_student):
    assert {"exact", "baseline.asm"} <= {*catalog.player_names(), *catalog.source_paths()}
    for arguments in (("run", "exact"), ("grade", "baseline.asm")):
        done = as_student(*arguments)
        assert done.returncode == 2 and f"no file {arguments[1]}" in done.stderr and "one-square" not in done.stderr
