import ast
import base64
import csv
import hashlib
import io
import re
import subprocess
import sys
import sysconfig
import zipfile
from importlib import metadata
from pathlib import Path

import pytest

from harness.bundles.wheel import WHEEL_NAME, grading_requirements, student_wheel
from solvers import catalog
from tests import platform_contracts as contracts
from tests.classes import BASELINE, ONE_SQUARE, OPENS_A_MINE, write_tree
from tests.platform_contracts import PART_NAMES
from tests.support import FIXTURES, ROOT, msweep

FOR_STAFF = tuple(
    f"harness/{name}/" for name in ("classroom", "review", "similarity", "ordinary/hints", "bundles/templates")
)


def modules_without(requirements):
    """Those of msweep's libraries that the requirements do not install."""

    def names(lines):
        return {re.match(r"[\w-]+", each)[0].lower() for each in lines if "extra ==" not in each}

    left_out = names(metadata.requires("msweep")) - names(requirements)
    owners = metadata.packages_distributions()
    return [module for module in owners if left_out & {each.lower() for each in owners[module]}]


@pytest.fixture(scope="module")
def as_student(tmp_path_factory):
    """Runs the unpacked wheel. Without `site`, the msweep under test is out of its reach."""
    folder = tmp_path_factory.mktemp("student")
    assert msweep("bundle", "student", "--out", folder).returncode == 0
    zipfile.ZipFile(folder / WHEEL_NAME).extractall(folder / "lib")
    paths = [str(folder / "lib"), sysconfig.get_path("purelib")]
    (wheel,) = metadata.distributions(path=paths[:1])
    blocked = dict.fromkeys(modules_without(wheel.requires))
    assert "numba" in blocked
    start = f"import sys; sys.path += {paths}; sys.modules.update({blocked}); from harness.cli import main; main()"
    write_tree(folder, {"P1-2.asm": BASELINE})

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
    in_solvers = {name for name in files if name.startswith("solvers/")}
    assert in_solvers == {"solvers/__init__.py", "solvers/catalog.py"}
    assert not any(b"-> Iterator[Move]" in data for name, data in files.items() if name.startswith("solvers/"))
    assert b"numba" not in files[record.replace("RECORD", "METADATA")]


def test_the_wheel_holds_every_table_and_template_and_no_answer_to_a_puzzle():
    wheel = zipfile.ZipFile(io.BytesIO(student_wheel()))
    needed = [
        path for ending in ("toml", "html", "css", "js", "in", "h") for path in ROOT.glob(f"harness/**/*.{ending}")
    ]
    left_out = {path.relative_to(ROOT).as_posix() for path in needed} - set(wheel.namelist())
    assert needed and not [name for name in left_out if not name.startswith(FOR_STAFF)]
    assert not [name for name in wheel.namelist() if name.endswith((".asm", ".s"))]
    everything = b"".join(map(wheel.read, wheel.namelist()))
    answers = [*FIXTURES.glob("recordings/puzzles/*.asm"), FIXTURES / "arena/minesweeper.py"]
    assert not [path for path in answers if path.read_bytes()[-300:] in everything]


@pytest.mark.parametrize("puzzle", ["median", "icon-match"])
def test_a_student_can_grade_a_bundled_puzzle(as_student, puzzle):
    answer = FIXTURES / f"recordings/puzzles/{puzzle}.asm"
    done = as_student("grade", answer, "--puzzle", puzzle, "--trials", "1", "--seed", "1", "--html", f"{puzzle}.html")
    assert (done.returncode, done.stderr) == (0, "")


def test_grading_for_a_platform_needs_only_the_libraries_that_a_bundle_installs(tmp_path):
    blocked = modules_without(grading_requirements())
    assert {"cattrs", "jinja2", "rich"} <= set(blocked)
    others = ["console/apsc143project.c", "arena/minesweeper.py"]
    files = {Path(name).name: (FIXTURES / name).read_text() for name in others}
    write_tree(tmp_path, {"P1-1.c": ONE_SQUARE, "P1-2.asm": OPENS_A_MINE, **files})
    start = f"import sys; sys.modules.update(dict.fromkeys({blocked})); from harness.cli import main; main()"
    options = ["--format=gradescope", "--trials=1", "--seed=1", *(f"--part={name}" for name in PART_NAMES)]
    done = subprocess.run([sys.executable, "-c", start, "grade", tmp_path, *options], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert contracts.gradescope(done.stdout) > 0 and "no file was submitted" not in done.stdout


def test_help_lists_the_students_commands_and_no_other(as_student):
    listed = re.findall(r"^  (\w+) ", as_student("--help").stdout.partition("Commands:")[2], re.MULTILINE)
    assert listed == [
        "run",
        "debug",
        "grade",
        "compare",
        "asm",
        "sim",
        "init",
        "docs",
        "doctor",
        "play",
        "arena",
        "extension",
        "lsp",
        "dap",
    ]


@pytest.mark.parametrize(
    "name", ["similar", "class", "review", "regrade", "decide", "log", "undo", "bundle", "hint", "check"]
)
def test_a_command_for_staff_gets_one_line(as_student, name):
    done = as_student(name, "--help")
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr == f"msweep: {name} is for staff, and this is the students' copy of msweep.\n"


def test_a_student_can_make_a_kit_and_the_extension_and_play_without_hints(as_student):
    assert "msweep extension --out" in as_student("bundle", "vscode", "--out", "a.vsix").stderr
    for arguments in (("extension", "--out", "a.vsix"), ("init", "kit"), ("grade", "P1-2.asm", "--trials", "1")):
        assert as_student(*arguments).returncode == 0
    assert "no solver to give hints" in as_student("play", "--seed", "2", stdin="h\n").stdout


def test_a_student_has_the_manual_and_the_doctor(as_student):
    for topic in ("setup", "assembly"):
        assert as_student("docs", topic).stdout == msweep("docs", topic).stdout != ""
    assert "yes  grade C" in as_student("doctor").stdout
    pages = {Path(name).stem for name in zipfile.ZipFile(io.BytesIO(student_wheel())).namelist() if name[-3:] == ".md"}
    assert "rules" in pages and not pages & {"tuned", "solvers", "hint", "similarity", "security", "puzzles"}


def imports_in(code):
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Import):
            yield from (each.name for each in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield from (node.module, *(f"{node.module}.{each.name}" for each in node.names))


def test_the_wheel_has_just_the_modules_and_libraries_that_its_code_needs():
    wheel = zipfile.ZipFile(io.BytesIO(student_wheel()))
    names = set(wheel.namelist())
    assert not [name for name in names if name.startswith((*FOR_STAFF, "harness/intake/downloads/"))]
    imported = {module for name in names if name.endswith(".py") for module in imports_in(wheel.read(name))}
    files = {f"{module.replace('.', '/')}{ending}" for module in imported for ending in (".py", "/__init__.py")}
    # `play` does without its hints.
    assert {name for name in files - names if (ROOT / name).exists()} == {"harness/ordinary/hints/advice.py"}

    (info,) = (name for name in names if name.endswith("/METADATA"))
    required = set(re.findall(r"Requires-Dist: ([\w-]+)", wheel.read(info).decode().replace("-n", "_n")))
    libraries = {module.partition(".")[0] for module in imported} - sys.stdlib_module_names - {"tomllib"}
    # lsprotocol comes with pygls, and zoneinfo loads tzdata.
    ours = {"asm", "backend", "harness", "solvers"}
    assert required - {"tzdata"} == libraries - ours - {"lsprotocol"}


def test_no_bundled_solver_is_there(as_student):
    assert {"exact", "baseline.asm"} <= {*catalog.player_names(), *catalog.source_paths()}
    for arguments in (("run", "exact"), ("grade", "baseline.asm")):
        done = as_student(*arguments)
        assert done.returncode == 2 and f"no file {arguments[1]}" in done.stderr and "one-square" not in done.stderr
