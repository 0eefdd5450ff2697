from dataclasses import replace

from harness.similarity.comparison import compare
from harness.similarity.page import evidence_page
from tests.harness.reports.pages.conftest import show, tab  # noqa: F401
from tests.harness.similarity.labelled import STARTERS, analyses

HOSTILE = "</code></script><img src=x onerror=alert(1)>\"'{{7*7}}\u202e\x1b" + "long" * 40
COLOUR = "element => getComputedStyle(element).backgroundColor"


def disguised_pair():
    return [each for each in analyses("development", "asm") if each.program.id in ("asm/s05.asm", "asm/s11.asm")]


def test_the_evidence_page_shows_sources_side_by_side_with_linked_regions_in_one_colour(show):  # noqa: F811
    comparison = compare(disguised_pair(), starters=STARTERS)
    page = show(evidence_page(comparison))
    assert "not proof" in page.inner_text(".caution")
    assert page.locator(".reasons li").all_inner_texts() == comparison.pairs[0].reasons
    left, right = (page.locator(".source").nth(side) for side in (0, 1))
    assert left.bounding_box()["y"] == right.bounding_box()["y"]
    assert left.locator("code").all_text_contents() == comparison.pairs[0].a.source.splitlines()
    colours = [[page.locator(f"#group1-1-{side}{number}").evaluate(COLOUR) for number in (1, 2, 3, 4)] for side in "ab"]
    assert colours[0] == colours[1]
    assert len(set(colours[0])) == 4
    left.locator(".region", has_text="112").locator("a").click()
    ours, theirs = page.locator(".chosen").all()
    assert "112" in theirs.inner_text()
    assert abs(ours.bounding_box()["y"] - theirs.bounding_box()["y"]) < 2
    assert right.locator(".line", has_text="buries the mines").get_attribute("data-cause") == "starter"
    assert right.locator(".line", has_text="xor").first.get_attribute("data-cause") == "no effect"
    assert left.locator(".line", has_text="Main:").get_attribute("data-cause") is None


def test_hostile_names_and_sources_stay_text_on_the_evidence_page(show):  # noqa: F811
    programs = [
        replace(
            each.program,
            id=HOSTILE + str(number),
            label=HOSTILE,
            part=HOSTILE,
            file=HOSTILE,
            source=f"# {HOSTILE}\n{each.program.source}",
        )
        for number, each in enumerate(disguised_pair())
    ]
    page = show(evidence_page(compare(programs), title=HOSTILE), width=400, theme="dark")
    assert page.locator("img").count() == 0
    shown = HOSTILE.replace("\u202e", r"\u202e").replace("\x1b", r"\x1b")
    assert page.inner_text("h1") == page.inner_text("h4 bdi") == shown
    assert page.inner_text("code") == f"# {shown}"
    assert f"the program of {shown} is" in page.inner_text(".reasons")


def test_the_evidence_page_of_a_large_group_shows_the_pairs_that_join_it():
    original = disguised_pair()[0].program
    html = evidence_page(compare(replace(original, id=name) for name in "abcdef"))
    assert html.count('<section class="pair"') == 5
    assert "15 flagged pairs" in html


def test_padding_neither_swells_the_evidence_page_nor_pushes_the_matches_off_it():
    original = disguised_pair()[0].program
    padded = replace(original, id="padded", source="#\n" * 5_000 + "#" * 500_000 + "\n" + original.source)
    html = evidence_page(compare([original, padded]))
    assert len(html) < 300_000
    assert html.count("mflo") == 2
    assert "Lines left out: 3,087." in html
