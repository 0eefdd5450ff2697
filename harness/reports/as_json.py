"""The JSON of `run` and `grade`. Outside scripts read it: keys may be added, never changed."""

import json
from collections.abc import Iterable, Iterator
from itertools import islice

from harness.model.parts import Diagnostic
from harness.model.result import Result
from harness.reports.view import Json, View, views_of

FORMAT = 1
_TRIALS_A_CHUNK = 1000
# Scripts count on these keys, which are null where they do not apply.
FIGURES_OF_EVERY_PART = ("static", "dynamic", "storage")


def json_chunks(result: Result, in_full: bool = False, more_keys: Iterable[str] = ()) -> Iterator[str]:
    """The text of `result_json`, with only a few trials in memory at a time."""
    yield f'{json.dumps(_heading(result))[:-1]}, "parts": ['
    for number, view in enumerate(views_of(result)):
        yield f'{", " if number else ""}{json.dumps(_part(view))[:-1]}, "trials": ['
        trials, separator = view.trials_json(in_full), ""
        while batch := list(islice(trials, _TRIALS_A_CHUNK)):
            yield separator + json.dumps(batch, check_circular=False)[1:-1]
            separator = ", "
        yield "]}"
    yield "]"
    yield from more_keys
    yield "}\n"


def result_json(result: Result, in_full: bool = False) -> Json:
    parts = [{**_part(view), "trials": list(view.trials_json(in_full))} for view in views_of(result)]
    return {**_heading(result), "parts": parts}


def _heading(result: Result) -> Json:
    return {
        "format": FORMAT,
        "rules": result.rubric.rules,
        "puzzle": result.rubric.puzzle.name,
        "seed": result.rubric.seed,
        "rubric": result.rubric_file or None,
        "score": result.points,
        "max_score": result.max_points,
        # They and the parts add up to the score.
        "deductions": [
            {"name": each.key, "score": each.points, "message": each.sentence} for each in result.deductions
        ],
    }


def diagnostic_json(diagnostic: Diagnostic) -> Json:
    kind, message, line, column, _, tip, _ = diagnostic
    return {"kind": kind, "line": line, "column": column, "message": f"{message}; {tip}" if tip else message}


def _part(view: View) -> Json:
    part, score = view.part, view.score
    found: Json = {
        "part": part.name,
        "file": part.file,
        "language": part.language,
        "status": part.status,
        "score": score.points,
        "max_score": score.max_points,
        "solved": score.figures.get("solved") or 0,
        **{key: score.figures.get(key) for key in FIGURES_OF_EVERY_PART},
        "categories": [
            {
                "name": row.key,
                "score": row.points,
                "max_score": row.max_points,
                "value": row.value,
                "baseline": row.baseline,
            }
            for row in score.categories
        ],
        "diagnostics": list(map(diagnostic_json, part.diagnostics)),
        "suspects": [each._asdict() for each in part.suspects or ()],
    }
    if view.findings is not None:
        found["style_findings"] = [each._asdict() for each in view.findings]
    if part.grader_failure:
        found["message"] = part.grader_failure
    if score.if_fixed is not None:
        found["score_if_fixed"] = score.if_fixed
    if score.reruns:
        found["other_scores"] = {rerun.name: points for rerun, points in score.reruns}
    if part.compiler:
        found["compiler"] = part.compiler
    if part.confinement:
        found["sandbox"] = {"active": list(part.confinement.active), "missing": list(part.confinement.missing)}
    return found | view.json()
