import json
import re
from dataclasses import replace
from math import comb, sqrt

import pytest
from hypothesis import given
from hypothesis import strategies as st

from backend.field import Field
from harness.assignments.registry import read_rubric
from harness.grading.results import score_parts
from harness.reports import charts
from harness.reports.as_html import Adjustment, Feedback
from harness.support.output import Printed
from harness.trials.failures import reliability
from harness.trials.faults import Fault, FaultKind
from harness.trials.played import NotRun, Replay, Trial
from tests.harness.reports.pages import samples
from tests.harness.reports.pages.samples import (
    BASELINE,
    HASTY,
    c_part,
    games_in,
    grade_page,
    graded,
    played,
    run_page,
)


def result_of(*trials, not_run=None):
    return score_parts([c_part(trials, not_run=not_run)], read_rubric())


@pytest.mark.parametrize(
    ("source", "kind", "step"),
    [
        ("add $1, $2, $3", "undefined-register", 1),
        ("lw $1, -4($0)\njr $31", "bad-address", 1),
        ("swi 567\ndiv $1, $0\njr $31", "divide-by-zero", 2),
        ("swi 567\nswi 567\njr $31", "bad-interrupt", 2),
        ("swi 9\njr $31", "bad-interrupt", 1),
        ("addi $0, $0, 1\njr $31", "write-to-zero", 1),
        ("swi 567\nsw $1, 0($0)", "bad-jump", 2),
        ("addi $29, $29, -4\njr $31", "stack-not-restored", 2),
        ("swi 567\njr $31", "unfinished", 2),
    ],
)
def test_a_fault_is_placed_at_its_instruction(source, kind, step):
    [game] = games_in(run_page(played(source)))
    assert [(fault["kind"], fault["step"], fault["line"]) for fault in game["faults"]] == [(kind, step, step)]


def test_millions_of_noisy_instructions_in_a_huge_source_stay_under_5_mb():
    html = run_page(played(samples.NOISY + f"#{'<' * 500}\n" * 2000))
    assert len(html.encode()) < 5_000_000
    assert "60,001 to 4,940,000 are left out" in html


def test_a_huge_listing_is_cut_but_still_adds_up():
    result = graded("beq $0, $29, Start\n" * 2500 + f"#{'&' * 40}\n" * 9000 + BASELINE, trials=2)
    html = grade_page(result)
    listing = html[html.index('<table class="listing">') :]
    counts = re.findall(r"<tr[^>]*><td>([\d,]+)</td>", listing)
    assert sum(int(count.replace(",", "")) for count in counts) == sum(t.dynamic for t in result.parts[0].part.trials)
    assert "quieter lines left out" in listing
    assert len(html) < 1_000_000


def test_endless_moves_and_output_keep_their_head_and_tail():
    moves = [(0, 1, 1)] * 200_000
    printed = [Printed(0, "head" + "x" * 600_000), Printed(7, "y" * 300_000), Printed(200_000, "z" * 99_992 + "tail")]
    trial = Trial(1, (Fault(FaultKind.TIMEOUT, "too many", moves_before=200_000),), replay=Replay(moves, [], printed))
    html = run_page(result_of(trial))
    [game] = games_in(html)
    assert "moves 30,001 to 170,000 are left out" in html
    assert [move[1] for move in game["windows"][1]["earlier"]] == [170_000]
    output = "".join(text for _, text, _ in game["printed"])
    assert re.fullmatch(r"headx{49996}\n\[\.{3} 900,000 characters left out \.{3}]\nz{49996}tail", output)


def test_the_seed_shows_only_if_the_rubric_holds_it():
    result = graded(HASTY, trials=2, seed=918273645)
    assert "918273645" in grade_page(result)
    hidden = grade_page(replace(result, rubric=result.rubric._replace(seed=None)))
    assert "918273645" not in hidden + json.dumps(games_in(hidden))


def test_feedback_is_pure_and_applies_adjustments():
    result = graded(HASTY, trials=2)
    extra = Feedback("Test Student", ["P1-2"], [Adjustment("P1-2", 4.5, "style"), Adjustment("", -1, "a day late")])
    extra = extra._replace(total=f"{result.points + 3.5:.2f} / 75")
    html = grade_page(result, extra)
    assert html == grade_page(graded.__wrapped__(HASTY, trials=2), extra)
    assert f'id="total">{result.points + 3.5:.2f} / 75' in html
    assert all(text in html for text in ("+4.50", "-1.00", "a day late", 'class="late"'))


def test_the_first_field_of_each_kind_is_shown_in_feedback():
    kinds = {1: "crash", 2: "crash", 4: "timeout", 8: "overwrite"}
    html = grade_page(
        result_of(*(Trial(mines, (Fault(FaultKind(kind), "why"),)) for mines, kind in kinds.items())), Feedback()
    )
    assert [mines for mines in kinds if Field(mines).hex() in html] == [1, 4, 8]


def test_reliability_against_the_binomial():
    failures = {10: 30, 500: 4, 900: 12}
    trials = [
        Trial(n, (Fault(FaultKind.CRASH, moves_before=failures[n]),) if n in failures else ()) for n in range(2000)
    ]
    result = result_of(*trials, not_run=NotRun(1, "Not run."))
    found = reliability(result.parts[0].part)
    assert (found.failed, found.failure_rate, found.soonest) == (3, 0.0015, 500)
    # Wilson's bounds are the rates from which the one seen is 1.96 standard errors away.
    for bound, side in zip(found.failure_interval, (1, -1), strict=True):
        assert (0.0015 - bound) / sqrt(bound * (1 - bound) / 2000) == pytest.approx(side * 1.96, abs=1e-3)
    some_fail = sum(comb(100, count) * 0.0015**count * 0.9985 ** (100 - count) for count in range(1, 101))
    assert found.chance_of_passing == pytest.approx(1 - some_fail)
    html = grade_page(result)
    assert "Failure rate: 0.15% (95% interval 0.051% to 0.44%)" in html
    assert "Chance of passing 100 trials: 86.1% (95% interval 64.3% to 95%)" in html
    assert Field(500).hex() in html.split("fails soonest, after 4 moves")[1]


@given(st.lists(st.floats(-100, 5e6), min_size=1), st.floats(1, 1e9))
def test_a_histogram_holds_every_value_inside_its_plot(values, baseline):
    chart = charts.histogram(values, [charts.Mark(baseline, "baseline")])
    assert sum(bar.members for bar in chart.bars) == len(values)
    assert all(0 <= bar.left < bar.left + bar.width <= 100.02 and 0 < bar.height <= 100 for bar in chart.bars)
    assert 0 <= chart.verticals[0].at <= 100


@given(st.lists(st.tuples(st.integers(1, 20_000), st.floats(1, 5e6)), min_size=1))
def test_a_scatter_holds_every_dot_inside_its_plot(pairs):
    chart = charts.scatter([charts.Dot(x, y, "") for x, y in pairs], charts.Dot(110, 20195, "baseline"))
    assert all(0 <= dot.x <= 100 and 0 <= dot.y <= 100 for dot in chart.dots)
