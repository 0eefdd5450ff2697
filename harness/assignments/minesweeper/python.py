"""A user's Python solver, each game in a confined process of its own."""

import dis
import marshal
from collections.abc import Generator, Iterable
from contextlib import suppress
from types import CodeType

from backend.field import SquareSet
from harness.assignments.minesweeper.confined import play_confined, replayed_loop
from harness.assignments.minesweeper.game import LOOP_FAULTS, USUAL_RAND, Build, Game, RandState, noted_as_erratic
from harness.languages.deaths import game_task
from harness.languages.python.build import compile_python
from harness.model.parts import Diagnostic
from harness.model.settings import Settings
from harness.sandbox.box import Sandbox
from harness.support.errors import GraderError
from harness.trials.faults import LIMIT_FAULTS
from harness.trials.played import Trial

_CHILD = "harness.assignments.minesweeper.python_minefield"
_CAUSES_OF_OTHER_MOVES = "random numbers seeded from the clock, or a loop over a set of objects that have no __hash__"


def _may_define(code: CodeType, name: str) -> bool:
    """A method does not count, and a function that declares the name global does."""
    inner = (each for each in code.co_consts if isinstance(each, CodeType))
    stores = (step for each in inner for step in dis.get_instructions(each) if step.opname == "STORE_GLOBAL")
    return name in code.co_names or any(step.argval == name for step in stores)


def build(source: str, settings: Settings) -> Build:
    with Sandbox(settings.require_sandbox, python_module=_CHILD) as sandbox:
        code = compile_python(sandbox, source, settings.limits)
    if isinstance(code, bytes) and not _may_define(marshal.loads(code), "solver"):
        code = Diagnostic("error", "the file does not define solver", tip="write: def solver(total_mine_num):")
    if isinstance(code, Diagnostic):
        return Build(None, [code], confinement=sandbox.confinement)
    return Build(PythonRunner(source, code, settings), [], confinement=sandbox.confinement)


class PythonRunner:
    notes: tuple[Diagnostic, ...] = ()

    def __init__(self, source: str, code: bytes, settings: Settings) -> None:
        self._source = source
        self._code = code
        self._settings = settings

    def play(self, fields: Iterable[SquareSet]) -> Generator[Trial, None, None]:
        with self._sandbox() as sandbox:
            for mines in fields:
                yield self._play(sandbox, mines, USUAL_RAND).trial(self._settings)

    def play_one(self, mines: SquareSet, rand: RandState) -> Game:
        with self._sandbox() as sandbox:
            return self._play(sandbox, mines, rand)

    def look_closer(self, trial: Trial, rand: RandState = USUAL_RAND) -> Trial:
        """Plays the trial again for more detail. If that fails, the verdict stands without it."""
        if trial.solved or not trial.replay:
            return trial
        *earlier, last = trial.faults
        with suppress(GraderError):
            if last.kind in LOOP_FAULTS:
                task = game_task(self._settings.limits)._replace(payload=(self._code, True))
                with self._sandbox() as sandbox:
                    again = replayed_loop(sandbox, task, trial, self._settings, rand)
                if again.ends_as(last):
                    return trial._replace(faults=(*earlier, again.placed(last)))
            elif trial.replay.moves and last.kind not in LIMIT_FAULTS:
                again = self.play_one(trial.field, rand)
                if again.referee.moves != trial.replay.moves:
                    return trial._replace(faults=noted_as_erratic(trial.faults, _CAUSES_OF_OTHER_MOVES))
        return trial

    def _sandbox(self) -> Sandbox:
        return Sandbox(self._settings.require_sandbox, python_module=_CHILD, python_source=self._source)

    def _play(self, sandbox: Sandbox, mines: SquareSet, rand: RandState) -> Game:
        task = game_task(self._settings.limits)._replace(payload=(self._code, False))
        return play_confined(sandbox, task, mines, self._settings, rand)
