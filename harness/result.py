"""The one record of a grading: what was measured, and the score that follows from it. Every report reads only this."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from backend.field import Square, SquareSet
from harness.fields import SeededFields
from harness.rubric import Rubric

HIGH_LEVEL, ASSEMBLY, CONSOLE = "P1-1", "P1-2", "console"
USUAL_FILES = {HIGH_LEVEL: "P1-1.c", ASSEMBLY: "P1-2.asm", CONSOLE: "apsc143project.c"}
GRADED, NOT_GRADED = "graded", "not-graded"

# The names of reruns: under the original rules after an overwrite, and built with -O0 after a crash, and a
# console game with the seed that the handout asks for.
UNDER_ORIGINAL_RULES, UNOPTIMISED, WITH_RIGHT_SEED = "original", "O0", "seed 2"

# The topics of diagnostics that are repeated beside the score or listed for staff.
MISASIM_REFUSES, OWN_HEADER, WRONG_SEED = "misasim-refuses", "own-header", "wrong-seed"

# What a check of a console game looks at: a script's grids and outcome, its exact text, or a required function.
PLAY, TEXT, FUNCTIONS = "play", "text", "functions"

SIMULATOR_FAULTS = frozenset({
    "undefined-register", "undefined-memory", "unaligned", "bad-address", "divide-by-zero", "write-to-zero",
    "bad-jump", "stack-not-restored", "bad-interrupt", "step-limit", "out-of-bounds",
})  # fmt: skip
LIMIT_FAULTS = frozenset({"step-limit", "timeout", "memory-limit", "output-limit"})


class Diagnostic(NamedTuple):
    """An `error`, `warning` or `note` from building. Lines and columns count from 1."""

    kind: str
    message: str
    line: int | None = None
    column: int | None = None
    width: int = 1
    tip: str = ""
    topic: str = ""


class Fault(NamedTuple):
    kind: str
    message: str = ""
    moves_before: int = 0
    # Counts from 1, and is None unless a move is at fault.
    move: int | None = None
    square: Square | None = None
    line: int | None = None
    # What the solver could see, a character a square: a count, - for hidden or x for marked.
    board: str = ""
    # For an unnecessary guess: the square whose count allowed a move, and the squares that it settled.
    witness: Square | None = None
    settled: tuple[Square, ...] = ()

    @property
    def stopped_the_program(self) -> bool:
        return self.move is None and self.kind != "unfinished"


class Printed(NamedTuple):
    moves_before: int
    text: str
    to_stderr: bool = False


class Replay(NamedTuple):
    """One game in full."""

    # Command, square and reply, in SWI 568's codes.
    moves: list[tuple[int, Square, int]]
    # The source line of each move. Empty if they are not known.
    lines: list[int]
    printed: list[Printed]
    final_registers: dict[int, int] | None = None


class Trial(NamedTuple):
    mines: SquareSet
    faults: tuple[Fault, ...] = ()
    # Assembly only.
    dynamic: int = 0
    registers: int = 0
    memory: int = 0
    stack: int = 0
    # Kept by `run`, and otherwise for the first trial that shows each kind of fault.
    replay: Replay | None = None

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
    seeded: SeededFields | None = None
    given: tuple[SquareSet, ...] = ()


class Check(NamedTuple):
    """One thing asked of a console game."""

    group: str
    # Of the script or the function.
    name: str
    # The kind of fault, which is empty if the check passed.
    kind: str = ""
    message: str = ""
    # The script's lines of input.
    moves: tuple[str, ...] = ()
    # The two sides of the first difference: a grid or a line each.
    expected: str = ""
    printed: str = ""

    @property
    def passed(self) -> bool:
        return not self.kind


class Profile(NamedTuple):
    """Sums over the solved trials of an assembly program, or over the first that ran if none was solved."""

    trials: int
    # By instruction, in the program's order.
    executions: list[int]
    # In how many of those trials each register, and each word by its address, counted as storage.
    registers: dict[int, int]
    words: dict[int, int]


class Confinement(NamedTuple):
    """The layers of the sandbox by name."""

    active: tuple[str, ...]
    missing: tuple[str, ...]


@dataclass
class Part:
    """The measurements of one file. Nothing here depends on the rubric's points."""

    name: str
    file: str
    language: str
    source: str = ""
    # Why the grader failed, in which case the part is not graded.
    grader_failure: str = ""
    diagnostics: list[Diagnostic] = field(default_factory=list)
    static: int | None = None
    trials: list[Trial] = field(default_factory=list)
    profile: Profile | None = None
    confinement: Confinement | None = None
    # Quoted whole, because Python 3.10 does not resolve a name quoted inside dict[...] when a stored part is read.
    reruns: "dict[str, Part]" = field(default_factory=dict)
    # A console game has these instead of trials.
    checks: list[Check] = field(default_factory=list)
    # `trials` holds only those that ran.
    not_run: NotRun | None = None

    @property
    def trial_count(self) -> int:
        return len(self.trials) + (self.not_run.count if self.not_run else 0)

    def every_trial(self) -> Iterator[Trial]:
        yield from self.trials
        if rest := self.not_run:
            faults = (Fault("not-run", rest.reason),)
            fields = rest.seeded.between(len(self.trials), self.trial_count) if rest.seeded else rest.given
            yield from (Trial(mines, faults) for mines in fields)

    @property
    def status(self) -> str:
        return NOT_GRADED if self.grader_failure else GRADED

    @property
    def solved(self) -> int:
        return sum(not trial.faults for trial in self.trials)

    @property
    def passed(self) -> bool:
        if self.checks:
            return all(check.passed for check in self.checks)
        return bool(self.trials) and self.solved == self.trial_count

    def has(self, kind_of_diagnostic: str) -> bool:
        return any(diagnostic.kind == kind_of_diagnostic for diagnostic in self.diagnostics)

    def source_line(self, line: int | None) -> str:
        lines = self.source.split("\n", line) if line else []
        return lines[line - 1] if line and line <= len(lines) else ""

    def failures_by_kind(self) -> dict[str, Sequence[int]]:
        """The numbers of the trials that show each kind of fault, in order of first appearance."""
        numbers: dict[str, list[int]] = {}
        for number, trial in enumerate(self.trials):
            if trial.faults:
                for kind in dict.fromkeys(fault.kind for fault in trial.faults):
                    numbers.setdefault(kind, []).append(number)
        return {**numbers, **({"not-run": range(len(self.trials), self.trial_count)} if self.not_run else {})}


def unusable_part(name: str, file: str, reason: str, language: str = "") -> Part:
    """A part that is missing or cannot be read, which scores zero."""
    language = language or ("mips" if name == ASSEMBLY else "c")
    return Part(name, file, language, diagnostics=[Diagnostic("error", reason)])


class Category(NamedTuple):
    """A row of a part's score. The points of all rows add up to the part's."""

    key: str
    title: str
    points: float
    max_points: float
    # What was measured and what it is compared with, where the row has them.
    value: float | None = None
    baseline: float | None = None


class Score(NamedTuple):
    # None if the part is not graded.
    points: float | None
    max_points: float
    categories: tuple[Category, ...] = ()
    dynamic: float | None = None
    storage: float | None = None
    # The kind of fault that zeroed the part, and the points that it would get without it.
    zeroed_by: str = ""
    if_fixed: float | None = None
    # The points of each rerun that is worth a mention.
    reruns: tuple[tuple[str, float], ...] = ()


class ScoredPart(NamedTuple):
    part: Part
    score: Score


@dataclass
class Result:
    # With the rules that were played, and with the seed if one was used and may be shown.
    rubric: Rubric
    parts: list[ScoredPart]
    rubric_file: str = ""

    @property
    def points(self) -> float | None:
        """None if any part is not graded."""
        known = [score.points for _, score in self.parts if score.points is not None]
        return sum(known) if len(known) == len(self.parts) else None

    @property
    def max_points(self) -> float:
        return sum(score.max_points for _, score in self.parts)

    @property
    def exit_status(self) -> int:
        return 3 if self.points is None else 0 if all(part.passed for part, _ in self.parts) else 1
