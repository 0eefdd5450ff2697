"""What all runners share."""

from collections.abc import Callable, Generator, Iterable, Sequence
from typing import NamedTuple, Protocol

from backend.explain import explain
from backend.field import SIDE, SquareSet, squares_in
from backend.referee import Referee, Violation
from harness.result import Confinement, Diagnostic, Fault, Printed, Replay, Trial
from harness.rubric import Limits


class Terms(NamedTuple):
    """How games are played and how much of them is kept."""

    rules: str
    limits: Limits
    # Keep the replay of a solved game too.
    replay_all: bool = False
    # List only the first fault of each kind in a trial.
    brief: bool = False
    require_sandbox: bool = False


class RandState(NamedTuple):
    """Where the solver's own random numbers start."""

    library: str = "glibc"
    seed: int = 1
    drawn: int = 0


class Runner(Protocol):
    """Can be pickled, to play in another process."""

    def play(self, fields: Iterable[SquareSet]) -> Generator[Trial, None, None]:
        """A failed trial comes with its replay."""

    def look_closer(self, trial: Trial, rand: RandState) -> Trial:
        """The same verdict, with any detail that is too slow to gather in every game. `rand` is as the game had it."""


class Build(NamedTuple):
    # None if the solver does not build.
    runner: Runner | None
    diagnostics: list[Diagnostic]
    static: int | None = None
    confinement: Confinement | None = None
    # Finds what else is worth saying about a trial that a report will show.
    notes_on: Callable[[Trial], list[Diagnostic]] | None = None


def rule_faults(referee: Referee, lines: Sequence[int], brief: bool) -> list[Fault]:
    """`lines` holds the source line of each move, if known."""
    violations = referee.violations
    if brief:
        first = {violation.kind: violation for violation in reversed(violations)}
        violations = [violation for violation in violations if first[violation.kind] is violation]
    return [_rule_fault(violation, referee, lines) for violation in violations]


def _rule_fault(violation: Violation, referee: Referee, lines: Sequence[int]) -> Fault:
    kind, board, move, _, row, column, _ = violation
    fault = Fault(kind, explain(violation, numbered=referee.runs_on), len(referee.moves), board=board.text())
    if move is None:
        return fault
    square = row * SIDE + column if 0 <= row < SIDE and 0 <= column < SIDE else None
    line = lines[move - 1] or None if move <= len(lines) else None
    fault = fault._replace(moves_before=move - 1, move=move, square=square, line=line)
    if kind == "unnecessary-guess" and (inference := board.inference()):
        return fault._replace(witness=inference.witness, settled=tuple(squares_in(inference.settled)))
    return fault


def stopping_fault(referee: Referee, kind: str, message: str, line: int | None = None) -> Fault:
    """A fault of the program itself, not of a move."""
    return Fault(kind, message, len(referee.moves), line=line, board=referee.board.text())


def noted_as_erratic(faults: tuple[Fault, ...], causes: str) -> tuple[Fault, ...]:
    remark = f"Played again, the solver made other moves, so a replay may differ: look for {causes}."
    return (faults[0]._replace(message=f"{faults[0].message} {remark}"), *faults[1:])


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

    def trial(self, terms: Terms) -> Trial:
        referee = self.referee
        faults = (*rule_faults(referee, self.lines, terms.brief), *filter(None, [self.death]))
        if self.remark:
            faults = (*faults[:-1], faults[-1]._replace(message=f"{faults[-1].message} {self.remark}"))
        replay = Replay(referee.moves, list(self.lines[: len(referee.moves)]), list(self.printed))
        return Trial(referee.mines, faults, replay=replay if faults or terms.replay_all else None)
