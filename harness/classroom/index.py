"""The staff's page of a class: a sortable table, a histogram of totals, and plots of the assembly metrics."""

from collections.abc import Mapping, Sequence
from statistics import mean, median
from typing import NamedTuple
from urllib.parse import quote

from harness.model.rubric import Rubric
from harness.reports import charts, wording
from harness.support.pages import render_page


class PartFigures(NamedTuple):
    # None if the part is not graded.
    points: float | None
    solved: int = 0
    trials: int = 0
    static: int | None = None
    dynamic: float | None = None
    storage: float | None = None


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
    names = [name for name in USUAL_FILES if any(name in row.parts for row in rows)]
    totals = [row.total for row in rows if row.total is not None]
    marks = [charts.Mark(median(totals), "median")] if totals else []
    return render_page(
        "class_index.html",
        rubric=rubric,
        notes=notes,
        figures=_figures(rows, totals, max_points),
        histogram=charts.histogram(totals, marks, including=(0, max_points)) if totals else None,
        plots=_plots(rows, rubric.p1_2),
        headings=["total", *(heading for name in names for heading in _headings(name, rows))],
        rows=[(row, _link(row), cells) for row, cells in zip(rows, _cells(rows, names), strict=True)],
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


def _headings(name: str, rows: Sequence[Row]) -> list[str]:
    has_trials = any(row.parts[name].trials for row in rows if name in row.parts)
    metrics = ("static", "dynamic", "storage") if name == ASSEMBLY else ()
    return [name, *([f"{name} solved"] if has_trials or metrics else []), *metrics]


def _points(value: float | None) -> _Cell:
    return _Cell("not graded" if value is None else wording.points(value), value)


def _part_cells(part: PartFigures | None) -> list[_Cell]:
    if part is None:
        return [_Cell("-")] * len(PartFigures._fields)
    solved = _Cell(f"{part.solved:,} / {part.trials:,}", part.solved) if part.trials else _Cell("-")
    metrics = (_Cell(wording.figure(value), value) for value in (part.static, part.dynamic, part.storage))
    return [_points(part.points), solved, *metrics]


def _cells(rows: Sequence[Row], names: list[str]) -> list[list[_Cell]]:
    widths = {name: len(_headings(name, rows)) for name in names}
    return [
        [_points(row.total), *(cell for name in names for cell in _part_cells(row.parts.get(name))[: widths[name]])]
        for row in rows
    ]


def _plots(rows: Sequence[Row], rubric: AssemblyRubric) -> list[tuple[str, charts.Chart]]:
    by_static, by_storage = [], []
    for row in rows:
        part = row.parts.get(ASSEMBLY)
        if part and part.static and part.dynamic and part.storage:
            label = (
                f"{row.student}: static {part.static:,}, dynamic {wording.figure(part.dynamic)}, "
                f"storage {wording.figure(part.storage)}"
            )
            dot = charts.Dot(part.static, part.dynamic, label, _link(row), hollow=part.solved < part.trials)
            by_static.append(dot)
            by_storage.append(dot._replace(x=part.storage))
    dynamic = rubric.dynamic_baseline
    plots = (("static size", by_static, rubric.static_baseline), ("storage", by_storage, rubric.storage_baseline))
    return [(name, charts.scatter(dots, charts.Dot(at, dynamic, "baseline"))) for name, dots, at in plots if dots]
