"""The result for continuous integration: GitHub Actions, and JUnit XML."""

from textwrap import indent
from xml.etree import ElementTree

from harness.model.result import Result
from harness.reports.platforms.sections import headline, sections


def github_summary(result: Result) -> str:
    """The summary of a step in GitHub Actions, in Markdown. The workflow reads the verdict from its first line."""
    parts = sections(result)
    verdict = "not graded" if result.points is None else "passed" if all(part.passed for part in parts) else "failed"
    # Indented text is a block of code, in which nothing is markup.
    blocks = [f"### {part.name}\n\n{indent(part.text, '    ')}" for part in parts]
    return "\n\n".join([f"## msweep: {verdict}", indent(headline(result), "    "), *blocks]) + "\n"


def junit_xml(result: Result) -> str:
    """A test case for each part, with the points in its text."""
    parts = sections(result)
    errors = sum(part.points is None for part in parts)
    failures = sum(not part.passed for part in parts) - errors
    counts = {"name": "msweep", "tests": str(len(parts)), "failures": str(failures), "errors": str(errors), "time": "0"}
    root = ElementTree.Element("testsuites", counts)
    suite = ElementTree.SubElement(root, "testsuite", counts)
    for part in parts:
        case = ElementTree.SubElement(suite, "testcase", name=part.name, classname="msweep", file=part.file, time="0")
        if part.passed:
            detail = ElementTree.SubElement(case, "system-out")
        elif part.points is None:
            detail = ElementTree.SubElement(case, "error", message=part.verdict, type="not-graded")
        else:
            detail = ElementTree.SubElement(case, "failure", message=part.verdict, type="failed")
        detail.text = part.text
    ElementTree.indent(root)
    document: bytes = ElementTree.tostring(root, "us-ascii")
    return f"{document.decode()}\n"
