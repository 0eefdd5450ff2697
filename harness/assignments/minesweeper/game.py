"""A game against the referee, and its faults, in any language."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

from backend import transcript
from backend.explain import explain
from backend.field import SIDE, SquareSet, squares_in
from backend.referee import Referee, Violation
from harness.languages.channel import WELCOME
from harness.model.parts import Diagnostic
from harness.model.settings import Keep, Settings
from harness.support.confinement import Confinement
from harness.support.output import Printed
from harness.support.text import one_line
from harness.trials.faults import Fault, FaultKind
from harness.trials.played import Replay, Runner, Trial


class RandState(NamedTuple):
    """Where the solver's own random numbers start."""

    library: str = "glibc"
    seed: int = 1
    drawn: int = 0

    def welcome(self, mines: SquareSet) -> bytes:
        return WELCOME.pack(mines.bit_count(), self.library == "macos", self.seed % 2**32, self.drawn)


USUAL_RAND = RandState()
# The faults of a solver that may be caught in a loop.
LOOP_FAULTS = (FaultKind.TIMEOUT, FaultKind.OUTPUT_LIMIT)


class GameRunner(Runner, Protocol):
    """The runner of a C or Python solver."""

    @property
    def notes(self) -> Sequence[Diagnostic]:
        """What `look_closer` has found out about the file."""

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
    return [rule_fault(violation, referee, lines) for violation in violations]


def rule_fault(violation: Violation, referee: Referee, lines: Sequence[int] = ()) -> Fault:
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


def notes_on_discarded_files(trials: Iterable[Trial]) -> list[Diagnostic]:
    if not (names := next((trial.discarded for trial in trials if trial.discarded), None)):
        return []
    message = f"the solver wrote {one_line(', '.join(names))}, which was discarded with the game's private folder"
    return [Diagnostic("note", message, tip="print instead, or play with msweep debug, where files stay")]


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
    # For each of `lines`, those of the calls that led to it.
    callers: Sequence[tuple[int, ...]] = ()
    # The line at which it died or called exit, and then the callers.
    last_lines: tuple[int, ...] = ()
    # `second` of its last words, which tells how a loop was found.
    loop_sign: int = 0
    discarded: tuple[str, ...] = ()

    def ends_as(self, fault: Fault) -> bool:
        """For a fault that is no move's: whether this replay, whose loops print nothing, stopped there too."""
        kinds = [each.kind for each in (*self.referee.violations, self.death) if each]
        wanted = FaultKind.TIMEOUT if fault.kind in LOOP_FAULTS else fault.kind
        return kinds[-1:] == [wanted] and self.referee.board.text() == fault.board

    def placed(self, fault: Fault) -> Fault:
        """The fault with the line and callers that this game has for it."""
        if fault.move is None:
            line, *callers = self.last_lines or (0,)
        elif fault.move <= len(self.lines):
            line, *callers = self.lines[fault.move - 1], *self.callers[fault.move - 1]
        else:
            return fault
        return fault._replace(line=line, callers=tuple(callers)) if line else fault

    def with_places(self, replay: Replay, keep: Keep) -> Replay:
        """Adds the source lines of this game, which must be a replay of the same moves."""
        lines = list(self.lines[: len(replay.moves)])
        callers = tuple(self.callers[: len(lines)]) if keep is Keep.WHOLE_TRIALS else ()
        return replay._replace(lines=lines, callers=callers)

    def trial(self, settings: Settings) -> Trial:
        referee = self.referee
        faults = (*rule_faults(referee, self.lines, settings.keep), *filter(None, [self.death]))
        faults = tuple(map(self.placed, faults))
        if self.remark:
            faults = (*faults[:-1], faults[-1].with_remark(self.remark))
        replay = self.with_places(Replay(referee.moves, [], list(self.printed)), settings.keep)
        is_kept = faults or settings.keep is Keep.WHOLE_TRIALS
        return Trial(referee.mines, faults, replay=replay if is_kept else None, discarded=self.discarded)


class OpenGame:
    """A game that is told move by move, for a solver that its own writer runs, unconfined."""

    def __init__(self, mines: SquareSet, rules: str) -> None:
        self.referee = Referee(mines, rules)
        self._texts = transcript.each_move_text(self.referee)
        self._violations_told = 0

    def move(self, command: int, row: int, column: int) -> tuple[int, str]:
        """The reply, and the move's verbose text. That of a move which stops the game is in the transcript's ending."""
        reply = self.referee.move_at(command, row, column)
        return reply, "" if self.referee.stopped_by else next(self._texts)

    def news(self) -> str:
        """Explains the rules that were broken since the last call."""
        fresh, self._violations_told = self.referee.violations[self._violations_told :], len(self.referee.violations)
        faults = (rule_fault(violation, self.referee) for violation in fresh)
        return "".join(f"msweep: {fault.kind}: {fault.text}\n" for fault in faults)
