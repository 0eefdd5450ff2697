"""The process that plays programs, so that the server always answers."""

import asyncio
from contextlib import suppress
from importlib import import_module

from harness.editor.language.live_run import Played, play
from harness.model.rubric import Rubric
from harness.support.child_process import ChildProcess
from harness.support.errors import GraderError

# A stale run that ends this soon after its start is waited for, since a new process takes about as long.
_SECONDS_OF_GRACE = 0.3


class Worker:
    """Plays one program at a time. Cancelling `play` stops the run."""

    def __init__(self) -> None:
        self._process: ChildProcess | None = None
        self._turn = asyncio.Lock()
        self._is_closed = False

    async def play(self, source: str, rubric: Rubric) -> Played:
        """Raises GraderError."""
        is_stale = asyncio.Event()
        try:
            outcome = await asyncio.shield(self._in_turn(source, rubric, is_stale))
        finally:
            is_stale.set()
        if not isinstance(outcome, Played):
            raise GraderError(outcome)
        return outcome

    async def warm_up(self) -> None:
        async with self._turn:
            with suppress(ChildProcessError):
                await self._started()

    async def close(self) -> None:
        self._is_closed = True
        self._end()

    async def _in_turn(self, source: str, rubric: Rubric, is_stale: asyncio.Event) -> Played | str:
        """The result, or a text that says why there is none."""
        async with self._turn:
            try:
                await self._started()
                if is_stale.is_set() or not self._process:
                    return "the run was cancelled"
                answer = asyncio.create_task(asyncio.to_thread(self._process.call, _play, source, rubric))
                given_up = asyncio.create_task(_given_up(is_stale))
                await asyncio.wait([answer, given_up], return_when=asyncio.FIRST_COMPLETED)
                if answer.done():
                    return answer.result()
                answer.cancel()
            except OSError:
                pass
            self._end()
            # The next run is coming, and its process can start during the pause.
            with suppress(OSError):
                await self._started()
            return "the process that plays the fields has died; the editor's log may say why"

    async def _started(self) -> None:
        if self._is_closed or (self._process and self._process.is_alive):
            return
        self._end()
        self._process = ChildProcess()
        # The imports are done now, so that they do not count against a run's grace.
        await asyncio.to_thread(self._process.call, _import_the_grader)

    def _end(self) -> None:
        process, self._process = self._process, None
        if process:
            process.close()


async def _given_up(is_stale: asyncio.Event) -> None:
    await asyncio.sleep(_SECONDS_OF_GRACE)
    await is_stale.wait()


def _import_the_grader() -> None:
    for module in ("harness.assignments.registry", "harness.grading.trials", "harness.languages.assembly.costs"):
        import_module(module)


def _play(source: str, rubric: Rubric) -> Played | str:
    try:
        return play(source, rubric)
    except GraderError as error:
        return str(error)
