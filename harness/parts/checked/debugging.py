"""Choosing the case of a C or Python part that `msweep debug` opens."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from harness.languages.debuggers import c_debugger
from harness.model.parts import Solver
from harness.model.plan import Plan
from harness.parts.checked import c, python
from harness.parts.checked.kind import Checked
from harness.parts.checked.program import input_of
from harness.parts.checked.reference import answered_cases
from harness.support.errors import InputError


class CaseInDebugger(NamedTuple):
    # Of that case alone.
    plan: Plan
    debugger: str
    # Returns the debugger's exit status.
    open: Callable[[], int]


def case_in_debugger(plan: Plan, solver: Solver, name: str = "") -> CaseInDebugger:
    """That case, or that of the plan's own field, or else the first visible one that fails, or else the first."""
    kind = plan.rubric.kind(solver.part)
    assert isinstance(kind, Checked)
    name = name and kind.case_named(name).name
    cases = {case.name: case for case in answered_cases(kind, plan.for_a_part)}
    if not name:
        shown = [each for each, case in cases.items() if (case.field if plan.given_fields else not case.hidden)]
        if not shown:
            raise InputError(f"{kind.name} has no visible case to open")
        failed = (check.name for check in kind.measure(solver, plan.for_a_part).checks if not check.passed)
        name = next((each for each in failed if each in shown), shown[0])
    given = input_of(cases[name])
    alone = replace(kind, cases=tuple(cases.values())).only([name])
    job = kind.job(solver, plan.settings, [given]).for_case(cases[name])
    debugger, debug = (c_debugger(), c.debug) if solver.language == "c" else (python.DEBUGGER, python.debug)
    plan = plan._replace(rubric=plan.rubric.with_kind(replace(alone, reference=None)), given_fields=())
    return CaseInDebugger(plan, debugger, partial(debug, job, given))
