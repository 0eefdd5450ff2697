"""The confined side of any Python solver: building it, loading it, and telling the grader how it ended."""

import io
import marshal
import os
import random
import signal
import site
import sys
import warnings
from collections.abc import Callable
from types import CodeType, FrameType, ModuleType
from typing import NoReturn

from harness.sandbox.protocol import CHANNEL_IN, CHANNEL_OUT
from harness.toolchain import channel

# The name under which the solver's code is compiled, and so the mark of its frames.
_FILE = "solver.py"
_MODULE = "submission"

_streams: list[io.TextIOWrapper] = []
site.setquit()


def build(source: str) -> NoReturn:
    """Writes the compiled code to stdout, or a line, a column and a message. None of the source runs."""
    outcome: bytes | tuple[int | None, int | None, str]
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            outcome = marshal.dumps(compile(source, _FILE, "exec", dont_inherit=True))
    except SyntaxError as error:
        outcome = (error.lineno, error.offset, error.msg)
    except (ValueError, RecursionError, MemoryError, OverflowError):
        outcome = (None, None, "the file is too deeply nested or too large for Python to compile")
    with open(1, "wb", closefd=False) as stdout:
        stdout.write(marshal.dumps(outcome))
    os._exit(0)


def tell(code: int, first: int = 0, second: int = 0, line: int = 0, text: str = "") -> None:
    """Sends a message, after all that the solver has printed."""
    for stream in _streams:
        try:
            stream.flush()
        except (ValueError, OSError, RuntimeError):
            continue
    os.write(CHANNEL_OUT, channel.encode(code, first, second, line, text))


def hear(size: int) -> bytes:
    data = b""
    while len(data) < size:
        chunk = os.read(CHANNEL_IN, size - len(data))
        if not chunk:
            os._exit(1)
        data += chunk
    return data


def solver_line(frame: FrameType | None) -> int:
    """The line of the solver's file that is running, or that led to `frame`."""
    while frame and frame.f_code.co_filename != _FILE:
        frame = frame.f_back
    return (frame and frame.f_lineno) or 0


def load(code: bytes, seed: int | str) -> ModuleType:
    random.seed(seed)
    if numpy := sys.modules.get("numpy"):
        numpy.random.seed(random.Random(seed).getrandbits(32) if isinstance(seed, str) else seed)
    module = sys.modules[_MODULE] = ModuleType(_MODULE)
    module.__file__ = _FILE
    compiled: CodeType = marshal.loads(code)
    exec(compiled, vars(module))
    return module


class _EmptyInput(io.StringIO):
    was_read = False

    def read(self, size: int | None = -1) -> str:
        _EmptyInput.was_read = True
        return ""

    readline = read  # type: ignore[assignment]


def _stdin_sign() -> int:
    return channel.READ_STDIN * _EmptyInput.was_read


def _out_of_time(number: int, frame: FrameType | None) -> None:
    tell(channel.DYING, _stdin_sign(), line=solver_line(frame))
    signal.signal(number, signal.SIG_DFL)
    os.kill(os.getpid(), number)


def run_to_the_end(play: Callable[[], None]) -> NoReturn:
    """Calls `play`, which runs the solver, and reports its return, its exit, its exception or its timeout."""
    _streams[:] = (open(number, "w", encoding="utf-8", errors="replace", closefd=False) for number in (1, 2))  # noqa: SIM115
    sys.stdout, sys.stderr = _streams
    sys.stdin = _EmptyInput()
    sys.argv = [_FILE]
    signal.signal(signal.SIGPROF, _out_of_time)
    # Freed to make room for the report, if the solver has taken all the memory.
    reserve = bytes(1 << 20)
    try:
        play()
    except BaseException as error:
        del reserve
        _report(error)
    tell(channel.RETURNED, _stdin_sign())
    os._exit(0)


def _report(error: BaseException) -> NoReturn:
    line, entry = 0, error.__traceback__
    while entry:
        line = (entry.tb_frame.f_code.co_filename == _FILE and entry.tb_lineno) or line
        entry = entry.tb_next
    if isinstance(error, SystemExit):
        if not isinstance(error.code, int | None):
            print(error.code, file=sys.stderr)
        tell(channel.DYING, _stdin_sign(), line=line)
        os._exit(error.code & 0xFF if isinstance(error.code, int) else int(error.code is not None))
    signs = _stdin_sign()
    signs |= channel.OUT_OF_MEMORY * isinstance(error, MemoryError)
    signs |= channel.STACK_OVERFLOW * isinstance(error, RecursionError)
    try:
        detail = " ".join(str(error)[:300].split())
    except Exception:
        detail = ""
    if isinstance(error, ModuleNotFoundError):
        detail += ". A solver is one file, and may import the standard library and numpy"
    elif isinstance(error, TypeError) and detail.startswith("open() argument"):
        detail += ". That was Python's own open; for the game's, write: from minefield import open"
    tell(channel.DYING, signs, line=line, text=f"{type(error).__name__}{detail and ': '}{detail}")
    os._exit(1)
