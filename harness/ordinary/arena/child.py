"""The confined side of a user's file in the arena. It keeps its own copy of the position."""

import inspect
import io
import operator
import os
import reprlib
import signal
import sys
from array import array
from collections.abc import Iterator
from contextlib import suppress
from random import Random
from types import ModuleType
from typing import Any, NoReturn

from backend.position import COMMAND_NAMES, FLAG, FLAGGED, GUESS, HIDDEN, OPEN, Move, Position
from harness.languages import channel
from harness.languages.python.child import build, hear, load, run_to_the_end, tell

_MOST_BYTES = 1500

FUNCTION, CS50_CLASS = "play", "MinesweeperAI"
# A message whose text says what the player did wrong.
NONSENSE = channel.DYING + 1
# One with the end of what it has printed since the last such message.
PRINTED = channel.DYING + 2

# All that `import arena` gives. Users' files rely on these names.
_PUBLIC = {"GUESS": GUESS, "OPEN": OPEN, "FLAG": FLAG, "HIDDEN": HIDDEN, "FLAGGED": FLAGGED, "Move": Move}


class _LastBytes(io.RawIOBase):
    kept = b""

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self.kept = (self.kept + bytes(data[-_MOST_BYTES:]))[-_MOST_BYTES:]
        return len(data)

    def fileno(self) -> int:
        """Some libraries ask stdout for its descriptor."""
        return 1


class Tail:
    def __init__(self) -> None:
        self._bytes = _LastBytes()
        # It stands in for stdout and stderr.
        self.stream = io.TextIOWrapper(self._bytes, encoding="utf-8", errors="replace", newline="\n")  # type: ignore[type-var]

    def take(self) -> str:
        """What was written since the last call."""
        # The player may have closed the stream.
        with suppress(ValueError):
            self.stream.flush()
        kept, self._bytes.kept = self._bytes.kept, b""
        return kept.decode(errors="ignore")


_tail = Tail()


def _send_printed() -> None:
    if text := _tail.take():
        tell(PRINTED, text=text)


def _forfeit(action: str) -> NoReturn:
    _send_printed()
    tell(NONSENSE, text=action)
    os._exit(0)


def _pair(value: Any) -> tuple[int, int] | None:
    if isinstance(value, set | frozenset | dict):
        return None
    try:
        first, second = value
        return operator.index(first), operator.index(second)
    except (TypeError, ValueError):
        return None


def _moves_of_a_player(play: Any, position: Position, rng: Random) -> Iterator[tuple[int, int]]:
    squares = len(position.cells)
    moves = play(position, rng)
    if not hasattr(moves, "__next__"):
        _forfeit(f"returned {reprlib.repr(moves)} from {FUNCTION}, which must yield its moves one at a time")
    for move in moves:
        if not (pair := _pair(move)) or pair[0] not in COMMAND_NAMES:
            _forfeit(f"yielded {reprlib.repr(move)}, but a move is GUESS, OPEN or FLAG with the number of a square")
        if not 0 <= pair[1] < squares:
            _forfeit(f"chose square {reprlib.repr(pair[1])}, but the squares are 0 to {squares - 1}")
        yield pair


def _moves_of_cs50(kind: Any, position: Position) -> Iterator[tuple[int, int]]:
    width, height, cells, history = position.width, position.height, position.cells, position.history
    by_name = {"height", "width"} <= inspect.signature(kind).parameters.keys()
    ai = kind(height=height, width=width) if by_name else kind(height, width)
    chosen: set[int] = set()
    while True:
        command, method, cell = OPEN, "make_safe_move", ai.make_safe_move()
        if cell is None:
            command, method, cell = GUESS, "make_random_move", ai.make_random_move()
        if cell is None:
            _forfeit("returned None from both make_safe_move and make_random_move, with safe cells still hidden")
        if not (pair := _pair(cell)):
            _forfeit(f"returned {reprlib.repr(cell)} from {method}, but a move is (row, column) or None")
        if not (0 <= pair[0] < height and 0 <= pair[1] < width):
            _forfeit(f"returned {reprlib.repr(pair)} from {method}, off a board of {height} rows and {width} columns")
        square = pair[0] * width + pair[1]
        if square in chosen:
            _forfeit(f"returned {pair} from {method}, a move that it had made already")
        chosen.add(square)
        # CS50's game has no flood, so an AI may still ask for a cell that one has revealed.
        if cells[square] == HIDDEN:
            known = len(history)
            yield command, square
            for revealed in history[known:]:
                ai.add_knowledge(divmod(revealed, width), cells[revealed])


def _play(code: bytes, position: Position, seed: str) -> None:
    module = load(code, seed)
    if hasattr(module, CS50_CLASS):
        moves = _moves_of_cs50(getattr(module, CS50_CLASS), position)
    elif hasattr(module, FUNCTION):
        moves = _moves_of_a_player(getattr(module, FUNCTION), position, Random(seed))
    else:
        _forfeit(f"defined neither {FUNCTION} nor {CS50_CLASS} when it was imported")
    for command, square in moves:
        _send_printed()
        tell(command, square)
        (count,) = channel.REPLY.unpack(hear(channel.REPLY.size))
        changes = array("i", hear(count * channel.REPLY.size))
        for changed, cell in zip(changes[::2], changes[1::2], strict=True):
            position.show(changed, cell)


def _play_and_send_printed(code: bytes, position: Position, seed: str) -> None:
    sys.stdout = sys.stderr = _tail.stream
    last_words: Any = signal.getsignal(signal.SIGPROF)

    def out_of_time(*arguments: object) -> None:
        _send_printed()
        last_words(*arguments)

    signal.signal(signal.SIGPROF, out_of_time)
    try:
        _play(code, position, seed)
    finally:
        _send_printed()


def main(payload: str | tuple[bytes, int, int, int, bool, str]) -> None:
    """Builds a source, or plays one game with the code that building gave."""
    if isinstance(payload, str):
        build(payload)
    code, width, height, mines, starts_with_opening, seed = payload
    position = Position.untouched(width, height, mines)
    position.starts_with_opening = starts_with_opening
    arena = sys.modules["arena"] = ModuleType("arena")
    vars(arena).update(_PUBLIC)
    # What is written past sys.stdout and sys.stderr is dropped, so that no amount of it passes a limit.
    nowhere = os.open(os.devnull, os.O_WRONLY)
    for stream in (1, 2):
        os.dup2(nowhere, stream)
    run_to_the_end(lambda: _play_and_send_printed(code, position, seed))
