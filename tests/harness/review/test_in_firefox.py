from harness.classroom.record import ClassRecord
from tests.harness.review.firefox import firefox
from tests.harness.review.sittings import needed

REPLAY = "document.querySelector('.replay[data-step]')"


def test_the_review_the_replay_and_the_grade_page_work_in_firefox(served, tmp_path):
    with firefox(needed("/usr/bin/firefox-esr"), tmp_path / "profile") as browser:
        browser.open(served.address)
        browser.wait_for("document.querySelector('dialog')")
        browser.press(*"Pat", "Enter", "z", "Enter", "ArrowDown", "2", "c", *"Well laid out", "Enter")
        assert (browser.text("h1"), browser.text("#style-points")) == ("Example, Ada", "8 / 10")
        browser.press("Enter", "t", "r")
        framed = "document.querySelector('iframe').contentDocument.querySelector('#part-2 .replay[data-step]')"
        browser.wait_for(f"{framed} && document.activeElement.tagName === 'IFRAME'")
        browser.press("Escape")
        browser.wait_for("!document.querySelector('dialog')")
        browser.press("q")
        assert "Missing files" in browser.value("document.querySelector('.queue').textContent")

        browser.open((served.folder / "held" / "1002.html").as_uri())
        browser.wait_for(REPLAY)
        assert browser.text("#total") == "0.00 / 70 so far, and not final"
        browser.open((served.folder / "held" / "1002.html").as_uri() + "#part-2")
        step = f"{REPLAY.replace('.replay', '#part-2 .replay')}.dataset.step"
        browser.value("document.querySelector('#part-2 .player').focus()")
        before = int(browser.value(step))
        browser.press("ArrowLeft")
        assert int(browser.value(step)) < before
        assert browser.errors == []

    ada = ClassRecord(served.folder).state().graded("1001")
    assert ada.grade.total == 68
    assert [(each.author, each.comment) for each in ada.work.student.decisions if each.comment] == [
        ("Pat", "Well laid out")
    ]
