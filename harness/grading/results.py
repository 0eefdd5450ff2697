"""From a solver to a result. Measuring runs the program; scoring is pure arithmetic, so new points need no new run."""

from collections.abc import Iterable
from dataclasses import replace

from harness.model.parts import Part, Solver
from harness.model.plan import Plan
from harness.model.rubric import Rubric
from harness.model.scores import Result, Score, ScoredPart
from harness.support.errors import OUT_OF_MEMORY, GraderError
from harness.support.languages import LANGUAGE_NAMES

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


def score_parts(parts: Iterable[Part], rubric: Rubric, rubric_file: str = "") -> Result:
    return Result(rubric, [score_part(part, rubric) for part in parts], rubric_file)


def score_part(part: Part, rubric: Rubric) -> ScoredPart:
    kind = rubric.kind(part.name)
    if part.has_program and kind.refuses(part.language):
        allowed = " or ".join(LANGUAGE_NAMES[each] for each in kind.allowed_languages)
        reason = f"{kind.name} must be written in {allowed}, and this file is {LANGUAGE_NAMES[part.language]}"
        part = kind.unusable_part(reason, part.file, part.language)
    score = kind.score(part)
    if part.grader_failure or score.points is None:
        return ScoredPart(kind, part, Score(None, score.max_points))
    reruns = []
    for rerun in kind.reruns:
        points = kind.score(part.reruns[rerun.name]).points if rerun.name in part.reruns else None
        if points is not None and (points > score.points or (rerun.matters_if_lower and points < score.points)):
            reruns.append((rerun, points))
    return ScoredPart(kind, part, score._replace(reruns=tuple(reruns)))
