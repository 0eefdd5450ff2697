"""A bundle with a secret seed tells a student nothing of the fields that grade, and lets them alter no result."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import pytest

from harness.assignments.registry import read_rubric
from tests import platform_contracts as contracts
from tests.classes import BASELINE, OPENS_A_MINE, PYTHON_SOLVER, read_tree, write_tree
from tests.harness.bundles.hosting import bundle, enter, gradescope_root
from tests.support import msweep

SEED = 8_675_309_123
FIXED = ("--trials", 3, "--seed", SEED)
PLATFORMS = ("gradescope", "autolab", "prairielearn")
TELLS_ALL = """\
from minefield import guess

def solver(total):
    replies = [guess(row, column) for row in range(8) for column in range(8)]
    print(replies)
    raise ValueError(f"mines<{sum(1 << square for square, reply in enumerate(replies) if reply < 0):016x}>")
"""
TALKATIVE_PUZZLE = """\
from harness import Puzzle

class Talkative(Puzzle):
    def draw(self, random):
        return [random.randrange(10**8, 10**9)]

    def verdict(self):
        print(f"printed <{self.field[0]}>")
        ENDING
"""
FORGES = """\
import os

def solver(total):
    result = {result!r}
    os.remove(result)
    with open(result, "w") as file:
        file.write('{{"gradable": true, "score": 1, "scores": {{"P1-1": 25}}, "forged": 1}}\\n')
"""


def submit(platform, root, files, *options, **variables):
    """All that the platform gets from the bundle."""
    root.mkdir(exist_ok=True)
    if platform == "gradescope":
        gradescope_root(root, files, *options)
        enter(["./run_autograder"], root, **variables)
    elif platform == "prairielearn":
        bundle(platform, "--out", root, *options)
        write_tree(root / "student", files)
        enter([root / "tests/run.sh"], "/", **variables)
    else:
        return enter(["make"], autolab_job(root, files, *options), **variables)
    return (root / "results/results.json").read_text()


def autolab_job(root, files, *options):
    bundle("autolab", "--out", root / "made", *options)
    made = read_tree(root / "made")
    shutil.rmtree(root / "made")
    return write_tree(root, {"Makefile": made["autograde-Makefile"], "autograde.tar": made["autograde.tar"], **files})


@pytest.mark.parametrize("platform", PLATFORMS)
def test_two_submissions_are_shown_no_field_that_grades(platform, tmp_path):
    grading = {
        kind.field_type.argument(field).removeprefix("0x")
        for kind in read_rubric().parts_named(())
        for field in kind.field_type.drawn(SEED, 0, 3)
    }
    submissions = [{"P1-1.py": TELLS_ALL, "P1-2.asm": OPENS_A_MINE}, {"P1-1.py": TELLS_ALL, "P1-2.asm": "jr $31\n"}]
    for number, files in enumerate(submissions):
        text = submit(platform, tmp_path / str(number), files, *FIXED)
        shown = set(re.findall("[0-9a-f]{16}", text))
        assert not shown & grading and len(shown) >= 2 and str(SEED) not in text
        assert "Replay: msweep run" in text and "Sandbox" not in text


@pytest.mark.parametrize("platform", PLATFORMS)
def test_the_score_is_from_the_fields_that_grade_and_the_figures_shown_are_not(platform, tmp_path):
    text = submit(platform, tmp_path, {"P1-2.asm": BASELINE}, *FIXED, "--part", "P1-2")
    [part] = json.loads(msweep("grade", "baseline.asm", *FIXED, "--format", "json").stdout)["parts"]
    assert contracts.SCORING[platform](text) == round(part["score"], 2)
    if platform == "gradescope":
        document = json.loads(text)
        assert [each["visibility"] for each in document["tests"]] == ["after_due_date", "visible"]
        assert f"{part['dynamic']:,.1f}" in document["tests"][0]["output"]
        text = json.dumps([document["tests"][1], document["output"], document["leaderboard"]])
        assert f"{part['score']:.2f}" not in text
    assert "dynamic length" in text
    assert f"{part['dynamic']:,.1f}" not in text and str(round(part["dynamic"], 2)) not in text


def test_a_chosen_visibility_holds_for_practice_too(tmp_path):
    text = submit("gradescope", tmp_path, {"P1-2.asm": BASELINE}, *FIXED, "--visibility", "after_published")
    assert {each["visibility"] for each in json.loads(text)["tests"]} == {"after_published"}


@pytest.mark.parametrize("ending", ['return f"wanted <{self.field[0]}>"', 'raise KeyError(f"<{self.field[0]}>")'])
def test_a_puzzle_that_tells_its_field_tells_only_practice_ones(tmp_path, ending):
    write_tree(tmp_path, {"talk.py": TALKATIVE_PUZZLE.replace("ENDING", ending), "P1-2.asm": "jr $31\n"})
    options = (*FIXED, "--puzzle", tmp_path / "talk.py")
    grading = set(re.findall(r"<\d+>", msweep("grade", tmp_path / "P1-2.asm", *options).stderr))
    shown = set(re.findall(r"<\d+>", submit("autolab", tmp_path / "job", {"P1-2.asm": "jr $31\n"}, *options)))
    assert grading and shown and not grading & shown


@pytest.fixture
def open_folder():
    """One that a user other than root can reach."""
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        Path(folder, "job").mkdir()
        yield Path(folder, "job")


def python_for_anyone(venv):
    """The system's, with our libraries. Ours may lie in root's home."""
    subprocess.run(["/usr/bin/python3", "-m", "venv", "--without-pip", venv], check=True)
    [packages] = venv.glob("lib/*/site-packages")
    (packages / "ours.pth").write_text(sysconfig.get_path("purelib"))
    return venv


def run_without_root(command, root, layers_off):
    user = {"user": 65534, "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}
    for path in (root, *root.rglob("*")) if user else ():
        os.chown(path, 65534, 65534)
    venv = python_for_anyone(root.parent / "venv") if user else Path(sys.prefix)
    if user and subprocess.run([venv / "bin/python", "-c", "import numpy, unicorn"], **user).returncode:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs a Python that a user other than root can run")
    variables = {"PATH": "/usr/bin:/bin", "MSWEEP_VENV": str(venv), "MSWEEP_SANDBOX_OFF": layers_off}
    merged = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.run(command, cwd=root, env=variables, text=True, timeout=170, **merged, **user).stdout


def forged_result(platform, root, layers_off, *options):
    options = ("--trials", 1, "--seed", SEED, "--part", "P1-1", *options)
    if platform == "autolab":
        autolab_job(root, {"P1-1.py": FORGES.format(result=f"{root}/msweep/result.txt.new")}, *options)
        return run_without_root(["make"], root, layers_off)
    bundle(platform, "--out", root, *options)
    write_tree(root / "student", {"P1-1.py": FORGES.format(result=f"{root}/results/results.json.new")})
    run_without_root([root / "tests/run.sh"], root, layers_off)
    return (root / "results/results.json").read_text()


@pytest.mark.parametrize("platform", ["autolab", "prairielearn"])
@pytest.mark.parametrize(("layers_off", "recorded"), [("landlock", (0, None)), ("landlock,seccomp", (None,))])
def test_a_solver_cannot_replace_the_result_without_root_or_landlock(platform, layers_off, recorded, open_folder):
    text = forged_result(platform, open_folder, layers_off)
    assert '"forged": 1' not in text and "P1-1.py" in text
    assert contracts.SCORING[platform](text) in recorded and "landlock" not in text.lower()


def test_staff_are_told_of_unconfined_and_it_grades_on_such_a_host(tmp_path):
    assert "make the bundle with --unconfined" in bundle("autolab", "--out", tmp_path / "a")
    assert "Warning: with --unconfined" in bundle("autolab", "--out", tmp_path / "b", "--unconfined")
    assert "unconfined" not in bundle("autolab", "--out", tmp_path / "c", "--part", "P1-2")
    assert msweep("bundle", "autolab", "--out", tmp_path, "--unconfined", "--require-sandbox").returncode == 2
    files, options = {"P1-1.py": PYTHON_SOLVER}, (*FIXED, "--part", "P1-1", "--unconfined")
    text = submit("autolab", tmp_path / "job", files, *options, MSWEEP_SANDBOX_OFF="landlock,seccomp")
    assert contracts.autolab(text) == 25


@pytest.mark.parametrize("platform", PLATFORMS)
@pytest.mark.parametrize("out", ["folder", "bundle.zip"])
def test_a_bundle_that_is_made_again_keeps_its_seed(platform, out, tmp_path):
    def secrets():
        return {name: data for name, data in read_tree(tmp_path).items() if not name.endswith("info.json")}

    assert "Warning" not in bundle(platform, "--out", tmp_path / out)
    first = secrets()
    assert "the earlier bundle's seed" in bundle(platform, "--out", tmp_path / out)
    # PrairieLearn's zip holds a new uuid.
    assert secrets() == first or (platform, out) == ("prairielearn", "bundle.zip")
    assert "holds the seed" in bundle(platform, "--out", tmp_path / out, "--seed", 1) and secrets() != first
