"""Versions of one solver that played the same fields, each set against the first."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from harness.model.result import Result


class Difference(NamedTuple):
    """A version's figure less the first's."""

    value: float
    # The 95% interval. None if there are too few trials for one.
    low: float | None
    high: float | None


class LabelChange(NamedTuple):
    """The instructions under a label, and their executions in a mean trial, in the first version and in this one."""

    label: str
    first_static: int
    static: int
    first_dynamic: float
    dynamic: float


class Version(NamedTuple):
    # None if this one or the first is not graded.
    points: Difference | None = None
    # By the kind's columns, where both have the figure.
    figures: Mapping[str, Difference] = {}
    # The largest change first, and the number of trials, solved by both, on which they were counted.
    labels: Sequence[LabelChange] = ()
    label_trials: int = 0
    # Numbers of trials.
    only_this_solves: Sequence[int] = ()
    only_first_solves: Sequence[int] = ()


class Comparison(NamedTuple):
    # Its parts are the versions as they were scored, in the order of `versions`.
    result: Result
    versions: list[Version]
