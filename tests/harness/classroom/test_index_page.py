from harness.assignments.registry import read_rubric
from harness.classroom.index import PartFigures, Row, index_page
from tests.harness.reports.pages.conftest import show, tab  # noqa: F401
from tests.harness.reports.pages.samples import MARKUP


def test_the_class_table_sorts_and_filters(show):  # noqa: F811
    def row(name, total, dynamic):
        parts = {"P1-2": PartFigures(total, 100, 100, 90, dynamic, 40.0)}
        return Row(name, name[:1], "graded", total, parts, f"feedback/{name}#1.html")

    rows = [row("bo", 9.5, 100_000.0), row(MARKUP, None, None), row("Cy", 80, 9000.0), row("Al", 0, 20_000.0)]
    page = show(index_page(rows, read_rubric(), 75, [MARKUP]), width=390)
    names = page.locator("tbody tr:visible td:first-child")
    for column, order in (
        ("total", ["Al", "bo", "Cy", MARKUP]),
        ("total", ["Cy", "bo", "Al", MARKUP]),
        ("dynamic", ["Cy", "Al", "bo", MARKUP]),
        ("student", [MARKUP, "Al", "bo", "Cy"]),
    ):
        page.locator("th", has_text=column).click()
        assert names.all_text_contents() == order
    assert (page.locator("circle").count(), page.locator("img").count()) == (6, 0)
    page.fill("#filter", "cY")
    assert names.all_text_contents() == ["Cy"]
    assert names.locator("a").get_attribute("href") == "./feedback/Cy%231.html"


def test_an_empty_class_has_a_page():
    assert "<dt>students</dt><dd>0</dd>" in index_page([], read_rubric(), 100)
