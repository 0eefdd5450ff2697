"""Every entrant plays the same boards. The result depends on the seed, and not on the number of jobs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

from backend.classic import Game, Setup
from harness.arena.entrants import Entrant
from harness.statistics import wilson_interval
from harness.workers import map_in_order

FORFEITS_LISTED = 5
_LARGEST_BATCH = 50


@dataclass(frozen=True)
class Contest:
    setup: Setup
    games: int
    seed: int
    cpu_limit: float

    def game(self, number: int) -> Game:
        return Game.shuffled(self.setup, Random(f"board {self.seed} {number}"))


class ForfeitedGame(NamedTuple):
    game: int
    message: str


@dataclass
class Standing:
    solver: str
    games: int = 0
    wins: int = 0
    guesses: int = 0
    cpu_seconds: float = 0.0
    forfeits: int = 0
    first_forfeits: list[ForfeitedGame] = field(default_factory=list)

    @property
    def win_rate(self) -> float:
        return self.wins / self.games

    @property
    def interval(self) -> tuple[float, float]:
        return wilson_interval(self.wins, self.games)

    @property
    def guesses_per_game(self) -> float:
        return self.guesses / self.games

    @property
    def games_per_second(self) -> float:
        # A coarse clock may not have moved at all.
        return self.games / max(self.cpu_seconds, 1e-6)

    def add(self, later: "Standing") -> None:
        self.games += later.games
        self.wins += later.wins
        self.guesses += later.guesses
        self.cpu_seconds += later.cpu_seconds
        self.forfeits += later.forfeits
        self.first_forfeits = (self.first_forfeits + later.first_forfeits)[:FORFEITS_LISTED]


def hold_contest(
    contest: Contest, entrants: Sequence[Entrant], jobs: int = 1, advance: Callable[[int], None] = lambda games: None
) -> list[Standing]:
    """The standings in the entrants' order. `advance` is told of games as they finish."""
    # Before the workers fork, so that they inherit whatever was compiled.
    for entrant in entrants:
        entrant.prepare()
    size = max(1, min(_LARGEST_BATCH, contest.games // (jobs * 20)))
    starts = range(0, contest.games, size)
    batches = (
        (contest, entrant, range(start, min(start + size, contest.games))) for start in starts for entrant in entrants
    )
    standings = [Standing(entrant.name) for entrant in entrants]
    jobs = min(jobs, len(starts) * len(entrants))
    for index, batch in enumerate(map_in_order(_play_batch, batches, jobs, ahead=4 * len(entrants))):
        standings[index % len(entrants)].add(batch)
        advance(batch.games)
    return standings


def _play_batch(batch: tuple[Contest, Entrant, range]) -> Standing:
    contest, entrant, numbers = batch
    entrant.prepare()
    standing = Standing(entrant.name, games=len(numbers))
    for number in numbers:
        game = contest.game(number)
        turn = entrant.play(game, f"player {contest.seed} {number}", contest.cpu_limit)
        standing.cpu_seconds += turn.cpu_seconds
        standing.guesses += game.guesses
        if turn.forfeit is None:
            standing.wins += game.won
        else:
            standing.forfeits += 1
            standing.first_forfeits.append(ForfeitedGame(number, turn.forfeit))
    return standing
