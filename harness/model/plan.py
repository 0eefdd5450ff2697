"""The plan of a grading: the rubric in force, the fields to play, and how much of each trial to keep."""

from typing import NamedTuple

from harness.model.fields import Field, FieldSource, fresh_seed
from harness.model.rubric import Rubric
from harness.model.settings import Keep, PartPlan, Settings
from harness.support.confinement import Demand
from harness.support.errors import InputError

# The effort for one file that somebody waits for, and for one of many, which gets the first part of the same search.
FULL_EFFORT, BRIEF_EFFORT = 1400, 330


class Plan(NamedTuple):
    """Make one with `make_plan`."""

    rubric: Rubric
    # Instead of those of the rubric's seed.
    given_fields: tuple[Field, ...] = ()
    # None lets each part choose.
    jobs: int | None = 1
    keep: Keep = Keep.ALL_FAULTS
    require_sandbox: Demand = False
    show_progress: bool = False
    # False if no failure will be shown, which spares the builds and replays that explain them.
    explains: bool = True
    # How much work the search for suspects may do. It is counted, and a unit takes about a millisecond.
    effort: int = 0

    @property
    def settings(self) -> Settings:
        return Settings(self.rubric.rules, self.rubric.limits, self.keep, self.require_sandbox)

    @property
    def fields(self) -> FieldSource:
        return FieldSource(self.rubric.seed, self.given_fields, self.rubric.fields)

    @property
    def for_a_part(self) -> PartPlan:
        return PartPlan(
            self.settings, self.fields, self.rubric.trials, self.jobs, self.show_progress, self.explains, self.effort
        )


def make_plan(
    rubric: Rubric,
    rules: str | None = None,
    trials: int | None = None,
    seed: int | None = None,
    fields: tuple[Field, ...] = (),
) -> Plan:
    """The arguments override the rubric. With no seed from either, and no fields, a seed is drawn."""
    rubric = rubric._replace(rules=rules or rubric.rules)
    if not fields:
        seed = rubric.seed if seed is None else seed
        return Plan(rubric._replace(trials=trials or rubric.trials, seed=fresh_seed() if seed is None else seed))
    if seed is not None:
        raise InputError("give a seed or fields, not both")
    if trials and trials > len(fields):
        raise InputError(f"{trials:,} trials need as many fields, and there are {len(fields):,}")
    return Plan(rubric._replace(trials=trials or len(fields), seed=None), fields)
