"""The result in each platform's own format. None of them shows the seed."""

from collections.abc import Callable

from harness.model.result import Result
from harness.reports.platforms import autolab, ci, gradescope, prairielearn


def platform_text(platform: str, result: Result, visibility: str = "") -> str:
    """`visibility` is for Gradescope alone, and is empty unless staff chose one."""
    formats: dict[str, Callable[[Result], str]] = {
        "gradescope": lambda result: gradescope.report(result, visibility),
        "autolab": autolab.report,
        "prairielearn": prairielearn.report,
        "github": ci.github_summary,
        "junit": ci.junit_xml,
    }
    return formats[platform](result)
