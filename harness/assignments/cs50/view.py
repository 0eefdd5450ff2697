"""How the checks of a CS50 project are shown."""

from collections.abc import Hashable
from itertools import groupby
from pathlib import Path

from harness.model.parts import Check
from harness.reports.checks_view import ChecksView
from harness.reports.excerpts import indented, quoted_line, wrapped
from harness.reports.view import Headline, Json
from harness.support.terminal import Paint


class Cs50View(ChecksView):
    template = "cs50.html"
    template_folders = (Path(__file__).with_name("templates"),)

    def title(self, check: Check) -> str:
        return f"Check '{check.name}'"

    def cause(self, check: Check) -> Hashable:
        """Checks that were stopped in the same way at the same line are shown once."""
        return (check.message, check.line) if check.line else check.name

    def calls(self, check: Check) -> list[str]:
        counted = ((call, len(list(same))) for call, same in groupby(check.moves))
        return [call if times == 1 else f"{call}  # {times} times" for call, times in counted]

    def quoted(self, check: Check) -> list[str]:
        return quoted_line(self.part, check.line)

    def _lines(self, checks: list[Check], in_full: bool, paint: Paint) -> list[str]:
        first, *alike = checks
        lines = [*wrapped(first.text), *self.quoted(first), "", *indented(first.board.split("\n")), ""]
        lines += indented(self.calls(first))
        if first.expected:
            lines += self.sides(first, paint, "got")
        if alike:
            lines += wrapped(f"Likewise: {'; '.join(check.name for check in alike)}.")
        return [paint(f"{self.title(first)}:", "red"), *indented(lines)]

    def headlines(self) -> list[Headline]:
        first = [
            Headline(self.title(check), check.line, check.text, "diagnostics") for check, *_ in self.failures()[:1]
        ]
        return first or super().headlines()

    def _check_json(self, check: Check) -> Json:
        found = super()._check_json(check)
        if not check.passed:
            found.update(board=check.board, expected=check.expected, got=check.printed, line=check.line)
        return found
