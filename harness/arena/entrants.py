"""Who can play in the arena."""

import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from random import Random
from typing import NamedTuple, NoReturn, Protocol

from backend.classic import FirstClick, Forfeit, Game, Setup
from backend.position import Player
from harness.errors import InputError
from solvers import catalog

# Small boards that between them lead a solver through openings, guesses and endgames.
_WARM_UP = [Setup(5, 5, 5, FirstClick.SAFE)] * 8 + [Setup(12, 12, 28, FirstClick.OPENING)] * 4


class Turn(NamedTuple):
    """How an entrant's game went, beyond what the game itself records."""

    cpu_seconds: float
    # Why it lost, if not to a mine. It reads on from the entrant's name.
    forfeit: str | None = None


class Entrant(Protocol):
    """Entrants are pickled for the worker processes, so one holds no open resource between games."""

    @property
    def name(self) -> str: ...

    def prepare(self) -> None:
        """Loads and compiles, off the clock. Called before each batch of games, so it is quick once done."""

    def play(self, game: Game, seed: str, cpu_limit: float) -> Turn:
        """Moves until `game` is over or forfeited. `seed` is for the entrant's own choices."""


@dataclass(frozen=True)
class BundledEntrant:
    name: str

    def prepare(self) -> None:
        _warm_player(self.name)

    def play(self, game: Game, seed: str, cpu_limit: float) -> Turn:
        return play_in_process(_warm_player(self.name), game, seed, cpu_limit)


def find_entrant(name: str) -> Entrant:
    names = catalog.player_names()
    if name in names:
        return BundledEntrant(name)
    if name in catalog.source_paths():
        raise InputError(f"{name} plays only the course's game; the arena takes {', '.join(names)}")
    raise InputError(f"no bundled solver is called {name!r}; the arena takes {', '.join(names)}")


def play_in_process(player: Player, game: Game, seed: str, cpu_limit: float) -> Turn:
    forfeit = None
    # The thread's clock, since on Linux that of the process moves only in whole ticks once a CPU timer is set.
    started = time.thread_time()
    try:
        with _limited(cpu_limit):
            game.play_out(player(game.position, Random(seed)))
    except Forfeit as reason:
        forfeit = str(reason)
    except Exception as error:
        forfeit = f"raised {type(error).__name__}: {error}"
    return Turn(time.thread_time() - started, forfeit)


@cache
def _warm_player(name: str) -> Player:
    player = catalog.load_player(name)
    rng = Random(0)
    for setup in _WARM_UP:
        game = Game.shuffled(setup, rng)
        # A fault shows again in the games that count, and is reported there.
        with suppress(Exception):
            game.play_out(player(game.position, rng))
    return player


@contextmanager
def _limited(cpu_seconds: float) -> Iterator[None]:
    def give_up(*_: object) -> NoReturn:
        raise Forfeit(f"used more than the limit of {cpu_seconds:g} s of CPU time for a game (--timeout)")

    previous = signal.signal(signal.SIGPROF, give_up)
    signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, previous)
