"""Refits the weights with which the exact solver scores a guess, and tries them on boards that the fit never saw.

At each scored guess of an expert game, the game is also played out from a rival square, on the same mines. The
weights are moved, by least squares, so that the difference of the two scores predicts the difference of the results.
The result depends on the seed and the numbers of games, and not on the number of jobs.
"""

import argparse
from copy import copy
from dataclasses import replace
from functools import cache, partial
from math import sqrt
from random import Random
from typing import NamedTuple

import numpy as np

from backend.classic import PRESETS, FirstClick, Game
from backend.position import GUESS, HIDDEN
from harness.support.statistics import wilson_interval
from harness.support.workers import map_in_order
from solvers.exact.clues import Clues
from solvers.exact.engine import TooLarge
from solvers.exact.player import TACTICS, moves
from solvers.exact.survey import survey
from solvers.exact.weights import WEIGHTS, Weights

EXPERT = replace(PRESETS["expert"], first_click=FirstClick.SAFE)
# How far off each weight is thought to be before any game is played. Rivals are found by moving the weights this far.
DOUBT = Weights(
    risk_after_none=0.3,
    risk_after_one=0.2,
    risk_after_two=0.15,
    stuck=0.02,
    second_safest=0.15,
    spared=0.3,
    corner=0.015,
    edge=0.008,
    interior=0.01,
    pocket=0.02,
    a_frontier_neighbour=0.003,
    an_interior_neighbour=0.002,
)


class Pair(NamedTuple):
    """A guess less its rival."""

    won: float
    # How much safer the guesses from there on turned out than their chances, plain and times the share still hidden.
    # It averages zero, so taking it out of the results leaves less noise and no bias.
    luck: np.ndarray
    score: float
    # The change of the score with each weight.
    slopes: np.ndarray
    # The guess's own result and score, which give the chance of a win that a score of 1 stands for.
    first_won: bool
    first_score: float


def board(purpose, seed, number):
    return Game.shuffled(EXPERT, Random(f"{purpose} {seed} {number}"))


def guess(game, square):
    """Makes the move, and gives its luck."""
    cells = game.position.cells
    hidden = cells.count(HIDDEN) / len(cells)
    risk = survey(Clues.of(game.position), TACTICS.kernel, TACTICS.budget).chances[square] if hidden < 1 else 0
    game.move(GUESS, square)
    return (risk - game.lost) * np.array([1, hidden])


def play_on(game, tactics, luck):
    """Adds to `luck` as it goes."""
    for command, square in () if game.over else moves(game.position, tactics):
        if command == GUESS:
            luck += guess(game, square)
        else:
            game.move(command, square)
        if game.over:
            return


def from_square(game, square):
    """The result and the luck of a copy of the game that goes on with this guess."""
    game = copy(game)
    game.position = replace(game.position, cells=[*game.position.cells], history=[*game.position.history])
    luck = guess(game, square)
    play_on(game, TACTICS, luck)
    return game.won, luck


def score_and_slopes(scores, square):
    """A score is linear in each weight alone."""
    score = scores.of(square, WEIGHTS)
    moved = [WEIGHTS._replace(**{name: getattr(WEIGHTS, name) + DOUBT[at]}) for at, name in enumerate(Weights._fields)]
    return score, np.array([scores.of(square, weights) - score for weights in moved]) / DOUBT


def pairs_of_game(seed, number):
    game, rng, luck, forks = board("fit", seed, number), Random(f"rivals {seed} {number}"), np.zeros(2), []

    def choose(scores, weights):
        best = scores.best(weights)
        others = [square for square in scores.ahead.candidates() if square != best]
        if others:
            rival = scores.best(Weights(*map(rng.gauss, weights, DOUBT)), others)
            outcomes = scores.ahead.outcomes
            scores.ahead.outcomes = cache(lambda square: [*outcomes(square)])
            try:
                forks.append((luck.copy(), *score_and_slopes(scores, best), *score_and_slopes(scores, rival)))
            except TooLarge:
                return best
            forks[-1] += from_square(game, rival)
        return best

    play_on(game, replace(TACTICS, choose=choose), luck)
    return [
        Pair(game.won - won, luck - before - its_luck, score - its_score, slopes - its_slopes, game.won, score)
        for before, score, slopes, its_score, its_slopes, won, its_luck in forks
    ]


def fitted(pairs):
    """The weights, and the standard error of each."""
    won, luck, score, slopes, first_won, first_score = (np.array(column, float) for column in zip(*pairs, strict=True))
    worth = first_won.sum() / first_score.sum()
    unexplained = won / worth - score
    unexplained -= luck @ np.linalg.lstsq(luck, unexplained, rcond=None)[0]
    noise = unexplained.var()
    covariance = np.linalg.inv(slopes.T @ slopes / noise + np.diag(np.array(DOUBT) ** -2))
    change = covariance @ slopes.T @ unexplained / noise
    return Weights(*(WEIGHTS + change).round(4).tolist()), np.sqrt(covariance.diagonal())


def wins(weights, seed, number):
    """With today's weights, and with these."""
    results = []
    for tactics in (TACTICS, replace(TACTICS, weights=weights)):
        game = board("check", seed, number)
        game.play_out(moves(game.position, tactics))
        results.append(game.won)
    return results


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=2000, help="to fit to")
    parser.add_argument("--checks", type=int, default=2000, help="games to try the new weights on")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()

    games = map_in_order(partial(pairs_of_game, options.seed), range(options.games), options.jobs)
    pairs = [pair for game in games for pair in game]
    weights, errors = fitted(pairs)
    print(f"{len(pairs):,} pairs of guesses")
    for name, old, new, error in zip(Weights._fields, WEIGHTS, weights, errors, strict=True):
        print(f"{name:24} {old:8.4f} -> {new:8.4f} ±{1.96 * error:.4f}", flush=True)

    if options.checks:
        results = map_in_order(partial(wins, weights, options.seed), range(options.checks), options.jobs)
        old, new = np.array([*results], float).T
        low, high = wilson_interval(int(new.sum()), len(new))
        margin = 1.96 * (new - old).std() / sqrt(len(new))
        print(f"won {old.mean():.2%} before, and {new.mean():.2%} ({low:.2%} to {high:.2%}) after")
        print(f"gain {100 * (new - old).mean():+.2f} ±{100 * margin:.2f} points")


if __name__ == "__main__":
    main()
