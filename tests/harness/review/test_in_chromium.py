"""Graders at work in a real browser, with the keyboard alone."""

import io
from zipfile import ZipFile

import pytest
from playwright.sync_api import expect

from tests.classes import BASELINE, call, grades, write_tree, zipped
from tests.harness.review.conftest import HOSTILE
from tests.rosters import grades_in


def choose_case(grader, words):
    grader.press("q")
    for _ in range(30):
        if words in grader.text(".heading"):
            return
        grader.press("j")
    pytest.fail(f"no case says {words}: {grader.text('.heading, #notice, #trouble, .queue')}")


def test_a_grader_does_the_whole_job_by_keys_and_a_kill_of_the_server_loses_nothing(sit_down, served):
    pat = sit_down("Pat")
    page = pat.page
    assert pat.text("#progress") == "0 of 3 reviewed"

    # A suggestion changes nothing until it is taken. Keys that are typed ahead land in order.
    pat.press("z", "Enter")
    assert (pat.text("h1"), pat.text("#style-points")) == ("Example, Ada", "10 / 10")
    assert "Too few comments" in pat.text(".suggestion")
    page.keyboard.type("g20-21\n")
    pat.press("Shift+Digit2", *"Why 7?", "Enter", "1", "3")
    assert pat.text("#style-points") == "0 / 10"
    pat.press("u")
    assert pat.text("#style-points") == "5 / 10"
    pat.press("g", *"60", "Enter", "Shift+ArrowDown")
    place = page.evaluate("document.querySelector('.source').scrollTop")
    page.reload()
    expect(page.locator(".line.selected")).to_have_count(2)
    assert (pat.text("[aria-current=true] b"), page.locator(".selected").first.get_attribute("data-line")) == (
        "P1-2",
        "60",
    )
    assert page.evaluate("document.querySelector('.source').scrollTop") == place > 0
    pat.press("Enter")

    # An earlier comment is reused, and an item is added and then changed for everybody.
    assert pat.text("h1") == "Sample, Bo"
    pat.press("Enter", "c")
    expect(page.locator(".earlier")).to_have_text("Why 7?")
    pat.press("ArrowDown", "Enter", "i")
    pat.write("No plan", "1,5")
    pat.press("4", "2", "m", "2")
    assert "2 students have this item" in pat.text("dialog")
    pat.write("Names say nothing", "4")
    assert pat.text("#style-points") == "4.5 / 10"
    assert "opened-mine" in pat.text(".note.fault")
    pat.press("r")
    replay = page.frame_locator("iframe").locator("#part-2 .replay[data-step]").first
    step = replay.get_attribute("data-step")
    page.wait_for_function("() => document.activeElement.tagName === 'IFRAME'")
    pat.press("ArrowLeft")
    expect(replay).not_to_have_attribute("data-step", step)
    pat.press("Escape", "c")

    served.kill()
    pat.write("Typed while the server was down")
    assert "The server does not answer" in pat.text("dialog .failure")
    assert page.input_value("textarea") == "Typed while the server was down"
    served.start()
    pat.arrive(served.address).find("bo sam")
    assert (pat.text("h1"), pat.text("#style-points")) == ("Sample, Bo", "4.5 / 10")
    pat.press("c")
    assert page.input_value("textarea") == "Typed while the server was down"
    pat.press("Enter", "Enter")

    # A clean submission takes two keys.
    assert pat.text("h1") == "Testcase, Cy"
    pat.press("Enter", "Enter")
    assert pat.text("#progress") == "3 of 3 reviewed"

    choose_case(pat, "ambiguous")
    pat.press("2")
    assert "swi 567" in pat.text(".preview")
    pat.press("Enter")
    choose_case(pat, "Unseen")
    pat.press("8", "Enter")
    choose_case(pat, "stray.txt")
    pat.press("1", "Enter")
    assert "stray.txt" not in pat.text(".case")
    pat.press("z")
    assert "the file has changed since it was reviewed" in pat.text(".style")
    pat.press("Enter", "f")
    assert "to review" not in pat.text(".finish > :first-child")

    assert grades_in("canvas", pat.download("1")) | {"99999": ""} == {
        **{"1001": "63.00", "1002": "14.50", "1003": "45.00", "1004": "EX", "99999": ""}
    }
    archive = ZipFile(io.BytesIO(pat.download("2")))
    feedback = "".join(archive.read(name).decode() for name in archive.namelist() if "_1001_" in name)
    assert "Lines 20-21: Names say nothing (-4.00)" in feedback
    assert "Pat: Example, Ada (1001): P1-2 Unclear names at lines 20-21 (Why 7?)" in call("decide", served.folder, 1001)


def test_the_next_ungraded_student_may_be_the_one_whose_case_is_selected(sit_down):
    pat = sit_down("Pat")
    pat.press("z", *["Enter"] * 4)
    assert (pat.text("h1"), pat.text("#progress")) == ("Testcase, Cy", "2 of 3 reviewed")
    choose_case(pat, "ambiguous")
    pat.press("z")
    assert pat.text(".student h1") == "Testcase, Cy"


def test_two_graders_see_each_other_and_neither_replaces_the_others_edit(sit_down, served, tmp_path):
    pat, kim = sit_down("Pat"), sit_down("Kim")
    (tmp_path / "P1-2.asm").write_text(BASELINE)
    kim.page.on("filechooser", lambda chooser: chooser.set_files(tmp_path / "P1-2.asm"))
    pat.press("z")
    kim.press("z")
    assert (pat.text("h1"), kim.text("h1")) == ("Example, Ada", "Sample, Bo")

    kim.press("p", "d", "6")
    pat.press("d", "6")
    pat.write("40")
    kim.write("50", "A long reason")
    assert "Pat" in kim.text("dialog .failure")
    assert (kim.text("#total"), kim.page.input_value("textarea")) == ("40.00 / 70", "A long reason")
    kim.press("Enter")
    expect(pat.page.locator("#total")).to_have_text("50.00 / 70")
    expect(pat.page.locator(".student > header")).to_contain_text("Kim is here too")

    # Names, source and comments stay text, on the screens and in the report.
    kim.press("n", "t", "j", "c")
    kim.write(HOSTILE)
    assert kim.text(".source").count(HOSTILE) == 2
    kim.press("Enter", "Enter", "l")
    assert HOSTILE in kim.text(".pane")
    assert kim.page.locator("img").count() == 0
    pat.press("l", "/")
    pat.press("Tab", "d", "Enter")
    expect(pat.page.locator(".row")).to_have_count(1)
    assert "Sample, Bo" in pat.text(".row") and "Kim" in pat.text(".row")
    pat.press("Enter", "t", "r")
    expect(pat.page.frame_locator("iframe").locator(".mark .message")).to_have_text(HOSTILE)
    assert pat.page.frame_locator("iframe").locator("img[onerror]").count() == 0
    pat.press("Escape", "h")
    assert "Sample" not in pat.text("body") and "1002" not in pat.text("body") + pat.page.url
    pat.press("h", "l", "/")
    pat.press("Tab", "Home", "Tab", "End", "Enter")
    assert ("Example" in pat.text(".pane"), "Sample, Bo" in pat.text(".pane")) == (False, True)

    # Two shares cover the class, and do not overlap.
    shares = []
    for keys in (["Home", "ArrowDown"], ["ArrowDown"]):
        kim.press("/")
        kim.press("Tab", "Tab", "Tab", *keys, "Enter")
        shares += [kim.text(".row td:nth-child(2)").split()]
    assert (sorted(shares[0] + shares[1]), len(shares[0])) == (["1001", "1002", "1003", "1004"], 2)

    choose_case(kim, "same code")
    kim.press("s")
    assert [side.locator(".selected").count() > 0 for side in kim.page.locator(".side").all()] == [True, True]
    kim.press("0")
    kim.write("Sent to the office")
    choose_case(kim, "Unseen")
    kim.press("3")
    kim.press("Space")
    expect(kim.page.locator("textarea")).to_be_focused()
    kim.write("By email")
    kim.press("f")
    assert "Sent to the office" in kim.text(".finish")

    # Ctrl-C leaves the outputs up to date.
    served.process.terminate()
    assert served.process.wait() == 0
    assert [(row["total"], row["so far"]) for row in grades(served.folder).values()] == [
        *(("50.00", "50.00"), ("20.00", "20.00"), ("", "0.00"), ("", "25.00"))
    ]


def test_a_held_student_is_shown_and_released_and_an_edit_of_the_rubric_arrives(sit_down, served, tmp_path):
    call("decide", served.folder, 1001, "--score", 10)
    files = {"exampleada_1001_90_P1-2.asm": f"# New\n{BASELINE}", "samplebo_LATE_1002_91_P1-2.asm": BASELINE}
    call("class", write_tree(tmp_path, {"late.zip": zipped(files)}) / "late.zip", "--out", served.folder, "--jobs", 1)
    pat = sit_down("Pat")
    assert "held at 10.00" in pat.text(".pane")
    choose_case(pat, "held, newer attempt")
    assert "No action" not in pat.text(".heading")
    pat.press("Shift+K", "Enter")
    choose_case(pat, "marked late")
    pat.press("Shift+L")
    pat.write("10%")
    pat.find("ada")
    assert pat.text("#total") == "10.00 / 70"
    pat.find("bo sam")
    assert pat.text("#total") == "22.50 / 70 so far, and not final"
    rubric = served.folder / "rubric.toml"
    rubric.write_text(rubric.read_text().replace("style_points = 10", "style_points = 20"))
    expect(pat.page.locator("#total")).to_have_text("22.50 / 90 so far, and not final")
