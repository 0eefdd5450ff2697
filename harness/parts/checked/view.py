"""How the cases of a teacher's own part are shown."""

from collections.abc import Hashable
from pathlib import Path, PurePath

from harness.model.parts import Check
from harness.parts.checked.cases import CASES, MEMORY, CaseFault, CasesPart
from harness.parts.checked.terms import CaseTerms
from harness.reports import wording
from harness.reports.checks_view import ChecksView
from harness.reports.excerpts import indented, quoted_line, wrapped
from harness.reports.view import Json
from harness.support.terminal import Paint, plain
from harness.support.text import one_line, plural, printable

_MOST_IN_FULL, _MOST_IN_BRIEF, _MOST_NAMED = 5, 20, 10


class CasesView(ChecksView):
    template = "cases.html"
    template_folders = (Path(__file__).with_name("templates"),)
    kind: CaseTerms
    part: CasesPart

    @property
    def cases(self) -> list[Check]:
        return [check for check in self.part.checks if check.group == CASES]

    def tally(self) -> str:
        if self.kind.is_only_handed_in:
            return "handed in"
        return f"{sum(check.passed for check in self.cases)} of {plural(len(self.cases), 'case')} passed"

    def remarks(self) -> list[str]:
        if not (hidden := self.kind.hidden_cases):
            return super().remarks()
        return [*super().remarks(), f"Staff also run {plural(hidden, 'hidden case')}, so your grade may differ."]

    def title(self, check: Check) -> str:
        subject = f"{'Hidden case' if check.hidden else 'Case'} '{check.name}'"
        if check.kind == CaseFault.FAILED:
            return f"{subject} {'has a memory error' if check.group == MEMORY else 'failed'}"
        return f"{subject}, {check.kind}"

    def command(self, check: Check) -> str:
        if check.kind == CaseFault.FAILED:
            return ""
        words = ["msweep run", wording.as_argument(self.part.file)]
        words += ["--field" if check.field else "--case", wording.as_word(check.field or check.name)]
        if PurePath(self.part.file).name != self.kind.file:
            words += ["--part", wording.as_word(self.kind.name)]
        if (file := self.result.rubric_file) and not file.startswith(("/dev/", "/proc/")):
            words += ["--rubric", wording.as_argument(file)]
        return " ".join(words)

    def cause(self, check: Check) -> Hashable:
        """Drawn cases with one kind of fault go together, as do memory errors on one line."""
        alike = (check.line,) if check.group == MEMORY else () if check.field else (check.name,)
        return check.group, check.kind, *alike

    def failures(self) -> list[list[Check]]:
        return sorted(super().failures(), key=lambda checks: checks[0].hidden)

    def failure_lines(self, paint: Paint, one_field: bool) -> list[str]:
        lines: list[str] = []
        told = [checks for checks in self.failures() if checks[0].kind != CaseFault.FAILED]
        has_shown_a_field = False
        for place, checks in enumerate(told[:_MOST_IN_BRIEF]):
            first = checks[0]
            if one_field and first.field and has_shown_a_field:
                lines += ["", paint(f"{self.title(first)}.", "red"), *indented(wrapped(self.likewise(checks)))]
                continue
            has_shown_a_field |= bool(first.field)
            body = self.evidence(first, paint) if place < _MOST_IN_FULL else []
            body = [
                *wrapped(first.text),
                *body,
                *wrapped(self.likewise(checks)),
                f"Replay: {one_line(self.command(first))}",
            ]
            lines += ["", paint(f"{self.title(first)}:", "red"), *indented(body)]
        if rest := [check.name for checks in told[_MOST_IN_BRIEF:] for check in checks]:
            lines += ["", *wrapped(f"These failed too: {', '.join(rest)}.")]
        for check in (check for check in self.cases if check.passed and (check.moves or check.printed)):
            body = self.evidence(check._replace(printed=""), paint)
            body += [paint("yours:", "dim"), *indented(printable(check.printed).split("\n"))] * bool(check.printed)
            lines += ["", f"Case '{check.name}' passed:", *indented(body)]
        hidden = [
            check for check in self.part.checks if check.hidden and (check.passed or check.kind == CaseFault.FAILED)
        ]
        verdicts = [
            f"Hidden case '{check.name}' passed." if check.passed else paint(f"{self.title(check)}.", "red")
            for check in hidden
        ]
        return lines + ["", *verdicts] * bool(verdicts)

    def likewise(self, checks: list[Check]) -> str:
        names = [check.name for check in checks[1:]]
        more = f" and {len(names) - _MOST_NAMED:,} more" if names[_MOST_NAMED:] else ""
        return f"Likewise: {', '.join(names[:_MOST_NAMED])}{more}." if names else ""

    def evidence(self, check: Check, paint: Paint = plain) -> list[str]:
        """The input, the two sides, and the line of the source."""
        lines = [paint("input:", "dim"), *indented(map(printable, check.moves))] if check.moves else []
        if check.expected or check.column:
            lines += self.sides(check, paint, "yours")
        elif check.printed:
            lines += [paint("printed:", "dim"), *indented(printable(check.printed).split("\n")[:_MOST_NAMED])]
        if quoted := quoted_line(self.part, check.line):
            verbs = {CaseFault.WRONG_OUTPUT.value: "printed by", CaseFault.WRONG_VALUE.value: "last written by"}
            lines += [paint(f"{verbs.get(check.kind, 'at')} line {check.line}:", "dim"), *quoted]
        return lines

    def json(self) -> Json:
        return {**super().json(), "solved": self.part.solved}

    def _check_json(self, check: Check) -> Json:
        found = {**super()._check_json(check), "hidden": check.hidden}
        if check.kind == CaseFault.FAILED:
            return found
        return found | ({} if check.passed else {"line": check.line}) | ({"field": check.field} if check.field else {})
