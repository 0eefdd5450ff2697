"""Measuring a solver, and examining a result for the pages that will show it."""

from dataclasses import replace

from harness.model.parts import Part, Solver
from harness.model.plan import Plan
from harness.model.scores import Result
from harness.support.errors import OUT_OF_MEMORY, GraderError

# These keep a page under 5 MB. Tracing is most of the time that a page takes, and a class has thousands of pages.
STEPS_ON_A_PAGE, STEPS_IN_FEEDBACK = 120_000, 12_000


def measure(solver: Solver, plan: Plan, with_profile: bool = False) -> Part:
    """Never raises for a failure of the grader: the part is then not graded."""
    kind = plan.rubric.kind(solver.part)
    try:
        part = kind.measure(solver, plan)
        if with_profile:
            kind.add_profile(part, plan)
    except (GraderError, OSError, MemoryError) as error:
        part = kind.new_part(solver, grader_failure=OUT_OF_MEMORY if isinstance(error, MemoryError) else str(error))
    return part


def examined(result: Result, steps: int = STEPS_ON_A_PAGE) -> Result:
    """With the traces and costs that pages show. This plays the shown trials again, so that no report has to."""
    return replace(result, parts=[each.kind.examined(each, result.rubric, steps) for each in result.parts])
