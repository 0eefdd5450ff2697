"""The report of `msweep check`."""

from collections.abc import Sequence
from dataclasses import replace

from harness.model.result import Result
from harness.model.rubric import Rubric
from harness.rehearsal.findings import Finding, Rehearsal, plan_for
from harness.reports.as_text import grade_text, part_lines
from harness.reports.excerpts import indented, wrapped
from harness.reports.view import views_of, without_layers
from harness.style.findings import with_findings
from harness.support.terminal import Paint
from harness.support.text import one_line, plural


def findings_text(rehearsal: Rehearsal, rubric: Rubric, rubric_file: str, paint: Paint) -> str:
    lines = [paint(one_line(f"{rehearsal.kind.name} ({rehearsal.kind.file})"), "bold")]
    for finding in rehearsal.findings:
        lines += indented(_sentence_lines(finding, paint))
        if finding.evidence:
            view = views_of(Result(plan_for(rubric).rubric, [finding.evidence], rubric_file))[0]
            lines += indented(indented(part_lines(view, paint)))
    return "\n".join([*lines, ""])


def _sentence_lines(finding: Finding, paint: Paint) -> list[str]:
    first, *others = wrapped(f"{'PROBLEM: ' * finding.is_problem}{finding.sentence}")
    return [paint(first, "red" if finding.is_problem else ""), *indented(others)]


def sample_result(rehearsals: Sequence[Rehearsal], rubric: Rubric) -> Result:
    """The samples as one student's work, under the names that students hand in."""
    samples = [
        each.sample._replace(part=replace(each.sample.part, file=each.kind.file)) for each in rehearsals if each.sample
    ]
    return without_layers(with_findings(Result(plan_for(rubric).rubric, samples)))


def feedback_text(sample: Result, paint: Paint) -> str:
    heading = "The feedback that a student would get for the starter, or for the reference where there is none:"
    return "\n".join([paint(heading, "bold"), "", *indented(grade_text(sample, paint).split("\n"))])


def problems_in(rehearsals: Sequence[Rehearsal]) -> int:
    return sum(finding.is_problem for each in rehearsals for finding in each.findings)


def verdict_text(rehearsals: Sequence[Rehearsal], rubric: Rubric) -> str:
    name = one_line(rubric.assignment.name)
    if parts := [each.kind.name for each in rehearsals if problems_in([each])]:
        return f"{name} has {plural(problems_in(rehearsals), 'problem')}, in {one_line(' and '.join(parts))}."
    return f"{name} is ready."
