import re

import pytest

from harness.rehearsal import findings
from tests.classes import call, read_tree, write_tree
from tests.support import ROOT, msweep

PART = '[[part]]\nname = "double"\nfile = "double.py"\npoints = 10\nstyle_points = 2\n'
FILES = 'starter = "starter.py"\nreference = "right.py"\n'
CASES = """
[[part.case]]
name = "zero"
stdin = "0"
stdout = "0\\n"
[[part.case]]
name = "large"
hidden = true
stdin = "913"
"""
RIGHT = "print(2 * int(input()))\n"
ASSIGNMENT = {"rubric.toml": PART + FILES + CASES, "right.py": RIGHT, "starter.py": "print(0)\n"}


def checked(folder, files, *options, **more):
    done = msweep("check", write_tree(folder, files) / "rubric.toml", *options, **more)
    return done.returncode, " ".join((done.stdout + done.stderr).split())


def test_a_sound_assignment(tmp_path):
    status, text = checked(tmp_path, ASSIGNMENT, "--html", tmp_path / "page.html")
    assert status == 0 and text.endswith("is ready.")
    assert "The reference earns 10.00 / 10." in text and 'The starter earns 5.00 / 10. It passes "zero".' in text
    assert "double.py (double, Python): 5.00 / 12" in text and "1826" not in text
    assert "large" in (tmp_path / "page.html").read_text()


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"starter.py": RIGHT}, "The starter already does the work"),
        ({"right.py": "print(1)\n"}, "zero"),
        ({"right.py": "print(1 // 0)\n"}, "ZeroDivisionError"),
        ({"right.py": "import time\nprint(int(input()) * int(time.time()))\n"}, 'unstable: "large".'),
        ({"rubric.toml": PART + CASES + 'stdout = "1826"'}, "There is no reference"),
    ],
)
def test_a_problem(tmp_path, change, said):
    status, text = checked(tmp_path, ASSIGNMENT | change)
    assert status == 1 and said in text.partition("PROBLEM")[2].partition("The feedback")[0]
    assert text.endswith("has 1 problem, in double.")


def test_a_reference_must_keep_the_bans(tmp_path):
    files = read_tree(ROOT / "examples/2-labels")
    status, text = checked(tmp_path, files | {"rubric.toml": files["rubric.toml"].replace(b'"jal"', b'"sll"')})
    assert status == 1 and "PROBLEM: The reference earns 0.00 / 20" in text


def test_other_statuses(tmp_path):
    assert checked(tmp_path, {"rubric.toml": "trials = 5"})[0] == 2
    assert checked(tmp_path, read_tree(ROOT / "examples/1-globals"), env={"CC": "no-such-compiler"})[0] == 3


def test_the_proposed_baselines_give_full_marks(tmp_path):
    files = read_tree(ROOT / "examples/4-project")
    head, _, _, part = files["rubric.toml"].decode().split("[[part]]")
    rubric = f"{head}[[part]]" + re.sub(r"\w+_baseline = .*\n", "", part)
    status, text = checked(tmp_path, files | {"rubric.toml": rubric + "static_baseline = 5\ndynamic_baseline = 50"})
    assert status == 1 and "static_baseline = 11" in text
    proposed = "\n".join(re.findall(r"\w+_baseline = \d+", text))
    status, text = checked(tmp_path, {"rubric.toml": rubric + proposed})
    assert status == 0 and "its grade moves by" in text


def test_the_teachers_page_works(tmp_path):
    blocks = re.findall(r"```(?:c|toml)\n(.*?)```", (ROOT / "docs/homework.md").read_text(), re.DOTALL)
    files = dict(zip(("staff/sum.c", "starter/sum.c", "rubric.toml"), blocks, strict=True))
    status, text = checked(tmp_path, files)
    assert status == 0 and "The starter earns 0.00 / 10." in text


@pytest.mark.parametrize("rubric", sorted(ROOT.glob("examples/*/rubric.toml")), ids=lambda path: path.parent.name)
def test_every_example_is_ready(rubric, monkeypatch):
    monkeypatch.setattr(findings, "_SECONDS_APART", 0)
    assert call("check", rubric).endswith(" is ready.\n")
