import json
import re

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from harness.assignments.registry import parse_rubric, read_rubric
from harness.grading.results import measure, score_parts
from harness.intake.solvers import solver_from_text
from harness.languages.assembly.part import AssemblyPart
from harness.model.late import Lateness
from harness.model.parts import Diagnostic
from harness.model.plan import make_plan
from harness.reports.platforms import platform_text
from harness.reports.platforms.autolab import scoreboard_columns
from harness.trials.faults import Fault, FaultKind
from harness.trials.played import PlayedPart, Trial
from tests.classes import BASELINE, OPENS_A_MINE
from tests.platform_contracts import SCORING, autolab_records, junit

SEED = 8_675_309_123
PLAN = make_plan(read_rubric(), trials=3, seed=SEED)


def result_of(*parts):
    return score_parts(parts, PLAN.rubric)


@pytest.fixture(scope="module")
def solved():
    return result_of(measure(solver_from_text("P1-2.asm", BASELINE, PLAN.rubric), PLAN))


@pytest.mark.parametrize("platform", SCORING)
def test_extra_credit_is_recorded_without_the_seed(platform, solved):
    text = platform_text(platform, solved)
    assert SCORING[platform](text) == round(solved.points, 2) > solved.max_points
    assert str(SEED) not in text


def test_only_a_program_that_solves_every_trial_is_ranked(solved):
    score = solved.parts[0].score
    metrics = [75, round(score.figures["dynamic"], 2), 46]
    assert [entry["value"] for entry in json.loads(platform_text("gradescope", solved))["leaderboard"]] == metrics
    assert json.loads(platform_text("autolab", solved).splitlines()[-1])["scoreboard"][1:] == metrics
    failed = result_of(measure(solver_from_text("P1-2.asm", OPENS_A_MINE, PLAN.rubric), PLAN))
    assert json.loads(platform_text("gradescope", failed))["leaderboard"] == []
    assert (junit(platform_text("junit", solved)), junit(platform_text("junit", failed))) == (
        ["system-out"],
        ["failure"],
    )


def test_autolabs_scoreboard_puts_a_failing_program_after_a_working_one(solved):
    failed = result_of(measure(solver_from_text("P1-2.asm", OPENS_A_MINE, PLAN.rubric), PLAN))
    rows = [json.loads(platform_text("autolab", each).splitlines()[-1])["scoreboard"][1:] for each in (solved, failed)]
    assert all(good < (0 if bad == "-" else bad) for good, bad in zip(*rows, strict=True))


def test_a_late_part_pays_alone_on_autolab(solved):
    result = result_of(c_part(1, 1), solved.parts[0].part)
    result.lateness = {"P1-1": Lateness(2, 20, "2 days late.")}
    recorded = autolab_records(platform_text("autolab", result), ["P1-1", "P1-2"])
    assert recorded == {"P1-1": 20, "P1-2": round(solved.points, 2)}


def test_hidden_results_give_no_total_away(solved):
    document = json.loads(platform_text("gradescope", solved, "after_published"))
    assert document["visibility"] == document["tests"][0]["visibility"] == "after_published"
    assert not re.search(r"\d", document["output"])


def test_a_failure_of_the_grader_is_never_a_zero():
    result = result_of(AssemblyPart("P1-2", "P1-2.asm", "mips", grader_failure="the disk is full"))
    for platform, recorded in SCORING.items():
        text = platform_text(platform, result)
        assert recorded(text) is None and "the disk is full" in text
    assert junit(platform_text("junit", result)) == ["error"]


def test_a_long_run_shows_one_failing_field_a_part():
    trials = [Trial(mines, (Fault(FaultKind.CRASH, "It died.", moves_before=500 - mines),)) for mines in range(1, 200)]
    result = result_of(
        PlayedPart("P1-1", "a.c", "c", "x", trials=trials), AssemblyPart("P1-2", "a.s", "mips", "x", trials=trials)
    )
    for platform in (*SCORING, "junit"):
        assert len(re.findall("0x[0-9a-f]{16}", platform_text(platform, result))) == 2


@settings(max_examples=25)
@given(st.text(st.characters() | st.sampled_from('\0\x1b\ud800\uffff<&"\n\r'), min_size=1), st.integers(1, 150))
@example("\U0001f4a3" * 2000, 150)
@example('\n{"scores": {"P1-2": 75}}', 1)
def test_any_text_stays_text_and_within_the_limits(text, count):
    errors = [Diagnostic("error", text, 1, 1, tip=text)] * count
    result = result_of(
        *(kind.part_type(kind.name, text, "c", text, diagnostics=errors) for kind in PLAN.rubric.parts_named(()))
    )
    for platform, recorded in SCORING.items():
        report = platform_text(platform, result)
        assert recorded(report) == 0 and not re.search("[\0\x1b\r]", report)
    assert junit(platform_text("junit", result)) == ["failure", "failure"]


def c_part(solved, trials):
    failed = Trial(1, (Fault(FaultKind.CRASH, "It died."),))
    return PlayedPart("P1-1", "P1-1.c", "c", "x", trials=[Trial(1)] * solved + [failed] * (trials - solved))


def test_the_model_of_autolab_turns_an_empty_result_into_zeros():
    assert autolab_records('{"scores": {}}', ["P1-1", "P1-2"]) == {"P1-1": 0, "P1-2": 0}


def test_autolab_gets_every_column_and_records_only_the_graded_parts():
    columns = scoreboard_columns(PLAN.rubric.parts_named(()))
    not_graded = AssemblyPart("P1-2", "P1-2.asm", "mips", grader_failure="the disk is full")
    missing = PLAN.rubric.kind("P1-2").unusable_part("no file")
    for part, expected in ((not_graded, {"P1-1": 25}), (missing, {"P1-1": 25, "P1-2": 0})):
        text = platform_text("autolab", result_of(c_part(1, 1), part))
        assert autolab_records(text, ["P1-1", "P1-2"], columns) == expected


def test_style_stays_out_of_gradescopes_maximum_and_prairielearns_fraction():
    result = score_parts([c_part(2, 2)], parse_rubric("[p1-1]\npoints = 20\nstyle_points = 5"))
    gradescope, prairielearn = (json.loads(platform_text(each, result)) for each in ("gradescope", "prairielearn"))
    assert [(test["score"], test["max_score"]) for test in gradescope["tests"]] == [(20, 20)]
    assert "20.00 / 20" in gradescope["output"] and prairielearn["score"] == 1
    assert result.max_points == 25


@settings(max_examples=25)
@given(st.integers(0, 7), st.integers(1, 120), st.sampled_from([0, 7.5, 33.3, 100]))
def test_every_platform_records_the_capped_and_late_total(solved, games, cap, percent):
    parts = [c_part(games, 7), solved.parts[0].part]
    result = score_parts(parts, PLAN.rubric._replace(cap=cap))
    result.lateness = dict.fromkeys(["P1-1", "P1-2"], Lateness(1, percent, "1 day late."))
    expected = min(25 * games / 7 + solved.points, cap) * (1 - percent / 100)
    for platform, recorded in SCORING.items():
        text = platform_text(platform, result)
        assert recorded(text) == round(result.points, 2) == pytest.approx(expected, abs=0.0051)
        assert "1 day late." in text and ("is capped" in text) == (cap < result.sum_of_parts)
