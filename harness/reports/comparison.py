"""The report of `compare`, as text and as JSON. Outside scripts read the JSON: keys may be added, never changed."""

from collections.abc import Sequence

from harness.model.comparison import Comparison, Difference, Version
from harness.reports import wording
from harness.reports.as_json import FIGURES_OF_EVERY_PART, FORMAT, diagnostic_json
from harness.reports.as_text import part_lines
from harness.reports.excerpts import indented, wrapped
from harness.reports.trials_view import TrialsView
from harness.reports.view import Json, views_of
from harness.support.terminal import Paint, plain
from harness.support.text import one_line, plural, table_row

_MOST_LABELS, _MOST_FIELDS, _WIDEST_LABEL = 8, 3, 24
_FIGURE_WIDTHS, _LABEL_WIDTHS = (-10, 11, 11, 11), (-_WIDEST_LABEL, 12, 26, 12)


def comparison_json(comparison: Comparison) -> Json:
    result, views = comparison.result, views_of(comparison.result)
    return {
        "format": FORMAT,
        "seed": result.rubric.seed,
        "trials": result.rubric.trials,
        "rules": result.rubric.rules,
        "puzzle": result.rubric.puzzle.name,
        "rubric": result.rubric_file or None,
        "part": views[0].part.name,
        "files": [_file_json(views[0], *each) for each in zip(views, comparison.versions, strict=True)],
    }


def _difference_json(difference: Difference | None) -> Json:
    return dict(zip(("difference", "low", "high"), difference or (None, None, None), strict=True))


def _file_json(first: TrialsView, view: TrialsView, version: Version) -> Json:
    part, score = view.part, view.score
    return {
        "file": part.file,
        "score": score.points,
        "solved": None if score.points is None else part.solved,
        **{key: score.figures.get(key) for key in FIGURES_OF_EVERY_PART},
        **_difference_json(version.points),
        "status": part.status,
        "message": part.grader_failure or None,
        "zeroed_by": score.zeroed_by and str(score.zeroed_by),
        "diagnostics": list(map(diagnostic_json, part.diagnostics)),
        "metrics": {name: _difference_json(each) for name, each in version.figures.items()},
        "labels": [each._asdict() for each in version.labels],
        "only_this_solves": _failures_json(first, version.only_this_solves),
        "only_first_solves": _failures_json(view, version.only_first_solves),
    }


def _failures_json(failing: TrialsView, numbers: Sequence[int]) -> list[Json]:
    return [
        {
            "trial": number,
            "field": failing.field_type.text(trial.field),
            "fault": str(trial.faults[0].kind),
            "replay": failing.replay_command(trial),
        }
        for number in numbers
        for trial in [failing.part.trials[number]]
    ]


def comparison_text(comparison: Comparison, paint: Paint = plain) -> str:
    result = comparison.result
    first, *others = views = views_of(result)
    sections = [part_lines(view, paint) for view in views if not view.part.ran]
    for view, version in zip(others, comparison.versions[1:], strict=True):
        if first.part.ran and view.part.ran:
            sections += _version_sections(first, view, version, paint)
        elif view.part.ran or first.part.ran:
            sections.append(wrapped(_without_a_match(first, view)))
    settings = [f"{plural(result.rubric.trials, 'field')} for each file.", *wording.setting_sentences(result)]
    sections.append([paint(line, "dim") for line in wrapped(" ".join(settings))])
    return "\n\n".join("\n".join(lines) for lines in sections if lines) + "\n"


def _name(view: TrialsView) -> str:
    return one_line(view.part.file)


def _without_a_match(first: TrialsView, view: TrialsView) -> str:
    ran, idle = (first, view) if first.part.ran else (view, first)
    score = wording.out_of(ran.score.points, ran.score.max_points)
    return f"{_name(ran)} scores {score}, with {ran.tally()}. It is not compared with {_name(idle)}, which did not run."


def _version_sections(first: TrialsView, view: TrialsView, version: Version, paint: Paint) -> list[list[str]]:
    assert version.points is not None
    verdict, colour = _verdict(version.points)
    heading = f"{paint(f'{_name(view)} against {_name(first)}:', 'bold')} {paint(verdict, colour)}"
    remarks = [sentence for each in (first, view) for sentence in _remarks(each)]
    if version.points.low is not None and version.points.low < 0 < (version.points.high or 0):
        remarks.append("The interval holds zero. Four times the --trials make it about half as wide.")
    return [
        [heading, *indented([*_table(first, view, version, paint), *wrapped(*remarks)])],
        indented(_label_lines(version, paint)),
        indented(_field_lines(first, view, version.only_first_solves)),
        indented(_field_lines(view, first, version.only_this_solves)),
    ]


def _verdict(points: Difference) -> tuple[str, str]:
    if points.low is None or points.high is None:
        return "too few solved trials to tell", ""
    size = wording.signed(points.value, 2).lstrip("+-")
    if points.low > 0:
        return f"better by {size} points", "green"
    if points.high < 0:
        return f"worse by {size} points", "red"
    return "the same points" if points.low == points.high else "no clear difference", ""


def _remarks(view: TrialsView) -> list[str]:
    part, score, sentences = view.part, view.score, []
    if not part.passed:
        sentences.append(f"Failed trials of {_name(view)}: {wording.failure_counts(part)}.")
    if score.zeroed_by:
        if_fixed = "" if score.if_fixed is None else f", which would earn about {wording.points(score.if_fixed)}"
        sentences.append(f"{score.zeroed_by} zeroes {_name(view)}{if_fixed}{if_fixed and ' without it'}.")
    return sentences


def _table(first: TrialsView, view: TrialsView, version: Version, paint: Paint) -> list[str]:
    def row(title: str, old: str, new: str, difference: Difference | None, decimals: int) -> str:
        change, low, high = (
            "" if each is None else wording.signed(each, decimals) for each in difference or [None] * 3
        )
        return table_row(_FIGURE_WIDTHS, title, old, new, change or "-", low and f" {low} to {high}").rstrip()

    lines = [paint(table_row(_FIGURE_WIDTHS, "", "first", "this", "change", " 95% interval"), "dim")]
    for name in view.kind.columns:
        old, new = (wording.figure(each.score.figures.get(name)) for each in (first, view))
        lines.append(row(name, old, new, version.figures.get(name), 1))
    old, new = (wording.points(each.score.points or 0) for each in (first, view))
    return [*lines, row("points", old, new, version.points, 2)]


def _label_lines(version: Version, paint: Paint) -> list[str]:
    if not version.labels:
        return []
    lines = [
        f"Where the instructions moved, over {plural(version.label_trials, 'field')} that both solve:",
        paint(table_row(_LABEL_WIDTHS, "label", "static", "executed a trial", "change", gap=""), "dim"),
    ]
    for label, old_static, static, old_dynamic, dynamic in version.labels[:_MOST_LABELS]:
        executed = f"{wording.figure(old_dynamic)} -> {wording.figure(dynamic)}"
        cells = f"{old_static} -> {static}", f" {executed}", f" {wording.signed(dynamic - old_dynamic, 1)}"
        lines.append(table_row(_LABEL_WIDTHS, one_line(label)[:_WIDEST_LABEL], *cells, gap=""))
    return lines + _more(len(version.labels) - _MOST_LABELS, "more label")


def _field_lines(solving: TrialsView, failing: TrialsView, numbers: Sequence[int]) -> list[str]:
    if not numbers:
        return []
    lines = [f"{_name(solving)} solves {plural(len(numbers), 'field')} that {_name(failing)} fails:"]
    for number in numbers[:_MOST_FIELDS]:
        trial = failing.part.trials[number]
        lines += [f"Trial {number}, {trial.faults[0].kind}:", f"  {one_line(failing.replay_command(trial))}"]
    return lines + _more(len(numbers) - _MOST_FIELDS, "more field")


def _more(count: int, noun: str) -> list[str]:
    return [f"... and {plural(count, noun)}, which --format json lists."] if count > 0 else []
