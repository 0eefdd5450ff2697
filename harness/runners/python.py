"""A user's Python solver, each game in a confined process of its own."""

import dis
import marshal
from collections.abc import Generator, Iterable
from types import CodeType

from backend.field import SquareSet
from harness.errors import GraderError
from harness.result import LIMIT_FAULTS, Diagnostic, Trial
from harness.rubric import Limits
from harness.runners.base import Build, Game, RandState, Terms, noted_as_erratic
from harness.runners.confined import game_task, play_confined
from harness.sandbox.box import Sandbox
from harness.sandbox.protocol import Task

_CHILD = "harness.runners.python_minefield"
_LARGEST_CODE = 256 << 20


def compile_python(sandbox: Sandbox, source: str, limits: Limits) -> bytes | Diagnostic:
    """Compiles inside the sandbox, because a strange enough file can crash or stall Python's compiler."""
    seconds = limits.compiler_seconds
    task = Task(seconds, 3 * seconds, limits.compiler_mib << 20, _LARGEST_CODE, payload=source)
    ending, output = sandbox.run(task, lambda process: (process.wait(), process.output()))
    if ending.status or ending.limit:
        return Diagnostic("error", f"Python could not compile the file in {seconds:g} s and {limits.compiler_mib} MiB")
    outcome = marshal.loads(output)
    if isinstance(outcome, bytes):
        return outcome
    line, column, message = outcome
    return Diagnostic("error", message, line or None, max(column or 0, 0) or None)


def _may_define(code: CodeType, name: str) -> bool:
    """A method does not count, and a function that declares the name global does."""
    inner = (each for each in code.co_consts if isinstance(each, CodeType))
    stores = (step for each in inner for step in dis.get_instructions(each) if step.opname == "STORE_GLOBAL")
    return name in code.co_names or any(step.argval == name for step in stores)


def build(source: str, terms: Terms) -> Build:
    with Sandbox(terms.require_sandbox, python_module=_CHILD) as sandbox:
        code = compile_python(sandbox, source, terms.limits)
    if isinstance(code, bytes) and not _may_define(marshal.loads(code), "solver"):
        code = Diagnostic("error", "the file does not define solver", tip="write: def solver(total_mine_num):")
    if isinstance(code, Diagnostic):
        return Build(None, [code], confinement=sandbox.confinement)
    return Build(PythonRunner(source, code, terms), [], confinement=sandbox.confinement)


class PythonRunner:
    def __init__(self, source: str, code: bytes, terms: Terms) -> None:
        self._source = source
        self._code = code
        self._terms = terms

    def play(self, fields: Iterable[SquareSet]) -> Generator[Trial, None, None]:
        with self._sandbox() as sandbox:
            for mines in fields:
                yield self._play(sandbox, mines, RandState()).trial(self._terms)

    def play_one(self, mines: SquareSet, rand: RandState) -> Game:
        with self._sandbox() as sandbox:
            return self._play(sandbox, mines, rand)

    def look_closer(self, trial: Trial, rand: RandState) -> Trial:
        if trial.solved or not trial.replay or not trial.replay.moves or trial.faults[-1].kind in LIMIT_FAULTS:
            return trial
        try:
            if self.play_one(trial.mines, rand).referee.moves == trial.replay.moves:
                return trial
        except GraderError:
            # The second play only adds a remark, so the verdict stands without it.
            return trial
        causes = "random numbers seeded from the clock, or a loop over a set of objects that have no __hash__"
        return trial._replace(faults=noted_as_erratic(trial.faults, causes))

    def _sandbox(self) -> Sandbox:
        return Sandbox(self._terms.require_sandbox, python_module=_CHILD, python_source=self._source)

    def _play(self, sandbox: Sandbox, mines: SquareSet, rand: RandState) -> Game:
        return play_confined(
            sandbox, game_task(self._terms.limits)._replace(payload=self._code), mines, self._terms, rand
        )
