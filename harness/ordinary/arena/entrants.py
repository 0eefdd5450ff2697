"""Who can play in the arena."""

import os
import signal
import time
from collections.abc import Generator, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass
from functools import cache
from random import Random
from typing import NoReturn

from backend.classic import FirstClick, Forfeit, Game, Setup
from backend.position import Player
from harness.ordinary.arena.child import Tail
from harness.ordinary.arena.contest import Contest, Entrant, Scene, Turn, scene_of
from harness.support.errors import GraderError, InputError
from solvers import catalog

_CPU_SECONDS = 60
# Small boards that between them lead a solver through openings, guesses and endgames.
_WARM_UP = [Setup(5, 5, 5, FirstClick.SAFE)] * 8 + [Setup(12, 12, 28, FirstClick.OPENING)] * 4


class _OutOfTime(Forfeit):
    pass


@dataclass(frozen=True)
class BundledEntrant:
    name: str
    confinement = None

    def prepare(self) -> None:
        _warm_player(self.name)

    def play(self, contest: Contest, numbers: range) -> Generator[Turn, None, None]:
        return play_in_process(_warm_player(self.name), contest, numbers)


def find_entrant(name: str, require_sandbox: bool = False) -> Entrant:
    """An existing file wins over a bundled solver of the same name."""
    names = catalog.player_names()
    if os.path.isfile(name) or (os.path.exists(name) and name not in names):
        from harness.ordinary.arena.files import enter_file

        return enter_file(name, require_sandbox)
    if name in names:
        return BundledEntrant(name)
    if not names:
        raise InputError(f"there is no file {name}, and this copy of msweep has no bundled solvers; give a .py file")
    cause = f"{name} plays only the course's game" if name in catalog.source_paths() else f"there is no file {name}"
    raise InputError(f"{cause}; the arena takes a .py file or a bundled solver: {', '.join(names)}")


def play_in_process(player: Player, contest: Contest, numbers: range) -> Generator[Turn, None, None]:
    for number in numbers:
        game, forfeit, passed_limit, tail = contest.game(number), None, False, Tail()
        # The thread's clock, since on Linux that of the process moves only in whole ticks once a CPU timer is set.
        started = time.thread_time()
        try:
            with _printing_to(tail), _limited(contest.cpu_limit or _CPU_SECONDS):
                game.play_out(player(game.position, Random(f"player {contest.seed} {number}")))
        except Forfeit as reason:
            forfeit, passed_limit = str(reason), isinstance(reason, _OutOfTime)
        except GraderError:
            raise
        except Exception as error:
            forfeit = f"raised {type(error).__name__}: {error}"
        cpu_seconds = time.thread_time() - started
        scene = Scene() if forfeit is None else scene_of(game.position, tail.take())
        yield Turn(game.won, game.guesses, cpu_seconds, forfeit, passed_limit, scene)


@cache
def _warm_player(name: str) -> Player:
    player = catalog.load_player(name)
    rng = Random(0)
    for setup in _WARM_UP:
        game = Game.shuffled(setup, rng)
        # A fault shows again in the games that count, and is reported there.
        with suppress(Exception), _printing_to(Tail()):
            game.play_out(player(game.position, rng))
    return player


@contextmanager
def _printing_to(tail: Tail) -> Iterator[None]:
    with redirect_stdout(tail.stream), redirect_stderr(tail.stream):
        yield


@contextmanager
def _limited(cpu_seconds: float) -> Iterator[None]:
    def give_up(*_: object) -> NoReturn:
        raise _OutOfTime(f"used up the limit of {cpu_seconds:g} s of CPU time (--timeout)")

    previous = signal.signal(signal.SIGPROF, give_up)
    try:
        signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
    except signal.ItimerError:
        raise GraderError(
            "the arena needs a timer of CPU time, which this host refuses; on Windows, use WSL 2"
        ) from None
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, previous)
