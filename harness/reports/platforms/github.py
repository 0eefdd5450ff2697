"""The result of a grading step of GitHub Classroom, before it is put into base64."""

import json

from harness.model.scores import Result
from harness.reports.platforms.sections import Section, sections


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
                "score": part.points if is_graded else 0,
                "message": part.verdict,
                # The only key that the reporter prints whatever the status.
                "test_code": part.text,
                "filename": part.file,
                "line_no": 0,
                "duration": 0,
            }
            for part in parts
        ],
    }
    return json.dumps(document) + "\n"
