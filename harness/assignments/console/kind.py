"""The console game as a kind of part."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness.assignments.console.checks import FUNCTIONS, PLAY, REQUIRED_HEADERS, TEXT, WITH_RIGHT_SEED
from harness.model.kind import Kind
from harness.model.parts import CheckedPart, Solver
from harness.model.scores import Score, share_of_checks, summed
from harness.model.settings import PartPlan
from harness.model.style import COMMENTS, USUAL_SHARES, Finding
from harness.model.tables import Points

_HERE = Path(__file__).parent
_SIGNS_OF_A_GAME = "printGrid|checkWin|for check cell|You hit a mine"
_SHELL = "apsc143project-shell.c"

_STYLE_SHARES = {
    **USUAL_SHARES,
    COMMENTS: ("Too few comments on calls, conditions and calculations", 0.2),
    REQUIRED_HEADERS: ("A required function is missing, or its header was changed", 0.1),
}


@dataclass(frozen=True)
class ConsoleTable:
    """The rubric's [console]."""

    play_points: Points
    text_points: Points
    function_points: Points
    style_points: Points


class Console(Kind):
    title = "a console game"
    part_type = CheckedPart
    table_type = ConsoleTable
    reruns = (WITH_RIGHT_SEED,)
    style_shares = _STYLE_SHARES

    def recognises(self, source: str) -> bool:
        return bool(re.search(_SIGNS_OF_A_GAME, source, re.IGNORECASE))

    def starter_files(self) -> dict[str, str]:
        return {_SHELL: (_HERE / f"{_SHELL}.in").read_text(encoding="utf-8")}

    def first_step(self, options: str) -> str:
        return f"Rename {_SHELL} to {self.file}, and check it with: msweep grade {self.file}"

    def table_text(self) -> str:
        return (_HERE / "table.toml").read_text(encoding="utf-8")

    def measure(self, solver: Solver, plan: PartPlan) -> CheckedPart:
        from harness.assignments.console.grader import measure_game

        return measure_game(solver, plan.settings.limits, plan.settings.require_sandbox)

    def score(self, part: CheckedPart) -> Score:
        categories = (
            share_of_checks(part, PLAY, "grids and outcome", self.table.play_points),
            share_of_checks(part, TEXT, "exact text", self.table.text_points),
            share_of_checks(part, FUNCTIONS, "required functions", self.table.function_points),
        )
        return summed(categories, self.table.style_points)

    def style_findings(self, source: str) -> Iterable[Finding]:
        from harness.assignments.console.functions import header_findings

        return header_findings(source)

    def view_type(self) -> Any:
        from harness.assignments.console.view import ConsoleView

        return ConsoleView
