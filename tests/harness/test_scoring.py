import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.assignments.registry import parse_rubric
from harness.grading.scoring import score_part, score_parts
from harness.model.faults import Diagnostic, Fault
from harness.model.parts import Part, Trial


def assembly(static=110, dynamic=20195, storage=38, failures=(), trials=100):
    solved = [Trial(0, (), dynamic, 20, storage - 21, 1)] * (trials - len(failures))
    failed = [Trial(0, (Fault(kind),), 5, 1, 1, 0) for kind in failures]
    return Part("P1-2", "P1-2.asm", "mips", static=static, trials=solved + failed)


def points(part, rubric=""):
    return score_part(part, parse_rubric(rubric)).points


@pytest.mark.parametrize(
    ("part", "expected"),
    [
        (assembly(), 75),
        # 25 + 15 * 1.5 + 25 * 1.8 + 10 * 1.5
        (assembly(55, 4039, 19), 107.5),
        # Static earns -15, which the others must make up: 25 + (-15 + 25 + 10).
        (assembly(static=330), 45),
        # -15 - 25 + 10 is below the floor.
        (assembly(330, 60585), 25),
        # 25 * 0.99 + 50 * 0.9, and so on.
        (assembly(failures=["wrong-flag"]), 69.75),
        (assembly(failures=["overwrite"] * 9), 27.75),
        (assembly(failures=["unfinished"] * 10), 22.5),
        (assembly(failures=["unfinished"] * 60), 10),
        (assembly(failures=["unfinished"] * 10, trials=1000), 69.75),
        (assembly(failures=["unfinished"] * 100), 0),
        (assembly(failures=["unaligned"]), 0),
        (assembly(failures=["out-of-bounds"]), 0),
    ],
)
def test_worked_numbers(part, expected):
    assert points(part) == expected


def test_means_leave_out_failed_trials_and_are_null_without_a_solved_one():
    assert score_part(assembly(failures=["overwrite"] * 50), parse_rubric(""))[3:5] == (20195, 38)
    assert score_part(assembly(failures=["overwrite"] * 100), parse_rubric(""))[3:5] == (None, None)


def test_a_simulator_fault_shows_what_fixing_it_would_earn():
    score = score_part(assembly(failures=["wrong-flag", "unaligned", "step-limit"]), parse_rubric(""))
    assert (score.points, score.zeroed_by, score.if_fixed) == (0, "unaligned", 69.75)


def test_the_rubric_can_choose_the_other_readings():
    assert points(assembly(failures=["unaligned"]), '[p1-2]\nsimulator_fault = "fail-trial"') == 69.75
    assert points(assembly(failures=["overwrite"]), '[p1-2]\noverwrite = "zero-part"') == 0


def test_c_earns_its_share_less_a_tenth_for_any_warning():
    part = Part("P1-1", "P1-1.c", "c", trials=[Trial(0)] * 80 + [Trial(0, (Fault("out-of-bounds"),))] * 20)
    part.diagnostics = [Diagnostic("note", "")]
    assert points(part) == 20
    part.diagnostics = [Diagnostic("warning", "")] * 3
    assert points(part) == 18


def test_style_points_are_reserved_but_not_given():
    score = score_part(assembly(), parse_rubric("[p1-2]\ncorrect_points = 20\nstyle_points = 5"))
    assert (score.points, score.max_points) == (70, 75)


def test_a_part_that_was_not_graded_is_never_a_zero():
    result = score_parts([Part("P1-1", "P1-1.c", "c", grader_failure="no compiler"), assembly()], parse_rubric(""))
    assert (result.parts[0].score.points, result.points, result.max_points, result.exit_status) == (None, None, 100, 3)


@given(st.integers(1, 500), st.integers(1, 10**6), st.integers(21, 300), st.integers(0, 99))
def test_rows_add_up_and_a_further_failure_never_helps(static, dynamic, storage, failed):
    score = score_part(assembly(static, dynamic, storage, ["wrong-flag"] * failed), parse_rubric(""))
    assert sum(row.points for row in score.categories) == pytest.approx(score.points, abs=1e-8)
    assert 0 <= points(assembly(static, dynamic, storage, ["wrong-flag"] * (failed + 1))) <= score.points
