"""The confined side of any Python solver: building it, loading it, and telling the grader how it ended."""

import io
import marshal
import os
import random
import signal
import site
import sys
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from types import CodeType, FrameType, ModuleType
from typing import Any, NoReturn

from harness.languages import channel
from harness.sandbox.protocol import CHANNEL_IN, CHANNEL_OUT

# The name under which the solver's code is compiled, and so the mark of its frames.
_FILE = "solver.py"
_MODULE = "submission"
# Of CPU time: long enough for a sweep of the field to come round many times.
_LOOP_WATCH_SECONDS = 0.1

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


def tell(code: int, first: int = 0, second: int = 0, lines: Sequence[int] = (), text: str = "") -> None:
    """Sends a message, after all that the solver has printed. `lines` are its place and then the callers."""
    for stream in _streams:
        try:
            stream.flush()
        except (ValueError, OSError, RuntimeError):
            continue
    os.write(CHANNEL_OUT, channel.encode(code, first, second, lines[0] if lines else 0, text, lines[1:]))


def hear(size: int) -> bytes:
    data = b""
    while len(data) < size:
        chunk = os.read(CHANNEL_IN, size - len(data))
        if not chunk:
            os._exit(1)
        data += chunk
    return data


def solver_frames(frame: FrameType | None, file: str = _FILE) -> list[FrameType]:
    """Those of the solver's file that led to `frame`, innermost first."""
    frames = []
    while frame:
        if frame.f_code.co_filename == file:
            frames.append(frame)
        frame = frame.f_back
    return frames


def solver_lines(frame: FrameType | None) -> list[int]:
    return _lines([(each.f_code, each.f_lineno) for each in solver_frames(frame)])


def _lines(places: list[tuple[CodeType, int | None]]) -> list[int]:
    """Before Python 3.12 a comprehension is called like a function, which its writer does not think of as a call."""
    lines, is_in_comprehension = [], False
    for code, line in places:
        if not is_in_comprehension:
            lines.append(line or code.co_firstlineno)
        is_in_comprehension = code.co_name in ("<listcomp>", "<setcomp>", "<dictcomp>")
    return lines


def load(code: bytes, seed: int | str) -> ModuleType:
    random.seed(seed)
    if numpy := sys.modules.get("numpy"):
        numpy.random.seed(random.Random(seed).getrandbits(32) if isinstance(seed, str) else seed)
    module = sys.modules[_MODULE] = ModuleType(_MODULE)
    compiled: CodeType = marshal.loads(code)
    module.__file__ = compiled.co_filename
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


def _time_out(lines: Sequence[int]) -> None:
    tell(channel.DYING, _stdin_sign(), lines=lines)
    signal.signal(signal.SIGPROF, signal.SIG_DFL)
    os.kill(os.getpid(), signal.SIGPROF)


def _out_of_time(number: int, frame: FrameType | None) -> None:
    _time_out(solver_lines(frame))


def watch_for_the_loop(frames: list[FrameType], found: Callable[[FrameType, int], None]) -> None:
    """Lets the solver run a little longer, and then calls `found` with the frame and line of the loop that holds it.

    That is the first line that still runs in the outermost function that runs at all.
    """
    first_lines: dict[FrameType, int] = {}

    def note(frame: FrameType, event: str, _: object) -> Any:
        if event == "line" and frame.f_lineno < first_lines.get(frame, sys.maxsize):
            first_lines[frame] = frame.f_lineno
        return note

    def conclude(number: int, _: FrameType | None) -> None:
        sys.settrace(None)
        frame = next((each for each in reversed(frames) if each in first_lines), frames[0])
        found(frame, first_lines.get(frame, frame.f_lineno))

    signal.signal(signal.SIGPROF, conclude)
    signal.setitimer(signal.ITIMER_PROF, _LOOP_WATCH_SECONDS)
    for frame in frames:
        frame.f_trace = note
    sys.settrace(lambda *_: None)


def _out_of_time_in_a_loop(number: int, frame: FrameType | None) -> None:
    # A timer that has not rung means that the solver was asleep.
    with suppress(signal.ItimerError):
        if (frames := solver_frames(frame)) and not signal.getitimer(signal.ITIMER_PROF)[0]:
            watch_for_the_loop(frames, lambda loop, line: _time_out([line, *solver_lines(loop)[1:]]))
            return
    _out_of_time(number, frame)


def run_to_the_end(play: Callable[[], None], seeks_loop: bool = False) -> NoReturn:
    """Calls `play`, which runs the solver, and reports its return, its exit, its exception or its timeout.

    `seeks_loop` is for a replay, never a graded game: it drops all output, and runs past its time to find the loop.
    """
    outputs = [os.open(os.devnull, os.O_WRONLY)] * 2 if seeks_loop else [1, 2]
    _streams[:] = (open(number, "w", encoding="utf-8", errors="replace", closefd=False) for number in outputs)  # noqa: SIM115
    sys.stdout, sys.stderr = _streams
    sys.stdin = _EmptyInput()
    sys.argv = [_FILE]
    signal.signal(signal.SIGPROF, _out_of_time_in_a_loop if seeks_loop else _out_of_time)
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
    places: list[tuple[CodeType, int | None]] = []
    entry = error.__traceback__
    while entry:
        if entry.tb_frame.f_code.co_filename == _FILE:
            places.append((entry.tb_frame.f_code, entry.tb_lineno))
        entry = entry.tb_next
    lines = _lines(places[::-1])
    if isinstance(error, SystemExit):
        if not isinstance(error.code, int | None):
            print(error.code, file=sys.stderr)
        tell(channel.DYING, _stdin_sign(), lines=lines)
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
    elif type(error).__name__ == "BdbQuit":
        detail = "it stopped in the debugger, which works only under msweep debug. Remove breakpoint() before grading"
        signs &= ~channel.READ_STDIN
    tell(channel.DYING, signs, lines=lines, text=f"{type(error).__name__}{detail and ': '}{detail}")
    os._exit(1)
