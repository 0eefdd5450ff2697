"""The staff's page of a class: a sortable table, a histogram of totals, and plots of the assembly metrics."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import mean, median
from typing import NamedTuple
from urllib.parse import quote

from harness.model.kind import Kind
from harness.model.rubric import Rubric
from harness.reports import charts, wording
from harness.reports.view import TEMPLATES
from harness.support.pages import render_page


class PartFigures(NamedTuple):
    # None if the part is not graded.
    points: float | None
    # By the kind's columns.
    figures: Mapping[str, float | None] = {}
    passed: bool = False


class Row(NamedTuple):
    student: str
    id: str
    status: str
    # None if any part is not graded.
    total: float | None
    # By the part's name.
    parts: Mapping[str, PartFigures]
    # The path of the feedback page from the index's folder, with / between names and nothing escaped.
    feedback: str = ""
    # Such as the names of the late parts.
    late: str = ""
    # What needs a person.
    attention: Sequence[str] = ()


class _Cell(NamedTuple):
    text: str
    # What a column of numbers is sorted by. A cell without one goes last.
    value: float | None = None


def index_page(rows: Sequence[Row], rubric: Rubric, max_points: float, notes: Sequence[str] = ()) -> str:
    """`rubric` holds the baselines that the class was scored against. `notes` are sentences for the top."""
    kinds = [kind for kind in rubric.kinds if any(kind.name in row.parts for row in rows)]
    totals = [row.total for row in rows if row.total is not None]
    marks = [charts.Mark(median(totals), "median")] if totals else []
    return render_page(
        Path(__file__).with_name("templates") / "index.html",
        [TEMPLATES],
        rubric=rubric,
        notes=notes,
        figures=_figures(rows, totals, max_points),
        histogram=charts.histogram(totals, marks, including=(0, max_points)) if totals else None,
        plots=[plot for kind in kinds for plot in _plots(rows, kind)],
        headings=["total", *(heading for kind in kinds for heading in (kind.name, *kind.columns))],
        rows=[(row, _link(row), _cells(row, kinds)) for row in rows],
    )


def _link(row: Row) -> str:
    return f"./{quote(row.feedback, errors='surrogateescape')}" if row.feedback else ""


def _figures(rows: Sequence[Row], totals: list[float], max_points: float) -> list[tuple[str, str]]:
    figures = [("students", f"{len(rows):,}")]
    if totals:
        summaries = {"median": median(totals), "mean": mean(totals), "lowest": min(totals), "highest": max(totals)}
        figures += [(name, wording.points(value)) for name, value in summaries.items()]
        figures.append(("out of", f"{max_points:g}"))
    counts = {"not graded": len(rows) - len(totals), "need a person": sum(bool(row.attention) for row in rows)}
    return figures + [(name, f"{count:,}") for name, count in counts.items() if count]


def _points(value: float | None) -> _Cell:
    return _Cell("not graded" if value is None else wording.points(value), value)


def _cells(row: Row, kinds: Sequence[Kind]) -> list[_Cell]:
    cells = [_points(row.total)]
    for kind in kinds:
        part = row.parts.get(kind.name)
        values = [part.figures.get(column) if part else None for column in kind.columns]
        cells += [_points(part.points) if part else _Cell("-"), *(_Cell(wording.figure(each), each) for each in values)]
    return cells


def _plots(rows: Sequence[Row], kind: Kind) -> list[tuple[str, charts.Chart]]:
    if not kind.race:
        return []
    up, plots = kind.race.figure, []
    parts = [(row, row.parts[kind.name]) for row in rows if kind.name in row.parts]
    for across, baseline in kind.baselines.items():
        dots = [
            charts.Dot(x, y, f"{row.student}: {across} {x:g}, {up} {y:g}", _link(row), hollow=not part.passed)
            for row, part in parts
            if (x := part.figures.get(across)) and (y := part.figures.get(up))
        ]
        if dots and across != up:
            plots.append((across, charts.scatter(dots, charts.Dot(baseline, kind.race.baseline, "baseline"))))
    return plots
