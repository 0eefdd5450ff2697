"""The referee of the kit's ./msweep, which starts this process with a socket as its stdin. kit.c is the other side."""

import os
import re
import signal
import socket
import struct
import sys
from contextlib import suppress
from pathlib import Path

from backend import transcript
from backend.position import COMMAND_NAMES
from harness.assignments.minesweeper.course import Deal
from harness.assignments.minesweeper.game import OpenGame
from harness.languages import channel
from harness.support.errors import InputError

# The reply, the exit status, whether to stop in a debugger, and the sizes of the texts for stdout and stderr.
_ANSWER = struct.Struct("=5i")
_GOES_ON = -1
_PATIENCE_SECONDS = 3
_STILL_RUNNING = (
    f"msweep: this game has run for {_PATIENCE_SECONDS} seconds, and ./msweep has no time limit. "
    "If it is in an endless loop, press Ctrl-C, and find the loop with: msweep grade\n"
)


def _is_debugged() -> bool:
    """A debugger may attach at any time."""
    with suppress(OSError):
        if re.search(rb"TracerPid:\s*[1-9]", Path(f"/proc/{os.getppid()}/status").read_bytes()):
            return True
    return False


def _is_watched() -> bool:
    return _is_debugged() or sys.stderr.isatty()


def _say_still_running(*_: object) -> None:
    if not _is_debugged():
        os.write(sys.stderr.fileno(), _STILL_RUNNING.encode())


def _answer(game: OpenGame, message: channel.Message, deal: Deal, verbose: bool) -> bytes:
    referee, reply, printed = game.referee, 0, ""
    if message.code in COMMAND_NAMES:
        reply, printed = game.move(message.code, message.first, message.second)
        printed = printed if verbose else ""
    elif message.code == channel.DISPLAY:
        printed = transcript.work_in_progress(referee.board)
    elif message.code == channel.RETURNED:
        referee.finish()
    explanation = game.news()
    stops = bool(explanation) and _is_watched()
    told, status = explanation if stops else "", _GOES_ON
    if referee.over:
        ending, status = transcript.ending(referee, verbose)
        printed += ending
    texts = printed.encode(), told.encode()
    answer = b"".join([_ANSWER.pack(reply, status, stops, *map(len, texts)), *texts])
    return answer + deal.rand.welcome(deal.mines) if message.code == channel.HELLO else answer


def serve(deal: Deal, rules: str, verbose: bool) -> None:
    game = OpenGame(deal.mines, rules)
    untold_seed = deal.seed_line
    if _is_watched():
        print(untold_seed, end="", file=sys.stderr)
        untold_seed = ""
    signal.signal(signal.SIGALRM, _say_still_running)
    signal.alarm(_PATIENCE_SECONDS)
    try:
        with socket.socket(fileno=os.dup(0)) as program, suppress(ConnectionError):
            for message in channel.messages(lambda: program.recv(4096)):
                program.sendall(_answer(game, message, deal, verbose))
                if game.referee.over:
                    break
    except channel.Garbage:
        raise InputError("the solver wrote garbage to the channel that carries its moves") from None
    finally:
        signal.alarm(0)
    if game.referee.violations or not game.referee.over:
        print(untold_seed, end="", file=sys.stderr)
