"""What the reference solution gives for whatever the cases leave unsaid. It runs once in a process."""

import re
from collections.abc import Callable
from hashlib import sha256

from harness.model.settings import PartPlan
from harness.parts.checked.cases import Case, Value, saved_text
from harness.parts.checked.program import Outcome, Program, built_for_cases, input_of
from harness.parts.checked.terms import CaseTerms
from harness.support.errors import GraderError

_MOST_KEPT = 64
_kept: dict[str, tuple[Case, ...]] = {}


def answered_cases(kind: CaseTerms, plan: PartPlan) -> tuple[Case, ...]:
    """Every case, with those that the puzzle draws. Raises GraderError if the reference fails."""
    answers = answers_of(kind, plan)[1]
    if isinstance(answers, str):
        raise GraderError(answers)
    return answers


def answers_of(kind: CaseTerms, plan: PartPlan) -> tuple[str, tuple[Case, ...] | str]:
    """The value of `CaseTerms.answers`. A failure is not kept in the process, since it may be the host's and pass."""
    if not kind.reference:
        return "", kind.cases
    fields = (plan.fields, plan.trials) if kind.puzzle else ()
    weights = [case.weight for case in kind.cases]
    facts = (kind.depends_on(), weights, kind.starter, fields, plan.settings.rules, plan.settings.limits)
    terms = sha256(ascii(facts).encode()).hexdigest()
    if kind.answers and kind.answers[0] == terms:
        return kind.answers
    if terms not in _kept:
        if len(_kept) >= _MOST_KEPT:
            _kept.clear()
        try:
            _kept[terms] = _run_reference(kind, plan)
        except (GraderError, OSError) as error:
            return terms, str(error)
    return terms, _kept[terms]


def _run_reference(kind: CaseTerms, plan: PartPlan) -> tuple[Case, ...]:
    assert kind.reference
    cases = list(kind.cases)
    if kind.puzzle:
        from harness.parts.checked.drawn import drawn_cases

        cases += drawn_cases(kind.puzzle, plan)
    job = kind.job(kind.reference, plan.settings, list(map(input_of, cases)))
    job = job._replace(ban=(), sanitize=job.sanitize and any(name.endswith(".c") for name in job.staff_files))
    if kind.reference.language != kind.languages[0]:
        job = job._replace(file=kind.reference.file.rpartition("/")[2], staff_files={}, whole_files={}, sanitize=False)
    with built_for_cases(job) as program_for:
        for program in dict.fromkeys(map(program_for, [None, *cases])):
            if error := program.first_error:
                raise _failure(kind, error.line, f"does not build: {error.message}")
        if kind.languages == ("mips",):
            cases = _with_result_labels(kind, cases, program_for)
        return tuple(_answered(kind, case, _outcome(kind, case, program_for(case))) for case in cases)


def _failure(kind: CaseTerms, line: int | None, what: str) -> GraderError:
    assert kind.reference
    return GraderError(f"the reference {kind.reference.file}{f', line {line},' if line else ''} {what}")


def _outcome(kind: CaseTerms, case: Case, program: Program) -> Outcome:
    outcome = program.run(input_of(case))
    if outcome.fault:
        # Students read this too, and a fault's message may quote the reference or the case.
        raise _failure(kind, outcome.fault.line, f'fails the case "{case.name}": {outcome.fault.kind}')
    return outcome


def _answered(kind: CaseTerms, case: Case, outcome: Outcome) -> Case:
    def failure(what: str) -> GraderError:
        return _failure(kind, None, f'fails the case "{case.name}": {what}')

    expect = dict(case.expect)
    for name in [name for name, value in expect.items() if value is None]:
        value = outcome.values.get(name)
        expect[name] = _without_undefined_end(value) if kind.languages == ("mips",) else value
        if expect[name] is None:
            raise failure(f"it gives {name} no value")
    writes = dict(case.writes)
    for name in [name for name, text in writes.items() if text is None]:
        if name not in outcome.written:
            raise failure(f"it does not write {name}")
        writes[name] = saved_text(outcome.written[name])
    # A function in assembly that is there to change memory may leave anything in the result's register.
    result = None if kind.languages == ("mips",) and case.expect else outcome.result
    return case._replace(
        stdout=outcome.stdout if case.stdout is None else case.stdout,
        exit=outcome.exit if case.exit is None else case.exit,
        returns=result if case.returns is None else case.returns,
        may_exit=bool(outcome.interference) if case.may_exit is None else case.may_exit,
        frees_all=outcome.kept_blocks == 0,
        expect=expect,
        writes=writes,
    )


def _without_undefined_end(value: Value) -> Value:
    if not isinstance(value, list):
        return value
    return value[: max((place for place, word in enumerate(value, 1) if word is not None), default=0)] or None


def _with_result_labels(kind: CaseTerms, cases: list[Case], program_for: Callable[[Case], Program]) -> list[Case]:
    """A case that names no results gets the labels that other cases name, or else those that the reference changes.

    Of several that it changes, some may be scratch space. Then only the starter can tell which are results.
    """
    unsaid = {case.name: case for case in cases if not (case.expects_something or case.call)}
    labels = [name for case in cases for name in case.expect]
    if unsaid and not labels:
        outcomes = [_outcome(kind, case, program_for(case)) for case in unsaid.values()]
        if any(outcome.stdout for outcome in outcomes):
            return cases
        changed = list(dict.fromkeys(name for outcome in outcomes for name in outcome.values))
        in_starter = re.findall(r"^[ \t]*([\w.]+)[ \t]*:", kind.starter, re.MULTILINE)
        labels = [name for name in changed if name in in_starter] if changed[1:] else changed
        if not labels:
            raise _failure(kind, None, 'does not show which labels hold the results; name them, as in expect = ["Sum"]')
    return [case._replace(expect=dict.fromkeys(labels)) if case.name in unsaid else case for case in cases]
