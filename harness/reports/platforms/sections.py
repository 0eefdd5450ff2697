"""What all platforms show of a part, in a bounded size."""

import json
from dataclasses import replace
from typing import NamedTuple

from harness.model.late import Lateness
from harness.model.parts import CheckedPart
from harness.model.practice import PractisedResult
from harness.model.result import Result, ScoredPart
from harness.model.scores import STYLE, Category
from harness.reports import wording
from harness.reports.as_text import build_lines, part_lines
from harness.reports.formulas import deduction_lines, shown_deductions
from harness.reports.view import View, views_of
from harness.support.terminal import plain
from harness.support.text import one_line, plural, printable

NOT_GRADED_MESSAGE = "Not graded, and this is not a zero. Submit again, or tell the course staff."

_SECRET = "The fields that grade stay secret."

# In bytes once escaped for JSON. Most platforms take about 1 MB for the whole result.
_LARGEST_TEXT, _LARGEST_CASE = 16_000, 4_000
_LONGEST_LINE = 400


class Section(NamedTuple):
    name: str
    file: str
    # None if the part is not graded.
    points: float | None
    max_points: float
    passed: bool
    verdict: str
    # Shows one failing field at most.
    text: str


def sections(result: Result) -> list[Section]:
    """One for each part. Of secret fields they give the verdict, and the rest of the text is from practice."""
    practice = {each.name: f"\n\n{each.text}" for each in practice_sections(result)}
    return [
        _section(view, _secret_text(view) + practice.get(view.part.name, ""))
        if _is_secret(view)
        else _section(view, _text(view))
        for view in views_of(result)
    ]


def score_sections(result: Result, with_figures: bool) -> list[Section]:
    """The scores, for a platform that shows practice apart. A program could spell out a field in its figures."""
    return [
        _section(view, _secret_text(view, with_figures) if _is_secret(view) else _text(view))
        for view in views_of(result)
    ]


def practice_sections(result: Result) -> list[Section]:
    if not isinstance(result, PractisedResult):
        return []
    title = f"On {plural(result.practice.rubric.trials, 'practice field')}, whose points do not count:"
    return [_section(view, f"{title}\n{_text(view)}") for view in views_of(result.practice) if _was_played(view)]


def case_sections(view: View) -> list[tuple[Section, bool]]:
    """A section for each written case of a teacher's part, and whether it is hidden. Secret fields have none."""
    part, found = view.part, []
    if not isinstance(part, CheckedPart) or _is_secret(view) or view.score.points is None:
        return []
    for name, most in view.kind.points_by_case(part).items():
        verdict, *more = (check for check in part.checks if check.name == name)
        alone = type(view)(view.scored._replace(part=replace(part, checks=[verdict, *more])), view.result)
        text = _bounded(alone.failure_lines(plain, True), _LARGEST_CASE).strip() or "Passed."
        points = round(most, 4)
        section = Section(f"{part.name}: {name}", "", points * verdict.passed, points, alone.part.passed, "", text)
        found.append((section, verdict.hidden))
    return found


def build_sections(view: View) -> list[Section]:
    """What building the file said, if anything, for a part whose report is shown only later."""
    text = _bounded(build_lines(view, plain))
    return [Section(f"{view.part.name}, build", "", 0, 0, not view.part.has("warning"), "", text)] if text else []


def secret_parts(result: Result) -> set[str]:
    return {view.part.name for view in views_of(result) if _is_secret(view)}


def _section(view: View, text: str) -> Section:
    part, score = view.part, view.score
    file = one_line(part.file)[-_LONGEST_LINE:]
    return Section(part.name, file, rounded(score.points), score.max_points, part.passed, _verdict(view), text)


def _is_secret(view: View) -> bool:
    return isinstance(view.result, PractisedResult) and _was_played(view)


def _was_played(view: View) -> bool:
    return bool(view.kind.field_type) and view.part.has_program


def _secret_text(view: View, with_figures: bool = False) -> str:
    """A report on secret fields. It quotes no program or puzzle, since that could spell out a field."""
    if view.score.points is None:
        return f"{view.part.name}: {NOT_GRADED_MESSAGE}"
    lines = [f"{view.part.name}: {_verdict(view)}. {_SECRET}"]
    if view.score.zeroed_by:
        lines.append(f"The fault {view.score.zeroed_by} zeroes the part.")
    if view.part.solved and not view.part.passed:
        lines.append("To find rare failures, run msweep grade with --trials 20000.")
    for row in view.score.categories if with_figures and view.part.ran else ():
        value, baseline = wording.measured(row)
        figures = [value, f"baseline {baseline}" if baseline else "", f"{wording.points(row.points)} points"]
        lines.append(f"  {row.title}: {', '.join(filter(None, figures))}")
    return "\n".join(lines)


def rounded(value: float | None) -> float | None:
    return None if value is None else round(value, 2) + 0.0


def headline(result: Result) -> str:
    if result.points is None:
        return NOT_GRADED_MESSAGE
    rules = f" Rules: {result.rubric.rules}." if result.has_fields else ""
    return "\n".join([*deduction_lines(result), f"Total: {wording.out_of(result.points, result.max_points)}.{rules}"])


def deduction_sections(result: Result) -> list[Section]:
    """A section for each deduction, for a platform that takes its total apart from the rows that it lists."""
    return [
        Section(each.title, "", each.points, 0, each.key != "late", each.sentence, each.sentence)
        for each in shown_deductions(result)
    ]


def shares_of_total(result: Result) -> list[float | None]:
    """For a platform that adds up the parts itself: their points, less the cap's share and their own lateness."""
    earned, total = result.sum_of_parts, result.points
    if not earned or total is None or not result.deductions:
        return [rounded(each.score.points) for each in result.parts]
    scale = result.rubric.capped(earned) / earned
    kept = [1 - result.lateness.get(each.part.name, Lateness()).percent / 100 for each in result.parts]
    shares = [round((each.score.points or 0) * scale * part, 2) for each, part in zip(result.parts, kept, strict=True)]
    shares[shares.index(max(shares))] += round(total, 2) - sum(shares)
    return list(map(rounded, shares))


def without_style(result: Result) -> Result:
    """The result without style, for a platform on which a person's marks have a maximum of their own."""

    def stripped(scored: ScoredPart) -> ScoredPart:
        score = scored.score
        rows = tuple(row for row in score.categories if row.key != STYLE)
        style = sum(row.max_points for row in score.categories if row.key == STYLE)
        return scored._replace(score=score._replace(categories=rows, max_points=round(score.max_points - style, 9)))

    if isinstance(result, PractisedResult):
        result = replace(result, practice=without_style(result.practice))
    return replace(result, parts=list(map(stripped, result.parts)))


def ranked_rows(result: Result) -> list[Category]:
    """The figures that have a baseline, of each part that passed. Students see them, so they are from practice."""
    shown = result.practice if isinstance(result, PractisedResult) else result
    passed = (each for each in shown.parts if each.part.passed)
    return [row for each in passed for row in each.score.categories if row.key in each.kind.baselines]


def ranked_value(row: Category) -> float | None:
    return row.value if isinstance(row.value, int) else rounded(row.value)


def _verdict(view: View) -> str:
    part, score = view.part, view.score
    if score.points is None:
        return NOT_GRADED_MESSAGE
    cause = "no usable file" if not part.has_program else "does not build" if part.has("error") else view.tally()
    return f"{wording.out_of(score.points, score.max_points)}; {cause}"


def _text(view: View) -> str:
    return _bounded(part_lines(view, one_field=True, every_finding=True))


def _bounded(lines: list[str], room: int = _LARGEST_TEXT) -> str:
    kept = []
    for whole in printable("\n".join(lines)).split("\n"):
        line = whole if len(whole) <= _LONGEST_LINE else f"{whole[:_LONGEST_LINE]}..."
        if (room := room - len(json.dumps(line))) < 0:
            kept.append("... The rest is cut. Run msweep grade on your own machine to see it.")
            break
        kept.append(line)
    return "\n".join(kept)
