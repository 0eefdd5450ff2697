"""The reports of `grade` and `run` for a terminal. A part fits one screen."""

from collections.abc import Iterable, Sequence

from harness.model.parts import Part, Topic
from harness.model.result import Result
from harness.model.scores import Score
from harness.model.style import Finding
from harness.reports import wording
from harness.reports.excerpts import diagnostic_lines, indented, wrapped
from harness.reports.formulas import deduction_lines, subtotals
from harness.reports.marks import mark_lines
from harness.reports.trials_view import TrialsView
from harness.reports.view import View, views_of
from harness.support.languages import LANGUAGE_NAMES
from harness.support.terminal import Paint, plain
from harness.support.text import one_line, plural, table_row

_MOST_ERRORS, _MOST_WARNINGS, _MOST_REMARKS = 100, 30, 3


def grade_text(result: Result, paint: Paint = plain, every_finding: bool = False, sum_name: str = "Total") -> str:
    sections = [part_lines(view, paint, every_finding=every_finding) for view in views_of(result)]
    total = wrapped(*deduction_lines(result))
    if total or sections[1:]:
        total.append(paint(f"{sum_name}: {wording.out_of(result.points, result.max_points)}", "bold"))
    return _joined([*sections, total + _footer(result, paint)])


def profile_text(result: Result, paint: Paint = plain) -> str:
    """The report of --profile, for a result that has been examined."""
    sections = [section for view in views_of(result) for section in view.profile_sections(paint)]
    return "\n" + _joined(sections or [["No profile: only assembly that builds and runs has one."]])


def run_text(result: Result, paint: Paint = plain, with_printed: bool = True) -> str:
    view: TrialsView = views_of(result)[0]
    part = view.part
    if not part.ran:
        verdict = "does not build" if part.has("error") else "not graded"
        return _joined([_heading(part, verdict, paint), build_lines(view, paint)])
    trial = part.trials[0]
    if trial.replay and not with_printed:
        trial = trial._replace(replay=trial.replay._replace(printed=[]))
    verdict = paint("solved", "green") if trial.solved else paint("failed", "red")
    replay = [] if trial.solved else [f"Replay: {one_line(view.replay_command(trial))}"]
    return _joined(
        [
            _heading(part, verdict, paint) + indented(view.facts(trial)),
            indented(wrapped(*view.warnings_on_the_file())),
            _suspect_lines(part, paint),
            build_lines(view, paint),
            *map(indented, view.trial_sections(trial, paint)),
            _footer(result, paint) + replay,
        ]
    )


def part_lines(view: View, paint: Paint = plain, one_field: bool = False, every_finding: bool = False) -> list[str]:
    """The report of one part. With `one_field`, it gives away no more than one failing field."""
    lines = _heading(view.part, wording.out_of(view.score.points, view.score.max_points), paint)
    if view.part.ran and view.score.points is not None:
        lines += indented([*_score_table(view.score, paint), *wrapped(*view.remarks())])
    lines += _suspect_lines(view.part, paint)
    if build := build_lines(view, paint):
        lines += ["", *build]
    lines += view.failure_lines(paint, one_field)
    lines += mark_lines(view.scored)
    return lines + _style_lines(view.findings or (), paint, has_room=view.part.passed, in_full=every_finding)


def _joined(sections: Iterable[list[str]]) -> str:
    return "\n\n".join("\n".join(lines) for lines in sections if lines) + "\n"


def _heading(part: Part, verdict: str, paint: Paint) -> list[str]:
    name = f"{one_line(part.file)} ({part.name}, {LANGUAGE_NAMES[part.language]}):"
    failure = wrapped(f"Not graded, and this is not a zero: {part.grader_failure}") if part.grader_failure else []
    return [f"{paint(name, 'bold')} {paint(verdict, 'bold')}", *indented(failure)]


def _suspect_lines(part: Part, paint: Paint) -> list[str]:
    if not part.suspects:
        return [] if part.suspects is None else [paint(wording.NO_SUSPECT, "dim")]
    sentences = (one_line(f"Suspect line {line}: {reason}") for line, reason in part.suspects)
    return wrapped(*sentences)


def _score_table(score: Score, paint: Paint) -> list[str]:
    has_baselines = any(wording.measured(row)[1] for row in score.categories)
    lines = [paint(table_row((42, 10, 9), "yours", "baseline", "points", gap=""), "dim")] if has_baselines else []
    for row in score.categories:
        value, baseline = wording.measured(row)
        cells = table_row((0, max(0, 42 - len(row.title)), 10), row.title, value, baseline, gap="")
        if not wording.is_scored(row):
            lines.append(cells.rstrip())
            continue
        maximum = f" / {row.max_points:g}" if row.max_points else ""
        lines.append(cells + paint(f"{wording.points(row.points):>9}", "red" if row.points < 0 else "") + maximum)
    for row in () if score.zeroed_by else subtotals(score).values():
        lines.append(paint(f"{row.title.capitalize()}: {wording.out_of(row.points, row.max_points)}", "dim"))
    return lines


def _notes_on_files(part: Part) -> list[str]:
    return [f"Note: {one_line(each.message)}" for each in part.diagnostics if each.topic is Topic.FILES]


def build_lines(view: View, paint: Paint) -> list[str]:
    part = view.part
    errors = [each for each in part.diagnostics if each.kind == "error"]
    remarks = [each for each in part.diagnostics if each.topic is not Topic.FILES]
    by_weight = sorted(remarks, key=lambda each: each.kind == "note")
    shown = errors[:_MOST_ERRORS] or by_weight[:_MOST_REMARKS]
    lines = _notes_on_files(part) + [line for each in shown for line in diagnostic_lines(part, each, paint)]
    # A warning may cost points or explain an error, so the others are named too, without their source.
    warnings = [each for each in part.diagnostics if each.kind == "warning"]
    in_brief = warnings[0 if errors else _MOST_REMARKS : _MOST_WARNINGS]
    lines += [diagnostic_lines(part, each, paint)[0] for each in in_brief]
    if more := len(remarks) - len(shown) - len(in_brief):
        lines.append(f"... and {plural(more, 'more remark')}, which {view.diagnostics_lister()} lists.")
    return lines + view.help_to_build() if errors else lines


def _footer(result: Result, paint: Paint) -> list[str]:
    sandboxes = [each.part.confinement.sentence for each in result.parts if each.part.confinement]
    return [
        paint(line, "dim") for line in (" ".join(wording.setting_sentences(result)), *wrapped(*sandboxes[:1])) if line
    ]


_MOST_FINDINGS = 4


def _style_lines(findings: Sequence[Finding], paint: Paint, has_room: bool, in_full: bool) -> list[str]:
    """The findings on style, which get only the room that faults leave."""
    if not findings:
        return []
    count = plural(len(findings), "note")
    if not (has_room or in_full):
        return [paint(f"Style: {count}, at no cost; --html lists {'them' if findings[1:] else 'it'}.", "dim")]
    # The first of each item comes before any second.
    firsts = {finding.item: finding for finding in reversed(findings)}
    shown = sorted(findings, key=lambda each: firsts[each.item] is not each)[: None if in_full else _MOST_FINDINGS]
    lines = [f"  {finding.place}: {finding.message}" for finding in findings if finding in shown]
    if more := len(findings) - len(shown):
        lines.append(f"  ... and {more} more, which --html lists.")
    return ["", paint("Style (these notes change no score):", "dim"), *lines]


def fresh_kit_text(result: Result) -> str:
    """What `grade` says of a starter kit in which nothing has been written yet."""
    needs_rubric = result.rubric.names_code and result.rubric_file
    options = f" --rubric {wording.as_argument(result.rubric_file)}" if needs_rubric else ""
    lines = [
        f"This folder holds only the starter shells, unchanged: {wording.out_of(result.points, result.max_points)}",
        *(f"  {each.kind.name}: {one_line(each.kind.first_step(options))}" for each in result.parts),
        # That a shell was taken for its part goes without saying.
        *(line for each in result.parts for line in _notes_on_files(each.part) if each.part.file not in line),
    ]
    return "\n".join(lines) + "\n"
