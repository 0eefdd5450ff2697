"""The way from a solver to its runner. Each language's module is imported only when needed."""

from harness.runners.base import Build, Terms
from harness.solver import Solver


def build_solver(solver: Solver, terms: Terms, optimised: bool = True) -> Build:
    if solver.is_bundled_player:
        from harness.runners.player import PlayerRunner

        return Build(PlayerRunner(solver.file, terms), [])
    if solver.language == "mips":
        from harness.runners import mips

        return mips.build(solver.source, terms)
    if solver.language == "c":
        from harness.runners import c

        return c.build(solver.source, terms, optimised)
    from harness.runners import python

    return python.build(solver.source, terms)
