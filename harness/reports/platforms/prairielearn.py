"""The results.json of PrairieLearn's external graders."""

import json
from typing import Any

from harness.model.result import Result
from harness.reports.platforms.sections import NOT_GRADED_MESSAGE, deduction_sections, headline, sections, without_style


def report(result: Result) -> str:
    result = without_style(result)
    parts = sections(result)
    document: dict[str, Any]
    if result.points is None:
        output = "\n\n".join(part.text for part in parts)
        document = {"gradable": False, "format_errors": [NOT_GRADED_MESSAGE], "output": output}
        return json.dumps(document, indent=1) + "\n"
    # PrairieLearn multiplies the fraction by all of the question's automatic points, and knows no extra credit.
    fraction = min(1.0, result.points / result.max_points) if result.max_points else 0.0
    document = {
        "gradable": any(each.part.has_program for each in result.parts),
        "score": round(fraction, 6),
        "message": headline(result),
        "tests": [
            {
                "name": part.name,
                "points": part.points,
                "max_points": part.max_points,
                "message": part.verdict,
                "output": part.text,
            }
            for part in (*parts, *deduction_sections(result))
        ],
    }
    if not document["gradable"]:
        document["format_errors"] = [part.text for part in parts]
    return json.dumps(document, indent=1) + "\n"
