"""A case of an assembly part as a puzzle, which judges a run as the case does."""

from dataclasses import dataclass
from typing import ClassVar

from harness.languages.assembly.puzzle import Puzzle
from harness.languages.assembly.staging import Staging
from harness.parts.checked.assembly import outcome_of, unrestored_register
from harness.parts.checked.cases import Case, CaseFault
from harness.parts.checked.program import input_of
from harness.parts.checked.terms import CaseTerms
from harness.parts.checked.verdict import verdict
from harness.trials.faults import Fault, FaultKind


class _CasePuzzle(Puzzle):
    kind: ClassVar[CaseTerms]
    case: ClassVar[Case]

    def _content(self, field: str) -> str:
        return field

    def _faults(self, stop: Fault | None) -> list[Fault]:
        if stop:
            return [stop]
        given = input_of(self.case)
        if unrestored := unrestored_register(self._machine, given, self._system):
            self._asked.add(unrestored[0])
            return [unrestored[1]]
        outcome = outcome_of(self._machine, given, self._system)
        if outcome.fault:
            return [outcome.fault]
        check = verdict(self.kind, self.case, outcome, lambda _: None)
        if check.kind == CaseFault.WRONG_RESULT:
            self._asked.add(self._machine.program.dialect.result_register)
        return [] if check.passed else [Fault(FaultKind.WRONG_ANSWER, check.message, check.tip)]


@dataclass(frozen=True, eq=False)
class CaseLoader:
    kind: CaseTerms
    case: Case
    staging: Staging

    @property
    def name(self) -> str:
        return self.kind.name

    def load(self) -> type[Puzzle]:
        return type("CasePuzzle", (_CasePuzzle,), {"kind": self.kind, "case": self.case})

    def tip_for(self, number: int | None) -> str:
        return ""
