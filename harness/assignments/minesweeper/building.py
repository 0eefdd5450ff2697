"""The way from a solver to its runner. Each language's module is imported only when needed."""

from harness.assignments.minesweeper.game import Build
from harness.model.parts import Solver
from harness.model.plan import Settings


def build_solver(solver: Solver, settings: Settings, optimised: bool = True) -> Build:
    if solver.is_bundled_player:
        from harness.assignments.minesweeper.player import PlayerRunner

        return Build(PlayerRunner(solver.file, settings), [])
    if solver.language == "c":
        from harness.assignments.minesweeper import c

        return c.build(solver.source, settings, optimised)
    from harness.assignments.minesweeper import python

    return python.build(solver.source, settings)
