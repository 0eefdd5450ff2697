"""The course's game against a confined process, the same for C and Python. The field stays on this side."""

import signal
import struct
import sys
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from backend.clean_games import is_clean, move_code, replies_on
from backend.field import SIDE, SQUARES, SquareSet
from backend.position import COMMAND_NAMES
from backend.referee import Referee
from backend.transcript import work_in_progress
from harness.assignments.minesweeper.game import USUAL_RAND, Game, RandState, on_the_board
from harness.languages import channel, deaths
from harness.languages.channel import Message
from harness.languages.deaths import LOADER_FAILED, Death, cut_short
from harness.model.settings import Keep, Settings
from harness.sandbox.box import Sandbox
from harness.sandbox.kernel import on_one_core
from harness.sandbox.process import Ending, Process
from harness.sandbox.protocol import ASKING, Task
from harness.support.errors import GraderError
from harness.trials.faults import Fault, FaultKind
from harness.trials.played import Trial

_MOST_FILES_NAMED = 3
# Most solvers reach their loop in this share of their time.
SHORT_REPLAY = 0.1
# For the spawner's library, which follows the scripts of `play_each`.
ANSWERS = Path(__file__).parent / "c_files" / "answers.h"
_GAMES_AT_ONCE = 25
_CODES = {(each, *divmod(square, SIDE)): move_code(each, square) for each in COMMAND_NAMES for square in range(SQUARES)}


def play_confined(sandbox: Sandbox, task: Task, mines: SquareSet, settings: Settings, rand: RandState) -> Game:
    if (referee := Referee(mines, settings.rules)).over:
        return Game(referee)

    def converse(process: Process) -> Game:
        return _Conversation(process, Referee(mines, settings.rules), settings.limits.moves, rand).play()

    with on_one_core() as core:
        return sandbox.run(task._replace(core=core), converse)


def play_each(sandbox: Sandbox, task: Task, fields: Iterable[SquareSet], settings: Settings) -> Iterator[Game | Trial]:
    """As `play_confined` on each field, but the launcher answers for as long as nothing is unusual.

    A game that is clean, and need not be kept, comes as its trial.
    """
    fields = iter(fields)
    waiting: list[SquareSet] = []
    scripts: list[bytes] = []
    while waiting := [*waiting, *islice(fields, _GAMES_AT_ONCE - len(waiting))]:
        scripts += [_script(mines, settings) for mines in waiting[len(scripts) :]]
        usable = scripts[: [*scripts, b""].index(b"")]
        with on_one_core() as core:
            finished = sandbox.run_scripts(task._replace(core=core), usable) if usable else []
            played = [_judged(mines, heard, settings) for mines, heard in zip(waiting, finished, strict=False)]
            if len(played) < len(waiting):
                played.append(play_confined(sandbox, task, waiting[len(played)], settings, USUAL_RAND))
        del waiting[: len(played)], scripts[: len(played)]
        yield from played


def _script(mines: SquareSet, settings: Settings) -> bytes:
    """There is none for a game that ends at no mark, or in which even right moves could pass the limit."""
    if not mines or settings.limits.moves < SQUARES:
        return b""
    return struct.pack("=Q", mines) + USUAL_RAND.welcome(mines) + replies_on(mines)


def _judged(mines: SquareSet, heard: bytes, settings: Settings) -> Game | Trial:
    """`heard` is a hello, and then moves on the field up to the last mark."""
    _, *moves = channel.bare_messages(heard)
    if settings.keep is not Keep.WHOLE_TRIALS and is_clean(mines, bytes(map(_CODES.__getitem__, moves))):
        return Trial(mines)
    referee = Referee(mines, settings.rules)
    for move in moves:
        referee.move_at(*move)
    referee.finish()
    return Game(referee)


def replayed_loop(sandbox: Sandbox, task: Task, trial: Trial, settings: Settings, rand: RandState) -> Game:
    """Plays on until the solver is in the loop that failed the trial. Only its timer may stop it there."""
    settings = settings._replace(limits=settings.limits._replace(moves=sys.maxsize))
    for share in (SHORT_REPLAY, 1):
        game = play_confined(sandbox, cut_short(task, share), trial.field, settings, rand)
        if not game.death or game.ends_as(trial.faults[-1]):
            break
    return game


class _Conversation:
    def __init__(self, process: Process, referee: Referee, most_moves: int, rand: RandState) -> None:
        self._process = process
        self._referee = referee
        self._most_moves = most_moves
        self._rand = rand
        self._lines: list[int] = []
        self._callers: list[tuple[int, ...]] = []
        # Up to the last one that changed the board.
        self._moves_that_count = 0
        self._started = False
        self._listener = channel.Listener(process.receive)

    def play(self) -> Game:
        referee = self._referee
        cause = self._listen()
        ending = self._process.finish()
        last_words, remark = self._listener.last_words, ""
        if ending.evidence.endless == ASKING:
            # How often it went round before that was proved differs from run to run.
            del referee.moves[self._moves_that_count + 1 :]
        returned = last_words is not None and last_words.code == channel.RETURNED
        if cause is None and (ending.limit or not referee.over):
            cause = self._cause_of_death(ending)
            if not ending.limit and (returned or (ending.status == 0 and cause.kind is FaultKind.CRASH)):
                referee.finish()
                cause, remark = None, "" if returned else "It left by calling exit."
                if last_words and last_words.first & channel.READ_STDIN:
                    remark = f"{remark} {deaths.STDIN_TIP}".lstrip()
        death = None
        if cause:
            message = f"{self._when()}, the solver {cause.action.rstrip('.')}."
            death = on_the_board(Fault(cause.kind, message, cause.tip), referee)
        return Game(
            referee,
            self._lines if any(self._lines) else (),
            self._process.printed(),
            death,
            remark,
            self._started,
            called_exit=self._process.hung_up and ending.status >= 0,
            callers=self._callers,
            last_lines=(last_words.line, *last_words.callers) if last_words else (),
            loop_sign=last_words.second if last_words else 0,
            discarded=tuple(self._process.files_left()[:_MOST_FILES_NAMED]),
        )

    def _listen(self) -> Death | None:
        process, referee = self._process, self._referee
        for message in self._listener:
            code = message.code
            if code in COMMAND_NAMES:
                if process.moves_made == self._most_moves:
                    action = f"went past the limit of {self._most_moves:,} moves"
                    return Death(FaultKind.TIMEOUT, action, "Look for an endless loop.")
                before = referee.hidden, referee.wrong_flags
                reply = referee.move_at(code, message.first, message.second)
                self._lines.append(message.line)
                self._callers.append(message.callers)
                if referee.over:
                    break
                process.moves_made += 1
                if changed := before != (referee.hidden, referee.wrong_flags):
                    self._moves_that_count = process.moves_made
                process.send(channel.REPLY.pack(reply), changes_nothing=not changed)
            elif code == channel.DISPLAY:
                process.add_output(work_in_progress(referee.board).encode())
                process.send(channel.REPLY.pack(0))
            elif code == channel.HELLO and not self._started:
                self._started = True
                process.send(self._rand.welcome(referee.mines))
            elif code == channel.RETURNED:
                break
            else:
                self._listener.heard_garbage = True
        return deaths.GARBAGE if self._listener.heard_garbage else None

    def _cause_of_death(self, ending: Ending) -> Death:
        last_words = self._listener.last_words
        if not self._started and not ending.limit:
            complaint = self._process.output(of_stderr=True).decode(errors="replace").strip()
            # A program whose global arrays do not fit dies while it is being loaded.
            if ending.status == -signal.SIGSEGV or "allocate" in complaint or "failed to map" in complaint:
                last_words = Message(channel.DYING, channel.OUT_OF_MEMORY)
            elif ending.status == LOADER_FAILED:
                raise GraderError(f"the built program could not start: {complaint[:200]}")
        return deaths.cause_of_death(ending, last_words, self._process.task)

    def _when(self) -> str:
        if not self._referee.moves:
            return "Before its first move"
        command, square, _ = self._referee.moves[-1]
        return f"After move {len(self._referee.moves):,}, {COMMAND_NAMES[command]}{divmod(square, SIDE)}"
