"""A user's Python file as an entrant: each game in a confined process of its own, with the field on this side."""

import marshal
import time
from array import array
from collections.abc import Generator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from backend.classic import Forfeit, Game, Setup
from backend.position import COMMAND_NAMES
from harness.languages import channel, deaths
from harness.languages.channel import Message
from harness.languages.python.build import compile_python
from harness.model.parts import Diagnostic
from harness.model.rubric import default_limits
from harness.ordinary.arena import child
from harness.ordinary.arena.child import Tail
from harness.ordinary.arena.contest import Contest, Scene, Turn, scene_of
from harness.sandbox.box import Sandbox
from harness.sandbox.process import CLOCK, CPU, Ending, Process
from harness.sandbox.protocol import Task
from harness.support.confinement import Confinement
from harness.support.errors import InputError
from harness.support.languages import language_of
from harness.support.text import read_text
from harness.trials.faults import FaultKind

_SQUARES_A_SECOND = 40
_LEAST_SECONDS, _MOST_SECONDS = 2, 60


def default_cpu_limit(setup: Setup) -> int:
    return max(_LEAST_SECONDS, min(_MOST_SECONDS, setup.width * setup.height // _SQUARES_A_SECOND))


class FileEntrant(NamedTuple):
    name: str
    source: str
    code: bytes
    require_sandbox: bool
    confinement: Confinement

    def prepare(self) -> None:
        pass

    def play(self, contest: Contest, numbers: range) -> Generator[Turn, None, None]:
        limits, setup = default_limits(), contest.setup
        seconds = contest.cpu_limit or default_cpu_limit(setup)
        task = Task(seconds, 3 * seconds + 2, limits.memory_mib << 20, limits.output_kib << 10)
        with Sandbox(self.require_sandbox, python_module=child.__name__, python_source=self.source) as sandbox:
            for number in numbers:
                position = contest.game(number).position
                board = position.width, position.height, position.total_mines, position.starts_with_opening
                # The seed of its own choices owes nothing to the contest's, from which the mines follow.
                payload = (self.code, *board, f"player {number}")
                yield sandbox.run(task._replace(payload=payload), partial(_play, contest, number))


def _play(contest: Contest, number: int, process: Process) -> Turn:
    game, started, tail = contest.game(number), time.thread_time(), Tail()
    forfeit = last_words = None
    try:
        last_words = _referee(process, game, tail)
    except Forfeit as reason:
        forfeit = str(reason)
    ending = process.finish()
    passed_limit = False
    if ending.limit or not (forfeit or game.over):
        forfeit, passed_limit = _death(ending, last_words, process.task)
    cpu_seconds = ending.cpu_seconds + time.thread_time() - started
    scene = Scene() if forfeit is None else scene_of(game.position, tail.take())
    return Turn(game.won, game.guesses, cpu_seconds, forfeit, passed_limit, scene)


def _referee(process: Process, game: Game, tail: Tail) -> Message | None:
    """Answers moves until the game or the process ends, and returns the last words of a dying one. Raises Forfeit."""
    cells, history = game.position.cells, game.position.history
    listener = channel.Listener(process.receive)
    for message in listener:
        if message.code in COMMAND_NAMES:
            known = len(history)
            game.move(message.code, message.first)
            if game.over:
                break
            changes = [number for square in history[known:] for number in (square, cells[square])]
            process.send(array("i", [len(changes), *changes]).tobytes())
        elif message.code == child.PRINTED:
            tail.stream.write(message.text)
        elif message.code == child.NONSENSE:
            raise Forfeit(message.text)
        elif message.code == channel.RETURNED:
            raise Forfeit("stopped before the game was over")
        else:
            listener.heard_garbage = True
    if listener.heard_garbage:
        raise Forfeit(deaths.GARBAGE.action)
    return listener.last_words


def _death(ending: Ending, last_words: Message | None, task: Task) -> tuple[str, bool]:
    kind, action, _ = deaths.cause_of_death(ending, last_words, task)
    option = " (--timeout)" if ending.limit in (CPU, CLOCK) else ""
    where = f", at line {last_words.line}" if last_words and last_words.line else ""
    return f"{action.rstrip('.')}{option}{where}", kind is not FaultKind.CRASH


def enter_file(name: str, require_sandbox: bool) -> FileEntrant:
    """Refuses a file that could play no game at all."""
    limits = default_limits()
    source = read_text(Path(name), limits.source_kib << 10)
    if language_of(name) not in ("python", None):
        raise InputError(f"{name} is not Python, which is all that the arena takes; try: msweep grade {name}")
    with Sandbox(require_sandbox, python_module=child.__name__) as sandbox:
        code = compile_python(sandbox, source, limits)
    if isinstance(code, Diagnostic):
        raise InputError(f"{name}{f', line {code.line}' if code.line else ''}: {code.message}")
    names = marshal.loads(code).co_names
    if "minefield" in names:
        raise InputError(f"{name} plays only the course's game; try: msweep grade {name}")
    if child.CS50_CLASS not in names and child.FUNCTION not in names:
        raise InputError(f"{name} defines neither {child.FUNCTION}(position, rng) nor the class {child.CS50_CLASS}")
    return FileEntrant(name, source, code, require_sandbox, sandbox.confinement)
