"""A teacher's own part, checked by cases, as a kind of part."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from harness.languages.assembly.staging import Staging
from harness.model.parts import Solver
from harness.model.scores import Category, Score, exactly, summed
from harness.model.settings import PartPlan
from harness.parts.checked.cases import CASES, MEMORY, CasesPart
from harness.parts.checked.terms import CaseTerms
from harness.parts.played.kind import PuzzleAssembly
from harness.parts.played.puzzle_source import PLAIN, PuzzleSource
from harness.parts.played.score import FAIL_TRIAL
from harness.support.text import decode


class Checked(CaseTerms):
    def only(self, names: Collection[str]) -> "Checked":
        """The part with just these cases, shown in full: whoever can name a hidden case to it has the rubric."""
        cases = tuple(self.case_named(name)._replace(hidden=False) for name in dict.fromkeys(names))
        share = sum(case.weight for case in cases) / (sum(case.weight for case in self.cases) or 1)
        table = replace(self.table, points=round(self.table.points * share, 9), style_points=0, build_points=0)
        return replace(self, cases=cases, table=table, puzzle=None, hidden_cases=0)

    def for_practice(self) -> "Checked":
        shown = tuple(case for case in self.cases if not (case.hidden and self.puzzle))
        left_out = len(self.cases) - len(shown)
        files = self.students_files if left_out else self.files
        return replace(self, cases=shown, hidden_cases=self.hidden_cases + left_out, files=files)

    # Measuring

    def prepared(self, plan: PartPlan) -> "Checked":
        from harness.parts.checked.reference import answers_of

        return replace(self, answers=answers_of(self, plan))

    def measure(self, solver: Solver, plan: PartPlan) -> CasesPart:
        from harness.parts.checked.measure import measure_cases

        return measure_cases(self, solver, plan)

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
        played = PuzzleAssembly(name=self.name, file=self.file, puzzle=puzzle, dialect=self.dialect)
        return replace(played, table=played.table_type(**played.defaults() | {"simulator_fault": FAIL_TRIAL}))

    def view_type(self) -> Any:
        from harness.parts.checked.view import CasesView

        return CasesView
