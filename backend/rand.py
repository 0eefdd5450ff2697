"""The `rand()` of three C libraries, so that a seed gives the field that it gives there."""

import struct
from collections import deque
from collections.abc import Callable, Iterator
from itertools import islice

from backend.field import SQUARES, Field, square_set

_WORD = 0xFFFFFFFF
_PRIME = 2**31 - 1


def glibc(seed: int) -> Iterator[int]:
    first = seed & _WORD or 1
    state = deque([first], maxlen=31)
    # glibc holds the seed in a signed word while it fills the table.
    word = first - (first >> 31 << 32)
    for _ in range(30):
        word = 16807 * word % _PRIME
        state.append(word)
    state.rotate(-3)

    def feedback() -> Iterator[int]:
        while True:
            state.append((state[0] + state[-3]) & _WORD)
            yield state[-1] >> 1

    return islice(feedback(), 310, None)


def macos(seed: int) -> Iterator[int]:
    state = seed & _WORD
    while True:
        # Zero would stay zero, so the library swaps in this constant.
        state = 16807 * (state or 123459876) % _PRIME
        yield state


def msvc(seed: int) -> Iterator[int]:
    state = seed & _WORD
    while True:
        state = (214013 * state + 2531011) & _WORD
        yield state >> 16 & 0x7FFF


GENERATORS: dict[str, Callable[[int], Iterator[int]]] = {"glibc": glibc, "macos": macos, "msvc": msvc}


def _float32(value: float) -> float:
    return float(struct.unpack("f", struct.pack("f", value))[0])


def minefield_field(density: float, draws: Iterator[int]) -> Field:
    """The field that minefield.o lays, which compares in single precision."""
    threshold = _float32(density)
    return Field(square_set(square for square in range(SQUARES) if _float32(next(draws)) * 2.0**-31 < threshold))
