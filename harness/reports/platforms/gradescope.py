"""Gradescope's results.json."""

import json
from typing import Any

from harness.model.parts import GRADED, NOT_GRADED
from harness.model.scores import Result
from harness.reports.platforms.sections import (
    deduction_sections,
    headline,
    ranked_rows,
    ranked_value,
    rounded,
    sections,
    without_style,
)


def report(result: Result, visibility: str) -> str:
    result = without_style(result)
    # Gradescope adds up whatever scores it finds, so an incomplete grading carries none.
    is_graded = result.points is not None
    tests = [
        {
            "name": section.name,
            **({"score": section.points, "max_score": section.max_points} if is_graded else {}),
            "status": "passed" if section.passed else "failed",
            "output": section.text,
            "visibility": visibility,
        }
        for section in (*sections(result), *deduction_sections(result))
    ]
    # The top-level output is not known to obey the visibility, so it gives no total away.
    output = headline(result) if visibility == "visible" or not is_graded else "Your submission was graded."
    document: dict[str, Any] = {
        **({"score": rounded(result.points)} if is_graded else {}),
        "output": output,
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "visibility": visibility,
        "stdout_visibility": "hidden",
        "extra_data": {"status": GRADED if is_graded else NOT_GRADED},
        "tests": tests,
        "leaderboard": [
            {"name": row.title.capitalize(), "value": ranked_value(row), "order": "asc"} for row in ranked_rows(result)
        ],
    }
    return json.dumps(document, indent=1) + "\n"
