"""What a rubric says of a part that is checked by cases."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath
from typing import Annotated

from harness.model.fields import FieldType
from harness.model.kind import Kind
from harness.model.parts import Solver
from harness.model.settings import Limits, Settings
from harness.model.tables import Points, number
from harness.parts.checked.cases import Case, CasesPart
from harness.parts.checked.program import Input, Job
from harness.parts.checked.withheld.piece import Withheld
from harness.parts.played.puzzle_source import PuzzleSource
from harness.support.errors import InputError
from harness.support.headers import with_headers
from harness.support.languages import language_of
from harness.support.text import one_line

COMPARISONS = ("lines", "exact", "words", "numbers")


@dataclass(frozen=True)
class CheckedTable:
    points: Points
    style_points: Points = 0
    build_points: Points = 0
    sanitize: Annotated[float, number(0, 1)] = 0


@dataclass(frozen=True, kw_only=True)
class CaseTerms(Kind):
    """`Checked` adds how such a part is measured, scored and shown."""

    cases: tuple[Case, ...] = field(default=(), hash=False)
    # Paths among `files`.
    built_with: tuple[str, ...] = ()
    # Those beside the starter, by name.
    starter_headers: Mapping[str, str] = field(default_factory=dict, hash=False)
    ban: tuple[str, ...] = ()
    conventions: str = "note"
    # One of COMPARISONS, or the path of a checker among `files`.
    compare: str = "lines"
    # Whether the checker runs in the sandbox, because the rubric was merely found.
    confines_checker: bool = False
    tolerance: float = 1e-6
    # It draws more cases, one for each trial.
    puzzle: PuzzleSource | None = None
    # How many cases were taken out of this copy of the rubric.
    hidden_cases: int = 0
    # From `prepared`: the terms on which the reference ran, and the cases with its answers or why there are none.
    answers: tuple[str, tuple[Case, ...] | str] | None = field(default=None, compare=False)

    title = "checked by cases"
    part_type = CasesPart
    has_cases = True
    table_type = CheckedTable

    @property
    def is_only_handed_in(self) -> bool:
        return not (self.cases or self.puzzle or self.hidden_cases)

    @property
    def staff_files(self) -> Mapping[str, bytes]:
        return {PurePosixPath(path).name: self.files[path] for path in self.built_with}

    @cached_property
    def withheld(self) -> Withheld:
        if not (self.built_with and any(case.hidden for case in self.cases)):
            return Withheld()
        from harness.parts.checked.withheld.files import withheld_from

        # A case that a puzzle draws is visible, and calls no function.
        cases = (*self.cases, *[Case("")] * bool(self.puzzle))
        solutions = (self.whole_starter, self.reference.source if self.reference else "")
        return withheld_from(self.staff_files, cases, self.languages[0], self.dialect, solutions)

    @property
    def students_files(self) -> dict[str, bytes]:
        """`files`, without the hidden tests."""
        changed = {path: self.withheld.files.get(PurePosixPath(path).name) for path in self.built_with}
        return {path: changed.get(path) or data for path, data in self.files.items()}

    @property
    def whole_starter(self) -> str:
        """With its headers, as a student's source is."""
        if not self.starter_headers:
            return self.starter
        return with_headers(self.starter, self.starter_headers.get, self.staff_files)

    def starter_files(self) -> dict[str, str]:
        return {**super().starter_files(), **self.starter_headers}

    def given_texts(self, language: str) -> list[str]:
        staff = (data for name, data in self.staff_files.items() if language_of(name) == language)
        return [*super().given_texts(language), *(data.decode(errors="replace") for data in staff)]

    def recognises(self, source: str) -> bool:
        return False

    def table_text(self) -> str:
        return ""

    def case_named(self, name: str) -> Case:
        from difflib import get_close_matches

        cases = {case.name: case for case in self.cases}
        if name in cases:
            return cases[name]
        shown = [case.name for case in self.cases if not case.hidden]
        close = [] if self.hidden_cases else get_close_matches(name, shown, 1)
        hint = f'; did you mean "{close[0]}"?' if close else f"; it has {', '.join(shown[:20])}" if shown else ""
        hint += ". Only staff can run a hidden case" if self.hidden_cases else ""
        raise InputError(f'{self.name} has no case "{one_line(name)[:60]}"{hint}')

    @property
    def field_type(self) -> FieldType | None:
        from harness.parts.played.fields import WordFields

        return WordFields(self.puzzle) if self.puzzle else None

    def job(self, solver: Solver, settings: Settings, inputs: Collection[Input]) -> Job:
        sanitize = bool(self.table.sanitize)
        return Job(
            solver,
            settings,
            self.file,
            tuple(inputs),
            {**self.staff_files, **self.withheld.files},
            self.ban,
            sanitize,
            self.dialect,
            self.whole_starter,
            self.conventions,
            self.reference.source if self.reference else "",
            {name: self.staff_files[name] for name in self.withheld.files},
        )

    def depends_on(self) -> list[object]:
        from hashlib import sha256

        cases = [case._replace(weight=1) for case in self.cases]
        rules = (self.file, self.built_with, self.ban, self.dialect, self.compare, self.tolerance, self.hidden_cases)
        terms = (cases, rules, sorted(self.files.items()), self.reference, self.puzzle, bool(self.table.sanitize))
        return [sha256(ascii(terms).encode()).hexdigest(), *[self.conventions] * (self.conventions != "note")]

    def seconds_needed(self, limits: Limits, trials: int) -> float:
        if self.is_only_handed_in:
            return 0
        written = len(self.cases) * max(limits.cpu_seconds, limits.clock_seconds)
        builds = limits.compiler_seconds if self.reference else 0
        return builds + written + super().seconds_needed(limits, trials if self.puzzle else 0)
