"""Putting one file through the cases of its part."""

from collections.abc import Callable, Sequence
from functools import partial

from harness.model.parts import Check, Diagnostic, Solver
from harness.model.plan import FULL_EFFORT
from harness.model.settings import Keep, PartPlan
from harness.parts.checked.cases import CASES, MEMORY, Case, CaseFault, CasesPart
from harness.parts.checked.checker import loaded
from harness.parts.checked.program import Job, Outcome, Program, Tampering, built_for_cases, input_of
from harness.parts.checked.reference import answered_cases
from harness.parts.checked.tampering.common import gives_verdicts, note_on
from harness.parts.checked.terms import COMPARISONS, CaseTerms
from harness.parts.checked.verdict import held_by, input_lines, shown, verdict, with_fault
from harness.trials.faults import LIMIT_FAULTS, Fault, FaultKind

# Finding the line that printed something may take another run.
_MOST_TRACED = 5
# A program that has seen a hidden case could choose the line and the words.
_IN_A_HIDDEN_CASE = Tampering(0, "does something in a hidden case")
_ANOTHER_RESULT = Fault(
    FaultKind.CRASH,
    "The program fails this case under the sanitizer.",
    "Look for a variable that is read before it is set.",
)


def measure_cases(kind: CaseTerms, solver: Solver, plan: PartPlan) -> CasesPart:
    part = CasesPart(*solver)
    if kind.is_only_handed_in:
        part.is_accepted = solver.source.split() != kind.whole_starter.split()
        if not part.is_accepted:
            part.diagnostics.append(Diagnostic("error", "this is the starter, unchanged"))
        return part
    if kind.compare not in COMPARISONS and not kind.confines_checker:
        loaded(kind.compare, kind.files[kind.compare])
    cases = answered_cases(kind, plan)
    job = kind.job(solver, plan.settings, list(map(input_of, cases)))
    has_verdicts, found = gives_verdicts(job, cases), list[Tampering]()
    with built_for_cases(job) as program_for:

        def look_for_tampering(case: Case) -> None:
            if found or case.may_exit:
                return
            if tampering := program_for(case).tampering(has_verdicts, case.frees_all):
                found.append(_IN_A_HIDDEN_CASE if case.hidden else tampering)

        first = program_for(None)
        part.is_accepted = not first.first_error
        to_run = cases if part.is_accepted else ()
        # Whatever a student is shown is settled before their program has seen a hidden case.
        checks = _checks(kind, program_for, [case for case in to_run if not case.hidden], plan, look_for_tampering)
        part.diagnostics = list(first.diagnostics)
        checks += _checks(kind, program_for, [case for case in to_run if case.hidden], plan, look_for_tampering)
        part.diagnostics += map(note_on, found)
        part.confinement, part.compiler = first.confinement, first.compiler
    # The search judges thousands of runs, and a confined checker needs a process for each.
    if solver.language != "python" and plan.explains and plan.effort and not kind.confines_checker:
        _add_suspects(part, kind, job, cases, checks, plan)
    places = {case.name: place for place, case in enumerate(cases)}
    checks.sort(key=lambda check: places[check.name])
    part.checks = list(map(_for_students, checks))
    part.staff_checks = [check for check in checks if check.hidden and not check.passed]
    return part


def _add_suspects(
    part: CasesPart, kind: CaseTerms, job: Job, cases: Sequence[Case], checks: list[Check], plan: PartPlan
) -> None:
    """Only the visible cases are evidence."""
    passed = {check.name: check.passed for check in checks if check.group == CASES and not check.hidden}
    if all(passed.values()):
        return
    if part.solver.language == "c":
        from harness.parts.checked.c_suspects import suspects_of_cases

        lost, won = ([case for case in cases if passed.get(case.name) is each] for each in (False, True))
        # Each try is a process, which a class cannot afford.
        if plan.effort >= FULL_EFFORT:
            part.suspect(suspects_of_cases(job, lost, won, partial(_passes, kind)))
        return
    from harness.languages.assembly.attempt import Attempt
    from harness.languages.assembly.search import Test
    from harness.languages.assembly.suspects import hasty, sampled, suspects_of
    from harness.parts.checked.assembly import staging_of
    from harness.parts.checked.case_puzzle import CaseLoader

    def test_of(case: Case) -> Test:
        loader = CaseLoader(kind, case, staging_of(job, input_of(case)))
        return Test(hasty(Attempt(part.source, loader, plan.settings)), case.name, passed[case.name])

    sample = sampled([case for case in cases if case.name in passed], lambda case: passed[case.name])
    part.suspect(suspects_of(list(map(test_of, sample)), plan.effort))


def _for_students(check: Check) -> Check:
    if not check.hidden:
        return check
    return Check(check.group, check.name, "" if check.passed else str(CaseFault.FAILED), hidden=True)


def _all_it_gave(kind: CaseTerms, case: Case, outcome: Outcome) -> str:
    lines = [outcome.stdout.removesuffix("\n")] if outcome.stdout else []
    lines += [f"{name} = {shown(held_by(kind, name, case, outcome))}" for name in case.expect]
    return "\n".join(lines + [f"result: {shown(outcome.result)}"] * (case.returns is not None))


def _passes(kind: CaseTerms, case: Case, outcome: Outcome) -> bool:
    return verdict(kind, case, outcome, lambda _: None).passed


def _checks(
    kind: CaseTerms,
    program_for: Callable[[Case], Program],
    cases: list[Case],
    plan: PartPlan,
    after_a_pass: Callable[[Case], None],
) -> list[Check]:
    checks: list[Check] = []
    traced = past_limits = 0
    for case in cases:
        # A written case always runs. A puzzle may draw thousands.
        if case.field and past_limits >= plan.settings.limits.in_a_row:
            message = f"It was not run, since {past_limits} cases in a row passed a limit."
            checks.append(Check(CASES, case.name, str(FaultKind.NOT_RUN), message, field=case.field))
            continue
        given, program = input_of(case), program_for(case)
        if error := program.first_error:
            message = f"The file does not build with the hidden tests: {error.message}"
            checks.append(Check(CASES, case.name, str(FaultKind.NOT_RUN), message, hidden=True))
            continue
        outcome = program.run(given)
        past_limits = past_limits + 1 if case.field and outcome.fault and outcome.fault.kind in LIMIT_FAULTS else 0
        is_traced = plan.explains and not case.hidden and traced < _MOST_TRACED
        check = verdict(kind, case, outcome, partial(program.printing_line, given) if is_traced else lambda _: None)
        traced += check.kind == CaseFault.WRONG_OUTPUT
        if check.passed and plan.settings.keep is Keep.WHOLE_TRIALS:
            check = check._replace(moves=input_lines(case), printed=_all_it_gave(kind, case, outcome))
        checks.append(check)
        if check.passed:
            after_a_pass(case)
        found = outcome.memory_fault
        if check.passed and not found and not program.passes_when_sanitized(given, partial(_passes, kind, case)):
            found = _ANOTHER_RESULT
        if found:
            memory = Check(MEMORY, case.name, moves=input_lines(case), hidden=case.hidden, field=case.field)
            checks.append(with_fault(memory, found)._replace(kind=str(CaseFault.MEMORY_ERROR)))
    return checks
