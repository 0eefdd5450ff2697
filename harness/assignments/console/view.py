"""How the checks of a console game are shown."""

from collections.abc import Hashable

from harness.assignments.console.checks import FUNCTIONS, PLAY, TEXT
from harness.languages.c.dialect import LANGUAGE, NO_WARNINGS
from harness.model.parts import Check
from harness.reports import wording
from harness.reports.checks_view import ChecksView


class ConsoleView(ChecksView):
    def title(self, check: Check) -> str:
        subject = f"Function {check.name}" if check.group == FUNCTIONS else f"Game '{check.name}'"
        return f"{subject}{', exact text' if check.group == TEXT else ''}, {check.kind}"

    def command(self, check: Check) -> str:
        if not check.moves:
            return ""
        typed, file = "".join(f"{move}\\n" for move in check.moves), self.part.file
        language = "" if file.endswith(".c") else "-x c "
        build = f"gcc {' '.join([*LANGUAGE, *NO_WARNINGS])} {language}{wording.as_argument(file)} -lm -o project"
        return f"{build} && printf '{typed}' | ./project"

    def cause(self, check: Check) -> Hashable:
        """Text is left out where the play itself is wrong."""
        played = (each for each in self.part.checks if each.group == PLAY and each.name == check.name)
        if check.group == TEXT and not all(each.passed for each in played):
            return None
        return check.kind, check.name if check.group == FUNCTIONS else check.group
