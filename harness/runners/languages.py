"""The way from a solver to its runner. Each language's module is imported only when needed."""

from collections.abc import Iterator
from contextlib import contextmanager

from harness.runners.base import Build, Terms
from harness.solver import Solver


@contextmanager
def built(solver: Solver, terms: Terms, optimised: bool = True) -> Iterator[Build]:
    if solver.is_bundled_player:
        from harness.runners.player import PlayerRunner

        yield Build(PlayerRunner(solver.file, terms), [])
    elif solver.language == "mips":
        from harness.runners import mips

        yield mips.build(solver.source, terms)
    elif solver.language == "c":
        from harness.runners import c

        with c.built(solver, terms, optimised) as build:
            yield build
    else:
        from harness.runners import python

        with python.built(solver, terms) as build:
            yield build
