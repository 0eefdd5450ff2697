"""A user's Python solver, each game in a confined process of its own."""

import marshal
from collections.abc import Generator, Iterable
from types import CodeType
from typing import NamedTuple

from backend.field import SquareSet
from harness.result import Diagnostic, Trial
from harness.rubric import Limits
from harness.runners.base import Build, Game, RandState, Terms
from harness.runners.confined import game_task, play_confined
from harness.sandbox.box import Sandbox
from harness.sandbox.protocol import Task

_CHILD = "harness.runners.python_minefield"
_LARGEST_CODE = 256 << 20


def compile_python(sandbox: Sandbox, source: str, limits: Limits) -> bytes | Diagnostic:
    """Compiles inside the sandbox, because a strange enough file can crash or stall Python's compiler."""
    seconds = limits.compiler_seconds
    with sandbox.start(Task(seconds, 3 * seconds, limits.compiler_mib << 20, _LARGEST_CODE, payload=source)) as process:
        ending = process.wait()
    if ending.status or ending.limit:
        return Diagnostic("error", f"Python could not compile the file in {seconds:g} s and {limits.compiler_mib} MiB")
    outcome = marshal.loads(process.output())
    if isinstance(outcome, bytes):
        return outcome
    line, column, message = outcome
    return Diagnostic("error", message, line or None, max(column or 0, 0) or None)


def _may_define(code: CodeType, name: str) -> bool:
    return name in code.co_names or any(
        _may_define(each, name) for each in code.co_consts if isinstance(each, CodeType)
    )


def build(source: str, terms: Terms) -> Build:
    with Sandbox(terms.require_sandbox, python_module=_CHILD) as sandbox:
        code = compile_python(sandbox, source, terms.limits)
    if isinstance(code, bytes) and not _may_define(marshal.loads(code), "solver"):
        code = Diagnostic("error", "the file does not define solver", tip="write: def solver(total_mine_num):")
    if isinstance(code, Diagnostic):
        return Build(None, [code], confinement=sandbox.confinement)
    return Build(PythonRunner(source, code, terms), [], confinement=sandbox.confinement)


class PythonRunner(NamedTuple):
    source: str
    code: bytes
    terms: Terms

    def play(self, fields: Iterable[SquareSet]) -> Generator[Trial, None, None]:
        with self._sandbox() as sandbox:
            for mines in fields:
                yield self._play(sandbox, mines, RandState()).trial(self.terms)

    def play_one(self, mines: SquareSet, rand: RandState) -> Game:
        with self._sandbox() as sandbox:
            return self._play(sandbox, mines, rand)

    def look_closer(self, trial: Trial) -> Trial:
        return trial

    def _sandbox(self) -> Sandbox:
        return Sandbox(self.terms.require_sandbox, python_module=_CHILD, python_source=self.source)

    def _play(self, sandbox: Sandbox, mines: SquareSet, rand: RandState) -> Game:
        return play_confined(sandbox, game_task(self.terms.limits)._replace(payload=self.code), mines, self.terms, rand)
