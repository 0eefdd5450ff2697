"""What grading a part's reference and its starter shows about the part."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import ceil
from typing import NamedTuple

from harness.grading.results import measure, score_part
from harness.model.kind import Kind
from harness.model.parts import Solver
from harness.model.plan import Plan
from harness.model.result import ScoredPart
from harness.model.rubric import Rubric
from harness.parts.checked.cases import CASES, CasesPart
from harness.parts.checked.kind import Checked
from harness.parts.checked.program import built
from harness.parts.checked.reference import answered_cases
from harness.parts.checked.tampering.common import expect_the_same, gives_verdicts
from harness.parts.checked.terms import COMPARISONS
from harness.parts.played.puzzle_source import METRICS
from harness.reports import wording
from harness.support.headers import NO_HEADER
from harness.support.text import plural

# Fixed, so that a check gives the same answer each time.
SEEDS = range(1, 11)
_RUNS = 3
# Longer than a tick of time(NULL), by which programs seed their random numbers.
_SECONDS_APART = 1.1
_MOST_NAMES = 5


class Finding(NamedTuple):
    sentence: str
    is_problem: bool = False
    # The grading that shows the problem.
    evidence: ScoredPart | None = None


class Rehearsal(NamedTuple):
    kind: Kind
    findings: list[Finding]
    # The graded starter, or else the reference.
    sample: ScoredPart | None = None


def plan_for(rubric: Rubric, seed: int | None = None) -> Plan:
    return Plan(rubric._replace(seed=next(each for each in (seed, rubric.seed, SEEDS[0]) if each is not None)))


def rehearse(kind: Kind, rubric: Rubric) -> Rehearsal:
    """Raises GraderError if this machine cannot build the part's programs."""
    if isinstance(kind, Checked) and kind.is_only_handed_in:
        return Rehearsal(kind, [Finding("It has no cases, so it only has to be handed in.")])
    plan = plan_for(rubric)
    starter = Solver(kind.name, kind.file, kind.languages[0], kind.starter_files().get(kind.file, ""))
    if isinstance(kind, Checked):
        starter = starter._replace(source=kind.whole_starter)
        # Once this has built, a grader's failure is the assignment's and not the machine's.
        with built(kind.job(kind.reference or starter, plan.settings, ())):
            plan = plan._replace(rubric=plan.rubric.with_kind(kind.prepared(plan.for_a_part)))

    if kind.reference:
        sample = _graded(kind.reference, plan)
        findings = list(_of_the_reference(sample, plan, rubric))
    else:
        sample = None
        findings = [Finding("There is no reference, so nothing shows that full marks can be earned.", True)]
    if sample and sample.part.grader_failure:
        return Rehearsal(kind, findings)
    if isinstance(kind, Checked):
        findings += _of_the_driver(kind, plan)
    if not starter.source:
        return Rehearsal(kind, [*findings, Finding("There is no starter.")], sample)
    sample = _graded(starter, plan)
    return Rehearsal(kind, [*findings, _of_the_starter(sample)], sample)


def _graded(solver: Solver, plan: Plan) -> ScoredPart:
    return score_part(measure(solver, plan), plan.rubric)


def _most(scored: ScoredPart) -> float:
    most: float = scored.score.max_points - scored.kind.table.style_points
    return most


def _points(scored: ScoredPart) -> float:
    return scored.score.points or 0


def _is_full(scored: ScoredPart) -> bool:
    return _points(scored) >= round(_most(scored), 9)


def _earns(scored: ScoredPart) -> str:
    return f"earns {wording.out_of(scored.score.points, _most(scored))}"


def _failure(scored: ScoredPart, plan: Plan, when: str = "") -> Finding:
    if failure := scored.part.grader_failure:
        return Finding(f"Nobody could be graded{when}: {failure}", True, _cause(scored, plan))
    shortfall = "which is not full marks" if scored.part.passed else "and does not pass"
    return Finding(f"The reference {_earns(scored)}{when}, {shortfall}.", True, _in_full(scored))


def _in_full(scored: ScoredPart) -> ScoredPart:
    part = scored.part
    if not isinstance(part, CasesPart):
        return scored
    return scored._replace(part=replace(part, checks=[each._replace(hidden=False) for each in part.checks_for_staff]))


def _cause(failed: ScoredPart, plan: Plan) -> ScoredPart | None:
    """A grader's failure tells little, since students read it. So the reference is graded as if the part had none."""
    kind = failed.kind
    if not isinstance(kind, Checked):
        return None
    cases = tuple(case._replace(expect={}, writes={}) for case in kind.cases)
    alone = replace(kind, reference=None, answers=None, cases=cases)
    scored = _graded(failed.part.solver, plan._replace(rubric=plan.rubric.with_kind(alone)))
    return _in_full(scored) if scored.part.has("error") or scored.part.kinds_of_fault() else None


def _of_the_reference(first: ScoredPart, plan: Plan, rubric: Rubric) -> Iterator[Finding]:
    if not first.part.ran:
        yield _failure(first, plan)
        return
    time.sleep(_SECONDS_APART)
    runs = [first, *(_graded(first.part.solver, plan) for _ in range(_RUNS - 1))]
    if unstable := _instability(runs):
        yield Finding(unstable, True)
        return
    is_right = first.part.passed and _is_full(first)
    yield Finding(f"The reference {_earns(first)}.") if is_right else _failure(first, plan)
    if means := first.part.means_of_tampering:
        yield Finding(f"A file like the reference would wait for staff: {means}.", True)
    if first.part.passed:
        yield Finding(f"It gives the same results in {_RUNS} runs.")
        if first.kind.field_type:
            yield from _over_seeds(first, rubric)


def _instability(runs: Sequence[ScoredPart]) -> str:
    first, *others = (
        {
            check.name: (check.kind, check.printed, check.message)
            for check in part.checks_for_staff
            if check.group == CASES
        }
        if isinstance(part := each.part, CasesPart)
        else {}
        for each in runs
    )
    if changed := [name for name, outcome in first.items() if any(each.get(name) != outcome for each in others)]:
        return f"The reference gives other results when it runs again, so these are unstable: {_listed(changed)}."
    if any(each.score != runs[0].score for each in runs):
        scores = ", ".join(wording.out_of(each.score.points, _most(each)) for each in runs)
        return f"The part is unstable: on the same input the reference earns {scores}."
    return ""


def _over_seeds(first: ScoredPart, rubric: Rubric) -> Iterator[Finding]:
    runs = [first]
    for seed in SEEDS:
        plan = plan_for(rubric, seed)
        runs.append(_graded(first.part.solver, plan))
        if not runs[-1].part.passed:
            yield _failure(runs[-1], plan, f" with seed {seed}")
            return
    low, high = min(map(_points, runs)), max(map(_points, runs))
    over = f"Over {len(SEEDS)} seeds of {plural(rubric.trials, 'trial')}"
    if low == high:
        yield Finding(f"{over}, its grade does not move.")
    else:
        low_text, high_text, range_text = map(wording.points, (low, high, high - low))
        yield Finding(f"{over}, its grade moves by {range_text}, from {low_text} to {high_text}.")
    if rubric.seed is None and _is_full(first) and not all(map(_is_full, runs)):
        yield Finding("With some seeds the reference does not earn full marks.", True)
    if baselines := [
        f"{metric}_baseline = {max(1, *(ceil(each.score.figures[metric] or 0) for each in runs))}"
        for metric in METRICS
        if metric in first.score.figures
    ]:
        yield Finding("\n".join(["With these baselines it earns full marks on every one of those seeds:", *baselines]))


def _of_the_driver(kind: Checked, plan: Plan) -> Iterator[Finding]:
    """A program can give the answers that a judging driver holds, unless its tests are hidden."""
    cases = answered_cases(kind, plan.for_a_part) if kind.built_with and not kind.is_only_handed_in else ()
    job = kind.job(Solver(kind.name, kind.file, "", ""), plan.for_a_part.settings, ())
    if withheld := kind.withheld.names:
        yield Finding(f"Students do not get what is in {_listed(sorted(withheld))}, which only hidden cases use.")
    if left := kind.withheld.left:
        yield Finding(f"Students can read {_listed(sorted(left))}, which hidden cases use too.")
    if not (cases and gives_verdicts(job, cases)):
        return
    cure = "Let the driver give the values that it sees, or let each hidden case call a test function of its own."
    if readable := [case.name for case in cases if case.hidden and case.name not in kind.withheld.cases]:
        yield Finding(f"Students can read all the driver's code that these hidden cases run: {_listed(readable)}.")
    if kind.compare in COMPARISONS and cases[1:] and expect_the_same(cases) and not withheld:
        yield Finding(f"Every case expects the same, so a program could give that without doing the work. {cure}", True)
    else:
        yield Finding("The driver seems to judge, so a file that could tamper with it waits for staff.")


def _of_the_starter(starter: ScoredPart) -> Finding:
    part = starter.part
    if part.grader_failure:
        return Finding(f"The starter could not be graded: {part.grader_failure}", True)
    if part.passed or (_points(starter) and _is_full(starter)):
        return Finding(f"The starter already does the work, and {_earns(starter)}.", True)
    if lack := next((each.message for each in part.diagnostics if each.message.startswith(NO_HEADER)), ""):
        cure = "Put it beside the starter, in another folder than the reference's, or name it under with."
        return Finding(f"The starter does not build: {lack}. {cure}", True)
    if not part.ran:
        return Finding(f"The starter does not build, and {_earns(starter)}.")
    checks = part.checks if isinstance(part, CasesPart) else []
    passed = [check.name for check in checks if check.group == CASES and check.passed]
    return Finding(f"The starter {_earns(starter)}.{f' It passes {_listed(passed)}.' if passed else ''}")


def _listed(names: Sequence[str]) -> str:
    quoted = [f'"{name}"' for name in dict.fromkeys(names)]
    return ", ".join(quoted[:_MOST_NAMES]) + (f" and {len(quoted) - _MOST_NAMES} more" if quoted[_MOST_NAMES:] else "")
