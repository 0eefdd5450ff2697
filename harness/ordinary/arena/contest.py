"""Every entrant plays the same boards. The result depends on the seed, and not on the number of jobs."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import chain
from random import Random
from typing import NamedTuple, Protocol

from backend.classic import Game, Setup
from backend.position import FLAGGED, HIDDEN, MINE, Position
from harness.support.confinement import Confinement
from harness.support.statistics import wilson_interval
from harness.support.streaks import until_streak
from harness.support.workers import map_in_order

FORFEITS_LISTED = 5
# After this many games in a row pass a limit, an entrant's other games are lost unplayed.
LIMITS_IN_A_ROW = 5
_LARGEST_BATCH = 50
# As `msweep play` shows them.
_SYMBOLS = {HIDDEN: "*", FLAGGED: "F", MINE: "M"}


@dataclass(frozen=True)
class Contest:
    setup: Setup
    games: int
    seed: int
    # For one game. None leaves it to each kind of entrant.
    cpu_limit: float | None = None

    def game(self, number: int) -> Game:
        return Game.shuffled(self.setup, Random(f"board {self.seed} {number}"))


class Scene(NamedTuple):
    """How things stood when a game was forfeited."""

    # A string for each row.
    board: tuple[str, ...] = ()
    # The row and column of the square that changed last.
    latest: tuple[int, int] = (0, 0)
    printed: str = ""


def scene_of(position: Position, printed: str) -> Scene:
    symbols, width = "".join(_SYMBOLS.get(cell) or str(cell) for cell in position.cells), position.width
    rows = tuple(symbols[start : start + width] for start in range(0, len(symbols), width))
    return Scene(rows, divmod(position.history[-1] if position.history else 0, width), printed)


class Turn(NamedTuple):
    """How one game went."""

    won: bool
    guesses: int
    cpu_seconds: float
    # Why it lost, if not to a mine. It completes the sentence '<entrant> ...'.
    forfeit: str | None = None
    passed_limit: bool = False
    scene: Scene = Scene()


class Entrant(Protocol):
    """Entrants are pickled for the worker processes, so one holds no open resource outside `play`."""

    @property
    def name(self) -> str: ...

    @property
    def confinement(self) -> Confinement | None: ...

    def prepare(self) -> None:
        """Loads and compiles whatever the workers should inherit."""

    def play(self, contest: Contest, numbers: range) -> Generator[Turn, None, None]: ...


class ForfeitedGame(NamedTuple):
    game: int
    message: str
    scene: Scene


@dataclass
class Standing:
    solver: str
    games: int
    played: int = 0
    wins: int = 0
    guesses: int = 0
    cpu_seconds: float = 0.0
    forfeits: int = 0
    first_forfeits: list[ForfeitedGame] = field(default_factory=list)

    @property
    def unplayed(self) -> int:
        return self.games - self.played

    @property
    def win_rate(self) -> float:
        return self.wins / self.games

    @property
    def interval(self) -> tuple[float, float]:
        return wilson_interval(self.wins, self.games)

    @property
    def guesses_per_game(self) -> float:
        return self.guesses / self.played

    @property
    def games_per_second(self) -> float:
        # A coarse clock may not have moved at all.
        return self.played / max(self.cpu_seconds, 1e-6)

    def add(self, turn: Turn) -> None:
        if turn.forfeit is None:
            self.wins += turn.won
        else:
            self.forfeits += 1
            if self.forfeits <= FORFEITS_LISTED:
                self.first_forfeits.append(ForfeitedGame(self.played, turn.forfeit, turn.scene))
        self.played += 1
        self.guesses += turn.guesses
        self.cpu_seconds += turn.cpu_seconds


def hold_contest(
    contest: Contest, entrants: Sequence[Entrant], jobs: int = 1, advance: Callable[[int], None] = lambda games: None
) -> list[Standing]:
    """The standings in the entrants' order. `advance` is told of games as they finish."""
    return [_standing_of(entrant, contest, jobs, advance) for entrant in entrants]


def _standing_of(entrant: Entrant, contest: Contest, jobs: int, advance: Callable[[int], None]) -> Standing:
    entrant.prepare()
    size = max(LIMITS_IN_A_ROW, min(_LARGEST_BATCH, contest.games // (jobs * 10)))
    starts = range(0, contest.games, size)
    batches = ((contest, entrant, range(start, min(start + size, contest.games))) for start in starts)
    standing = Standing(entrant.name, contest.games)
    with closing(map_in_order(_play_batch, batches, min(jobs, len(starts)))) as played:
        for turn in _until_stuck(chain.from_iterable(played)):
            standing.add(turn)
            if standing.played % size == 0:
                advance(size)
    advance(standing.played % size + standing.unplayed)
    return standing


def _play_batch(batch: tuple[Contest, Entrant, range]) -> list[Turn]:
    contest, entrant, numbers = batch
    with closing(entrant.play(contest, numbers)) as turns:
        return list(_until_stuck(turns))


def _until_stuck(turns: Iterable[Turn]) -> Iterator[Turn]:
    return until_streak(turns, lambda turn: turn.passed_limit, LIMITS_IN_A_ROW)
