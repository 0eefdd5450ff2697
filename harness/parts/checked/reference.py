"""What the reference solution gives for whatever the cases leave unsaid. It runs once in a process."""

import re
from hashlib import sha256

from harness.model.settings import PartPlan
from harness.parts.checked.cases import Case, Value, saved_text
from harness.parts.checked.kind import Checked
from harness.parts.checked.program import Outcome, built, input_of
from harness.support.errors import GraderError

_MOST_KEPT = 64
_kept: dict[str, tuple[Case, ...]] = {}


def answered_cases(kind: Checked, plan: PartPlan) -> tuple[Case, ...]:
    """Every case, with those that the puzzle draws. Raises GraderError if the reference fails."""
    answers = answers_of(kind, plan)[1]
    if isinstance(answers, str):
        raise GraderError(answers)
    return answers


def answers_of(kind: Checked, plan: PartPlan) -> tuple[str, tuple[Case, ...] | str]:
    """The value of `Checked.answers`. A failure is not kept in the process, since it may be the host's and pass."""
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


def _run_reference(kind: Checked, plan: PartPlan) -> tuple[Case, ...]:
    assert kind.reference
    cases = list(kind.cases)
    if kind.puzzle:
        from harness.parts.checked.drawn import drawn_cases

        cases += drawn_cases(kind.puzzle, plan)
    inputs = list(map(input_of, cases))
    job = kind.job(kind.reference, plan.settings, inputs)._replace(ban=(), sanitize=False)
    if kind.reference.language != kind.languages[0]:
        job = job._replace(file=kind.reference.file.rpartition("/")[2], staff_files={})
    with built(job) as program:
        for error in program.diagnostics:
            if error.kind == "error":
                raise _failure(kind, error.line, f"does not build: {error.message}")
        return tuple(_answered(kind, case, program.run(given)) for case, given in zip(cases, inputs, strict=True))


def _failure(kind: Checked, line: int | None, what: str) -> GraderError:
    assert kind.reference
    return GraderError(f"the reference {kind.reference.file}{f', line {line},' if line else ''} {what}")


def _answered(kind: Checked, case: Case, outcome: Outcome) -> Case:
    def failure(what: str, line: int | None = None) -> GraderError:
        return _failure(kind, line, f'fails the case "{case.name}": {what}')

    # Students read this too, and a fault's message may quote the reference or the case.
    if outcome.fault:
        raise failure(str(outcome.fault.kind), outcome.fault.line)
    expect = dict(case.expect)
    if kind.languages == ("mips",) and not (case.expects_something or case.call or outcome.stdout):
        expect = dict.fromkeys(_result_labels(kind, outcome))
        if not expect:
            raise failure('it is not clear which labels hold the results; name them, as in expect = ["Sum"]')
    for name in [name for name, value in expect.items() if value is None]:
        expect[name] = (
            _without_undefined_end(outcome.values.get(name))
            if kind.languages == ("mips",)
            else outcome.values.get(name)
        )
        if expect[name] is None:
            raise failure(f"it gives {name} no value")
    writes = dict(case.writes)
    for name in [name for name, text in writes.items() if text is None]:
        if name not in outcome.written:
            raise failure(f"it does not write {name}")
        writes[name] = saved_text(outcome.written[name])
    return case._replace(
        stdout=outcome.stdout if case.stdout is None else case.stdout,
        exit=outcome.exit if case.exit is None else case.exit,
        returns=outcome.result if case.returns is None else case.returns,
        expect=expect,
        writes=writes,
    )


def _without_undefined_end(value: Value) -> Value:
    if not isinstance(value, list):
        return value
    return value[: max((place for place, word in enumerate(value, 1) if word is not None), default=0)] or None


def _result_labels(kind: Checked, outcome: Outcome) -> list[str]:
    """Those that other cases expect, or the starter has, or the only one changed: the rest may be scratch space."""
    changed = list(outcome.values)
    named = {name for each in kind.cases for name in each.expect}
    known = named or set(re.findall(r"^\s*([\w.]+)\s*:", kind.starter, re.MULTILINE))
    if known:
        return [name for name in changed if name in known]
    return changed if len(changed) == 1 else []
