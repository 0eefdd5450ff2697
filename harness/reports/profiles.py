"""A part's profile and advice, as both the terminal and the page show them."""

from typing import NamedTuple

from harness.reports import advice
from harness.reports.costs import Costs, costs_of
from harness.result import Part, Score
from harness.rubric import Rubric
from harness.runners.base import Terms
from harness.runners.mips import MipsGame
from harness.text import plural


class Profiled(NamedTuple):
    advice: list[str]
    # None if nothing was counted.
    costs: Costs | None = None
    # Which trials the costs are over.
    basis: str = ""


def ran_as_assembly(part: Part) -> bool:
    return part.language == "mips" and bool(part.trials and part.source)


def game_of(part: Part, rubric: Rubric) -> MipsGame:
    return MipsGame(part.source, Terms(rubric.rules, rubric.limits, replay_all=True), counting=True)


def profiled(part: Part, score: Score, rubric: Rubric, game: MipsGame | None) -> Profiled:
    prices = advice.prices_of(part, score, rubric.p1_2)
    sentences = advice.price_sentences(part, prices)
    if not (game and part.profile and part.profile.trials):
        return Profiled(sentences)
    costs = costs_of(game.machine.program, part.profile)
    basis = plural(costs.trials, "solved trial" if part.solved else "failed trial")
    return Profiled(sentences + advice.measured_sentences(part, game.machine, costs, prices), costs, basis)
