"""A teacher's own parts in a kit and in each platform's bundle."""

import json
import shutil
import subprocess

import pytest

from tests import platform_contracts as contracts
from tests.classes import call, read_tree, write_tree
from tests.harness.bundles.hosting import bundle, enter
from tests.harness.bundles.test_secrets import PLATFORMS, submit
from tests.homework import DOUBLE_C, RIGHT, RUBRIC, STARTER, TELLS, TELLS_POINTS, homework, leaks, readers_of
from tests.support import ROOT

NAMES = ("Part 1", "HW-2", "py", "asm")


def points(platform, text):
    if platform == "autolab":
        return sum(contracts.autolab_records(text, NAMES).values())
    return contracts.SCORING[platform](text)


def test_a_kit_works_with_grade_and_make_and_holds_no_secret(tmp_path):
    kit = tmp_path / "kit"
    call("init", kit, "--rubric", homework(tmp_path / "teacher"))
    shutil.rmtree(tmp_path / "teacher")
    assert not leaks(*read_tree(kit).values()) and (kit / "hw-1.c").read_text() == STARTER
    enter(["make"], kit)
    with pytest.raises(subprocess.CalledProcessError):
        enter(["make", "check"], kit)
    write_tree(kit, RIGHT)
    enter(["make"], kit)
    assert enter(["./hw-1", "cases/small.txt"], kit) == "6\n"
    report = enter(["make", "check"], kit)
    assert "Total: 90.00 / 90" in report and "1 hidden case" in report and "no part" not in report
    enter(["make", "clean"], kit)
    assert not (kit / "hw-1").exists() and (kit / "hw-1.c").exists()


@pytest.mark.parametrize("example", sorted(path.parent.name for path in ROOT.glob("examples/*/rubric.toml")))
def test_the_kit_of_each_example_passes_its_reference(example, tmp_path):
    call("init", tmp_path, "--rubric", ROOT / "examples" / example / "rubric.toml")
    enter(["make"], tmp_path)
    references = read_tree(ROOT / "examples" / example / "staff")
    assert not set(references.values()) & set(read_tree(tmp_path).values())
    write_tree(tmp_path, references | ({"checkpoint.asm": "jr $31"} if example == "4-project" else {}))
    enter(["make", "all", "check"], tmp_path)


def test_init_warns_when_the_folder_keeps_the_teachers_rubric(tmp_path):
    rubric = homework(tmp_path / "teacher")
    write_tree(tmp_path / "kit", {"msweep.toml": RUBRIC})
    assert "msweep.toml is not the students' copy" in call("init", tmp_path / "kit", "--rubric", rubric)


@pytest.mark.parametrize("platform", PLATFORMS)
def test_a_platform_grades_every_case_and_no_program_gets_a_secret_out(platform, tmp_path):
    names = ("rubric-files.tar", "rubric.toml")
    places = [tmp_path / "job" / folder / name for folder in ("source", "tests", "msweep") for name in names]
    reader = readers_of(*places, tmp_path / "job/autograde.tar")["twice.py"]
    text = submit(platform, tmp_path / "job", TELLS | {"twice.py": reader}, "--rubric", homework(tmp_path / "teacher"))
    assert points(platform, text) == TELLS_POINTS and not leaks(text)


def test_gradescope_gives_each_case_its_points_and_visibility(tmp_path):
    files = {"hw-1.c": TELLS["hw-1.c"].replace("int n = 0;", "int n = 0, idle;"), "hw-2.c": DOUBLE_C}
    text = submit("gradescope", tmp_path / "job", files, "--rubric", homework(tmp_path / "teacher"))
    tests = {each["name"]: each for each in json.loads(text)["tests"]}
    rows = {name: (each["score"], each["max_score"], each["visibility"]) for name, each in tests.items()}
    assert contracts.gradescope(text) == 10 and rows == {
        "Part 1": (0, 0, "after_due_date"),
        "Part 1, build": (0, 0, "visible"),
        "Part 1: small": (10, 10, "visible"),
        "Part 1: large": (0, 30, "after_due_date"),
        "HW-2": (0, 0, "visible"),
        "HW-2: case 1": (0, 10, "visible"),
        "py": (0, 10, "visible"),
        "asm": (0, 30, "visible"),
    }
    assert "idle" in tests["Part 1, build"]["output"] and "-4" in tests["HW-2: case 1"]["output"]
    assert "10" not in json.loads(text)["output"]


def test_githubs_bundle_holds_only_the_students_copy(tmp_path):
    repository = tmp_path / "repository"
    visible = homework(tmp_path / "teacher", RUBRIC.replace("hidden = true\n", ""))
    bundle("github", "--out", repository, "--rubric", visible)
    assert leaks(*read_tree(repository).values())
    bundle("github", "--out", repository, "--rubric", homework(tmp_path / "teacher"))
    assert not leaks(*(data for name, data in read_tree(repository).items() if not name.endswith(".whl")))
    write_tree(repository, TELLS)
    enter(["bash", ".github/msweep/grade.sh", ".", tmp_path / "result.md"], repository)
    assert "Total: 90.00 / 90" in (tmp_path / "result.md").read_text()
