"""The summary of a step in GitHub Actions, in Markdown. The workflow reads the verdict from its first line."""

from textwrap import indent

from harness.model.scores import Result
from harness.reports.platforms.sections import headline, sections


def report(result: Result) -> str:
    parts = sections(result)
    verdict = "not graded" if result.points is None else "passed" if all(part.passed for part in parts) else "failed"
    # Indented text is a block of code, in which nothing is markup.
    blocks = [f"### {part.name}\n\n{indent(part.text, '    ')}" for part in parts]
    return "\n\n".join([f"## msweep: {verdict}", indent(headline(result), "    "), *blocks]) + "\n"
