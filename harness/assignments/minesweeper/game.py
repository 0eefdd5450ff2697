"""A game against the referee, and its faults, in any language."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from backend.explain import explain
from backend.field import SIDE, SquareSet, squares_in
from backend.referee import Referee, Violation
from harness.model.faults import Diagnostic, Fault, FaultKind
from harness.model.parts import Replay, Trial
from harness.model.plan import Keep, Settings
from harness.model.runner import Runner
from harness.support.confinement import Confinement
from harness.support.output import Printed


class RandState(NamedTuple):
    """Where the solver's own random numbers start."""

    library: str = "glibc"
    seed: int = 1
    drawn: int = 0


USUAL_RAND = RandState()


class GameRunner(Runner, Protocol):
    """For C and Python."""

    def play_one(self, mines: SquareSet, rand: RandState) -> "Game": ...

    def look_closer(self, trial: Trial, rand: RandState = USUAL_RAND) -> Trial:
        """`rand` is as the game had it."""


class Build(NamedTuple):
    # None if the solver does not build.
    runner: GameRunner | None
    diagnostics: list[Diagnostic]
    confinement: Confinement | None = None


def rule_faults(referee: Referee, lines: Sequence[int], keep: Keep) -> list[Fault]:
    """`lines` holds the source line of each move, if known."""
    violations = referee.violations
    if keep is Keep.SHOWN_FAULTS:
        first = {violation.kind: violation for violation in reversed(violations)}
        violations = [violation for violation in violations if first[violation.kind] is violation]
    return [_rule_fault(violation, referee, lines) for violation in violations]


def _rule_fault(violation: Violation, referee: Referee, lines: Sequence[int]) -> Fault:
    kind, board, move, _, row, column, _ = violation
    fault = Fault(FaultKind(kind), *explain(violation, referee.runs_on), None, len(referee.moves), board=board.text())
    if move is None:
        return fault
    square = row * SIDE + column if 0 <= row < SIDE and 0 <= column < SIDE else None
    line = lines[move - 1] or None if move <= len(lines) else None
    fault = fault._replace(moves_before=move - 1, move=move, square=square, line=line)
    if fault.kind is FaultKind.UNNECESSARY_GUESS and (inference := board.inference()):
        return fault._replace(witness=inference.witness, settled=tuple(squares_in(inference.settled)))
    return fault


def on_the_board(fault: Fault, referee: Referee) -> Fault:
    """A fault of the program itself, placed after the moves so far."""
    return fault._replace(moves_before=len(referee.moves), board=referee.board.text())


def noted_as_erratic(faults: tuple[Fault, ...], causes: str) -> tuple[Fault, ...]:
    remark = f"Played again, the solver made other moves, so a replay may differ: look for {causes}."
    return (faults[0].with_remark(remark), *faults[1:])


class Game(NamedTuple):
    """A finished game of the kind that C and Python play."""

    referee: Referee
    lines: Sequence[int] = ()
    printed: Sequence[Printed] = ()
    # Set if the solver died or passed a limit before the referee ended the game.
    death: Fault | None = None
    # More to say about the last broken rule.
    remark: str = ""
    # False if its process died before our own code in it could say hello.
    started: bool = True
    called_exit: bool = False

    def trial(self, settings: Settings) -> Trial:
        referee = self.referee
        faults = (*rule_faults(referee, self.lines, settings.keep), *filter(None, [self.death]))
        if self.remark:
            faults = (*faults[:-1], faults[-1].with_remark(self.remark))
        replay = Replay(referee.moves, list(self.lines[: len(referee.moves)]), list(self.printed))
        return Trial(referee.mines, faults, replay=replay if faults or settings.keep is Keep.WHOLE_TRIALS else None)
