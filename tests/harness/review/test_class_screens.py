"""The screens about the whole class in a real browser, worked with the mouse."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.classes import BASELINE, PYTHON_SOLVER, call, grades, write_tree, zipped
from tests.harness.review.conftest import HOSTILE, RUBRIC
from tests.rosters import grades_in

# Whatever hides some of its own width, or reaches past the window's side.
_CUT_OFF = """() => [...document.querySelectorAll("body *")].filter((each) => {
  const box = each.getBoundingClientRect();
  const hides = getComputedStyle(each).overflowX !== "visible" && each.scrollWidth > each.clientWidth + 1;
  return box.width && each.innerText && (box.right > innerWidth + 1 || hides);
}).map((each) => each.innerText.slice(0, 60))"""


def click(grader, words, within="body"):
    grader.page.locator(within).get_by_role("button", name=words).first.click()
    grader.press()


def open_case(grader, title, name=""):
    click(grader, "Cases", "#bar")
    grader.page.locator(f".queue h2:has-text('{title}') ~ .case", has_text=name).first.click()
    grader.press()


def open_student(grader, name):
    click(grader, "Class", "#bar")
    grader.page.locator(".row", has_text=name).click()
    grader.press()


def offered(grader):
    click(grader, "Decide")
    choices = grader.text("dialog .choices")
    click(grader, "Close", "dialog")
    return choices


def downloaded(grader, words, within):
    with grader.page.expect_download() as download:
        click(grader, words, within)
    return Path(download.value.path()).read_bytes()


def hand_in(folder, files):
    call("class", write_tree(folder.parent, {"late.zip": zipped(files)}) / "late.zip", "--out", folder, "--jobs", 1)


def test_a_pair_names_an_excluded_member_and_its_referral_stays_as_it_was_on_both_screens(sit_down, folder, tmp_path):
    hand_in(folder, {"testcasecy_1003_90_P1-1.py": PYTHON_SOLVER})
    call("decide", folder, 1003, "--exclude")
    pat = sit_down("Pat")
    open_case(pat, "Similar programs", "P1-1")
    assert "P1-1 of Example, Ada · Testcase, Cy. Similarity" in pat.text(".heading")
    [page] = (folder / "similar").glob("P1-1*.html")
    as_referred, sides = page.read_bytes(), pat.text(".sides code")
    click(pat, "Refer")
    pat.write("Sent to the office")
    call("regrade", folder, 1001, write_tree(tmp_path, {"P1-1.py": "def solver(n):\n    pass\n"}) / "P1-1.py")

    for name in ("Example, Ada", "Testcase, Cy"):
        open_student(pat, name)
        assert "Example, Ada · Testcase, Cy: same code Sent to the office" in pat.text(".referrals")
    click(pat, "Open the evidence")
    assert pat.text("dialog .sides code") == sides != ""
    click(pat, "Close", "dialog")
    click(pat, "Finish", "#bar")
    assert downloaded(pat, "Download", ".referrals") == as_referred


def test_a_held_student_is_offered_only_what_applies_and_one_step_releases_them(sit_down, folder):
    call("decide", folder, 1001, "--score", 10)
    hand_in(folder, {"exampleada_1001_90_P1-2.asm": f"# New\n{BASELINE}"})
    pat = sit_down("Pat")
    open_case(pat, "New work has arrived")
    assert pat.text(".heading .tools") == "6 Set the score 8 Excuse 9 Exclude K Keep as it is"
    open_student(pat, "Unseen")
    assert [each for each in ("Pick", "rules", "Extend", "late", "Match", "Keep") if each in offered(pat)] == []
    open_student(pat, "Sample, Bo")
    assert "P1-2 has no style points yet To release: read P1-2, and press Done." in pat.text(".hold")
    open_student(pat, "Example, Ada")
    assert "is new since entry" in pat.text(".hold")
    click(pat, "Keep as it is", ".hold")
    click(pat, "Save", "dialog")
    assert (pat.text(".hold"), pat.text("#total")) == ("", "10.00 / 70")


def test_work_is_matched_by_picking_from_the_rosters_students_without_work(sit_down, folder):
    hand_in(folder, {"nobodyknown_7777_90_P1-2.asm": BASELINE})
    pat = sit_down("Pat")
    open_student(pat, "Unseen")
    click(pat, "Say whose that work is", ".hold")
    click(pat, "Match to the roster")
    _, *people = pat.page.locator("dialog option").all_inner_texts()
    assert [each.partition(" · ")[0] for each in people] == [f"Unseen, {HOSTILE}"]
    click(pat, "Save", "dialog")
    assert pat.text("dialog .failure") == "Choose a student first."
    pat.page.select_option("dialog select", index=1)
    click(pat, "Save", "dialog")
    open_student(pat, "Unseen")
    assert (pat.text("#total"), "7777" in pat.text(".student > header")) == ("25.00 / 70 so far, and not final", True)


@pytest.mark.parametrize(("typed", "total"), [("2", "15.00"), ("-10%", "22.50")])
def test_a_late_case_takes_days_or_a_percent(sit_down, folder, typed, total):
    rubric = write_tree(folder.parent, {"late.toml": f"{RUBRIC}[late]\ndue = 2026-01-01T00:00:00Z\npercent_a_day = 20"})
    call("class", "--out", folder, "--rubric", rubric / "late.toml", "--jobs", 1)
    hand_in(folder, {"unseen_LATE_1004_90_P1-2.asm": BASELINE})
    pat = sit_down("Pat")
    open_case(pat, "how late", "Unseen")
    assert "No action" not in pat.text(".heading") and "Refer" not in pat.text(".heading")
    click(pat, "Say how late", ".release")
    pat.write(typed)
    open_student(pat, "Unseen")
    assert pat.text("#total").startswith(f"{total} / 70")


def test_finish_shows_what_the_gradebook_has_and_a_zero_keeps_its_reason_when_its_case_is_closed(sit_down, folder):
    call("decide", folder, 1001, "--score", 10)
    call("decide", folder, 1003, "--exclude")
    pat, reason = sit_down("Pat"), "no file was handed in for any part"
    open_case(pat, "Missing files", "Unseen")
    click(pat, "No action")
    click(pat, "Save", "dialog")
    open_student(pat, "Unseen")
    assert (pat.text(".zero"), "Open cases" in pat.text(".facts")) == (f"The total is zero: {reason}", False)
    click(pat, "Class", "#bar")
    expect(pat.page.locator(".row", has_text="Unseen")).to_contain_text(f"Zero: {reason}")

    click(pat, "Finish", "#bar")
    shown = [each.locator("td").all_inner_texts()[1:] for each in pat.page.locator(".filled tr").all()]
    assert shown == [["1001", "10.00", ""], ["1004", "0.00", reason]]
    assert pat.text(".left-out") == (
        "Held: Style not yet awarded: 1 student Sample, Bo 1002 Excluded: 1 student Testcase, Cy 1003"
    )
    uploaded = grades_in("canvas", downloaded(pat, "gradebook.csv", ".files"))
    assert {key: cell for key, cell in uploaded.items() if cell} == {key: cell for key, cell, _ in shown}


def test_the_log_shows_moved_totals_and_undoes_a_sheet_after_saying_whose_grades_move(sit_down, folder, tmp_path):
    write_tree(tmp_path, {"sheet.csv": "id,points\n1001,-5\n1002,3\n"})
    call("class", "--out", folder, "--adjust", tmp_path / "sheet.csv", "--jobs", 1, "--by", "Kim")
    pat = sit_down("Pat")
    click(pat, "Log", "#bar")
    newest = ".log li:first-child"
    assert "the sheet sheet.csv, with 2 rows Kim" in pat.text(newest)
    assert "Example, Ada: held at 50.00 → held at 45.00" in pat.text(newest)
    click(pat, "Hide names")
    assert [each for each in ("Example", "Sample", "1001") if each in pat.text(".log")] == []
    click(pat, "Show names")
    for total in ("50.00", "45.00"):
        pat.page.locator(newest).get_by_role("button").click()
        expect(pat.page.locator("dialog.question")).to_contain_text("Sample, Bo")
        click(pat, "Go ahead", "dialog")
        expect(pat.page.locator(".log li").nth(1)).to_contain_text("undone by")
        call("class", "--out", folder, "--jobs", 1)
        assert grades(folder)["1001"]["so far"] == total


@pytest.mark.parametrize("width", [760, 1280])
def test_nothing_is_cut_off_on_any_screen(sit_down, folder, width):
    pat = sit_down("Pat")
    pat.page.set_viewport_size({"width": width, "height": 800})
    for screen in ("Class", "Log", "Finish"):
        click(pat, screen, "#bar")
        assert pat.page.evaluate(_CUT_OFF) == [], screen
    open_student(pat, "Sample, Bo")
    assert pat.page.evaluate(_CUT_OFF) == []
    open_case(pat, "Similar programs")
    assert pat.page.evaluate(_CUT_OFF) == []
    assert pat.page.locator(".reasons").evaluate("(list) => list.scrollHeight <= list.clientHeight")
    expect(pat.page.locator(".reasons li").last).to_be_in_viewport(ratio=1)
