"""A trial of assembly as lists of its moves and instructions."""

from collections.abc import Iterator

from harness.languages.assembly.building import Attempt
from harness.languages.assembly.narrating import Narrator
from harness.languages.assembly.run import Run
from harness.languages.assembly.stepper import Stepper
from harness.model.faults import Executed
from harness.model.parts import Trial
from harness.model.traces import Walk


class AssemblyWalk(Walk):
    def __init__(self, trial: Trial, attempt: Attempt) -> None:
        super().__init__(trial)
        self._stepper = Stepper(Run(attempt, rewindable=True), trial.field, with_picture=False)

    def _place_of_move(self, number: int) -> tuple[int, tuple[int, ...]]:
        return self._stepper.move_steps[number - 1], self._stepper.move_callers[number - 1]

    def instructions(self, steps: range, lines: range) -> Iterator[Executed]:
        return Narrator(self._stepper).among(steps, lines)
