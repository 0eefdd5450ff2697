"""The intervals of `compare`, on made-up trials whose true figures are known."""

import random
from dataclasses import replace
from math import sqrt
from statistics import mean, stdev

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.assignments.registry import parse_rubric
from harness.grading.comparison import figure_differences, points_difference
from harness.grading.results import score_part
from harness.languages.assembly.part import AssemblyPart
from harness.support.statistics import student_t_95, wilson_interval
from harness.trials.faults import Fault, FaultKind
from harness.trials.played import PlayedPart, Trial

RUBRIC = parse_rubric("")
FAILED = (Fault(FaultKind.UNFINISHED),)


def scored(lengths, static=100, rubric=RUBRIC, faults=FAILED):
    """A length of None is a failed trial."""
    trials = [Trial(0, faults) if each is None else Trial(0, (), each, 38) for each in lengths]
    return score_part(AssemblyPart("P1-2", "a.asm", "mips", "source", trials=trials, static=static), rubric)


def true_points(share, dynamic, penalty):
    """From the handout, for 100 instructions and 38 words."""
    performance = 15 * (2 - 100 / 110) + 25 * (2 - dynamic / 20195) + 10
    return 25 * share + max(0, performance) * max(0, 1 - penalty * (1 - share))


# A field of hardness h, from 0 to 1, takes the first program scale * (0.5 + h) instructions, and the other `ratio`
# times that, with noise. The first fails at random, and the other on the hardest fields.
SCENARIOS = {
    "a small gain": (18_000, 0.99, 0, 0, 10, 100),
    "few trials": (18_000, 0.9, 0, 0, 10, 6),
    "one fails some": (18_000, 0.9, 0, 0.04, 10, 150),
    "both fail some": (18_000, 0.9, 0.03, 0.03, 10, 150),
    "near the whole penalty": (18_000, 1, 0, 0.09, 10, 150),
    "near the floor": (61_000, 0.97, 0, 0, 10, 100),
    "no penalty, so that failing hard fields pays": (18_000, 1, 0, 0.2, 0, 100),
}


def coverage(scenario, runs):
    scale, ratio, first_fails, other_fails, penalty, count = SCENARIOS[scenario]
    rubric, chance = parse_rubric(f"[p1-2]\nfailure_penalty = {penalty}"), random.Random(scenario)
    truth = true_points(1 - other_fails, ratio * scale * (1 - other_fails / 2), penalty)
    truth -= true_points(1 - first_fails, scale, penalty)
    covered = 0
    for _ in range(runs):
        fields = [chance.random() for _ in range(count)]
        first = [None if chance.random() < first_fails else scale * (0.5 + each) for each in fields]
        other = [
            None if each > 1 - other_fails else ratio * scale * (0.5 + each) + chance.gauss(0, 500) for each in fields
        ]
        found = points_difference(scored(first, rubric=rubric), scored(other, rubric=rubric))
        assert found.low <= found.value <= found.high
        covered += found.low <= truth <= found.high
    return covered / runs


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_the_interval_of_the_points_holds_the_true_difference_about_95_times_in_100(scenario):
    assert 0.9 <= coverage(scenario, 120) < 1


def test_the_interval_of_a_mean_is_the_paired_t_interval():
    first, other = [100, 140, 90, 200, 170], [97, 131, 90, 180, 168]
    steps = [new - old for old, new in zip(first, other, strict=True)]
    margin = 2.7764 * stdev(steps) / sqrt(5)
    found = figure_differences(scored(first), scored(other))["dynamic"]
    assert found == pytest.approx((mean(steps), mean(steps) - margin, mean(steps) + margin), abs=0.02)


@pytest.mark.parametrize(("freedom", "table"), [(1, 12.706), (2, 4.303), (3, 3.182), (10, 2.228), (1000, 1.962)])
def test_students_t_agrees_with_the_tables(freedom, table):
    assert student_t_95(freedom) == pytest.approx(table, rel=0.002)


def test_one_field_that_only_one_solves_is_no_clear_difference_and_ten_are():
    def difference(failures):
        return points_difference(scored([9000] * 500), scored([None] * failures + [9000] * (500 - failures)))

    assert difference(1).low < difference(1).value < 0 < difference(1).high
    assert difference(10).high < 0


def test_the_interval_of_solved_games_reaches_wilsons_bound():
    def games(failures):
        trials = [Trial(0, FAILED)] * failures + [Trial(0)] * (100 - failures)
        return score_part(PlayedPart("P1-1", "a.c", "c", "source", trials=trials), RUBRIC)

    found = points_difference(games(0), games(20))
    assert (found.value, found.low) == pytest.approx((-5, -25 * wilson_interval(20, 100)[1]), abs=0.01)


def test_a_zeroed_version_leaves_only_the_others_uncertainty():
    lengths = list(range(10_000, 20_000, 100))
    sound, zeroed = scored(lengths), scored([None, *lengths[1:]], faults=(Fault(FaultKind.BAD_JUMP),))
    margin = 1.984 * stdev(lengths) / 10 * 25 / 20195
    lost = -sound.score.points
    assert points_difference(sound, zeroed) == pytest.approx((lost, lost - margin, lost + margin), abs=0.005)
    assert points_difference(zeroed, zeroed) == (0, 0, 0)


def test_two_versions_far_below_the_floor_do_not_differ():
    assert points_difference(scored([200_000, 201_000] * 5), scored([300_000, 303_000] * 5)) == (0, 0, 0)


def test_one_trial_gives_no_interval_for_what_depends_on_the_field():
    first, other = scored([9000]), scored([8000], static=99)
    assert points_difference(first, other)[1:] == (None, None)
    assert figure_differences(first, other)["static"] == (-1, -1, -1)


@given(st.lists(st.none() | st.integers(1, 90_000), min_size=1, max_size=30), st.integers(1, 400), st.integers(0, 12))
def test_the_points_behind_the_interval_are_the_points_of_the_grade(lengths, static, penalty):
    kind, part, score, *_ = scored(lengths, static, parse_rubric(f"[p1-2]\nfailure_penalty = {penalty}"))
    means = {name: score.figures[name] for name in kind.means if part.solved}
    assert kind.points_at(part, part.solved / len(lengths), means) == pytest.approx(score.points, abs=1e-8)


# Two lengths far apart would leave it open whether the true mean is below the floor, where size earns nothing.
@given(st.lists(st.integers(15_000, 20_000), min_size=2, max_size=30))
def test_a_change_in_size_alone_has_an_interval_of_no_width_above_the_floor(lengths):
    first = scored(lengths)
    found = points_difference(first, score_part(replace(first.part, static=99), RUBRIC))
    assert found.low == found.value == found.high == pytest.approx(15 / 110)
