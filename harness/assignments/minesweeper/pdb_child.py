"""The process in which pdb runs a Python solver. The referee is in it too, since nothing here is graded."""

import gc
import io
import linecache
import marshal
import os
import pdb
import pickle
import resource
import signal
import sys
import traceback
from contextlib import suppress
from pathlib import Path
from types import FrameType, TracebackType
from typing import NamedTuple, NoReturn

from backend import transcript
from backend.field import SquareSet
from harness.assignments.minesweeper.game import USUAL_RAND, OpenGame
from harness.assignments.minesweeper.python_minefield import install_minefield
from harness.languages import channel
from harness.languages.debuggers import Stops
from harness.languages.python.child import load, solver_frames, watch_for_the_loop

_HINT = "Try: where, p NAME, up, list, next, continue, quit."


class Job(NamedTuple):
    folder: str
    file: str
    source: str
    mines: SquareSet
    rules: str
    stops_at_the_start: bool
    stops: Stops


def _leave() -> NoReturn:
    """Ends the process without an exception, which the solver could catch."""
    for each in gc.get_objects():
        with suppress(OSError, ValueError):
            if issubclass(type(each), io.IOBase):
                each.flush()
    os._exit(0)


class _Pdb(pdb.Pdb):
    def __init__(self, file: str) -> None:
        super().__init__(skip=["__main__", "harness.*", "backend.*"])
        self._file = file

    def get_stack(self, f: FrameType | None, t: TracebackType | None) -> tuple[list[tuple[FrameType, int]], int]:
        """The stack without msweep's own frames above the solver's."""
        stack, place = super().get_stack(f, t)
        first = next((number for number, (frame, _) in enumerate(stack) if frame.f_code.co_filename == self._file), 0)
        return stack[first:], max(0, place - first)

    def set_quit(self) -> None:
        _leave()


class _Session:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._game = OpenGame(job.mines, job.rules)
        self._debugger = _Pdb(job.file)
        self._first_frame: FrameType | None = None

    def play(self) -> NoReturn:
        job = self._job
        install_minefield(self._ask)
        sys.breakpointhook = pdb.set_trace = lambda *_, **__: self._debugger.set_trace(sys._getframe(1))
        # pdb lists the text that runs, whatever the file's encoding, and even if it is edited meanwhile.
        linecache.cache[job.file] = (len(job.source), None, job.source.splitlines(keepends=True), job.file)
        self._set_limits()
        try:
            code = compile(job.source, job.file, "exec", dont_inherit=True)
            solver = load(marshal.dumps(code), USUAL_RAND.seed).solver
            if not self._game.referee.over:
                sys.setprofile(self._note_the_start)
                solver(job.mines.bit_count())
        except BaseException as error:
            self._after_the_crash(error)
        self._game.referee.finish()
        self._tell("", self._first_frame)
        _leave()

    def _note_the_start(self, frame: FrameType, event: str, _: object) -> None:
        """The frame is kept so that its variables can be seen if it returns too soon."""
        if event == "call" and frame.f_code.co_filename == self._job.file:
            sys.setprofile(None)
            self._first_frame = frame
            if self._job.stops_at_the_start:
                print(_HINT)
                self._debugger.set_trace(frame)

    def _set_limits(self) -> None:
        seconds, memory_bytes = self._job.stops
        if memory_bytes:
            with suppress(OSError, ValueError):
                own_bytes = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
                resource.setrlimit(resource.RLIMIT_AS, (memory_bytes + own_bytes, resource.RLIM_INFINITY))
        signal.signal(signal.SIGPROF, self._out_of_time)
        # On a host with no such timer, Ctrl+C stops a loop.
        with suppress(signal.ItimerError):
            signal.setitimer(signal.ITIMER_PROF, seconds)

    def _out_of_time(self, number: int, frame: FrameType | None) -> None:
        if frames := solver_frames(frame, self._job.file):
            watch_for_the_loop(
                frames, lambda loop, line: self._stop(loop, f"msweep: still in the loop at line {line}\n")
            )
        else:
            signal.setitimer(signal.ITIMER_PROF, self._job.stops.cpu_seconds)

    def _ask(self, code: int, row: int, column: int) -> int:
        if code == channel.DISPLAY:
            print(transcript.work_in_progress(self._game.referee.board), end="")
            return 0
        reply, text = self._game.move(code, row, column)
        self._tell(text, next(iter(solver_frames(sys._getframe(), self._job.file)), None))
        return reply

    def _tell(self, text: str, frame: FrameType | None) -> None:
        referee = self._game.referee
        print(text, transcript.ending(referee, verbose=True)[0] if referee.over else "", sep="", end="")
        if (explanation := self._game.news()) and frame:
            self._stop(frame, explanation)
        if referee.over:
            _leave()

    def _stop(self, frame: FrameType, explanation: str) -> None:
        """On the line that `frame` is running, where `set_trace` alone would wait for the next."""
        print(explanation + _HINT)
        self._debugger.set_trace(frame)
        sys.settrace(None)
        self._debugger.interaction(frame, None)
        sys.settrace(self._debugger.trace_dispatch)

    def _after_the_crash(self, error: BaseException) -> NoReturn:
        sys.settrace(None)
        with suppress(signal.ItimerError):
            signal.setitimer(signal.ITIMER_PROF, 0)
        hard = resource.getrlimit(resource.RLIMIT_AS)[1]
        resource.setrlimit(resource.RLIMIT_AS, (hard, hard))
        own: list[TracebackType] = []
        entry = error.__traceback__
        while entry:
            if entry.tb_frame.f_code.co_filename == self._job.file:
                own.append(entry)
            entry = entry.tb_next
        if own:
            own[-1].tb_next = None
        traceback.print_exception(type(error), error, own[0] if own else None)
        if own:
            print(_HINT)
            self._debugger.reset()
            self._debugger.interaction(None, own[0])
        _leave()


if __name__ == "__main__":
    given = Job(*pickle.loads(Path(sys.argv.pop()).read_bytes()))
    os.chdir(given.folder)
    _Session(given).play()
