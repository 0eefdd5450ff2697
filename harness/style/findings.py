"""The findings on a source, a part or a whole result."""

from collections.abc import Iterable
from dataclasses import replace
from importlib import import_module

from harness.model.kind import Kind
from harness.model.parts import Part
from harness.model.scores import Result, ScoredPart
from harness.model.style import HEADER, Finding
from harness.style.checks import all_findings
from harness.style.outline import Outline
from harness.support.languages import language_of


def with_findings(result: Result) -> Result:
    return replace(result, parts=[each._replace(style=_unanswered(each)) for each in result.parts])


def _unanswered(scored: ScoredPart) -> tuple[Finding, ...]:
    """One that staff have made a mark of is no longer free of cost, and is shown as that mark."""
    found = part_findings(scored.kind, scored.part)
    return tuple(each for each in found if not any(mark.answers(each) for mark in scored.marks))


def part_findings(kind: Kind, part: Part) -> tuple[Finding, ...]:
    """In the order of their lines, with those that only this kind has."""
    if not part.source.strip():
        return ()
    starters = [text for name, text in kind.starter_files().items() if language_of(name) == part.language]
    found = [*source_findings(part.source, part.language, starters), *kind.style_findings(part.source)]
    return _in_order(each for each in found if each.item != HEADER or kind.expects_header(part.source))


def source_findings(source: str, language: str, starters: Iterable[str] = ()) -> tuple[Finding, ...]:
    """The texts have LF line ends. They need not build."""
    reader = import_module(f"harness.style.{language}")
    outline: Outline = reader.outline_of(reader.lines_of(source))
    return _in_order(all_findings(outline, [line for text in starters for line in reader.lines_of(text)]))


def _in_order(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    return tuple(sorted(findings, key=lambda finding: finding.first_line))
