"""The exact solver on expert boards with a safe first click: its speed, and what each technique is worth.

Each row adds one technique to the row above. The boards are those of `msweep arena` with the same seed.
"""

import argparse
import sys
import time
from dataclasses import replace
from math import sqrt
from statistics import fmean, stdev

from backend.classic import PRESETS, FirstClick
from harness.ordinary.arena.contest import Contest
from harness.support.statistics import wilson_interval
from solvers.exact.player import TACTICS, moves

TARGET_RATE, TARGET_SPEED = 0.40, 5
PLACE = "corner", "edge", "interior", "pocket", "a_frontier_neighbour", "an_interior_neighbour"
# Each technique, and the settings that take it away.
TECHNIQUES = {
    "looking ahead": {"look_ahead": False},
    "weighing the place": {"weights": TACTICS.weights._replace(**dict.fromkeys(PLACE, 0))},
    "skipping dead squares": {"skip_dead": False},
    "50/50s": {"coin_flips": False},
    "endgame search": {"endgame_layouts": 0},
}


def play(contest, tactics):
    """Whether each game was won, and the games a second."""
    started, won = time.process_time(), []
    for number in range(contest.games):
        game = contest.game(number)
        game.play_out(moves(game.position, tactics))
        won.append(game.won)
    return won, contest.games / (time.process_time() - started)


def ladder():
    rungs, tactics = [], TACTICS
    for name, without in reversed(TECHNIQUES.items()):
        rungs.append((f"+ {name}", tactics))
        tactics = replace(tactics, **without)
    return [("the safest square", tactics), *reversed(rungs)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    contest = Contest(replace(PRESETS["expert"], first_click=FirstClick.SAFE), options.games, options.seed, 60)
    play(replace(contest, games=5), TACTICS)

    before = None
    for name, tactics in ladder():
        won, speed = play(contest, tactics)
        line = f"{name:24} {fmean(won):7.2%} {speed:5.0f} games a second"
        if before:
            gains = [100 * (now - then) for now, then in zip(won, before, strict=True)]
            line += f"   gain {fmean(gains):+.2f} ±{1.96 * stdev(gains) / sqrt(len(gains)):.2f} points"
        print(line, flush=True)
        before = won

    low, high = wilson_interval(sum(won), len(won))
    print(f"win rate {low:.2%} to {high:.2%} (target {TARGET_RATE:.1%}), speed {speed:.0f} (target {TARGET_SPEED})")
    return high < TARGET_RATE or speed < TARGET_SPEED


if __name__ == "__main__":
    sys.exit(main())
