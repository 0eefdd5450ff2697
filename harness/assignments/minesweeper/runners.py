"""The runner of a C, Python or bundled solver. Each language's module is imported only when needed."""

from collections.abc import Generator, Iterable
from random import Random
from typing import NamedTuple

from backend.field import SIDE, SquareSet
from backend.position import Position
from backend.referee import Referee
from harness.assignments.minesweeper.game import USUAL_RAND, Build, Game, RandState
from harness.model.parts import Diagnostic, Solver
from harness.model.settings import Settings
from harness.trials.played import Trial
from solvers.catalog import load_player


class PlayerRunner(NamedTuple):
    """Plays a bundled Python player. That is our own code, so it runs in the grader's process."""

    name: str
    settings: Settings
    notes: tuple[Diagnostic, ...] = ()

    def play(self, fields: Iterable[SquareSet]) -> Generator[Trial, None, None]:
        for mines in fields:
            yield self.play_one(mines, USUAL_RAND).trial(self.settings)

    def play_one(self, mines: SquareSet, rand: RandState) -> Game:
        referee = Referee(mines, self.settings.rules)
        position = Position.untouched(SIDE, SIDE, mines.bit_count())
        moves = load_player(self.name)(position, Random(rand.seed))
        while not referee.over:
            if move := next(moves, None):
                position.show(move.square, referee.move(*move))
            else:
                referee.finish()
        return Game(referee)

    def look_closer(self, trial: Trial, rand: RandState = USUAL_RAND) -> Trial:
        return trial


def build_solver(solver: Solver, settings: Settings, optimised: bool = True) -> Build:
    if solver.is_bundled_player:
        return Build(PlayerRunner(solver.file, settings), [])
    if solver.language == "c":
        from harness.assignments.minesweeper import c

        return c.build(solver.source, settings, optimised)
    from harness.assignments.minesweeper import python

    return python.build(solver.source, settings)
