"""What to play, and how much of it to keep."""

from enum import IntEnum
from typing import NamedTuple

from harness.model.fields import Field, FieldSource, fresh_seed
from harness.model.rubric import Limits, Rubric
from harness.support.confinement import Demand
from harness.support.errors import InputError


class Keep(IntEnum):
    # Messages only for the failures that a report shows, so that a long run stays small.
    SHOWN_FAULTS = 1
    ALL_FAULTS = 2
    # The replay of every trial too, solved or not.
    WHOLE_TRIALS = 3


class Settings(NamedTuple):
    """The part of a plan that a runner needs."""

    rules: str
    limits: Limits
    keep: Keep = Keep.ALL_FAULTS
    require_sandbox: Demand = False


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

    @property
    def settings(self) -> Settings:
        return Settings(self.rubric.rules, self.rubric.limits, self.keep, self.require_sandbox)

    @property
    def fields(self) -> FieldSource:
        return FieldSource(self.rubric.seed, self.given_fields)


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
