"""Giving up on a program that keeps passing its limits."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Played = TypeVar("Played")


def until_streak(played: Iterable[Played], passed_limit: Callable[[Played], bool], length: int) -> Iterator[Played]:
    """Yields the trials or games, and stops once `length` in a row have passed a limit."""
    streak = 0
    for each in played:
        yield each
        streak = streak + 1 if passed_limit(each) else 0
        if streak == length:
            return
