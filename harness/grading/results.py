"""From a solver to a result. Measuring runs the program; scoring is pure arithmetic, so new points need no new run."""

from collections.abc import Iterable
from dataclasses import replace

from harness.model.parts import Diagnostic, Part, Solver
from harness.model.plan import Plan
from harness.model.result import Result, ScoredPart
from harness.model.rubric import Rubric
from harness.model.scores import Score
from harness.model.settings import Keep, Settings
from harness.support.errors import OUT_OF_MEMORY, GraderError
from harness.support.languages import LANGUAGE_NAMES

# These keep a page under 5 MB. Tracing is most of the time that a page takes, and a class has thousands of pages.
STEPS_ON_A_PAGE, STEPS_IN_FEEDBACK = 120_000, 12_000


def measure(solver: Solver, plan: Plan, with_profile: bool = False) -> Part:
    """Builds and runs the solver. If the grader fails, the part comes back not graded, and nothing is raised."""
    kind = plan.rubric.kind(solver.part)
    try:
        part = kind.measure(solver, plan.for_a_part)
        if with_profile:
            kind.add_profile(part, plan.for_a_part)
    except (GraderError, OSError, MemoryError) as error:
        part = kind.new_part(solver, grader_failure=OUT_OF_MEMORY if isinstance(error, MemoryError) else str(error))
    if part.has("error") and not part.ran:
        from harness.support.source_signs import wrong_language

        if cause := wrong_language(part.source, part.language):
            part.diagnostics = [Diagnostic("error", cause)]
    return part


def examined(result: Result, steps: int = STEPS_ON_A_PAGE) -> Result:
    """The result with the traces and costs that pages show. It plays the shown trials again, so no report has to."""
    settings = Settings(result.rubric.rules, result.rubric.limits, Keep.WHOLE_TRIALS)
    parts = [each._replace(details=each.kind.details(each.part, each.score, settings, steps)) for each in result.parts]
    return replace(result, parts=parts)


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
