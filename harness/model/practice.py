"""Practice fields: those that a platform shows to a student who can still submit, in place of the fields that grade."""

from dataclasses import dataclass

from harness.model.plan import Plan
from harness.model.result import Result
from harness.model.rubric import Rubric

# Public, so that nothing can be worked out from it, and above every seed that is drawn.
_SEED = 2**63
# With these, the default rubric still fits the 600 s that PrairieLearn allows.
_MOST_TRIALS = 50


@dataclass(kw_only=True)
class PractisedResult(Result):
    """A result whose fields are secret, with that of the same files on practice fields."""

    practice: Result


def practice_rubric(rubric: Rubric) -> Rubric:
    seed = _SEED // 2 if rubric.seed == _SEED else _SEED
    return rubric._replace(seed=seed, fields=(), trials=min(rubric.trials, _MOST_TRIALS))


def practice_plan(plan: Plan) -> Plan:
    rubric = practice_rubric(plan.rubric)
    for kind in rubric.kinds:
        rubric = rubric.with_kind(kind.for_practice())
    return plan._replace(rubric=rubric, given_fields=())
