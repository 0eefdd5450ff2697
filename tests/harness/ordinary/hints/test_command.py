import json

import click
import pytest
from PIL import Image
from playwright.sync_api import sync_playwright

from harness.ordinary.hints import report
from harness.ordinary.hints.advice import advise
from tests.harness.ordinary.hints.boards import board_of
from tests.harness.ordinary.hints.pictures import SCREENSHOTS
from tests.support import FIXTURES, ROOT, msweep

CASES = FIXTURES / "cases" / "hint"
PICTURE = SCREENSHOTS / "8x8-bgcolors-light-mid.png"


def test_hint_prints_the_example_in_the_manual(tmp_path):
    manual = (ROOT / "docs/hint.md").read_text(encoding="utf-8")
    position, shown = manual.split("$ cat game.mine\n")[1].split("```")[0].split("$ msweep hint game.mine\n")
    (tmp_path / "game.mine").write_bytes(position.replace("\n", "\r\n").encode("utf-16"))
    assert msweep("hint", "game.mine", cwd=tmp_path).stdout == shown


def test_hint_reads_standard_input_and_prints_json():
    result = msweep("hint", "/dev/stdin", "--mines", 1, "--format", "json", stdin="x1xx\n")
    answer = json.loads(result.stdout)
    assert "the total" in answer["moves"][0].pop("message")
    assert answer == {
        "format": 1,
        "grid": ["H1HH"],
        "probabilities": [[0.5, None, 0.5, 0]],
        "best": [0, 3],
        "mines": 1,
        "state": "playing",
        "exact": True,
        "moves": [{"action": "open", "squares": [[0, 3]], "reason": "total", "counts": []}],
        "wrong_flags": [],
        "notes": [],
    }


@pytest.mark.parametrize(("rows", "state"), [("1F", "won"), ("1H", "won"), ("1*H", "lost")])
def test_hint_says_that_a_game_is_finished(rows, state):
    advice = advise(board_of(rows, 1))
    answer = json.loads(report.as_json(advice))
    assert (answer["grid"], answer["probabilities"], answer["best"], answer["state"]) == ([rows], None, None, state)
    assert click.unstyle(report.as_text(advice)).endswith(f"The game is {state}.")
    assert f"The game is {state}." in report.as_html(advice, "game")


def test_a_screenshot_in_every_format_without_numba(tmp_path):
    options = "--format", "json", "--annotate", "out.png", "--html", "out.html"
    result = msweep("hint", PICTURE, *options, cwd=tmp_path, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert json.loads(result.stdout)["grid"] == PICTURE.with_suffix(".mine").read_text().split()[1:]
    assert "numpy" in result.stderr
    assert "numba" not in result.stderr
    with Image.open(tmp_path / "out.png") as drawn:
        assert drawn.size == (810, 656)
    assert "Sure moves" in (tmp_path / "out.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(("name", "picture_format"), [("x.jpg", "JPEG"), ("X.JPEG", "JPEG"), ("x.jpg.png", "PNG")])
def test_annotate_writes_the_format_that_its_name_says(tmp_path, name, picture_format):
    assert msweep("hint", PICTURE, "--annotate", name, cwd=tmp_path).returncode == 0
    with Image.open(tmp_path / name) as drawn:
        assert (drawn.format, drawn.size) == (picture_format, (810, 656))


def test_the_stars_in_a_grid_from_play_are_hidden_squares():
    answer = json.loads(msweep("hint", CASES / "grid-from-play.txt", "--mines", 10, "--format", "json").stdout)
    assert (answer["state"], answer["grid"][0], answer["probabilities"][4][0]) == ("playing", "HH10000000", 1)


def test_hint_reads_a_whole_game_from_play():
    played = msweep("play", "--seed", 2, stdin="c 0 0\nh\nf 0 9\nwhat\n").stdout
    answer = json.loads(msweep("hint", "/dev/stdin", "--format", "json", stdin=played).stdout)
    last = [line.replace(" ", "").replace("*", "H") for line in played.splitlines() if "  " in line]
    assert (answer["grid"], answer["mines"], answer["grid"][0][-1]) == (last[-10:], 10, "F")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.mine"], "cannot read missing.mine"),
        (["bad.mine"], "bad.mine: the position is impossible: the 1 at (0, 0) and the 0 at (0, 2)"),
        (["bad.mine", "--annotate", "out.png"], "--annotate draws on a screenshot"),
        (["shot.png", "--annotate", "./shot.png"], "is the file being read"),
        (["shot.png", "--html", "nowhere/out.html"], "cannot write nowhere/out.html"),
        (["missing.png", "--annotate", "out.gif"], "--annotate writes .png, .jpg or .jpeg, and out.gif ends in .gif"),
        (["shot.png", "--html", "out.html", "--annotate", "out"], "out has no ending"),
        (["shot.png", "--html", "out.png", "--annotate", "./out.png"], "cannot write out.png"),
        (["shot.png", "--html", "P1-1.c"], "source code"),
        ([CASES / "another-game.png"], "this is not GNOME Mines"),
        (["shot.webp"], "must be a PNG or a JPEG"),
    ],
)
def test_hint_names_the_cause_of_bad_input(tmp_path, arguments, cause):
    files = {"bad.mine": b"3x1x1\n1H0", "shot.png": PICTURE.read_bytes(), "shot.webp": b"RIFF\0\0"}
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    result = msweep("hint", *arguments, cwd=tmp_path)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert cause in result.stderr
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == files


def test_the_hint_page_works_in_a_browser():
    name = "<img src=x onerror=alert(1)>.mine"
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path="/usr/bin/chromium").new_page()
        page.set_viewport_size({"width": 360, "height": 700})
        page.set_content(report.as_html(advise(board_of("1H1F" + "H" * 10, 2)), name))
        assert page.inner_text("h1") == f"Hint for {name}"
        assert page.locator(".board td").all_inner_texts()[:5] == ["1", "\u2739", "1", "\u2691\u2717", "10%"]
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        page.hover("li")
        assert page.locator(".lit").all_inner_texts() == ["1", "\u2739"]
