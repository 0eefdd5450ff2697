"""From measurements and a rubric to points. Pure arithmetic, so a change of points needs no replay."""

from collections.abc import Iterable

from harness.model.parts import Part
from harness.model.rubric import Rubric
from harness.model.scores import Result, Score, ScoredPart
from harness.support.languages import LANGUAGE_NAMES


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
