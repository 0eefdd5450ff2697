import json
from dataclasses import replace

import pytest

from backend.field import Field
from harness.assignments.console.checks import PLAY
from harness.assignments.registry import read_rubric
from harness.entry import play_file
from harness.grading.results import score_parts
from harness.intake.solvers import find_solver
from harness.model.parts import Check, CheckedPart, Diagnostic, Solver
from harness.model.plan import make_plan
from harness.model.result import Result, ScoredPart
from harness.model.scores import Category, Score
from harness.reports.as_html import Adjustment, Feedback
from tests.harness.reports.pages import samples
from tests.harness.reports.pages.browsing import current_line, next_line, press, step
from tests.harness.reports.pages.samples import (
    FIELD,
    HASTY,
    MARKUP,
    c_part,
    grade_page,
    graded,
    played,
    run_of,
    run_page,
)
from tests.support import msweep


def values(page, panel):
    """What the panel shows as defined, by register name or address."""
    script = "views => views.map(view => [view.dataset.place, view.lastChild.textContent])"
    shown = page.eval_on_selector_all(f"{panel} .place", script)
    return {place: int(text) for place, text in shown if text != "undefined"}


def squares(page, look):
    script = "(views, look) => views.flatMap((view, square) => view.matches(look) ? [square] : [])"
    return page.eval_on_selector_all(".field .square", script, look)


def assert_state_is_that_of_a_fresh_run(page, result):
    game = run_of(result)
    game.start(FIELD)
    machine = game.machine
    machine.advance(step(page) - 1)
    assert current_line(page) == machine.program.instructions[machine.index].line
    machine.advance(1)
    names = [*(f"${number}" for number in range(32)), "Hi", "Lo"]
    registers = {name: machine.register(number) for number, name in enumerate(names)}
    assert values(page, ".registers") == {name: value for name, value in registers.items() if value is not None}
    assert values(page, ".memory") == {str(address): machine.word(address) for address in machine.defined_addresses()}


@pytest.fixture(scope="module")
def hasty():
    result = played(HASTY)
    return result, run_page(result)


def test_the_end_of_a_replay_matches_the_json(show, in_tmp_path):
    done = msweep("run", "baseline.asm", "--seed", 5, "--format", "json", "--html", "run.html")
    trial = json.loads(done.stdout)["parts"][0]["trials"][0]
    page = show((in_tmp_path / "run.html").read_text(encoding="utf-8"))
    assert squares(page, ".buried") == [square for square, cell in enumerate(trial["field"]) if cell == "*"]
    assert values(page, ".registers") == {"$0": 0, "$29": 100000, "$31": 3000}

    page.click("[data-do=end]")
    assert step(page) == trial["dynamic"]
    shown = {name[1:]: value for name, value in values(page, ".registers").items() if name.startswith("$")}
    assert shown == trial["final_registers"]
    for command, look in ((-1, ".guessed"), (0, ".opened"), (1, ".flagged")):
        assert squares(page, look) == sorted(square for each, square, _ in trial["moves"] if each == command)
    assert "solved" in page.text_content(".status")


def test_stepping_forward_and_back(show, hasty):
    result, html = hasty
    page = show(html)
    start = step(page)
    for key, offset in (("ArrowRight", 1), ("ArrowRight", 2), ("ArrowLeft", 1), ("ArrowLeft", 0), ("ArrowLeft", -1)):
        press(page, key)
        assert step(page) == start + offset
        assert_state_is_that_of_a_fresh_run(page, result)
    page.get_by_label("Previous step").click()
    assert step(page) == start - 2
    page.fill(".scrub", "777")
    assert step(page) == 777
    assert_state_is_that_of_a_fresh_run(page, result)
    press(page, "Home", "ArrowLeft", "m", "m", "m", "Shift+M")
    assert page.text_content(".where").startswith("move 2 of")
    assert len(squares(page, ".hidden")) == 62


def test_a_replay_opens_at_the_first_fault_and_jumps_to_the_others(show, hasty):
    result, html = hasty
    first, second, *_ = result.parts[0].part.trials[0].faults
    page = show(html)
    for fault in (first, second):
        assert fault.message in page.text_content(".status")
        assert current_line(page) == fault.line
        assert squares(page, ".latest.unnecessary") == [fault.square]
        assert (squares(page, ".witness"), squares(page, ".settled")) == ([fault.witness], list(fault.settled))
        page.get_by_label("Next fault").click()
    press(page, "Home", "f", "ArrowLeft")
    assert squares(page, ".unnecessary, .witness, .settled") == []


def test_play_stops_at_a_fault(show, hasty):
    page = show(hasty[1])
    fault = step(page)
    page.select_option(".pace", "move:15")
    press(page, "Shift+M", "Shift+M", "Shift+M", " ")
    page.wait_for_selector(".status.faulty")
    assert (step(page), page.text_content(".play")) == (fault, "Play")


def test_breakpoints_and_last_writes(show):
    page = show(run_page(played(samples.READS_UNDEFINED_WORD)), width=390)
    assert "undefined-memory at line 9" in page.text_content(".status")
    assert page.locator(".read.undefined").get_attribute("data-place") == "5004"
    word = page.locator("[data-place='5000']")
    for base, text in (("decimal", "-249"), ("hex", "0xffffff07"), ("bytes", "  7 255 255 255")):
        page.select_option(".base", base)
        assert word.locator(".value").text_content() == text

    for line in (7, 5, 5):
        word.click()
        assert current_line(page) == line
        assert page.locator(".place.changed").get_attribute("data-place") == "5000"
    assert "Nothing wrote 5000 Table before this" in page.text_content(".status")
    press(page, "End")
    page.click("[data-place='$6']")
    assert current_line(page) == 8

    for line in (4, 6, 7, 6):
        page.get_by_label(f"Breakpoint on line {line}", exact=True).click()
    for key, line in (("Shift+B", 7), ("Shift+B", 4), ("b", 7)):
        press(page, key)
        assert next_line(page) == line


def test_a_long_run_keeps_its_start_and_the_window_before_each_fault(show):
    result = played(samples.LATE_FLAG_THEN_ENDLESS)
    html = run_page(result)
    page = show(html)
    assert "The run has 5,000,000 instructions" in page.text_content(".left-out")
    assert "wrong-flag" in page.text_content(".status")
    assert step(page) == 600_012
    assert (squares(page, ".guessed.mine"), squares(page, ".wrong")) == ([0], [1])
    assert_state_is_that_of_a_fresh_run(page, result)
    page.click("[data-place='5000']")
    assert "was last set before instruction" in page.text_content(".status")

    press(page, "f")
    assert "step-limit" in page.text_content(".status")
    press(page, "ArrowLeft")
    assert step(page) == 5_000_000
    assert_state_is_that_of_a_fresh_run(page, result)
    first, second, *_ = samples.games_in(html)[0]["windows"]
    page.fill(".scrub", str(first["end"]))
    press(page, "ArrowRight")
    assert step(page) == second["start"]
    assert f"{first['end'] + 1:,} to {step(page):,} are left out" in page.text_content(".status")
    assert f"{first['end'] + 1:,} to {step(page):,} " in page.text_content(".left-out")


def test_a_long_source_scrolls_to_the_fault(show):
    page = show(run_page(played("#\n" * 5000 + "add $1, $2, $3\n" + "#\n" * 5000)))
    assert current_line(page) == 5001
    line, panel = (page.locator(each).bounding_box() for each in (".line.current", ".source"))
    assert panel["y"] < line["y"] < panel["y"] + panel["height"]


PYTHON = f"""\
from minefield import guess, open
def solver(total):
    print("first {MARKUP}")
    guess(0, 1)
    print("second")
    guess(7, 7)
    print("last")
    open(0, 8)
"""
C = f"""\
#include <stdio.h>
#include "minefield.h"
void solver(int total) {{ puts("first {MARKUP}");
    guess(0, 1);
    puts("second");
    guess(7, 7);
    puts("last");
    open(0, 8);
}}
"""


@pytest.mark.parametrize(("file", "source"), [("P1-1.py", PYTHON), ("P1-1.c", C)], ids=["python", "c"])
def test_each_move_shows_its_line_and_what_was_printed(show, file, source):
    page = show(run_page(played(source, file, field=FIELD | 1 << 54)))
    assert "out-of-bounds" in page.text_content(".status")
    output = [f"first {MARKUP}\n", "second\n", "last\n"]
    for line in (8, 6, 4):
        assert current_line(page) == line
        assert page.text_content(".printed") == "".join(output)
        assert page.text_content(".printed .changed") == output.pop()
        press(page, "ArrowLeft")
    assert page.locator("img, .state").count() == 0
    page.get_by_label("Breakpoint on line 6", exact=True).click()
    press(page, "b")
    assert (step(page), next_line(page)) == (1, 6)


def test_a_bundled_player_has_only_the_field(show):
    rubric = read_rubric()
    plan = make_plan(rubric, fields=(FIELD,))
    page = show(run_page(play_file(find_solver("one-square", rubric), plan)))
    press(page, "b", "End")
    assert (page.locator(".panel").count(), squares(page, ".buried")) == (0, [])


def test_markup_stays_text_everywhere(show):
    result = graded(f"# {MARKUP} \u202e\n{HASTY}", file=f"{MARKUP}.asm")
    page = show(grade_page(result, Feedback(MARKUP, ["P1-2"], [Adjustment("P1-2", -1, MARKUP)])), width=390)
    for place in ("h1", "h2", "#summary", ".source", ".listing", ".command", "title"):
        assert MARKUP in page.text_content(place)
    assert "\\u202e" in page.text_content(".source")
    assert page.locator("img").count() == 0


def test_the_lines_of_a_grade_add_up_and_its_soonest_failure_replays(show):
    result = graded(HASTY, trials=300)
    trials = result.parts[0].part.trials
    page = show(grade_page(result))
    counts = page.locator(".listing tbody td:first-child").all_text_contents()
    assert sum(int(count.replace(",", "")) for count in counts if count) == sum(t.dynamic for t in trials if t.solved)
    assert page.eval_on_selector_all("rect", "bars => bars.reduce((sum, bar) => sum + +bar.dataset.count, 0)") == 5
    assert "Failure rate: 98.3% (95% interval 96.2% to 99.29%)" in " ".join(
        page.locator(".beside-the-score").all_text_contents()
    )

    soonest = min(
        (each for each in trials if each.faults), key=lambda each: (each.faults[0].moves_before, each.dynamic)
    )
    first_step = step(page)
    folder = page.locator("details", has_text="fails soonest")
    folder.locator("summary").click()
    folder.locator(".status.faulty").click()
    assert Field(soonest.field).hex() in folder.locator(".command").text_content()
    press(page, "Home")
    assert (step(page), folder.locator(".replay").get_attribute("data-step")) == (first_step, "0")


def test_parts_without_trials(show):
    rubric = read_rubric()
    broken = c_part([], grader_failure="gcc is missing")
    pdf = Diagnostic("error", "it is a PDF")
    unusable = rubric.kind("P1-2").new_part(Solver("P1-2", "P1-2.asm", "mips"), diagnostics=[pdf])
    scored = score_parts([broken, unusable], rubric).parts
    console = CheckedPart("console", "game.c", "c", diagnostics=[Diagnostic("note", "the board was not drawn")])
    console.checks = [Check(PLAY, name, "wrong-grid", "It differs.", "", ("c 0 0",), "1 *", MARKUP) for name in "ab"]
    score = Score(3, 10, (Category("draws", "draws the board", 3, 10),))
    result = Result(rubric, [*scored, ScoredPart(rubric.kind("console"), console, score)])
    page = show(grade_page(result), width=390)
    assert page.text_content("#total") == "not graded"
    sections = page.locator("section").all_inner_texts()
    assert "gcc is missing" in sections[0]
    assert "0.00" not in sections[0]
    assert "it is a PDF" in sections[1]
    assert all(text in sections[2] for text in ("draws the board", "3.00 / 10", "the board was not drawn"))
    assert page.locator(".check pre").all_text_contents() == ["1 *", MARKUP]
    assert "Likewise: b." in sections[2]
    assert "gcc is missing" in show(run_page(replace(result, parts=scored[:1]))).text_content("main")
