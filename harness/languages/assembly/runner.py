"""Plays fields with an assembly program, and takes a closer look at the trials that will be shown."""

from collections.abc import Generator, Iterable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from asm.dialect import Control
from asm.flow.notes import notes_on_run
from asm.misasim.departures import departure_at
from harness.languages.assembly.attempt import Attempt, diagnostic_of
from harness.languages.assembly.run import translated
from harness.model.fields import Field
from harness.model.parts import Diagnostic
from harness.model.settings import Keep
from harness.support.errors import GraderError
from harness.trials.faults import Fault
from harness.trials.played import Trial

if TYPE_CHECKING:
    from harness.languages.assembly.stepper import Stepper


def _stepper(attempt: Attempt, field: Field) -> "Stepper":
    from harness.languages.assembly.stepper import Stepper

    return Stepper(translated(attempt, rewindable=True), field, with_picture=False)


@lru_cache(maxsize=16)
def _watched(attempt: Attempt, field: Field, explaining: bool) -> tuple[tuple[Fault, ...], list[Diagnostic]]:
    """The faults of a trial that is played again under watch, and the notes on it."""
    attempt = attempt.keeping(Keep.WHOLE_TRIALS)
    if explaining:
        from harness.languages.assembly.clues import with_clues

        stepper = _stepper(attempt, field)
        faults = tuple(with_clues(stepper)) if stepper.trial.faults else ()
        stepper.go_to(stepper.last_step)
        run = stepper.run
    else:
        run = translated(attempt)
        faults = run.play(field).faults
    return faults, list(map(diagnostic_of, run.notes + notes_on_run(run.machine.program, run.machine.sightings())))


class MipsRunner(NamedTuple):
    attempt: Attempt

    def play(self, fields: Iterable[Field]) -> Generator[Trial, None, None]:
        run = translated(self.attempt)
        # A report that lists every fault lists its callers too. Otherwise only a closer look needs them.
        lists_all = self.attempt.settings.keep is Keep.ALL_FAULTS
        needs_callers = lists_all and run.machine.program.has(Control.CALL)
        keeps_failing = False
        for field in fields:
            # The stepper is slower, but a program that keeps failing would otherwise play each field twice.
            trial = self._with_callers(field) if keeps_failing else run.play(field)
            if needs_callers and trial.faults and not keeps_failing:
                trial = self._judged_again(trial, self._with_callers(field).faults)
            keeps_failing = needs_callers and not trial.solved
            yield trial

    def _with_callers(self, field: Field) -> Trial:
        from harness.languages.assembly.clues import with_callers

        stepper = _stepper(self.attempt, field)
        return stepper.trial._replace(faults=tuple(with_callers(stepper)))

    def look_closer(self, trial: Trial) -> Trial:
        return self._judged_again(trial, _watched(self.attempt, trial.field, not trial.solved)[0])

    def _judged_again(self, trial: Trial, faults: tuple[Fault, ...]) -> Trial:
        if bool(faults) != bool(trial.faults):
            raise GraderError(
                f"the puzzle {self.attempt.puzzle.name} judged one field in two ways: "
                "take every random number from the argument of draw, and keep no state in the class"
            )
        return trial._replace(faults=faults)

    def computes_otherwise(self, field: Field) -> bool:
        """Whether the original rules would give some instruction of this trial another value."""
        run = translated(self.attempt.keeping(Keep.WHOLE_TRIALS))
        run.play(field)
        found = (departure_at(run.machine.program, each) for each in run.machine.sightings())
        return any(each and each.is_lifted_by_original_rules for each in found)

    def notes_on(self, trials: Sequence[Trial]) -> list[Diagnostic]:
        """One for each place, from the first trial that has one there."""
        # The notes come with a closer look, where one was taken.
        plays = [(each.field, any(fault.clues for fault in each.faults)) for each in reversed(trials)]
        found = (note for play in plays for note in _watched(self.attempt, *play)[1])
        return list({(note.line, note.column): note for note in found}.values())
