"""Marking in a real browser: beside another grader, with a mouse, and over a line that loses answers."""

import pytest
from playwright.sync_api import expect

from harness.classroom.decisions.kinds import Adjust, Mark, Reviewed
from harness.classroom.record import ClassRecord
from harness.classroom.store.log import all_of
from harness.review.app import make_app
from harness.review.app_state import AppState
from harness.review.names import handle_of
from tests.classes import call, write_tree, zipped
from tests.harness.review.conftest import UNCOMMENTED

ADA = handle_of("1001")


@pytest.fixture
def at_ada(sit_down, served):
    def seated(name):
        grader = sit_down(name)
        grader.page.evaluate(f"location.hash = 'student/{ADA}/P1-2'")
        grader.page.wait_for_selector(".student")
        return grader

    return seated


def state_of(served):
    return ClassRecord(served.folder).state()


def marks_in(served):
    state = state_of(served)
    marks = state.graded("1001").reviews["P1-2"].marks
    return [(state.history.change(each.number).author, each.item, each.first_line, each.comment) for each in marks]


def click(grader, selector, times=1):
    grader.page.locator(selector).first.click(click_count=times)
    grader.press()


def select(grader, line):
    grader.press("g", *str(line), "Enter")


def lose_answers(grader, count):
    """The server acts on the next saves, and the page never hears of it."""
    left = [True] * count

    def carry(route):
        if route.request.method != "POST" or not (left and left.pop()):
            return route.continue_()
        route.fetch()
        return route.abort()

    grader.page.route("**/api/students/*", carry)


def press_at_once(grader, *keys):
    """All of them come before the server's first answer."""
    hold = """() => {
      const [{ fetch }, held] = [window, new Promise((resolve) => (window.release = resolve))];
      window.fetch = (...asked) => held.then(() => fetch(...asked));
    }"""
    grader.page.evaluate(hold)
    for key in keys:
        grader.page.keyboard.press(key)
    grader.page.evaluate("release()")
    grader.press()


def hand_in(served, source):
    place = write_tree(served.folder.parent, {"new.zip": zipped({"exampleada_1001_90_P1-2.asm": source})})
    call("class", place / "new.zip", "--out", served.folder, "--jobs", 1)


def test_a_key_adds_or_removes_the_graders_own_mark_and_anothers_only_after_asking(at_ada, served):
    pat, kim = at_ada("Pat"), at_ada("Kim")
    for line in (20, 30):
        select(pat, line)
        pat.press("Shift+Digit2")
        pat.write(f"On {line}")
    pats = [("Pat", "names", 20, "On 20"), ("Pat", "names", 30, "On 30")]
    kim.press("2")
    assert marks_in(served) == [("Kim", "names", 0, ""), *pats]
    kim.press("x")
    assert kim.text("#notice") == "Saved: removed P1-2: Unclear names. The total stays held at 50.00."
    kim.press("x")
    assert (marks_in(served), kim.text("#notice")) == (pats, "You have made no mark in this file.")

    select(kim, 20)
    press_at_once(kim, "x", "y")
    assert "Pat" in kim.text(".question") and "On 20" in kim.text(".question")
    kim.press("Enter")
    assert (marks_in(served), kim.text("dialog")) == (pats, "")
    click(kim, "[aria-label='Take off Unclear names']")
    assert kim.text(".question blockquote") == "On 20 On 30"
    click(kim, "text=Go ahead")
    assert marks_in(served) == []
    click(kim, ".history >> text=Restore >> nth=1")
    assert marks_in(served) == pats


def test_an_item_that_two_graders_apply_or_one_applies_again_stays(at_ada, served):
    pat, kim = at_ada("Pat"), at_ada("Kim")
    for grader in (pat, kim, pat):
        click(grader, ".items button")
    kim.press("1")
    assert marks_in(served) == [("Pat", "comments", 0, ""), ("Kim", "comments", 0, "")]
    assert (pat.text("#style-points"), kim.text("#style-points")) == ("7 / 10", "7 / 10")


def test_a_double_click_acts_once(at_ada, served):
    pat = at_ada("Pat")

    def double_click(selector):
        """Its second half comes after the screen has changed."""
        pat.page.locator(selector).first.hover()
        for count in (1, 2):
            pat.page.mouse.down(click_count=count)
            pat.page.mouse.up(click_count=count)
            pat.press()

    double_click(".suggestion button")
    double_click(".items li:last-child button")
    assert len(all_of(state_of(served).history.changes, Mark)) == len(marks_in(served)) == 2
    double_click("text=Done, and next")
    assert [each.part for each in all_of(state_of(served).decisions, Reviewed)] == ["P1-2"]

    # Two single clicks, of which the second comes before the answer to the first.
    pat.page.locator("text=Done, and next").evaluate("(button) => (button.click(), button.click())")
    pat.press()
    assert [each.part for each in all_of(state_of(served).decisions, Reviewed)] == ["P1-2", "P1-1"]


def test_typing_the_points_again_keeps_the_comment_and_says_what_became_of_the_total(at_ada, served):
    pat, kim = at_ada("Pat"), at_ada("Kim")
    pat.press("t", "Enter", "=")
    pat.write("6", "Hard to follow")
    expect(kim.page.locator("#style-points")).to_have_text("6 / 10")
    kim.press("=")
    kim.write("4")
    assert kim.text("#notice") == "Saved: P1-2: 4 for style. The total was 66.00, and is now 64.00."
    ruling = state_of(served).graded("1001").reviews["P1-2"].ruling
    assert (ruling.points, ruling.comment) == (4, "Hard to follow")
    kim.press("Shift+I")
    assert "Pat" in kim.text(".question") and "Hard to follow" in kim.text(".question")


def test_the_history_takes_back_an_edit_a_removal_and_its_own_undo(at_ada, served):
    pat, kim = at_ada("Pat"), at_ada("Kim")
    click(pat, "[data-line='10']")
    pat.press("c")
    pat.write("First")
    click(kim, ".mark >> text=Edit")
    kim.write(" and second")
    kim.press("y")
    assert "by Pat, edited by Kim" in kim.text(".mark")
    for button, left in [
        (".history >> text=/^Undo$/", [("Pat", "", 10, "First")]),
        (".mark >> text=Remove", []),
        (".history li:last-child >> text=Restore", [("Pat", "", 10, "First")]),
        (".history >> text=Restore", [("Kim", "", 10, "First and second")]),
    ]:
        click(kim, button)
        if kim.text(".question"):
            kim.press("y")
        assert marks_in(served) == left


def test_undoing_an_item_that_another_grader_has_used_names_their_students_first(at_ada, served):
    pat, kim = at_ada("Pat"), at_ada("Kim")
    pat.press("i")
    pat.write("No plan", "4")
    kim.press("n", "Enter", "4", "Enter")
    pat.press("u")
    assert pat.text(".question li") == "Sample, Bo goes from 16.00 to held at 20.00"
    pat.press("Escape")
    assert state_of(served).graded("1002").grade.shown_total == "16.00"
    pat.press("u")
    pat.press("y")
    assert state_of(served).items == []
    pat.press("m")
    click(pat, "dialog >> text=Restore")
    pat.press("y")
    assert state_of(served).graded("1002").grade.shown_total == "16.00"


def test_a_draft_stays_with_its_lines_and_follows_them_into_a_new_file(at_ada, served):
    pat, line = at_ada("Pat"), UNCOMMENTED[: UNCOMMENTED.index("567")].count("\n") + 1
    select(pat, line)
    pat.press("c", *"Why?", "Escape")
    select(pat, 50)
    pat.press("c")
    assert pat.page.input_value("textarea") == ""
    pat.press("Escape")
    hand_in(served, f"# One\n# Two\n{UNCOMMENTED}")
    expect(pat.page.locator(".draft")).to_contain_text(f"line {line + 2}")
    assert pat.page.locator(".line.selected").count() == 0
    click(pat, ".draft >> text=Continue")
    pat.press("Enter")
    assert marks_in(served) == [("Pat", "", line + 2, "Why?")]
    expect(pat.page.locator(".draft")).to_have_count(0)


def test_a_save_that_is_tried_again_acts_once_and_on_the_same_code(at_ada, served):
    pat, line = at_ada("Pat"), UNCOMMENTED[: UNCOMMENTED.index("567")].count("\n") + 1
    pat.press("d", "7")
    lose_answers(pat, 2)
    pat.write("-2")
    assert "Not known to be saved" in pat.text("dialog .failure")
    pat.press("Enter")
    assert [each.points for each in all_of(state_of(served).decisions, Adjust)] == [-2]
    assert "The total was held at 50.00, and is now held at 48.00" in pat.text("#notice")

    select(pat, line)
    pat.press("c")
    hand_in(served, f"# One\n# Two\n{UNCOMMENTED}")
    pat.page.keyboard.insert_text("Here")
    press_at_once(pat, "Enter", "Enter")
    assert marks_in(served) == [("Pat", "", line + 2, "Here")]
    assert all_of(state_of(served).decisions, Reviewed) == []

    select(pat, line + 2)
    pat.press("c")
    fix = write_tree(served.folder.parent, {"P1-2.asm": UNCOMMENTED.replace("567", "567 # begin")}) / "P1-2.asm"
    call("regrade", served.folder, 1001, fix)
    pat.write("Gone")
    assert "changed at those lines" in pat.text("dialog .failure")
    pat.press("Enter", "Escape")
    assert len(marks_in(served)) == 1
    expect(pat.page.locator(".top .draft p")).to_have_text("Gone")


@pytest.mark.parametrize(
    "body", [b"[" * 100_000, b'{"a":' * 5000, b"{", b"\xff", b'{"request": "\\ud800"}', b"9" * 9999], ids=len
)
def test_a_malformed_or_deeply_nested_request_gets_a_400(graded_once, body):
    client = make_app(AppState(ClassRecord(graded_once)), "token").test_client()
    sent = {"data": body, "content_type": "application/json", "headers": {"X-Grader": "Pat"}}
    assert {client.post(f"/token/api/{path}", **sent).status_code for path in ("undo", f"students/{ADA}")} == {400}


def test_a_request_is_known_again_after_a_restart_and_is_not_done_anew_once_undone(folder):
    def post(values):
        client = make_app(AppState(ClassRecord(folder)), "token").test_client()
        return client.post(f"/token/api/students/{ADA}", json=values, headers={"X-Grader": "Pat"})

    values = {"action": "mark", "part": "P1-2", "marks": [{"item": "names"}], "request": "one"}
    first = post(values).json
    assert first["step"] > 0 and post(values).json == first
    ClassRecord(folder).undo(first["step"], "Kim")
    assert "Kim has taken it back" in post(values).text


def test_done_asks_before_it_leaves_an_unsaved_comment_behind(at_ada, served):
    pat = at_ada("Pat")
    select(pat, 20)
    pat.press("c", *"Why", "Escape")
    press_at_once(pat, "Enter")
    assert pat.text(".question blockquote") == "Why"
    pat.press("Enter")
    assert not all_of(state_of(served).decisions, Reviewed)
