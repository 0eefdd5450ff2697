from harness.classroom.copies.findings import kept_evidence, last_search
from harness.classroom.decisions.kinds import Refer
from harness.classroom.exports.index import index_page
from harness.classroom.grades.cases import Case
from harness.classroom.grades.course import Identity
from harness.classroom.grades.grade import Grade, PartGrade
from harness.classroom.record import ClassRecord
from tests.classes import PYTHON_SOLVER, call, padded, write_tree
from tests.harness.classroom.made_up import overview_with
from tests.harness.reports.pages.conftest import show, tab  # noqa: F401
from tests.harness.reports.pages.samples import MARKUP


def row(name, total, dynamic, late=False):
    figures = {"solved": 100, "static": 90, "dynamic": dynamic, "storage": 40.0}
    part = PartGrade(total, total, total, figures=figures, passed=True, file="P1-2.asm" if dynamic else "", late=late)
    return Grade(Identity(name[:2] + ",1", name, "folder"), "graded", total, 75, {"P1-2": part})


def test_the_class_table_sorts_and_filters(show):  # noqa: F811
    rows = [row("bo", 9.5, 100_000.0), row(MARKUP, None, None), row("Cy", 80, 9000.0), row("Al", 0, 20_000.0)]
    page = show(index_page(overview_with(rows, [Case("", "nobody's file", MARKUP)], MARKUP), [MARKUP]), width=390)
    names = page.locator("#students tbody tr:visible td:first-child")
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
    assert names.locator("a").get_attribute("href") == "./feedback/Cy%2C1.html"


def test_the_filter_finds_late_missing_and_accents_and_survives_back_with_the_order(tab, tmp_path):  # noqa: F811
    rows = [row("Fictícia", 5, 9.0), row("Ficticia Two", 7, 8.0, late=True), row("Nobody", 0, None)]
    (tmp_path / "feedback").mkdir()
    (tmp_path / "feedback/Fi,1.html").write_text("feedback")
    (tmp_path / "index.html").write_text(index_page(overview_with(rows)), encoding="utf-8")
    tab.goto((tmp_path / "index.html").as_uri())
    names = tab.locator("#students tbody tr:visible td:first-child")
    for text, found in (
        ("late", ["Ficticia Two"]),
        ("missing", ["Nobody"]),
        ("ficticia", ["Fictícia", "Ficticia Two"]),
    ):
        tab.fill("#filter", text)
        assert names.all_text_contents() == found
    tab.locator("#students th", has_text="dynamic").click()
    names.first.locator("a").click()
    tab.wait_for_url("**/feedback/*")
    tab.go_back()
    assert (names.all_text_contents(), tab.input_value("#filter")) == (["Ficticia Two", "Fictícia"], "ficticia")


def test_an_empty_class_has_a_page():
    assert "<dt>students</dt><dd>0</dd>" in index_page(overview_with([]))


def test_the_filter_takes_words_in_any_order_and_plain_letters(show):  # noqa: F811
    page = show(index_page(overview_with([row("Doe, Jane", 5, 9.0), row("Madeup, Søren", 7, 8.0)])))
    for text, found in (("jane doe", "Doe, Jane"), ("soren", "Madeup, Søren"), ("SØREN, madeup", "Madeup, Søren")):
        page.fill("#filter", text)
        assert page.locator("#students tbody tr:visible td:first-child").all_text_contents() == [found]


def test_a_closed_zero_a_referral_and_the_last_column_can_be_read(show, tmp_path):  # noqa: F811
    both = {"P1-1.py": PYTHON_SOLVER, "P1-2.asm": padded(3)}
    people = [("alphaann_101", both), ("betabob_102", both), ("gammacy_103", {"P1-2.asm": "oops\n"})]
    files = {f"d/{who}_{number}_{name}": own[name] for who, own in people for number, name in enumerate(own, 7)}
    write_tree(tmp_path, files | {"r.toml": "trials = 1\n[p1-2]\nstyle_points = 5\n"})
    out = tmp_path / "out"
    call("class", tmp_path / "d", "--out", out, "--rubric", tmp_path / "r.toml")
    call("decide", out, 103, "--dismiss", "--style", 0)
    record = ClassRecord(out)
    group = last_search(record.folder).groups[0]
    evidence = (kept_evidence(record.folder, group),)
    record.commit([Refer(student="101", others=("102",), cases=(f"same code {group.page}",), evidence=evidence)], "ta")
    call("class", "--out", out)

    page = show((out / "index.html").read_text(encoding="utf-8"), width=1920)
    assert "(103): P1-2 does not build" in page.inner_text("#zeros") and "Zeros" not in page.inner_text("#cases")
    assert "(101), betabob (102): referred by ta" in page.inner_text("#referrals")
    assert page.get_attribute("#referrals a", "href") == f"./{group.page}"
    assert page.evaluate("(box => box.scrollWidth <= box.clientWidth)(document.querySelector('.scrolls'))")
