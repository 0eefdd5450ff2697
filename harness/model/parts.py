"""What was measured of one file. Nothing here depends on the rubric's points, so a rescore needs no replay."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from backend.field import Square
from harness.model.faults import Diagnostic, Fault, FaultKind
from harness.model.fields import Field, FieldSource, FieldType
from harness.support.confinement import Confinement
from harness.support.output import Printed

GRADED, NOT_GRADED = "graded", "not-graded"


class Solver(NamedTuple):
    """What is to be graded."""

    part: str
    # As the user would type it to replay a game.
    file: str
    language: str
    # With LF line ends.
    source: str = ""
    # One of msweep's own Python players, which has a name in place of a file.
    is_bundled_player: bool = False


@dataclass
class Part:
    """A kind of part measures into a subclass."""

    name: str
    file: str
    language: str
    source: str = ""
    is_bundled_player: bool = False
    # Why the grader failed, in which case the part is not graded.
    grader_failure: str = ""
    diagnostics: list[Diagnostic] = field(default_factory=list)
    confinement: Confinement | None = None
    # The same file measured again under other terms, as parts of this class. It is quoted whole, because Python 3.10
    # does not resolve a name quoted inside dict[...] when a stored part is read.
    reruns: "dict[str, Part]" = field(default_factory=dict)
    # Such as "gcc 12.2.0". Only C has one.
    compiler: str = ""

    @property
    def solver(self) -> Solver:
        return Solver(self.name, self.file, self.language, self.source, self.is_bundled_player)

    @property
    def status(self) -> str:
        return NOT_GRADED if self.grader_failure else GRADED

    @property
    def has_program(self) -> bool:
        """False if the file is missing or cannot be read."""
        return bool(self.source) or self.is_bundled_player

    @property
    def ran(self) -> bool:
        return False

    @property
    def passed(self) -> bool:
        return False

    def kinds_of_fault(self) -> list[str]:
        """In order of first appearance."""
        return []

    def failures(self) -> list[tuple[int | str, str]]:
        """Each failed trial's number or failed check's name, with the kind of its first fault."""
        return []

    @property
    def executions(self) -> Sequence[int]:
        """How often each instruction ran, if that was counted."""
        return ()

    def has(self, kind_of_diagnostic: str) -> bool:
        return any(diagnostic.kind == kind_of_diagnostic for diagnostic in self.diagnostics)

    def source_line(self, line: int | None) -> str:
        lines = self.source.split("\n", line) if line else []
        return lines[line - 1] if line and line <= len(lines) else ""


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

    def failures(self) -> list[tuple[int | str, str]]:
        return [(number, trial.faults[0].kind.value) for number, trial in enumerate(self.trials) if trial.faults]


class Check(NamedTuple):
    """One thing asked of a program."""

    # The row of the score that it counts toward.
    group: str
    name: str
    # The kind of fault, from the assignment's own enum. It is empty if the check passed.
    kind: str = ""
    message: str = ""
    tip: str = ""
    # The lines of input that show the fault.
    moves: tuple[str, ...] = ()
    # The two sides of the first difference.
    expected: str = ""
    printed: str = ""
    # The position that shows the fault, drawn in text, and the source line at which the program stopped.
    board: str = ""
    line: int | None = None

    @property
    def passed(self) -> bool:
        return not self.kind

    @property
    def text(self) -> str:
        return f"{self.message} {self.tip}".rstrip()


@dataclass
class CheckedPart(Part):
    """A program that is put through a fixed list of checks."""

    checks: list[Check] = field(default_factory=list)

    @property
    def ran(self) -> bool:
        return bool(self.checks)

    @property
    def passed(self) -> bool:
        return self.ran and all(check.passed for check in self.checks)

    def kinds_of_fault(self) -> list[str]:
        return list(dict.fromkeys(str(check.kind) for check in self.checks if not check.passed))

    def failures(self) -> list[tuple[int | str, str]]:
        return [(check.name, str(check.kind)) for check in self.checks if not check.passed]


def part_name(entry: Solver | Part) -> str:
    return entry.name if isinstance(entry, Part) else entry.part


class Runner(Protocol):
    """A built program, as the trial loop sees it. It can be pickled, to play in another process."""

    def play(self, fields: Iterable[Field]) -> Generator[Trial, None, None]:
        """A failed trial comes with its replay."""

    def look_closer(self, trial: Trial) -> Trial:
        """The same verdict, with any detail that is too slow to gather in every trial."""
