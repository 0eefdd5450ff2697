"""The result of a grading step in GitHub Actions, before it is put into base64."""

import json

from harness.model.scores import Result
from harness.reports.formulas import deduction_lines
from harness.reports.platforms.sections import Section, sections, shares_of_total


def _status(part: Section) -> str:
    return "error" if part.points is None else "pass" if part.passed else "fail"


def report(result: Result) -> str:
    parts = sections(result)
    is_graded = result.points is not None
    document = {
        "version": 1,
        "status": "error" if not is_graded else "pass" if all(part.passed for part in parts) else "fail",
        # The reporter ignores a step without a maximum, so that no zero is recorded.
        "max_score": result.max_points if is_graded else 0,
        "tests": [
            {
                "name": part.name,
                "status": _status(part),
                "score": share if is_graded else 0,
                "message": part.verdict,
                # The only key that the reporter prints whatever the status.
                "test_code": "\n".join([part.text, *deduction_lines(result)]),
                "filename": part.file,
                "line_no": 0,
                "duration": 0,
            }
            for part, share in zip(parts, shares_of_total(result), strict=True)
        ],
    }
    return json.dumps(document) + "\n"
