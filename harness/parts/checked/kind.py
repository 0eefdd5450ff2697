"""A teacher's own part, checked by cases, as a kind of part."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from typing import Annotated, Any

from harness.languages.assembly.staging import Staging
from harness.model.fields import FieldType
from harness.model.kind import Kind
from harness.model.parts import Solver
from harness.model.scores import Category, Score, exactly, summed
from harness.model.settings import Limits, PartPlan, Settings
from harness.model.tables import Points, number
from harness.parts.checked.cases import CASES, MEMORY, Case, CasesPart
from harness.parts.checked.program import Input, Job
from harness.parts.played.kind import PuzzleAssembly
from harness.parts.played.puzzle_source import PLAIN, PuzzleSource
from harness.parts.played.score import FAIL_TRIAL
from harness.support.errors import InputError
from harness.support.text import decode, one_line

COMPARISONS = ("lines", "exact", "words", "numbers")


@dataclass(frozen=True)
class CheckedTable:
    points: Points
    style_points: Points = 0
    build_points: Points = 0
    sanitize: Annotated[float, number(0, 1)] = 0


@dataclass(frozen=True, kw_only=True)
class Checked(Kind):
    cases: tuple[Case, ...] = field(default=(), hash=False)
    # Paths among `files`.
    built_with: tuple[str, ...] = ()
    ban: tuple[str, ...] = ()
    dialect: str = "misasim"
    # One of COMPARISONS, or the path of a checker among `files`.
    compare: str = "lines"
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
        close = get_close_matches(name, shown, 1)
        hint = f'; did you mean "{close[0]}"?' if close else f"; it has {', '.join(shown[:20])}" if shown else ""
        raise InputError(f'{self.name} has no case "{one_line(name)[:60]}"{hint}')

    def only(self, names: Collection[str]) -> "Checked":
        """The part with just these cases, shown in full: whoever can name a hidden case to it has the rubric."""
        cases = tuple(self.case_named(name)._replace(hidden=False) for name in dict.fromkeys(names))
        share = sum(case.weight for case in cases) / (sum(case.weight for case in self.cases) or 1)
        table = replace(self.table, points=round(self.table.points * share, 9), style_points=0, build_points=0)
        return replace(self, cases=cases, table=table, puzzle=None, hidden_cases=0)

    # Measuring

    @property
    def field_type(self) -> FieldType | None:
        from harness.parts.played.fields import WordFields

        return WordFields(self.puzzle) if self.puzzle else None

    def job(self, solver: Solver, settings: Settings, inputs: Collection[Input]) -> Job:
        sanitize = bool(self.table.sanitize)
        return Job(
            solver, settings, self.file, tuple(inputs), self.staff_files, self.ban, sanitize, self.dialect, self.starter
        )

    def prepared(self, plan: PartPlan) -> "Checked":
        from harness.parts.checked.reference import answers_of

        return replace(self, answers=answers_of(self, plan))

    def measure(self, solver: Solver, plan: PartPlan) -> CasesPart:
        from harness.parts.checked.measure import measure_cases

        return measure_cases(self, solver, plan)

    def depends_on(self) -> list[object]:
        from hashlib import sha256

        cases = [case._replace(weight=1) for case in self.cases]
        rules = (self.file, self.built_with, self.ban, self.dialect, self.compare, self.tolerance, self.hidden_cases)
        terms = (cases, rules, sorted(self.files.items()), self.reference, self.puzzle, bool(self.table.sanitize))
        return [sha256(ascii(terms).encode()).hexdigest()]

    def seconds_needed(self, limits: Limits, trials: int) -> float:
        if self.is_only_handed_in:
            return 0
        written = len(self.cases) * max(limits.cpu_seconds, limits.clock_seconds)
        builds = limits.compiler_seconds if self.reference else 0
        return builds + written + super().seconds_needed(limits, trials if self.puzzle else 0)

    # Scoring

    def score(self, part: CasesPart) -> Score:
        table = self.table
        if self.is_only_handed_in:
            row = Category("handed-in", "handed in", table.points * part.is_accepted, table.points)
            return summed([row], table.style_points)
        rows = [self._row_of_cases(part)]
        if table.sanitize and any(check.group == MEMORY and not check.passed for check in part.checks):
            formula = f"-{exactly(table.sanitize)} * {exactly(rows[0].points)}"
            rows.append(Category(MEMORY, "memory errors", -table.sanitize * rows[0].points, 0, formula=formula))
        if table.build_points:
            is_clean = part.is_accepted and not part.has("warning")
            rows.append(Category("build", "builds with no warning", table.build_points * is_clean, table.build_points))
        return summed(rows, table.style_points)

    def points_by_case(self, part: CasesPart) -> dict[str, float]:
        written = {case.name: case.weight for case in self.cases}
        weights = {check.name: written.get(check.name, 1) for check in part.checks if check.group == CASES}
        total = sum(weights.values())
        return {name: self.table.points * weight / total for name, weight in weights.items() if total}

    def _row_of_cases(self, part: CasesPart) -> Category:
        weights, points = {case.name: case.weight for case in self.cases}, self.table.points
        checks = [(weights.get(check.name, 1), check.passed) for check in part.checks if check.group == CASES]
        earned, total = sum(weight for weight, passed in checks if passed), sum(weight for weight, _ in checks)
        if not total:
            return Category(CASES, "cases", 0, points)
        formula = f"{exactly(points)} * {exactly(earned)} / {exactly(total)}"
        passes = sum(passed for _, passed in checks)
        return Category(CASES, "cases", points * earned / total, points, passes, len(checks), True, formula)

    def for_building(self) -> PuzzleAssembly:
        files = tuple((name, decode(data, name)) for name, data in self.staff_files.items())
        puzzle = PuzzleSource(PLAIN, staging=Staging(files, self.ban, has_cases=True))
        played = PuzzleAssembly(name=self.name, file=self.file, puzzle=puzzle)
        return replace(played, table=played.table_type(**played.defaults() | {"simulator_fault": FAIL_TRIAL}))

    def view_type(self) -> Any:
        from harness.parts.checked.view import CasesView

        return CasesView
