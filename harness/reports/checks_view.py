"""The view of a part that is put through checks."""

from collections.abc import Hashable
from itertools import zip_longest

from harness.model.parts import Check, CheckedPart
from harness.reports.excerpts import difference_lines, indented, wrapped
from harness.reports.view import Headline, Json, View
from harness.support.terminal import Paint
from harness.support.text import one_line, printable

_MOST_DIFFERENCES = 2


class ChecksView(View):
    template = "checks.html"
    part: CheckedPart

    def title(self, check: Check) -> str:
        return f"{check.name}, {check.kind}"

    def command(self, check: Check) -> str:
        """One that shows the check's failure again, if there is any."""
        return ""

    def cause(self, check: Check) -> Hashable:
        """Failed checks with the same cause are shown once. With None, the check is not shown."""
        return check.group, check.name

    def failures(self) -> list[list[Check]]:
        """The failed checks, those with one cause together."""
        causes: dict[Hashable, list[Check]] = {}
        for check in self.part.checks:
            if not check.passed and (cause := self.cause(check)) is not None:
                causes.setdefault(cause, []).append(check)
        return list(causes.values())

    def tally(self) -> str:
        return f"{sum(check.passed for check in self.part.checks)} of {len(self.part.checks)} checks passed"

    def failure_lines(self, paint: Paint, one_field: bool) -> list[str]:
        causes = enumerate(self.failures())
        return [line for place, each in causes for line in ("", *self._lines(each, place < _MOST_DIFFERENCES, paint))]

    def _lines(self, checks: list[Check], in_full: bool, paint: Paint) -> list[str]:
        first, *alike = checks
        lines = wrapped(first.text)
        if in_full and "\n" in first.expected:
            width = 4 + max(map(len, first.expected.split("\n")))
            rows = zip_longest(first.expected.split("\n"), printable(first.printed).split("\n"), fillvalue="")
            lines.append(paint(f"{'expected':<{width}}printed", "dim"))
            lines += [
                f"{ours:<{width}}{theirs}{'' if ours == theirs else paint('  <', 'red')}" for ours, theirs in rows
            ]
        elif first.expected or first.printed:
            lines += self.sides(first, paint)
        if alike:
            lines += wrapped(f"Likewise: {', '.join(check.name for check in alike)}.")
        if in_full and (command := self.command(first)):
            lines.append(f"Replay: {one_line(command)}")
        return [paint(f"{self.title(first)}:", "red"), *indented(lines)]

    def sides(self, check: Check, paint: Paint, theirs: str = "printed") -> list[str]:
        """What was expected above what came. Spaces are made visible if the check knows where the two differ."""
        if check.column:
            return difference_lines(check.expected, check.printed, check.column, paint)
        sides = (("expected:", check.expected), (f"{theirs}:".ljust(9), check.printed))
        return [f"{paint(side, 'dim')} {one_line(text) or '(nothing)'}" for side, text in sides if "\n" not in text]

    def headlines(self) -> list[Headline]:
        first = [Headline(self.title(check), None, check.text, "diagnostics") for check, *_ in self.failures()[:1]]
        return super().headlines() or first

    def json(self) -> Json:
        return {"checks": list(map(self._check_json, self.part.checks))}

    def _check_json(self, check: Check) -> Json:
        found: Json = {"category": check.group, "name": check.name, "passed": check.passed}
        if check.moves:
            found["input"] = list(check.moves)
        if not check.passed:
            found.update(kind=str(check.kind), message=check.text)
            if command := self.command(check):
                found.update(expected=check.expected, printed=check.printed, replay=command)
        return found
