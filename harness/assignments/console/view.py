"""How the checks of a console game are shown."""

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

    def failures(self) -> list[list[Check]]:
        """Text is left out where the play itself is wrong."""
        failed = [check for check in self.part.checks if not check.passed]
        misplayed = {check.name for check in failed if check.group == PLAY}
        causes: dict[tuple[str, str], list[Check]] = {}
        for check in failed:
            if check.group != TEXT or check.name not in misplayed:
                causes.setdefault((check.kind, check.name if check.group == FUNCTIONS else check.group), []).append(
                    check
                )
        return list(causes.values())
