"""Gradescope's results.json."""

import json
from typing import Any

from harness.model.parts import GRADED, NOT_GRADED
from harness.model.result import Result
from harness.reports.platforms.sections import (
    Section,
    build_sections,
    case_sections,
    deduction_sections,
    headline,
    practice_sections,
    ranked_rows,
    ranked_value,
    rounded,
    score_sections,
    secret_parts,
    without_style,
)
from harness.reports.view import views_of


def _besides(cases: list[Section], part: Section) -> Section:
    """The part with the points that its cases do not carry, such as those for a clean build."""
    if not cases:
        return part
    return part._replace(
        points=rounded((part.points or 0) - sum(each.points or 0 for each in cases)),
        max_points=rounded(part.max_points - sum(each.max_points for each in cases)) or 0,
    )


def report(result: Result, chosen_visibility: str) -> str:
    """Unless staff chose one visibility for all, practice is shown at once and a secret score after the due date."""
    result = without_style(result)
    # Any score would be recorded as the grade, so an incomplete grading carries none. That makes it a failed run.
    is_graded, practice = result.points is not None, practice_sections(result)
    secret, history = secret_parts(result), result.history
    views = {view.part.name: view for view in views_of(result)}
    cases = {name: case_sections(view) for name, view in views.items()}
    secret |= {name for name, own in cases.items() if any(is_hidden for _, is_hidden in own)}
    visibility = chosen_visibility or ("after_due_date" if secret else "visible")

    def test(section: Section, shown: str) -> dict[str, Any]:
        return {
            "name": section.name,
            **({"score": section.points, "max_score": section.max_points} if is_graded else {}),
            "status": "passed" if section.passed else "failed",
            "output": section.text,
            "visibility": shown,
        }

    at_once = chosen_visibility or "visible"
    tests = []
    for part in score_sections(result, with_figures=visibility != "visible"):
        own, shown = cases[part.name], visibility if part.name in secret else at_once
        tests.append(test(_besides([case for case, _ in own], part), shown))
        tests += (test(each, at_once) for each in build_sections(views[part.name]) if own and shown != at_once)
        tests += (test(case, visibility if is_hidden else at_once) for case, is_hidden in own)
    tests += [
        *(
            test(Section(f"{name}, earlier file", "", 0, 0, True, note, note), visibility)
            for name, note in history.notes.items()
        ),
        *(test(each, visibility) for each in deduction_sections(result)),
        *(test(each._replace(name=f"{each.name}, practice", points=0, max_points=0), at_once) for each in practice),
    ]
    # The top-level output is not known to obey the visibility, so it gives no total away.
    output = headline(result) if visibility == "visible" or not is_graded else "Your submission was graded."
    if is_graded and visibility != at_once:
        output += " Its score is shown after the due date."
    document: dict[str, Any] = {
        **({"score": rounded(result.points)} if is_graded else {}),
        "output": "\n".join([output, *history.remarks]),
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "visibility": visibility,
        "stdout_visibility": "hidden",
        "extra_data": {
            "status": GRADED if is_graded else NOT_GRADED,
            **({"history": history.kept} if history.kept else {}),
        },
        "tests": tests,
        "leaderboard": [
            {"name": row.title.capitalize(), "value": ranked_value(row), "order": "asc"} for row in ranked_rows(result)
        ],
    }
    return json.dumps(document, indent=1) + "\n"
