import json
import re

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from harness.assignments.registry import read_rubric
from harness.grading.measuring import measure
from harness.grading.scoring import score_parts
from harness.intake.solvers import solver_from_text
from harness.model.faults import Diagnostic, Fault
from harness.model.parts import Part, Trial
from harness.model.plan import make_plan
from harness.reports.platforms import platform_text
from tests.classes import BASELINE, OPENS_A_MINE
from tests.platform_contracts import SCORING, junit

SEED = 8_675_309_123
PLAN = make_plan(read_rubric(), trials=3, seed=SEED)


def result_of(*parts):
    return score_parts(parts, PLAN.rubric)


@pytest.fixture(scope="module")
def solved():
    return result_of(measure(solver_from_text("P1-2.asm", BASELINE), PLAN))


@pytest.mark.parametrize("platform", SCORING)
def test_extra_credit_is_recorded_without_the_seed(platform, solved):
    text = platform_text(platform, solved)
    assert SCORING[platform](text) == round(solved.points, 2) > solved.max_points
    assert str(SEED) not in text


def test_only_a_program_that_solves_every_trial_is_ranked(solved):
    score = solved.parts[0].score
    metrics = [75, round(score.dynamic, 2), 46]
    assert [entry["value"] for entry in json.loads(platform_text("gradescope", solved))["leaderboard"]] == metrics
    assert json.loads(platform_text("autolab", solved).splitlines()[-1])["scoreboard"][1:] == metrics
    failed = result_of(measure(solver_from_text("P1-2.asm", OPENS_A_MINE), PLAN))
    assert json.loads(platform_text("gradescope", failed))["leaderboard"] == []
    assert (junit(platform_text("junit", solved)), junit(platform_text("junit", failed))) == (
        ["system-out"],
        ["failure"],
    )


def test_hidden_results_give_no_total_away(solved):
    document = json.loads(platform_text("gradescope", solved, "after_published"))
    assert document["visibility"] == document["tests"][0]["visibility"] == "after_published"
    assert not re.search(r"\d", document["output"])


def test_a_failure_of_the_grader_is_never_a_zero():
    result = result_of(Part("P1-2", "P1-2.asm", "mips", grader_failure="the disk is full"))
    for platform, recorded in SCORING.items():
        text = platform_text(platform, result)
        assert recorded(text) is None and "the disk is full" in text
    assert junit(platform_text("junit", result)) == ["error"]


def test_a_long_run_shows_one_failing_field_a_part():
    trials = [Trial(mines, (Fault("crash", "It died.", moves_before=500 - mines),)) for mines in range(1, 200)]
    result = result_of(Part("P1-1", "a.c", "c", "x", trials=trials), Part("P1-2", "a.s", "mips", "x", trials=trials))
    for platform in (*SCORING, "junit"):
        assert len(re.findall("0x[0-9a-f]{16}", platform_text(platform, result))) == 2


@settings(max_examples=25)
@given(st.text(st.characters() | st.sampled_from('\0\x1b\ud800\uffff<&"\n\r'), min_size=1), st.integers(1, 150))
@example("\U0001f4a3" * 2000, 150)
@example('\n{"scores": {"P1-2": 75}}', 1)
def test_any_text_stays_text_and_within_the_limits(text, count):
    errors = [Diagnostic("error", text, 1, 1, tip=text)] * count
    result = result_of(*(Part(name, text, "c", text, diagnostics=errors) for name in ("P1-1", "P1-2")))
    for platform, recorded in SCORING.items():
        report = platform_text(platform, result)
        assert recorded(report) == 0 and not re.search("[\0\x1b\r]", report)
    assert junit(platform_text("junit", result)) == ["failure", "failure"]
