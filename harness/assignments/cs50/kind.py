"""The CS50 project as a kind of part."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness.assignments.cs50 import INFERENCE, KNOWLEDGE, MOVES, SENTENCE
from harness.model.kind import Kind
from harness.model.parts import CheckedPart, Solver
from harness.model.scores import Score, share_of_checks, summed
from harness.model.settings import Limits, PartPlan
from harness.model.tables import Points

_HERE = Path(__file__).parent
_ITS_CLASSES = re.compile(r"^class[ \t]+(?:Sentence|MinesweeperAI)\b", re.MULTILINE)
# A solver for the course's game may be built from the same classes.
_PLAYS_THE_COURSES_GAME = re.compile(
    r"^[ \t]*(?:from[ \t]+minefield\b|import[ \t][\w., \t]*\bminefield\b)|^def[ \t]+solver[ \t]*\(", re.MULTILINE
)
# The course's own starter has this class, and no header comment.
_THE_COURSES_STARTER = re.compile(r"^class[ \t]+Minesweeper\b", re.MULTILINE)
# The methods that it has written already, by class.
_GIVEN_METHODS = {
    "Minesweeper": ("__init__", "print", "is_mine", "nearby_mines", "won"),
    "Sentence": ("__init__", "__eq__", "__str__"),
    "MinesweeperAI": ("__init__", "mark_mine", "mark_safe"),
}
_DEFINITION = re.compile(r"([ \t]*)(class|def)[ \t]+(\w+)")
_SHELL = "minesweeper-shell.py"


@dataclass(frozen=True)
class Cs50Table:
    sentence_points: Points
    knowledge_points: Points
    inference_points: Points
    move_points: Points
    style_points: Points


class Cs50(Kind):
    title = "a CS50 project"
    part_type = CheckedPart
    table_type = Cs50Table
    is_known_by_name = False

    def recognises(self, source: str) -> bool:
        return bool(_ITS_CLASSES.search(source)) and not _PLAYS_THE_COURSES_GAME.search(source)

    def starter_files(self) -> dict[str, str]:
        return {_SHELL: (_HERE / f"{_SHELL}.in").read_text(encoding="utf-8")}

    def given_lines(self, source: str) -> list[int]:
        """The imports, the given methods, and the headings in the three classes. The file need not parse."""
        lines, owner, is_given = [], "", False
        for number, line in enumerate(source.split("\n"), 1):
            if found := _DEFINITION.match(line):
                owner = owner if found[1] else found[3]
                is_given = found[3] in _GIVEN_METHODS.get(owner, ())
            if is_given or (found and owner in _GIVEN_METHODS) or line.startswith("import "):
                lines.append(number)
        return lines

    def expects_header(self, source: str) -> bool:
        return not _THE_COURSES_STARTER.search(source)

    def first_step(self, options: str) -> str:
        return f"Rename {_SHELL} to {self.usual_file}, and check it with: msweep grade {self.usual_file}"

    def table_text(self) -> str:
        return (_HERE / "table.toml").read_text(encoding="utf-8")

    def measure(self, solver: Solver, plan: PartPlan) -> CheckedPart:
        from harness.assignments.cs50.grader import measure_project

        return measure_project(solver, plan.settings.limits, plan.settings.require_sandbox)

    def seconds_needed(self, limits: Limits, trials: int) -> float:
        from harness.assignments.cs50.checks import REQUIREMENTS

        return limits.compiler_seconds + len(REQUIREMENTS) * limits.clock_seconds

    def score(self, part: CheckedPart) -> Score:
        categories = (
            share_of_checks(part, SENTENCE, "Sentence", self.table.sentence_points),
            share_of_checks(part, KNOWLEDGE, "recording knowledge", self.table.knowledge_points),
            share_of_checks(part, INFERENCE, "inference", self.table.inference_points),
            share_of_checks(part, MOVES, "choosing moves", self.table.move_points),
        )
        return summed(categories, self.table.style_points)

    def view_type(self) -> Any:
        from harness.assignments.cs50.view import Cs50View

        return Cs50View
