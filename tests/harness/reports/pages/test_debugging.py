"""The replay page as a debugger. The stepper, which has its own tests, says where it should stop."""

import random

import pytest

from harness.languages.assembly.places import Breakpoint, Byte, Register, Word
from harness.languages.assembly.stepper import Reason, Stepper
from tests.harness.reports.pages.browsing import current_line, next_line, press, set_breakpoint, step
from tests.harness.reports.pages.samples import FIELD, LATE_FLAG_THEN_ENDLESS, played, run_of, run_page
from tests.support import FIXTURES

# Counts down through recursive calls, and each call writes one byte of a board of 3 by 4.
RECURSIVE = """\
.data
Board:  .word 0, 0, 0
Total:  .word -1
.text
Main:   add  $s0, $ra, $zero
        addi $t0, $zero, 11
        jal  Down           # the first call
        sw   $t0, Total($zero)
        jr   $s0
Down:   addi $sp, $sp, -4
        sw   $ra, 0($sp)
        sb   $t0, Board($t0)
        beq  $t0, $zero, Back
        addi $t0, $t0, -1
        jal  Down
Back:   lw   $ra, 0($sp)
        addi $sp, $sp, 4
        jr   $ra
"""


@pytest.fixture(scope="module")
def recursive():
    result = played(RECURSIVE, field=1, puzzle="none")
    return result, run_page(result)


def enter(page, selector, text):
    page.fill(selector, text)
    press(page, "Enter", "Escape")


def rows(page):
    script = "rows => rows.map(row => [...row.querySelectorAll('.value')].map(cell => cell.textContent).join(' '))"
    return page.eval_on_selector_all(".grid-row", script)


def test_the_page_stops_where_the_stepper_does(show, recursive):
    result, html = recursive
    stepper = Stepper(run_of(result, rewindable=True), 1)
    stepper.breakpoints, stepper.watchpoints = [Breakpoint(8)], [Byte(5005), Register(16)]
    page = show(html)
    set_breakpoint(page, 8)
    for name in ("Board+5", "s0"):
        enter(page, ".watch", name)
    actions, chance = {"o": stepper.step_over, "u": stepper.step_out, "b": stepper.resume}, random.Random(1)
    for key in "obu" * 5:
        stepper.go_to(chance.choice([2, 14, 32]) if key == "o" else chance.randrange(4, 75))
        press(page, "g", *str(stepper.step), "Enter", key)
        actions[key]()
        assert (step(page), next_line(page)) == (stepper.step, stepper.line)
        assert page.text_content(".pc") == f"PC {1000 + 4 * stepper.machine.index}"
        calls = page.locator(".calls button").all_text_contents()
        assert [int(each.split()[1][:-1]) for each in calls] == stepper.callers()


def test_a_watchpoint_says_what_changed_and_bad_input_says_what_is_wanted(show, recursive):
    page = show(recursive[1])
    enter(page, ".watch", "Bored")
    assert "Name a register" in page.eval_on_selector(".watch", "box => box.validationMessage")
    enter(page, ".go", "soon")
    assert "A step is a number from 0 to" in page.text_content(".status")
    press(page, "u")
    assert "No call is open" in page.text_content(".status")
    page.click("[data-place='5012']", modifiers=["Shift"])
    press(page, "b")
    assert (current_line(page), "Total went from -1 to 0" in page.text_content(".status")) == (8, True)


@pytest.mark.parametrize(
    ("typed", "listed", "places"),
    [
        ("Board", "Board", [Word(5000), Word(5004), Word(5008)]),
        ("Board[0]", "Board+0", [Word(5000)]),
        ("Board[3]", "Total", [Word(5012)]),
        ("*5004", "Board+4", [Word(5004)]),
        ("byte(Board)", "byte Board+0", [Byte(5000)]),
    ],
)
def test_a_watch_means_what_it_does_in_the_debugger_and_is_kept(show, recursive, typed, listed, places):
    result, html = recursive
    stepper = Stepper(run_of(result, rewindable=True), 1)
    stepper.watchpoints = places
    page = show(html)
    page.select_option(".label", "Board")
    enter(page, ".watch", typed)
    page = show(html)
    assert page.locator(".watches .name").all_text_contents() == [f"✕ {listed}"]
    while stepper.resume() is Reason.WATCHPOINT:
        press(page, "b")
        assert step(page) == stepper.step and "Watchpoint: " in page.text_content(".status")
    press(page, "b")
    assert "There is no later breakpoint" in page.text_content(".status")


def test_the_status_stays_in_view_on_a_laptop_that_is_scrolled_to_memory(show):
    source = (FIXTURES / "cases/assembly/overrun.asm").read_text(encoding="utf-8")
    page = show(run_page(played(source, field=0x228C840413B08100)), width=1366, height=657)
    page.eval_on_selector(".memory", "box => box.scrollIntoView({ block: 'end' })")
    is_uncovered = """box => {
        const { left, top, bottom } = box.getBoundingClientRect();
        return [top + 4, bottom - 4].every(y => box.contains(document.elementFromPoint(left + 20, y)));
    }"""
    assert page.evaluate("scrollY") > 0
    assert [page.eval_on_selector(each, is_uncovered) for each in (".status", ".memory")] == [True, True]


def test_a_label_is_shown_in_rows_of_bytes_or_words(show, recursive):
    page = show(recursive[1], width=360)
    press(page, "End")
    page.select_option(".label", "Board")
    page.fill(".width", "5")
    assert rows(page) == ["0 1 2 3 4", "5 6 7 8 9", "10 11"]
    page.click("[data-place='5006']")
    assert page.locator(".memory .changed").get_attribute("title") == "5006 Board+6"
    page.select_option(".unit", "words")
    page.select_option(".base", "hex")
    assert rows(page) == ["0x00000000 0x07060000 0x0b0a0908"]
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_the_source_is_coloured_and_registers_have_the_programs_own_names(show, recursive):
    page = show(recursive[1])
    assert page.locator(".registers .name").all_text_contents() == ["$zero", "$t0", "$s0", "$sp", "$ra"]
    assert page.locator(".line .text").all_text_contents() == RECURSIVE.splitlines()
    colours = page.eval_on_selector_all(".line:nth-child(7) .text *", "all => all.map(e => getComputedStyle(e).color)")
    assert len(set(colours)) == 2
    assert page.text_content(".code-comment") == "# the first call"


def test_choices_survive_a_reload_and_follow_their_lines_through_an_edit(show, recursive):
    page = show(recursive[1])
    for line in (6, 13):
        set_breakpoint(page, line)
    enter(page, ".watch", "Total")
    page.select_option(".label", "Board")
    page.fill(".width", "4")
    edited = "# one more line\n" + RECURSIVE.replace("$zero, 11", "$zero, 10")
    for html, lines in ((recursive[1], ["6", "13"]), (run_page(played(edited, field=1, puzzle="none")), ["14"])):
        page = show(html)
        assert page.locator("[aria-pressed=true]").all_text_contents() == lines
        assert (page.text_content(".watches .name"), len(rows(page))) == ("✕ Total", 3)


def test_a_browser_that_forbids_storage_still_has_breakpoints(show, recursive):
    forbid = "<script>Object.defineProperty(window, 'localStorage', { get() { throw new Error('no') } })</script>"
    page = show(recursive[1].replace("<style", f"{forbid}<style", 1))
    set_breakpoint(page, 8)
    press(page, "b")
    assert next_line(page) == 8


def test_a_write_in_a_stretch_left_out_is_not_passed_over(show):
    page = show(run_page(played(LATE_FLAG_THEN_ENDLESS, field=FIELD)))
    enter(page, ".watch", "Count")
    enter(page, ".go", "2,000,000")
    assert "are left out. Count was written in that stretch." in page.text_content(".status")


def test_a_fault_leads_to_the_store_that_overran(show):
    source = (FIXTURES / "cases/assembly/overrun.asm").read_text(encoding="utf-8")
    page = show(run_page(played(source, field=0x228C840413B08100)))
    page.locator(".clue", has_text="past the end of Board").locator("button").click()
    assert (current_line(page), page.text_content(".memory .changed .name")) == (12, "5092 Off")
