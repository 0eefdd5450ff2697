"""What was measured of one file. Nothing here depends on the rubric's points, so a rescore needs no replay."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

from harness.support.confinement import Confinement

GRADED, NOT_GRADED = "graded", "not-graded"
MOST_SUSPECTS = 3


class Word(str, Enum):
    """An enum whose members are printed and stored as their values, like Python 3.11's StrEnum."""

    def __str__(self) -> str:
        return str(self.value)


class Topic(Word):
    """What a diagnostic is about, if it is repeated beside the score or listed for staff."""

    MISASIM_REFUSES = "misasim-refuses"
    # Its tip gives the code to write instead.
    HAS_A_FIX = "has-a-fix"
    OWN_HEADER = "own-header"
    WRONG_SEED = "wrong-seed"
    SANITIZERS = "sanitizers"
    NO_SANITIZERS = "no-sanitizers"
    # The file could have changed a verdict, so a person must read it.
    TAMPERING = "tampering"
    # Which of a student's files were graded. It is about no one file, and is always shown.
    FILES = "files"


class Diagnostic(NamedTuple):
    """An `error`, `warning` or `note` from building. Lines and columns count from 1."""

    kind: str
    message: str
    line: int | None = None
    column: int | None = None
    width: int = 1
    tip: str = ""
    topic: Topic | None = None


class Suspect(NamedTuple):
    """A line that may be why a program fails. The reason gives evidence, and never the fix."""

    line: int
    reason: str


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
    """A file and what building it said. A subclass adds its trials or checks."""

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
    # The likeliest first. None if nobody looked for any.
    suspects: list[Suspect] | None = None

    @property
    def solver(self) -> Solver:
        return Solver(self.name, self.file, self.language, self.source, self.is_bundled_player)

    @property
    def status(self) -> str:
        return NOT_GRADED if self.grader_failure else GRADED

    @property
    def has_program(self) -> bool:
        """Whether there is something to run, which there is not if the file is missing or cannot be read."""
        return bool(self.source) or self.is_bundled_player

    @property
    def ran(self) -> bool:
        return False

    @property
    def passed(self) -> bool:
        return False

    def kinds_of_fault(self) -> list[str]:
        """The kinds of fault that were found, in order of first appearance."""
        return []

    def suspect(self, found: Iterable[Suspect]) -> None:
        """Adds suspects after those that it has. A line keeps its first reason."""
        by_line: dict[int, Suspect] = {}
        for each in (*(self.suspects or ()), *found):
            by_line.setdefault(each.line, each)
        self.suspects = list(by_line.values())[:MOST_SUSPECTS]

    def has(self, kind_of_diagnostic: str) -> bool:
        return any(diagnostic.kind == kind_of_diagnostic for diagnostic in self.diagnostics)

    @property
    def means_of_tampering(self) -> str:
        """What `tampering` says that the file does, without what follows from it."""
        return self.tampering.message.partition(", which")[0] if self.tampering else ""

    @property
    def tampering(self) -> Diagnostic | None:
        return next((each for each in self.diagnostics if each.topic is Topic.TAMPERING), None)

    def source_line(self, line: int | None) -> str:
        lines = self.source.split("\n", line) if line else []
        return lines[line - 1] if line and line <= len(lines) else ""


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
    # Where `printed` first differs, from 1.
    column: int | None = None
    # Whether students are told only its name and its verdict.
    hidden: bool = False
    # The value of --field that gives its input again, if a puzzle drew that.
    field: str = ""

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


def part_name(entry: Solver | Part) -> str:
    return entry.name if isinstance(entry, Part) else entry.part
