"""A trial that was kept whole, as lists that are made while they are read."""

from collections.abc import Iterator

from harness.model.clues import Executed
from harness.model.parts import Trial
from harness.model.traces import Move, move_of


class Walk:
    """A step is a move, unless a subclass has finer ones."""

    def __init__(self, trial: Trial) -> None:
        self.trial = trial

    def moves(self, steps: range, lines: range) -> Iterator[tuple[Move, tuple[int, ...]]]:
        """Each with the lines of the calls that led to it, if they are known. An unknown line is 0."""
        replay = self.trial.replay
        assert replay is not None
        for number in range(1, len(replay.moves) + 1):
            step, callers = self._place_of_move(number)
            move = move_of(replay, number, step)
            if step in steps and move.line in lines:
                yield move, callers

    def instructions(self, steps: range, lines: range) -> Iterator[Executed]:
        return iter(())

    def _place_of_move(self, number: int) -> tuple[int, tuple[int, ...]]:
        callers = self.trial.replay.callers if self.trial.replay else ()
        return number, callers[number - 1] if number <= len(callers) else ()
