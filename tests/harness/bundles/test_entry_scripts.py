"""Each bundle is unpacked in a scratch root, and its real entry script is run as the platform would run it."""

import json
import os
import re
import shlex
import shutil
import stat
import subprocess
import tarfile
import textwrap
from glob import glob
from pathlib import Path

import pytest

from harness.assignments.registry import parse_rubric, read_rubric
from harness.bundles.platforms import Order
from harness.grading.results import measure, score_parts
from harness.intake.solvers import solver_from_text
from harness.model.plan import make_plan
from tests import homework
from tests import platform_contracts as contracts
from tests.classes import BASELINE, ONE_SQUARE, PDF, read_tree, write_tree, zipped
from tests.harness.bundles.hosting import bundle, enter, gradescope_root
from tests.platform_contracts import PART_NAMES
from tests.support import FIXTURES, ROOT

SEED = 8_675_309_123
FIXED = ("--trials", 3, "--seed", SEED)
LATE = "[late]\ndue = 2026-10-12T23:59:00-04:00\npercent_a_day = 10"
MEDIAN = (ROOT / "harness/assignments/puzzles/median.py").read_text()


def metadata(created, due="2026-10-12T20:59:00.000000-07:00", **more):
    return json.dumps({"created_at": created, "assignment": {"due_date": due, "late_due_date": None}, **more})


@pytest.fixture(scope="module")
def baseline_points():
    plan = make_plan(read_rubric(), trials=3, seed=SEED)
    return score_parts([measure(solver_from_text("P1-2.asm", BASELINE, plan.rubric), plan)], plan.rubric).points


@pytest.fixture
def python_3_10():
    pyenv = os.environ.get("PYENV_ROOT", Path.home() / ".pyenv")
    places = [
        ROOT / ".venv/py310/bin/python3",
        shutil.which("python3.10"),
        *glob(f"{pyenv}/versions/3.10*/bin/python3"),
    ]
    libraries = "cattrs, chardet, click, numpy, tomli, unicorn"
    probe = f"import sys, {libraries}; assert sys.version_info[:2] == (3, 10); print(sys.executable)"
    for place in places:
        if place and os.access(place, os.X_OK):
            found = subprocess.run([place, "-I", "-c", probe], capture_output=True, text=True)
            if found.returncode == 0:
                return found.stdout.strip()
    give_up = pytest.fail if os.environ.get("CI") else pytest.skip
    give_up(f"needs a Python 3.10 with {libraries}: on PATH, in pyenv or as .venv/py310")


def test_own_parts_under_python_3_10_each_with_its_due_time(tmp_path, python_3_10):
    text = homework.RUBRIC.replace("points = 40", "points = 40\ndue = 2026-10-13T12:00:00Z")
    rubric = homework.homework(tmp_path / "teacher", f"{text}[late]\npercent_a_day = 50\n")
    write_tree(tmp_path, {"submission_metadata.json": metadata("2026-10-14T03:00:00Z")})
    gradescope_root(tmp_path, homework.RIGHT, "--rubric", rubric)
    (tmp_path / "venv").symlink_to(Path(python_3_10).parent.parent)
    assert enter(["./run_autograder"], tmp_path, python_3_10) == ""
    assert contracts.gradescope((tmp_path / "results/results.json").read_text()) == 70


def test_gradescope_under_python_3_10(tmp_path, python_3_10, baseline_points):
    # Gradescope runs the script as root. This solver gives up if it can then read the rubric.
    peek = f'if (fopen("{tmp_path}/source/rubric.toml", "r")) return;' if os.geteuid() == 0 else ""
    solver = ONE_SQUARE.replace("(void)total_mine_num;", f"(void)total_mine_num; {peek}")
    files = {"P1-1.c": solver, "work/p1-2.asm": BASELINE, "msweep.toml": "trials = 1", "click.py": "exit(9)"}
    write_tree(tmp_path, {"late.toml": LATE, "submission_metadata.json": metadata("2026-10-14T03:00:00Z")})
    gradescope_root(tmp_path, files, *FIXED, "--visibility", "after_due_date", "--rubric", tmp_path / "late.toml")
    (tmp_path / "venv").symlink_to(Path(python_3_10).parent.parent)
    assert enter(["./run_autograder"], tmp_path, python_3_10) == ""
    text = (tmp_path / "results/results.json").read_text()
    assert contracts.gradescope(text) == round(0.9 * (25 + baseline_points), 2)
    assert json.loads(text)["visibility"] == "after_due_date" and len(json.loads(text)["leaderboard"]) == 3
    assert os.listdir(tmp_path / "results") == ["results.json"]
    assert not any((tmp_path / name).stat().st_mode & 0o077 for name in ("source", "source/rubric.toml", "results"))


def test_a_bundle_asks_for_every_library_that_it_checks_for(tmp_path):
    bundle("prairielearn", "--out", tmp_path)
    checked = re.search(r"'import (.*), harness", (tmp_path / "tests/grade.sh").read_text())[1].split(", ")
    asked = re.findall(r"^[\w-]+", (tmp_path / "tests/requirements.txt").read_text().replace("-", "_"), re.MULTILINE)
    assert {*checked, "click", "tomli"} == set(asked) and "chardet" in asked


def test_a_bundle_that_cannot_start_still_writes_a_result(tmp_path):
    gradescope_root(tmp_path, {"P1-2.asm": BASELINE})
    write_tree(tmp_path, {"venv/bin/python": "#!/bin/sh\nexit 1\n"})
    (tmp_path / "venv/bin/python").chmod(0o755)
    enter(["./run_autograder"], tmp_path)
    text = (tmp_path / "results/results.json").read_text()
    assert contracts.gradescope(text) is None and "not a zero" in text


def test_autolab(tmp_path, baseline_points):
    assert "timeout to at least 600 s" in bundle("autolab", "--out", tmp_path / "made", *FIXED)
    made = read_tree(tmp_path / "made")
    handin = zipped({"p1/P1-2.asm": BASELINE, "p1/P1-1.c": PDF})
    job = {"Makefile": made["autograde-Makefile"], "autograde.tar": made["autograde.tar"], "handin.zip": handin}
    with tarfile.open(tmp_path / "made/autograde.tar") as archive:
        assert archive.getmember("msweep/rubric.toml").mode == 0o600
    text = enter(["make"], write_tree(tmp_path / "job", job))
    recorded = contracts.autolab_records(text, ["P1-1", "P1-2"], made["scoreboard.json"])
    assert recorded == {"P1-1": 0, "P1-2": round(baseline_points, 2)}
    assert "P1-1.c is a PDF" in text and str(SEED) not in text
    assert (tmp_path / "job/autograde.tar").exists() == (os.geteuid() == 0)


def test_prairielearn_with_nothing_usable(tmp_path):
    bundle("prairielearn", "--out", tmp_path, *FIXED, "--part", "P1-2", "--image", "example/grader")
    options = json.loads((tmp_path / "info.json").read_text())["externalGradingOptions"]
    assert (options["image"], options["enableNetworking"], options["timeout"]) == ("example/grader", False, 600)
    assert "enabled" not in options
    assert ' file-names="P1-2.asm"' in (tmp_path / "question.html").read_text()
    assert stat.S_IMODE((tmp_path / "tests/rubric.toml").stat().st_mode) == 0o600
    write_tree(tmp_path / "student", {"notes.docx": "nothing"})
    enter([options["entrypoint"].replace("/grade", str(tmp_path))], "/")
    text = (tmp_path / "results/results.json").read_text()
    assert (
        contracts.prairielearn(text) == 0 and "The submission holds notes.docx" in json.loads(text)["format_errors"][0]
    )


def test_github_holds_no_secret(tmp_path):
    rubric = f"seed = {SEED}\ntrials = 2\n[p1-2]\nstatic_points = 0\ndynamic_points = 0\nstorage_points = 0"
    write_tree(tmp_path, {"class.toml": rubric, "repository/P1-2.asm": BASELINE})
    repository = tmp_path / "repository"
    bundle("github", "--out", repository, "--rubric", tmp_path / "class.toml", "--part", "P1-2")
    assert read_rubric(repository / ".github/msweep/rubric.toml").seed is None
    workflow = (repository / ".github/workflows/classroom.yml").read_text()
    step = textwrap.dedent(re.search(r"run: \|\n((?: {10}.*\n)+)", workflow)[1])
    summary = tmp_path / "summary"
    variables = {"RUNNER_TEMP": str(tmp_path), "GITHUB_STEP_SUMMARY": str(summary)}
    assert "passed" in enter(["bash", "-e", "-c", step], repository, **variables)
    assert contracts.github(summary.read_text()) == 25 and "classroom-resources" not in workflow
    summary.unlink()
    (repository / "P1-2.asm").write_text("jr $31\n")
    with pytest.raises(subprocess.CalledProcessError):
        enter(["bash", "-e", "-c", step], repository, **variables)
    assert contracts.github(summary.read_text()) == 0


@pytest.mark.parametrize("text", ["", "[]", '{"created_at": 5}', '{"created_at": "soon"}'])
def test_work_whose_lateness_cannot_be_read_is_not_graded(tmp_path, text):
    write_tree(tmp_path, {"submission_metadata.json": text, "late.toml": LATE})
    gradescope_root(tmp_path, {"P1-2.asm": BASELINE}, *FIXED, "--rubric", tmp_path / "late.toml")
    assert "the late rule needs the times in" in enter(["./run_autograder"], tmp_path)
    assert contracts.gradescope((tmp_path / "results/results.json").read_text()) is None


def test_only_gradescopes_bundle_has_the_late_rule_and_it_asks_for_the_zones(tmp_path):
    write_tree(tmp_path, {"late.toml": f'{LATE}\nzone = "America/New_York"'})
    assert "late rule is left out" in bundle("autolab", "--out", tmp_path / "a", "--rubric", tmp_path / "late.toml")
    gradescope_root(tmp_path, {}, "--rubric", tmp_path / "late.toml")
    assert "tzdata" in (tmp_path / "source/requirements.txt").read_text().split()


def test_autolab_records_no_zero_on_an_image_with_an_old_python(tmp_path):
    bundle("autolab", "--out", tmp_path / "made", *FIXED)
    made = read_tree(tmp_path / "made")
    job = {"Makefile": made["autograde-Makefile"], "autograde.tar": made["autograde.tar"], "P1-2.asm": BASELINE}
    for name in ("python3", *(f"python3.{minor}" for minor in range(10, 15))):
        write_tree(tmp_path / "bin", {name: "#!/bin/sh\nexit 1\n"})
        (tmp_path / "bin" / name).chmod(0o755)
    text = enter(["make"], write_tree(tmp_path / "job", job), tmp_path / "bin/python3")
    assert "needs Python 3.10" in text and "not a zero" in text
    assert contracts.autolab_records(text, ["P1-1", "P1-2"], made["scoreboard.json"]) == {}


def test_prairielearn_takes_parts_that_are_due_apart_in_each_allowed_language(tmp_path):
    write_tree(tmp_path, {"only.toml": '[p1-1]\nlanguages = ["python"]'})
    bundle("prairielearn", "--out", tmp_path / "any")
    bundle("prairielearn", "--out", tmp_path / "only", "--rubric", tmp_path / "only.toml")
    submissions = (["P1-1.c"], ["P1-1.py"], ["P1-2.asm"], ["P1-1.py", "P1-2.asm"])
    for folder, expected in (("any", [True] * 4), ("only", [False, True, True, True])):
        question = (tmp_path / folder / "question.html").read_text()
        assert [contracts.prairielearn_accepts(question, files) for files in submissions] == expected


@pytest.mark.parametrize("part", PART_NAMES)
def test_any_part_can_be_bundled_alone(tmp_path, part):
    bundle("prairielearn", "--out", tmp_path, "--part", part)
    question = (tmp_path / "question.html").read_text()
    assert contracts.prairielearn_accepts(question, [read_rubric().kind(part).usual_file])
    assert part in json.loads((tmp_path / "info.json").read_text())["title"]
    assert contracts.prairielearn((tmp_path / "tests/not-graded.txt").read_text()) is None


@pytest.mark.parametrize(
    ("options", "replayed_with"),
    [
        (["--puzzle", "median"], "median"),
        (["--puzzle", "staff/it's mine.py"], shlex.quote("it's mine.py")),
        (["--rubric", "staff/term.toml"], shlex.quote("it's mine.py")),
        (["--puzzle", "made-up"], "made-up.py"),
    ],
)
def test_a_bundle_grades_a_puzzle_without_the_teachers_files(in_tmp_path, monkeypatch, options, replayed_with):
    installed = {
        "made_up.py": MEDIAN,
        "made_up-1.dist-info/METADATA": "Name: made-up\nVersion: 1\n",
        "made_up-1.dist-info/entry_points.txt": "[msweep.puzzles]\nmade-up = made_up\n",
    }
    write_tree(in_tmp_path / "staff", {"it's mine.py": MEDIAN, "term.toml": 'puzzle = "it\'s mine.py"', **installed})
    monkeypatch.syspath_prepend(in_tmp_path / "staff")
    steps = bundle("prairielearn", "--out", "question", *FIXED, *options)
    shutil.rmtree("staff")
    assert ("Students cannot read" in steps) == (replayed_with != "median")
    assert contracts.prairielearn_accepts(Path("question/question.html").read_text(), ["HW2-2.asm"])
    assert "Minesweeper" not in Path("question/info.json").read_text()
    write_tree(
        in_tmp_path / "question/student",
        {"HW2-2.asm": read_rubric(puzzle="median").kinds[0].starter_files()["HW2-2-shell.asm"]},
    )
    enter([in_tmp_path / "question/tests/run.sh"], "/")
    [test] = json.loads(Path("question/results/results.json").read_text())["tests"]
    assert test["points"] == 0 and "but the median is" in " ".join(test["output"].split())
    assert f"--puzzle {replayed_with}" in test["output"] and str(in_tmp_path) not in test["output"]


def test_autolab_gives_a_right_answer_to_a_puzzle_file_its_points(tmp_path):
    write_tree(tmp_path, {"mine.py": MEDIAN})
    assert "Name the hand-in HW2-2.asm" in bundle(
        "autolab", "--out", tmp_path / "made", *FIXED, "--puzzle", tmp_path / "mine.py"
    )
    made, answer = read_tree(tmp_path / "made"), FIXTURES / "recordings/puzzles/median.asm"
    job = {
        "Makefile": made["autograde-Makefile"],
        "autograde.tar": made["autograde.tar"],
        "HW2-2.asm": answer.read_text(),
    }
    text = enter(["make"], write_tree(tmp_path / "job", job))
    assert contracts.autolab_records(text, ["P1-2"], made["scoreboard.json"]) == {"P1-2": 25}


def test_github_says_that_students_can_read_the_puzzle(tmp_path):
    write_tree(tmp_path, {"mine.py": MEDIAN})
    assert "Students can read draw, give_numbers, verdict, picture in mine.py" in bundle(
        "github", "--out", tmp_path / "made", "--puzzle", tmp_path / "mine.py"
    )
    assert (tmp_path / "made/.github/msweep/mine.py").read_text() == MEDIAN


def test_each_bundle_draws_its_own_seed_unless_given_one(tmp_path):
    for name in "ab":
        assert "a newly drawn seed" in bundle("prairielearn", "--out", tmp_path / name)
    assert len({read_rubric(tmp_path / name / "tests/rubric.toml").seed for name in "ab"} - {None}) == 2


def test_the_timeout_grows_with_the_rubric(tmp_path):
    rubric = parse_rubric("trials = 1000")
    assert Order("github", rubric, (rubric.kind("P1-1"),)).seconds > 2 * rubric.trials * rubric.limits.cpu_seconds
    assert "the platform allows 600" in bundle("prairielearn", "--out", tmp_path, "--trials", 1000)
    steps = bundle("autolab", "--out", tmp_path / "autolab", "--trials", 1000)
    assert "timeout to at least 900 s" in steps and "the platform allows 900" in steps


def test_python_3_10_opens_stored_results(python_3_10):
    script = """
from pathlib import Path
from harness.classroom.migration.old_records import OldStudent, read_json
records = [read_json(path, OldStudent) for path in Path("fixtures/class-format-1/measurements").iterdir()]
print(any(each.part.reruns for record in records for each in record.measurements))
"""
    assert enter([python_3_10, "-c", script], ROOT) == "True\n"
