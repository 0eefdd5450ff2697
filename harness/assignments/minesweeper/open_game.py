"""A game that is told move by move, for a solver that its own writer runs, unconfined."""

from backend import transcript
from backend.field import SquareSet
from backend.referee import Referee
from harness.assignments.minesweeper.game import rule_fault


class OpenGame:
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
