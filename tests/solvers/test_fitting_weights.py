import numpy as np

from solvers.exact.weights import WEIGHTS
from tests.benchmarks.fit_guess_weights import DOUBT, Pair, fitted, pairs_of_game


def test_the_fit_finds_the_weights_that_made_the_results():
    random, truth = np.random.default_rng(1), np.array(WEIGHTS) + DOUBT
    pairs = []
    for _ in range(3000):
        slopes, luck, score = random.normal(size=len(DOUBT)) / DOUBT, random.normal(size=2), random.normal()
        won = 0.5 * (score + slopes @ (truth - WEIGHTS)) + luck @ [0.9, -0.4] + random.normal(scale=0.1)
        pairs.append(Pair(won, luck, score, slopes, first_won=0.4, first_score=0.8))
    weights, errors = fitted(pairs)
    assert np.all(abs(weights - truth) < 4 * errors)
    assert np.all(errors < np.array(DOUBT) / 10)


def test_a_seed_gives_the_same_pairs_and_no_rival_outscores_the_guess():
    first, again = ([pair for number in range(6) for pair in pairs_of_game(1, number)] for _ in range(2))
    assert len(first) > 5
    assert [(pair.won, pair.score) for pair in first] == [(pair.won, pair.score) for pair in again]
    assert all(pair.score > -1e-6 for pair in first)
