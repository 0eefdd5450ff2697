"""The formulas, the list of failed trials and the prices of savings."""

import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from backend.field import Field
from harness.grading.results import examined, score_part, score_parts
from harness.languages.assembly.part import AssemblyPart
from harness.model.parts import Diagnostic
from harness.parts.played.advice import prices_of
from harness.reports.as_html import Feedback
from harness.reports.as_text import profile_text
from harness.reports.formulas import score_rows
from harness.trials.faults import Fault, FaultKind
from harness.trials.played import NotRun, Trial
from tests.harness.reports.pages.samples import (
    BASELINE,
    HASTY,
    RUBRIC,
    VERY_SLOW,
    c_part,
    grade_page,
    graded,
)
from tests.support import msweep


@st.composite
def assembly_parts(draw):
    solved = Trial(0, (), draw(st.integers(5000, 90_000)), draw(st.integers(10, 90)))
    kinds = draw(st.lists(st.sampled_from(["opened-mine", "overwrite", "overwrite", "unaligned"]), max_size=3))
    trials = [solved] * draw(st.sampled_from([0, 5, 60])) + [Trial(0, (Fault(FaultKind(kind)),)) for kind in kinds]
    not_run = draw(st.sampled_from([None, NotRun(2, "")]))
    return AssemblyPart(
        "P1-2", "a.asm", "mips", static=draw(st.integers(50, 300)), trials=trials or [solved], not_run=not_run
    )


def failing(count):
    trials = [Trial(number + 1, (Fault(FaultKind.CRASH, "Why."),)) for number in range(count)]
    return c_part(trials)


def fields_in(html):
    return set(re.findall(r"--field (0x\w+)", html))


@given(assembly_parts(), st.integers(0, 49), st.integers(0, 4999), st.integers(0, 9), st.sampled_from([0, 1, 10]))
def test_a_priced_saving_is_the_change_in_the_score(part, instructions, executions, words, penalty):
    kind = RUBRIC.kind("P1-2")
    table = replace(kind.table, failure_penalty=penalty)
    rubric = RUBRIC.with_kind(replace(kind, table=table))
    trials = [
        each._replace(dynamic=each.dynamic - executions, registers=each.registers - words) for each in part.trials
    ]
    before, after = (
        score_part(part, rubric).score,
        score_part(replace(part, static=part.static - instructions, trials=trials), rubric).score,
    )
    prices = prices_of(part, before, table)
    gain = prices.gain(prices.added(instructions, executions, words))
    assert gain == pytest.approx(after.points - before.points, abs=1e-6)


def test_a_saving_that_the_floor_swallows_earns_nothing(in_tmp_path):
    (in_tmp_path / "slow.asm").write_text(VERY_SLOW)
    text = " ".join(msweep("grade", "slow.asm", "--seed", 5, "--profile", "--html", "grade.html").stdout.split())
    for shown in (text, (in_tmp_path / "grade.html").read_text(encoding="utf-8")):
        assert "would earn 0.00 points (performance would still be 46.83 below zero)" in shown
        assert "One instruction fewer is worth 0.00 points" in shown


def test_a_saving_that_failures_swallow_is_also_priced_without_them():
    text = " ".join(profile_text(examined(graded(HASTY, trials=100), steps=0)).split())
    assert "would earn 0.00 points (2.31 once every trial is solved)" in text


@given(assembly_parts() | st.just(c_part([Trial(0)], diagnostics=[Diagnostic("warning", "")])))
def test_every_formula_works_out_to_the_points_of_its_row(part):
    rows = score_rows(score_part(part, RUBRIC).score)
    for category, _ in rows:
        if (formula := category.formula) and part.solved:
            assert eval(re.sub(r",(?=\d)", "", formula)) == pytest.approx(category.points, abs=0.021)
    assert rows[-1].category.points == pytest.approx(sum(row.category.points for row in rows if not row.is_sum))


def test_the_grade_page_gives_the_formula_and_the_subtotal(show):
    result = graded(BASELINE, trials=2)
    page = show(grade_page(result), width=360)
    assert "15 \N{MULTIPLICATION SIGN} (2 \N{MINUS SIGN} 75 / 110)" in page.text_content(".score")
    assert f"{result.points - 25:.2f} / 50" in page.locator("tr", has_text="performance in all").text_content()


def test_the_grade_page_lists_every_failed_trial_with_a_command_that_fails_alike(show, in_tmp_path):
    result = graded(HASTY, trials=12)
    page = show(grade_page(result), width=360)
    failed = [(number, trial) for number, trial in enumerate(result.parts[0].part.trials) if trial.faults]
    assert page.locator(".failed-trials li").all_text_contents() == [
        f"Trial {number}: unnecessary-guess msweep run P1-2.asm --field {Field(trial.field).hex()} --rules handout"
        for number, trial in failed
    ]
    (in_tmp_path / "P1-2.asm").write_text(HASTY)
    assert "unnecessary-guess" in msweep(*page.locator(".failed-trials code").last.text_content().split()[1:]).stdout


def test_a_huge_number_of_failed_trials_is_cut_and_counted():
    html = grade_page(score_parts([failing(20_000)], RUBRIC))
    assert len(fields_in(html)) == 1000
    assert "and 19,000 more" in html


def test_feedback_lists_every_failed_trial_but_gives_away_only_the_fields_it_replays():
    second = replace(failing(10), file="other.c")
    html = grade_page(score_parts([failing(5), replace(second, trials=second.trials[5:])], RUBRIC), Feedback())
    assert len(fields_in(html)) == 2
    assert len(re.findall(r"<li><span>Trial \d: crash", html)) == 10
