"""The two kinds of Minesweeper solver: in C or Python, and in assembly."""

import re
from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Annotated, Any

from backend.referee import HANDOUT, ORIGINAL
from harness.assignments.minesweeper.fields import MineFields
from harness.model.fields import FieldType
from harness.model.kind import Debugger, Kind
from harness.model.parts import Solver
from harness.model.scores import Category, Rerun, Score, exactly, share_of, summed
from harness.model.settings import PartPlan, Settings
from harness.model.tables import Allowed, Points, number, whole
from harness.parts.played.kind import PuzzleAssembly, under_original_rules
from harness.parts.played.score import ZERO_PART, AssemblyTable, Consequence
from harness.trials.faults import FaultKind
from harness.trials.played import PlayedPart, Trial

_HERE = Path(__file__).parent
_SIGNS_OF_A_SOLVER = r"minefield\.h|\bminefield\s+import\b|\bsolver\s*[(=]"
_DENSITIES = Allowed(
    "a list of numbers between 0 and 1",
    lambda value: type(value) is tuple and bool(value) and all(type(each) is float and 0 < each < 1 for each in value),
)

UNDER_ORIGINAL_RULES = under_original_rules("allows some repeated moves")
UNOPTIMISED = Rerun(
    "O0",
    "at -O0",
    "Built with -O0 it scores {}, a sign of undefined behaviour. The grade is from -O3.",
    "Built with -O0 it is solved, a sign of undefined behaviour.",
    matters_if_lower=True,
)


@cache
def _text_of(name: str) -> str:
    return (_HERE / name).read_text(encoding="utf-8")


@dataclass(frozen=True)
class HighLevelTable:
    """The rubric's [p1-1]."""

    points: Points
    densities: Annotated[tuple[float, ...], _DENSITIES]
    warning_penalty: Annotated[float, number(0, 1)]
    style_points: Points


class HighLevel(Kind):
    """The solver in C or Python."""

    title = "a solver"
    part_type = PlayedPart
    table_type = HighLevelTable
    columns = ("solved",)
    reruns = (UNDER_ORIGINAL_RULES, UNOPTIMISED)

    def recognises(self, source: str) -> bool:
        return bool(re.search(_SIGNS_OF_A_SOLVER, source))

    def could_score(self, source: str) -> bool:
        return bool(re.search(r"minefield|\b(?:guess|flag)\b", source))

    def starter_files(self) -> dict[str, str]:
        from harness.assignments.minesweeper.starter_kit import starter_files

        return starter_files()

    def first_step(self, options: str) -> str:
        return "Rename P1-1-shell.c to P1-1.c, run make, and play a game with: ./msweep 0.25 -1 1"

    def table_text(self) -> str:
        return _text_of("high_level.toml")

    @property
    def field_type(self) -> FieldType:
        return MineFields(densities=self.table.densities)

    def measure(self, solver: Solver, plan: PartPlan) -> PlayedPart:
        from harness.sandbox.startup import forking_launchers

        with forking_launchers() if solver.language == "c" else nullcontext():
            part = self._played(solver, plan)
            if FaultKind.OVERWRITE in part.failures_by_kind() and plan.settings.rules == HANDOUT:
                part.reruns[UNDER_ORIGINAL_RULES.name] = self._played(solver, plan.for_a_rerun(ORIGINAL))
            if FaultKind.CRASH in part.failures_by_kind() and solver.language == "c":
                unoptimised = self._played(solver, plan.for_a_rerun(), optimised=False)
                if unoptimised.ran:
                    part.reruns[UNOPTIMISED.name] = unoptimised
        return part

    def _played(self, solver: Solver, plan: PartPlan, optimised: bool = True) -> PlayedPart:
        from harness.assignments.minesweeper.game import notes_on_discarded_files
        from harness.assignments.minesweeper.runners import build_solver
        from harness.grading.trials import play_trials

        runner, diagnostics, confinement = build_solver(solver, plan.settings, optimised)
        part = PlayedPart(*solver, diagnostics=diagnostics, confinement=confinement)
        if solver.language == "c":
            from harness.languages.c.compiler import compiler_name

            part.compiler = compiler_name()
        if runner:
            play_trials(part, runner, self.field_type, plan)
            if solver.language == "c" and plan.explains:
                from harness.assignments.minesweeper.c import CRunner

                assert isinstance(runner, CRunner)
                runner.look_at_the_whole(part, self.field_type, plan.effort)
            part.diagnostics += [*runner.notes, *notes_on_discarded_files(part.trials)]
        return part

    def depends_on(self) -> list[object]:
        return [self.table.densities]

    def score(self, part: PlayedPart) -> Score:
        solved = share_of("correct", "games solved", part.solved, part.trial_count, self.table.points)
        categories, penalty = [solved], self.table.warning_penalty
        if part.has("warning") and part.ran and penalty:
            title, formula = f"warnings cost {100 * penalty:g}%", f"-{solved.points:.2f} * {exactly(penalty)}"
            categories.append(Category("warnings", title, -solved.points * penalty, 0, formula=formula))
        figures = {"solved": part.solved if part.ran else None}
        return summed(categories, self.table.style_points)._replace(figures=figures)

    def points_at(self, part: PlayedPart, share_solved: float, means: Mapping[str, float]) -> float:
        return share_solved * (self.score(replace(part, trials=[Trial(None)], not_run=None)).points or 0)

    def walk(self, part: PlayedPart, settings: Settings) -> Any:
        from harness.trials.traces import Walk

        return Walk(part.trials[0])

    def details(self, part: PlayedPart, score: Score, settings: Settings, steps: int) -> Any:
        from harness.trials.failures import trials_to_replay
        from harness.trials.traces import Details, trace_moves

        numbers = [each for each in trials_to_replay(part, score) if steps and part.trials[each].replay]
        traces = {each: trace_moves(part.trials[each], steps // len(numbers)) for each in numbers}
        return Details(traces, None)

    def debugger(self, solver: Solver) -> Debugger | None:
        from harness.sandbox.box import require_posix

        if solver.is_bundled_player:
            return None
        require_posix()
        from harness.assignments.minesweeper.debuggers import in_gdb, in_pdb

        return in_gdb(solver) if solver.language == "c" else in_pdb(solver)

    def view_type(self) -> Any:
        from harness.assignments.minesweeper.view import BoardView

        return BoardView


@dataclass(frozen=True, kw_only=True)
class MinesweeperTable(AssemblyTable):
    """The rubric's [p1-2], with the keys that only Minesweeper has."""

    mines: Annotated[int, whole(1, 63)]
    overwrite: Consequence

    @property
    def fatal_faults(self) -> frozenset[FaultKind]:
        return super().fatal_faults | ({FaultKind.OVERWRITE} if self.overwrite == ZERO_PART else set())


class MinesweeperAssembly(PuzzleAssembly):
    """The assembly part when the puzzle is Minesweeper, whose fields are the same as for C and Python."""

    table_type = MinesweeperTable
    reruns = (under_original_rules("computes as MiSaSiM does and allows some repeated moves"),)

    def table_text(self) -> str:
        return super().table_text() + _text_of("assembly.toml")

    @property
    def field_type(self) -> FieldType:
        return MineFields(mines=self.table.mines)

    def depends_on(self) -> list[object]:
        return [self.table.mines, *self._other_dialect]

    def view_type(self) -> Any:
        from harness.assignments.minesweeper.view import AssemblyBoardView

        return AssemblyBoardView
