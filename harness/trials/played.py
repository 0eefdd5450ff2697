"""A played part and its trials. They hold no points, so a rescore needs no replay."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from backend.field import Square
from harness.model.fields import Field, FieldSource, FieldType
from harness.model.parts import Part
from harness.support.output import Printed
from harness.trials.faults import Fault, FaultKind


class Replay(NamedTuple):
    """One trial in full."""

    # Command, square and reply, in SWI 568's codes.
    moves: list[tuple[int, Square, int]]
    # The source line of each move. Empty if they are not known.
    lines: list[int]
    printed: list[Printed]
    # Assembly only. The words are by address.
    final_registers: dict[int, int] | None = None
    final_words: dict[int, int] | None = None
    # C and Python only, in a trial that was kept whole: for each of `lines`, those of the calls that led to it.
    callers: tuple[tuple[int, ...], ...] = ()


class Trial(NamedTuple):
    field: Field
    faults: tuple[Fault, ...] = ()
    # Assembly only.
    dynamic: int = 0
    registers: int = 0
    memory: int = 0
    stack: int = 0
    # Kept by `run`, and otherwise for the first trial that shows each kind of fault and the one that fails soonest.
    replay: Replay | None = None
    # The first few files that the program wrote, which went with its folder.
    discarded: tuple[str, ...] = ()

    @property
    def solved(self) -> bool:
        return not self.faults

    @property
    def storage(self) -> int:
        return self.registers + self.memory + self.stack

    @property
    def time_of_failure(self) -> tuple[int, int]:
        return self.faults[0].moves_before, self.dynamic


class NotRun(NamedTuple):
    """The trials that were given up after too many in a row had passed a limit. Their fields are drawn on demand."""

    count: int  # type: ignore[assignment]
    reason: str
    fields: FieldSource = FieldSource()


@dataclass
class PlayedPart(Part):
    """A program that is played on many fields."""

    # Only those that ran.
    trials: list[Trial] = field(default_factory=list)
    not_run: NotRun | None = None

    @property
    def trial_count(self) -> int:
        return len(self.trials) + (self.not_run.count if self.not_run else 0)

    @property
    def solved(self) -> int:
        return sum(not trial.faults for trial in self.trials)

    @property
    def ran(self) -> bool:
        return bool(self.trials)

    @property
    def passed(self) -> bool:
        return self.ran and self.solved == self.trial_count

    def every_trial(self, field_type: FieldType) -> Iterator[Trial]:
        yield from self.trials
        if self.not_run:
            faults = (Fault(FaultKind.NOT_RUN, self.not_run.reason),)
            fields = self.not_run.fields.between(field_type, len(self.trials), self.trial_count)
            yield from (Trial(each, faults) for each in fields)

    def failures_by_kind(self) -> dict[FaultKind, Sequence[int]]:
        """The numbers of the trials that show each kind of fault, in order of first appearance."""
        numbers: dict[FaultKind, list[int]] = {}
        for number, trial in enumerate(self.trials):
            if trial.faults:
                for kind in dict.fromkeys(fault.kind for fault in trial.faults):
                    numbers.setdefault(kind, []).append(number)
        not_run = {FaultKind.NOT_RUN: range(len(self.trials), self.trial_count)} if self.not_run else {}
        return {**numbers, **not_run}

    def kinds_of_fault(self) -> list[str]:
        return [kind.value for kind in self.failures_by_kind() if kind is not FaultKind.NOT_RUN]


class Runner(Protocol):
    """A built program, as the trial loop sees it. It can be pickled, to play in another process."""

    def play(self, fields: Iterable[Field]) -> Generator[Trial, None, None]:
        """A failed trial comes with its replay."""

    def look_closer(self, trial: Trial) -> Trial:
        """The same verdict, with any detail that is too slow to gather in every trial."""
