"""The reports of `grade` and `run` for a terminal. A part fits one screen."""

import textwrap
from collections.abc import Iterable
from itertools import zip_longest

from backend.field import Field
from backend.position import FLAG, GUESS, MINE, OPEN
from backend.referee import Referee
from harness.reliability import reliability
from harness.reports import wording
from harness.reports.excerpts import board_lines, diagnostic_lines, fault_board, quoted_line
from harness.reports.failures import Failure, worth_showing
from harness.result import CONSOLE, UNDER_ORIGINAL_RULES, UNOPTIMISED, Check, Fault, Part, Replay, Result, Score, Trial
from harness.terminal import Paint, plain
from harness.text import one_line, plural, printable

_WIDTH = 80
_MOST_ERRORS, _MOST_WARNINGS, _MOST_REMARKS = 100, 30, 3
_MOST_FAULTS_OF_A_RUN = 5
_MOST_PRINTED_LINES = 20
_MOST_DIFFERENCES = 2


def grade_text(result: Result, paint: Paint = plain) -> str:
    sections = [part_lines(part, score, result, paint) for part, score in result.parts]
    total = [paint(f"Total: {wording.out_of(result.points, result.max_points)}", "bold")] if sections[1:] else []
    return _joined([*sections, total + _footer(result, paint)])


def run_text(result: Result, paint: Paint = plain) -> str:
    part, _ = result.parts[0]
    if not part.trials:
        return _joined(
            [_heading(part, "does not build" if part.has("error") else "not graded", paint), _build_lines(part, paint)]
        )
    trial = part.trials[0]
    assert trial.replay is not None
    verdict = paint("solved", "green") if trial.solved else paint("failed", "red")
    sections = [
        _heading(part, verdict, paint) + _indented(_game_lines(part, trial, trial.replay)),
        _indented(_wrapped(*wording.refusal_remarks(part))),
        _build_lines(part, paint),
    ]
    sections.append(_printed_lines(trial.replay))
    if trial.solved:
        referee = Referee(trial.mines, result.rubric.rules, runs_on=True)
        for command, square, _ in trial.replay.moves:
            referee.move(command, square)
        sections.append(_indented(board_lines(referee.board.text(), trial.mines, paint=paint)))
    else:
        sections.append(_indented(_every_fault(part, trial, paint)))
        rerun_solves = [name for name, rerun in part.reruns.items() if rerun.passed]
        sections.append(_indented(_RERUN_SOLVES[name] for name in rerun_solves))
    replay = [] if trial.solved else [f"Replay: {one_line(wording.replay_command(part, trial, result))}"]
    return _joined([*sections, _footer(result, paint) + replay])


_RERUN_SOLVES = {
    UNDER_ORIGINAL_RULES: "Under --rules original, which allows some repeated moves, it is solved.",
    UNOPTIMISED: "Built with -O0 it is solved, a sign of undefined behaviour.",
}


def part_lines(part: Part, score: Score, result: Result, paint: Paint = plain, one_field: bool = False) -> list[str]:
    """With `one_field`, it gives away no more than one failing field."""
    lines = _heading(part, wording.out_of(score.points, score.max_points), paint)
    if part.trials or part.checks:
        lines += _indented([*_score_table(score, paint), *_wrapped(*wording.score_remarks(part, score))])
    if rates := reliability(part):
        lines += _indented(_wrapped(*wording.reliability_sentences(rates)))
    if build := _build_lines(part, paint):
        lines += ["", *build]
    for number, checks in enumerate(wording.failed_checks(part)):
        lines += ["", *_check_lines(part, checks, number < _MOST_DIFFERENCES, paint)]
    failures = part.failures_by_kind()
    if not failures:
        return lines
    causes = sorted(failures.items(), key=lambda item: -len(item[1]))
    lines += ["", *_wrapped("Failed trials: " + ", ".join(f"{len(numbers):,} {kind}" for kind, numbers in causes))]
    first, *others = worth_showing(part, score)
    lines += _indented(_failure_lines(part, first, score, result, paint))
    if not one_field and (soonest := next((each for each in others if each.soonest), None)):
        trial = part.trials[soonest.number]
        lines.append(f"Trial {soonest.number} fails soonest, after {plural(trial.faults[0].moves_before, 'move')}:")
        lines.append(f"  {one_line(wording.replay_command(part, trial, result))}")
    return lines


def _failure_lines(part: Part, failure: Failure, score: Score, result: Result, paint: Paint) -> list[str]:
    trial = part.trials[failure.number]
    first, *later = failure.faults
    lines = [*_fault_lines(part, first, f"Trial {failure.number}, ", paint), *fault_board(trial, first, paint)]
    for fault in later:
        if fault.stopped_the_program or fault.kind == score.zeroed_by:
            lines += _fault_lines(part, fault, "Then ", paint)
    return [*lines, f"Replay: {one_line(wording.replay_command(part, trial, result))}"]


def _check_lines(part: Part, checks: list[Check], in_full: bool, paint: Paint) -> list[str]:
    first, *alike = checks
    lines = _wrapped(first.message)
    if in_full and "\n" in first.expected:
        width = 4 + max(map(len, first.expected.split("\n")))
        rows = zip_longest(first.expected.split("\n"), printable(first.printed).split("\n"), fillvalue="")
        lines.append(paint(f"{'expected':<{width}}printed", "dim"))
        lines += [f"{ours:<{width}}{theirs}{'' if ours == theirs else paint('  <', 'red')}" for ours, theirs in rows]
    elif first.expected or first.printed:
        sides = (("expected:", first.expected), ("printed: ", first.printed))
        lines += [f"{paint(side, 'dim')} {one_line(text) or '(nothing)'}" for side, text in sides if "\n" not in text]
    if alike:
        lines += _wrapped(f"Likewise: {', '.join(check.name for check in alike)}.")
    if in_full and first.moves:
        lines.append(f"Replay: {one_line(wording.script_command(part, first))}")
    return [paint(f"{wording.check_title(first)}:", "red"), *_indented(lines)]


def _joined(sections: Iterable[list[str]]) -> str:
    return "\n\n".join("\n".join(lines) for lines in sections if lines) + "\n"


def _indented(lines: Iterable[str]) -> list[str]:
    return [line and f"  {line}" for line in lines]


def _wrapped(*sentences: str) -> list[str]:
    paragraphs = printable("\n".join(sentences)).split("\n")
    return [line for each in paragraphs for line in textwrap.wrap(each, _WIDTH - 2, break_on_hyphens=False)]


def _heading(part: Part, verdict: str, paint: Paint) -> list[str]:
    name = f"{one_line(part.file)} ({part.name}, {wording.LANGUAGE_NAMES[part.language]}):"
    failure = (
        _wrapped(f"The grader failed, so this is not a zero: {part.grader_failure}") if part.grader_failure else []
    )
    return [f"{paint(name, 'bold')} {paint(verdict, 'bold')}", *_indented(failure)]


def _score_table(score: Score, paint: Paint) -> list[str]:
    has_baselines = any(wording.measured(row)[1] for row in score.categories)
    lines = [paint(f"{'':<22}{'yours':>20}{'baseline':>10}{'points':>9}", "dim")] if has_baselines else []
    for row in score.categories:
        value, baseline = wording.measured(row)
        maximum = f" / {row.max_points:g}" if row.max_points else ""
        cells = f"{row.title}{value:>{max(0, 42 - len(row.title))}}{baseline:>10}"
        lines.append(cells + paint(f"{wording.points(row.points):>9}", "red" if row.points < 0 else "") + maximum)
    if has_baselines and not score.zeroed_by:
        performance = [row for row in score.categories if row.key not in ("correct", "style")]
        earned, most = sum(row.points for row in performance), sum(row.max_points for row in performance)
        lines.append(paint(f"Performance in all: {wording.out_of(earned, most)}", "dim"))
    return lines


def _build_lines(part: Part, paint: Paint) -> list[str]:
    errors = [each for each in part.diagnostics if each.kind == "error"]
    by_weight = sorted(part.diagnostics, key=lambda each: each.kind == "note")
    shown = errors[:_MOST_ERRORS] or by_weight[:_MOST_REMARKS]
    lines = [line for each in shown for line in diagnostic_lines(part, each, paint)]
    if not errors:
        # Every warning costs points, so the others are named too, without their source.
        in_brief = [each for each in by_weight[_MOST_REMARKS:_MOST_WARNINGS] if each.kind == "warning"]
        lines += [diagnostic_lines(part, each, paint)[0] for each in in_brief]
        shown += in_brief
    if more := len(part.diagnostics) - len(shown):
        lister = "msweep asm" if part.language == "mips" else "--format json"
        lines.append(f"... and {plural(more, 'more remark')}, which {lister} lists.")
    return lines


def _fault_lines(part: Part, fault: Fault, prefix: str, paint: Paint) -> list[str]:
    title = paint(f"{prefix}{fault.kind}{f' at line {fault.line}' if fault.line else ''}:", "red")
    return [title, *quoted_line(part, fault.line), *_wrapped(fault.message)]


def _every_fault(part: Part, trial: Trial, paint: Paint) -> list[str]:
    first, *later = trial.faults
    lines = [*_fault_lines(part, first, "", paint), *fault_board(trial, first, paint)]
    # The last is always shown, since it may be what stopped the run.
    shown = [*later[:-1][: _MOST_FAULTS_OF_A_RUN - 2], *later[-1:]]
    for fault in shown:
        lines += ["", *_fault_lines(part, fault, "Then ", paint)]
    if more := len(later) - len(shown):
        lines += ["", f"... and {plural(more, 'more fault')}, which --format json lists."]
    return lines


def _game_lines(part: Part, trial: Trial, replay: Replay) -> list[str]:
    commands = [command for command, _, _ in replay.moves]
    hits = sum(command == GUESS and reply == MINE for command, _, reply in replay.moves)
    field = Field(trial.mines)
    lines = [
        f"Field {field.hex()}, with {plural(field.total, 'mine')}.",
        f"{plural(len(commands), 'move')}: {commands.count(OPEN):,} opened, {commands.count(FLAG):,} flagged, "
        f"{commands.count(GUESS):,} guessed ({hits:,} on a mine).",
    ]
    if part.language == "mips":
        lines.append(f"Static size {part.static:,}, dynamic length {trial.dynamic:,}.")
        lines.append(
            f"Storage {trial.storage:,}: {plural(trial.registers, 'register')}, "
            f"{trial.memory:,} memory, {trial.stack:,} stack."
        )
    return lines


def _printed_lines(replay: Replay) -> list[str]:
    text = "".join(printed.text for printed in replay.printed)
    lines = printable(text).removesuffix("\n").split("\n") if text else []
    if not lines:
        return []
    title = f"The last {_MOST_PRINTED_LINES} of {len(lines):,} lines that" if lines[_MOST_PRINTED_LINES:] else "What"
    shown = (f"| {line[: 2 * _WIDTH]}" for line in lines[-_MOST_PRINTED_LINES:])
    return _indented([f"{title} the solver printed:", *shown])


def _footer(result: Result, paint: Paint) -> list[str]:
    rubric = result.rubric
    facts = []
    if any(part.name != CONSOLE for part, _ in result.parts):
        facts += [f"Rules: {rubric.rules}.", *([] if rubric.seed is None else [f"Seed: {rubric.seed}."])]
    facts += [f"Rubric: {one_line(result.rubric_file)}."] if result.rubric_file else []
    sandboxes = [wording.sandbox_sentence(part.confinement) for part, _ in result.parts if part.confinement]
    return [paint(line, "dim") for line in (" ".join(facts), *_wrapped(*sandboxes[:1])) if line]
