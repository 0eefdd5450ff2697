"""The process that plays programs, so that the server always answers. It needs no fork and no signal."""

import asyncio
import os
import pickle
import sys
import threading
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from queue import SimpleQueue

from harness.editor.language.live_run import Played, play
from harness.editor.streams import private_streams
from harness.model.rubric import Rubric
from harness.support.errors import GraderError

# `python -m` imports from its current folder first, so that must be ours and never the workspace.
_HOME = Path(__file__).parents[3]
_SIZE_BYTES = 8
# A stale run that ends this soon after its start is waited for, since a new process takes about as long.
_SECONDS_OF_GRACE = 0.3


def _framed(message: object) -> bytes:
    data = pickle.dumps(message)
    return len(data).to_bytes(_SIZE_BYTES, "big") + data


class Worker:
    """Plays one program at a time. Cancelling `play` stops the run."""

    def __init__(self) -> None:
        self._process: asyncio.subprocess.Process | None = None
        self._turn = asyncio.Lock()
        self._is_closed = False

    async def play(self, source: str, rubric: Rubric) -> Played:
        """Raises GraderError."""
        is_stale = asyncio.Event()
        try:
            outcome = await asyncio.shield(self._in_turn(_framed((source, rubric)), is_stale))
        finally:
            is_stale.set()
        if not isinstance(outcome, Played):
            raise GraderError(outcome)
        return outcome

    async def warm_up(self) -> None:
        async with self._turn:
            await self._started()

    async def close(self) -> None:
        self._is_closed = True
        await self._end()

    async def _in_turn(self, request: bytes, is_stale: asyncio.Event) -> Played | str:
        """The text says why there is no result."""
        async with self._turn:
            try:
                await self._started()
                if is_stale.is_set() or not self._process:
                    return "the run was cancelled"
                answer = asyncio.create_task(_answer(self._process, request))
                given_up = asyncio.create_task(_given_up(is_stale))
                await asyncio.wait([answer, given_up], return_when=asyncio.FIRST_COMPLETED)
                if answer.done():
                    return answer.result()
                answer.cancel()
            except (OSError, EOFError):
                pass
            await self._end()
            # The next run is coming, and its process can start during the pause.
            with suppress(OSError):
                await self._started()
            return "the process that plays the fields has died; the editor's log may say why"

    async def _started(self) -> None:
        if self._is_closed or (self._process and self._process.returncode is None):
            return
        pipe = asyncio.subprocess.PIPE
        self._process = process = await asyncio.create_subprocess_exec(
            sys.executable, "-m", __name__, stdin=pipe, stdout=pipe, cwd=_HOME
        )
        assert process.stdout
        # It says when its imports are done, so that they do not count against a run's grace.
        await process.stdout.read(1)

    async def _end(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(ProcessLookupError):
                process.kill()
            await process.wait()


async def _given_up(is_stale: asyncio.Event) -> None:
    await asyncio.sleep(_SECONDS_OF_GRACE)
    await is_stale.wait()


async def _answer(process: asyncio.subprocess.Process, request: bytes) -> Played | str:
    assert process.stdin and process.stdout
    process.stdin.write(request)
    size = int.from_bytes(await process.stdout.readexactly(_SIZE_BYTES), "big")
    outcome: Played | str = pickle.loads(await process.stdout.readexactly(size))
    return outcome


def _serve() -> None:
    reader, writer = private_streams()
    requests: SimpleQueue[bytes] = SimpleQueue()

    def listen() -> None:
        while size := reader.read(_SIZE_BYTES):
            requests.put(reader.read(int.from_bytes(size, "big")))
        # The server is gone, however it ended.
        os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    for module in ("harness.assignments.registry", "harness.grading.trials", "harness.languages.assembly.profiling"):
        import_module(module)
    reply = b"."
    while True:
        writer.write(reply)
        writer.flush()
        try:
            reply = _framed(play(*pickle.loads(requests.get())))
        except GraderError as error:
            reply = _framed(str(error))


if __name__ == "__main__":
    with suppress(KeyboardInterrupt, BrokenPipeError):
        _serve()
    os._exit(1)
