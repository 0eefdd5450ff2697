"""Grading in the test's own process."""

from harness.assignments.registry import parse_rubric
from harness.grading.results import measure, score_parts
from harness.intake.solvers import find_solver, solver_from_text
from harness.model.plan import make_plan

QUICK_LIMITS = "[limits]\ncpu_seconds = 0.25\nmemory_mib = 128\noutput_kib = 64\ncompiler_mib = 256\n"


def graded(file, source=None, rubric="", trials=1, seed=1, fields=(), rules=None, profile=False, **settings):
    """The result for a file, or for `source` under that name."""
    plan = make_plan(parse_rubric(rubric), rules, trials, None if fields else seed, fields)._replace(**settings)
    solver = find_solver(str(file), plan.rubric) if source is None else solver_from_text(file, source, plan.rubric)
    return score_parts([measure(solver, plan, profile)], plan.rubric)


def part_of(*arguments, **settings):
    part = graded(*arguments, **settings).parts[0].part
    assert not part.grader_failure
    return part


def output_of(trial):
    return "".join(printed.text for printed in trial.replay.printed)
