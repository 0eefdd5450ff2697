import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.classes import BASELINE, OPENS_A_MINE, PYTHON_SOLVER, call, write_tree, zipped
from tests.harness.review.sittings import Keyboard, Served, needed
from tests.rosters import ASSIGNMENT, write_roster

expect.set_options(timeout=60_000)

HOSTILE = "<img src=x onerror=alert(1)></script>"
# A correct P1-2 earns 25 and a correct P1-1 earns 25, each with 10 more for style.
RUBRIC = """
[p1-1]
style_points = 10
[p1-2]
static_points = 0
dynamic_points = 0
storage_points = 0
style_points = 10
style = [
  { key = "comments", title = "Too few comments", points = 3 },
  { key = "names", title = "Unclear names", points = 2 },
  { key = "dead-code", title = "Dead code", points = 8 },
]
"""
UNCOMMENTED = "".join(f"{line.partition('#')[0].rstrip()}\n" for line in BASELINE.splitlines())
FILES = {
    "exampleada_1001_11_P1-1.py": PYTHON_SOLVER,
    "exampleada_1001_12_P1-2.asm": UNCOMMENTED,
    "samplebo_1002_21_P1-1.py": "def solver(total):\n    pass\n",
    "samplebo_1002_22_P1-2.asm": f"# Name: Bo Sample\n# {HOSTILE}\n{OPENS_A_MINE}",
    "testcasecy_1003_31_P1-1.py": "def solver(mines):\n    return mines\n",
    "testcasecy_1003_32_P1-2.asm": BASELINE,
    "testcasecy_1003_33_P1-2-final.asm": "this does not build\n",
    "stray.txt": "whose?",
}
PEOPLE = [
    ("1001", "Ada", "Example", "A01"),
    ("1002", "Bo", "Sample", "A02"),
    ("1003", "Cy", "Testcase", "A01"),
    ("1004", HOSTILE, "Unseen", "A02"),
]


@pytest.fixture(scope="session")
def graded_once(tmp_path_factory):
    place = write_tree(tmp_path_factory.mktemp("review"), {"download.zip": zipped(FILES), "rubric.toml": RUBRIC})
    roster = write_roster("canvas", place / "roster.csv", PEOPLE)
    options = ["--rubric", place / "rubric.toml", "--roster", roster, "--assignment", ASSIGNMENT]
    call("class", place / "download.zip", "--out", place / "p1", *options, "--trials", 1, "--seed", 5, "--jobs", 1)
    return place / "p1"


@pytest.fixture
def folder(graded_once, tmp_path):
    return shutil.copytree(graded_once, tmp_path / "p1")


@pytest.fixture
def served(folder):
    server = Served(folder)
    yield server
    server.kill()


@pytest.fixture(scope="module")
def chromium():
    path = needed("/usr/bin/chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def sit_down(chromium, served):
    """Each grader has a browser of their own. The test fails if a page throws, alerts or asks another host."""
    complaints, contexts = [], []

    def seated(name):
        contexts.append(chromium.new_context(viewport={"width": 1366, "height": 657}))
        page = contexts[-1].new_page()
        page.set_default_timeout(60_000)
        own = f"http://127.0.0.1:{served.port}/"
        page.on("pageerror", lambda error: complaints.append(error.stack))
        page.on("dialog", lambda dialog: (complaints.append(dialog.message), dialog.dismiss()))
        page.on(
            "request", lambda asked: asked.url.removeprefix("blob:").startswith(own) or complaints.append(asked.url)
        )
        return Keyboard(page).arrive(served.address, name)

    yield seated
    for context in contexts:
        context.close()
    assert complaints == []
