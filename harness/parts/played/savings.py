"""What the changes that a program's flow proves would save in each metric, from the profile."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from asm.flow.graph import members
from asm.flow.savings.find import savings_in
from asm.flow.savings.saving import Measured, Saving
from harness.languages.assembly.part import Profile

_MOST_SAVINGS = 12
# Less would be shown as 0.00.
_LEAST_POINTS = 0.005


class Saved(NamedTuple):
    instructions: int
    # Means of a trial.
    executions: float
    words: float


def worth_making(measured: Measured, profile: Profile, points: Callable[[float, float, float], float]) -> list[Saving]:
    """The best first. `points` gives what savings in the three metrics add to performance."""
    priced = sorted(
        ((points(*saved([each], measured, profile)), each) for each in savings_in(measured)), key=lambda pair: -pair[0]
    )
    return [each for worth, each in priced[:_MOST_SAVINGS] if worth >= _LEAST_POINTS]


def saved(savings: Sequence[Saving], measured: Measured, profile: Profile) -> Saved:
    """The profile says in how many trials a register is written, but not in which, so words are the least it can be."""
    deleted = {index for each in savings for index in each.deleted}
    set_first = [each.holder for each in savings if each.is_set_first]
    renamed = [each.renamed for each in savings if each.renamed]
    lost: Counter[int] = Counter()
    for index in deleted:
        lost.update(dict.fromkeys(members(measured.graph.writes[index]), profile.executions[index]))
    # In how many trials each register that is touched is written afterwards, at most.
    after = {
        number: min(profile.registers.get(number, 0), measured.writes[number] - lost[number])
        for number in {*lost, *(number for pair in renamed for number in pair)}
    }
    after |= dict.fromkeys(set_first, profile.trials)
    for old, new in renamed:
        after[old], after[new] = 0, min(profile.trials, after[old] + after[new])
    words = sum(profile.registers.get(number, 0) - trials for number, trials in after.items())
    executions = sum(profile.executions[index] for index in deleted) + sum(each.bypassed for each in savings)
    return Saved(len(deleted) - len(set_first), executions / profile.trials - len(set_first), words / profile.trials)
