"""The confined side of a Python solver in the course's game: its `minefield` module."""

import operator
import sys
from types import ModuleType

from backend.position import FLAG, GUESS, OPEN
from harness.toolchain import channel
from harness.toolchain.python_child import build, hear, load, run_to_the_end, solver_line, tell

_LARGEST = 2**31 - 1


def _ask(code: int, *place: int) -> int:
    try:
        numbers = [max(-_LARGEST, min(_LARGEST, operator.index(each))) for each in place]
    except TypeError:
        raise TypeError(f"a row and a column are whole numbers, not {place[0]!r} and {place[1]!r}") from None
    row, column = numbers or (0, 0)
    tell(code, row, column, solver_line(sys._getframe()))
    reply: int = channel.REPLY.unpack(hear(channel.REPLY.size))[0]
    return reply


def open(r: int, c: int) -> int:
    return _ask(OPEN, r, c)


def guess(r: int, c: int) -> int:
    return _ask(GUESS, r, c)


def flag(r: int, c: int) -> None:
    _ask(FLAG, r, c)


def display_field_discovered_so_far() -> None:
    _ask(channel.DISPLAY)


def main(payload: str | bytes) -> None:
    """Builds a source, or plays one game with the code that building gave."""
    if isinstance(payload, str):
        build(payload)
    minefield = sys.modules["minefield"] = ModuleType("minefield")
    vars(minefield).update({each.__name__: each for each in (open, guess, flag, display_field_discovered_so_far)})
    tell(channel.HELLO)
    total, _, seed, _ = channel.WELCOME.unpack(hear(channel.WELCOME.size))
    run_to_the_end(lambda: load(payload, seed).solver(total))
