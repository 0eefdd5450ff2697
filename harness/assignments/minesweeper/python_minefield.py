"""The confined side of a Python solver in the course's game: its `minefield` module."""

import operator
import sys
from collections.abc import Callable
from types import ModuleType

from backend.position import FLAG, GUESS, OPEN
from harness.languages import channel
from harness.languages.python.child import build, hear, load, run_to_the_end, solver_lines, tell

_LARGEST = 2**31 - 1


def install_minefield(ask: Callable[[int, int, int], int]) -> None:
    """`ask` takes the code of a message, a row and a column."""

    def move(code: int, *place: int) -> int:
        try:
            row, column = (max(-_LARGEST, min(_LARGEST, operator.index(each))) for each in place)
        except TypeError:
            raise TypeError(f"a row and a column are whole numbers, not {place[0]!r} and {place[1]!r}") from None
        return ask(code, row, column)

    def open(r: int, c: int) -> int:
        return move(OPEN, r, c)

    def guess(r: int, c: int) -> int:
        return move(GUESS, r, c)

    def flag(r: int, c: int) -> None:
        move(FLAG, r, c)

    def display_field_discovered_so_far() -> None:
        ask(channel.DISPLAY, 0, 0)

    minefield = sys.modules["minefield"] = ModuleType("minefield")
    for function in (open, guess, flag, display_field_discovered_so_far):
        # Python's own errors about a call quote this name.
        function.__qualname__ = function.__name__
        setattr(minefield, function.__name__, function)


def _ask_the_grader(code: int, row: int, column: int) -> int:
    tell(code, row, column, solver_lines(sys._getframe()))
    reply: int = channel.REPLY.unpack(hear(channel.REPLY.size))[0]
    return reply


def main(payload: str | tuple[bytes, bool]) -> None:
    """Builds a source, or plays one game with the code that building gave, which may be a replay that seeks a loop."""
    if isinstance(payload, str):
        build(payload)
    code, seeks_loop = payload
    install_minefield(lambda *ask: 0 if seeks_loop and ask[0] == channel.DISPLAY else _ask_the_grader(*ask))
    tell(channel.HELLO)
    total, _, seed, _ = channel.WELCOME.unpack(hear(channel.WELCOME.size))
    run_to_the_end(lambda: load(code, seed).solver(total), seeks_loop)
