"""Giving up on a program that keeps passing its limits."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Game = TypeVar("Game")


def until_streak(games: Iterable[Game], passed_limit: Callable[[Game], bool], length: int) -> Iterator[Game]:
    """Ends once `length` games in a row have passed a limit."""
    streak = 0
    for game in games:
        yield game
        streak = streak + 1 if passed_limit(game) else 0
        if streak == length:
            return
