import re
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

import harness
from harness.assignments.registry import parse_rubric
from harness.grading.results import score_part, score_parts
from harness.languages.assembly.part import AssemblyPart
from harness.model.late import Lateness
from harness.model.parts import Diagnostic
from harness.model.result import deductions_from
from harness.reports.formulas import shown_deductions
from harness.trials.faults import Fault, FaultKind
from harness.trials.played import PlayedPart, Trial
from tests.classes import BASELINE, ONE_SQUARE, write_tree
from tests.support import FIXTURES, msweep


def assembly(static=110, dynamic=20195, storage=38, failures=(), trials=100):
    solved = [Trial(0, (), dynamic, 20, storage - 21, 1)] * (trials - len(failures))
    failed = [Trial(0, (Fault(FaultKind(kind)),), 5, 1, 1, 0) for kind in failures]
    return AssemblyPart("P1-2", "P1-2.asm", "mips", static=static, trials=solved + failed)


def score_of(part, rubric):
    return score_part(part, rubric).score


def points(part, rubric=""):
    return score_of(part, parse_rubric(rubric)).points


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
    for failed, means in ((50, (20195, 38)), (100, (None, None))):
        figures = score_of(assembly(failures=["overwrite"] * failed), parse_rubric("")).figures
        assert (figures["dynamic"], figures["storage"]) == means


def test_a_simulator_fault_shows_what_fixing_it_would_earn():
    score = score_of(assembly(failures=["wrong-flag", "unaligned", "step-limit"]), parse_rubric(""))
    assert (score.points, score.zeroed_by, score.if_fixed) == (0, "unaligned", 69.75)


def test_the_rubric_can_choose_the_other_readings():
    assert points(assembly(failures=["unaligned"]), '[p1-2]\nsimulator_fault = "fail-trial"') == 69.75
    assert points(assembly(failures=["overwrite"]), '[p1-2]\noverwrite = "zero-part"') == 0


def test_c_earns_its_share_less_a_tenth_for_any_warning():
    part = PlayedPart(
        "P1-1", "P1-1.c", "c", trials=[Trial(0)] * 80 + [Trial(0, (Fault(FaultKind.OUT_OF_BOUNDS),))] * 20
    )
    part.diagnostics = [Diagnostic("note", "")]
    assert points(part) == 20
    part.diagnostics = [Diagnostic("warning", "")] * 3
    assert points(part) == 18


def test_style_points_are_reserved_but_not_given():
    score = score_of(assembly(), parse_rubric("[p1-2]\ncorrect_points = 20\nstyle_points = 5"))
    assert (score.points, score.max_points) == (70, 75)


def test_a_part_that_was_not_graded_is_never_a_zero():
    result = score_parts(
        [PlayedPart("P1-1", "P1-1.c", "c", grader_failure="no compiler"), assembly()], parse_rubric("")
    )
    assert (result.parts[0].score.points, result.points, result.max_points, result.exit_status) == (None, None, 100, 3)


@given(st.integers(1, 500), st.integers(1, 10**6), st.integers(21, 300), st.integers(0, 99))
def test_rows_add_up_and_a_further_failure_never_helps(static, dynamic, storage, failed):
    score = score_of(assembly(static, dynamic, storage, ["wrong-flag"] * failed), parse_rubric(""))
    assert sum(row.points for row in score.categories) == pytest.approx(score.points, abs=1e-8)
    assert 0 <= points(assembly(static, dynamic, storage, ["wrong-flag"] * (failed + 1))) <= score.points


def test_the_cap_is_shown_in_text_json_and_the_page(in_tmp_path):
    write_tree(in_tmp_path, {"msweep.toml": "cap = 60\ntrials = 2\nseed = 1", "P1-2.asm": BASELINE})
    document = harness.grade("P1-2.asm", rubric="msweep.toml")
    [cap], [part] = document["deductions"], document["parts"]
    assert (document["score"], document["max_score"], cap["name"]) == (60, 60, "cap")
    assert part["score"] + cap["score"] == pytest.approx(60)
    text = msweep("grade", "P1-2.asm", "--html", "page.html").stdout
    assert f"Cap: {cap['score']:.2f}. The total is capped at 60.\nTotal: 60.00 / 60" in text
    assert "The total is capped at 60." in (in_tmp_path / "page.html").read_text()


def test_a_late_part_pays_on_what_the_cap_leaves_of_it():
    points, rubric, late = {"P1-1": 25, "P1-2": 100}, parse_rubric("cap = 100"), Lateness(1, 10, "Late.")
    cap, alone = deductions_from(points, rubric, {"P1-1": Lateness(), "P1-2": late})
    assert (cap.points, alone.points, alone.sentence) == (-25, -7.5, "P1-2: Late.")
    assert [each.points for each in deductions_from(points, rubric, {"P1-1": late})] == [-25, 0]
    _, both = deductions_from(points, rubric, dict.fromkeys(points, late))
    assert (both.points, both.sentence) == (-10, "Late.")
    assert [each.points for each in deductions_from({"P1-1": 0}, rubric, {"P1-1": late})] == [0]


def test_a_total_below_the_cap_is_left_alone():
    result = score_parts([assembly()], parse_rubric("cap = 75"))
    assert (result.points, result.max_points, result.deductions) == (75, 75, [])


@given(st.integers(1, 500), st.integers(0, 7), st.floats(0.01, 150), st.floats(0.01, 100))
def test_the_parts_and_deductions_as_shown_add_up_to_the_total_as_shown(static, games, cap, percent):
    failed = Trial(0, (Fault(FaultKind.CRASH),))
    solver = PlayedPart("P1-1", "P1-1.c", "c", trials=[Trial(0)] * games + [failed] * (7 - games))
    result = score_parts([solver, assembly(static)], parse_rubric(f"cap = {cap}"))
    result.lateness = {"P1-1": Lateness(1, percent, ""), "P1-2": Lateness(2, percent / 2, "")}
    rows = [*(each.score.points for each in result.parts), *(each.points for each in shown_deductions(result))]
    assert sum(Decimal(f"{row:.2f}") for row in rows) == Decimal(f"{result.points:.2f}")


@pytest.mark.parametrize(("allowed", "other"), [("P1-1.c", "P1-1.py"), ("P1-1.py", "P1-1.c")])
def test_only_the_allowed_language_is_graded(in_tmp_path, allowed, other):
    language = "c" if allowed.endswith(".c") else "python"
    files = {"work/P1-1.c": ONE_SQUARE, "work/P1-1.py": (FIXTURES / "solvers/one_square.py").read_text()}
    write_tree(in_tmp_path, {"only.toml": f'trials = 1\nseed = 1\n[p1-1]\nlanguages = ["{language}"]', **files})
    for names in (["work"], [f"work/{allowed}", f"work/{other}"], [f"work/{other}", f"work/{allowed}"]):
        [part] = harness.grade(*names, rubric="only.toml")["parts"]
        assert (part["language"], part["score"]) == (language, 25)
    [part] = harness.grade(f"work/{other}", rubric="only.toml")["parts"]
    assert (part["status"], part["score"]) == ("graded", 0)
    assert re.fullmatch(
        "P1-1 must be written in (C|Python), and this file is (C|Python)", part["diagnostics"][0]["message"]
    )
    assert harness.play(f"work/{other}", rubric="only.toml")["parts"][0]["solved"] == 1


def test_a_missing_part_keeps_its_own_reason_whatever_the_languages():
    rubric = parse_rubric('[p1-1]\nlanguages = ["python"]')
    scored = score_part(rubric.kind("P1-1").unusable_part("no file was submitted"), rubric)
    assert scored.part.diagnostics[0].message == "no file was submitted"
