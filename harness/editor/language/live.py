"""What the editor is shown of a live run: the score, each line's cost, and the first failure."""

import json
from typing import Any, NamedTuple
from urllib.parse import quote

from lsprotocol import types

from harness.editor.language.checked_file import SOURCE, Checked
from harness.editor.language.live_run import FirstFailure, LineCost, Played
from harness.reports.clue_lines import leads
from harness.reports.wording import points, signed
from harness.support.text import one_line, plural, printable

# The client's own command.
DEBUG = "msweep.debug"
_METRICS = ("static", "dynamic", "storage")


class Live(NamedTuple):
    """How one version of a file fared."""

    checked: Checked
    played: Played | None = None
    # In points, since the last version that was saved or solved every trial, under the same rubric.
    change: float | None = None
    # Why the grader could not play a program that builds.
    grader_failure: str = ""
    # Stands in for `played` while a run that looks endless goes on to the rubric's limits.
    runaway: FirstFailure | None = None

    @property
    def text(self) -> str:
        if self.runaway:
            return "Still running: it may be in an endless loop"
        if not self.played:
            if reason := self.grader_failure or self.checked.obstacle:
                return f"No score: {one_line(reason)}"
            errors = sum(each.kind == "error" for each in self.checked.diagnostics)
            if self.checked.is_plain and self.checked.assembly.program:
                return f"Builds for {self.checked.document.dialect.name}"
            return f"Does not build: {plural(errors, 'error')}" if errors else "No program yet"
        score, solved, trials = self.played.score, self.played.solved, self.played.trials
        change = f" ({signed(self.change, 2)})" if self.change and round(self.change, 2) else ""
        return f"{points(score.points or 0)} / {score.max_points:g}{change}, {solved} of {trials} solved"

    @property
    def long_text(self) -> str:
        figures = self.played.score.figures if self.played else {}
        known = [(name, value) for name in _METRICS if (value := figures.get(name)) is not None]
        return ", ".join([self.text, *(f"{name} {value:,.1f}".removesuffix(".0") for name, value in known)])

    @property
    def failure(self) -> FirstFailure | None:
        return self.played.failure if self.played else self.runaway

    def notification(self) -> dict[str, Any]:
        document, played = self.checked.document, self.played
        return {
            "uri": document.uri,
            "version": document.version,
            "state": "scored"
            if played
            else "built"
            if self.checked.is_plain and self.checked.assembly.program
            else "broken",
            "points": played and played.score.points,
            "maxPoints": played and played.score.max_points,
            "change": self.change,
            "solved": played and played.solved,
            "trials": played and played.trials,
            **{name: played and played.score.figures.get(name) for name in _METRICS},
            "text": self.text,
        }

    def diagnostics(self, has_links: bool = False) -> list[types.Diagnostic]:
        """`has_links` is for a client that runs a `command:` link."""
        checked = self.checked
        found = list(map(checked.shown, self.played.diagnostics if self.played else checked.diagnostics))
        if failure := self.failure_diagnostic():
            if has_links and (debug := self.debug_command()):
                # VS Code decodes the link once or twice, so no percent sign may be left after the first time.
                arguments = json.dumps(debug.arguments).replace("%", "\\u0025")
                failure.code = debug.title
                failure.code_description = types.CodeDescription(f"command:{DEBUG}?{quote(arguments, safe='')}")
            found.append(failure)
        return found

    def failure_diagnostic(self) -> types.Diagnostic | None:
        if not self.failure:
            return None
        fault, field, trials, is_case = self.failure
        often = f" in {trials} of {plural(self.played.trials, 'trial')}, first" if self.played else ""
        clues = leads(fault.clues)
        lines = [
            f"{fault.kind}: {fault.message}",
            *([f"tip: {fault.tip}"] if fault.tip else []),
            *(sentence for sentence, _ in clues),
        ]
        if not is_case:
            lines.append(f"It happens{often} with --field {field}")
        elif field:
            lines.append(f'It happens in the case "{field}"')
        document = self.checked.document
        places = [(line, "called here") for line in fault.callers]
        places += [(executed.line, "an earlier write that led to it") for _, executed in clues]
        suspects = self.played.suspects if self.played else ()
        places += [(line, f"suspect: {reason}") for line, reason in suspects]
        lines += (f"Suspect line {line}: {reason}" for line, reason in suspects)
        related = [
            types.DiagnosticRelatedInformation(types.Location(document.uri, self.checked.code_on(line)), words)
            for line, words in dict.fromkeys(places)
        ]
        return types.Diagnostic(
            self.checked.code_on(fault.line or 1),
            printable("\n".join(lines)),
            types.DiagnosticSeverity.Warning,
            source=SOURCE,
            related_information=related or None,
        )

    def debug_command(self) -> types.Command | None:
        """The debugger reads the program from its file, so one that was never saved has no such command."""
        path, rubric = self.checked.document.path, self.checked.rubric
        if not (self.failure and path and rubric):
            return None
        launch = {"program": str(path), "field": self.failure.field, "puzzle": rubric.puzzle.name}
        if named := self.checked.choices.rubric_path:
            launch["rubric"] = str(named)
        return types.Command(f"Debug this {'case' if self.failure.is_case else 'field'}", DEBUG, arguments=[launch])

    def lenses(self) -> list[types.CodeLens]:
        start = types.Position(0, 0)
        score = types.CodeLens(types.Range(start, start), types.Command(self.long_text, ""))
        failure, debug = self.failure_diagnostic(), self.debug_command()
        return [score, types.CodeLens(failure.range, debug)] if failure and debug else [score]

    def hints(self, within: types.Range, with_score: bool) -> list[types.InlayHint]:
        if not self.played:
            return []
        end_of = self.checked.document.end_of
        hints = [
            types.InlayHint(end_of(cost.line), _label(cost), tooltip=_tooltip(cost, self.played), padding_left=True)
            for cost in self.played.costs
            if within.start.line <= cost.line - 1 <= within.end.line
        ]
        if with_score and within.start.line == 0:
            hints.insert(0, types.InlayHint(end_of(1), self.long_text, padding_left=True))
        return hints


def _label(cost: LineCost) -> str:
    times = f"{cost.executions:,.{1 if cost.executions >= 0.1 else 2}f}".removesuffix(".0")
    runs = f"{times}x" if cost.executions else "never ran"
    return f"{runs}, {points(cost.points)} pt" if cost.points else f"{runs}, {cost.percent:.1f}%"


def _tooltip(cost: LineCost, played: Played) -> str:
    trial = "solved" if played.solved else "failed"
    ran = f"Mean executions in a {trial} trial: {cost.executions:,.2f}, or {cost.percent:.1f}% of all."
    price = f" With its part of the static size, it costs {points(cost.points)} points of performance."
    return ran + price * bool(cost.points)
