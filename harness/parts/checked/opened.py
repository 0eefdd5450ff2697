"""One case of an assembly part as a part with one field, so that whatever opens a field opens a case."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import repeat
from pathlib import Path
from typing import Any, ClassVar

from harness.languages.assembly.part import AssemblyPart
from harness.model.fields import FieldType
from harness.model.kind import Kind
from harness.model.parts import Solver
from harness.model.plan import Plan
from harness.model.scores import Rerun
from harness.model.settings import PartPlan
from harness.parts.checked.assembly import staging_of
from harness.parts.checked.case_puzzle import CaseLoader
from harness.parts.checked.cases import Case
from harness.parts.checked.kind import Checked
from harness.parts.checked.program import input_of
from harness.parts.checked.reference import answered_cases
from harness.parts.checked.verdict import input_lines
from harness.parts.played.kind import PuzzleAssembly
from harness.parts.played.view import PuzzleView
from harness.support.errors import InputError
from harness.support.text import one_line
from harness.trials.played import Trial


@dataclass(frozen=True)
class _OneCase(FieldType):
    """The field is the case's name."""

    name: str

    def drawn(self, seed: int, start: int, stop: int) -> Iterator[str]:
        return repeat(self.name, stop - start)

    def read(self, argument: str) -> str:
        raise InputError("this part has cases and no fields: name one with --case")

    def read_list(self, path: Path) -> tuple[str, ...]:
        return (self.read(str(path)),)

    def argument(self, field: str) -> str:
        return field


class _CaseView(PuzzleView):
    field_option = "--case"

    def field_facts(self, trial: Trial) -> list[str]:
        return [one_line(line) for line in (f'Case "{trial.field}".', *input_lines(self.kind.case))]

    @property
    def replayed_source(self) -> str:
        return "\n".join(self.details.program.lines)


@dataclass(frozen=True, kw_only=True)
class OpenedCase(PuzzleAssembly):
    case: Case

    reruns: ClassVar[tuple[Rerun, ...]] = ()

    @property
    def field_type(self) -> FieldType:
        return _OneCase(self.case.name)

    def measure(self, solver: Solver, plan: PartPlan) -> AssemblyPart:
        return self.played(solver, plan)

    def view_type(self) -> Any:
        return _CaseView


def has_assembly_cases(kind: Kind) -> bool:
    return isinstance(kind, Checked) and kind.languages == ("mips",)


def with_case_opened(plan: Plan, solver: Solver, name: str = "") -> Plan:
    """The plan of one trial: that case, or else the first visible one that fails, or else the first.

    Raises InputError if there is no such case, and GraderError if the reference fails.
    """
    kind = plan.rubric.kind(solver.part)
    if not isinstance(kind, Checked):
        raise InputError(f"{kind.name} has no cases; name a field instead")
    name = kind.case_named(name).name if name else _first_to_open(kind, solver, plan)
    cases = answered_cases(kind, plan.for_a_part)
    case = next(each for each in cases if each.name == name)
    job = kind.job(solver, plan.settings, list(map(input_of, cases)))
    staging = staging_of(job.for_case(case), input_of(case))
    loader: Any = CaseLoader(kind, case, staging)
    table = kind.for_building().table
    opened = OpenedCase(
        name=kind.name, file=kind.file, keys=kind.keys, dialect=kind.dialect, table=table, puzzle=loader, case=case
    )
    # A case needs no seed, and a report would print the rubric's.
    rubric = plan.rubric.with_kind(opened)._replace(trials=1, seed=None)
    return plan._replace(rubric=rubric, given_fields=(name,))


def _first_to_open(kind: Checked, solver: Solver, plan: Plan) -> str:
    if not (visible := [case.name for case in kind.cases if not case.hidden]):
        raise InputError(f"{kind.name} has no visible case to open")
    checks = kind.measure(solver, plan.for_a_part).checks
    return next((check.name for check in checks if not (check.passed or check.hidden)), visible[0])
