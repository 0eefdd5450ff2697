"""The staff's page of a class: a histogram, plots against the baselines, what needs a person, and a sortable table."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby
from pathlib import Path
from statistics import mean, median
from urllib.parse import quote

from harness.classroom.exports.feedback import page_of
from harness.classroom.exports.log_lines import label_of
from harness.classroom.exports.overview import Overview
from harness.classroom.exports.tables import has_style, kinds_shown
from harness.classroom.grades.cases import CASE_KINDS, Case
from harness.classroom.grades.grade import EXCLUDED, EXCUSED, HELD, Grade
from harness.model.kind import Kind
from harness.model.parts import NOT_GRADED
from harness.reports import charts, wording
from harness.reports.view import TEMPLATES
from harness.support.pages import render_page

_TEMPLATE = Path(__file__).with_name("templates") / "index.html"


def index_page(overview: Overview, notes: Sequence[str] = ()) -> str:
    """The HTML of index.html. `notes` are sentences for its top."""
    grades, totals, kinds = overview.grades, overview.totals, kinds_shown(overview)
    marks = [charts.Mark(median(totals), "median")] if totals else []
    with_sections, with_style, cases = (
        any(each.who.section for each in grades),
        has_style(overview),
        overview.cases_by_student,
    )
    with_lines = any(grade.adjustment for grade in grades)
    rows = [
        (
            *(grade.who.name or grade.who.id, _link(grade), _texts(grade, with_sections)),
            "".join(_cells(grade, kinds, with_lines, with_style)),
            # The messages are in the list above. They name other students, whom the filter would find here.
            list(dict.fromkeys(case.kind for case in cases[grade.who.id])),
        )
        for grade in grades
    ]
    zeros = [(grade.label, _link(grade), grade.why_zero) for grade in grades if grade.so_far == 0]
    headings = ["total", *["adjustment"] * with_lines, *["style"] * with_style]
    return render_page(
        _TEMPLATE,
        [TEMPLATES],
        title=overview.course.assignment or "Class results",
        notes=notes,
        figures=_figures(overview),
        histogram=charts.histogram(totals, marks, including=(0, overview.course.max_points)) if totals else None,
        plots=[plot for kind in kinds for plot in _plots(grades, kind)],
        faults=overview.common_faults,
        cases=_cases(overview),
        lists=[("referrals", "Referred", list(_referrals(overview))), ("zeros", "Every zero, and why", zeros)],
        text_headings=["student", "id", *["section"] * with_sections, "status", "late"],
        headings=[*headings, *(heading for kind in kinds for heading in _headings(kind))],
        rows=rows,
    )


def _link(grade: Grade) -> str:
    return _as_link(page_of(grade))


@cache
def _as_link(path: str) -> str:
    return path and f"./{quote(path, errors='surrogateescape')}"


def _figures(overview: Overview) -> list[tuple[str, str]]:
    totals, figures = overview.totals, [("students", f"{len(overview.grades):,}")]
    if totals:
        summaries = {"median": median(totals), "mean": mean(totals), "lowest": min(totals), "highest": max(totals)}
        figures += [(name, wording.points(value)) for name, value in summaries.items()]
        figures.append(("out of", f"{overview.course.max_points:g}"))
    statuses = Counter(grade.status for grade in overview.grades)
    counts = {status.replace("-", " "): statuses[status] for status in (NOT_GRADED, HELD, EXCUSED, EXCLUDED)}
    counts["need a person"] = overview.students_with_cases
    return figures + [(name, f"{count:,}") for name, count in counts.items() if count]


def _cases(overview: Overview) -> list[tuple[str, list[tuple[str, str, str]]]]:
    owners = {grade.who.id: (grade.label, _link(grade)) for grade in overview.grades}

    def link(case: Case) -> tuple[str, str]:
        if case.evidence:
            return "Evidence", _as_link(case.evidence)
        return owners.get(case.student, ("", ""))

    return [
        (CASE_KINDS[kind].title, [(*link(case), case.message) for case in group])
        for kind, group in groupby(overview.cases, lambda case: case.kind)
    ]


def _referrals(overview: Overview) -> Iterator[tuple[str, str, str]]:
    for each in overview.referrals:
        names = ", ".join(label_of(key, overview.state) for key in (each.student, *each.others))
        said = f"referred by {each.author} on {each.time[:10]}" + f": {each.comment}" * bool(each.comment)
        yield from [(names, _as_link(one.page), said) for one in each.evidence] or [(names, "", said)]


def _texts(grade: Grade, with_section: bool) -> list[str]:
    """The text cells of a student's row, which hold the words that staff filter by."""
    late = ", ".join(name for name, part in grade.parts.items() if part.late)
    missing = ", ".join(name for name, part in grade.parts.items() if not part.file and part.earned is not None)
    status = f"{grade.status}, missing {missing}" if missing else grade.status
    return [grade.who.id, *[grade.who.section] * with_section, status, f"late {late}".strip() if grade.late else ""]


def _headings(kind: Kind) -> list[str]:
    return [kind.name, *(name if name in kind.baselines else f"{kind.name} {name}" for name in kind.columns)]


def _number_cell(text: str, value: float | None) -> str:
    """The HTML of a number's cell, made here because the template is slower. A cell without a value is sorted last."""
    return (
        f'<td class="number">{text}</td>' if value is None else f'<td class="number" data-value="{value}">{text}</td>'
    )


def _points(value: float | None) -> str:
    return _number_cell("-" if value is None else wording.points(value), value)


def _cells(grade: Grade, kinds: Sequence[Kind], with_lines: bool, with_style: bool) -> list[str]:
    cells = [_points(grade.so_far), *[_points(grade.adjustment)] * with_lines, *[_points(grade.style)] * with_style]
    for kind in kinds:
        part = grade.parts.get(kind.name)
        values = [part.figures.get(column) if part else None for column in kind.columns]
        cells += [_points(part.shown if part else None), *(_number_cell(wording.figure(each), each) for each in values)]
    return cells


def _plots(grades: Sequence[Grade], kind: Kind) -> list[tuple[str, charts.Chart]]:
    if not kind.race:
        return []
    up, plots = kind.race.figure, []
    parts = [(each, each.parts[kind.name]) for each in grades if kind.name in each.parts and each.status != EXCLUDED]
    for across, baseline in kind.baselines.items():
        dots = [
            charts.Dot(
                *(x, y, f"{grade.who.name}: {across} {wording.figure(x)}, {up} {wording.figure(y)}", _link(grade)),
                hollow=not part.passed,
            )
            for grade, part in parts
            if (x := part.figures.get(across)) and (y := part.figures.get(up))
        ]
        if dots and across != up:
            plots.append((across, charts.scatter(dots, charts.Dot(baseline, kind.race.baseline, "baseline"))))
    return plots
