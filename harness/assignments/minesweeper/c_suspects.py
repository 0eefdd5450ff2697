"""The lines of a failing C solver that the evidence points to. No reason names a square: a field may be secret."""

from collections.abc import Iterable, Iterator, Sequence

from backend.field import AROUND, SquareSet, squares_in
from backend.position import COMMAND_NAMES, FLAG, GUESS
from backend.referee import Board, Referee
from harness.assignments.minesweeper.game import LOOP_FAULTS
from harness.model.parts import Suspect
from harness.trials.faults import Fault, FaultKind
from harness.trials.played import Trial

_UNJUSTIFIED = "is the first move of a failed game that no single count justified."
_REASONS = {
    FaultKind.OUT_OF_BOUNDS: "It makes a move off the field.",
    FaultKind.CRASH: "The solver crashes here.",
    **dict.fromkeys(LOOP_FAULTS, "The solver was still in this loop when it passed a limit."),
}


def _is_justified(board: Board, command: int, square: int) -> bool:
    for witness in squares_in(AROUND[square] & ~board.hidden & ~board.marked):
        around = AROUND[witness]
        missing = (around & board.mines).bit_count() - (around & board.marked).bit_count()
        if missing == ((around & board.hidden).bit_count() if command == FLAG else 0):
            return True
    return False


def first_unjustified(mines: SquareSet, moves: Sequence[tuple[int, int, int]]) -> int | None:
    """The number of the first move that opened or flagged a hidden square which no single count had settled."""
    referee = Referee(mines, runs_on=True)
    for number, (command, square, _) in enumerate(moves, 1):
        if command != GUESS and referee.hidden >> square & 1 and not _is_justified(referee.board, command, square):
            return number
        referee.move(command, square)
    return None


def _reason(fault: Fault, trial: Trial) -> str:
    earlier = trial.replay.moves[: fault.moves_before] if trial.replay else []
    if done := [command for command, square, _ in earlier if square == fault.square]:
        before = "guessed" if done[-1] == GUESS else "flagged" if done[-1] == FLAG else "opened"
        return f"It acts on a square that was {before} before."
    return _REASONS.get(fault.kind, "")


def _signs(trials: Iterable[Trial]) -> Iterator[tuple[int, Suspect]]:
    """Where each game that was looked into first went wrong, with the number of moves before that."""
    for trial in trials:
        if not (trial.faults and (replay := trial.replay)):
            continue
        fault = trial.faults[0]
        number = first_unjustified(trial.field, replay.moves[: fault.move or fault.moves_before])
        if number and number <= len(replay.lines) and (line := replay.lines[number - 1]):
            yield number - 1, Suspect(line, f"Its {COMMAND_NAMES[replay.moves[number - 1][0]]} {_UNJUSTIFIED}")
        elif fault.line and (reason := _reason(fault, trial)):
            yield fault.moves_before, Suspect(fault.line, reason)


def first_signs(trials: Iterable[Trial]) -> list[Suspect]:
    """At most one: the game that went wrong soonest has the least between cause and sign."""
    signs = [each for _, each in sorted(_signs(trials))]
    unjustified = {each.line: each for each in signs if each.reason.endswith(_UNJUSTIFIED)}
    return [unjustified.get(each.line, each) for each in signs[:1]]
