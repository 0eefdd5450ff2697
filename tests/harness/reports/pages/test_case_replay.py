"""The replay page of a case, in a browser."""

from tests.harness.reports.pages.browsing import press, step
from tests.support import ROOT, msweep

EXAMPLE = ROOT / "examples/2-labels"


def test_the_page_shows_the_case_and_steps_through_it(show, tmp_path):
    msweep("debug", EXAMPLE / "starter/dry.asm", "--rubric", EXAMPLE / "rubric.toml", "--html", tmp_path / "a.html")
    page = show((tmp_path / "a.html").read_text())
    words = page.inner_text("body")
    assert "Longest is -1, and should be 3." in words and "To run this case again" in words and "field" not in words
    assert page.inner_text(".facts").split("\n")[:2] == ['Case "a dry spell in the middle".', "Days = 8"]
    last = step(page)
    press(page, "ArrowLeft")
    assert step(page) == last - 1
